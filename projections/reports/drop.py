"""`report drop`, the master game report: each table's drop, win and hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import accumulate
from sys import intern
from typing import NamedTuple

from msgspec.structs import replace

from ledger.days import read_day
from ledger.errors import BadRecord
from projections.books.as_of import AsOf, Period
from projections.books.late_entries import late_entries
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay
from projections.books.takings import STATUSES, Takings, shifts, spread, takings
from projections.books.unfinished import MOST_NAMED, listed
from projections.play.summary import luck_margin
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Column,
    Day,
    Detail,
    Money,
    Ratio,
    columns_of,
    grouped,
    known_sum,
    ratio,
)
from projections.reports.sheet import Chart, ReportSheet
from projections.spool import Spool
from projections.wording import signers


class Grouping(NamedTuple):
    keys: tuple[str, ...]
    """The fields of a `Line` that a row stands for."""
    compared_on: tuple[str, ...]
    """Those that a line must share with a row to count in its base, or in its figures to date."""


GROUPINGS = {
    None: Grouping(("day", "table"), ("table",)),
    "day": Grouping(("day",), ()),
    "shift": Grouping(("day", "table", "shift"), ("table", "shift")),
    "table": Grouping(("table",), ("table",)),
    "game": Grouping(("game",), ("game",)),
    "month": Grouping(("month",), ()),
}
_USUAL_THRESHOLD = Decimal("0.03")
_WHICH_DROP = (
    "Drop deducts all markers repaid at the table, and gives the win. Statistical drop, which "
    "regulators ask for, deducts only those repaid in cash. Each hold is win over its drop."
)


class Line(NamedTuple):
    """One table's day, or one shift of it."""

    day: str
    month: str
    table: str
    shift: str | None
    game: str | None
    takings: Takings
    signers: str | None
    spread: tuple[int, int]
    changed_since_signed: bool = False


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
    """Where a row covers several days or tables, it names the last, and hides that column."""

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
    keys, compared_on = GROUPINGS[query.by]

    def lines_of(books: Books) -> list[Line]:
        signed = {day: signers(own[-1]) for day, own in books.signings.items()}
        return [
            line
            for day in books.days
            for line in _lines(day, signed.get(day.day), by_shift=query.by == "shift")
        ]

    def lines_in(slices: Iterable[Books]) -> list[Line]:
        return [line for books in slices for line in lines_of(books)]

    lines: list[Line] = []
    notes: list[str] = []
    for books in Slices.of(as_of, query.period(), query.table).counting():
        signings = {signing.for_day: signing.position for signing, *_ in late_entries(books, -1)}
        signed = {
            day: lines_of(Books(as_of.earlier(signings[day]), Period(day, day), query.table))
            for day in sorted(signings)
        }
        now = [_against_signed(line, signed.get(line.day)) for line in lines_of(books)]
        days = {own[0].day: own for own in _grouped(now, ("day",))}
        for day, was in signed.items():
            notes += _changes(as_of, day, was, days.get(day, []))
        lines += now
    is_by_line = query.by in (None, "shift")
    rows: Iterator[DropRow] = map(
        _row, ([line] for line in lines) if is_by_line else _grouped(lines, keys)
    )
    hidden = {"day", "month", "table", "shift"} - {*keys} | (set() if is_by_line else {"game"})
    to_date, earlier = None, {}
    if not query.to_date:
        hidden.add("to_date")
    elif lines:
        year = Slices(as_of, Period(f"{lines[0].day[:4]}-01-01", lines[-1].day), query.table)
        years = lines_in(year.counting())
        earlier = {key: why for key, why in year.unfinished().items() if key[0] < lines[0].day}
        rows = _with_to_date(rows, years, compared_on)
        to_date = _RunningTotals(years).to_date(lines[-1].day)
    if query.base_from or query.base_to or query.threshold is not None:
        base = lines_in(Slices(as_of, _base_period(query), query.table))
        rows = _with_base(rows, base, compared_on, query.threshold)
    else:
        hidden.add("against_base")
    columns = [Column("game")] * (query.by == "game") + columns_of(DropRow, without=hidden)
    spooled = Spool(rows)
    if unknown := sum(line.takings.win is None for line in lines):
        notes.append(f"{unknown} of the table days have no win yet; win and hold leave them out.")
    if earlier:
        notes.append(f"The figures to date are not final, for {listed(earlier, MOST_NAMED)}.")
    if any(row.against_bets.unusual for row in spooled):
        notes.append(
            "An unusual win is outside the 95% interval of its own bets, as 1 honest one in 20 is."
        )
    if "against_base" not in hidden:
        notes.append("The base hold, the hold change and the flag are of statistical hold.")
    totals = DropTotals(_figures(lines), to_date)
    if totals.figures.markers_repaid:
        notes.append(_WHICH_DROP)
    return ReportSheet(
        "Master game report", columns, spooled, totals, notes, _charts(lines, query.by)
    )


def _lines(day: TableDay, signed: str | None, *, by_shift: bool) -> Iterator[Line]:
    game = next((o.opener.game for o in day.openings if o.opener), None)
    # A long period's lines share these.
    place = intern(day.day), intern(day.day[:7]), intern(day.table)
    for shift, part in (shifts(day) if by_shift else {None: day}).items():
        yield Line(*place, shift, game, takings(part, day), signed, spread(part))


def _stated(line: Line) -> tuple[object, ...]:
    return line.table, line.shift, replace(line.takings, status="")


def _against_signed(line: Line, signed: list[Line] | None) -> Line:
    """`signed` is the day at its last sign-off, if any record has been entered for it since."""
    own = (_stated(was) for was in signed or () if was.table == line.table)
    changed = signed is not None and _stated(line) not in own
    return line._replace(changed_since_signed=changed)


def _changes(as_of: AsOf, day: str, signed: list[Line], now: list[Line]) -> Iterator[str]:
    if list(map(_stated, signed)) != list(map(_stated, now)):
        wins = (_figures(own).win for own in (signed, now))
        was, is_now = ("unknown" if win is None else as_of.money(win) for win in wins)
        yield (
            f"{day} has changed since it was signed: its win was {was}, and is now {is_now}. "
            "See `report adjustments`, or add --as-signed."
        )


def _key(item: Line | DropRow, fields: tuple[str, ...]) -> tuple[str | None, ...]:
    return tuple(getattr(item, field) for field in fields)


def _grouped(lines: list[Line], fields: tuple[str, ...]) -> list[list[Line]]:
    return grouped(lines, lambda line: _key(line, fields))


def _row(lines: list[Line]) -> DropRow:
    last = lines[-1]
    status = min((line.takings.status for line in lines), key=STATUSES.index)
    changed = any(line.changed_since_signed for line in lines)
    signed = max(filter(None, (line.signers for line in lines)), default=None)
    return DropRow(
        last.day,
        last.month,
        last.table,
        last.shift,
        _figures(lines),
        status,
        last.game,
        changed,
        signed,
        against_bets=_against_bets(lines),
    )


def _against_bets(lines: list[Line]) -> AgainstBets:
    """Only where every bet behind the win is known."""
    won = [line for line in lines if line.takings.win is not None]
    if not won or any(line.takings.play_win is None for line in won):
        return AgainstBets()
    mean, variance = map(sum, zip(*(line.spread for line in won), strict=True))
    margin = luck_margin(variance)
    win = sum(line.takings.win or 0 for line in won)
    return AgainstBets(mean, mean - margin, mean + margin, abs(win - mean) > margin)


def _figures(lines: list[Line]) -> DropFigures:
    """Add lines up. Trays do not add over time: each table has its first opener and last closer."""
    each = [line.takings for line in lines]
    tables = [[line.takings for line in own] for own in _grouped(lines, ("table",))]
    opened = [[one for one in own if one.opener is not None] or own for own in tables]
    win = known_sum([one.win for one in each])
    with_win = [one for one in each if one.win is not None]
    return DropFigures(
        opener=known_sum([own[0].opener for own in opened]),
        fills=sum(one.fills for one in each),
        credits=sum(one.credits for one in each),
        closer=known_sum([own[-1].closer for own in opened]),
        cash_recorded=sum(one.cash_recorded for one in each),
        cash_counted=known_sum([one.cash_counted for one in each]),
        markers_issued=sum(one.markers_issued for one in each),
        markers_repaid=sum(one.markers_repaid for one in each),
        repaid_in_cash=sum(one.markers_repaid - one.repaid_in_chips for one in each),
        repaid_in_chips=sum(one.repaid_in_chips for one in each),
        drop=sum(one.drop for one in each),
        win=win,
        hold=ratio(win, sum(one.drop for one in with_win)),
        statistical_drop=sum(one.statistical_drop for one in each),
        statistical_hold=ratio(win, sum(one.statistical_drop for one in with_win)),
        play_win=known_sum([one.play_win for one in each]),
        variance=known_sum([one.variance for one in each]),
    )


def _with_to_date(
    rows: Iterable[DropRow], years: list[Line], compared_on: tuple[str, ...]
) -> Iterator[DropRow]:
    totals = {
        _key(own[0], compared_on): _RunningTotals(own) for own in _grouped(years, compared_on)
    }
    for row in rows:
        yield replace(row, to_date=totals[_key(row, compared_on)].to_date(row.day))


class _RunningTotals:
    """Of lines in order of day. The sum of any run of days is the difference of two totals."""

    def __init__(self, lines: list[Line]) -> None:
        self._days, each = [line.day for line in lines], [line.takings for line in lines]
        columns = {
            "win": [one.win or 0 for one in each],
            "lines_with_win": [int(one.win is not None) for one in each],
            "drop": [one.drop for one in each],
            "drop_with_win": [0 if one.win is None else one.drop for one in each],
            "statistical": [one.statistical_drop for one in each],
            "statistical_with_win": [
                0 if one.win is None else one.statistical_drop for one in each
            ],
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
            sums["statistical"],
            ratio(sums["win"], sums["statistical_with_win"]),
        )


def _base_period(query: ReportQuery) -> Period:
    if not (query.base_from and query.base_to and query.base_from <= query.base_to):
        raise BadRecord("bad-option", "a base period needs `base_from`, and a later `base_to`")
    return Period(read_day(query.base_from, "base_from"), read_day(query.base_to, "base_to"))


def _with_base(
    rows: Iterable[DropRow], base: list[Line], compared_on: tuple[str, ...], limit: Decimal | None
) -> Iterator[DropRow]:
    limit = _USUAL_THRESHOLD if limit is None else limit
    if not (limit.is_finite() and 0 <= limit <= 1):
        raise BadRecord("bad-option", "`threshold` is a ratio from 0 to 1; three points is 0.03")
    holds = {
        _key(own[0], compared_on): _figures(own).statistical_hold
        for own in _grouped(base, compared_on)
    }
    for row in rows:
        usual, hold = holds.get(_key(row, compared_on)), row.figures.statistical_hold
        change = None if usual is None or hold is None else hold - usual
        flagged = None if change is None else abs(change) > limit
        yield replace(row, against_base=AgainstBase(usual, change, flagged))


def _charts(lines: list[Line], by: str | None) -> list[Chart]:
    days = {line.day for line in lines}
    axis = by if by in ("table", "game", "month") else "day" if len(days) > 1 else "table"
    groups = _grouped(lines, (axis,))
    labels, figures = [str(getattr(own[0], axis)) for own in groups], list(map(_figures, groups))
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
