"""Parses one record of JSON into a command, or says what is wrong with it."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger.baccarat.wagers import house_rules
from ledger.commands import Command, Proposal, fingerprint
from ledger.days import Calendar
from ledger.errors import BadRecord, Refusal, shown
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

    def record(self, line: Text, source: str, sender: str) -> Command[Proposal]:
        """Parse a record of the table log. `source` stands in if the record names none."""
        try:
            record: Record = _decode(line if isinstance(line, bytes) else _json(line))
        except _UNREADABLE as error:
            raise _refusal(error, line, None) from None
        if record.source is None:
            record.source = source
        proposal, by = record.proposal(self.currency), text(record.by)
        _require_outside(record.source)
        at, day = self.calendar.resolve(record.at)
        table = text(record.table) or ""
        stated = fingerprint(proposal, at, by, table)
        return Command(proposal, at, day, by, table, str(record.id), record.source, sender, stated)

    def hand(self, line: Text, source: str, sender: str) -> Command[Proposal]:
        """Parse a row of a hand history."""
        try:
            row = _decode_hand(line if isinstance(line, bytes) else _json(line))
        except _UNREADABLE as error:
            raise _refusal(error, line, HandRow) from None
        if row.source is None:
            row.source = source
        proposal = row.proposal(self.currency)
        _require_outside(row.source)
        at, day = (None, None) if row.at is None else self.calendar.resolve(row.at)
        table = text(row.table) or ""
        stated = fingerprint(proposal, at, None, "" if row.table_assumed else table)
        # These come from the importer's options, so they are no part of the row's fingerprint.
        proposal = replace(
            proposal,
            decks=row.decks if proposal.shoe else None,
            rules=row.rules.filled_in(self.currency) if row.rules else _DEFAULT_RULES,
        )
        return Command(proposal, at, day, None, table, str(row.id), row.source, sender, stated)


def _require_outside(source: str) -> None:
    if source == OWN_SOURCE:
        raise BadRecord("bad-value", f"source {OWN_SOURCE!r} is the ledger's own; use another")


def _json(line: Text) -> bytes:
    if isinstance(line, Mapping):
        return msgspec.json.encode(dict(line))
    return line.encode() if isinstance(line, str) else msgspec.json.encode(line)


def _refusal(error: Exception, line: Text, kind: type[msgspec.Struct] | None) -> Refusal:
    """Turn the decoder's error into a refusal that names the field and suggests a remedy."""
    complaint = str(error)[:300]
    try:
        fields = msgspec.json.decode(line if isinstance(line, bytes) else _json(line))
    except _UNREADABLE:
        return BadRecord("not-json", f"not JSON ({complaint}); write one JSON object a line")
    if not isinstance(fields, dict):
        return BadRecord("not-json", "a record is a JSON object with `id`, `type` and `at`")
    kind = kind or RECORD_TYPES.get(str(fields.get("type")))
    if kind is None:
        wrong = f"type {shown(fields['type'])} is unknown" if "type" in fields else "no `type`"
        return BadRecord(
            "unknown-type", f"{wrong}; {_choose(fields.get('type'), sorted(RECORD_TYPES))}"
        )
    names = [field.name for field in msgspec.structs.fields(kind)]
    # msgspec says what is wrong only in words, so they are read here, once, to find the cause.
    if found := re.fullmatch("Object contains unknown field `([^`]*)`", complaint):
        return BadRecord(
            "unknown-field", f"field {shown(found[1])} is unknown; {_choose(found[1], names)}"
        )
    if found := re.fullmatch("Object missing required field (`.*`)", complaint):
        return BadRecord("missing-field", f"{found[1]} is missing; add it")
    if found := re.fullmatch(r"(.*) - at `(?:key` in `)?\$\.(\w+)(.*)`", complaint, re.DOTALL):
        in_rules = found[2] == "rules" and found[3][1:] in TableRules.__struct_fields__
        wanted = _wanted(TableRules, found[3][1:]) if in_rules else _wanted(kind, found[2])
        complaint = f"`{found[2]}{found[3]}`: {found[1]}; {wanted or 'mend the value'}"
    return BadRecord("bad-value", complaint)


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
