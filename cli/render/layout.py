"""Fits a report's columns to a landscape sheet, in type that can be read."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from cli.render.text import heading, readable_column
from projections import Report
from projections.reports.marks import Marks
from projections.reports.rows import Column

# In digits of 8-point type, across a sheet of Letter or A4. It allows for DejaVu Sans, the wide
# font that Linux falls back on.
_ROOM, _GAP, _PROSE = 148, 1.5, 28


class Layout(NamedTuple):
    across: list[Column]
    under: list[Column]
    """Those that did not fit. Each row lists their values on a line of its own."""
    prose: set[str]
    """The keys of the columns whose text may wrap."""


def with_only(report: Report, keys: str) -> Report:
    """A report with these columns alone, in this order, and none of them minor."""
    columns = {
        column.key: column._replace(marks=Marks(column.marks.shown)) for column in report.columns
    }
    return replace(report, columns=[columns[key] for key in keys.split()])


def fit(columns: Sequence[Column], rows: Sequence[Mapping[str, Any]]) -> Layout:
    """The minor columns give way first, and then those on the right."""
    longest = {
        column: max(map(len, readable_column(rows, column)), default=0) for column in columns
    }
    room, fitted = float(_ROOM), set()
    for column in sorted(columns, key=lambda column: column.minor):
        width = _GAP + max(min(longest[column], _PROSE), *map(len, heading(column.key).split()))
        if width <= room:
            fitted.add(column)
        room -= width
    return Layout(
        [column for column in columns if column in fitted],
        [column for column in columns if column not in fitted],
        {column.key for column in columns if longest[column] > _PROSE},
    )
