"""Finds the filings of any day that have a BSA id, for the guard that gives each its own."""

from collections import defaultdict

from ledger.events import streams
from ledger.events.compliance import CtrFiled
from ledger.store.reader import EventReader


class BsaIds:
    """The streams in which each id may stand. It reads each stream again only once it has grown."""

    def __init__(self, reader: EventReader) -> None:
        self._reader, self._read_to = reader, 0
        self._streams: dict[str, set[str]] = defaultdict(set)

    def claim(self, bsa_id: str, stream: str, saved: int) -> set[str]:
        """Note an id that is about to be recorded. Returns the other streams that have had it.

        `saved` is the position of the last event that is not pending.
        """
        if saved > self._read_to:
            grown = (
                self._reader.streams_between(self._read_to, saved, [streams.FILINGS])
                if self._read_to
                else self._reader.stream_names(streams.FILINGS, streams.end_of(streams.FILINGS))
            )
            for event in self._reader.in_streams(grown):
                if isinstance(event, CtrFiled):
                    self._streams[event.bsa_id].add(event.stream)
            self._read_to = saved
        self._streams[bsa_id].add(stream)
        return self._streams[bsa_id] - {stream}
