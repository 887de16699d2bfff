"""What an act would change in the reports, worked out before it is stored."""

from decimal import Decimal

from msgspec import Struct

from ledger.events import Event, streams
from ledger.events.amendments import Amendment
from ledger.events.cash import RequestReplied
from ledger.events.compliance import PatronLinked, ThresholdsSet
from ledger.events.office import ExceptionExplained
from ledger.events.taking_back import ImportRestored, ImportVoided
from ledger.messages import Wording
from ledger.policy import Permission
from projections.books.as_of import AsOf, imagined
from projections.books.period import Period
from projections.books.totals import DAY_TOTALS
from projections.books.touched import touched
from projections.descriptions.sentences import sentence
from projections.reports.admin.filing_effect import days_of_thresholds, on_filings
from projections.reports.admin.import_effect import what_goes
from projections.reports.audit.exceptions import ExceptionOptions, exceptions
from projections.reports.compliance.cash_reporting import CashOptions, ctr
from projections.reports.sheet import ReportRow, ReportSheet, published
from projections.reports.visibility import target_of

_MOST_DAYS, _MOST_DAYS_OF_AN_IMPORT = 7, 62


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
    days_left_out: int = 0
    """For a long import, or a setting that is dated far back: how many days come before."""
    notes: list[str] = []
    """Whatever else to know, such as what an import that is taken back brought."""


def effect(before: AsOf, events: list[Event], wording: Wording) -> Effect:
    """`events` are those that the act would add. `before` is at the last event of the index."""
    if not events:
        return Effect("The ledger holds this record already", None)
    reader = before.reader.followed_by(events)
    with imagined(before, reader, events[-1].position) as after:
        # What the passing of time raises is not the act's doing.
        then = AsOf(before.ledger, before.known, before.position)
        then.clock = after.clock
        units, target = (before.currency, before.calendar), target_of(reader, events[0])
        found = Effect(
            sentence(events[0], *units, proposed=True).worded(wording),
            sentence(target, *units).worded(wording) if target else None,
        )
        with_cash = Permission.READ_CASH.is_held_by(before.roles)
        days = sorted(_days(then, after, events))
        is_setting = any(event.stream.startswith(streams.SETTINGS) for event in events)
        is_import = isinstance(events[0], ImportVoided | ImportRestored)
        most = _MOST_DAYS_OF_AN_IMPORT if is_import else _MOST_DAYS
        if (is_setting or is_import) and len(days) > most:
            found.days_left_out, days = len(days) - most, days[-most:]
        if isinstance(events[0], ImportVoided):
            notes = list(what_goes(then, events[0], with_cash=with_cash))
        else:
            notes = on_filings(events[0], target)
        found.notes = [note.worded(wording) for note in notes]
        for day in days:
            _compare_books(then, after, day, found)
        if isinstance(events[0], ThresholdsSet):
            days, found.days_left_out = days_of_thresholds(then, events[0], _MOST_DAYS)
        for day in days if with_cash else ():
            _compare_ctrs(then, after, day, found)
        return found


def _days(before: AsOf, after: AsOf, events: list[Event]) -> set[str]:
    """The days whose totals or cash the act can change."""
    days = set(touched(after, before.position, after.ledger.database).tables_by_day())
    days.update(day for (day,) in after.postings.since(before.position, "DISTINCT own_day"))
    act = events[0]
    concerned = list(events)
    if isinstance(act, Amendment | RequestReplied):
        concerned += after.reader.at([act.target])
    elif isinstance(act, ExceptionExplained):
        days.update(name.day for name in act.findings if name.day)
        concerned += after.reader.at(sorted({n.position for n in act.findings if not n.day}))
    days.update(day for event in concerned for day in (event.day, event.own_day) if day)
    for link in (event for event in concerned if isinstance(event, PatronLinked)):
        own = after.postings.of_patrons(before.links.aliases(link.patron))
        days.update(posting.own_day for posting in own)
    return days - {""}


def _rows(as_of: AsOf, sheet: ReportSheet) -> list[ReportRow]:
    return [published(as_of.ledger, sheet.columns, row, as_of.wording) for row in sheet.rows]


def _compare_books(before: AsOf, after: AsOf, day: str, found: Effect) -> None:
    was, now = (_drop_and_win(as_of, day) for as_of in (before, after))
    for table in sorted({*was, *now}):
        old, new = was.get(table, (None, None, None)), now.get(table, (None, None, None))
        if old != new:
            before_and_after = (figure for pair in zip(old, new, strict=True) for figure in pair)
            found.tables.append(TableChange(day, table, *before_and_after))
    options = ExceptionOptions(day=day, waiting=True)
    then, later = (_rows(as_of, exceptions(as_of, options)) for as_of in (before, after))
    finding = "code", "day", "table", "expected", "actual", "message"
    found.raised += _only_in(later, then + found.raised, finding)
    found.answered += _only_in(then, later + found.answered, finding)


def _compare_ctrs(before: AsOf, after: AsOf, day: str, found: Effect) -> None:
    then, later = (_rows(as_of, ctr(as_of, CashOptions(day=day))) for as_of in (before, after))
    found.ctrs_raised += _only_in(later, then, ("patron", "cash_in", "cash_out"))
    found.ctrs_ended += _only_in(then, later, ("patron", "cash_in", "cash_out"))


def _only_in(
    rows: list[ReportRow], others: list[ReportRow], keys: tuple[str, ...]
) -> list[ReportRow]:
    known = {tuple(row[key] for key in keys) for row in others}
    return [row for row in rows if tuple(row[key] for key in keys) not in known]


def _drop_and_win(as_of: AsOf, day: str) -> dict[str, tuple[Decimal | None, ...]]:
    """Each table's drop, win and statistical drop."""
    money = as_of.currency.decimal
    rows = as_of.totals.rows(DAY_TOTALS, Period.of_day(day), None, "is_day AND status <> ''")
    return {
        own.table: (
            money(own.drop),
            None if own.win is None else money(own.win),
            money(own.drop + own.repaid_in_chips),
        )
        for own in rows
    }
