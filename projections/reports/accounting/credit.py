"""`report credit`: the roll-forward of credit in the pit, at the cage, and in returned checks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from msgspec.structs import replace

from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.movements import (
    Holder,
    Moved,
    change,
    moved_by,
    movements_at,
    of_person,
)
from projections.books.period import Period
from projections.books.postings import CHECK_PAID, CHECK_WRITTEN_OFF
from projections.books.unfinished import MOST_NAMED, listed, unfinished
from projections.journal.accounts import marker_account
from projections.reports.declaration import ReportKind
from projections.reports.marks import SAME, MadeOf
from projections.reports.query import OnePatron, Option, ReportOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Detail,
    GamingDay,
    Money,
    Month,
    added,
    columns_of,
    promoted,
)
from projections.reports.sheet import ReportSheet

_HOLDERS: tuple[Holder, ...] = get_args(Holder)
# The column of each movement that is not named like it, and of each part of one.
_COLUMNS = {"paid": "collected", CHECK_PAID: "collected", CHECK_WRITTEN_OFF: "written_off"}
# The length of the start of a day that a row stands for.
_WIDTHS = {None: 0, "month": len("2026-01"), "day": len("2026-01-31")}
_Steps = dict[str, Counter[str]]


class CreditOptions(ReportOptions, kw_only=True):
    by: Annotated[
        Literal["day", "month"] | None, Option("Group by day or month.", label="Group by")
    ] = None
    patron: OnePatron = None


class CreditFigures(Cells, frozen=True):
    opening: Money = 0
    brought_forward: Detail[Money] = 0
    issued: Money = 0
    transferred: Money = 0
    """Out of the pit, and so below zero there."""
    collected: Money = 0
    returned: Detail[Money] = 0
    written_off: Money = 0
    recovered: Money = 0
    closing: Money = 0
    unposted: Money = 0
    """The part of `closing` that the journal leaves out, for want of a count."""


class CreditRow(Cells, frozen=True):
    day: GamingDay
    month: Month
    holder: Choice
    figures: CreditFigures
    account: Detail[str]

    figure_links = (MadeOf("markers", table=SAME, patron=SAME),)


class _Moved:
    """The sums of movements of credit, before a period's `first` day and in each of its steps."""

    def __init__(self, first: str, width: int) -> None:
        self._first, self._width = first, width
        self._before: Counter[str] = Counter()
        self._steps: dict[str, _Steps] = defaultdict(lambda: defaultdict(Counter))
        self.holders = _HOLDERS[:2]
        """Returned checks have rows only once there has been one."""

    def add(self, movement: Moved) -> None:
        day, name = movement.key, movement.movement
        column = _COLUMNS.get(movement.kind if name == "cleared" else name, name)
        if movement.holder == "returned":
            self.holders = _HOLDERS
        for holder in _HOLDERS:
            amount = change(movement, holder)
            if day < self._first:
                self._before[holder] += amount
            else:
                sums = self._steps[day[: self._width]][holder]
                sums[column] += -amount if column in ("collected", "written_off") else amount
                sums["closing"] += amount

    def rows(self, unposted: _Steps) -> Iterator[CreditRow]:
        """One for each holder, in each step in which credit moved, or else the period's first."""
        balances = Counter(self._before)
        steps = sorted(self._steps)
        if self._before and not steps:
            steps = [self._first[: self._width]]
        for step in steps:
            for holder in self.holders:
                sums = Counter(self._steps[step][holder])
                sums.update(opening=balances[holder], closing=balances[holder])
                balances[holder] = sums["closing"]
                waits = sum(amounts[holder] for since, amounts in unposted.items() if since <= step)
                figures = CreditFigures(**sums, unposted=waits)
                yield CreditRow(step, step[:7], holder, figures, marker_account("credit", holder))


def credit(as_of: AsOf, query: CreditOptions) -> ReportSheet:
    period, width = query.period(), _WIDTHS[query.by]
    so_far, moved, unmatched = Period(None, period.last), _Moved(period.first or "", width), 0
    for movement in _movements(as_of, query, so_far):
        if movement.nature == "credit":
            moved.add(movement)
        elif movement.nature == "unmatched" and period.holds(movement.key):
            unmatched -= change(movement)
    waiting: _Steps = defaultdict(Counter)
    uncounted, left_out = unfinished(as_of, so_far, query.table), {}
    ids = as_of.links.aliases(query.patron) if query.patron else None
    for unposted in movements_at(as_of, uncounted):
        if unposted.nature == "credit" and (ids is None or unposted.patron in ids):
            waiting[unposted.day[:width]].update(
                {holder: change(unposted, holder) for holder in _HOLDERS}
            )
            left_out[unposted.day, unposted.table] = uncounted[unposted.day, unposted.table]
    rows = list(moved.rows(waiting))
    last = [row.figures for row in rows[-len(moved.holders) :]]
    totals = replace(
        added(CreditFigures, (row.figures for row in rows)),
        opening=sum(row.figures.opening for row in rows[: len(moved.holders)]),
        closing=sum(figures.closing for figures in last),
        unposted=sum(figures.unposted for figures in last),
    )
    forward = " + brought forward" if totals.brought_forward else ""
    returned = " + returned" if totals.returned else ""
    notes: list[Text] = [
        f"Opening{forward} + issued + transferred - collected{returned} - written off + recovered "
        "= closing. Front money is no debt, and is left out."
    ]
    if left_out:
        notes.append(
            "The journal's accounts hold the closing less what is unposted, which waits for "
            f"{listed(dict(sorted(left_out.items())), MOST_NAMED)}."
        )
    if query.table:
        notes.append("A payment in the pit counts at the table that took it, whichever issued it.")
    if unmatched > 0:
        notes.append(
            Message(
                "Payments of {amount} name no marker which the ledger holds, and are left out. "
                "See <report receivables>.",
                amount=as_of.money(unmatched),
            )
        )
    columns = columns_of(CreditRow, without={"day", "month"} - {query.by})
    return ReportSheet(promoted(columns, totals), rows, totals, notes)


def _movements(as_of: AsOf, query: CreditOptions, days: Period) -> list[Moved]:
    if not query.patron:
        return moved_by(as_of, "day", days, query.table)
    return [
        Moved(
            movement.day,
            movement.nature,
            movement.movement,
            movement.holder,
            movement.kind,
            movement.amount,
        )
        for movement in of_person(as_of, query.patron)
        if movement.amount
        and days.holds(movement.day)
        and query.table in (None, movement.marker_table)
    ]


REPORT = ReportKind(
    name="credit",
    title="Credit roll-forward",
    about="The roll-forward of credit, in the pit and at the cage",
    permission=Permission.READ_BOOKS,
    options=CreditOptions,
    rows=[CreditRow],
    build=credit,
    rank=50,
    is_final_once_counted=True,
)
