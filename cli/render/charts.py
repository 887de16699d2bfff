"""The geometry of a bar chart. Floats place its bars; every figure shown is still exact."""

from decimal import Decimal
from math import ceil, floor
from typing import NamedTuple

from cli.render.text import heading, plain, readable
from projections.reports.sheet import Chart

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 560, 190, 70, 10, 166
_MOST_LABELS = 7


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


def plot(chart: Chart) -> Plot | None:
    values = [Decimal(v) for series in chart.series.values() for v in series if v is not None]
    if not any(values):
        return None
    least, most = min(Decimal(), *values), max(Decimal(), *values)
    rough = (most - least) / 4
    step = next(s for n in (1, 2, 5, 10) if (s := Decimal(n).scaleb(rough.adjusted())) >= rough)
    low, high = floor(least / step), ceil(most / step)

    def y(value: Decimal | int) -> float:
        return round(BOTTOM - float(value / step - low) / (high - low) * (BOTTOM - TOP), 1)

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
    pattern = ".1%" if chart.kind == "ratio" else ",f"
    ticks = [(y(step * n), format(step * n, pattern)) for n in range(low, high + 1)]
    longest = min(max(map(len, chart.labels)), 14)
    every = ceil(len(chart.labels) / max(_MOST_LABELS, 65 // (longest + 1)))
    labels = [
        (round(LEFT + slot * (place + 0.5), 1), plain(label[:14]))
        for place, label in enumerate(chart.labels)
    ]
    return Plot(bars, ticks, labels[::every])
