"""The `eventsourcing` application: our mapper and recorder, under the library's repository."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, cast

from eventsourcing.application import Application
from eventsourcing.persistence import EventStore, JSONTranscoder, Mapper
from eventsourcing.utils import Environment

from ledger.aggregates import blank
from ledger.aggregates.base import Aggregate
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Damaged, Refusal
from ledger.events import Event, decode, encode_lines, streams
from ledger.signing.merkle import Tree
from ledger.store.batch import EventBatch
from ledger.store.log import PAGE, Log


class ClosedMapper(Mapper[str]):
    """Decodes into the closed table of events, so a stored name can never import anything."""

    def to_domain_event(self, stored_event: Any) -> Event:
        return decode(stored_event.state)


class BatchStore(EventStore[str]):
    """Encodes a unit of work in one call; the stock store makes three objects an event."""

    def put(self, domain_events: Sequence[Any], **kwargs: Any) -> list[Any]:
        names = list(map(attrgetter("stream"), domain_events))
        batch = EventBatch(
            domain_events[0].position, names, encode_lines(domain_events), kwargs["ids"]
        )
        self.recorder.insert_events(cast(Any, batch), **kwargs)
        return []


class LedgerApplication(Application[str]):
    log_section_size = PAGE

    def __init__(self, log: Log) -> None:
        self._log = log
        super().__init__()

    @property
    def log(self) -> Log:  # type: ignore[override]
        return self._log

    def construct_env(self, name: str, env: object = None) -> Environment:
        """The library would let any environment variable change where and how events are kept."""
        return Environment(name, {})

    def construct_mapper(self) -> Mapper[str]:
        return ClosedMapper(JSONTranscoder())

    def construct_recorder(self) -> Log:
        return self._log

    def construct_event_store(self) -> EventStore[str]:
        return BatchStore(self.mapper, self.recorder)

    def load(self, stream: str) -> Aggregate:
        """A stream's aggregate, which is blank if the stream has no events."""

        def project(_: Any, events: Iterable[Any]) -> Any:
            return restored(blank(stream), events)

        return cast(Aggregate, self.repository.get(stream, projector_func=project))

    def save(self, *objs: Any, **kwargs: Any) -> list[Any]:
        """Only units of work are saved, which spares the stock method's slow protocol checks."""
        return self.events.put([e for unit in objs for e in unit.collect_events()], **kwargs)

    def commit(self, work: UnitOfWork, sign: Callable[[Tree], str]) -> None:
        """Save the floor's pending events as one unit of work."""
        events, saved = work.pending, work.position - len(work.pending)
        if events:
            ids = [(key, new.position) for key, new in work.known.items() if new.position > saved]
            self.save(work, ids=ids, sign=sign)
        work.saved(events)

    def pages(self, after: int, last: int, *, play: bool = True) -> Iterator[list[Event]]:
        """Follow the notification log, with or without the events of shoes."""
        for start in range(after + 1, last + 1, PAGE):
            end = min(start + PAGE - 1, last)
            if play:
                found = len(rows := self.notification_log.select(start, PAGE, end))
                events = [decode(row.state) for row in rows]
            else:
                found, positions = self.log.outside_play(start, end)
                events = self.at(positions)
            if found != end + 1 - start:
                raise Damaged(f"{self.log.db.name}: events are missing after position {start - 1}")
            yield events

    def at(self, positions: Sequence[int]) -> list[Event]:
        return [decode(row.state) for row in self.log.select_positions(positions)]

    def in_streams(self, names: Iterable[str]) -> list[Event]:
        return [decode(row.state) for row in self.log.select_streams(sorted(names))]

    def under(self, prefix: str) -> list[Event]:
        """The events of every stream whose name starts with `prefix`."""
        return [decode(row.state) for row in self.log.select_range(prefix, streams.end_of(prefix))]

    def first_events(self, keys: Sequence[bytes]) -> dict[bytes, Event]:
        positions = self.log.positions(keys)
        if not positions:
            return {}
        events = {event.position: event for event in self.at(list(positions.values()))}
        if missing := set(positions.values()) - events.keys():
            raise Damaged(f"{self.log.db.name}: event {min(missing)} is missing")
        return {key: events[position] for key, position in positions.items()}


def restored(aggregate: Aggregate, events: Iterable[Event]) -> Aggregate:
    try:
        return aggregate.replay(events)
    except (LookupError, Refusal):
        raise Damaged(f"the events of stream {aggregate.id} do not fit together") from None
