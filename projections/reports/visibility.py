"""What a reader with certain roles may see. With no roles given, the reader has the database."""

from collections.abc import Collection

from ledger.aggregates.access import require_role
from ledger.aggregates.act import act_in
from ledger.commands import Proposal, held_proposal
from ledger.events import Event, access
from ledger.events.amendments import Amendment
from ledger.events.base import hold_key, record_key
from ledger.events.cash import CageCash
from ledger.events.holds import RecordHeld
from ledger.store.reader import EventReader
from projections.wording import is_compliances

Roles = Collection[str] | None
READERS = "viewer", "clerk", "auditor", "compliance", "surveillance"
"""The roles that read the books."""
INVESTIGATORS = "auditor", "compliance", "surveillance"
"""The roles that see leads, and make evidence files."""
EVERYONE = *READERS, "admin"


def require_reader(roles: Roles, wanted: Collection[str], purpose: str) -> None:
    if roles is not None:
        require_role(roles, wanted, purpose)


def sees_cash(roles: Roles) -> bool:
    return roles is None or "compliance" in roles


def first_event(reader: EventReader, source: str, record: str) -> Event | None:
    """The first event of a record, or else the event that holds it."""
    key = record_key(source, record)
    found = reader.first_events([key, hold_key(key)])
    return found.get(key) or found.get(hold_key(key))


def target_of(reader: EventReader, act: Proposal) -> Event | None:
    """The first event of the record that a void, a correction or the like amends."""
    return first_event(reader, act.of.source, act.of.id) if isinstance(act, Amendment) else None


def may_see(reader: EventReader, event: Event, roles: Roles) -> bool:
    """For a reader of the books. The cage's cash and compliance's work are for fewer roles."""
    if roles is None or sees_cash(roles):
        return True
    subject = _subject(reader, event)
    if isinstance(subject, CageCash) and subject.is_accounting:
        return "auditor" in roles
    return subject is not None and not is_compliances(subject)


def _subject(reader: EventReader, event: Event) -> Proposal | None:
    """What an event tells of, itself or by what it signs, amends or holds. None if unknown."""
    if isinstance(event, access.ActApproved | access.ActRejected):
        [event] = reader.at([event.proposal])
    if isinstance(event, access.ActSigned | access.ActProposed):
        event = act_in(event.content)
    event = target_of(reader, event) or event
    if not isinstance(event, RecordHeld):
        return event
    refused = held_proposal(event)
    if not isinstance(refused, Amendment):
        return refused
    target = target_of(reader, refused)
    return None if isinstance(target, RecordHeld) else target
