"""Puts a record into words, and says how it differs from the one that has its id in the ledger."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ledger.aggregates.amounts import TRAYS, Amounts
from ledger.errors import Refusal
from ledger.events import Event
from ledger.events.amendments import RecordCorrected
from ledger.events.cash import Sum
from ledger.events.play import HandImported
from ledger.messages import Joined, Message, Text
from ledger.records.commands import Command, Proposal, command_of
from ledger.values.days import Calendar
from ledger.values.money import Currency

_NOT_STATED = {*Event.__struct_fields__, "decks", "joins", "booked"} - {"at", "by", "table"}
_NAMES = {"at": "time", "for_day": "day", "label": "round", "signed": "list of signers"}
_NAMES |= {"by": "author", "chips": "breakdown"}
_DESCRIBED: tuple[str, ...] = (
    "kind",
    "on",
    "amount",
    "tender",
    "at",
    "for_day",
    "table",
    "shift",
    "series",
    "slip",
)
_DESCRIBED += ("number", "marker", "shoe", "label", "patron", "player", "banker")
# A count that was recorded without these does not say that its box had none.
_LEFT_OUT = ("foreign", "currencies", "vouchers", "coupons", "promotional_chips")
MEND = Message("<act correct> or <act void> it")
Values = dict[str, Any]


def stated(command: Command[Proposal]) -> Values:
    """What a command says, by field."""
    event = replace(command.proposal, at=command.at, by=command.by, table=command.table)
    names = (name for name in event.__struct_fields__ if name not in _NOT_STATED)
    values = {name: getattr(event, name) for name in names}
    if isinstance(event, HandImported):
        del values["rules"]
    return {"type": event.__struct_config__.tag, **values}


def standing(earlier: Event, stream: list[Event]) -> tuple[Values, bool]:
    """What a record says after its corrections, and whether it is void."""
    values = stated(command_of([replace(earlier, events=1)]))
    if not isinstance(earlier, Sum):
        return values, False
    amount = Amounts("").replay(stream).amounts[earlier.position]
    values = stated(command_of([replace(amount.event, events=1)]))
    for fix in amount.amendments:
        if isinstance(fix, RecordCorrected) and fix.amount is not None:
            # A correction that gives no denominations leaves them unknown.
            values |= {"chips": fix.chips or ...}
    now = {"amount": amount.stated, "table": amount.table, "patron": amount.patron}
    now |= {"signed": amount.signed or None}
    return values | {name: now[name] for name in now if name in values}, amount.is_void


def differing(new: Values, old: Values) -> list[str]:
    """The names of the fields that differ."""
    if new["type"] != old["type"]:
        return ["type"]
    unknown = {name for name in old if old[name] is ... or (name in _LEFT_OUT and not old[name])}
    return [name for name in new if name not in unknown and new[name] != old[name]]


def _text(name: str, value: Any, currency: Currency, calendar: Calendar) -> Text:
    if value is None:
        return "empty"
    if name == "chips":
        return " + ".join(f"{n} of {currency.decimal(chip):,}" for chip, n in value.items())
    if isinstance(value, Mapping | tuple):
        return " ".join(map(str, value.values() if isinstance(value, Mapping) else value))
    if name in ("amount", "net", *_LEFT_OUT):
        return f"{currency.decimal(value):,}"
    if name in ("kind", "on", "tender"):
        return Message("<choice {value}>", value=value)
    return calendar.local(value)[:19].replace("T", " ") if name == "at" else str(value)[:80]


def in_words(
    new: Values, old: Values, currency: Currency, calendar: Calendar, where: str = "in the ledger"
) -> Message | None:
    """Each difference, as in "its amount is 5.00 here and 50.00 in the ledger". None if none."""

    def difference(name: str) -> Message:
        if name == "type":
            return Message("it is of another type")
        if name == "rules":
            return Message("its rules differ")
        return Message(
            "its <choice {name}> is {new} here and {old} {where}",
            name=_NAMES.get(name, name),
            new=_text(name, new[name], currency, calendar),
            old=_text(name, old[name], currency, calendar),
            where=where,
        )

    differences: list[object] = [*map(difference, differing(new, old))]
    return Message("{each}", each=Joined(", and ", differences)) if differences else None


def described(event: Event, currency: Currency, calendar: Calendar) -> Message:
    """A record in a few words, as in "chip_purchase, 500.00, 2026-03-14 21:30, patron K2"."""
    values = stated(command_of([replace(event, events=1)]))
    if event.own_day and event.at == calendar.start_of(event.own_day):
        # A row with no time is put at the start of its day.
        values |= {"at": None, "for_day": values.get("for_day") or event.own_day}
    elif values.get("for_day") == event.own_day:
        values["for_day"] = None
    parts: list[object] = []
    for name in _DESCRIBED:
        if value := values.get(name):
            text = _text(name, value, currency, calendar)
            if name not in ("kind", "on", "amount", "at"):
                text = Message("<choice {name}> {text}", name=_NAMES.get(name, name), text=text)
            parts.append(text)
        elif name == "patron" and name in values and values["amount"]:
            parts.append(Message("no patron"))
    if isinstance(event, HandImported) and event.on and event.rules:
        parts.append(Message("{variant} rules", variant=event.rules.variant))
    return Message("{parts}", parts=parts)


def remedy(record: Event, mend: Message, take_back: Message | None) -> Message:
    """How to put a wrong record right. `take_back` says how to void its import, if it has one."""
    if isinstance(record, HandImported):
        return take_back or Message("it must stay, since an earlier release imported it")
    if isinstance(record, TRAYS):
        mend = Message("<act correct> it")
    return Message("{mend}, or {take_back}", mend=mend, take_back=take_back) if take_back else mend


def changed(
    new: Values, old: Values, earlier: Event, currency: Currency, calendar: Calendar
) -> Refusal:
    """The refusal of a row that was imported before with other values."""
    otherwise = Message("put the row back")
    if isinstance(earlier, HandImported):
        otherwise = Message("put the row back or, if it is another bet, put both in the file")
    take_back = Message(
        "take its import back with <command void-import>, if <report imports> has it"
    )
    return Refusal(
        "id-reused",
        "record {record} (event {position}) has changed since it was recorded: {differences}",
        "if the ledger is wrong, {how}; else {otherwise}",
        how=remedy(earlier, MEND, take_back),
        otherwise=otherwise,
        field="id",
        record=earlier.record,
        position=earlier.position,
        differences=in_words(new, old, currency, calendar) or Message("its values differ"),
        differing=differing(new, old),
    )


def repeated(
    new: Values, old: Values, record: str, currency: Currency, calendar: Calendar
) -> Refusal:
    """The refusal of a row that has the id of an earlier row of its file, and other values."""
    return Refusal(
        "id-reused",
        "an earlier row has the id {record} too, with other values: {differences}",
        "mend one of them",
        field="id",
        record=record,
        differences=in_words(new, old, currency, calendar, "there") or "",
        differing=differing(new, old),
        is_in_file=True,
    )
