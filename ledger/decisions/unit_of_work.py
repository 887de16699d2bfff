"""The unit of work: loads aggregates, keeps them between commands, and undoes a refused one."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TypeVar, cast

from eventsourcing.application import AggregateNotFoundError

from ledger.aggregates import blank
from ledger.aggregates.base import Aggregate, PendingEvents
from ledger.aggregates.office import Property
from ledger.aggregates.opening import Opening
from ledger.aggregates.taken_back import TakenBack
from ledger.decisions.bsa_ids import BsaIds
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.base import Ref, hold_key, record_key
from ledger.events.holds import RecordHeld
from ledger.events.office import LedgerCreated
from ledger.events.taking_back import EventsTakenBack, standing
from ledger.records.commands import Command, Proposal
from ledger.store.application import LedgerApplication
from ledger.store.batch import RecordIds
from ledger.store.log import MANY_KEYS
from ledger.store.reader import EventReader
from ledger.values.days import Calendar
from ledger.values.money import Currency

A = TypeVar("A", bound=Aggregate)

# How many aggregates may stay in memory, beyond those of open tables.
_SPARE_ROOM = 2000
_NAMED_BY_POSITION = "table/", "history/"


class UnitOfWork(PendingEvents):
    """Everything that it returns includes the pending events as well as the saved ones."""

    # `Application.save` takes it for an aggregate, and an aggregate has these two.
    id, version = "unit-of-work", 0

    def __init__(self, application: LedgerApplication, currency: Currency) -> None:
        super().__init__(currency)
        self._repository = application.repository
        self.reader = EventReader(application.recorder.log)
        self.aggregates: dict[str, Aggregate] = {}
        self.openings: dict[str, Opening] = {}
        """A cache of each table's latest opening, which every bet and card needs."""
        self.known: dict[bytes, Event] = {}
        """The first event of each record that was looked up or decided since the last save."""
        self._latest: dict[str, str] = {}
        self._standing: dict[str, list[str]] = {}
        # The streams that `start_under` has begun since the last save: by position, and by name.
        self._started: list[tuple[int, str]] = []
        self._started_by_name: list[str] = []
        # Where each stream's events are among the first `_indexed` of the pending ones.
        self._places: dict[str, list[int]] = {}
        self._indexed = 0
        self._room = _SPARE_ROOM

    def get(self, kind: type[A], stream: str) -> A:
        """A stream's aggregate, which is blank if the stream has no events."""
        aggregate = self.aggregates.get(stream)
        if aggregate is None:
            aggregate = self._keep(self._load(stream))
        return aggregate  # type: ignore[return-value]  # a cast would cost a call

    def _load(self, stream: str) -> Aggregate:
        pending = self._pending_in(stream)
        if EventsTakenBack in map(type, pending):
            return blank(stream).load(self.as_stored([stream]))
        try:
            return cast(Aggregate, self._repository.get(stream)).replay(pending)
        except AggregateNotFoundError:
            return blank(stream).replay(pending)

    @property
    def taken_back(self) -> TakenBack:
        return self.get(TakenBack, streams.TAKEN_BACK)

    def start(self, kind: type[A], stream: str) -> A:
        """The aggregate of a stream named after the next position, which cannot exist yet."""
        return cast(A, self._keep(blank(stream)))

    def start_under(self, kind: type[A], prefix: str, stream: str) -> A:
        """Like `start`, for a stream that `latest` and `before` must find."""
        self._latest[prefix] = max(self.latest(prefix), stream)
        self._started.append((self.position + 1, stream))
        insort(self._started_by_name, stream)
        if prefix in self._standing:
            insort(self._standing[prefix], stream)
        return self.start(kind, stream)

    def _keep(self, aggregate: Aggregate) -> Aggregate:
        aggregate.pending = self
        self.aggregates[aggregate.id] = aggregate
        return aggregate

    def latest(self, prefix: str) -> str:
        """The last stream that starts with `prefix`, or the prefix itself if there is none."""
        if (stream := self._latest.get(prefix)) is None:
            stream = self._latest[prefix] = self.before(prefix, streams.end_of(prefix))
        return stream

    def before(self, prefix: str, bound: str) -> str:
        """Like `latest`, among the streams whose names sort before `bound`."""
        end = bisect_left(self._started_by_name, bound)
        started = self._started_by_name[max(end - 1, 0) : end]
        stream = max(self.reader.last_stream(prefix, bound) or prefix, *started, prefix)
        if prefix.startswith(_NAMED_BY_POSITION) and streams.began_at(stream) in self.taken_back:
            names = self._standing_under(prefix)
            return names[bisect_left(names, bound) - 1]
        return stream

    def _standing_under(self, prefix: str) -> list[str]:
        """The prefix itself, and then its streams whose first event is not taken back, in order."""
        if prefix not in self._standing:
            started = (name for name in self._started_by_name if name.startswith(prefix))
            names = {prefix, *self.reader.stream_names(prefix, streams.end_of(prefix)), *started}
            gone = self.taken_back
            self._standing[prefix] = sorted(n for n in names if streams.began_at(n) not in gone)
        return self._standing[prefix]

    def history(self, stream: str) -> list[Event]:
        return standing(self.as_stored([stream]))

    def as_stored(self, names: Sequence[str]) -> list[Event]:
        """The events of streams, with those that are taken back. Each stream's are in order."""
        pending = (event for stream in names for event in self._pending_in(stream))
        return [*self.reader.as_stored().in_streams(names), *pending]

    def between(self, first: int, last: int) -> Iterator[Event]:
        """Every event from one position to another."""
        saved = self.position - len(self.events)
        for page in self.reader.pages(first - 1, min(last, saved)):
            yield from page
        yield from self.events[max(first - 1 - saved, 0) : max(last - saved, 0)]

    def forget_taken_back(self, names: Iterable[str]) -> None:
        """Call once events of these streams are taken back."""
        for stream in names:
            self.aggregates.pop(stream, None)
        gone = self.taken_back
        for key in [key for key, first in self.known.items() if first.position in gone]:
            del self.known[key]
        self.openings.clear()
        self._forget_names()

    def _pending_in(self, stream: str) -> list[Event]:
        events = self.events
        for place in range(self._indexed, len(events)):
            self._places.setdefault(events[place].stream, []).append(place)
        self._indexed = len(events)
        return [events[place] for place in self._places.get(stream, ())]

    def _unindex(self, keep: int) -> None:
        """Call before the pending events after the first `keep` are taken away."""
        if not keep:
            self._places.clear()
        else:
            for event in self.events[keep : self._indexed]:
                self._places[event.stream].pop()
        self._indexed = min(self._indexed, keep)

    def collect_events(self) -> list[Event]:
        self._unindex(0)
        return super().collect_events()

    def current_key(self) -> str:
        """The public key that must sign the next checkpoint."""
        return self.get(Property, streams.PROPERTY).keys[-1].key

    @cached_property
    def calendar(self) -> Calendar:
        created = cast(LedgerCreated, self.get(Property, streams.PROPERTY).keys[0])
        return Calendar(created.timezone, created.day_starts)

    @cached_property
    def bsa_ids(self) -> BsaIds:
        return BsaIds(self.reader)

    def local_time(self, at: str) -> str:
        return self.calendar.local(at)

    def look_up(self, commands: Sequence[Command[Proposal]]) -> list[bytes]:
        """Add to `known`, in one query, those of these records that are saved. Returns the keys."""
        keys = [record_key(command.source, command.record) for command in commands]
        self.look_up_keys(keys)
        return keys

    def look_up_keys(self, keys: Sequence[bytes]) -> None:
        """A record that is held is found under its `hold_key`."""
        of_holds = list(map(hold_key, keys))
        # Holds are rare and sort together, so one look usually rules out all of a long list.
        for batch in (keys, of_holds) if len(keys) >= MANY_KEYS else ([*keys, *of_holds],):
            self.known.update(self._saved_firsts(batch))

    def first_event(self, key: bytes) -> Event | None:
        return self.known.get(key) or self._saved_firsts([key]).get(key)

    def _saved_firsts(self, keys: Sequence[bytes]) -> dict[bytes, Event]:
        """The reader does not know what the pending events take back."""
        firsts = self.reader.first_events(keys)
        if firsts and (gone := self.taken_back).causes:
            return {key: first for key, first in firsts.items() if first.position not in gone}
        return firsts

    def hold_of(self, ref: Ref) -> RecordHeld | None:
        """The event that holds the record with this name, or that once did."""
        held = self.first_event(hold_key(record_key(ref.source, ref.id)))
        return held if isinstance(held, RecordHeld) else None

    def referenced(self, ref: Ref, field: str = "of") -> Event:
        """The first event of the record that a command refers to, or the one that holds it."""
        event = self.first_event(record_key(ref.source, ref.id)) or self.hold_of(ref)
        if event is None:
            raise Refusal(
                "unknown-reference",
                "there is no record {record}",
                "check the id and its source, or send that record first",
                field=field,
                record=ref,
            )
        return event

    def new_record_ids(self) -> RecordIds:
        """The key and first position of each pending record, for the index of record ids."""
        if self.taken_back.causes:
            return self.reader.record_ids(event for event in self.events if event.events)
        saved = self.position - len(self.events)
        return RecordIds.of(
            {key: at for key, first in self.known.items() if (at := first.position) > saved}
        )

    def undo(self, keep: int) -> None:
        """Drop the pending events after the first `keep`, and the aggregates that they changed."""
        for event in self.events[keep:]:
            self.aggregates.pop(event.stream, None)
            if type(event) is EventsTakenBack:
                self._forget_names()
            self.position -= 1
        self._unindex(keep)
        del self.events[keep:]
        self.openings.clear()
        while self._started and self._started[-1][0] > self.position:
            stream = self._started.pop()[1]
            del self._started_by_name[bisect_left(self._started_by_name, stream)]
            self._forget_names()

    def _forget_names(self) -> None:
        self._latest.clear()
        self._standing.clear()

    def follow(self, events: Iterable[Event]) -> None:
        """Bring the aggregates in memory up to date with another writer's events."""
        for event in events:
            if type(event) is EventsTakenBack:
                self.forget()
            elif aggregate := self.aggregates.get(event.stream):
                aggregate.replay((event,))
            if event.version == 1 or event.stream.startswith(streams.MOVED):
                self._standing.clear()
                self.openings.pop(event.table, None)
                self._latest.pop(event.stream.rpartition("/")[0] + "/", None)
                self._latest.pop(streams.prefix("table", event.table), None)
            self.position = event.position

    def saved(self, events: Iterable[Event]) -> None:
        """Call once these events are saved. It frees what the next commands will not need."""
        self.known.clear()
        self._started.clear()
        self._started_by_name.clear()
        for stream in set(map(attrgetter("stream"), events)):
            if (aggregate := self.aggregates.get(stream)) and not aggregate.is_active:
                del self.aggregates[stream]
        if len(self.aggregates) + len(self._latest) > self._room:
            # Open tables stay, however many there are, because loading a shoe again is slow.
            live = [opening for opening in self.openings.values() if opening.is_open]
            keep = {stream for opening in live for stream in (opening.id, opening.shoe)}
            self.aggregates = {
                name: self.aggregates[name] for name in self.aggregates if name in keep
            }
            self.openings = {table: o for table, o in self.openings.items() if o.is_open}
            self._forget_names()
            self._room = 2 * len(keep) + _SPARE_ROOM

    def forget(self) -> None:
        """Drop the pending events and every cache."""
        self._unindex(0)
        for memory in (self.aggregates, self._latest, self._started, self.known, self.events):
            memory.clear()
        for cache in (self._started_by_name, self._standing, self.openings):
            cache.clear()
