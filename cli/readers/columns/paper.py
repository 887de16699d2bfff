"""The fields of each kind of paperwork, and the headers and words that stand for them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, get_args

from cli.readers.columns import chip_sets, looks
from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Cell, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.spellings import meanings, section
from cli.readers.values import amounts
from cli.readers.values.denominations import denomination
from cli.readers.values.words import phrase
from ledger.events.cash import SLIP_ROLES, CashIn, CashOut
from ledger.events.chip_sets import CASH_CHIPS
from ledger.messages import Joined, Message

FIELDS = (*section("paper"), "status")
# Where one row holds several records: the column of each one's amount, and the word for its type.
PARTS: dict[Paper, dict[str, str]] = {
    "inventory": {"opener": "open_table", "closer": "close_table"},
    "slips": {"fill": "fill", "credit": "credit"},
    "count": {},
    "markers": {
        "issued": "issue_marker",
        "drawn": "front_money",
        "repaid": "repay_marker",
        "transferred": "transfer_marker",
    },
    "cage": {"in": "other_in", "out": "other_out"},
    "goodwill": {},
    "copies": {"fill": "fill", "credit": "credit"},
    "balances": {},
}
# Where a cage log has a column for each tender, the tender of each field.
TENDERS = {"cash": "cash", "check": "check", "wire": "wire", "other": "chips"}
MONEY = (
    "amount",
    "markers",
    *("foreign", "vouchers", "free", "promotional_chips"),
    "chips",
    "sets",
    *TENDERS,
    *(p for own in PARTS.values() for p in own),
)
FOREIGN_CASH = ("foreign_currency", "foreign_amount", "rate")
SEVERAL = ("other", "foreign", "vouchers", "free", "promotional_chips", "sets")
"""The fields that may have more than one column. They are added up, but for `sets`."""
WORDED = ("type", "tender", "kind", "direction")
"""The fields whose cells are words that we know."""
_IDS = ("patron", "table", "by", "window", "box", "marker", "serial", *SLIP_ROLES, "verifier")
SIGNERS = (*SLIP_ROLES, "verifier")
BY_SET: tuple[Paper, ...] = "inventory", "slips", "copies"
"""The kinds that may have a row for each chip set, named in `chip_set`, or a column of `sets`."""
_EVERYWHERE = ("day", "date", "at", "amount", "currency", "by")
_READ: dict[Paper, tuple[str, ...]] = {
    "inventory": (
        *("table", "type", "shift", "game", "chips", "other", "markers"),
        *("opener_at", "closer_at", *SIGNERS),
    ),
    "slips": ("table", "type", "slip", "serial", "series", "chips", "other", "markers", *SIGNERS),
    "count": ("table", "shift", "box", "cash", *SEVERAL, *FOREIGN_CASH, "markers", *SIGNERS),
    "markers": (
        *("table", "type", "marker", "patron", "tender", "kind", *SIGNERS),
        *("repaid_at", "repaid_date", "transferred_at", "transferred_date"),
    ),
    "cage": (
        *("type", "direction", "serial", "slip", "patron", "marker", "tender", "cashier"),
        *("shift", "window", *TENDERS, *FOREIGN_CASH, "country"),
    ),
    "goodwill": ("table", "shift", "serial", "patron", "reason", "dealer", "supervisor"),
    "copies": ("table", "type", "slip", "serial", "series", "marker", "chips", "other", "markers"),
}
FRONT_MONEY = r"front.?money|safekeeping"
WRITTEN_OFF = re.compile(r"(?i)writ(e|ten)[-_ ]?off|bad.debt|charge.?off")
_FROM_TITLES = ("day", "date", "table", "shift", "window", "currency", "patron")
TABLE_IN_WORDS = re.compile(r"(?i:table) +(\w*\d[-\w]*)")


class PaperColumns(NamedTuple):
    fields: dict[str, str]
    """The column of each field."""
    denominations: dict[Decimal, str]
    constants: dict[str, Cell]
    """What the sheet's name and titles say of all its rows."""


@lru_cache(maxsize=4096)
def field_named(header: str) -> str | None:
    known, name = meanings("paper"), key(header)
    unit = key(amounts.unit_in_header(header))
    bare = re.sub(f"({unit}|utc|gmt|local)$", "", name)
    return known.get(name) or known.get(bare) or phrase(header, known)


def last_resort(header: str) -> str | None:
    return phrase(header, meanings("paper_last_resort"))


def type_named(cell: Cell, kind: Paper) -> str | None:
    return phrase(plain(cell), types_of(kind))


def is_unclear(cell: Cell) -> bool:
    """Whether it is a cage's type of row that has two meanings, as `Cash out` has."""
    return bool(phrase(plain(cell), meanings("types.unclear")))


def word_for(field: str, cell: Cell, kind: Paper) -> str | None:
    """What a cell means as one of the fields that are `WORDED`."""
    if field == "type":
        return type_named(cell, kind) or (
            "other_out" if kind == "cage" and is_unclear(cell) else None
        )
    if field == "kind":
        named_kind = phrase(plain(cell), meanings("marker_kinds")) or type_named(cell, "markers")
        return named_kind if named_kind in ("credit", "front_money") else None
    word = key(plain(cell))
    if field == "direction":
        return word if word in PARTS["cage"] else meanings("directions").get(word)
    return phrase(plain(cell), meanings("tenders"))


@cache
def types_of(kind: Paper) -> dict[str, str]:
    """The type of row that each word stands for."""
    cage_kinds = (*get_args(CashIn), *get_args(CashOut)) if kind == "cage" else ()
    return meanings(f"types.{kind}") | {key(name): name for name in cage_kinds}


def named(headers: Iterable[str], setting: Setting) -> set[str]:
    """The fields that these headers may stand for. Each denomination is one."""
    given = {key(header): field for field, header in setting.options.columns.items() if header}
    return {
        field
        for header in filter(None, headers)
        if (field := given.get(key(header)) or field_named(header) or _chips(header))
        or (field := field_of_set(header, setting))
    }


def field_of_set(header: str, setting: Setting) -> str | None:
    """`sets`, or for cash chips the field that the rest of the header names."""
    if not (found := chip_sets.in_header(header, setting.chip_sets)):
        return None
    part = field_named(found.rest) if found.rest else "chips"
    if part not in ("chips", *PARTS["inventory"], *PARTS["slips"]):
        return None
    return part if chip_sets.set_named(found.word, setting.chip_sets) == CASH_CHIPS else "sets"


def _chips(header: str) -> str | None:
    return f"chips.{chip}" if (chip := denomination(header)) else None


def is_whole(fields: set[str]) -> bool:
    """Whether a header with these fields can be paperwork's."""
    known = fields.intersection(FIELDS)
    # Titles may give the rest.
    if known == {"table", "amount"} or (known == {"amount"} and len(fields) >= 3):
        return True
    return (
        len(fields) >= 3 and len(known) >= 2 and bool(known.intersection(MONEY) or fields - known)
    )


def titles_of(sheet: FileSheet, file: str = "") -> list[str]:
    """The sheet's name, the file's, and what stands above the header."""
    return [sheet.name, file, *(plain(cell) for row in sheet.titles for cell in row)]


def title_words(sheet: FileSheet, file: str) -> set[str]:
    return {*re.findall("[a-z]{4,}", " ".join(titles_of(sheet, file)).lower())}


def fields_of(kind: Paper) -> tuple[str, ...]:
    if kind == "balances":
        return (*section("balances"), "patron")
    # Both copies of a slip name the cashier who wrote it, which says nothing of who lists it.
    common = _EVERYWHERE[:-1] if kind == "copies" else _EVERYWHERE
    return (*common, *_READ[kind], *PARTS[kind], *(("chip_set", "sets") if kind in BY_SET else ()))


def require_fields(kinds: list[Paper], line: int, setting: Setting) -> None:
    """Refuse a choice of column that would do nothing in any of the sheets."""
    known = [*dict.fromkeys(f for kind in kinds for f in (*fields_of(kind), "status"))]
    for field in setting.options.columns:
        if field.partition("#")[0] not in known:
            raise Unreadable(
                line,
                "paperwork of kind {kinds} has no field {name:quoted}",
                "use {fields}, or another <option kind>",
                field="column",
                kinds=Joined(" or ", [*dict.fromkeys(kinds)]),
                name=field,
                fields=[Message("<choice {name}>", name=name) for name in known],
            )


def set_in(text: str, kind: Paper, sets: chip_sets.Sets) -> tuple[str, str]:
    """The words for the set in a title or a cell such as `NN credits`, and those for any type.

    Where it says more than that, the first is all of it but its figures, so that it is asked about.
    """
    # A table or a date beside the set says nothing of it.
    figures = re.findall(r"[^\W_]*\d[^\W_]*", text)
    for figure in (figure for figure in figures if not chip_sets.set_named(figure, sets)):
        text = re.sub(rf"(?<![^\W_]){figure}(?![^\W_])", " ", text)
    word, rest = chip_sets.in_header(text, sets) or (text, "")
    gist = re.sub(r"\b(slips?|register|log|sheet|table|types?|cage|copies)\b", "", rest).strip()
    if not gist or type_named(gist, kind):
        return word, gist
    is_of_kind = {*gist.split()} <= {*types_of(kind), kind, "and"}
    return word if is_of_kind else " ".join(re.findall(r"[^\W_]+", text)), ""


def field_of(sheet: FileSheet, column: str) -> str | None:
    """By its header, unless its cells show otherwise, as under `Paid by` or `Currency`."""
    field = field_named(re.sub(r"#\d+$", "", sheet.headers[column]))
    cells = sheet.samples.get(column, [])
    is_tender = [key(plain(cell)) in meanings("tenders") for cell in cells]
    if field in (None, "by", "currency", "type") and sum(is_tender) * 2 > len(cells):
        return "tender"
    if field == "currency" and cells and all(map(amounts.readings, cells)):
        return "cash"
    if field == "foreign" and cells and not any(map(amounts.readings, cells)):
        return "foreign_currency"
    if column == "paidin" and any(map(amounts.readings, cells)):
        return "in"
    return field


def fits(sheet: FileSheet, column: str, field: str, kind: Paper) -> bool:
    """Whether a column's cells could be what its header says."""
    if not (cells := sheet.samples.get(column)):
        return True
    if field == "chip_set":
        return not all(map(denomination, map(plain, cells)))
    if field in WORDED:
        return any(word_for(field, cell, kind) for cell in cells)
    if field in _IDS:
        are_words = all(plain(c)[3:] and any(word_for(f, c, kind) for f in WORDED) for c in cells)
        return not (are_words or looks.are_times(cells) or looks.are_money(cells))
    return field not in MONEY or any(map(amounts.readings, cells))


def in_title(row: Iterable[Cell]) -> dict[str, Cell]:
    """What a title says, as in `Table: B1`, `Table B1`, or `Date` with the date beside it."""
    by_field: dict[str, Cell] = {}
    cells = [cell for cell in row if cell != ""]
    for cell, beside in pairwise([*cells, ""]):
        name, _, value = plain(cell).partition(":")
        if table := TABLE_IN_WORDS.fullmatch(name):
            name, value = "table", table[1]
        content = value.strip() or beside
        if (field := field_named(name)) in _FROM_TITLES and content and plain(content)[-1] != ":":
            by_field.setdefault(field, content)
    # A name is never taken for a patron's id.
    if not re.search(r"\d", plain(by_field.get("patron", ""))):
        by_field.pop("patron", None)
    return by_field
