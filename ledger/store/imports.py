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


def cut_off_import(reader: EventReader, sha256: str) -> int:
    """The id of a file's import that stands and was never finished, or 0."""
    parts = cast(list[FileImported], reader.under(streams.IMPORTS) if sha256 else [])
    lasts = {part.number: part for part in parts if part.sha256 == sha256}
    unfinished = [number for number, part in lasts.items() if not part.is_last]
    return max(set(unfinished) - reader.taken_back().voids.keys(), default=0) if unfinished else 0
