"""The ledger as an `eventsourcing` application."""

import os
from collections.abc import Iterable
from typing import Any

from eventsourcing.application import Application, Repository
from eventsourcing.persistence import JSONTranscoder, Mapper, StoredEvent
from eventsourcing.utils import Environment, EnvType

from ledger.aggregates import blank
from ledger.aggregates.base import Aggregate
from ledger.errors import OutsideAppend
from ledger.events import Event, decode, encode
from ledger.store import DEFAULT_DB, open_log
from ledger.store.log import PAGE, Log
from ledger.store.recorder import LogRecorder


class EventMapper(Mapper[str]):
    """Uses the ledger's encoding. The library's own mapper would import whatever a topic names."""

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        if not isinstance(domain_event, Event):
            raise OutsideAppend
        return StoredEvent(
            domain_event.stream, domain_event.version, domain_event.type, encode(domain_event)
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Event:
        return decode(stored_event.state)


class AggregateRepository(Repository[str]):
    """Replays a stream into the aggregate that its name calls for. Events have no `mutate`."""

    def get(self, aggregate_id: str, **options: Any) -> Any:
        def replay(_: object, events: Iterable[Event]) -> Aggregate | None:
            history = list(events)
            return blank(aggregate_id).load(history) if history else None

        options.setdefault("projector_func", replay)
        return super().get(aggregate_id, **options)


class LedgerApplication(Application[str]):
    """Aggregates, events and notifications. Only the ledger's own writer can `save`.

    `Ledger.application` is one. The library's `ProjectionRunner` makes its own from `env`, and
    that one opens the ledger that `PITLEDGER_DB` names there or in the process's environment.
    """

    name = "pitledger"
    log_section_size = PAGE
    recorder: LogRecorder

    def __init__(self, env: EnvType | None = None, *, log: Log | None = None) -> None:
        self._owns_connection = log is None
        self._log = log or open_log({**os.environ, **(env or {})}.get("PITLEDGER_DB") or DEFAULT_DB)
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Ignore the library's settings, which would change where and how events are stored."""
        return Environment(name, {})

    def construct_mapper(self) -> EventMapper:
        return EventMapper(JSONTranscoder())

    def construct_recorder(self) -> LogRecorder:
        return LogRecorder(self._log)

    def construct_repository(self) -> AggregateRepository:
        return AggregateRepository(self.events)

    def close(self) -> None:
        super().close()
        if self._owns_connection:
            self._log.db.close()

    def __del__(self) -> None:
        """Do not close: a subscription may outlive the last reference to its application."""
