"""The unit of work: finds aggregates, has one command decided at a time, and undoes a refusal."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, cast

from ledger.aggregates import blank
from ledger.aggregates.base import Aggregate, PendingEvents
from ledger.aggregates.office import Property
from ledger.aggregates.opening import Opening
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.base import Ref, record_key
from ledger.money import Currency

if TYPE_CHECKING:
    from ledger.application import LedgerApplication

A = TypeVar("A", bound=Aggregate)

_SPARE_ROOM = 2000


class UnitOfWork(PendingEvents):
    def __init__(self, pit: "LedgerApplication", currency: Currency) -> None:
        super().__init__(currency)
        self.pit = pit
        self.aggregates: dict[str, Aggregate] = {}
        # The last stream under each prefix that was asked about: a table's latest opening.
        self._latest: dict[str, str] = {}
        # Each table's latest opening, at hand for every bet and card. It is only a shortcut.
        self.openings: dict[str, Opening] = {}
        self._started: list[str] = []
        self._room = _SPARE_ROOM
        self.known: dict[bytes, Event] = {}

    def get(self, kind: type[A], stream: str) -> A:
        aggregate = self.aggregates.get(stream)
        if aggregate is None:
            aggregate = self._keep(self.pit.load(stream))
            aggregate.replay([event for event in self.pending if event.stream == stream])
        return aggregate  # type: ignore[return-value]  # a cast would cost a call

    def start(self, kind: type[A], stream: str) -> A:
        """The aggregate of a stream named after the next position, which cannot exist yet."""
        if not stream.startswith("entry/"):
            self._started.append(stream)
        return cast(A, self._keep(blank(stream)))

    def _keep(self, aggregate: Aggregate) -> Aggregate:
        aggregate.pending_events = self
        self.aggregates[aggregate.id] = aggregate
        return aggregate

    def latest(self, prefix: str) -> str:
        """The last stream that starts with `prefix`, or the prefix itself."""
        if (stream := self._latest.get(prefix)) is None:
            stream = self._latest[prefix] = self.before(prefix, streams.end_of(prefix))
        return stream

    def before(self, prefix: str, bound: str) -> str:
        started = (stream for stream in self._started if prefix <= stream < bound)
        return max(self.pit.log.last_stream(prefix, bound) or prefix, *started, prefix)

    def start_under(self, kind: type[A], prefix: str, stream: str) -> A:
        self._latest[prefix] = max(self.latest(prefix), stream)
        return self.start(kind, stream)

    def current_key(self) -> str:
        """The verifier key that the log names for its next signature."""
        return self.get(Property, streams.PROPERTY).keys[-1].key

    def look_up(self, commands: Sequence[Event]) -> list[bytes]:
        """Learn, in one query, which of these records the log holds. Returns their keys."""
        keys = [record_key(command.source, command.record) for command in commands]
        self.known.update(self.pit.first_events(keys))
        return keys

    def referenced(self, ref: Ref) -> Event:
        key = record_key(ref.source, ref.id)
        event = self.known.get(key) or self.pit.first_events([key]).get(key)
        if event is None:
            raise Refusal(
                "unknown-reference",
                f"there is no record {ref}; check the id and its source, or send that record first",
            )
        return event

    def undo(self, keep: int) -> None:
        """Drop the pending events after the first `keep`, and all that they touched."""
        for event in self.pending[keep:]:
            self.aggregates.pop(event.stream, None)
            self.position -= 1
        del self.pending[keep:]
        self.openings.clear()
        while self._started and int(self._started[-1].rpartition("/")[2]) > self.position:
            self._started.pop()
            self._latest.clear()

    def follow(self, events: Iterable[Event]) -> None:
        """Bring the aggregates in memory up to date with another writer's events."""
        for event in events:
            if aggregate := self.aggregates.get(event.stream):
                aggregate.replay((event,))
            if event.version == 1:
                self.openings.pop(event.table, None)
                self._latest.pop(event.stream.rpartition("/")[0] + "/", None)
                self._latest.pop(streams.prefix("table", event.table), None)
            self.position = event.position

    def saved(self, events: Iterable[Event]) -> None:
        """The pending events are in the log: let go of what the next commands will not need."""
        self.known.clear()
        self._started.clear()
        for stream in set(map(attrgetter("stream"), events)):
            if (aggregate := self.aggregates.get(stream)) and not aggregate.is_active:
                del self.aggregates[stream]
        if len(self.aggregates) + len(self._latest) > self._room:
            # Tables in play stay, however many there are: loading a shoe again is the dear part.
            live = [opening for opening in self.openings.values() if opening.is_open]
            keep = {stream for opening in live for stream in (opening.id, opening.shoe)}
            self.aggregates = {
                name: self.aggregates[name] for name in self.aggregates if name in keep
            }
            self.openings = {table: o for table, o in self.openings.items() if o.is_open}
            self._latest.clear()
            self._room = 2 * len(keep) + _SPARE_ROOM

    def forget(self) -> None:
        for memory in (self.aggregates, self._latest, self._started, self.known, self.pending):
            memory.clear()
        self.openings.clear()
