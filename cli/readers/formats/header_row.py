"""Finds the header among the rows of a CSV file or worksheet, and names the cells below it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from cli.readers.formats.cells import MAX_COLUMNS, FileRow, FileSheet, Grid, key
from ledger.errors import BadRecord

_HEADER_WITHIN = 100
_SAMPLED_ROWS = 1000


class Fit(NamedTuple):
    """How well some names would do as a header."""

    is_whole: bool
    """Whether they are enough to read the rows by."""
    known: int
    """How many of them mean something."""


Judge = Callable[[Sequence[str]], Fit]


class Header(NamedTuple):
    """A candidate for the header row."""

    fit: Fit
    line: int
    names: list[str]

    def score(self) -> tuple[bool, int, int]:
        """Higher for a likelier header. Of two that are equally good, the first wins."""
        is_whole, known = self.fit
        return is_whole, known if is_whole else sum(map(bool, self.names)), -self.line


def find_header(grid: Grid, judge: Judge) -> Header | None:
    """The row near the top that names the most fields; None if there are no rows."""
    candidates: list[Header] = []
    above: list[str] = []
    for line, cells in islice((row for row in grid() if any(row[1])), _HEADER_WITHIN):
        names = [str(cell) for cell in cells[:MAX_COLUMNS]]
        candidates.append(Header(judge(names), line, names))
        # A title is one cell, and heads no group of columns.
        if sum(map(bool, above)) > 1:
            joined = _under_groups(above, names, judge)
            if (fit := judge(joined)).is_whole and fit.known > candidates[-1].fit.known:
                candidates[-1] = Header(fit, line, joined)
        above = names
    return max(candidates, key=Header.score, default=None)


def _under_groups(above: list[str], names: list[str], judge: Judge) -> list[str]:
    """Join a two-row header, as where `Player` stands over `Card 1`, `Card 2` and `Card 3`."""
    joined, group = [], ""
    for top, name in zip_longest(above, names, fillvalue=""):
        group = top or group
        both = f"{group} {name}"
        stands_alone = not name or (judge([name]).known and not judge([both]).known)
        joined.append((name or top) if stands_alone else both)
    return joined


def sheet_of(grid: Grid, header: Header, name: str = "") -> FileSheet:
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
                fault = BadRecord(
                    "unreadable-row",
                    "the row has {cells} cells under {headers} headers",
                    "put quotes around a value that holds the separator",
                    cells=len(cells),
                    headers=len(order),
                )
            yield FileRow(
                line, {c: cell for c, cell in zip(order, cells, strict=False) if cell != ""}, fault
            )

    titles = [cells for _, cells in takewhile(lambda row: row[0] < top, grid()) if any(cells)]
    sheet = FileSheet(rows, top, headers, name=name, titles=titles)
    # A column with no header is one only if it holds a value, however far down.
    has_blanks = not all(header.names)
    sheet.sample(row.cells for row in islice(rows(), _SAMPLED_ROWS))
    for row in rows() if has_blanks else ():
        sheet.sample_if_new(row)
    sheet.headers = {
        c: n for c, n in headers.items() if c in repeats or c[0] != "#" or c in sheet.samples
    }
    return sheet


def _headers(names: list[str]) -> dict[str, str]:
    """Each column's key and name. A repeated one is `name#2`, and a blank one `#` and a number."""
    headers: dict[str, str] = {}
    keys, spelled = Counter[str](), Counter[str]()
    for number, name in enumerate(names, 1):
        column, name = (key(name), name) if name else (f"#{number}", f"#{number}")
        keys[column] += 1
        spelled[name] += 1
        if keys[column] > 1:
            column = f"{column}#{keys[column]}"
        headers[column] = f"{name}#{spelled[name]}" if spelled[name] > 1 else name
    return headers
