"""The one door to the rules: `decide` turns a command into events, or refuses it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec.structs import fields, replace

from ledger import events
from ledger.decisions.handlers import HANDLERS
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event
from ledger.events.base import record_key


def decide(work: UnitOfWork, command: Event) -> Event:
    """Add the command's events to the pending ones, all or none. Returns the first."""
    pending = work.pending
    start, own_day = len(pending), command.clock_day
    work.command, work.day = command, own_day
    try:
        HANDLERS.get(type(command), _never_sent)(work, command)
    except Refusal:
        work.undo(start)
        raise
    first = pending[start]
    first.fingerprint, first.events = command.fingerprint, len(pending) - start
    first.clock_day = None if own_day == first.day else own_day
    return first


def admit(work: UnitOfWork, command: Event, key: bytes) -> bool:
    """Decide a command whose key has been looked up, unless it is a duplicate: then False."""
    earlier = work.known.get(key)
    if earlier is None:
        work.known[key] = decide(work, command)
    elif earlier.fingerprint != command.fingerprint:
        raise Refusal(
            "id-reused",
            f"id {command.record} belongs to another record (event {earlier.position}); give "
            "this one a new id or its own `source`, or mend the first with `correct`",
        )
    return earlier is None


def admit_all(work: UnitOfWork, commands: Sequence[Event], keys: Sequence[bytes]) -> int:
    """Admit every command or none, and count those that were new."""
    start, accepted = len(work.pending), 0
    for index, (command, key) in enumerate(zip(commands, keys, strict=True)):
        try:
            accepted += admit(work, command, key)
        except Refusal as refusal:
            for event in work.pending[start:]:
                work.known.pop(record_key(event.source, event.record), None)
            work.undo(start)
            refusal.index = index
            raise
    return accepted


def command_of(record: Sequence[Event]) -> Event:
    """The command that asked for one record's events, with all that the rules added taken off."""
    first = record[0]
    command = replace(first)
    command.clock_day = first.clock_day or (first.day if first.at else None)
    if first.derived:
        return replace(command, **_underived(type(first)))
    if first.events > 2 and isinstance(record[1], events.play.CardDealt):
        return _deal_of(command, record)
    return command


@cache
def _underived(kind: type[Event]) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind) if field.name in kind.derived}


def _deal_of(command: Event, record: Sequence[Event]) -> Event:
    if not isinstance(command, events.play.CardDealt):
        return command
    cards = [event for event in record if isinstance(event, events.play.CardDealt)]
    player, banker = (
        tuple(card.card for card in cards if card.hand == hand) for hand in ("player", "banker")
    )
    envelope = {name: getattr(command, name) for name in Event.__struct_fields__}
    return events.play.Deal(command.round, player, banker, **envelope)


def _never_sent(work: UnitOfWork, command: Event) -> None:
    raise Refusal("bad-record", f"{command.type} follows from the rules, and cannot be sent")
