"""The projection that stores the postings, and what stands in for it where it is behind."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ledger.store.reader import EventReader
from projections.books.bookkeeper import Bookkeeper
from projections.books.index import Index
from projections.books.postings import POSTINGS, Posting, PostingReader
from projections.views.runner import Projection
from projections.views.storage import View
from projections.views.tables import scratch_tables

EVENTS_A_BATCH = 25_000


class Postings(Projection):
    name = "postings.4"
    reads_play = False
    follows = (Index,)
    tables = (POSTINGS,)

    def __init__(self, reader: EventReader, view: View) -> None:
        super().__init__(reader, view)
        self._bookkeeper = Bookkeeper(reader, View(view.db, Index.name))
        self._new: list[Posting] = []

    def step_from(self, position: int) -> int:
        return position + EVENTS_A_BATCH

    def fold(self, after: int, last: int) -> None:
        self._new = self._bookkeeper.book(PostingReader([(self.view.db, after)]), last)

    def store_tables(self) -> None:
        POSTINGS.insert(self.view.db, self._new)


@contextmanager
def postings_up_to(
    position: int, known: PostingReader, reader: EventReader, index: View
) -> Iterator[PostingReader]:
    """The known postings, and in a temporary file those of any later events up to a position."""
    if known.position >= position:
        yield known
        return
    with closing(scratch_tables()) as scratch:
        bookkeeper, postings = Bookkeeper(reader, index), known
        while postings.position < position:
            last = min(position, postings.position + EVENTS_A_BATCH)
            POSTINGS.insert(scratch, bookkeeper.book(postings, last))
            postings = PostingReader([*known.parts, (scratch, last)])
        yield postings
