"""Posts markers. One event can change what each of a marker's others counts as."""

from ledger.aggregates.marker import Marker
from ledger.events import Event, streams
from ledger.events.cage import PaymentApplied
from ledger.store.reader import EventReader
from projections.books import entries
from projections.books.posting_batch import PostingBatch
from projections.books.postings import Key


class MarkerPostings:
    def __init__(self, reader: EventReader, batch: PostingBatch) -> None:
        self._reader, self._batch = reader, batch
        self._markers: dict[str, tuple[Marker, set[Key]]] = {}
        """Each marker that has been read, with the keys of its standing postings."""

    def knows(self, stream: str) -> bool:
        return stream in self._markers

    def add(self, event: Event) -> None:
        """Post the next event of a marker, or of a payment that names no marker."""
        if event.stream not in self._markers and event.version > 1:
            self.read({event.stream}, event.position - 1)
        marker, _ = self._markers.setdefault(event.stream, (Marker(event.stream), set()))
        marker.apply(event)
        self.post(event.stream)

    def take_back(self, stream: str, remaining: list[Event]) -> None:
        if stream not in self._markers:
            self.read({stream}, self._batch.position - 1)
        self._markers[stream] = Marker(stream).replay(remaining), self._markers[stream][1]
        self.post(stream)

    def read(self, names: set[str], position: int | None = None) -> None:
        """Read markers as they stood at a position, by default before this batch."""
        markers = {name: (Marker(name), set[Key]()) for name in names}
        stream_of, applications, stored = {}, [], self._batch.stored
        for event in self._reader.until(position or stored.position).in_streams(names):
            markers[event.stream][0].apply(event)
            stream_of[event.position] = event.stream
            if type(event) is PaymentApplied:
                applications.append(event.position)
        known = [streams.short(name) for name in names if markers[name][0].amounts]
        # One posting of an application is under the payment, but is its marker's to post.
        postings = [*stored.of_markers(known), *stored.of_subjects(applications)]
        for posting in self._batch.remembered(postings):
            if posting.subject in stream_of:
                markers[stream_of[posting.subject]][1].add(posting.key)
        self._markers |= markers

    def post(self, stream: str) -> None:
        if stream not in self._markers:
            self.read({stream}, self._batch.position)
        marker, keys = self._markers[stream]
        now = {posting.key: posting for posting in entries.of_marker(marker, self._batch.placed)}
        for key in sorted(keys | now.keys()):
            self._batch.replace(self._batch.standing_at(key) if key in keys else None, now.get(key))
        self._markers[stream] = marker, set(now)
