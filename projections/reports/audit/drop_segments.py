"""`report drop --by segment`: premium play, in rolling chips, apart from mass play."""

from ledger.errors import BadRecord
from projections.books.as_of import AsOf
from projections.books.sums import Grouped
from projections.reports.marks import SAME, MadeOf
from projections.reports.query import ReportOptions
from projections.reports.rows import Cells, Choice, Money, Ratio, columns_of, ratio
from projections.reports.sheet import ReportSheet

WHAT_IS_PREMIUM = (
    "Premium play is the play in rolling chips, and its turnover is the rolling chips that the "
    "tables gained. Where a table's bets are not recorded, all of a day on which it gained any is "
    "premium. Rebates are not deducted."
)


class SegmentFigures(Cells, frozen=True):
    drop: Money
    win: Money | None
    hold: Ratio | None
    turnover: Money | None
    win_over_turnover: Ratio | None

    figure_links = (MadeOf("drop", table=SAME),)


class SegmentRow(Cells, frozen=True):
    segment: Choice
    """`premium` or `mass`."""
    figures: SegmentFigures


def by_segment(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    if others := sorted(query.filters().keys() & {"to_date", "base_from", "base_to", "threshold"}):
        fault, remedy = "the segments have no <field {name}>", "leave it out"
        raise BadRecord("bad-option", fault, remedy, field=others[0], name=others[0])
    sums = Grouped(as_of, query.period(), query.table, ["game"]).total().amounts
    premium_win = None if sums.win is None else sums.premium_win
    mass_win = None if sums.win is None else sums.win - sums.premium_win
    premium = SegmentFigures(
        *(sums.premium_drop, premium_win, None),
        *(sums.turnover, ratio(premium_win, sums.turnover)),
    )
    mass_hold = ratio(mass_win, sums.drop_with_win - sums.premium_drop)
    mass = SegmentFigures(sums.drop - sums.premium_drop, mass_win, mass_hold, None, None)
    rows = [SegmentRow("premium", premium), SegmentRow("mass", mass)] if sums.lines else []
    totals = SegmentFigures(sums.drop, sums.win, None, sums.turnover, None)
    return ReportSheet(columns_of(SegmentRow), rows, totals, [WHAT_IS_PREMIUM])
