"""Keeps the stored views up to date, and rebuilds them."""

from concurrent.futures import Future
from contextlib import suppress

from ledger import Ledger
from ledger.errors import ReadOnly
from ledger.processes import WORTH_SHARING, Pool
from projections.books.index import Index
from projections.cage_feed.projection import FEEDS
from projections.views.runner import Projection, advance
from projections.views.storage import View, delete_all_views

PROJECTIONS: tuple[type[Projection], ...] = (Index, *FEEDS.values())


def catch_up(ledger: Ledger) -> None:
    """Fold new events into the stored views now, so that the next reader need not."""
    with suppress(ReadOnly):
        _advance_all(ledger)


def rebuild(ledger: Ledger) -> int:
    """Delete the views and build them again from the events. Returns the position reached."""
    delete_all_views(ledger.database)
    return _advance_all(ledger)


def _advance_all(ledger: Ledger) -> int:
    position = ledger.position
    for kind in PROJECTIONS:
        advance(kind, ledger.reader, View(ledger.database, kind.name), position)
    return position


class Follower:
    """Catches the views up in another process while a long import is being committed.

    It only saves time: whatever it leaves undone, the next reader does.
    """

    def __init__(self, ledger: Ledger, pool: Pool) -> None:
        self._address = ledger.database.address
        self._pool = pool
        self._job: Future[None] | None = None

    def follow(self, events: int) -> None:
        """Call after each commit, with the number of events in the whole import."""
        is_idle = self._job is None or (self._job.done() and not self._job.exception())
        if is_idle and events >= WORTH_SHARING and self._address:
            self._job = self._pool.submit(_open_and_catch_up, self._address)


def _open_and_catch_up(db: str) -> None:
    with Ledger.open(db) as ledger:
        catch_up(ledger)
