"""`report play`: each table day's rounds, handle, and actual and theoretical win."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, Protocol

from msgspec import Meta
from msgspec.structs import replace

from ledger.errors import BadRecord
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.table_day import TableDay, on_day
from projections.books.takings import lacks_bets
from projections.play.summary import BetTotals, ShoePlay
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import SAME, MadeOf, Trait
from projections.reports.query import Option, ReportOptions
from projections.reports.rows import Cells, Count, GamingDay, Money, Table, added, columns_of
from projections.reports.sheet import Chart, ReportSheet
from projections.reports.surveillance.hours import HourRow, Weekday, by_hour

UNKNOWN_WIN = (
    "Not every bet is recorded, so these figures are of the recorded bets alone. The actual win "
    "is unknown if it would include a table that sends no bets, or only some."
)


class PlayOptions(ReportOptions, kw_only=True):
    by: Annotated[Literal["hour"] | None, Option("Group by hour.", label="Group by")] = None
    weekday: Annotated[
        Weekday | None, Option("By hour: only this day of the week.", label="Only on")
    ] = None
    hour: Annotated[
        Annotated[int, Meta(ge=0, le=23)] | None,
        Option("By hour: only this hour, from 0 to 23.", label="Only the hour", hint="0 to 23"),
    ] = None


class PlayFigures(Cells, frozen=True):
    """Win is the house's, before any commission goes unpaid. See `report patrons` for the nulls."""

    rounds: Count
    player: Count
    banker: Count
    tie: Count
    void: Count
    bets: Count
    handle: Money | None
    theoretical_win: Money | None
    actual_win: Annotated[Money | None, Trait.NULL_IS_UNKNOWN]
    recorded_win: Money | None
    every_bet: bool


class PlayRow(Cells, frozen=True):
    day: GamingDay | None
    table: Table
    figures: PlayFigures

    figure_links = (MadeOf("shoes", table=SAME),)


class Wins(Protocol):
    @property
    def recorded_win(self) -> int | None: ...

    @property
    def theoretical_win(self) -> int | None: ...


def play(as_of: AsOf, query: PlayOptions) -> ReportSheet:
    if query.by == "hour":
        return by_hour(as_of, query.period(), query.table, query.weekday, query.hour)
    if query.weekday or query.hour is not None:
        name = "weekday" if query.weekday else "hour"
        fault, remedy = "<field {name}> chooses among hours", "set <field by> to hour"
        raise BadRecord("bad-option", fault, remedy, field=name, name=name)
    days = as_of.totals.days(query.period(), query.table)
    rows = Listing.of(days, lambda day: _play_rows(as_of, on_day(as_of, day, query.table)))
    by_day = rows.subtotals(
        lambda batch: (batch[0].day, _play_totals([row.figures for row in batch]))
    )

    def totals() -> PlayFigures:
        return _play_totals([figures for _, figures in by_day()])

    def charts() -> list[Chart]:
        axis, bars = (
            ("day", by_day()) if by_day()[1:] else ("table", [(r.table, r.figures) for r in rows])
        )
        return [chart_of_wins(axis, [label for label, _ in bars], [wins for _, wins in bars])]

    notes = [] if all(row.figures.every_bet for row in rows) else [UNKNOWN_WIN]
    return ReportSheet(columns_of(PlayRow), rows, totals, notes, charts)


def _play_totals(figures: list[PlayFigures]) -> PlayFigures:
    totals = added(PlayFigures, figures)
    if any(part.actual_win is None for part in figures):
        totals = replace(totals, actual_win=None)
    return replace(totals, every_bet=all(part.every_bet for part in figures))


def _play_rows(as_of: AsOf, days: list[TableDay]) -> list[PlayRow]:
    return [
        PlayRow(
            day.day or None,
            day.table,
            play_figures(
                day.plays, lacks_bets=lacks_bets(as_of, day), has_gap=day.has_unknown_play
            ),
        )
        for day in days
        if day.plays or day.is_baccarat
    ]


def play_figures(
    plays: list[ShoePlay], *, lacks_bets: bool = False, has_gap: bool = False
) -> PlayFigures:
    ends = sum((Counter(shoe.ends) for shoe in plays), Counter[str]())
    winners = ends["player"], ends["banker"], ends["tie"]
    bets = sum((totals for shoe in plays for totals in shoe.dealers.values()), BetTotals())
    is_known = not lacks_bets or bets != BetTotals()
    return PlayFigures(
        sum(winners),
        *winners,
        void=ends["void"],
        bets=bets.bets,
        handle=bets.handle if is_known else None,
        theoretical_win=bets.theoretical if is_known else None,
        actual_win=None if lacks_bets else -bets.paid,
        recorded_win=-bets.paid if is_known else None,
        every_bet=not (lacks_bets or has_gap),
    )


def chart_of_wins(axis: str, labels: Sequence[str | None], bars: Sequence[Wins]) -> Chart:
    return Chart(
        f"Actual and theoretical win of the recorded bets, by {axis}",
        [label or "none" for label in labels],
        {
            "actual_win": [wins.recorded_win for wins in bars],
            "theoretical_win": [wins.theoretical_win for wins in bars],
        },
    )


REPORT = ReportKind(
    name="play",
    title="Play",
    about="Rounds, stakes, and actual and theoretical win",
    permission=Permission.READ_BOOKS,
    options=PlayOptions,
    rows=[PlayRow, HourRow],
    build=play,
    rank=90,
)
