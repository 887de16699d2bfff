"""Runs a projection: folds new events into its view, in batches."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import ClassVar

from eventsourcing.persistence import IntegrityError

from ledger.errors import ReadOnly
from ledger.events import Event
from ledger.store.database import Database
from ledger.store.reader import EventReader
from projections.views.storage import TemporaryView, View, ViewRows

EVENTS_A_COMMIT = 200_000


class Projection:
    """Folds events into the rows of a view. It reads no clock, and never skips an event."""

    name: ClassVar[str]
    """It ends in a version. Raise that when the rows change, and the view is built again."""
    reads_play: ClassVar[bool] = True
    """Whether it is given the events of shoes. If so, its rows must follow from the log alone."""

    def __init__(self, reader: EventReader, view: View) -> None:
        self.reader = reader
        self.view = view
        self.changes: ViewRows = {}

    def apply(self, events: list[Event]) -> None:
        raise NotImplementedError

    def finish(self) -> ViewRows:
        """The rows that have changed since the last call."""
        changes, self.changes = self.changes, {}
        return changes

    def events_held(self) -> int:
        """How many earlier events the next `finish` may have to go over again."""
        return 0

    def row(self, key: str) -> tuple[int, bytes] | None:
        return self.changes.get(key) or self.view.get([key]).get(key)


def advance(kind: type[Projection], reader: EventReader, view: View, target: int) -> None:
    """Bring a view up to position `target`. Other processes may be doing the same."""
    projection, reached = kind(reader, view), -1
    while True:
        # A projection of play depends only on the log, which never changes. A read transaction
        # held that long would keep SQLite from emptying its WAL, and slow every writer.
        with nullcontext() if kind.reads_play else view.db.transaction("read"):
            was = view.position()
            if was >= target:
                return
            if was != reached:
                projection = kind(reader, view)
            reached = min(target, was + max(EVENTS_A_COMMIT, 2 * projection.events_held()))
            for events in reader.pages(was, reached, play=kind.reads_play):
                projection.apply(events)
            changes = projection.finish()
        # If another process stored these events first, go on from where it has got to.
        with suppress(IntegrityError):
            view.store(changes, was, reached)


@contextmanager
def current_view(
    kind: type[Projection], reader: EventReader, db: Database, position: int
) -> Iterator[View]:
    """A view that has reached `position`, and does not change inside the block.

    A user who cannot write gets the newer rows in a temporary file.
    """
    view = View(db, kind.name)
    if view.position() < position:
        with suppress(ReadOnly):
            view.require_writable()
            advance(kind, reader, view, position)
    with db.transaction("read"):
        if view.position() >= position:
            yield view
            return
        newer = TemporaryView(kind.name, view)
        try:
            advance(kind, reader, newer, position)
            yield newer
        finally:
            newer.db.close()
