"""`report revenue`: gross revenue, in which credit counts when it is collected."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from operator import sub
from typing import Annotated, Literal

from msgspec.structs import astuple

from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.movements import AT_A_TABLE, Moved, change, has_moved, moved_by
from projections.books.period import Period
from projections.books.premium_credit import premium_credit
from projections.books.totals import DAY_TOTALS
from projections.reports.audit.drop_segments import WHAT_IS_PREMIUM
from projections.reports.declaration import ReportKind
from projections.reports.listing import CountedListing, Listing
from projections.reports.marks import SAME, MadeOf
from projections.reports.query import Option, ReportOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Count,
    Detail,
    GamingDay,
    Money,
    Month,
    Ratio,
    added,
    columns_of,
    promoted,
    ratio,
)
from projections.reports.sheet import Chart, ReportSheet

_OF_TABLES = "is_day AND status <> ''"
_OF_CREDIT = "nature IN ('credit', 'unmatched')"
_OF_REVENUE = "issued", "paid", "returned", "applied"
_PREMIUM_CREDIT = "A marker is premium if its patron had a programme open on the day of its issue."
_OF_DROP = MadeOf("drop", table=SAME)


class RevenueOptions(ReportOptions, kw_only=True):
    by: Annotated[
        Literal["day", "month", "segment"] | None,
        Option("Group by day, month, or segment (premium and mass play).", label="Group by"),
    ] = None


class RevenueFigures(Cells, frozen=True):
    win: Annotated[Money, _OF_DROP] = 0
    credit_issued: Money = 0
    credit_collected: Money = 0
    returned_checks: Detail[Money] = 0
    gross_revenue: Money = 0
    collected_in_pit: Detail[Money] = 0
    collected_at_cage: Detail[Money] = 0
    estimated_win: Detail[Annotated[Money, _OF_DROP]] = 0
    """The part of `win` that is of boxes with no count, and that the journal leaves out."""
    uncounted: Annotated[Count, _OF_DROP] = 0
    """How many table days."""

    figure_links = (MadeOf("markers", table=SAME, patron=SAME, moved=True),)


class RevenueRow(Cells, frozen=True):
    day: GamingDay
    month: Month
    figures: RevenueFigures


class SegmentRevenue(Cells, frozen=True):
    segment: Choice
    figures: RevenueFigures
    turnover: Annotated[Money | None, _OF_DROP]
    win_over_turnover: Ratio | None


def revenue(as_of: AsOf, query: RevenueOptions) -> ReportSheet:
    by, period, table = query.by or "day", query.period(), query.table
    if by == "segment":
        return _by_segment(as_of, period, table)

    def rows_of(days: Period) -> list[RevenueRow]:
        return _rows(as_of, days, table, by)

    rows: Listing[RevenueRow]
    if by == "day":
        rows = CountedListing(dict.fromkeys(_days(as_of, period, table), 1), rows_of)
    else:
        rows = Listing.of([period], rows_of)
    batches = rows.subtotals(list[RevenueRow])

    def totals() -> RevenueFigures:
        return added(RevenueFigures, (row.figures for batch in batches() for row in batch))

    def charts() -> list[Chart]:
        bars = {
            row.day if by == "day" else row.month: row.figures
            for batch in batches()
            for row in batch
        }
        series: dict[str, list[int | Decimal | None]] = {
            "win": [figures.win for figures in bars.values()],
            "gross_revenue": [figures.gross_revenue for figures in bars.values()],
        }
        return [Chart(f"Win and gross revenue by {by}", list(bars), series)]

    columns = columns_of(RevenueRow, without={"day", "month"} - {by})
    if has_moved(as_of, period, f"{_OF_CREDIT} AND movement = 'returned'"):
        columns = promoted(columns, ["returned_checks"])
    notes = list(_notes(as_of, period, table))
    return ReportSheet(columns, rows, totals, notes, charts)


def _by_segment(as_of: AsOf, period: Period, table: str | None) -> ReportSheet:
    months = _rows(as_of, period, table, "month")
    whole, sums = added(RevenueFigures, (row.figures for row in months)), Counter[str]()
    select = "SUM(turnover), SUM(premium_win), "
    select += "SUM(CASE WHEN unfinished IS NOT NULL THEN premium_win END)"
    turnover = 0
    for rolled, win, estimated in as_of.totals.query(DAY_TOTALS, select, period, table, _OF_TABLES):
        turnover += rolled or 0
        sums.update(win=win or 0, estimated_win=estimated or 0)
    for moved in premium_credit(as_of, period, table):
        if moved.movement in _OF_REVENUE:
            _add_credit(sums, moved)
    premium = _figures(sums)
    mass = RevenueFigures(*map(sub, astuple(whole), astuple(premium)))
    rows = [
        SegmentRevenue("premium", premium, turnover, ratio(premium.win, turnover)),
        SegmentRevenue("mass", mass, None, None),
    ]
    columns = [column for column in columns_of(SegmentRevenue) if column.key != "uncounted"]
    notes = [*_notes(as_of, period, table), WHAT_IS_PREMIUM, _PREMIUM_CREDIT]
    return ReportSheet(promoted(columns, ["returned_checks"]), rows if months else [], whole, notes)


def _days(as_of: AsOf, period: Period, table: str | None) -> set[str]:
    """Those that have a row: a table was open, or credit was issued or collected."""
    opened = set(as_of.totals.days(period, table, _OF_TABLES))
    others = map(Period.of_day, as_of.postings.days(period) - opened)
    return opened | {moved.key for day in others for moved in _credit_moved(as_of, day, table)}


def _credit_moved(as_of: AsOf, days: Period, table: str | None) -> list[Moved]:
    where = f"{_OF_CREDIT} AND movement IN {_OF_REVENUE}"
    return moved_by(as_of, "day", days, table, where)


def _rows(as_of: AsOf, days: Period, table: str | None, by: str) -> list[RevenueRow]:
    width = len("2026-01" if by == "month" else "2026-01-31")
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    select = "day, SUM(win), SUM(CASE WHEN unfinished IS NOT NULL THEN win END), count(unfinished)"
    for day, win, estimated, uncounted in as_of.totals.query(
        DAY_TOTALS, select, days, table, _OF_TABLES, then="GROUP BY day"
    ):
        figures = sums[day[:width]]
        figures["win"] += win or 0
        figures["estimated_win"] += estimated or 0
        figures["uncounted"] += uncounted
    for moved in _credit_moved(as_of, days, table):
        _add_credit(sums[moved.key[:width]], moved)
    return [RevenueRow(key, key[:7], _figures(sums[key])) for key in sorted(sums)]


def _add_credit(sums: Counter[str], moved: Moved) -> None:
    if moved.movement == "issued":
        sums["credit_issued"] += moved.amount
    elif moved.movement == "returned":
        sums["returned_checks"] += moved.amount
    else:
        # A payment that is applied to a marker was collected when it came.
        place = "collected_in_pit" if moved.kind in AT_A_TABLE else "collected_at_cage"
        sums[place] -= change(moved)
        sums["credit_collected"] -= change(moved)


def _figures(sums: Counter[str]) -> RevenueFigures:
    collected = sums["credit_collected"] - sums["returned_checks"]
    return RevenueFigures(**sums, gross_revenue=sums["win"] - sums["credit_issued"] + collected)


def _notes(as_of: AsOf, period: Period, table: str | None) -> Iterator[str]:
    yield (
        "Gross revenue is win, less credit issued, plus credit collected in the pit or at the "
        "cage, less returned checks. Front money is not credit, and a write-off deducts nothing. "
        "No tax is worked out."
    )
    where = f"unfinished IS NOT NULL AND {_OF_TABLES}"
    if uncounted := as_of.totals.query(DAY_TOTALS, "win", period, table, where):
        estimated = sum(win or 0 for (win,) in uncounted)
        yield (
            f"Of the win, {as_of.money(estimated)} rests on recorded cash, for want of "
            "a count. A table that is open has no win yet."
        )
    payments = moved_by(as_of, "day", period, table, "nature = 'unmatched'")
    if (unmatched := -sum(map(change, payments))) > 0:
        yield (
            f"Credit collected includes {as_of.money(unmatched)} of payments that name no marker "
            "which the ledger holds. Check that they are these tables' credit."
        )


REPORT = ReportKind(
    name="revenue",
    title="Gross revenue",
    about="Gross revenue: win, less credit issued, plus credit collected",
    permission=Permission.READ_BOOKS,
    options=RevenueOptions,
    rows=[RevenueRow, SegmentRevenue],
    build=revenue,
    rank=40,
    is_final_once_counted=True,
)
