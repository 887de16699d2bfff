"""Finds the import, the sheet and the row that a record came from."""

from itertools import islice
from typing import NamedTuple, cast

from ledger.events import Event, streams
from ledger.events.base import Ref
from ledger.events.imports import FileImported, Row, each_row
from projections.books.index import keys_of_proposed
from projections.books.snapshot import Snapshot


class Origin(NamedTuple):
    part: FileImported
    """Its `number` is the import's id."""
    row: Row


def part_with(snapshot: Snapshot, position: int) -> FileImported | None:
    """The part of an import that brought the event at a position, if one did."""
    end = f"imported/{streams.ordinal(position + 1)}"
    if key := snapshot.view.last_key("imported/", end, snapshot.known.view.position()):
        [(at, _)] = snapshot.view.get([key]).values()
        if position < at:
            return cast(FileImported, snapshot.known.reader.at([at])[0])
    return None


def origin_of(snapshot: Snapshot, first: Event) -> Origin | None:
    """`first` is a record's first event. None if it was typed or posted, or an earlier release
    imported it."""
    if first.proof:
        return _proposed(snapshot, first)
    if not (part := part_with(snapshot, first.position)):
        return None
    pages = snapshot.reader.pages(part.first - 1, first.position - 1)
    before = sum(event.starts_record for page in pages for event in page)
    row = next(islice(each_row(part.rows), before, None), None)
    return Origin(part, row) if row and row.number else None


def _proposed(snapshot: Snapshot, first: Event) -> Origin | None:
    record = Ref(first.record, first.source)
    start = keys_of_proposed(record)
    positions = [
        at for at, _ in snapshot.view.scan(start, start + streams.ordinal(first.proof)).values()
    ]
    for part in reversed(cast(list[FileImported], snapshot.reader.at(positions))):
        for row in part.proposed:
            if (row.of, row.fingerprint) == (record, first.fingerprint):
                return Origin(part, Row(row.sheet, row.row))
    return None
