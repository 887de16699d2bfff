"""Checks a stored view by building it again from the events, and comparing the rows."""

from collections.abc import Iterator

from ledger.events import streams
from ledger.evidence.problems import VerifyProblem
from ledger.store.log import PAGE, Log
from ledger.store.reader import EventReader
from projections.verification.segments import Segment
from projections.views.runner import Projection
from projections.views.storage import TemporaryView, View, ViewRows

_END = "\U0010ffff"
_ROWS_A_PAGE = PAGE // 5


def _pages(views: View) -> Iterator[ViewRows]:
    first = ""
    while page := views.scan(first, _END, _ROWS_A_PAGE):
        yield page
        first = max(page) + "\1"


class ViewCheck:
    """It first copies the stored rows, so that no read transaction stays open during the check."""

    def __init__(self, kind: type[Projection], log: Log) -> None:
        stored = View(log.db, kind.name)
        self.stored, self.fresh = TemporaryView(kind.name), TemporaryView(kind.name)
        self.position = stored.position()
        for page in _pages(stored):
            self.stored.put(page)
        self._kind, self._reader = kind, EventReader(log)

    def take(self, segment: Segment) -> None:
        """Add a segment. It brings the index's rows; a view that skips play is folded here."""
        if self._kind.reads_play:
            self.fresh.put(segment.index)
            return
        projection = self._kind(self._reader, self.fresh)
        wanted = [position for position in segment.outside_play if position <= self.position]
        for start in range(0, len(wanted), PAGE):
            projection.apply(self._reader.at(wanted[start : start + PAGE]))
        self.fresh.put(projection.finish())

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
