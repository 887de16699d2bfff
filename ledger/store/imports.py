"""Reads the imports that the log has."""

from typing import cast

from ledger.events import streams
from ledger.events.imports import FileImported
from ledger.store.reader import EventReader


def imports_since(reader: EventReader, voided: int) -> list[FileImported]:
    """The first part of each import that stands, and came after one was taken back."""
    voids, end = reader.taken_back().voids, streams.end_of(streams.IMPORTS)
    parts = cast(list[FileImported], reader.in_stream_range(streams.imported(voided), end))
    firsts = (part for part in parts if not part.continues and part.number not in voids)
    return [part for part in firsts if part.position > voids[voided].position]
