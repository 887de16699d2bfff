"""`report commission`: commission assessed, collected, waived and still owed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from ledger.aggregates.opening import account_of, patron_and_seat
from ledger.events import cash
from projections.books.as_of import AsOf
from projections.books.openings import Booked, staff_at
from projections.books.owed import Change, changes_owed
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay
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
from projections.spool import Spool

# The columns that each value of `by` leaves out.
_HIDDEN = {None: ("dealer", "patron", "seat"), "dealer": ("patron", "seat"), "patron": ("dealer",)}
Changes = dict[str, list[Change]]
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
    period, days = query.period(), Spool[tuple[str, str, list[CommissionRow] | None]]()
    moved: dict[int, tuple[Booked, str]] = {}
    for books in Slices.of(as_of, period, query.table):
        moved |= _moved(books)
        days.extend((day.day, day.table, _lines(as_of, day, query.by)) for day in books.days)
    changes = _changes(as_of, query, moved.values())
    balances: dict[str, Counter[str]] = defaultdict(Counter)
    rows = Spool[CommissionRow]()
    for day, table, lines in days:
        owed, pending = balances[table], changes[table]
        while pending and pending[-1][0] <= day:
            for account, change in pending.pop()[1].items():
                owed[account] += change
                if not owed[account]:
                    del owed[account]
        if lines is None:
            continue
        if query.by != "dealer":
            line = partial(_line, as_of, day, table, query.by)
            lines += [line(CommissionFigures(outstanding=owed[name]), name) for name in owed]
        for own in grouped(lines, lambda line: (line.dealer, line.patron, line.seat)):
            figures = added(CommissionFigures, (line.figures for line in own))
            if query.by == "dealer":
                figures = replace(figures, outstanding=None)
            rows.append(replace(own[0], figures=figures))
    # What is owed at the period's end, also by tables that did not open in it.
    left = sum(sum(owed.values()) for owed in balances.values()) + sum(
        sum(accounts.values())
        for own in changes.values()
        for name, accounts in own
        if name <= (period.last or name)
    )
    totals = replace(added(CommissionFigures, (row.figures for row in rows)), outstanding=left)
    return ReportSheet("Commission", columns_of(CommissionRow, _HIDDEN[query.by]), rows, totals)


def _moved(books: Books) -> dict[int, tuple[Booked, str]]:
    """Collections that a late opener or closer has moved, each with the day that first took it."""
    return {
        event.position: (booked._replace(opening=None), taken)
        for booked in books.booked
        if isinstance(event := booked.amount.event, cash.CommissionCleared)
        and (taken := books.day_taken(event)) != booked.day
    }


def _changes(as_of: AsOf, query: ReportQuery, moved: Iterable[tuple[Booked, str]]) -> Changes:
    """Unless the report goes by patron, all of a table's accounts are taken as one."""
    moves: dict[str, list[Change]] = defaultdict(list)
    for (amount, day, _), taken in moved:
        account = account_of(amount)
        moves[amount.table] += (taken, {account: amount.value}), (day, {account: -amount.value})
    found: Changes = defaultdict(list)
    for table in [query.table] if query.table else as_of.tables():
        days: dict[str, Counter[str]] = defaultdict(Counter)
        for day, accounts in (*changes_owed(as_of, query.period(), table), *moves[table]):
            days[day].update(accounts)
        for day, own in sorted(days.items(), reverse=True):
            accounts = own if query.by == "patron" else {"unnamed": own.total()}
            if changed := {name: change for name, change in accounts.items() if change}:
                found[table].append((day, changed))
    return found


def _line(
    as_of: AsOf,
    day: str,
    table: str,
    by: str | None,
    figures: CommissionFigures,
    account: str,
    dealer: str | None = None,
) -> CommissionRow:
    """It names only those people whom the report goes by."""
    patron, seat = patron_and_seat(account) if by == "patron" else (None, None)
    return CommissionRow(
        day,
        table,
        dealer=(dealer or None) if by == "dealer" else None,
        patron=patron and as_of.links.person(patron),
        seat=seat,
        figures=figures,
    )


def _lines(as_of: AsOf, day: TableDay, by: str | None) -> list[CommissionRow] | None:
    """Each figure of a table's day, other than what is owed. None if the day is not listed."""
    line = partial(_line, as_of, day.day, day.table, by)
    lines = [
        line(
            CommissionFigures(**{event.how: amount.value}),
            account_of(amount),
            staff_at(opening, event.at)[0],
        )
        for amount, _, opening in day.booked
        if isinstance(event := amount.event, cash.CommissionCleared)
    ]
    if not (lines or day.is_baccarat):
        return None
    lines += [
        line(CommissionFigures(bets.assessed, bets.assessed - bets.marked), name, name)
        for play in day.plays
        for name, bets in (play.dealers if by == "dealer" else play.accounts).items()
    ]
    return lines + [CommissionRow(day.day, day.table)] * (by is None)
