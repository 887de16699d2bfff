"""Looks through a workbook for what calamine does not tell: its size, formats and formulas.

Calamine holds a sheet's whole rectangle, and a copy of a shared string for each cell that has it.
So a small file could fill memory, and its size is checked here before it is loaded.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from io import BytesIO, StringIO
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

from cli.readers.errors import Unreadable
from cli.readers.formats.workbook_marks import (
    MAX_CELLS,
    MAX_TEXT,
    MAX_UNPACKED,
    UNIT,
    Marks,
    too_large,
)

_LARGEST_LIST = 32 * 2**20
# The currency formats that a workbook need not spell out take the reader's own currency.
_BUILT_IN = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "¤0")
Attributes = dict[str, str]


class _Style(NamedTuple):
    code: str
    is_struck: bool


def scan(packed: BytesIO) -> tuple[str, dict[str, Marks]]:
    """A workbook's format, and the marks of each sheet by its name."""
    if not packed.getvalue().startswith(b"PK"):
        kind, sheets = "xls", _xls(packed)
    else:
        with ZipFile(packed) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise too_large()
            if "xl/workbook.xml" in archive.namelist():
                kind, sheets = "xlsx", _xlsx(archive)
            elif "content.xml" in archive.namelist():
                kind, sheets = "ods", _Ods(archive).sheets
            else:
                raise Unreadable(
                    0, "this archive is no XLSX or ODS workbook", "unpack it, or save it as XLSX"
                )
    every = sheets.values()
    if sum(m.text for m in every) > MAX_TEXT or sum(m.height * m.width for m in every) > MAX_CELLS:
        raise too_large()
    return kind, sheets


def _xls(packed: BytesIO) -> dict[str, Marks]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=packed.getvalue(), formatting_info=True, ragged_rows=True, logfile=StringIO()
    )
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    sheets: dict[str, Marks] = defaultdict(Marks)
    for sheet in book.sheets():
        marks = sheets[sheet.name]
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    marks.errors[row][column] = xlrd.error_text_from_code[cell.value]
                if cell.value != "":
                    marks.add(row, column, len(str(cell.value)), codes[cell.xf_index])
                    if book.font_list[book.xf_list[cell.xf_index].font_index].struck_out:
                        marks.struck.add(row)
    return sheets


def _parse(
    archive: ZipFile,
    name: str,
    start: Callable[[str, Attributes], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
) -> None:
    """Stream a member's XML. Tags come without their prefix."""

    def refuse(*_: object) -> None:
        raise ValueError("it declares a document type")

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.EndElementHandler = lambda tag: end(tag.rpartition(":")[2])
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse
    with archive.open(name) as xml:
        parser.ParseFile(xml)


def _tree(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return Element("")
    if archive.getinfo(name).file_size > _LARGEST_LIST:
        raise too_large()
    return fromstring(archive.read(name))


def _xlsx(archive: ZipFile) -> dict[str, Marks]:
    book, styles = _tree(archive, "xl/workbook.xml"), _tree(archive, "xl/styles.xml")
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("*/{*}numFmt")}
    struck = [
        str(number)
        for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if any(line.get("val") not in ("0", "false") for line in font.iterfind("{*}strike"))
    ]
    looks = [
        _Style(
            codes.get(number := style.get("numFmtId", "")) or _BUILT_IN.get(number, ""),
            style.get("fontId") in struck,
        )
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]
    links = _tree(archive, "xl/_rels/workbook.xml.rels")
    files = {link.get("Id"): link.get("Target", "").lstrip("/").lower() for link in links}
    members = {name.lower().removeprefix("xl/"): name for name in archive.namelist()}
    lengths = _string_lengths(archive, members.get("sharedstrings.xml"))
    # A program that writes formulas and cannot calculate them saves a 0, and asks for this.
    is_stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    sheets = {}
    for sheet in book.iterfind("*/{*}sheet"):
        link = next((sheet.get(name) for name in sheet.attrib if name.endswith("}id")), None)
        member = members[files[link].removeprefix("xl/")]
        sheets[sheet.get("name", "")] = _Xlsx(archive, member, looks, lengths, is_stale).marks
    return sheets


def _string_lengths(archive: ZipFile, member: str | None) -> list[int]:
    lengths = [0]

    def add(text: str) -> None:
        lengths[-1] += len(text)

    if member:
        _parse(archive, member, lambda *_: None, lambda tag: tag == "si" and lengths.append(0), add)  # type: ignore[func-returns-value]
    return lengths


class _Xlsx:
    def __init__(
        self,
        archive: ZipFile,
        member: str,
        styles: list[_Style],
        lengths: list[int],
        is_stale: bool,
    ) -> None:
        self.marks, self._styles, self._lengths = Marks(), styles, lengths
        self._row = self._column = -1
        self._cell: Attributes = {}
        self._tag = self._value = ""
        self._is_formula = self._has_calculated = False
        self._zeros: list[tuple[int, int]] = []
        _parse(archive, member, self._start, self._end, self._text)
        for place in self._zeros if is_stale and not self._has_calculated else ():
            self.marks.add_unsaved(*place)

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._tag = tag
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "c":
            self._cell, self._value, self._is_formula = attributes, "", False
            self._column += 1
            if "r" in attributes:
                self._row, self._column = xl_cell_to_rowcol(attributes["r"].upper())
        elif tag == "f":
            self._is_formula = True

    def _text(self, text: str) -> None:
        if self._tag in ("v", "t") and len(self._value) < 99:
            self._value += text.strip()

    def _end(self, tag: str) -> None:
        if tag != "c" or not (self._value or self._is_formula):
            return
        place, kind, value = (self._row, self._column), self._cell.get("t", "n"), self._value
        style = int(self._cell.get("s", 0))
        code, is_struck = self._styles[style] if style < len(self._styles) else ("", False)
        length = self._lengths[int(value)] if kind == "s" else 0
        self.marks.add(*place, length, code if kind == "n" else "")
        if is_struck:
            self.marks.struck.add(self._row)
        if kind == "e":
            self.marks.errors[self._row][self._column] = value
        elif self._is_formula and not value and kind != "str":
            self.marks.add_unsaved(*place)
        elif self._is_formula:
            if value == "0":
                self._zeros.append(place)
            else:
                self._has_calculated = True


class _Ods:
    """An ODS cell holds the text that is shown, and may stand for many equal rows and columns."""

    def __init__(self, archive: ZipFile) -> None:
        self.sheets: dict[str, Marks] = {}
        self._marks = Marks()
        self._row = self._rows = self._column = 0
        self._cell: Attributes = {}
        self._shown, self._length = "", 0
        self._style, self._struck = "", set[str]()
        _parse(archive, "content.xml", self._start, self._end, self._text)

    def _start(self, tag: str, attributes: Attributes) -> None:
        if tag == "table":
            self._marks = self.sheets[attributes.get("table:name", "")] = Marks()
            self._row = self._rows = 0
        elif tag == "table-row":
            self._row, self._column = self._row + self._rows, 0
            self._rows = int(attributes.get("table:number-rows-repeated", 1))
        elif tag.endswith("table-cell"):
            self._cell, self._shown = attributes, ""
            self._length = len(attributes.get("office:string-value", ""))
        elif tag == "style":
            self._style = attributes.get("style:name", "")
        elif attributes.get("style:text-line-through-style", "none") != "none":
            self._struck.add(self._style)
        elif tag == "s":
            self._length += int(attributes.get("text:c", 1))

    def _text(self, text: str) -> None:
        self._shown, self._length = (self._shown + text.strip())[:99], self._length + len(text)

    def _end(self, tag: str) -> None:
        if not tag.endswith("table-cell"):
            return
        cell, first, marks = self._cell, self._column, self._marks
        columns = int(cell.get("table:number-columns-repeated", 1))
        self._column += columns
        if not (self._length or cell.keys() & {"office:value-type", "table:formula"}):
            return
        marks.add(self._row + self._rows - 1, self._column - 1, self._length * self._rows * columns)
        if cell.get("table:style-name") in self._struck:
            marks.struck.update(self._row_span())
        kind = cell.get("office:value-type")
        if cell.get("calcext:value-type") == "error":
            for row, column in product(self._row_span(), range(first, self._column)):
                marks.errors[row][column] = self._shown if self._shown[:1] == "#" else "#VALUE!"
        elif kind is None and "table:formula" in cell and "calcext:value-type" not in cell:
            marks.add_unsaved(self._row, first)
        elif kind in ("float", "currency") and (code := self._code(cell)):
            for row, column in product(self._row_span(), range(first, self._column)):
                marks.add(row, column, 0, code)

    def _row_span(self) -> range:
        return range(self._row, self._row + self._rows)

    def _code(self, cell: Attributes) -> str:
        """A number format that would show the cell's value as its text."""
        value, shown = cell.get("office:value", ""), self._shown
        if cell["office:value-type"] == "currency" or UNIT.search(re.sub("[A-Z]", "", shown)):
            return f'"{cell.get("office:currency", "¤")}"0.0'
        is_id = re.sub(r"\D", "", shown).lstrip("0") == value and not re.search("[., ']", shown)
        if not is_id or shown == value:
            return ""
        return "".join("0" if letter.isdigit() else f"\\{letter}" for letter in shown)
