"""What a reader with certain roles may see. With no roles given, the reader has the database."""

from msgspec.structs import replace

from ledger.aggregates.act import act_in
from ledger.events import Event, access, streams
from ledger.events.amendments import Amendment, RecordVoided
from ledger.events.base import hold_key, record_key
from ledger.events.holds import RecordHeld
from ledger.events.taking_back import EventsTakenBack, VoidUndone
from ledger.policy import Permission, Roles
from ledger.records.commands import Proposal, held_proposal
from ledger.store.reader import EventReader


def first_event(reader: EventReader, source: str, record: str) -> Event | None:
    """The first event of a record, or else the event that holds it."""
    key = record_key(source, record)
    events = reader.first_events([key, hold_key(key)])
    return events.get(key) or events.get(hold_key(key))


def target_of(reader: EventReader, act: Proposal) -> Event | None:
    """The first event of the record that a void, a correction or the like amends."""
    if not isinstance(act, Amendment | VoidUndone):
        return None
    key = record_key(act.of.source, act.of.id)
    # It may have been taken back, and its id given to another record.
    holders = reader.every_first_event([key]) or reader.every_first_event([hold_key(key)])
    earlier = [first for first in holders if first.position < act.position]
    named = next(reversed(earlier or holders), None)
    if isinstance(act, VoidUndone) and isinstance(named, RecordVoided):
        return reader.at([named.target])[0]
    return named


def may_see(reader: EventReader, event: Event, roles: Roles) -> bool:
    # Whoever may read cash may see every event, so what it tells of need not be looked up.
    return Permission.READ_CASH.is_held_by(roles) or seen_with(reader, event).is_held_by(roles)


def seen_with(reader: EventReader, event: Event) -> Permission:
    """What it takes to see an event, which is what it takes to see all that it tells of."""
    subject = _subject(reader, event)
    if subject is None:
        return Permission.READ_CASH
    return subject.seen_with if isinstance(subject, Event) else Permission.READ_BOOKS


def is_confidential(reader: EventReader, event: Event) -> bool:
    """Whether someone who may not see an event must not even learn that it exists."""
    subject = _subject(reader, event)
    return subject is None or (isinstance(subject, Event) and subject.is_confidential)


def _subject(reader: EventReader, event: Event) -> Proposal | None:
    """What an event tells of, itself or by what it signs, amends or holds. None if unknown."""
    if isinstance(event, EventsTakenBack) and not event.stream.startswith(streams.SHOES):
        event = next(filter(event.takes, reader.as_stored().in_streams([event.stream])))
    if isinstance(event, access.ActApproved | access.ActRejected):
        [event] = reader.at([event.proposal])
    if isinstance(event, access.ActSigned | access.ActProposed):
        event = replace(act_in(event.content), position=event.position)
    event = target_of(reader, event) or event
    if not isinstance(event, RecordHeld):
        return event
    refused = held_proposal(event)
    if not isinstance(refused, Amendment):
        return refused
    target = target_of(reader, refused)
    return None if isinstance(target, RecordHeld) else target
