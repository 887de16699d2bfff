"""Reads CSV, TSV and other delimited text."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from cli.readers.errors import Unreadable
from cli.readers.formats import header_row
from cli.readers.formats.source import Source, not_text
from cli.readers.reading import Reading
from cli.readers.values.cells import MAX_COLUMNS, Cell, FileSheet, tidy

_SEPARATORS = (",", ";", "\t", "|", " - ", " ")
_HEAD_LINES = 300
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)


def delimited(source: Source, reading: Reading) -> FileSheet | None:
    """Read delimited text. The separator is the one that gives the best header row."""
    head = list(islice(_text(source), _HEAD_LINES))
    declared = _DECLARED.match(head[0]) if head else None
    given = reading.options.separator or (declared and declared[1])
    found = {
        separator: header
        for separator in ([given] if given else _SEPARATORS)
        if (header := header_row.find_header(partial(_head, head, separator), reading))
        # Split at spaces, any title that mentions Player and Banker would pass for a header.
        and (given or separator != " " or (header.is_whole and _is_aligned(head, header.line)))
    }
    if not found:
        list(_rows(iter(head), given or ","))
        return None
    separator = max(
        found, key=lambda mark: (found[mark].is_whole, mark != " ", found[mark].score())
    )
    reading.how["separator"] = separator
    return header_row.sheet_of(lambda: _rows(_text(source), separator), found[separator], reading)


def _is_aligned(head: list[str], header_line: int) -> bool:
    return len({len(line.split()) for line in head[header_line - 1 : header_line + 1]}) == 1


def _text(source: Source) -> Iterator[str]:
    for first, lines in source.lines():
        for number, line in enumerate(lines, first):
            try:
                yield "\n" if line.startswith(b"```") else line.decode()
            except UnicodeDecodeError:
                raise not_text(number) from None


def _head(lines: list[str], separator: str) -> Iterator[tuple[int, Sequence[Cell]]]:
    # Quotes make no sense under the wrong separator, nor where the head cuts a cell short.
    with suppress(Unreadable):
        yield from _rows(iter(lines), separator)


def _rows(lines: Iterator[str], separator: str) -> Iterator[tuple[int, Sequence[Cell]]]:
    if len(separator) > 1:
        # The space after a last, empty cell is often trimmed.
        lines = (f"{line.rstrip()} ".replace(separator, "\x1f") for line in lines)
        separator = "\x1f"
    # Unless strict, a quote that is never closed would swallow the rows below it unseen.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells[MAX_COLUMNS:]):
                raise Unreadable(line, f"a row has over {MAX_COLUMNS} columns; remove some")
            yield line, [tidy(cell) for cell in cells[:MAX_COLUMNS]]
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(
            line,
            f"the row cannot be split into cells ({error}); close each quote, double a quote "
            "inside quotes, and keep a cell under 128 KiB",
        ) from None
