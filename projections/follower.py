"""Folds the views on another core while a long import is being committed."""

from concurrent.futures import Future

from ledger import Ledger
from ledger.workers import WORTH_SHARING, Pool
from projections.folds import catch_up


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
