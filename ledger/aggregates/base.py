"""An aggregate, and the journal in which it records."""

from collections.abc import Iterable
from typing import Self

from ledger.errors import Refusal
from ledger.events import Event
from ledger.events.base import Signed
from ledger.money import Currency


class PendingEvents:
    """The events of one unit of work, and the command that is adding to them."""

    def __init__(self, currency: Currency) -> None:
        self.currency = currency
        self.pending: list[Event] = []
        self.position = 0
        self.command = Event()
        self.day: str | None = None

    def collect_events(self) -> list[Event]:
        events, self.pending = self.pending, []
        return events


class Aggregate:
    """Guards belong in commands. `apply` runs again at every load, so it judges nothing."""

    pending_events: PendingEvents

    def __init__(self, stream: str) -> None:
        self.id = stream
        self.version = 0

    @property
    def is_active(self) -> bool:
        """Whether more commands are expected soon, so that it is worth keeping in memory."""
        return False

    def apply(self, event: Event) -> None:
        pass

    def replay(self, events: Iterable[Event]) -> Self:
        for event in events:
            self.version = event.version
            self.apply(event)
        return self

    def record(self, event: Event) -> None:
        pending_events = self.pending_events
        command = pending_events.command
        if event is not command:
            event.at = command.at
            event.recorded_at = command.recorded_at
            event.record = command.record
            event.source = command.source
            event.sender = command.sender
            event.by = command.by
            event.table = command.table
        event.position = pending_events.position = pending_events.position + 1
        event.version = self.version = self.version + 1
        event.stream = self.id
        event.day = pending_events.day
        pending_events.pending.append(event)
        self.apply(event)


def require_signers(signed: Signed, least: int = 2) -> None:
    people = len({person.strip() for person in signed.values()} - {""})
    if people < least:
        raise Refusal(
            "two-signers" if least == 2 else "bad-record",
            f"`signed` names {people} different staff id(s) and needs {least}, "
            'as in {"supervisor": "E4", "auditor": "E9"}',
        )
