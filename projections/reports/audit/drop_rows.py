"""The rows of `report drop`, from the sums of table days."""

from typing import Annotated

from projections.books.sums import LineSums, Sums
from projections.play.summary import luck_margin
from projections.reports.marks import SAME, MadeOf, PartOf, Trait
from projections.reports.rows import (
    Cells,
    Detail,
    GamingDay,
    Money,
    Month,
    OfChipSets,
    Ratio,
    Status,
    Table,
    ratio,
)

OF_DAYS = (
    PartOf("day", when=lambda scope: not (scope.table or scope.is_total)),
    MadeOf("drop", table=SAME),
)
"""Where a figure of several tables, or of several days, leads."""


class DropFigures(Cells, frozen=True):
    opener: Money | None
    fills: Money
    credits: Money
    closer: Money | None
    cash_recorded: Detail[Money]
    cash_counted: Detail[Money | None]
    markers_issued: Money
    markers_repaid: Money
    repaid_in_cash: Detail[Money]
    repaid_in_chips: Detail[Money]
    free_items: Detail[Annotated[Money, MadeOf("boxes", table=SAME)]]
    """The coupons and promotional chips in `drop`, where a setting makes them drop."""
    drop: Money
    goodwill: Detail[Money]
    """What was given from the tray. `win` has it added back."""
    win: Money | None
    hold: Ratio | None
    statistical_drop: Money
    statistical_hold: Ratio | None
    turnover: OfChipSets[Annotated[Money, MadeOf("trays", table=SAME)]]
    """The rolling chips that the tables gained."""
    premium_win: OfChipSets[Detail[Money]]
    win_over_turnover: OfChipSets[Ratio | None]
    """Of premium play, which has no drop to hold."""
    play_win: Money | None
    variance: Money | None
    commission: Annotated[Money, MadeOf("commission", table=SAME)]
    """What was assessed on the recorded bets. The win has it already."""
    compared_win: Detail[Money | None]
    compared_play_win: Detail[Money | None]
    """These two are of the table days that have both, so `variance` is their difference."""


class ToDate(Cells, frozen=True):
    mtd_drop: Detail[Money]
    mtd_win: Money | None
    mtd_hold: Detail[Ratio | None]
    mtd_statistical_drop: Detail[Money]
    mtd_statistical_hold: Ratio | None
    ytd_drop: Detail[Money]
    ytd_win: Money | None
    ytd_hold: Detail[Ratio | None]
    ytd_statistical_drop: Detail[Money]
    ytd_statistical_hold: Ratio | None


class AgainstBase(Cells, frozen=True):
    """All three are of statistical hold."""

    base_hold: Ratio | None
    hold_change: Ratio | None
    flagged: bool | None


class AgainstBets(Cells, frozen=True):
    """The range in which fair play of these very bets puts the win, 19 times in 20."""

    expected_win: Detail[Money | None] = None
    win_low: Detail[Money | None] = None
    win_high: Detail[Money | None] = None
    unusual: bool | None = None


class DropTotals(Cells, frozen=True):
    figures: DropFigures
    to_date: ToDate | None
    """Of the whole floor, with the tables that did not open in the period."""


class DropRow(Cells, frozen=True):
    """Where a row covers several days or tables, the report hides that column."""

    day: GamingDay
    month: Month
    pit: str | None
    table: Table
    shift: str | None
    figures: DropFigures
    status: Status
    game: Detail[str | None]
    changed_since_signed: Annotated[bool, Trait.OVERRIDES_STATUS]
    signers: str | None
    """Whether the last sign-off is proven or stated. One stated day makes a row stated."""
    to_date: ToDate | None = None
    against_base: AgainstBase | None = None
    against_bets: AgainstBets = AgainstBets()

    figure_links = (PartOf("worksheet", when=lambda scope: scope.row.get("table")), *OF_DAYS)


def drop_row(named: dict[str, str | None], sums: Sums, is_changed: bool) -> DropRow:
    return DropRow(
        sums.last_day,
        sums.last_day[:7],
        named.get("pit"),
        named.get("table") or "",
        named.get("shift"),
        figures_of(sums),
        sums.status,
        sums.game,
        is_changed,
        sums.signers,
        against_bets=_against_bets(sums.amounts),
    )


def _against_bets(amounts: LineSums) -> AgainstBets:
    """Only where every bet behind the win is known."""
    if amounts.win is None or amounts.lines_with_variance < amounts.lines_with_win:
        return AgainstBets()
    mean, margin = amounts.expected_win, luck_margin(amounts.win_variance)
    return AgainstBets(mean, mean - margin, mean + margin, abs(amounts.win - mean) > margin)


def figures_of(sums: Sums) -> DropFigures:
    amounts, compared = sums.amounts, sums.amounts.compared_win
    return DropFigures(
        opener=sums.opener,
        fills=amounts.fills,
        credits=amounts.credits,
        closer=sums.closer,
        cash_recorded=amounts.cash_recorded,
        cash_counted=amounts.cash_counted,
        markers_issued=amounts.markers_issued,
        markers_repaid=amounts.markers_repaid,
        repaid_in_cash=amounts.markers_repaid - amounts.repaid_in_chips,
        repaid_in_chips=amounts.repaid_in_chips,
        free_items=amounts.free_items,
        drop=amounts.drop,
        goodwill=amounts.goodwill,
        win=amounts.win,
        hold=ratio(amounts.win, amounts.drop_with_win),
        statistical_drop=amounts.drop + amounts.repaid_in_chips,
        statistical_hold=ratio(
            amounts.win, amounts.drop_with_win + amounts.repaid_in_chips_with_win
        ),
        turnover=amounts.turnover,
        premium_win=amounts.premium_win,
        win_over_turnover=ratio(amounts.premium_win, amounts.turnover),
        play_win=amounts.play_win,
        variance=amounts.variance,
        commission=amounts.commission,
        compared_win=compared,
        compared_play_win=None if compared is None else compared - (amounts.variance or 0),
    )
