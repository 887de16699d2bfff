"""`report worksheet`: the lines of money behind each figure of the master game report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ledger.aggregates.amounts import Amount
from ledger.events import Event, cash, streams
from ledger.events.money_kinds import kind_of
from projections.books.as_of import AsOf
from projections.books.requests import replies
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay, tray
from projections.books.takings import takings
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Count, Day, Detail, Money, Time, columns_of
from projections.reports.sheet import ReportSheet
from projections.spool import Spool
from projections.wording import named, sentence

FIGURES = (
    *("opener", "fills", "credits", "closer", "cash_recorded", "cash_counted"),
    *("markers_issued", "markers_repaid", "play_win", "handover", "other"),
)
"""Those of `report drop`, then the trays between shifts, and money that is in no figure."""


class WorksheetRow(Cells, frozen=True):
    day: Day
    table: str
    figure: str
    at: Time | None
    what: str
    amount: Money
    status: str | None
    """`corrected` or `void`, when the sentence is of the record as it was first entered. Or the
    cage's reply to a request."""
    position: Count
    record: Detail[str | None]
    source: Detail[str | None]


def worksheet(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    slices = Slices.of(as_of, query.period(), query.table)
    rows = Spool(row for books in slices for row in _rows_of(books))
    notes = ["The lines of each figure add up to that figure in `report drop`."]
    return ReportSheet("Worksheet", columns_of(WorksheetRow), rows, notes=notes)


def _rows_of(books: Books) -> Iterator[WorksheetRow]:
    amounts = defaultdict(list)
    for amount, booked_to, _ in books.booked:
        if amount.kind.place == "table":
            amounts[booked_to, amount.table].append(amount)
    replied = {request: event.reply for request, event in replies(books).items()}
    for day in books.days:
        yield from sorted(
            _rows(books.as_of, day, amounts[day.day, day.table], replied),
            key=lambda row: (FIGURES.index(row.figure), row.at or "", row.position),
        )


def _rows(
    as_of: AsOf, day: TableDay, amounts: list[Amount], replied: Mapping[int, str]
) -> Iterator[WorksheetRow]:
    def row(figure: str, event: Event, value: int, status: str | None) -> WorksheetRow:
        what = sentence(event, as_of.ledger.currency, as_of.ledger.calendar)
        origin = event.position, named(event).id, named(event).source or None
        return WorksheetRow(day.day, day.table, figure, event.at, what, value, status, *origin)

    has_play_win = takings(day).play_win is not None
    lines = [(figure, one) for one in amounts for figure in _figures(one, has_play_win)]
    for figure, amount in (*_trays(day), *lines):
        status = "void" if amount.is_void else "corrected" if amount.amendments else None
        reply = None if amount.is_void else replied.get(amount.event.position)
        yield row(figure, amount.event, amount.value, reply or status)
    for (bet, positions), _ in day.cash_bets:
        if kind_of(bet).in_drop_box:
            yield row("cash_recorded", bet, bet.amount, "corrected" if positions[1:] else None)
    if has_play_win:
        yield from _shoes(as_of, day)


def _trays(day: TableDay) -> Iterator[tuple[str, Amount]]:
    is_closed = not any(opening.is_open for opening in day.openings)
    for opening in day.openings:
        if opener := tray(opening, opening.opener):
            yield "opener" if opening is day.openings[0] else "handover", opener
        if closer := tray(opening, opening.closer):
            yield "closer" if is_closed and opening is day.openings[-1] else "handover", closer


def _figures(amount: Amount, has_play_win: bool) -> list[str]:
    """A marker that is repaid in cash is in two."""
    figure = amount.kind.figure
    adds_to = {
        str(figure): figure in FIGURES,
        "cash_recorded": amount.kind.in_drop_box,
        "cash_counted": isinstance(amount.event, cash.BoxCounted),
        "play_win": figure == "commission_collected" and has_play_win,
    }
    return [name for name in adds_to if adds_to[name]] or ["other"]


def _shoes(as_of: AsOf, day: TableDay) -> Iterator[WorksheetRow]:
    """What the house won in each shoe. Commission that was marked counts when it is collected."""
    lasts = {e.position: e for e in as_of.reader.at([play.last_play for play in day.plays])}
    for play in day.plays:
        last, bets = lasts[play.last_play], play.dealers.values()
        what = f"Shoe {streams.label_of(last.stream)}: {sum(play.ends.values())} rounds"
        won = -sum(totals.paid + totals.marked for totals in bets)
        yield WorksheetRow(
            day.day, day.table, "play_win", last.at, what, won, None, last.position, None, None
        )
