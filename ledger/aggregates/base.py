"""The base of every aggregate, and the list of unsaved events that aggregates add to."""

from collections.abc import Iterable
from typing import Self, TypeVar
from unicodedata import normalize

from msgspec.structs import replace

from ledger.errors import BadRecord, Damaged, OutsideAppend, Refusal
from ledger.events import Event
from ledger.events.base import Signed
from ledger.events.taking_back import standing
from ledger.messages import ByInterface
from ledger.records.commands import Command, Proposal
from ledger.values.money import Currency

E = TypeVar("E", bound=Event)


class PendingEvents:
    """Events that are decided but not yet saved, in the order of the log.

    All the aggregates of a unit of work share one list, because each event holds its position.
    """

    def __init__(self, currency: Currency) -> None:
        self.currency = currency
        self.events: list[Event] = []
        self.position = 0
        """The position of the last event, saved or not."""
        self.recorded_at = ""
        self.command: Command[Proposal] | None = None
        """The command that is being decided."""
        self.first_position = 0
        """The position that the command's first event takes."""
        self.day: str | None = None
        """The gaming day in whose books the command's events go."""

    def local_time(self, at: str) -> str:
        """An instant on the property's clock, for a refusal. Only a unit of work knows the zone."""
        return at

    def collect_events(self) -> list[Event]:
        """Hand the events over, to be saved. `Application.save` calls this."""
        events, self.events = self.events, []
        return events


class Aggregate:
    """The state of one stream, and the rules on what may be added to it.

    A method that takes a `Command` checks the rules and then calls `record`. `apply` only updates
    the state: it runs again at every load, so it must not refuse anything.
    """

    # A unit of work replaces this with its own. Until then the aggregate can only be read.
    pending = PendingEvents(Currency("", 0))

    def __init__(self, stream: str) -> None:
        self.id = stream
        self.version = 0
        self._blank_at = 0

    @property
    def is_blank(self) -> bool:
        """Whether its stream has no event, or only those that were taken back."""
        return self.version == self._blank_at

    @property
    def is_active(self) -> bool:
        """Whether more commands are expected soon, so that it is worth keeping in memory."""
        return False

    def apply(self, event: Event) -> None:
        pass

    def replay(self, events: Iterable[Event]) -> Self:
        """Apply events that are already recorded."""
        try:
            for event in events:
                self.version = event.version
                self.apply(event)
        except (LookupError, Refusal):
            raise Damaged(f"the events of stream {self.id} do not fit together") from None
        return self

    def load(self, stream: list[Event]) -> Self:
        """Give a new aggregate all of its stream, as that is stored."""
        self.replay(counting := standing(stream))
        if stream:
            self.version = stream[-1].version
            self._blank_at = 0 if counting else self.version
        return self

    def record(self, values: E) -> E:
        """Make the stream's next event from these values and the command's envelope."""
        pending = self.pending
        command, day = pending.command, pending.day
        if command is None:
            raise OutsideAppend
        position = pending.position = pending.position + 1
        self.version += 1
        is_first = position == pending.first_position
        event = replace(
            values,
            position=position,
            stream=self.id,
            version=self.version,
            at=command.at,
            recorded_at=pending.recorded_at,
            record=command.record,
            source=command.source,
            sender=command.sender,
            by=command.by,
            table=values.table or command.table,
            day=day,
            clock_day=command.day if is_first and command.day != day else None,
            fingerprint=command.fingerprint if is_first else "",
            # If more events follow, `decide` saves a copy of the first with their number.
            events=1 if is_first else 0,
            placed=command.placed if is_first else None,
        )
        pending.events.append(event)
        self.apply(event)
        return event


def count_people(ids: Iterable[str]) -> int:
    """How many people these staff ids name. Case, width, spaces and hidden marks do not count."""
    plain = (normalize("NFKC", id).casefold().replace(" ", "") for id in ids)
    return len({"".join(filter(str.isprintable, id)) for id in plain} - {""})


def require_signers(signed: Signed, least: int = 2) -> None:
    people = len({person.strip() for person in signed.values()} - {""})
    if people >= least:
        return
    fault = ByInterface(
        command="<field signed> names {people} different staff id(s) and needs {least}, "
        'as in {"supervisor": "E4", "auditor": "E9"}',
        page="<field signed> names {people} different staff id(s) and needs {least}",
    )
    if least == 2:
        raise Refusal("two-signers", fault, field="signed", people=people, least=least)
    raise BadRecord("missing-field", fault, field="signed", people=people, least=least)
