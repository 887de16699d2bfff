"""Reads XLSX workbooks."""

import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial, reduce
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from cli.readers.errors import Unreadable
from cli.readers.formats import header_row
from cli.readers.formats.source import Source
from cli.readers.reading import Reading
from cli.readers.values.cells import Cell, FileSheet, key, tidy
from ledger.errors import shown

# A sheet is held whole, at 32 bytes for every cell of the rectangle that it spans.
MAX_UNPACKED, MAX_CELLS = 512 * 2**20, 20_000_000
_CELL = re.compile(rb"""\br\s*=\s*["']([A-Za-z]*)([0-9]{1,18})["'][^<>/]*>""")
_DAMAGED = (CalamineError, BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


def workbook(source: Source, reading: Reading) -> FileSheet | None:
    packed = BytesIO()
    for block in source.blocks():
        if packed.write(block) and packed.tell() > MAX_UNPACKED:
            raise _too_large()
    try:
        _inspect(packed, reading)
        packed.seek(0)
        return _sheet(CalamineWorkbook.from_filelike(packed), reading)
    except BaseException as error:
        # The parser is Rust, whose panics derive from BaseException and cannot be imported.
        if not isinstance(error, _DAMAGED) and type(error).__name__ != "PanicException":
            raise
        raise Unreadable(
            0, f"this is no readable workbook ({str(error)[:80]}); save it again as XLSX or CSV"
        ) from None


def _inspect(packed: BytesIO, reading: Reading) -> None:
    """Check a workbook's size before loading it: one cell in a far corner would fill memory."""
    with ZipFile(packed) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Unreadable(0, "this archive is no XLSX workbook; unpack it, or save it as XLSX")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise _too_large()
        for member in archive.infolist():
            height = width = 0
            with archive.open(member) as xml:
                tail = b""
                while block := xml.read(2**20):
                    block, tail = tail + block, block[-200:]
                    if cells := _CELL.findall(block):
                        columns, rows = map(set, zip(*cells, strict=True))
                        height = max(height, *map(int, rows))
                        width = max(width, *map(_column_number, columns))
                    if b' t="e"' in block and "cell-errors" not in reading.cautions:
                        reading.warn(0, "cell-errors", "cells such as #REF! were read as empty")
            if height * width > MAX_CELLS:
                raise _too_large()


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters.upper()[:8], 0)


def _too_large() -> Unreadable:
    return Unreadable(
        0,
        f"the workbook unpacks to over {MAX_UNPACKED >> 20} MiB, or a sheet spans over "
        f"{MAX_CELLS:,} cells; save it as CSV, which has no such limit",
    )


def _sheet(book: CalamineWorkbook, reading: Reading) -> FileSheet | None:
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    reading.sheets = names
    if wanted := reading.options.sheet:
        names = [name for name in book.sheet_names if name == wanted] or [
            name for name in book.sheet_names if key(name) == key(wanted)
        ]
        if not names:
            there = ", ".join(map(shown, book.sheet_names))
            raise Unreadable(0, f"there is no sheet {shown(wanted)}; give --sheet one of {there}")
    best, whole = None, []
    for name in names:
        grid = partial(_rows, book.get_sheet_by_name(name))
        if header := header_row.find_header(grid, reading):
            whole += [shown(name)] * header.is_whole
            if best is None or (header.score(), header.names) > (best[0].score(), best[0].names):
                best = header, name, grid
    if best is None:
        return None
    if whole[1:]:
        raise Unreadable(0, f"sheets {', '.join(whole)} each hold rows; choose one with --sheet")
    header, reading.how["sheet"], grid = best
    if others := [shown(name) for name in names if name != best[1]]:
        reading.how["other_sheets"] = ", ".join(others)
    return header_row.sheet_of(grid, header, reading)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, Sequence[Cell]]]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    # Cells merged down a column show one value beside all of their rows.
    merged = {
        (top, column - left): bottom
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ()
    }
    carried: dict[int, tuple[int, Cell]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        cells = [_cell(value) for value in values]
        for column, cell in enumerate(cells if merged else ()):
            if (index, column) in merged:
                carried[column] = merged[index, column], cell
            elif column in carried and index <= carried[column][0]:
                cells[column] = carried[column][1]
        yield index + 1, cells


def _cell(value: float | str | date | time | timedelta) -> Cell:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, date | time):
        return value
    if isinstance(value, bool | timedelta):
        return str(value)
    # Excel keeps 15 digits, and what lies beyond is noise from its binary fractions.
    number = Decimal(f"{value:.15g}")
    return number if number.is_finite() else str(number)
