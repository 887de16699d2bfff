"""Rows of cells under named columns, which every file format is read into."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from cli.readers.errors import Unreadable
from cli.readers.phrases import first_few
from ledger.errors import Refusal
from ledger.messages import Message

# A number that its format typed as one is a Decimal, and needs no convention to be read.
Cell = str | Decimal | date | time | list[Any] | dict[str, Any]
Fields = Mapping[str, Cell]
Grid = Callable[[], Iterator[tuple[int, Sequence[Cell]]]]
"""Rows with their lines, as often as they are asked for. Text is tidied; an empty cell is ""."""

MAX_COLUMNS = 1000
_SAMPLES = 20
_MOST_LISTED = 30
_NOTHING = frozenset(("", "-", "--", "–", "—", "n/a", "null", "\\n"))
_PADDING = re.compile(r"^[\s\0\u200b\ufeff]+|(?<![\s\0\u200b\ufeff])[\s\0\u200b\ufeff]+$")
encode = msgspec.json.Encoder(enc_hook=str).encode


class Formatted(Decimal):
    """A workbook's number that is shown with leading zeros, or with a currency's sign."""

    digits: str = ""
    """As it is shown, such as `00073`, if it has leading zeros or is punctuated as an id."""
    unit: str = ""


class Unsaved(str):
    """Stands for a formula that has no saved value. Its text is the cell's name, such as `E3`."""


class FileRow(NamedTuple):
    line: int
    cells: dict[str, Cell]
    """By column key. Empty cells are left out."""
    fault: Refusal | None = None
    within: tuple[int, ...] = ()
    """In nested JSON: a serial number for the object that it has at each level."""

    def fields(self, columns: Mapping[str, str]) -> dict[str, Cell]:
        """The cell of each field, given the field's column."""
        cells = self.cells
        by_field = {name: cells[column] for name, column in columns.items() if column in cells}
        for cell in by_field.values():
            if type(cell) is Unsaved:
                raise Unreadable(
                    self.line,
                    "{cell} is a formula with no saved value",
                    "open the workbook in a spreadsheet program, let it calculate, and save it "
                    "again",
                    cell=str(cell),
                )
        return by_field


class Nesting(NamedTuple):
    """Where a JSON key lies. Level 0 is an element of the file's array, and -1 its envelope."""

    level: int = 0
    array: str = ""
    """The name of the array whose objects have the key."""


@dataclass
class FileSheet:
    rows: Callable[[], Iterator[FileRow]]
    line: int = 1
    """The header's."""
    headers: dict[str, str] = field(default_factory=dict)
    """Each column's key, and its name as the file spells it."""
    samples: dict[str, list[Cell]] = field(default_factory=dict)
    nesting: dict[str, Nesting] = field(default_factory=dict)
    name: str = ""
    titles: list[Sequence[Cell]] = field(default_factory=list)
    """The rows above the header."""
    array: str = ""
    """In JSON, the name of the array whose elements are level 0."""
    struck: Collection[int] = ()
    """The lines that have a cell with a line through it."""
    label: str = ""
    """Its name, if several sheets are read. Questions and answers then name it."""

    def sample(self, rows: Iterable[Fields]) -> None:
        for cells in rows:
            for column, cell in cells.items():
                seen = self.samples.get(column, [])
                if len(seen) < _SAMPLES and not is_nothing(cell) and cell not in seen:
                    self.samples[column] = [*seen, cell]

    def sample_if_new(self, row: FileRow) -> None:
        """Notice a column whose first value lies below the rows that were sampled."""
        for column in row.cells.keys() - self.samples.keys():
            if not (row.fault or is_nothing(row.cells[column])):
                self.samples[column] = [row.cells[column]]

    def option_name(self, column: str) -> str:
        """How an option names a column: `Kind`, or `Markers!Kind` among several sheets."""
        return f"{self.label}!{self.headers[column]}" if self.label else self.headers[column]

    def level(self, column: str) -> int:
        return self.nesting.get(column, Nesting()).level

    def own_name(self, column: str) -> str:
        """A column's name, less that of the array or envelope which holds it."""
        array = self.nesting.get(column, Nesting()).array
        return self.headers[column].removeprefix(f"{array}." if array else "")

    def named(self, header: str) -> str | None:
        """The key of the column that a user means by this name, if there is one."""
        if self.name and header not in self.headers.values():
            header = header.removeprefix(f"{self.name}!")
        exact = (column for column, name in self.headers.items() if name == header)
        alike = (column for column in self.headers if column == key(header))
        inner = (column for column in self.nesting if key(self.own_name(column)) == key(header))
        return next(exact, None) or next(alike, None) or next(inner, None)

    def find(self, header: str) -> str:
        if column := self.named(header):
            return column
        raise Unreadable(
            self.line,
            "there is no column {header:quoted}",
            "name one of {headers}",
            field="column",
            header=header,
            headers=self.listed_headers(),
        )

    def listed_headers(self) -> Message:
        return first_few([*self.headers.values()], _MOST_LISTED)


@lru_cache(maxsize=4096)
def key(header: str) -> str:
    """A header without case, width, spacing or punctuation: `Shoe No.` becomes `shoeno`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold()) or header.strip()


def tidy(text: str) -> str:
    if text.isascii():
        return text.strip(" \t\r\n\0")
    return unicodedata.normalize("NFC", _PADDING.sub("", text)).replace("\xa0", " ")


def plain(cell: Cell) -> str:
    """A cell as text, with full-width characters and odd spaces made ordinary."""
    if isinstance(cell, list | dict):
        return encode(cell).decode()
    return unicodedata.normalize("NFKC", str(cell))


def is_nothing(cell: Cell) -> bool:
    return cell.lower() in _NOTHING if isinstance(cell, str) else cell in ([], {})
