"""`report journal`: balanced entries for the general ledger."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Literal

from msgspec.structs import replace

from ledger.errors import BadRecord
from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission
from ledger.values.days import add_days, days_of_month, read_day
from projections.books.as_of import AsOf, position_at
from projections.books.period import Period
from projections.books.unfinished import listed, unfinished
from projections.journal import accounts
from projections.journal.closed_months import PostedJournal
from projections.journal.entries import Pair
from projections.journal.trays import balances
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import PartOf
from projections.reports.query import DayName, Option, ReportOptions, Whole
from projections.reports.rows import (
    Cells,
    Detail,
    GamingDay,
    Money,
    Position,
    Table,
    columns_of,
)
from projections.reports.sheet import Later, LaterMapping, ReportSheet, Trays

_LATER_CHANGES = ByInterface(
    "For later changes to these days, give <option changed_since> {position}.",
    "For later changes to these days, ask for the changes since position {position}.",
)


class JournalOptions(ReportOptions, kw_only=True):
    by: Annotated[Literal["account"] | None, Option("Group by account.", label="Group by")] = None
    to_post: Annotated[
        bool,
        Option(
            "Only what a month has gained since it was marked as posted.", label="Still to post"
        ),
    ] = False
    changed_since: Annotated[
        Whole | None,
        Option(
            "Only what brings the export of this position up to date.",
            "POSITION",
            label="Changes since position",
        ),
    ] = None
    post_on: Annotated[
        DayName | None,
        Option("Date no such change before this day.", label="Date no change before"),
    ] = None


class JournalRow(Cells, frozen=True):
    day: GamingDay
    entry: str
    account: str
    debit: Money
    credit: Money
    memo: str
    positions: Detail[list[Position]]
    table: Detail[Table | None]

    figure_links = (PartOf("worksheet"),)


class JournalTotals(Cells, frozen=True):
    debit: Money
    credit: Money


def journal(as_of: AsOf, query: JournalOptions) -> ReportSheet:
    period, table, then, notes = query.period(), query.table, None, list[Text]()
    now = PostedJournal(as_of, period, table)
    days = now.days()
    pairs_on: Callable[[str], list[Pair]] = now.on
    if (since := _since(as_of, query)) is not None:
        then = PostedJournal(as_of.earlier(since), period, table)
        changed = now.changes_since(then)
        days, pairs_on = list(changed), changed.__getitem__
        notes.append(
            f"These entries bring the export of position {since} up to date."
            if any(changed.values())
            else f"No entry has changed since position {since}."
        )
    elif query.post_on:
        raise BadRecord(
            "bad-option",
            "<field post_on> dates changes",
            "give <field changed_since> too",
            field="post_on",
        )
    first = next(filter(pairs_on, days), None) if query.by else None
    last = None
    if first:
        posted = now.posted()
        later = (day for day in reversed(days) if day in posted or pairs_on(day))
        last = max([next(later), *posted])
        whole = [pair for day in days for pair in pairs_on(day)] if then else now.net()
        batches = [_by_account(whole, period, first, last, table)]

    def rows_on(day: str) -> list[JournalRow]:
        return [row for pair in pairs_on(day) for row in _rows(pair, table)]

    post_on = read_day(query.post_on, "post_on") if query.post_on else ""

    def entries() -> Iterator[list[JournalRow]]:
        for batch in batches if first else map(rows_on, days):
            yield _as_changes(as_of.position, post_on, batch) if then else batch

    rows = Listing(entries)
    subtotals = rows.subtotals(_totals)
    if left_out := unfinished(as_of, period, table):
        notes.append(f"Left out until they are counted: {listed(left_out)}.")
    if as_of.closings.of(period.first or "0"):
        notes.append(
            f"The books are closed to the end of {as_of.closings.last_month}. A later change to "
            "those days posts on the first day of the first month that is open."
        )
    if query.table:
        notes.append("The cage's own credit, its deposits and unmatched payments are left out.")
    if not query.to_post:
        notes.append(Message(_LATER_CHANGES, position=as_of.position))
    trays = _trays(as_of, now, then, last)
    return ReportSheet(
        columns_of(JournalRow), rows, lambda: _totals(subtotals()), notes, trays=trays
    )


def _totals(rows: Sequence[JournalRow | JournalTotals]) -> JournalTotals:
    return JournalTotals(sum(row.debit for row in rows), sum(row.credit for row in rows))


def _as_changes(position: int, post_on: str, rows: list[JournalRow]) -> list[JournalRow]:
    """An id with the position of its export is never that of an entry which was posted."""
    return [
        replace(
            row,
            day=max(row.day, post_on),
            entry=f"A{position}-{row.entry}",
            memo=f"{row.memo}, of {row.day}",
        )
        for row in rows
    ]


def _since(as_of: AsOf, query: JournalOptions) -> int | None:
    """The position of the export that these entries bring up to date, if there is one."""
    if not query.to_post:
        return (
            None if query.changed_since is None else _earlier_position(as_of, query.changed_since)
        )
    month = (query.period().first or "")[:7]
    is_month = month and query.period() == days_of_month(month)
    if not is_month or query.table or query.changed_since is not None:
        raise BadRecord(
            "bad-option",
            "<field to_post> is of one whole month",
            "give <field month>, and no <field table> or <field changed_since>",
            field="to_post",
        )
    posted = as_of.exports.posted_up_to(month)
    return position_at(as_of.ledger, posted) if posted else None


def _earlier_position(as_of: AsOf, given: int) -> int:
    if given > as_of.position:
        raise BadRecord(
            "bad-option",
            "<field changed_since> is {given}, after this report's position {position}",
            "give the position that the earlier export states",
            field="changed_since",
            given=given,
            position=as_of.position,
        )
    return position_at(as_of.ledger, given)


def _rows(pair: Pair, only: str | None) -> Iterator[JournalRow]:
    (day, table, memo, debit, credit, of_day), amount, positions = pair
    date = (of_day or day).replace("-", "")
    # One table's part of the cage's entry must not have the id of another's.
    entry = f"{'C' if table is None else 'T'}{date}{_suffix(table or only)}"
    if of_day:
        entry, memo = f"L{day[2:4]}{day[5:7]}{entry}", f"{memo}, late for {of_day}"
    if amount < 0:
        debit, credit, amount = credit, debit, -amount
    yield JournalRow(day, entry, debit, amount, 0, memo, positions, table)
    yield JournalRow(day, entry, credit, 0, amount, memo, positions, table)


def _suffix(table: str | None) -> str:
    return f"-{accounts.component(table)}" if table else ""


def _by_account(
    pairs: Iterable[Pair], period: Period, first: str, last: str, table: str | None
) -> list[JournalRow]:
    """One entry with the net of each account. `first` and `last` are the days that have any.

    Its id is that of the period, so that it stays the same when a late day comes.
    """
    ends = (day.replace("-", "") if day else "ALL" for day in period)
    entry = f"S{'-'.join(ends)}{_suffix(table)}"
    nets: Counter[str] = Counter()
    for subject, amount, _ in pairs:
        nets[subject.debit] += amount
        nets[subject.credit] -= amount
    memo = f"Table games, {first} to {last}"
    return [
        JournalRow(last, entry, account, max(net, 0), max(-net, 0), memo, [], table)
        for account, net in sorted(nets.items())
        if net
    ]


def _trays(
    as_of: AsOf, now: PostedJournal, then: PostedJournal | None, one_day: str | None
) -> Trays:
    """`one_day` is the date of the period's single entry, if it has just that."""
    money = as_of.ledger.currency.decimal

    def brought_forward() -> dict[str, Decimal]:
        amounts = Counter(now.brought_forward())
        amounts.subtract(then.brought_forward() if then else {})
        return {tray: money(amounts[tray]) for tray in sorted(amounts) if amounts[tray]}

    def closers() -> list[tuple[str, str, Decimal]]:
        if one_day:
            by_day = {one_day: now.last_closers()}
        else:
            days = now.posted().items()
            by_day = {day: balances({table: on[table].closer for table in on}) for day, on in days}
        return sorted((day, tray, money(on[tray])) for day, on in by_day.items() for tray in on)

    if then is None:
        return Trays(LaterMapping(brought_forward), Later(closers))
    last = max(then.last_counted(), next(filter(then.on, reversed(then.days())), ""))
    return Trays(brought_forward(), [], add_days(last, 1) if last else "")


REPORT = ReportKind(
    name="journal",
    title="Journal",
    about="Balanced entries for the general ledger",
    permission=Permission.READ_BOOKS,
    options=JournalOptions,
    rows=[JournalRow],
    build=journal,
    rank=30,
    is_final_once_counted=True,
)
