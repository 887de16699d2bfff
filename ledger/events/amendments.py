"""Events that void or correct an earlier record."""

from typing import ClassVar

from ledger.events.base import Chips, Event, EventWithMappings, Ref, Signed, Total
from ledger.events.cash import BoxCounted, MarkerTransferred, RequestAnswered, Sum
from ledger.events.tables import TableClosed, TableOpened


class Amendment(EventWithMappings, frozen=True):
    """A void or a correction. `target` is the position of the event that it amends."""

    derived: ClassVar = ("target", "filed_day")
    of: Ref
    reason: str
    signed: Signed
    target: int = 0
    filed_day: str = ""


class RecordVoided(Amendment, tag="record.voided.1", frozen=True):
    pass


class RecordCorrected(Amendment, tag="record.corrected.1", frozen=True):
    amount: Total | None = None
    chips: Chips | None = None
    patron: str | None = None
    to_table: str | None = None
    signers: Signed | None = None


def filed_day(event: Event) -> str | None:
    """The day under which the index lists an event, so that reports can find it.

    Which opening an amount belongs to can change when a late opener or closer arrives. So money is
    listed under the gaming day of its own time, which cannot change.
    """
    if isinstance(event, Amendment | RequestAnswered):
        return event.filed_day
    if isinstance(event, TableOpened | TableClosed | BoxCounted):
        return event.day
    return event.own_day if isinstance(event, Sum | MarkerTransferred) else event.day
