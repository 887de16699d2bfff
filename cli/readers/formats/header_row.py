"""Finds the header among the rows of a CSV file or worksheet, and names the cells below it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from cli.readers import columns
from cli.readers.columns import type_column
from cli.readers.reading import Reading
from cli.readers.values.cells import MAX_COLUMNS, Cell, FileRow, FileSheet, key

# Rows with their lines, as often as they are asked for. Text is tidied, and empty cells are "".
Grid = Callable[[], Iterator[tuple[int, Sequence[Cell]]]]

_HEADER_WITHIN = 100
_SAMPLED_ROWS = 1000
_VALUE = r"[-$(\[]*(\d+(?![a-z])|[AJQKT][SHDC]?[-, ])"


class Header(NamedTuple):
    """A candidate for the header row."""

    is_whole: bool
    """Whether it names enough fields to read the rows by."""
    weight: int
    """The fields that it names or, if they are too few to read by, its width."""
    line: int
    names: list[str]

    def score(self) -> tuple[bool, int, int]:
        """Higher for a likelier header. Of two that are equally good, the first wins."""
        return self.is_whole, self.weight, -self.line


def find_header(grid: Grid, reading: Reading) -> Header | None:
    """The row near the top that names the most fields; None if there are no rows."""
    found: list[Header] = []
    above: list[str] = []
    for line, cells in islice((row for row in grid() if any(row[1])), _HEADER_WITHIN):
        names = [str(cell) for cell in cells[:MAX_COLUMNS]]
        header = _scored(line, names, reading)
        if above and not header.is_whole:
            joined = _under_groups(above, names, reading)
            if columns.named(map(key, joined), reading) >= {"p1", "p2", "b1", "b2"}:
                header = _scored(line, joined, reading)
        found.append(header)
        above = names
    return max(found, key=Header.score, default=None)


def _under_groups(above: list[str], names: list[str], reading: Reading) -> list[str]:
    """Join a two-row header, as where `Player` stands over `Card 1`, `Card 2` and `Card 3`."""
    joined, group = [], ""
    for top, name in zip_longest(above, names, fillvalue=""):
        group = top or group
        stands_alone = not name or columns.named([key(name)], reading)
        joined.append((name or top) if stands_alone else f"{group} {name}")
    return joined


def _scored(line: int, names: list[str], reading: Reading) -> Header:
    keys = {key(name) for name in names if name}
    fields = columns.named(keys, reading)
    is_log = type_column(reading) in keys and bool(fields & {"id", "at", "date"})
    # A row in which a bet on Player lost to Banker names both hands too.
    is_data = len(fields) <= 3 and any(re.match(_VALUE, name) for name in names)
    is_whole = is_log or (columns.layout(fields) is not None and not is_data)
    return Header(is_whole, len(fields) if is_whole else sum(map(bool, names)), line, names)


def sheet_of(grid: Grid, header: Header, reading: Reading) -> FileSheet:
    headers = _headers(header.names)
    top, width = header.line, len(header.names)
    repeats = {key(name) for name in header.names if name}
    # Some programs end every row but the header with a separator.
    below = [len(cells) for line, cells in islice(grid(), top + 50) if line > top and any(cells)]
    longest = max(width, min((n for n in below if n >= width), default=width))

    def rows() -> Iterator[FileRow]:
        order = [*headers]
        for line, cells in grid():
            filled = [cell for cell in cells if cell != ""]
            if line <= top or not filled:
                continue
            if key(str(filled[0])) in repeats and {key(str(cell)) for cell in filled} == repeats:
                # Files that were joined end to end may not agree on the order of their columns.
                order = [*_headers([str(cell) for cell in cells])]
                continue
            fault = None
            if len(cells) > len(order) and (len(cells) > longest or any(cells[len(order) :])):
                fault = (
                    f"the row has {len(cells)} cells under {len(order)} headers; "
                    "put quotes around a value that holds the separator"
                )
            yield FileRow(
                line, {c: cell for c, cell in zip(order, cells, strict=False) if cell != ""}, fault
            )

    sheet = FileSheet(rows, top, headers)
    sheet.sample(islice(rows(), _SAMPLED_ROWS))
    sheet.headers = {
        c: n for c, n in headers.items() if c in repeats or c[0] != "#" or c in sheet.samples
    }
    reading.how["header_line"], reading.headers = top, list(sheet.headers.values())
    if not header.is_whole:
        # This says which column is wanting.
        columns.assign(sheet, reading)
    return sheet


def _headers(names: list[str]) -> dict[str, str]:
    """Each column's key and name. A repeated name is `name#2`, and a blank one `#` and a number."""
    headers: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        column, name = (key(name), name) if name else (f"#{number}", f"#{number}")
        copy, unique = 1, column
        while unique in headers:
            copy += 1
            unique = f"{column}#{copy}"
        headers[unique] = name if copy == 1 else f"{name}#{copy}"
    return headers
