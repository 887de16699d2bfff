"""The stored projections, and their upkeep."""

from concurrent.futures import Future
from contextlib import suppress

from ledger import Ledger
from ledger.errors import ReadOnly
from ledger.processes import WORTH_SHARING, Pool
from projections.books.index import Index
from projections.cage_feed.projection import Feed
from projections.views.runner import Projection, advance
from projections.views.storage import Views

PROJECTIONS: tuple[type[Projection], ...] = (Index, Feed)


def catch_up(ledger: Ledger) -> None:
    """Fold new events into the stored views now, so that the next reader need not."""
    with suppress(ReadOnly):
        _advance_all(ledger)


def rebuild(ledger: Ledger) -> int:
    """Throw the views away and fold them again from the events. Returns the position reached."""
    db = ledger.pit.log.db
    with db.transaction():
        if db.dialect == "postgres":
            # Row locks would miss a runner that is inserting its tracking row just now.
            db.query("LOCK TABLE tracking IN EXCLUSIVE MODE")
        db.query("DELETE FROM tracking")
        db.query("DELETE FROM views")
    return _advance_all(ledger)


def _advance_all(ledger: Ledger) -> int:
    position = ledger.position
    for kind in PROJECTIONS:
        advance(kind, ledger.pit, Views(ledger.pit.log.db, kind.name), position)
    return position


class Follower:
    """It only saves time: whatever it leaves undone, the next reader folds."""

    def __init__(self, db: str, pool: Pool) -> None:
        self._db = db
        self._pool = pool
        self._folding: Future[None] | None = None

    def follow(self, events: int) -> None:
        """Call after each commit, with the size of the whole import."""
        is_idle = self._folding is None or (self._folding.done() and not self._folding.exception())
        if is_idle and events >= WORTH_SHARING:
            self._folding = self._pool.submit(_catch_up, self._db)


def _catch_up(db: str) -> None:
    with Ledger.open(db) as ledger:
        catch_up(ledger)
