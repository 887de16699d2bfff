"""`report drop`, the master game report: each table's drop, win and hold."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from ledger.days import add_days, read_day
from ledger.errors import BadRecord
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.sums import Grouped, Key, LineSums, Sums
from projections.books.unfinished import MOST_NAMED, listed, unfinished
from projections.play.summary import luck_margin
from projections.reports.listing import Listing, in_steps
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Column, Day, Detail, Money, Ratio, columns_of, ratio
from projections.reports.sheet import Chart, ReportSheet


class Grouping(NamedTuple):
    keys: tuple[str, ...]
    """What a row stands for."""
    compared_on: tuple[str, ...]
    """What a table's day must share with a row to count in its base, or its figures to date."""


GROUPINGS = {
    None: Grouping(("day", "table"), ("table",)),
    "day": Grouping(("day",), ()),
    "shift": Grouping(("day", "table", "line", "shift"), ("table", "shift")),
    "table": Grouping(("table",), ("table",)),
    "game": Grouping(("game",), ("game",)),
    "month": Grouping(("month",), ()),
}
_USUAL_THRESHOLD = Decimal("0.03")
_WHICH_DROP = (
    "Drop deducts all markers repaid at the table, and gives the win. Statistical drop, which "
    "regulators ask for, deducts only those repaid in cash. Each hold is win over its drop."
)


class DropFigures(Cells, frozen=True):
    opener: Money | None
    fills: Money
    credits: Money
    closer: Money | None
    cash_recorded: Detail[Money]
    cash_counted: Detail[Money | None]
    markers_issued: Detail[Money]
    markers_repaid: Detail[Money]
    repaid_in_cash: Detail[Money]
    repaid_in_chips: Detail[Money]
    drop: Money
    win: Money | None
    hold: Ratio | None
    statistical_drop: Money
    statistical_hold: Ratio | None
    play_win: Money | None
    variance: Money | None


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

    day: Day
    month: str
    table: str
    shift: str | None
    figures: DropFigures
    status: str
    game: Detail[str | None]
    changed_since_signed: bool
    signers: str | None
    """Whether the last sign-off is proven or stated. One stated day makes a row stated."""
    to_date: ToDate | None = None
    against_base: AgainstBase | None = None
    against_bets: AgainstBets = AgainstBets()


def drop(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    (keys, compared_on), period = GROUPINGS[query.by], query.period()
    grouped = partial(Grouped, table=query.table, by_shift=query.by == "shift")
    whole = grouped(as_of, period, keys=("table",) if "day" in keys else keys)
    total, changed, notes = whole.total(), set[Key](), list[str]()
    for day in as_of.totals.days(period, query.table, "is_changed"):
        changes = _changes(as_of, day, grouped, query.by == "shift")
        changed.update(tuple(line[key] for key in keys) for line in changes.lines)
        notes += changes.notes
    days = as_of.totals.days(period, query.table, "status <> ''")
    hidden = {"day", "month", "table", "shift"} - {*keys}
    hidden |= set() if query.by in (None, "shift") else {"game"}
    to_date = cache(partial(_ToDates, as_of, grouped, days, compared_on))
    base = _base_holds(as_of, query, grouped, compared_on)

    def rows_of(step: Period) -> Iterator[DropRow]:
        own = whole if step == period and "day" not in keys else grouped(as_of, step, keys=keys)
        for key, sums in own.sums().items():
            named = dict(zip(keys, key, strict=True))
            row, compared = _row(named, sums, key in changed), tuple(map(named.get, compared_on))
            if query.to_date:
                row = replace(row, to_date=to_date().of(compared, row.day))
            yield row if base is None else _against_base(row, base.get(compared), query.threshold)

    rows = Listing.of(in_steps(days) if "day" in keys else [period], rows_of)
    if unknown := total.amounts.lines - total.amounts.lines_with_win:
        notes.append(f"{unknown} of the table days have no win yet; win and hold leave them out.")
    if query.to_date and days:
        before = Period(f"{days[0][:4]}-01-01", add_days(days[0], -1))
        if earlier := unfinished(as_of, before, query.table):
            notes.append(f"The figures to date are not final, for {listed(earlier, MOST_NAMED)}.")
    if total.amounts.lines_with_variance and any(row.against_bets.unusual for row in rows):
        notes.append(
            "An unusual win is outside the 95% interval of its own bets, as 1 honest one in 20 is."
        )
    if base is not None:
        notes.append("The base hold, the hold change and the flag are of statistical hold.")
    if total.amounts.markers_repaid:
        notes.append(_WHICH_DROP)
    hidden |= {
        name
        for name, shown in (("to_date", query.to_date), ("against_base", base is not None))
        if not shown
    }
    columns = [Column("game")] * (query.by == "game") + columns_of(DropRow, without=hidden)
    totals = DropTotals(
        _figures(total), to_date().of_floor(days[-1]) if query.to_date and days else None
    )
    axis = query.by if query.by in ("table", "game", "month") else "day" if days[1:] else "table"

    def charts() -> list[Chart]:
        return _charts(
            axis, (grouped(as_of, period, keys=[axis]) if axis == "day" else whole).sums()
        )

    return ReportSheet("Master game report", columns, rows, totals, notes, charts)


_Grouper = Callable[..., Grouped]
"""`Grouped`, for the table and the kind of line that the report is of."""


class _Changes(NamedTuple):
    lines: list[dict[str, str | None]]
    """The keys of each line that differs from the one that was signed."""
    notes: list[str]


def _changes(as_of: AsOf, day: str, grouped: _Grouper, by_shift: bool) -> _Changes:
    """How a day's figures differ from those at its last sign-off."""
    period, keys = Period.of_day(day), ("table", "line", "shift") if by_shift else ("table",)
    signed = as_of.earlier(as_of.signings(period)[day][-1].position)
    both = [grouped(when, period, keys=keys) for when in (signed, as_of)]
    then_lines, lines = (_lines(day, keys, own) for own in both)
    was, now = (
        [(line["table"], line.get("shift"), figures) for line, figures in own]
        for own in (then_lines, lines)
    )
    if was == now:
        return _Changes([], [])
    changed = [line for (line, _), stated in zip(lines, now, strict=True) if stated not in was]
    wins = (own.total().amounts.win for own in both)
    then, present = ("unknown" if win is None else as_of.money(win) for win in wins)
    note = (
        f"{day} has changed since it was signed: its win was {then}, and is now {present}. "
        "See `report adjustments`, or add --as-signed."
    )
    return _Changes(changed, [note])


def _lines(
    day: str, keys: tuple[str, ...], own: Grouped
) -> list[tuple[dict[str, str | None], DropFigures]]:
    """Each line of one day, with every key that a row may stand for."""
    return [
        (
            {"day": day, "month": day[:7], "game": sums.game, **dict(zip(keys, key, strict=True))},
            _figures(sums),
        )
        for key, sums in own.sums().items()
    ]


def _row(named: dict[str, str | None], sums: Sums, is_changed: bool) -> DropRow:
    return DropRow(
        sums.last_day,
        sums.last_day[:7],
        named.get("table") or "",
        named.get("shift"),
        _figures(sums),
        sums.status,
        sums.game,
        is_changed,
        sums.signers,
        against_bets=_against_bets(sums.amounts),
    )


def _against_bets(own: LineSums) -> AgainstBets:
    """Only where every bet behind the win is known."""
    if own.win is None or own.lines_with_variance < own.lines_with_win:
        return AgainstBets()
    mean, margin = own.expected_win, luck_margin(own.win_variance)
    return AgainstBets(mean, mean - margin, mean + margin, abs(own.win - mean) > margin)


def _figures(sums: Sums) -> DropFigures:
    own = sums.amounts
    return DropFigures(
        opener=sums.opener,
        fills=own.fills,
        credits=own.credits,
        closer=sums.closer,
        cash_recorded=own.cash_recorded,
        cash_counted=own.cash_counted,
        markers_issued=own.markers_issued,
        markers_repaid=own.markers_repaid,
        repaid_in_cash=own.markers_repaid - own.repaid_in_chips,
        repaid_in_chips=own.repaid_in_chips,
        drop=own.drop,
        win=own.win,
        hold=ratio(own.win, own.drop_with_win),
        statistical_drop=own.drop + own.repaid_in_chips,
        statistical_hold=ratio(own.win, own.drop_with_win + own.repaid_in_chips_with_win),
        play_win=own.play_win,
        variance=own.variance,
    )


class _ToDates:
    """The month and the year to date, on each of some days."""

    def __init__(
        self, as_of: AsOf, grouped: _Grouper, days: list[str], compared_on: tuple[str, ...]
    ) -> None:
        # The months before the first day's are taken whole.
        month = f"{days[0][:7]}-01"
        spans = {
            "month": Period(f"{month[:4]}-01-01", add_days(month, -1)),
            "day": Period(month, days[-1]),
        }
        lines: dict[Key, list[Sums]] = defaultdict(list)
        for step, span in spans.items():
            for key, sums in grouped(as_of, span, keys=(step, *compared_on)).sums().items():
                lines[key[1:]].append(sums)
        self._totals = {key: _RunningTotals(own) for key, own in lines.items()}
        self._all = [sums for own in lines.values() for sums in own]

    def of(self, compared: Key, day: str) -> ToDate:
        return self._totals[compared].to_date(day)

    def of_floor(self, day: str) -> ToDate:
        return _RunningTotals(sorted(self._all, key=lambda sums: sums.last_day)).to_date(day)


class _RunningTotals:
    """Of sums in order of day. The sum of any run of days is the difference of two totals."""

    def __init__(self, lines: list[Sums]) -> None:
        self._days, each = [line.last_day for line in lines], [line.amounts for line in lines]
        columns = {
            "win": [one.win or 0 for one in each],
            "lines_with_win": [one.lines_with_win for one in each],
            "drop": [one.drop for one in each],
            "drop_with_win": [one.drop_with_win for one in each],
            "in_chips": [one.repaid_in_chips for one in each],
            "in_chips_with_win": [one.repaid_in_chips_with_win for one in each],
        }
        self._totals = {name: list(accumulate(columns[name], initial=0)) for name in columns}

    def to_date(self, day: str) -> ToDate:
        return ToDate(*self._between(day[:7], day), *self._between(day[:4], day))

    def _between(
        self, first: str, last: str
    ) -> tuple[int, int | None, Decimal | None, int, Decimal | None]:
        """Drop, win, hold, statistical drop and statistical hold, as `_figures` gives them."""
        start, end = bisect_left(self._days, first), bisect_right(self._days, last)
        sums = {name: total[end] - total[start] for name, total in self._totals.items()}
        return (
            sums["drop"],
            sums["win"] if sums["lines_with_win"] or start == end else None,
            ratio(sums["win"], sums["drop_with_win"]),
            sums["drop"] + sums["in_chips"],
            ratio(sums["win"], sums["drop_with_win"] + sums["in_chips_with_win"]),
        )


def _base_holds(
    as_of: AsOf, query: ReportQuery, grouped: _Grouper, compared_on: tuple[str, ...]
) -> dict[Key, Decimal | None] | None:
    """The statistical holds of the base period, if the query asks for one."""
    if not (query.base_from or query.base_to or query.threshold is not None):
        return None
    if not (query.base_from and query.base_to and query.base_from <= query.base_to):
        raise BadRecord("bad-option", "a base period needs `base_from`, and a later `base_to`")
    period = Period(read_day(query.base_from, "base_from"), read_day(query.base_to, "base_to"))
    if query.threshold is not None and not (
        query.threshold.is_finite() and 0 <= query.threshold <= 1
    ):
        raise BadRecord("bad-option", "`threshold` is a ratio from 0 to 1; three points is 0.03")
    base = grouped(as_of, period, keys=compared_on).sums()
    return {key: _figures(sums).statistical_hold for key, sums in base.items()}


def _against_base(row: DropRow, usual: Decimal | None, limit: Decimal | None) -> DropRow:
    hold = row.figures.statistical_hold
    change = None if usual is None or hold is None else hold - usual
    flagged = (
        None if change is None else abs(change) > (_USUAL_THRESHOLD if limit is None else limit)
    )
    return replace(row, against_base=AgainstBase(usual, change, flagged))


def _charts(axis: str, groups: dict[Key, Sums]) -> list[Chart]:
    labels, figures = [str(label) for (label,) in groups], list(map(_figures, groups.values()))
    return [
        Chart(
            f"Statistical drop and win by {axis}",
            labels,
            {
                "statistical_drop": [f.statistical_drop for f in figures],
                "win": [f.win for f in figures],
            },
        ),
        Chart(
            f"Statistical hold by {axis}",
            labels,
            {"statistical_hold": [f.statistical_hold for f in figures]},
            "ratio",
        ),
    ]
