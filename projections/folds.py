"""The stored projections, and their upkeep."""

from contextlib import suppress

from ledger import Ledger
from ledger.errors import ReadOnly
from projections.feed_fold import Feed
from projections.index import Index
from projections.runner import Fold, advance
from projections.views import Views

FOLDS: tuple[type[Fold], ...] = (Index, Feed)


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
    for kind in FOLDS:
        advance(kind, ledger.pit, Views(ledger.pit.log.db, kind.name), position)
    return position
