"""Compares a stored view with a fresh fold of the events."""

from collections.abc import Iterator

from ledger.application import LedgerApplication
from ledger.events import streams
from ledger.evidence.problems import VerifyProblem
from ledger.store.log import PAGE, Log
from projections.verification.segments import Segment
from projections.views.runner import Projection
from projections.views.storage import Changes, ScratchViews, Views

_END = "\U0010ffff"
_ROWS_A_PAGE = PAGE // 5


def _pages(views: Views) -> Iterator[Changes]:
    first = ""
    while page := views.scan(first, _END, _ROWS_A_PAGE):
        yield page
        first = max(page) + "\1"


class ViewCheck:
    """The stored rows are copied at once, so that no snapshot is held while the fold runs."""

    def __init__(self, kind: type[Projection], log: Log) -> None:
        stored = Views(log.db, kind.name)
        self.stored, self.fresh = ScratchViews(kind.name), ScratchViews(kind.name)
        self.position = stored.position()
        for page in _pages(stored):
            self.stored.store(page, 0, 0)
        self._kind, self._pit = kind, LedgerApplication(log)

    def take(self, segment: Segment) -> None:
        """A stretch brings its own rows of the index. Other folds pass over play, and run here."""
        if self._kind.reads_play:
            self.fresh.store(segment.index, 0, 0)
            return
        fold = self._kind(self._pit, self.fresh)
        wanted = [position for position in segment.outside_play if position <= self.position]
        for start in range(0, len(wanted), PAGE):
            fold.apply(self._pit.at(wanted[start : start + PAGE]))
        self.fresh.store(fold.finish(), 0, 0)

    def finish(self, size: int) -> Iterator[VerifyProblem]:
        name = f"the view {self.stored.name}"
        if not 0 <= self.position <= size:
            fault = f"{name} has reached position {self.position}, beyond the ledger's end"
            yield VerifyProblem("view", size + 1, f"{fault}: it was edited, or events were cut off")
            return
        for one, other in ((self.fresh, self.stored), (self.stored, self.fresh)):
            for page in _pages(one):
                twins = other.get(list(page))
                for key in (key for key in page if twins.get(key) != page[key]):
                    position = page[key][0] if one is self.fresh else None
                    row = " ".join(streams.parts(key))
                    fault = f"{name} differs from the events at `{row}`; run `pitledger rebuild`"
                    yield VerifyProblem("view", position or None, fault)
                    return

    def close(self) -> None:
        self.stored.db.close()
        self.fresh.db.close()
