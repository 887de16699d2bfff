"""Reads XLSX, XLS and ODS workbooks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Cell, Grid, key, tidy
from cli.readers.formats.source import Source
from cli.readers.formats.workbook_marks import MAX_UNPACKED, Marks, formatted, too_large
from cli.readers.formats.workbook_scan import scan


class Worksheet(NamedTuple):
    name: str
    grid: Grid
    marks: Marks


class Workbook:
    def __init__(self, source: Source) -> None:
        packed = BytesIO()
        for block in source.blocks():
            if packed.write(block) and packed.tell() > MAX_UNPACKED:
                raise too_large()
        with _refusing_damage():
            self.format, self._marks = scan(packed)
            packed.seek(0)
            self._book = CalamineWorkbook.from_filelike(packed)
        sheets = self._book.sheets_metadata
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self.hidden = [s.name for s in sheets if s.name not in self.visible]

    def sheets(self, wanted: str | None) -> list[Worksheet]:
        """The sheet that is wanted, or else all that are visible."""
        names, every = self.visible, self._book.sheet_names
        if wanted:
            names = [wanted] if wanted in every else [n for n in every if key(n) == key(wanted)]
            if not names:
                raise Unreadable(
                    0,
                    "there is no sheet {name:quoted}",
                    "give <option sheet> one of {names:quoted}",
                    field="sheet",
                    name=wanted,
                    names=every,
                )
        with _refusing_damage():
            loaded = [
                (name, self._book.get_sheet_by_name(name), self._marks[name]) for name in names
            ]
        return [Worksheet(n, partial(_rows, sheet, marks), marks) for n, sheet, marks in loaded]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (Unreadable, KeyboardInterrupt, MemoryError):
        raise
    # Damage shows in these parsers as any error at all, and a panic in Rust is no `Exception`.
    except BaseException as error:
        raise Unreadable(
            0,
            "this is no readable workbook ({error})",
            "take off any password, and save it again as XLSX or CSV",
            error=str(error)[:80],
        ) from None


def _rows(sheet: CalamineSheet, marks: Marks) -> Iterator[tuple[int, Sequence[Cell]]]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    # Cells merged down a column show one value beside all of their rows.
    merged = {
        (top, column): bottom for (top, column), (bottom, _) in sheet.merged_cell_ranges or ()
    }
    carried: dict[int, tuple[int, Cell]] = {}
    rows = sheet.iter_rows()
    for index in range(marks.height):
        with _refusing_damage():
            cells: list[Cell] = [*[""] * left, *map(_cell, next(rows, ()))]
        cells += [""] * (marks.width - len(cells))
        for column, code in marks.formats.get(index, {}).items():
            if isinstance(number := cells[column], Decimal):
                cells[column] = formatted(number, code)
        for column, text in (marks.errors.get(index, {}) | marks.unsaved.get(index, {})).items():
            cells[column] = text
        for column, cell in enumerate(cells if merged else ()):
            if (index, column) in merged:
                carried[column] = merged[index, column], cell
            elif column in carried and index <= carried[column][0]:
                cells[column] = carried[column][1]
        yield index + 1, cells[left:]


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
