"""What an act would change in the reports, worked out before it is stored."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain

from msgspec import Struct

from ledger import Ledger
from ledger.days import add_days
from ledger.events import Event, cash, office, streams
from ledger.events.compliance import PatronLinked
from ledger.events.credit import CreditLimitSet
from projections.books.as_of import AsOf, Period, imagined, ledger_as_of
from projections.books.index import keys_of
from projections.books.marker_terms import days_stated
from projections.books.table_days import Books
from projections.books.takings import takings
from projections.reports.cash_reporting import ctr
from projections.reports.exceptions import exceptions
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, published
from projections.reports.visibility import Roles, sees_cash, target_of
from projections.wording import sentence


class TableChange(Struct):
    day: str
    table: str
    drop_before: Decimal | None
    drop_after: Decimal | None
    win_before: Decimal | None
    win_after: Decimal | None
    statistical_drop_before: Decimal | None
    statistical_drop_after: Decimal | None


class Effect(Struct):
    """The lists hold rows of `exceptions` and `ctr`. A row that changes is in both of its lists."""

    what: str
    amends: str | None
    tables: list[TableChange] = []
    raised: list[ReportRow] = []
    answered: list[ReportRow] = []
    ctrs_raised: list[ReportRow] = []
    ctrs_ended: list[ReportRow] = []


def effect(ledger: Ledger, rehearse: Callable[[int], list[Event]], roles: Roles) -> Effect:
    """`rehearse` gives the events that the act would add after a position."""
    with ledger_as_of(ledger) as present:
        before = present.earlier(present.view.position())
        if not (events := rehearse(before.position)):
            return Effect("The ledger holds this record already", None)
        reader = before.reader.followed_by(events)
        with imagined(before, reader, events[-1].position) as after:
            # What the passing of time raises is not the act's doing.
            before.now = after.now
            words = ledger.currency, ledger.calendar
            target = target_of(reader, events[0])
            found = Effect(
                sentence(events[0], *words, proposed=True),
                sentence(target, *words) if target else None,
            )
            for day in sorted(_days(after, events)):
                _compare(before, after, day, found, with_cash=sees_cash(roles))
            return found


def _days(after: AsOf, events: list[Event]) -> set[str]:
    """The days that the act concerns, and those beside them, whose openers it may touch."""
    act, reader, concerned = events[0], after.reader, list(events)
    if isinstance(act, office.ExceptionExplained):
        concerned += reader.at([act.target])
    elif isinstance(act, cash.SlipWritten | cash.SlipSpoiled):
        # Missing numbers are a finding of the day of the slip after them.
        series = streams.prefix("slip", act.kind, act.series)
        later = reader.stream_names(streams.end_of(act.stream), streams.end_of(series))
        concerned += reader.in_streams(sorted(later)[:1])
    elif not act.stream.startswith(streams.SHOES):
        concerned += reader.in_streams([act.stream])
    for limit in [event for event in concerned if isinstance(event, CreditLimitSet)]:
        if getattr(act, "target", act.position) == limit.position:
            concerned += _markers_under(after, limit)
    # A link concerns every day of its patron, and finding those takes a search of the log.
    links = [event for event in concerned if isinstance(event, PatronLinked)]
    linked = (e for link in links[-1:] for e in reader.naming_patron(link.patron, 0, act.position))
    days = {
        day
        for event in chain(concerned, linked)
        for day in (event.day, event.own_day, *days_stated(event))
    }
    return {add_days(day, step) for day in days if day for step in (-1, 0, 1)}


def _markers_under(as_of: AsOf, limit: CreditLimitSet) -> Iterator[Event]:
    """The events of the person's markers, from the day on which a limit starts."""
    ids, first = as_of.links.aliases(limit.patron), limit.from_day or limit.day or ""
    names = {name for id in ids for name in as_of.streams_listed(keys_of("debtor", id))}
    events = as_of.reader.in_streams(names)
    return (e for e in events if isinstance(e, cash.MarkerIssued) and (e.own_day or "") >= first)


def _compare(before: AsOf, after: AsOf, day: str, found: Effect, *, with_cash: bool) -> None:
    def rows(report: Callable[[AsOf, ReportQuery], ReportSheet]) -> Iterator[list[ReportRow]]:
        for as_of in (before, after):
            sheet = report(as_of, ReportQuery(day=day))
            yield [published(as_of.ledger, sheet.columns, row) for row in sheet.rows]

    was, now = (_drop_and_win(as_of, day) for as_of in (before, after))
    for table in sorted({*was, *now}):
        old, new = was.get(table, (None, None, None)), now.get(table, (None, None, None))
        if old != new:
            before_and_after = (figure for pair in zip(old, new, strict=True) for figure in pair)
            found.tables.append(TableChange(day, table, *before_and_after))
    then, later = ([row for row in own if not row["explained"]] for own in rows(exceptions))
    finding = "code", "day", "table", "expected", "actual", "message"
    found.raised += _only_in(later, then + found.raised, finding)
    found.answered += _only_in(then, later + found.answered, finding)
    if with_cash:
        then, later = rows(ctr)
        found.ctrs_raised += _only_in(later, then, ("patron", "cash_in", "cash_out"))
        found.ctrs_ended += _only_in(then, later, ("patron", "cash_in", "cash_out"))


def _only_in(
    rows: list[ReportRow], others: list[ReportRow], keys: tuple[str, ...]
) -> list[ReportRow]:
    known = {tuple(row[key] for key in keys) for row in others}
    return [row for row in rows if tuple(row[key] for key in keys) not in known]


def _drop_and_win(as_of: AsOf, day: str) -> dict[str, tuple[Decimal | None, ...]]:
    """Each table's drop, win and statistical drop."""
    money = as_of.ledger.currency.decimal
    figures = {table.table: takings(table) for table in Books(as_of, Period(day, day)).days}
    return {
        table: (
            money(own.drop),
            None if own.win is None else money(own.win),
            money(own.statistical_drop),
        )
        for table, own in figures.items()
    }
