"""Reads a table log that was kept in a spreadsheet, with a column for each field."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from cli.readers.errors import Unreadable
from cli.readers.reading import Reading
from cli.readers.values import cards, wagers
from cli.readers.values.amounts import AmountColumns, readings
from cli.readers.values.cells import (
    Cell,
    FileRow,
    FileSheet,
    encode,
    is_nothing,
    is_total,
    key,
    label,
    plain,
)
from cli.readers.values.time_columns import RESTATED, TimeColumns
from ledger.errors import BadRecord, Refusal, shown
from ledger.events.cash import SLIP_ROLES
from ledger.importing.line import Line
from ledger.records import RECORD_TYPES
from ledger.records.base import TableRules

_TYPES = {key(name): name for name in RECORD_TYPES}
_GROUP = re.compile(r"(signed|signers|chips|rules|of|bet|request)[._: ]+(.+)", re.IGNORECASE)
_TRUTH = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_OTHER_NAMES = {"time": "at", "timestamp": "at", "datetime": "at", "recordtype": "type"}
_REMARKS = {word + s for word in ("note", "remark", "comment", "memo") for s in ("", "s")}
_exact_json = msgspec.json.Decoder(float_hook=Decimal).decode
Kinds = tuple[inspect.Type, ...]


@cache
def _fields_of(struct: type) -> dict[str, Kinds]:
    """The types that each field of a record can have, taken from the record's class."""

    def options(kind: inspect.Type) -> Kinds:
        if isinstance(kind, inspect.UnionType):
            return tuple(option for member in kind.types for option in options(member))
        return options(kind.type) if isinstance(kind, inspect.Metadata) else (kind,)

    fields = getattr(inspect.type_info(struct), "fields", ())
    return {field.name: options(field.type) for field in fields}


@cache
def _known() -> dict[str, str]:
    names = [name for kind in RECORD_TYPES.values() for name in _fields_of(kind)]
    return {key(name): name for name in (*names, *SLIP_ROLES, "type", "date")} | _OTHER_NAMES


def record_type(cell: Cell) -> str | None:
    return _TYPES.get(key(cell)) if isinstance(cell, str) else None


def table_log(sheet: FileSheet, reading: Reading) -> Iterator[Line]:
    reader = _TableLog(sheet, reading)
    reader.survey()
    for row in sheet.rows():
        if reader.is_footer(row):
            reading.skipped["totals"] += 1
            continue
        try:
            yield Line(row.line, encode(reader.record(row)))
        except Refusal as refusal:
            yield Line(row.line, encode(reader.fields(row)), False, refusal.with_traceback(None))


class _TableLog:
    def __init__(self, sheet: FileSheet, reading: Reading) -> None:
        self.sheet, self.reading = sheet, reading
        given = reading.options.columns
        self.columns = {sheet.find(header): field for field, header in given.items() if header}
        ignored = {*map(key, reading.options.ignore), *(key(f) for f in given if not given[f])}
        ignored |= _REMARKS
        self.unknown = set()
        for column, header in sheet.headers.items():
            if column not in self.columns and column not in ignored:
                field = _field_named(header, reading.currency.code)
                if field and field not in self.columns.values():
                    self.columns[column] = field
                else:
                    self.unknown.add(column)
        self.names = {field: sheet.headers[column] for column, field in self.columns.items()}
        self.amounts, self.times = AmountColumns(reading), TimeColumns(reading, self.names)
        reading.how["columns"] = self.names
        reading.how["ignored"] = [n for c, n in sheet.headers.items() if c not in self.columns]

    def fields(self, row: FileRow) -> dict[str, Cell]:
        cells = row.cells.items()
        return {
            self.columns[c]: cell for c, cell in cells if c in self.columns and not is_nothing(cell)
        }

    def is_footer(self, row: FileRow) -> bool:
        return is_total(row) and not record_type(self.fields(row).get("type", ""))

    def survey(self) -> None:
        for row in self.sheet.rows():
            if row.fault or self.is_footer(row):
                continue
            # The table log refuses an unknown field, so that a typo cannot pass unseen.
            for column in sorted(self.unknown & row.cells.keys()):
                header = shown(self.sheet.headers[column])
                raise Unreadable(
                    self.sheet.line,
                    f"column {header} is no field of a record, or repeats one; rename it, give "
                    f"--column FIELD={header}, or leave it out with --ignore {header}",
                )
            cells = self.fields(row)
            self.times.see(row.line, cells)
            kinds = self._kinds(cells)
            for field, cell in cells.items():
                if _is_money(field, kinds.get(field, ())):
                    self.amounts.see(row.line, self.names[field], cell)
        self.amounts.settle()
        self.times.settle()

    def record(self, row: FileRow) -> dict[str, Any]:
        if row.fault:
            raise BadRecord("unreadable-row", row.fault)
        cells = self.fields(row)
        kinds = self._kinds(cells)
        record: dict[str, Any] = {}
        if self.reading.options.table and "table" in kinds:
            record["table"] = self.reading.options.table
        for field, cell in cells.items():
            if field not in ("at", "date"):
                if field in SLIP_ROLES and "signed" in kinds:
                    field = f"signed.{field}"
                value = self._value(field, cell, kinds.get(field, ()))
                group, _, member = field.partition(".")
                if member and group in cells:
                    raise BadRecord(
                        "conflicting-values", f"`{group}` is given whole and in parts; keep one"
                    )
                if member:
                    record.setdefault(group, {})[member] = value
                else:
                    record[field] = value
        if "at" in cells or "date" in cells:
            record["at"], _ = self.times.read(row.line, cells)
        return record

    def _kinds(self, cells: dict[str, Cell]) -> dict[str, Kinds]:
        name = record_type(cells.get("type", ""))
        return _with_rules(RECORD_TYPES[name]) if name else {}

    def _value(self, field: str, cell: Cell, kinds: Kinds) -> object:
        """The cell as its field's type. What will not convert is left for the ledger to refuse."""
        text, types = plain(cell), set(map(type, kinds))
        if field in ("type", "on", "winner"):
            read = {"type": record_type, "on": wagers.wager, "winner": wagers.winner}[field]
            return read(cell) or text
        if field == "day":
            return str(self.times.written(field, cell))
        if field in RESTATED:
            return self.times.restated(field, cell)
        if field == "rules.commission":
            rate = text.replace(",", ".")
            return Decimal(rate[:-1]) / 100 if re.fullmatch(r"\d+(\.\d+)? ?%", rate) else rate
        if _is_money(field, kinds):
            return self.amounts.read(self.names[field], cell)
        if inspect.ListType in types:
            # A commitment is the hash of the shuffler's own spelling of `order`.
            if field == "order" and not text.startswith("["):
                return re.split(r"[\s,]+", text)
            if field != "order":
                return cards.hand(cell, self.reading.options.date_hands)
        if text[0] in "{[" and types & {inspect.DictType, inspect.StructType, inspect.ListType}:
            with suppress(ValueError, ArithmeticError, RecursionError):
                return msgspec.Raw(str(cell)) if _exact_json(str(cell)) else None
        if inspect.BoolType in types:
            return _TRUTH.get(key(text), text)
        for kind in kinds:
            if isinstance(kind, inspect.LiteralType):
                choices = {key(str(choice)): choice for choice in kind.values}
                choices |= {"cheque": "check"} if "check" in choices else {}
                return choices.get(key(label(cell, field) or ""), text)
        if field.startswith("chips.") or types - {inspect.NoneType} == {inspect.IntType}:
            return _whole(cell)
        return cards.card(cell) if field == "card" else label(cell, field)


@cache
def _with_rules(kind: type) -> dict[str, Kinds]:
    rules = _fields_of(TableRules)
    return _fields_of(kind) | {f"rules.{name}": kinds for name, kinds in rules.items()}


def _is_money(field: str, kinds: Kinds) -> bool:
    return field != "rules.commission" and any(isinstance(k, inspect.DecimalType) for k in kinds)


def _field_named(header: str, currency: str) -> str | None:
    if field := _known().get(key(header)) or _known().get(key(header).removesuffix(key(currency))):
        return field
    if not (found := _GROUP.fullmatch(header)):
        return None
    group, member = found[1].lower(), found[2].lower()
    if group == "rules":
        member = {key(name): name for name in _fields_of(TableRules)}.get(key(member), member)
    return f"{group}.{member.lstrip('$')}"


def _whole(cell: Cell) -> int | str:
    """`12`, `12.0` and `1,200` each have only one reading that is a whole number."""
    wholes = {value for value in readings(cell).values() if value.isdigit()}
    return int(wholes.pop()) if len(wholes) == 1 else plain(cell)
