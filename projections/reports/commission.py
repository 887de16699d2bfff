"""`report commission`: commission assessed, collected, waived and still owed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.aggregates.opening import account_of
from ledger.events import cash, streams
from projections.books.as_of import AsOf
from projections.books.table_days import Books, TableDay, staff_at
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Day,
    Money,
    added,
    columns_of,
    grouped,
)
from projections.reports.sheet import ReportSheet

# The columns that each value of `by` leaves out.
_HIDDEN = {None: ("dealer", "patron", "seat"), "dealer": ("patron", "seat"), "patron": ("dealer",)}
Changes = dict[str, list[tuple[str, Counter[str]]]]
"""Each table's days, the latest first, with the change in each account's marked commission."""


class CommissionFigures(Cells, frozen=True):
    assessed: Money = 0
    collected: Money = 0
    waived: Money = 0
    outstanding: Money | None = 0


class CommissionRow(Cells, frozen=True):
    day: Day
    table: str
    dealer: str | None = None
    patron: str | None = None
    seat: str | None = None
    figures: CommissionFigures = CommissionFigures()


def commission(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period(), query.table)
    changes = _changes(books, by_account=query.by == "patron")
    balances: dict[str, Counter[str]] = defaultdict(Counter)
    rows = []
    for day in books.days:
        owed, pending = balances[day.table], changes[day.table]
        while pending and pending[-1][0] <= day.day:
            for account, change in pending.pop()[1].items():
                owed[account] += change
                if not owed[account]:
                    del owed[account]
        if day.is_baccarat or any(
            isinstance(b.amount.event, cash.CommissionCleared) for b in day.booked
        ):
            lines = _lines(as_of, day, owed, query.by)
            for own in grouped(lines, lambda line: (line.dealer, line.patron, line.seat)):
                figures = added(CommissionFigures, (line.figures for line in own))
                if query.by == "dealer":
                    figures = replace(figures, outstanding=None)
                rows.append(replace(own[0], figures=figures))
    # What is owed at the period's end, also by tables that did not open in it.
    left = sum(sum(owed.values()) for owed in balances.values()) + sum(
        sum(accounts.values())
        for days in changes.values()
        for name, accounts in days
        if name <= (books.period.last or name)
    )
    totals = replace(added(CommissionFigures, (row.figures for row in rows)), outstanding=left)
    return ReportSheet("Commission", columns_of(CommissionRow, _HIDDEN[query.by]), rows, totals)


def _changes(books: Books, *, by_account: bool) -> Changes:
    """Unless they are wanted `by_account`, all of a table's accounts are taken as one."""
    changes: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for table, day, accounts in books.as_of.owed(books.table):
        changes[table][day].update(accounts)
    # A late opener or closer can move a collection off the day on which it was recorded.
    for amount, day, _ in books.booked:
        if isinstance(amount.event, cash.CommissionCleared) and books.table in (None, amount.table):
            changes[amount.table][books.day_taken(amount.event)][account_of(amount)] += amount.value
            changes[amount.table][day][account_of(amount)] -= amount.value
    found: Changes = defaultdict(list)
    for table, days in changes.items():
        for day, own in sorted(days.items(), reverse=True):
            found[table].append((day, own if by_account else Counter(unnamed=own.total())))
    return found


def _lines(
    as_of: AsOf, day: TableDay, owed: Counter[str], by: str | None
) -> Iterator[CommissionRow]:
    """Each figure of a table's day, naming only those people whom the report goes by."""

    def line(figures: CommissionFigures, account: str, dealer: str | None = None) -> CommissionRow:
        kind, *who = streams.parts(account if by == "patron" else "unnamed")
        return CommissionRow(
            day.day,
            day.table,
            dealer=(dealer or None) if by == "dealer" else None,
            patron=as_of.links.person(who[0]) if kind == "patron" else None,
            seat=who[0] if kind == "seat" else None,
            figures=figures,
        )

    if by is None:
        yield CommissionRow(day.day, day.table)
    for play in day.plays:
        for name, bets in (play.dealers if by == "dealer" else play.accounts).items():
            yield line(CommissionFigures(bets.assessed, bets.assessed - bets.marked), name, name)
    for amount, _, opening in day.booked:
        if isinstance(event := amount.event, cash.CommissionCleared):
            cleared = CommissionFigures(**{event.how: amount.value})
            yield line(cleared, account_of(amount), staff_at(opening, event.at)[0])
    if by != "dealer":
        yield from (line(CommissionFigures(outstanding=left), name) for name, left in owed.items())
