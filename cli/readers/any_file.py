"""Reads any file: tells its format and its kind, and hands it to the reader for those."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from stat import S_ISDIR

from cli.readers import columns
from cli.readers.columns import type_column
from cli.readers.errors import Unreadable
from cli.readers.formats import json_rows
from cli.readers.formats.delimited import delimited
from cli.readers.formats.source import Source, opened
from cli.readers.hand_history import hand_history
from cli.readers.options import Kind
from cli.readers.reading import Reading
from cli.readers.table_log import record_type, table_log
from cli.readers.values.cells import Cell, FileSheet
from ledger.importing.line import Line

_ROWS_THAT_TELL = 200
_RECORDS_WITH_CARDS = ("deal", "correct_round", "burn", "irregularity", "void_round")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"SQLite format": "a database",
    b"\x1f\x8b": "packed twice",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
}


def read(reading: Reading) -> Iterator[Line]:
    """A file's lines. Its format is told by its content, never its name. Raises `Unreadable`."""
    try:
        with opened(reading) as source:
            yield from _lines(source, reading)
    except OSError as error:
        raise _unopened(error) from None


def require_file(file: str) -> None:
    """Check that a file exists without opening it, which would end the writer of a named pipe."""
    try:
        if file != "-" and S_ISDIR(Path(file).stat().st_mode):
            raise Unreadable(0, "this is a folder; name the files in it")
    except OSError as error:
        raise _unopened(error) from None


def _unopened(error: OSError) -> Unreadable:
    return Unreadable(0, f"cannot be read ({error.strerror or error}); check the path")


def _lines(source: Source, reading: Reading) -> Iterator[Line]:
    start = next(source.blocks(), b"")
    for mark, what in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise Unreadable(0, f"this file is {what}; save it as CSV, XLSX or JSON")
    if start.startswith(b"PK\x03\x04"):
        from cli.readers.formats.workbook import workbook

        reading.how["format"] = "xlsx"
        return _from_sheet(workbook(source, reading), reading)
    form = json_rows.json_format(next(source.utf8(), b""), reading)
    reading.how["format"] = form or "csv"
    if form is None:
        return _from_sheet(delimited(source, reading), reading)
    lines: Callable[[], Iterator[Line]] = partial(json_rows.json_lines, source)
    if form == "json":
        lines = partial(json_rows.json_document, source, reading)
    first = (json_rows.parse(line.json) for line in islice(lines(), _ROWS_THAT_TELL))
    kind = _kind((json_rows.cells_of(row) for row in first if isinstance(row, dict)), reading)
    return lines() if kind == "log" else hand_history(json_rows.sheet_of(lines), reading)


def _from_sheet(sheet: FileSheet | None, reading: Reading) -> Iterator[Line]:
    if sheet is None or next(sheet.rows(), None) is None:
        return iter(())
    kind = _kind((row.cells for row in islice(sheet.rows(), _ROWS_THAT_TELL)), reading)
    return (table_log if kind == "log" else hand_history)(sheet, reading)


def _kind(rows: Iterable[Mapping[str, Cell]], reading: Reading) -> Kind:
    """Whether a file is a table log or a hand history, by the majority of its first rows."""
    records = rounds = unknown = 0
    typed = type_column(reading)
    for cells in rows:
        name = record_type(cells.get(typed, ""))
        has_hands = columns.layout(columns.named(cells, reading)) is not None
        is_named = "id" in cells or "at" in cells
        if has_hands and not (is_named and name in _RECORDS_WITH_CARDS):
            rounds += 1
        elif typed in cells or ("id" in cells and "at" in cells):
            records += bool(name and is_named)
        else:
            unknown += 1
    is_log = records >= rounds and bool(records or not (rounds or unknown))
    kind: Kind = reading.options.kind or ("log" if is_log else "history")
    reading.how["kind"] = kind
    return kind
