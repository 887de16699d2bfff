"""Parses one record of JSON into a command, or says what is wrong with it."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import msgspec

from ledger.baccarat.wagers import house_rules
from ledger.days import Calendar
from ledger.errors import Refusal, shown
from ledger.events import Event, identify
from ledger.events.base import OWN_SOURCE
from ledger.money import Currency
from ledger.records import RECORD_TYPES, AnyRecord
from ledger.records.base import Record, TableRules, text
from ledger.records.hands import HandRow

_decode = msgspec.json.Decoder(AnyRecord).decode
_decode_hand = msgspec.json.Decoder(HandRow).decode
_UNREADABLE = (ValueError, TypeError, ArithmeticError, RecursionError)
_DEFAULT_RULES = house_rules()
Text = bytes | str | Mapping[str, Any]


class Parser:
    """Reads records in one property's time zone and currency."""

    def __init__(self, calendar: Calendar, currency: Currency) -> None:
        self.calendar = calendar
        self.currency = currency

    def record(self, line: Text, source: str = "") -> Event:
        """The command in a record. `source` stands in if the record names none."""
        try:
            record: Record = _decode(line if isinstance(line, bytes) else _json(line))
        except _UNREADABLE as error:
            raise _refusal(error, line, None) from None
        if record.source is None:
            record.source = source
        command = record.command(self.currency)
        command.by = text(record.by)
        return self._identified(command, record)

    def hand(self, line: Text, source: str = "") -> Event:
        """The command in a row of a hand history."""
        try:
            row = _decode_hand(line if isinstance(line, bytes) else _json(line))
        except _UNREADABLE as error:
            raise _refusal(error, line, HandRow) from None
        if row.source is None:
            row.source = source
        command = row.command(self.currency)
        self._identified(command, row)
        # These come from the importer's options, so they are no part of the row's fingerprint.
        command.decks = row.decks if command.shoe else None
        command.rules = row.rules.filled_in(self.currency) if row.rules else _DEFAULT_RULES
        return command

    def _identified(self, command: Event, record: Record | HandRow) -> Event:
        if record.source == OWN_SOURCE:
            raise Refusal("bad-record", f"source {OWN_SOURCE!r} is the ledger's own; use another")
        day = None
        if record.at is not None:
            command.at, day = self.calendar.resolve(record.at)
        table = text(record.table) or ""
        command.table = "" if isinstance(record, HandRow) and record.table_assumed else table
        identify(command, str(record.id), record.source or "", day)
        command.table = table
        return command


def _json(line: Text) -> bytes:
    if isinstance(line, Mapping):
        return msgspec.json.encode(dict(line))
    return line.encode() if isinstance(line, str) else msgspec.json.encode(line)


def _refusal(error: Exception, line: Text, kind: type[msgspec.Struct] | None) -> Refusal:
    """Put the decoder's complaint in the record's own terms, with what would have been right."""
    complaint = str(error)[:300]
    try:
        fields = msgspec.json.decode(line if isinstance(line, bytes) else _json(line))
    except _UNREADABLE:
        return Refusal("bad-record", f"not JSON ({complaint}); write one JSON object a line")
    if not isinstance(fields, dict):
        return Refusal("bad-record", "a record is a JSON object with `id`, `type` and `at`")
    kind = kind or RECORD_TYPES.get(str(fields.get("type")))
    if kind is None:
        wrong = f"type {shown(fields['type'])} is unknown" if "type" in fields else "no `type`"
        return Refusal("bad-record", f"{wrong}; {_choose(fields.get('type'), [*RECORD_TYPES])}")
    names = [field.name for field in msgspec.structs.fields(kind)]
    if found := re.fullmatch("Object contains unknown field `([^`]*)`", complaint):
        complaint = f"field {shown(found[1])} is unknown; {_choose(found[1], names)}"
    elif found := re.fullmatch("Object missing required field (`.*`)", complaint):
        complaint = f"{found[1]} is missing; add it"
    elif found := re.fullmatch(r"(.*) - at `(?:key` in `)?\$\.(\w+)(.*)`", complaint, re.DOTALL):
        in_rules = found[2] == "rules" and found[3][1:] in TableRules.__struct_fields__
        wanted = _wanted(TableRules, found[3][1:]) if in_rules else _wanted(kind, found[2])
        complaint = f"`{found[2]}{found[3]}`: {found[1]}; {wanted or 'mend the value'}"
    return Refusal("bad-record", complaint)


def _wanted(kind: type[msgspec.Struct], name: str) -> str:
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    info = msgspec.inspect.type_info(types.get(name, str))
    for option in getattr(info, "types", (info,)):
        if isinstance(option, msgspec.inspect.LiteralType):
            return "use one of " + ", ".join(map(str, option.values))
        if examples := (getattr(option, "extra_json_schema", None) or {}).get("examples"):
            return f"write it like {examples[0]}"
    return ""


def _choose(word: object, choices: list[str]) -> str:
    near = get_close_matches(str(word)[:60], choices, 1)
    return f"did you mean `{near[0]}`?" if near else "use one of " + ", ".join(choices)
