"""Finds the numbers that are missing from a series of fill or credit slips."""

from collections.abc import Iterator
from typing import NamedTuple

from ledger.events import cash, streams
from projections.books.table_days import Books

Numbered = cash.SlipWritten | cash.SlipSpoiled


class SlipGap(NamedTuple):
    """Unused numbers. They count for the day of the slip that follows them."""

    first: int
    before: Numbered
    day: str


def numbered_slips(books: Books) -> Iterator[tuple[Numbered, str]]:
    for amount, day, _ in books.booked:
        if isinstance(amount.event, cash.SlipWritten):
            yield amount.event, day
    yield from ((e, e.day or "") for e in books.events if isinstance(e, cash.SlipSpoiled))


def slip_gaps(books: Books) -> Iterator[SlipGap]:
    numbered = list(numbered_slips(books))
    used = {(slip.kind, slip.series, slip.slip) for slip, _ in numbered}
    for slip, day in numbered:
        if books.wants(day, None) and (slip.kind, slip.series, slip.slip - 1) not in used:
            series = streams.prefix("slip", slip.kind, slip.series)
            previous = books.as_of.reader.last_stream(series, slip.stream)
            if previous and (first := int(streams.parts(previous)[-1]) + 1) < slip.slip:
                yield SlipGap(first, slip, day)
