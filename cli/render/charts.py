"""The geometry of charts. Floats place their marks; every figure shown is still exact."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate
from math import ceil, floor, inf, sqrt
from typing import NamedTuple

from cli.render.text import heading, plain, readable
from ledger.values.money import Currency
from projections.protection.lead import Series
from projections.reports.sheet import Chart

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 560, 190, 70, 10, 166
_MOST_LABELS, _LONGEST_LABEL, _MOST_POINTS = 7, 14, 500
# The series whose colours a waterfall's bars have.
_RISE, _FALL, _TOTAL = 0, 3, 4


class Bar(NamedTuple):
    series: int
    x: float
    y: float
    width: float
    height: float
    tip: str
    label: str


class Plot(NamedTuple):
    bars: list[Bar]
    ticks: list[tuple[float, str]]
    labels: list[tuple[float, str]]


class Cell(NamedTuple):
    x: float
    y: float
    shade: float
    tip: str
    day: str
    hour: str


class Week(NamedTuple):
    cells: list[Cell]
    width: float
    height: float
    """These two are of one cell."""
    days: list[tuple[float, str]]
    hours: list[tuple[float, str]]
    most: str


class Band(NamedTuple):
    """`line` and `edge` are the points of an SVG polyline and polygon."""

    line: str
    edge: str
    ticks: list[tuple[float, str]]


def _axis(
    values: Sequence[Decimal], pattern: str
) -> tuple[Callable[[Decimal | int], float], list[tuple[float, str]]]:
    """The height of any value, and the ticks. Some value must not be zero."""
    least, most = min(Decimal(), *values), max(Decimal(), *values)
    rough = (most - least) / 4
    step = next(s for n in (1, 2, 5, 10) if (s := Decimal(n).scaleb(rough.adjusted())) >= rough)
    low, high = floor(least / step), ceil(most / step)

    def y(value: Decimal | int) -> float:
        return round(BOTTOM - float(value / step - low) / (high - low) * (BOTTOM - TOP), 1)

    return y, [(y(step * n), format(step * n, pattern)) for n in range(low, high + 1)]


def band(series: Series, currency: Currency) -> Band:
    """A running total, inside the range that holds it 19 times in 20."""
    points, places = series.points, currency.places if series.is_money else 0
    least = -inf if series.is_money else 0
    totals = list(
        zip(*(accumulate(column, initial=0) for column in zip(*points, strict=True)), strict=True)
    )
    kept = {*range(0, len(totals), ceil(len(totals) / _MOST_POINTS)), len(points)}
    rows = {
        round(LEFT + (WIDTH - LEFT) * n / len(points), 1): [
            Decimal(value).scaleb(-places)
            for value in (
                total,
                mean + 1.96 * sqrt(variance),
                max(least, mean - 1.96 * sqrt(variance)),
            )
        ]
        for n, (total, mean, variance) in enumerate(totals)
        if n in kept
    }
    y, ticks = _axis([value for row in rows.values() for value in row], ",f")
    line, upper, lower = ([f"{x},{y(row[n])}" for x, row in rows.items()] for n in range(3))
    return Band(" ".join(line), " ".join(upper + lower[::-1]), ticks)


def waterfall(chart: Chart) -> Plot | None:
    """Its first and last bars are totals. Each other bar starts where the one before it ended."""
    [steps] = ([Decimal(value or 0) for value in series] for series in chart.series.values())
    if not any(steps):
        return None
    ends = [*accumulate(steps[:-1]), steps[-1]]
    starts = [Decimal(), *ends[:-2], Decimal()]
    y, ticks = _axis(ends, ",f")
    slot = (WIDTH - LEFT) / len(steps)
    bars = [
        Bar(
            _TOTAL if place in (0, len(steps) - 1) else _RISE if step >= 0 else _FALL,
            round(LEFT + slot * (place + 0.15), 2),
            min(y(start), y(end)),
            round(slot * 0.7, 2),
            max(round(abs(y(end) - y(start)), 1), 1),
            f"{label}: {readable(step)}",
            label,
        )
        for place, (label, step, start, end) in enumerate(
            zip(chart.labels, steps, starts, ends, strict=True)
        )
    ]
    labels = [(round(LEFT + slot * (n + 0.5), 1), label) for n, label in enumerate(chart.labels)]
    return Plot(bars, ticks, labels)


def week(chart: Chart) -> Week | None:
    """A row for each day and a column for each hour. The greater a value, the darker its cell."""
    values = [value for series in chart.series.values() for value in series if value]
    if not values:
        return None
    most = max(values)
    width, height = (WIDTH - LEFT) / len(chart.labels), (BOTTOM - TOP) / len(chart.series)
    cells = [
        Cell(
            round(LEFT + width * column, 2),
            round(TOP + height * row, 2),
            round(0.08 + 0.92 * float(value / most), 2),
            f"{heading(day)} {hour}:00: {readable(value)}",
            day,
            hour,
        )
        for row, (day, series) in enumerate(chart.series.items())
        for column, (hour, value) in enumerate(zip(chart.labels, series, strict=True))
        if value is not None
    ]
    days = [
        (round(TOP + height * (n + 0.7), 1), heading(day)) for n, day in enumerate(chart.series)
    ]
    hours = [(round(LEFT + width * (n + 0.5), 1), hour) for n, hour in enumerate(chart.labels)]
    sides = round(width - 1, 2), round(height - 1, 2)
    return Week(cells, *sides, days, hours[::2], readable(most))


def plot(chart: Chart) -> Plot | None:
    if chart.shape == "waterfall":
        return waterfall(chart)
    values = [Decimal(v) for series in chart.series.values() for v in series if v is not None]
    if not any(values):
        return None
    y, ticks = _axis(values, ".1%" if chart.kind == "ratio" else ",f")
    slot = (WIDTH - LEFT) / len(chart.labels)
    width = min(slot * 0.8 / len(chart.series), 36)
    bars = [
        Bar(
            number,
            round(LEFT + slot * (place + 0.5) + width * (number - len(chart.series) / 2), 2),
            min(y(value), y(0)),
            round(width, 2),
            round(abs(y(value) - y(0)), 1),
            f"{plain(chart.labels[place])}: {heading(name)} {readable(value, chart.kind)}",
            chart.labels[place],
        )
        for number, (name, series) in enumerate(chart.series.items())
        for place, value in enumerate(series)
        if value is not None
    ]
    longest = min(max(map(len, chart.labels)), _LONGEST_LABEL)
    every = ceil(len(chart.labels) / max(_MOST_LABELS, 65 // (longest + 1)))
    labels = [
        (round(LEFT + slot * (place + 0.5), 1), plain(_shortened(label)))
        for place, label in enumerate(chart.labels)
    ]
    return Plot(bars, ticks, labels[::every])


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 3].rstrip()}..."
