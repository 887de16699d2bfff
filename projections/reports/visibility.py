"""What a reader with certain roles may see. With no roles given, the reader has the database."""

from collections.abc import Collection

from ledger.aggregates.access import require_role
from ledger.aggregates.act import act_in
from ledger.events import Event, access, compliance
from ledger.events.amendments import Amendment
from ledger.events.base import record_key
from ledger.events.cash import CageCash
from ledger.store.reader import EventReader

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


def target_of(reader: EventReader, act: Event) -> Event | None:
    """The first event of the record that a void or a correction amends."""
    if not isinstance(act, Amendment):
        return None
    key = record_key(act.of.source, act.of.id)
    return reader.first_events([key]).get(key)


def is_confidential(reader: EventReader, event: Event) -> bool:
    """Whether it tells of the cage's cash or of compliance's work, itself or by what it signs."""
    if isinstance(event, access.ActApproved | access.ActRejected):
        [event] = reader.at([event.proposal])
    if isinstance(event, access.ActSigned | access.ActProposed):
        event = act_in(event.content)
    event = target_of(reader, event) or event
    return isinstance(event, CageCash) or type(event).__module__ == compliance.__name__


def may_see(reader: EventReader, event: Event, roles: Roles) -> bool:
    """For a reader of the books."""
    return sees_cash(roles) or not is_confidential(reader, event)
