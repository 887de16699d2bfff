"""Parses one record of JSON into a command, or says what is wrong with it."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger.baccarat.wagers import house_rules
from ledger.errors import BadRecord, BadRecordCause, Refusal
from ledger.events.amendments import RecordCorrected
from ledger.events.base import OWN_SOURCE
from ledger.events.cash import CageCash
from ledger.messages import ByInterface, Message
from ledger.parsing.record_types import RECORD_TYPES, AnyRecord
from ledger.records.asking import Field, Kind, fields_of
from ledger.records.base import Record, text
from ledger.records.commands import Command, Proposal, fingerprint
from ledger.records.hands import HandRow
from ledger.values.days import Calendar
from ledger.values.money import Currency

_decode = msgspec.json.Decoder(AnyRecord).decode
_decode_hand = msgspec.json.Decoder(HandRow).decode
UNREADABLE = (ValueError, TypeError, ArithmeticError, RecursionError)
_DEFAULT_RULES = house_rules()
# The cause of a refusal, by the kind of the field that could not be read.
_CAUSES: dict[Kind, BadRecordCause] = {
    "money": "bad-amount",
    "signed money": "bad-amount",
    "chips": "bad-amount",
    "sets": "bad-amount",
    "time": "bad-time",
    "day": "bad-time",
    "cards": "not-a-card",
}
Text = bytes | str | Mapping[str, Any]


class Parser:
    """Reads records in one property's time zone and currency."""

    def __init__(self, calendar: Calendar, currency: Currency) -> None:
        self.calendar = calendar
        self.currency = currency

    def record(self, line: Text, source: str, sender: str) -> Command[Proposal]:
        """Parse a record of the table log. `source` stands in if the record names none."""
        return self.command(decode_record(line), source, sender)

    def command(self, record: Record, source: str, sender: str) -> Command[Proposal]:
        if record.source is None:
            record.source = source
        proposal, by = record.proposal(self.currency), text(record.by)
        if type(proposal) is RecordCorrected:
            proposal = self._with_instants(proposal)
        _require_outside(record.source)
        at, day = self.calendar.resolve(record.at)
        table = text(record.table) or ""
        stated = fingerprint(proposal, at, by, table)
        if type(proposal) is CageCash and proposal.can_be_booked:
            proposal = replace(proposal, booked=True)
        return Command(proposal, at, day, by, table, str(record.id), record.source, sender, stated)

    def _with_instants(self, fix: RecordCorrected) -> RecordCorrected:
        """Turn a correction's times, as they were written, into instants with their gaming days."""
        (at, day), (closer_at, closer_day) = (
            (None, None) if written is None else self.calendar.resolve(written, field)
            for field, written in (("to_time", fix.to_time), ("closer_time", fix.closer_time))
        )
        return replace(fix, to_time=at, time_day=day, closer_time=closer_at, closer_day=closer_day)

    def hand(self, line: Text, source: str, sender: str) -> Command[Proposal]:
        """Parse a row of a hand history."""
        try:
            row = _decode_hand(line if isinstance(line, bytes) else _json(line))
        except UNREADABLE as error:
            raise _refusal(error, line, HandRow) from None
        if row.source is None:
            row.source = source
        proposal = row.proposal(self.currency)
        _require_outside(row.source)
        at, day = (None, None) if row.at is None else self.calendar.resolve(row.at)
        table = text(row.table) or ""
        stated = fingerprint(proposal, at, None, "" if row.table_assumed else table)
        # These come from the importer, so they are no part of the row's fingerprint.
        proposal = replace(
            proposal,
            decks=row.decks if proposal.shoe else None,
            rules=row.rules.filled_in(self.currency) if row.rules else _DEFAULT_RULES,
            joins=None if row.joins is None else str(row.joins),
        )
        return Command(proposal, at, day, None, table, str(row.id), row.source, sender, stated)


def decode_record(line: Text) -> Record:
    try:
        record: Record = _decode(line if isinstance(line, bytes) else _json(line))
    except UNREADABLE as error:
        raise _refusal(error, line, None) from None
    return record


def _require_outside(source: str) -> None:
    if source == OWN_SOURCE:
        raise BadRecord(
            "bad-value",
            "source {source:quoted} is the ledger's own",
            "use another",
            field="source",
            source=source,
        )


def _json(line: Text) -> bytes:
    if isinstance(line, Mapping):
        return msgspec.json.encode(dict(line))
    return line.encode() if isinstance(line, str) else msgspec.json.encode(line)


def _refusal(error: Exception, line: Text, kind: type[msgspec.Struct] | None) -> Refusal:
    """Turn the decoder's error into a refusal that names the field and suggests a remedy."""
    complaint = str(error)[:300]
    try:
        fields = msgspec.json.decode(line if isinstance(line, bytes) else _json(line))
    except UNREADABLE:
        remedy = "write one JSON object a line"
        return BadRecord("not-json", "not JSON ({complaint})", remedy, complaint=complaint)
    if not isinstance(fields, dict):
        fault = "a record is a JSON object with <field id>, <field type> and <field at>"
        return BadRecord("not-json", fault)
    kind = kind or RECORD_TYPES.get(str(fields.get("type")))
    if kind is None:
        return unknown_type(fields.get("type"), sorted(RECORD_TYPES))
    return _field_refusal(complaint, fields_of(kind))


def unknown_type(type: object, types: list[str]) -> Refusal:
    choice = _choose(type, types)
    if type is None:
        return BadRecord(
            "missing-field", "no <field type>", "{choice}", field="type", choice=choice
        )
    fault = "type {type:quoted} is unknown"
    return BadRecord("unknown-type", fault, "{choice}", field="type", type=type, choice=choice)


def unknown_field(name: str, names: list[str]) -> Refusal:
    fault, choice = "field {name:quoted} is unknown", _choose(name, names)
    return BadRecord("unknown-field", fault, "{choice}", field=name[:60], name=name, choice=choice)


def cause_of(field: Field) -> BadRecordCause:
    """That of a value which does not fit this field."""
    return _CAUSES.get(field.kind, "bad-value")


def _field_refusal(complaint: str, fields: dict[str, Field]) -> Refusal:
    """msgspec says what is wrong only in words, so they are read here, once, to find the cause."""
    if found := re.fullmatch("Object contains unknown field `([^`]*)`", complaint):
        return unknown_field(found[1], list(fields))
    if found := re.fullmatch(
        r"Object missing required field `(\w+)`(?: - at `\$\.(.*)`)?", complaint
    ):
        name = f"{found[2]}.{found[1]}" if found[2] else found[1]
        fault = "<field {name}> is missing"
        return BadRecord("missing-field", fault, "add it", field=name, name=name)
    found = re.fullmatch(r"(.*) - at `(?:key` in `)?\$\.(\w+)(.*)`", complaint, re.DOTALL)
    if not found:
        return BadRecord("bad-value", "{complaint}", complaint=complaint)
    complaint, name, inner = found.groups()
    field, faulty = fields.get(name), name
    for member in field.members if field and field.kind == "group" else ():
        if inner == f".{member.name}":
            field, faulty = member, name + inner
    cause = cause_of(field) if field else "bad-value"
    return BadRecord(
        "unknown-field" if complaint.startswith("Object contains unknown field") else cause,
        "<field {place}>: {complaint}",
        "{wanted}",
        field=faulty,
        place=name + inner,
        complaint=complaint,
        wanted=_wanted(field),
    )


def _wanted(field: Field | None) -> Message:
    if field and field.kind == "choice":
        return Message("use one of {choices}", choices=list(field.choices or ()))
    if field and field.limits and field.limits.examples:
        return Message("write it like {example}", example=field.limits.examples[0])
    return Message("mend the value")


def _choose(word: object, choices: list[str]) -> Message:
    if near := get_close_matches(str(word)[:60], choices, 1):
        return Message(
            ByInterface("did you mean `{near}`?", "did you mean “{near}”?"), near=near[0]
        )
    return Message("use one of {choices}", choices=choices)
