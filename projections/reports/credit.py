"""`report credit`: the roll-forward of credit in the pit and at the cage."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from ledger.days import add_days, days_of_month
from projections.books.as_of import AsOf, Period
from projections.books.movements import Holder, Markers, Movement
from projections.books.table_days import Books
from projections.books.unfinished import MOST_NAMED, listed, unfinished, without_play
from projections.journal.accounts import marker_account
from projections.journal.postings import is_posted
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Day, Detail, Money, added, columns_of
from projections.reports.sheet import ReportSheet

_HOLDERS: tuple[Holder, ...] = ("pit", "cage")
# The length of the start of a day that a row stands for.
_WIDTHS = {None: 0, "month": len("2026-01"), "day": len("2026-01-31")}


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


def credit(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period(), query.table)
    markers = Markers(books)
    own = markers.of_person(query.patron) if query.patron else markers.so_far()
    movements = [m for m in markers.movements(own) if m.value and query.table in (None, m.table)]
    of_credit = [movement for movement in movements if movement.nature == "credit"]
    unposted = list(_unposted(books, of_credit))
    left_out = dict(sorted(((one.day, one.table), why) for one, why in unposted))
    rows = list(
        _rows(of_credit, [one for one, _ in unposted], books.period.first or "", _WIDTHS[query.by])
    )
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
            f"{listed(left_out, MOST_NAMED)}."
        )
    if query.table:
        notes.append("A payment in the pit counts at the table that took it, whichever issued it.")
    in_period = (m for m in movements if books.period.holds(m.day))
    if unmatched := sum(m.value for m in in_period if m.nature == "unmatched"):
        notes.append(
            f"Payments of {as_of.money(unmatched)} name no marker which the ledger holds, and are "
            "left out. See `report receivables`."
        )
    columns = columns_of(CreditRow, without={"day", "month"} - {query.by})
    return ReportSheet("Credit roll-forward", columns, rows, totals, notes)


def _unposted(books: Books, movements: list[Movement]) -> Iterator[tuple[Movement, str]]:
    """Those that the journal leaves out, as the books of their own month date them, and why."""
    first, own = books.period.first or "", {one.event.position for one in movements}
    # A late opener can have moved one to the day beside it.
    days = {add_days(one.day, n) for one in movements if one.is_at_table for n in (-1, 0, 1)}
    months = map(days_of_month, sorted({day[:7] for day in days if day < first}))
    earlier = (
        without_play(books.as_of, Period(start, min(end, add_days(first, -1))))
        for start, end in months
    )
    for one in chain(earlier, [books]):
        left_out = unfinished(one)
        for movement in Markers(one).in_period() if left_out else ():
            if movement.event.position in own and not is_posted(movement, left_out):
                yield movement, left_out[movement.day, movement.table]


def _rows(
    movements: list[Movement], unposted: list[Movement], first: str, width: int
) -> Iterator[CreditRow]:
    """A pair of rows for each step in which credit moved; if none did, for the period's first."""
    steps: dict[str, list[Movement]] = defaultdict(list)
    earlier: list[Movement] = []
    for movement in movements:
        (earlier if movement.day < first else steps[movement.day[:width]]).append(movement)
    balances = {holder: sum(one.change(holder) for one in earlier) for holder in _HOLDERS}
    for step in sorted(steps) or [first[:width]] * bool(earlier):
        for holder in _HOLDERS:
            sums: Counter[str] = Counter(opening=balances[holder])
            for movement in steps[step]:
                change = movement.change(holder)
                column = "collected" if movement.what == "paid" else movement.what
                sums[column] += change if column == "transferred" else abs(change)
                balances[holder] += change
            waits = sum(one.change(holder) for one in unposted if one.day[:width] <= step)
            figures = CreditFigures(**sums, closing=balances[holder], unposted=waits)
            yield CreditRow(step, step[:7], holder, figures, marker_account("credit", holder))
