"""Keeps the stored views up to date, and rebuilds them."""

from array import array
from bisect import bisect
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from time import sleep

from ledger import Ledger
from ledger.batches import batches
from ledger.errors import ReadOnly
from ledger.events import Event
from ledger.events.streams import SHOES
from ledger.processes import WORTH_SHARING, Pool
from ledger.store.log import PAGE, Log
from ledger.store.reader import EventReader
from projections.books.index import Index
from projections.cage_feed.projection import FEEDS
from projections.views.runner import Projection, advance
from projections.views.storage import View, delete_all_views

PROJECTIONS: tuple[type[Projection], ...] = (Index, *FEEDS.values())
_POLL_SECONDS = 0.01


def catch_up(ledger: Ledger) -> None:
    """Fold new events into the stored views now, so that the next reader need not."""
    with suppress(ReadOnly):
        _advance(ledger, _NotingReader(ledger.log), ledger.position)


def rebuild(ledger: Ledger) -> int:
    """Delete the views and build them again from the events. Returns the position reached."""
    delete_all_views(ledger.database)
    return _advance(ledger, _NotingReader(ledger.log), ledger.position)


def _advance(ledger: Ledger, reader: EventReader, target: int) -> int:
    for kind in PROJECTIONS:
        advance(kind, reader, View(ledger.database, kind.name), target)
    return target


class _NotingReader(EventReader):
    """Notes where the events outside play are as the index reads, so the feeds need not search."""

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._after = self._last = 0
        self._noted = array("Q")

    def pages(self, after: int, last: int, *, play: bool = True) -> Iterator[list[Event]]:
        if play:
            if after != self._last:
                self._after, self._last, self._noted = after, after, array("Q")
            for events in super().pages(after, last):
                self._noted.extend([e.position for e in events if not e.stream.startswith(SHOES)])
                self._last = events[-1].position
                yield events
        elif self._after <= after and last <= self._last:
            wanted = self._noted[bisect(self._noted, after) : bisect(self._noted, last)]
            yield from map(self.at, batches(wanted, PAGE))
        else:
            yield from super().pages(after, last, play=False)


class Follower:
    """Folds the views in another process while a long import is being committed.

    It only saves time: whatever it leaves undone, the next reader does.
    """

    def __init__(self, ledger: Ledger, pool: Pool) -> None:
        self._ledger, self._pool = ledger, pool
        self._job: Future[None] | None = None
        self._target = 0

    def follow(self, done: int, total: int) -> None:
        """Call after each commit, with the import's events so far, and in all."""
        address = self._ledger.database.address
        if self._job is None and total >= WORTH_SHARING and address:
            self._target = self._ledger.position + total - done
            self._job = self._pool.submit(_follow, address, self._target)

    def finish(self) -> None:
        """Call after a file's last commit."""
        job, self._job = self._job, None
        if job and self._ledger.position < self._target:
            # The other process is waiting for events that will not come.
            self._pool.close(kill=True)
        elif job:
            wait([job])


class _WaitingReader(_NotingReader):
    """Waits for the events that it is asked for, so that one fold can follow many commits."""

    def pages(self, after: int, last: int, *, play: bool = True) -> Iterator[list[Event]]:
        while after < last:
            reached = min(self._log.head().size, last)
            if reached <= after:
                sleep(_POLL_SECONDS)
                continue
            yield from super().pages(after, reached, play=play)
            after = reached


def _follow(db: str, target: int) -> None:
    with Ledger.open(db) as ledger:
        _advance(ledger, _WaitingReader(ledger.log), target)
