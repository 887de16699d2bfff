"""Folds the views on another core while a long import is being committed."""

from concurrent.futures import Executor, Future
from contextlib import ExitStack

from ledger import Ledger, workers
from projections.folds import catch_up


class Follower(ExitStack):
    """It only saves time: whatever it leaves undone, the next reader folds."""

    def __init__(self, db: str | None) -> None:
        super().__init__()
        self._db = db
        self._pool: Executor | None = None
        self._folding: Future[None] | None = None

    def follow(self, events: int) -> None:
        """Call after each commit, with the size of the whole import."""
        if self._db and events >= workers.WORTH_SHARING:
            self._pool = self._pool or self.enter_context(workers.pool(1))
            if self._folding is None or (self._folding.done() and not self._folding.exception()):
                self._folding = self._pool.submit(_catch_up, self._db)


def _catch_up(db: str) -> None:
    with Ledger.open(db) as ledger:
        catch_up(ledger)
