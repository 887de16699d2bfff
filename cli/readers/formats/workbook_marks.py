"""What a workbook's cells show beyond their values, and how large a workbook may be."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from xlsxwriter.utility import xl_rowcol_to_cell

from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Formatted, Unsaved

MAX_UNPACKED, MAX_TEXT, MAX_CELLS = 512 * 2**20, 256 * 2**20, 20_000_000
# What it costs to remember one cell's format, counted as text.
_A_FORMAT = 64
_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].'
UNIT = re.compile(r"[A-Z]{0,3}\$|[€£¥₩₱₹₫฿元円]|\b[A-Z]{3}\b")


@dataclass
class Marks:
    """What is special about one sheet's cells, by row and column from 0."""

    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    unsaved: dict[int, dict[int, Unsaved]] = field(default_factory=lambda: defaultdict(dict))
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """The text of each error, such as #REF!."""
    struck: set[int] = field(default_factory=set)
    """The rows in which a cell is struck through."""
    height: int = 0
    width: int = 0
    text: int = 0

    def add(self, row: int, column: int, text: int = 0, code: str = "") -> None:
        """Count a cell that has a value, with the length of its text and its number format."""
        self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
        is_special = code and _meaning(code) != ("", "")
        self.text += text + _A_FORMAT if is_special else text
        if self.height * self.width > MAX_CELLS or self.text > MAX_TEXT:
            raise too_large()
        if is_special:
            self.formats[row][column] = code

    def add_unsaved(self, row: int, column: int) -> None:
        self.unsaved[row][column] = Unsaved(xl_rowcol_to_cell(row, column))


def too_large() -> Unreadable:
    return Unreadable(
        0,
        "the workbook is too large: it unpacks to over {unpacked} MiB, or its cells "
        "hold over {text} MiB of text, or span over {cells:,} places",
        "clear stray or repeated cells, or save it as CSV, which has no such limit",
        unpacked=MAX_UNPACKED >> 20,
        text=MAX_TEXT >> 20,
        cells=MAX_CELLS,
    )


def formatted(number: Decimal, code: str) -> Formatted:
    """A number with what its format adds to it."""
    cell, (mask, unit) = Formatted(number), _meaning(code)
    cell.unit = unit
    if mask and str(number).isdecimal():
        digits = str(number).zfill(mask.count("\0"))
        spare = len(digits) - mask.count("\0") + 1
        parts = iter([digits[:spare], *digits[spare:]])
        cell.digits = re.sub("\0", lambda _: next(parts), mask)
    return cell


@lru_cache(maxsize=1024)
def _meaning(code: str) -> tuple[str, str]:
    """A format's mask, if it is one for ids such as `000-00-0000`; and its currency's sign."""
    # Excel's own format for ZIP codes and the like has a condition. Its last part is the widest.
    code = code.split(";")[-1 if code.startswith("[<") else 0]
    bare = re.sub(_LITERAL, "", code)
    mask = re.sub(
        rf"{_LITERAL}|(0)", lambda match: "\0" if match[4] else "".join(match.groups("")), code
    )
    is_id = re.fullmatch(r"[-0 ()/]*0[-0 ()/]*", bare) and mask.strip() != "\0"
    if (unit := UNIT.search(mask)) and not (is_id and unit[0].isalpha()):
        return "", unit[0]
    return mask.strip() if is_id else "", "¤" if "¤" in code else ""
