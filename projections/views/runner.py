"""The one runner of projections, on either database."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import ClassVar

from ledger.application import LedgerApplication
from ledger.errors import ReadOnly
from ledger.events import Event
from projections.views.storage import Changes, ScratchViews, Views

EVENTS_A_COMMIT = 200_000


class Projection:
    """A projection: a fold over events, with no clock. One that fails stops; it never skips."""

    name: ClassVar[str]
    """It ends in a version. Change that when the rows change, and they are folded afresh."""
    reads_play: ClassVar[bool] = True
    """If so, it must read no rows of its own. If not, shoes' events are left in the database."""

    def __init__(self, pit: LedgerApplication, views: Views) -> None:
        self.pit = pit
        self.views = views
        self.changes: Changes = {}

    def apply(self, events: list[Event]) -> None:
        raise NotImplementedError

    def finish(self) -> Changes:
        changes, self.changes = self.changes, {}
        return changes

    def row(self, key: str) -> tuple[int, bytes] | None:
        return self.changes.get(key) or self.views.get([key]).get(key)


def advance(kind: type[Projection], pit: LedgerApplication, views: Views, target: int) -> None:
    """Fold up to `target`, alongside any other runner."""
    fold, reached = kind(pit, views), -1
    while True:
        # A fold of play reads only the log, which never changes. A snapshot held that long would
        # keep SQLite from emptying its WAL, and slow every writer.
        with nullcontext() if kind.reads_play else pit.log.db.transaction("read"):
            was = views.position()
            if was >= target:
                return
            if was != reached:
                fold = kind(pit, views)
            reached = min(target, was + EVENTS_A_COMMIT)
            for events in pit.pages(was, reached, play=kind.reads_play):
                fold.apply(events)
            changes = fold.finish()
        views.store(changes, was, reached)


@contextmanager
def current(kind: type[Projection], pit: LedgerApplication, position: int) -> Iterator[Views]:
    """Views that have reached `position`, and hold still. With no right to write, the tail is
    folded aside."""
    db = pit.log.db
    views = Views(db, kind.name)
    if views.position() < position:
        with suppress(ReadOnly):
            views.store({}, 0, 0)
            advance(kind, pit, views, position)
    with db.transaction("read"):
        if views.position() >= position:
            yield views
            return
        tail = ScratchViews(kind.name, views)
        try:
            advance(kind, pit, tail, position)
            yield tail
        finally:
            tail.db.close()
