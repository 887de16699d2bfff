"""`report revenue`: gross revenue, in which credit counts when it is collected."""

from collections import Counter, defaultdict

from projections.books.as_of import AsOf
from projections.books.movements import AT_A_TABLE, moved_by
from projections.books.totals import DAY_TOTALS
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
    period, where = query.period(), "is_day AND status <> ''"
    select = "day, SUM(win), SUM(CASE WHEN unfinished IS NOT NULL THEN win END), count(unfinished)"
    for day, win, estimated, uncounted in as_of.totals.query(
        DAY_TOTALS, select, period, query.table, where, then="GROUP BY day"
    ):
        sums[day[:width]].update(
            win=win or 0, gross_revenue=win or 0, estimated_win=estimated or 0, uncounted=uncounted
        )
    for moved in moved_by(as_of, "day", period, query.table):
        if moved.nature == "front_money" or moved.movement not in ("issued", "paid"):
            continue
        own, amount = sums[moved.key[:width]], moved.amount
        if moved.movement == "issued":
            own.update(credit_issued=amount, gross_revenue=-amount)
        else:
            place = "collected_in_pit" if moved.kind in AT_A_TABLE else "collected_at_cage"
            own.update({place: amount}, credit_collected=amount, gross_revenue=amount)
            unmatched += amount if moved.nature == "unmatched" else 0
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
