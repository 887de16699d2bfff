"""`report credit`: the roll-forward of credit in the pit and at the cage."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from ledger.days import add_days, days_of_month
from projections.books.as_of import AsOf, Period
from projections.books.movements import Holder, Markers, Movement, movements_in
from projections.books.slices import Slices
from projections.books.unfinished import MOST_NAMED, listed, unfinished, without_play
from projections.journal.accounts import marker_account
from projections.journal.postings import is_posted
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Day, Detail, Money, added, columns_of
from projections.reports.sheet import ReportSheet

_HOLDERS: tuple[Holder, ...] = ("pit", "cage")
# The length of the start of a day that a row stands for.
_WIDTHS = {None: 0, "month": len("2026-01"), "day": len("2026-01-31")}
_Steps = dict[str, Counter[str]]


class CreditFigures(Cells, frozen=True):
    opening: Money = 0
    issued: Money = 0
    transferred: Money = 0
    """Out of the pit, and so below zero there."""
    collected: Money = 0
    written_off: Money = 0
    recovered: Money = 0
    closing: Money = 0
    unposted: Money = 0
    """The part of `closing` that the journal leaves out, for want of a count."""


class CreditRow(Cells, frozen=True):
    day: Day
    month: str
    holder: str
    figures: CreditFigures
    account: Detail[str]


class _Moved:
    """The sums of movements of credit, before a period's `first` day and in each of its steps."""

    def __init__(self, first: str, width: int) -> None:
        self._first, self._width = first, width
        self._before: Counter[str] = Counter()
        self._steps: dict[str, _Steps] = defaultdict(lambda: defaultdict(Counter))
        self.positions: set[int] = set()
        self.days_at_tables: set[str] = set()

    def add(self, movement: Movement) -> None:
        self.positions.add(movement.event.position)
        self.days_at_tables.update([movement.day] * movement.is_at_table)
        column = "collected" if movement.what == "paid" else movement.what
        for holder in _HOLDERS:
            change = movement.change(holder)
            if movement.day < self._first:
                self._before[holder] += change
            else:
                sums = self._steps[movement.day[: self._width]][holder]
                sums[column] += change if column == "transferred" else abs(change)
                sums["closing"] += change

    def rows(self, unposted: _Steps) -> Iterator[CreditRow]:
        """A pair for each step in which credit moved; if none did, for the period's first."""
        balances = Counter(self._before)
        for step in sorted(self._steps) or [self._first[: self._width]] * bool(self._before):
            for holder in _HOLDERS:
                sums = Counter(self._steps[step][holder])
                sums.update(opening=balances[holder], closing=balances[holder])
                balances[holder] = sums["closing"]
                waits = sum(own[holder] for since, own in unposted.items() if since <= step)
                figures = CreditFigures(**sums, unposted=waits)
                yield CreditRow(step, step[:7], holder, figures, marker_account("credit", holder))


def credit(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    period, width = query.period(), _WIDTHS[query.by]
    slices, first = Slices.of(as_of, period, query.table), period.first or ""
    markers, moved, unmatched = Markers(as_of, period, slices.counting()), _Moved(first, width), 0
    own = markers.of_person(query.patron) if query.patron else markers.so_far()
    for movement in markers.movements(own):
        if movement.value and query.table in (None, movement.table):
            if movement.nature == "credit":
                moved.add(movement)
            elif movement.nature == "unmatched" and period.holds(movement.day):
                unmatched += movement.value
    waiting: _Steps = defaultdict(Counter)
    left_out: dict[tuple[str, str], str] = {}
    for movement, why in _unposted(slices, moved):
        waiting[movement.day[:width]].update({one: movement.change(one) for one in _HOLDERS})
        left_out[movement.day, movement.table] = why
    rows = list(moved.rows(waiting))
    last = [row.figures for row in rows[-len(_HOLDERS) :]]
    totals = replace(
        added(CreditFigures, (row.figures for row in rows)),
        opening=sum(row.figures.opening for row in rows[: len(_HOLDERS)]),
        closing=sum(figures.closing for figures in last),
        unposted=sum(figures.unposted for figures in last),
    )
    notes = [
        "Opening + issued + transferred - collected - written off + recovered = closing. "
        "Front money is no debt, and is left out."
    ]
    if left_out:
        notes.append(
            "The journal's accounts hold the closing less what is unposted, which waits for "
            f"{listed(dict(sorted(left_out.items())), MOST_NAMED)}."
        )
    if query.table:
        notes.append("A payment in the pit counts at the table that took it, whichever issued it.")
    if unmatched:
        notes.append(
            f"Payments of {as_of.money(unmatched)} name no marker which the ledger holds, and are "
            "left out. See `report receivables`."
        )
    columns = columns_of(CreditRow, without={"day", "month"} - {query.by})
    return ReportSheet("Credit roll-forward", columns, rows, totals, notes)


def _unposted(slices: Slices, moved: _Moved) -> Iterator[tuple[Movement, str]]:
    """Those that the journal leaves out, as the books of their own month date them, and why."""
    first, uncounted = slices.period.first or "", {day for day, _ in slices.unfinished()}
    # A late opener can have moved one to the day beside it.
    days = {add_days(day, n) for day in moved.days_at_tables for n in (-1, 0, 1)}
    months = map(days_of_month, sorted({day[:7] for day in days if day < first}))
    earlier = (
        without_play(slices.as_of, Period(start, min(end, add_days(first, -1))))
        for start, end in months
    )
    own = (slices.books(period) for period in slices.periods if any(map(period.holds, uncounted)))
    for books in chain(earlier, own):
        left_out = unfinished(books)
        for movement in movements_in(books) if left_out else ():
            if movement.event.position in moved.positions and not is_posted(movement, left_out):
                yield movement, left_out[movement.day, movement.table]
