"""Reads a table log that was kept in a spreadsheet, with a column for each field."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from cli.readers.columns import log
from cli.readers.columns.chip_sets import set_named
from cli.readers.columns.log import Kinds, fields_of, record_type
from cli.readers.columns.statuses import StatusColumns
from cli.readers.columns.units import require_own_currency
from cli.readers.columns.unread import Doubt, account_for_columns
from cli.readers.formats.cells import (
    Cell,
    Fields,
    FileRow,
    FileSheet,
    encode,
    is_nothing,
    key,
    plain,
)
from cli.readers.options import Setting
from cli.readers.records.lines import SheetLine
from cli.readers.records.row_questions import RowQuestions
from cli.readers.remarks import Caution, Fact, Remark, Skipped
from cli.readers.spellings import meanings, section
from cli.readers.values import amounts, cards, words
from cli.readers.values.denominations import DenominationColumns, larger_reading
from cli.readers.values.labels import is_total, label
from cli.readers.values.time_columns import RESTATED, TimeColumns
from ledger.acting.reading import names_in
from ledger.errors import BadRecord, Refusal
from ledger.events.cash import SLIP_ROLES
from ledger.importing.line import Line
from ledger.messages import Message
from ledger.parsing.record_types import RECORD_TYPES
from ledger.records.base import TableRules

_exact_json = msgspec.json.Decoder(float_hook=Decimal).decode
_RATES = "rules.commission", "rate"
_CLOCK = re.compile(r"[T\s]+\S+[:.]\S.*")


def table_log(sheet: FileSheet, setting: Setting) -> Iterator[Line | Remark]:
    reader = _TableLog(sheet, setting)
    yield from reader.survey()
    for row in sheet.rows():
        if reader.is_footer(row):
            yield Skipped("totals")
            continue
        row_status = reader.statuses.of(row)
        if is_void := row_status.status == "cancelled":
            warning = Message(
                "a row was not recorded, for {says}", says=reader.statuses.quoted(row_status)
            )
            yield Skipped("cancelled")
            yield Caution(row.line, "cancelled", warning, field="status")
        elif is_void := reader.questions.skips_struck(row.line) or (
            row_status.status == "pending"
            and reader.questions.skips_remarked(row.line, reader.statuses.quoted(row_status))
        ):
            yield Skipped("void")
        try:
            yield from reader.lines(row, is_void)
        except Refusal as refusal:
            if not is_void:
                text, legible = encode(reader.fields(row)), encode(reader.legible(row))
                yield Line(row.line, text, False, refusal.with_traceback(None), legible=legible)
    yield from (
        *reader.statuses.words.remarks(),
        *reader.times.questions,
        *reader.questions.asked(),
    )


class _TableLog:
    def __init__(self, sheet: FileSheet, setting: Setting) -> None:
        self.sheet, self.setting = sheet, setting
        self.columns, unknown = log.assign(sheet, setting)
        self.statuses = StatusColumns(sheet, unknown, setting.options)
        self.unknown = {*unknown} - {*self.statuses.columns}
        self.questions = RowQuestions(sheet, setting)
        # A gaming date places the row's time. A record takes it as its `day` only if it needs one.
        dated = next(filter(None, map(self.columns.get, ("date", "day"))), "")
        is_only_time = "day" in setting.options.columns and self.columns.keys().isdisjoint(
            {"at", "date"}
        )
        self.has_gaming_date = dated in section("paper")["day"] or is_only_time
        if self.has_gaming_date and "day" not in self.columns:
            self.columns["day"] = self.columns.pop("date")
        self.names = {field: sheet.headers[column] for field, column in self.columns.items()}
        self.chips = {
            field: chip
            for field in self.columns
            if field.startswith("chips.") and (chip := larger_reading(field[6:]))
        }
        headers = {chip: self.names[field] for field, chip in self.chips.items()}
        self.denominations = DenominationColumns(setting, headers)
        self.amounts, self.times = amounts.AmountColumns(setting), TimeColumns(setting, self.names)

    def fields(self, row: FileRow) -> dict[str, Cell]:
        return {f: cell for f, cell in row.fields(self.columns).items() if not is_nothing(cell)}

    def is_footer(self, row: FileRow) -> bool:
        return is_total(row) and not record_type(row.cells.get(self.columns.get("type", ""), ""))

    def survey(self) -> Iterator[Remark]:
        sheet, money = (
            self.sheet,
            [c for f, c in self.columns.items() if f in ("amount", *self.chips)],
        )
        yield Fact("columns", self.names)
        require_own_currency(
            sheet, [*money, *self.unknown & {*sheet.samples}], self.setting.currency
        )
        for row in sheet.rows():
            if row.fault or self.is_footer(row):
                continue
            sheet.sample_if_new(row)
            cells = self.fields(row)
            self.times.see(row.line, cells)
            kinds = self._kinds(cells)
            for field, cell in cells.items():
                if _is_money(field, kinds.get(field, ())):
                    self.amounts.see(row.line, self.names[field], cell)
            if chips := self._chips(cells):
                self.denominations.see(row.line, chips, cells.get("amount"))
        read = {column: field for field, column in self.columns.items()}
        read |= dict.fromkeys(self.statuses.columns, "status")
        yield from account_for_columns(sheet, self.setting, read, self._doubt)
        yield from self.amounts.settle()
        yield from self.times.settle()
        yield from self.denominations.settle() if self.chips else ()

    def _doubt(self, column: str) -> Doubt | None:
        if column not in self.unknown:
            return None
        return log.doubt_of(self.sheet, column, self.columns, self.setting)

    def lines(self, row: FileRow, is_void: bool) -> Iterator[Line | Remark]:
        if row.fault:
            raise row.fault
        cells = self.fields(row)
        if currency := cells.pop("currency", None):
            amounts.require_own_code(currency, self.setting.currency)
        at, _, caution = self.times.read(row.line, cells)
        if caution and cells.keys() & {"at", "date"}:
            yield caution
        if not is_void and self.questions.skips_future(row.line, at, plain(cells.get("id", ""))):
            yield Skipped("as answered")
            return
        timed = {"at": at} if cells.keys() & {"at", "date"} or self.has_gaming_date else {}
        yield SheetLine(row.line, encode(self._record(row.line, cells) | timed), is_void=is_void)

    def legible(self, row: FileRow) -> dict[str, object]:
        """As much as can be read of a refused row's name and place."""
        cells, known = self.fields(row), dict[str, object](table=self.setting.options.table)
        kinds = self._kinds(cells)
        for field in cells.keys() & {"id", "source", "type", "table", "round", "day", "amount"}:
            with suppress(Refusal):
                known[field] = self._value(field, cells[field], kinds.get(field, ()))
        with suppress(Refusal):
            known["at"] = self.times.read_aside(row.line, cells)
        if known.keys().isdisjoint({"at", "day"}) and (dated := cells.keys() & {"at", "date"}):
            with suppress(Refusal):
                field = max(dated)
                known["day"] = str(self.times.written(field, _CLOCK.sub("", plain(cells[field]))))
        return known

    def _record(self, line: int, cells: Fields) -> dict[str, Any]:
        kinds = self._kinds(cells)
        record: dict[str, Any] = {}
        if self.setting.options.table and "table" in kinds:
            record["table"] = self.setting.options.table
        needs_day = not self.has_gaming_date or record_type(cells.get("type", "")) in _NEED_A_DAY
        for field, cell in cells.items():
            if field in ("at", "date", *self.chips) or (field == "day" and not needs_day):
                continue
            if field in SLIP_ROLES and "signed" in kinds:
                field = f"signed.{field}"
            if field in RESTATED:
                record[field] = self.times.restated(line, field, cell)
                continue
            value = self._value(field, cell, kinds.get(field, ()))
            group, _, member = field.partition(".")
            if member:
                _require_parts_alone(group, cells)
                record.setdefault(group, {})[member] = value
            else:
                record[field] = value
        if chips := self._chips(cells):
            _require_parts_alone("chips", cells)
            record["chips"] = self.denominations.pieces(chips)
        return record

    def _chips(self, cells: Fields) -> dict[Decimal, Cell]:
        return {chip: cells[field] for field, chip in self.chips.items() if field in cells}

    def _kinds(self, cells: Fields) -> dict[str, Kinds]:
        name = record_type(cells.get("type", ""))
        return _with_rules(RECORD_TYPES[name]) if name else {}

    def _value(self, field: str, cell: Cell, kinds: Kinds) -> object:
        """The cell as its field's type. What will not convert is left for the ledger to refuse."""
        text, types = plain(cell), set(map(type, kinds))
        if field in ("type", "on", "winner"):
            read = {"type": record_type, "on": words.wager, "winner": words.winner}[field]
            return read(cell) or text
        if field == "day":
            return str(self.times.written(field, cell))
        if field == "chip_set":
            return set_named(text, self.setting.chip_sets) or text
        if field in _RATES:
            rate = text.replace(",", ".")
            return Decimal(rate[:-1]) / 100 if re.fullmatch(r"\d+(\.\d+)? ?%", rate) else rate
        if _is_money(field, kinds):
            return self.amounts.read(field, self.names[field], cell)
        if field in _LISTS and inspect.ListType in types:
            if not text.startswith("["):
                return _LISTS[field](str(cell))
        elif inspect.ListType in types:
            # A commitment is the hash of the shuffler's own spelling of `order`.
            if field == "order" and not text.startswith("["):
                return re.split(r"[\s,]+", text)
            if field != "order":
                return cards.hand(cell, self.setting.options.date_hands)
        if text[0] in "{[" and types & {inspect.DictType, inspect.StructType, inspect.ListType}:
            with suppress(ValueError, ArithmeticError, RecursionError):
                return msgspec.Raw(str(cell)) if _exact_json(str(cell)) else None
        if inspect.BoolType in types:
            return text if (flag := words.truth(cell)) is None else flag
        for kind in kinds:
            if isinstance(kind, inspect.LiteralType):
                word = key(label(cell, field) or "")
                choices = {key(str(choice)): choice for choice in kind.values}
                return choices.get(word) or choices.get(meanings("tenders").get(word, ""), text)
        if types - {inspect.NoneType} == {inspect.IntType}:
            return _whole(cell)
        return cards.card(cell) if field == "card" else label(cell, field)


_LISTS: dict[str, Callable[[str], list[str]]] = {
    **dict.fromkeys(("shifts", "also", "players"), names_in),
    **dict.fromkeys(("accounts", "tax_rates", "currencies"), str.splitlines),
}
"""How to split each list that is not of cards."""
_NEED_A_DAY = {
    name
    for name, kind in RECORD_TYPES.items()
    if any(field.name == "day" and field.required for field in msgspec.structs.fields(kind))
}


@cache
def _with_rules(kind: type) -> dict[str, Kinds]:
    rules = fields_of(TableRules)
    return fields_of(kind) | {f"rules.{name}": kinds for name, kinds in rules.items()}


def _is_money(field: str, kinds: Kinds) -> bool:
    is_decimal = any(isinstance(kind, inspect.DecimalType) for kind in kinds)
    return (is_decimal and field not in _RATES) or field.startswith("sets.")


def _require_parts_alone(group: str, cells: Fields) -> None:
    if group in cells:
        raise BadRecord(
            "conflicting-values",
            "<field {name}> is given whole and in parts",
            "keep one",
            field=group,
            name=group,
        )


def _whole(cell: Cell) -> int | str:
    """`12`, `12.0` and `1,200` each have only one reading that is a whole number."""
    wholes = {value for value in amounts.readings(cell).values() if value.isdigit()}
    return int(wholes.pop()) if len(wholes) == 1 else plain(cell)
