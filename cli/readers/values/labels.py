"""Reads names and ids, as spreadsheets keep them."""

import re

from cli.readers.formats.cells import Cell, FileRow, Formatted, is_nothing, key, plain
from cli.readers.spellings import section
from ledger.errors import BadRecord

_TOTAL = re.compile(
    r"(grand |sub ?)?totals?\b|(sum|summe|gesamt)\b|[合总總小][计計]|합계|소계", re.IGNORECASE
)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
# The two ways in which an export keeps a spreadsheet from dropping leading zeros.
_PROTECTED = re.compile(r"""="(.*)"|'(\d[-\d]*)""")
_FORMULA_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.0+)?|\d+\.00")
_GROUPED_ABROAD = re.compile(r"\d{1,3}([.' ]\d{3})+")


def label(cell: Cell, name: str) -> str | None:
    """An id as its cell shows it: `12.0` is `12`, and 73 under the format 00000 is `00073`."""
    if isinstance(cell, Formatted) and cell.digits:
        return cell.digits
    if is_nothing(cell):
        return None
    if isinstance(cell, list | dict):
        raise BadRecord(
            "bad-value",
            "<choice {name}> {cell:quoted} is not one value",
            "give only one",
            field=name,
            name=name,
            cell=plain(cell),
        )
    text = str(cell)
    if text[0] == "#" and _FORMULA_ERROR.fullmatch(text):
        raise BadRecord(
            "bad-value",
            "{cell} is a formula's error",
            "mend or clear the cell",
            field=name,
            cell=text,
        )
    if "E" in text and _ROUNDED.fullmatch(text):
        raise BadRecord(
            "bad-value",
            "<choice {name}> {cell} was rounded by a spreadsheet",
            "export the column as text",
            field=name,
            name=name,
            cell=text,
        )
    if protected := _PROTECTED.fullmatch(text):
        return protected[1] or protected[2]
    return (text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text) or None


def paper_number(cell: Cell, name: str) -> str | None:
    """A number on a paper, such as a receipt's: `7,001` is 7001. An account may have spaces."""
    text = label(cell, name)
    if text and _GROUPED.fullmatch(text):
        return text.partition(".")[0].replace(",", "")
    if text and name != "patron" and _GROUPED_ABROAD.fullmatch(text):
        return re.sub(r"\D", "", text)
    return text


def is_total(row: FileRow) -> bool:
    first = next(iter(row.cells.values()), "")
    return isinstance(first, str) and bool(_TOTAL.match(first))


def says_total(cell: Cell) -> bool:
    """Whether a cell reads like `Total` or `MB1 Total`, as a subtotal's does."""
    return isinstance(cell, str) and bool(re.search(r"\b(sub)?totals?\b", cell, re.IGNORECASE))


def says_all(cell: Cell) -> bool:
    """Whether a cell that should name a table or a day reads like `All tables` or `MTD`."""
    return isinstance(cell, str) and key(cell) in section("cells")["totals"]
