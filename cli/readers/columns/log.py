"""Matches the columns of a table log in a spreadsheet to the fields of records."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache

from msgspec import inspect

from cli.readers.columns import looks
from cli.readers.columns.chip_sets import set_named
from cli.readers.columns.unread import Doubt
from cli.readers.formats.cells import Cell, FileSheet, key
from cli.readers.options import Setting
from cli.readers.spellings import meanings, section
from cli.readers.values.denominations import denomination
from ledger.events.cash import SLIP_ROLES
from ledger.parsing.record_types import RECORD_TYPES
from ledger.records.base import TableRules

_TYPES = {key(name): name for name in RECORD_TYPES}
_GROUP = re.compile(r"(signed|signers|rules|of|bet|request|sets)[._: ]+(.+)", re.IGNORECASE)
_USUAL = ("id", "at", "table", "amount", "patron")
Kinds = tuple[inspect.Type, ...]


def record_type(cell: Cell) -> str | None:
    return _TYPES.get(key(cell)) if isinstance(cell, str) else None


def type_column(setting: Setting) -> str:
    return key(setting.options.columns.get("type", "type"))


@cache
def fields_of(struct: type) -> dict[str, Kinds]:
    """The types that each field of a record can have, taken from the record's class."""

    def options(kind: inspect.Type) -> Kinds:
        if isinstance(kind, inspect.UnionType):
            return tuple(option for member in kind.types for option in options(member))
        return options(kind.type) if isinstance(kind, inspect.Metadata) else (kind,)

    info = inspect.type_info(struct)
    fields = info.fields if isinstance(info, inspect.StructType) else ()
    return {field.name: options(field.type) for field in fields}


@cache
def _known() -> dict[str, str]:
    names = [name for kind in RECORD_TYPES.values() for name in fields_of(kind)]
    by_key = {key(name): name for name in (*names, *SLIP_ROLES, "type", "date")}
    papers = {word: field for word, field in meanings("paper").items() if field in by_key.values()}
    return papers | meanings("log") | by_key


def _field_named(header: str, setting: Setting) -> str | None:
    currency = setting.currency.code
    if field := _known().get(key(header)) or _known().get(key(header).removesuffix(key(currency))):
        return field
    if chip := denomination(header):
        return f"chips.{chip}"
    if not (match := _GROUP.fullmatch(header)):
        return None
    group, member = match[1].lower(), match[2].lower()
    if group == "sets":
        member = set_named(match[2], setting.chip_sets) or match[2]
    if group == "rules":
        member = {key(name): name for name in fields_of(TableRules)}.get(key(member), member)
    return f"{group}.{member}"


def assign(sheet: FileSheet, setting: Setting) -> tuple[dict[str, str], list[str]]:
    """The column of each field, and the columns that are no field and were not left out."""
    given = setting.options.columns
    columns = {field: sheet.find(header) for field, header in given.items() if header}
    ignored = {*map(key, setting.options.ignore), *(key(f) for f in given if not given[f])}
    ignored |= {*section("cells")["remarks"], *columns.values()}
    columns.pop("status", None)
    unknown = []
    # A field's own name goes before its other names.
    for column in sorted(sheet.headers, key=lambda column: key(_known().get(column, "")) != column):
        field = _field_named(sheet.headers[column], setting)
        if column in ignored or field in given:
            continue
        if not field or columns.setdefault(field, column) != column:
            unknown.append(column)
    order = [*sheet.headers]
    return dict(sorted(columns.items(), key=lambda item: order.index(item[1]))), unknown


def doubt_of(sheet: FileSheet, column: str, read: Collection[str], setting: Setting) -> Doubt:
    """A log has no harmless column but remarks, so that a mistyped header cannot pass unseen."""
    header = sheet.headers[column]
    near = [_known()[name] for name in get_close_matches(key(header), _known(), 3, 0.75)]
    near += sorted(looks.hints(header) & {"patron", "table", "status"})
    fields = [field for field in near if field not in read]
    likely = _field_named(header.partition("#")[0], setting) or next(iter(fields), None)
    return Doubt(likely, [*fields, *(field for field in _USUAL if field not in read)])


def fields() -> tuple[str, ...]:
    return (*sorted({*_known().values(), "status"}),)
