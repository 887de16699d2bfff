"""Posts markers. One event can change what each of a marker's others counts as."""

from ledger.aggregates.marker import Marker
from ledger.events import Event, streams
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
        """Post a marker's next event, or a payment that names no marker."""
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
        by_short_name = {streams.short(name): (Marker(name), set[Key]()) for name in names}
        reader = self._reader.until(position or self._batch.stored.position)
        for event in reader.in_streams(names):
            by_short_name[streams.short(event.stream)][0].apply(event)
        known = [name for name, (marker, _) in by_short_name.items() if marker.amounts]
        for posting in self._batch.remembered(self._batch.stored.of_markers(known)):
            by_short_name[posting.marker][1].add(posting.key)
        self._markers |= {marker.id: (marker, keys) for marker, keys in by_short_name.values()}

    def post(self, stream: str) -> None:
        if stream not in self._markers:
            self.read({stream}, self._batch.position)
        marker, keys = self._markers[stream]
        now = {posting.key: posting for posting in entries.of_marker(marker, self._batch.placed)}
        for key in sorted(keys | now.keys()):
            self._batch.replace(self._batch.standing_at(key) if key in keys else None, now.get(key))
        self._markers[stream] = marker, set(now)
