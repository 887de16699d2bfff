"""`report revenue`: gross revenue, in which credit counts when it is collected."""

from collections import Counter, defaultdict

from projections.books.as_of import AsOf
from projections.books.movements import movements_in
from projections.books.slices import Slices
from projections.books.takings import takings
from projections.books.unfinished import why_unfinished
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Count, Day, Detail, Money, added, columns_of
from projections.reports.sheet import Chart, ReportSheet


class RevenueFigures(Cells, frozen=True):
    win: Money = 0
    credit_issued: Money = 0
    credit_collected: Money = 0
    gross_revenue: Money = 0
    collected_in_pit: Detail[Money] = 0
    collected_at_cage: Detail[Money] = 0
    estimated_win: Detail[Money] = 0
    """The part of `win` that is of boxes with no count, and that the journal leaves out."""
    uncounted: Count = 0
    """How many table days."""


class RevenueRow(Cells, frozen=True):
    day: Day
    month: str
    figures: RevenueFigures


def revenue(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    by, unmatched = query.by or "day", 0
    width = len("2026-01" if by == "month" else "2026-01-31")
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for books in Slices.of(as_of, query.period(), query.table).counting():
        for day in books.days:
            win, own = takings(day).win or 0, sums[day.day[:width]]
            own.update(win=win, gross_revenue=win)
            if why_unfinished(day):
                own.update(estimated_win=win, uncounted=1)
        for movement in movements_in(books):
            if movement.nature == "front_money" or movement.what not in ("issued", "paid"):
                continue
            own, value = sums[movement.day[:width]], movement.value
            if movement.what == "issued":
                own.update(credit_issued=value, gross_revenue=-value)
            else:
                place = "collected_in_pit" if movement.is_at_table else "collected_at_cage"
                own.update({place: value}, credit_collected=value, gross_revenue=value)
                unmatched += value * (movement.nature == "unmatched")
    rows = [RevenueRow(key, key[:7], RevenueFigures(**sums[key])) for key in sorted(sums)]
    totals = added(RevenueFigures, (row.figures for row in rows))
    notes = [
        "Gross revenue is win, less credit issued, plus credit collected in the pit or at the "
        "cage. Front money is not credit, and a write-off deducts nothing. No tax is worked out."
    ]
    if totals.uncounted:
        notes.append(
            f"Of the win, {as_of.money(totals.estimated_win)} rests on recorded cash, for want of "
            "a count. A table that is open has no win yet."
        )
    if unmatched:
        notes.append(
            f"Credit collected includes {as_of.money(unmatched)} of payments that name no marker "
            "which the ledger holds. Check that they are these tables' credit."
        )
    figures = [row.figures for row in rows]
    chart = Chart(
        f"Win and gross revenue by {by}",
        sorted(sums),
        {"win": [f.win for f in figures], "gross_revenue": [f.gross_revenue for f in figures]},
    )
    columns = columns_of(RevenueRow, without={"day", "month"} - {by})
    return ReportSheet("Gross revenue", columns, rows, totals, notes, [chart])
