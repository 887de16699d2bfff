"""Matches the columns of a sheet of paperwork to fields."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple, get_args

from cli.readers.columns import chip_sets, looks
from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Cell, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.spellings import meanings, section
from cli.readers.values import amounts
from cli.readers.values.denominations import denomination, stated_as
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
_TABLE = re.compile(r"(?i:table) +(\w*\d[-\w]*)")
_TABLE_ALONE = re.compile(r"[A-Z]{1,4}-?\d{1,4}")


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
        or (field := _field_of_set(header, setting))
    }


def _field_of_set(header: str, setting: Setting) -> str | None:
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


def assign(sheet: FileSheet, kind: Paper, setting: Setting, file: str) -> PaperColumns:
    given, read = setting.options.columns, fields_of(kind)
    columns = {
        field.replace("#", "."): sheet.find(header)
        for field, header in given.items()
        if header and field.partition("#")[0] in read
    }
    taken = {*map(sheet.named, (*filter(None, given.values()), *setting.options.ignore))}
    free = {column: header for column, header in sheet.headers.items() if column not in taken}
    holds = _by_header(sheet, kind, free)
    holds |= _by_chip_set(sheet, kind, holds, setting)
    wanted = [f for f in read if f not in given or (f in SEVERAL and given[f])]
    for field in wanted:
        names = section("paper")[field]
        candidates = [c for c in free if holds[c] == field and fits(sheet, c, field, kind)]
        # A column that says nothing gives way to one that does.
        candidates.sort(key=lambda c: (c not in sheet.samples, [*names, c].index(c)))
        for column in candidates if field in SEVERAL else candidates[:1]:
            columns[f"{field}.{column}" if field in columns else field] = column
    for field in wanted:
        spare = [column for column in free if column not in columns.values()]
        if columns.get(field) not in sheet.samples:
            # A column under the field's own header is taken last: its cells are then asked about.
            named_so = [c for c in spare if holds[c] == field and field in (*MONEY, *WORDED)]
            named_so = [c for c in named_so if not _are_figures(sheet.samples.get(c, []))]
            stand_ins = [c for c in spare if _stands_in(sheet, c, field, kind, holds[c])]
            if candidates := stand_ins or (named_so if field not in columns else []):
                columns[field] = candidates[0]
    columns = {
        f: c for f, c in columns.items() if f in given or _is_usable(f, columns, sheet, kind)
    }
    if field_named(sheet.headers.get(columns.get("date", ""), "")) == "day":
        columns.setdefault("day", columns.pop("date"))
    chips: dict[Decimal, str] = {}
    for column in sorted(free, key=lambda column: stated_as(free[column]) == "values"):
        if (chip := denomination(free[column])) and column not in columns.values():
            chips.setdefault(chip, column)
    titles = {f: cell for row in sheet.titles[::-1] for f, cell in in_title(row).items()}
    name = _TABLE.fullmatch(sheet.name) or _TABLE_ALONE.fullmatch(sheet.name)
    if name and "table" in read and not setting.options.table:
        titles.setdefault("table", name[0].split()[-1])
    constants = {f: cell for f, cell in titles.items() if f not in columns}
    headers = " ".join(sheet.headers[columns[f]] for f in ("slip", "amount") if f in columns)
    for words in ({*headers.lower().split()}, title_words(sheet, ""), title_words(sheet, file)):
        types = {types_of(kind)[word] for word in words if word[3:] and word in types_of(kind)}
        if len(types) == 1 and "type" not in columns and kind in ("inventory", "slips", "copies"):
            constants.setdefault("type", types.pop())
    if kind == "markers" and _is_of_front_money(sheet, columns, file):
        constants["kind"] = "front money"
    if kind in BY_SET and columns.keys().isdisjoint({"chip_set", "sets"}):
        said = [" ".join(map(plain, row)) for row in sheet.titles[::-1]]
        for title in (*said, sheet.name, PurePath(file).stem):
            if chip_sets.names_other_set(title, setting.chip_sets):
                constants.setdefault("chip_set", set_in(title, kind, setting.chip_sets)[0])
    return PaperColumns(columns, dict(sorted(chips.items())), constants)


def set_in(text: str, kind: Paper, sets: chip_sets.Sets) -> tuple[str, str]:
    """The words for the set in a title or a cell such as `NN credits`, and those for any type.

    Where it says more than that, the first is all of it but its figures, so that it is asked about.
    """
    word, rest = chip_sets.in_header(text, sets) or (text, "")
    gist = re.sub(r"\b(slips?|register|log|sheet|table|types?)\b", "", rest).strip()
    if not gist or type_named(gist, kind):
        return word, gist
    is_of_kind = {*gist.split()} <= {*types_of(kind), kind, "and"}
    return word if is_of_kind else " ".join(re.findall(r"[^\W\d_]+", text)), ""


def _is_of_front_money(sheet: FileSheet, columns: dict[str, str], file: str) -> bool:
    """Whether a marker log is called so, and its rows do not give their own kinds."""
    called = [t for t in titles_of(sheet, file) if re.search(FRONT_MONEY, t, re.I)]
    is_mixed = any(re.search(r"credit|[\W_]and[\W_]|[&+]", title, re.I) for title in called)
    stated = {type_named(c, "markers") for c in sheet.samples.get(columns.get("type", ""), [])}
    return bool(called) and not (
        is_mixed or "kind" in columns or stated & {"credit", "front_money"}
    )


def _by_header(sheet: FileSheet, kind: Paper, free: Collection[str]) -> dict[str, str | None]:
    holds = {column: field_of(sheet, column) for column in free}
    for column, field in holds.items():
        if kind != "count" and field in ("foreign", "vouchers"):
            holds[column] = "other"
        elif kind == "goodwill" and (field == "other" or column.startswith("goodwill")):
            holds[column] = "amount"
        elif (
            kind == "goodwill"
            and field is None
            and looks.has_word(sheet.headers[column], "remarks")
        ):
            holds[column] = "reason"
        elif kind == "copies" and column in ("number", "no", "slipormarkerno", "cagecopyno"):
            holds[column] = "slip"
    if "table" not in holds.values():
        holds |= {column: None for column in free if last_resort(sheet.headers[column]) == "table"}
    if kind in ("inventory", "slips", "copies") and not any(
        map(denomination, sheet.headers.values())
    ):
        has_total = sum(field == "amount" for field in holds.values()) > 1
        for column, field in holds.items():
            if "chip" in column and (field == "other" or (field == "amount" and has_total)):
                holds[column] = "chips"
    return holds


def _by_chip_set(
    sheet: FileSheet, kind: Paper, holds: dict[str, str | None], setting: Setting
) -> dict[str, str | None]:
    """What the columns hold whose headers have a word for a chip set."""
    headers = {column: sheet.headers[column] for column in holds}
    if kind not in BY_SET:
        # Rolling chips in a box are no free chips, whatever they are called.
        return {
            column: None
            for column, header in headers.items()
            if holds[column] == "promotional_chips"
            and setting.chip_sets.get(chip_sets.set_named(header, setting.chip_sets) or "")
            == "rolling"
        }
    fields = {
        column: field if fits(sheet, column, field, kind) else ""
        for column, header in headers.items()
        if (field := _field_of_set(header, setting))
    }
    naming = [c for c in holds if _are_sets(sheet.samples.get(c, []), setting.chip_sets)]
    named_by = dict.fromkeys(naming[: "chip_set" not in holds.values()], "chip_set")
    sets = [column for column in fields if fields[column] == "sets"]
    if not sets:
        return {**named_by}
    order, has_cash = [*sheet.headers], "chips" in {*fields.values(), *holds.values()}
    if not (has_cash or any(map(denomination, sheet.headers.values()))):
        # Nothing shows whether a sum includes the sets, but its name and its place.
        for column in (column for column in holds.keys() - fields if holds[column] == "amount"):
            after = {order.index(column) > order.index(other) for other in sets}
            is_total = "total" in looks.header_words(headers[column])
            fields[column] = "" if after != {is_total} else "amount" if is_total else "chips"
    return {column: field or None for column, field in fields.items()}


def _are_sets(cells: list[Cell], sets: chip_sets.Sets) -> bool:
    names = {chip_sets.set_named(plain(cell), sets) for cell in cells} if sets else set()
    return None not in names and bool(names - {CASH_CHIPS})


def _is_usable(field: str, columns: dict[str, str], sheet: FileSheet, kind: Paper) -> bool:
    """Whether a sum means what its header says, beside the other columns. If not, it is asked."""
    name, column = field.partition(".")[0], columns[field]
    is_wide = {"opener", "closer"} <= {*columns} and "type" not in columns
    if name == "amount":
        return not is_wide and (kind == "count" or "drop" not in column)
    if name in (*FOREIGN_CASH, "country"):
        return {"foreign_currency", "foreign_amount"} <= {*columns}
    if kind == "cage":
        is_split = "cash" in columns and columns.keys().isdisjoint({*PARTS[kind], "tender"})
        return name not in TENDERS or is_split
    if name == "markers" and kind != "count":
        # Only the chips can show whether the total includes the markers.
        return not is_wide and bool(
            "chips" in columns or any(map(denomination, sheet.headers.values()))
        )
    # Only a total shows that foreign money has been converted.
    if "foreign" in column:
        return bool(columns.keys() & {"amount", "rate"})
    return not (is_wide and name in ("other", "chips"))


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


def _stands_in(sheet: FileSheet, column: str, field: str, kind: Paper, holds: str | None) -> bool:
    """Whether a column's cells show that it holds a field, though its header does not."""
    header, cells = sheet.headers[column], sheet.samples.get(column, [])
    if field in WORDED and cells and holds in (None, *WORDED) and last_resort(header) != field:
        is_apart = key(header) in (*section("cells")["remarks"], *section("status")["columns"])
        return not is_apart and all(plain(c)[2:] and word_for(field, c, kind) for c in cells)
    if last_resort(header) != field:
        return False
    if field == "at":
        return looks.are_times(cells) and kind != "count"
    fit = [
        word_for(field, c, kind) if field == "type" else re.search(r"\d", plain(c)) for c in cells
    ]
    return sum(map(bool, fit)) * 2 > len(cells)


def _are_figures(cells: list[Cell]) -> bool:
    return looks.are_times(cells) or looks.are_money(cells) or looks.are_round(cells)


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
        if table := _TABLE.fullmatch(name):
            name, value = "table", table[1]
        content = value.strip() or beside
        if (field := field_named(name)) in _FROM_TITLES and content and plain(content)[-1] != ":":
            by_field.setdefault(field, content)
    # A name is never taken for a patron's id.
    if not re.search(r"\d", plain(by_field.get("patron", ""))):
        by_field.pop("patron", None)
    return by_field
