"""The stored projections, and their upkeep."""

from contextlib import suppress

from ledger import Ledger
from ledger.errors import ReadOnly
from projections.feed_fold import Feed, WithoutPlay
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
        # Tracking first: its row locks hold off any runner that is about to store.
        db.query("DELETE FROM tracking")
        db.query("DELETE FROM views")
    return _advance_all(ledger)


def _advance_all(ledger: Ledger) -> int:
    position = ledger.position
    for kind in FOLDS:
        pit = WithoutPlay(ledger.pit.log) if kind is Feed else ledger.pit
        advance(kind, pit, Views(pit.log.db, kind.name), position)
    return position
