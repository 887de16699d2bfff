"""Rows of cells under named columns, which every file format is read into."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from cli.readers.errors import Unreadable
from ledger.errors import BadRecord, shown

# A number that its format typed as one is a Decimal, and needs no convention to be read.
Cell = str | Decimal | date | time | list[Any] | dict[str, Any]

MAX_COLUMNS = 1000
_SAMPLES = 20
_NOTHING = frozenset(("", "-", "--", "–", "—", "n/a", "#n/a", "null", "\\n"))
_PADDING = re.compile(r"^[\s\0\u200b\ufeff]+|(?<![\s\0\u200b\ufeff])[\s\0\u200b\ufeff]+$")
_TOTAL = re.compile(r"(grand |sub ?)?totals?\b|(sum|summe|gesamt)\b|[合总總小][计計]", re.I)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")
encode = msgspec.json.Encoder(enc_hook=str).encode


class FileRow(NamedTuple):
    line: int
    cells: dict[str, Cell]
    """By column key. Empty cells are left out."""
    fault: str | None = None


@dataclass
class FileSheet:
    rows: Callable[[], Iterator[FileRow]]
    line: int = 1
    """The header's."""
    headers: dict[str, str] = field(default_factory=dict)
    """Each column's key, and its name as the file spells it."""
    samples: dict[str, list[Cell]] = field(default_factory=dict)

    def sample(self, rows: Iterable[FileRow]) -> None:
        for row in rows:
            for column, cell in row.cells.items():
                seen = self.samples.setdefault(column, [])
                if len(seen) < _SAMPLES and not is_nothing(cell) and cell not in seen:
                    seen.append(cell)

    def find(self, header: str) -> str:
        """The key of a column that the user named."""
        exact = (column for column, name in self.headers.items() if name == header)
        if (column := next(exact, key(header))) in self.headers:
            return column
        raise Unreadable(self.line, f"there is no column {shown(header)}; name one of {self}")

    def __str__(self) -> str:
        names = [shown(name) for name in self.headers.values()]
        return ", ".join(names[:30]) + (" and more" if names[30:] else "")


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


def is_total(row: FileRow) -> bool:
    first = next(iter(row.cells.values()), "")
    return isinstance(first, str) and bool(_TOTAL.match(first))


def label(cell: Cell, name: str) -> str | None:
    """Read a name or an id. A spreadsheet's `12.0` is read as `12`."""
    if is_nothing(cell):
        return None
    if isinstance(cell, list | dict):
        raise BadRecord("bad-value", f"{name} {shown(plain(cell))} is not one value; give only one")
    text = str(cell)
    if _ROUNDED.fullmatch(text):
        raise BadRecord(
            "bad-value",
            f"{name} {text} was rounded by a spreadsheet; export the column as text",
        )
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text
