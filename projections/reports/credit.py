"""`report credit`: the roll-forward of credit in the pit and at the cage."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from projections.books.as_of import AsOf
from projections.books.movements import Holder, Markers, Movement
from projections.books.table_days import Books
from projections.books.unfinished import unfinished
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
    """The part of the change that the journal leaves out, for want of a count."""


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
    rows = list(_rows(books, [m for m in movements if m.nature == "credit"], _WIDTHS[query.by]))
    totals = replace(
        added(CreditFigures, (row.figures for row in rows)),
        opening=sum(row.figures.opening for row in rows[: len(_HOLDERS)]),
        closing=sum(row.figures.closing for row in rows[-len(_HOLDERS) :]),
    )
    notes = [
        "Opening + issued + transferred - collected - written off + recovered = closing. "
        "Front money is no debt, and is left out."
    ]
    if any(row.figures.unposted for row in rows):
        notes.append(
            "Unposted is the part of the change that the journal leaves out until its days are "
            "counted. The journal's accounts differ by just that."
        )
    in_period = (m for m in movements if books.period.holds(m.day))
    if unmatched := sum(m.value for m in in_period if m.nature == "unmatched"):
        notes.append(
            f"Payments of {as_of.money(unmatched)} name no marker which the ledger holds, and are "
            "left out. See `report receivables`."
        )
    columns = columns_of(CreditRow, without={"day", "month"} - {query.by})
    return ReportSheet("Credit roll-forward", columns, rows, totals, notes)


def _rows(books: Books, movements: list[Movement], width: int) -> Iterator[CreditRow]:
    """A pair of rows for each step in which credit moved; if none did, for the period's first."""
    left_out, first = unfinished(books), books.period.first or ""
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
                sums["unposted"] += 0 if is_posted(movement, left_out) else change
                balances[holder] += change
            figures = CreditFigures(**sums, closing=balances[holder])
            yield CreditRow(step, step[:7], holder, figures, marker_account("credit", holder))
