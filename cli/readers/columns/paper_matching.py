"""Matches the columns of a sheet of paperwork to fields."""

import re
from collections.abc import Collection
from decimal import Decimal
from pathlib import PurePath

from cli.readers.columns import chip_sets, looks
from cli.readers.columns.paper import (
    BY_SET,
    FOREIGN_CASH,
    FRONT_MONEY,
    MONEY,
    PARTS,
    SEVERAL,
    TABLE_IN_WORDS,
    TENDERS,
    WORDED,
    PaperColumns,
    field_named,
    field_of,
    field_of_set,
    fields_of,
    fits,
    in_title,
    last_resort,
    set_in,
    title_words,
    titles_of,
    type_named,
    types_of,
    word_for,
)
from cli.readers.formats.cells import Cell, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.spellings import section
from cli.readers.values.denominations import denomination, stated_as
from ledger.events.chip_sets import CASH_CHIPS

_TABLE_ALONE = re.compile(r"[A-Z]{1,4}-?\d{1,4}")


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
    name = TABLE_IN_WORDS.fullmatch(sheet.name) or _TABLE_ALONE.fullmatch(sheet.name)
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
        if (field := field_of_set(header, setting))
    }
    of_chips = [c for c in holds if looks.header_words(headers[c]) & {"chip", "chips"}]
    naming = [c for c in of_chips if _are_sets(sheet.samples.get(c, []), setting.chip_sets)]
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
