"""`report worksheet`: the lines of money behind each figure of the master game report."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from ledger.aggregates.amounts import amounts_in
from ledger.aggregates.rounds import bets_in
from ledger.events import Event, streams
from ledger.events.money_kinds import MONEY_KINDS
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.checks.requests import events_of_requests, replies
from projections.books.chip_sets import in_tray, promotional_in_drop
from projections.books.postings import CLOSER, COUNT, FREE_IN_DROP, OPENER, REQUEST, Posting
from projections.books.table_day import TableDay, on_day
from projections.books.takings import takings
from projections.descriptions.sentences import named, sentence
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import Names
from projections.reports.query import ReportOptions
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Choice,
    Count,
    Detail,
    GamingDay,
    Money,
    Sentence,
    Status,
    Table,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet

FIGURES = (
    *("opener", "fills", "credits", "closer", "cash_recorded", "cash_counted"),
    *("markers_issued", "markers_repaid", "free_items", "goodwill"),
    *("play_win", "handover", "other"),
)
"""Those of `report drop`, then the trays between shifts, and money that is in no figure."""
_AT_A_TABLE = frozenset(name for name, kind in MONEY_KINDS.items() if kind.place == "table")
_ITS_SHOE = Names("round", by="position", when=lambda scope: scope.row["figure"] == "play_win")


class WorksheetRow(Cells, frozen=True):
    day: GamingDay
    table: Table
    figure: Choice
    at: Time | None
    what: Annotated[Sentence, _ITS_SHOE, ITS_RECORD]
    amount: Money
    status: Status | None
    """`corrected` or `void`, when the sentence is of the record as it was first entered. Or the
    cage's reply to a request."""
    position: Count
    record: Detail[str | None]
    source: Detail[str | None]

    figure_links = (_ITS_SHOE, ITS_RECORD)


def worksheet(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    days = as_of.totals.days(query.period(), query.table, "status <> ''")
    rows = Listing.of(days, lambda day: _rows_of(as_of, on_day(as_of, day, query.table)))
    notes = [Message("The lines of each figure add up to that figure in <report drop>.")]
    return ReportSheet(columns_of(WorksheetRow), rows, notes=notes)


def _rows_of(as_of: AsOf, days: list[TableDay]) -> Iterator[WorksheetRow]:
    days = [day for day in days if day.is_of_table]
    postings = [posting for day in days for posting in day.of_kinds(_AT_A_TABLE)]
    stories = as_of.reader.at(sorted({at for posting in postings for at in posting.positions}))
    events: dict[int, Event] = {
        amount.event.position: amount.event for amount in amounts_in(stories)
    }
    events |= {bet.placed.position: bet.placed for bet in bets_in(stories)}
    requests = [posting for posting in postings if posting.kind == REQUEST and not posting.is_void]
    replied = {
        at: answer.reply for at, answer in replies(events_of_requests(as_of, requests)).items()
    }
    for day in days:
        yield from sorted(
            _rows(as_of, day, events, replied),
            key=lambda row: (FIGURES.index(row.figure), row.at or "", row.position),
        )


def _rows(
    as_of: AsOf, day: TableDay, events: Mapping[int, Event], replied: Mapping[int, str]
) -> Iterator[WorksheetRow]:
    has_play_win = takings(day).play_win is not None
    amounts = day.of_kinds(_AT_A_TABLE - {OPENER, CLOSER})
    lines = [(figure, posting) for posting in amounts for figure in _figures(posting, has_play_win)]
    lines += [("free_items", posting) for posting in day.of_kind(FREE_IN_DROP)]
    for figure, posting in (*_trays(day), *lines):
        event = events[posting.subject]
        what: Text = sentence(event, as_of.currency, as_of.calendar)
        worth = in_tray(posting) if posting.kind in (OPENER, CLOSER) else posting.amount
        status = "void" if posting.is_void else "corrected" if posting.amendments else None
        yield WorksheetRow(
            *(day.day, day.table, figure, posting.at or None, what, worth),
            *(replied.get(posting.subject, status), event.position, named(event).id),
            named(event).source or None,
        )
    if has_play_win:
        yield from _shoes(as_of, day)
        if free := promotional_in_drop(day):
            [*_, box] = day.of_kind(FREE_IN_DROP)
            what = "Promotional chips that were lost, and are drop"
            yield WorksheetRow(
                day.day, day.table, "play_win", box.at, what, free, None, box.subject, None, None
            )


def _trays(day: TableDay) -> Iterator[tuple[str, Posting]]:
    for opening in day.openings:
        yield "opener" if opening is day.openings[0] else "handover", opening.opener
        if opening.closer:
            is_last = not day.is_open and opening is day.openings[-1]
            yield "closer" if is_last else "handover", opening.closer


def _figures(posting: Posting, has_play_win: bool) -> list[str]:
    """A marker that is repaid in cash is in two."""
    kind = MONEY_KINDS[posting.kind]
    if posting.detail.set_kind == "promotional":
        return ["other"]
    adds_to = {
        str(kind.figure): kind.figure in FIGURES,
        "cash_recorded": kind.in_drop_box,
        "cash_counted": posting.kind == COUNT,
        "play_win": kind.figure == "commission_collected" and has_play_win,
    }
    return [name for name in adds_to if adds_to[name]] or ["other"]


def _shoes(as_of: AsOf, day: TableDay) -> Iterator[WorksheetRow]:
    """What the house won in each shoe. Commission that was marked counts when it is collected."""
    lasts = {
        e.position: e for e in as_of.reader.at([play.last_play for play in day.plays_at_table])
    }
    for play in day.plays_at_table:
        last, bets = lasts[play.last_play], play.dealers.values()
        what = f"Shoe {streams.label_of(last.stream)}: {sum(play.ends.values())} rounds"
        won = -sum(totals.paid + totals.marked for totals in bets)
        yield WorksheetRow(
            day.day, day.table, "play_win", last.at, what, won, None, last.position, None, None
        )


REPORT = ReportKind(
    name="worksheet",
    title="Worksheet",
    about="The lines of money behind a table's drop and win",
    permission=Permission.READ_BOOKS,
    options=ReportOptions,
    rows=[WorksheetRow],
    build=worksheet,
    rank=70,
)
