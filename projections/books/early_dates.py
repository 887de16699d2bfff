"""Marks the papers that may be dated too early, so that `back_dated` need look at no others."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Container
from datetime import timedelta

from ledger.events import Event
from ledger.values.days import elapsed
from projections.books.posting_batch import PostingBatch
from projections.books.postings import Posting, PostingReader

EARLY_DATES = "dated early/"
"""The series of the marks."""
LONG_AGO = timedelta(days=31)
"""A person who types a paper that is older than this has probably mistyped its date."""
OUT_OF_ORDER = timedelta(hours=12)
"""Slips are used in the order of their numbers, give or take this."""
_MADE_ID = re.compile(r"[a-z_-]+-[0-9a-f]{12}")
_WRITTEN = "kind IN ('fill', 'credit') AND subject = position"
Found = tuple[str, int] | None
"""A slip's serial and subject."""


def is_typed_long_after(event: Event, at: str) -> bool:
    """Whether a person typed a record long after the time that it has. No file or system did."""
    if at[:7] == event.recorded_at[:7] or elapsed(at, event.recorded_at) <= LONG_AGO:
        return False
    return bool(event.proof or (not event.source and _MADE_ID.fullmatch(event.record)))


def is_well_before(slip: Posting, other: Posting) -> bool:
    return slip.own_day < other.own_day and elapsed(slip.at, other.at) > OUT_OF_ORDER


def slip_beside(
    stored: PostingReader, serial: str, step: int, gone: Container[int], table: str = ""
) -> Found:
    """The serial and subject of the nearest slip before (-1) or after (1) one, but no spoiled.

    With a `table`, it is the nearest that was written for that table.
    """
    return stored.nearest(serial, step, gone, f"{_WRITTEN} AND ? IN ('', table_name)", table)


class SlipOrder:
    """Marks each slip that is dated well before the one whose number it follows."""

    def __init__(self, batch: PostingBatch) -> None:
        self._batch = batch
        self._new: dict[str, list[tuple[str, int]]] = defaultdict(list)
        """The serial and subject of the batch's slips, by series and in order."""
        self._stored_around: dict[str, tuple[Found, Found]] = {}
        """For each series, the stored slips on either side of its latest new one."""

    def check(self, slip: Posting) -> None:
        """Call when a slip has been posted, for the first time or again."""
        before, after = self._neighbours(slip.serial, slip.subject > self._batch.stored.position)
        if before and is_well_before(slip, before):
            self._batch.give_notice(slip, EARLY_DATES)
        if after and is_well_before(after, slip):
            self._batch.give_notice(after, EARLY_DATES)
        if slip.subject == self._batch.position:
            insort(self._new[slip.serial.rpartition("/")[0]], (slip.serial, slip.subject))

    def take_back(self, serials: list[str]) -> None:
        """The slips on either side of those that are taken back are neighbours now."""
        self._stored_around.clear()
        for new in self._new.values():
            new[:] = [slip for slip in new if slip[1] not in self._batch.taken_back]
        pairs = (self._neighbours(serial, True) for serial in sorted(serials))
        early = {a.subject: a for b, a in pairs if b and a and is_well_before(a, b)}
        for slip in early.values():
            self._batch.give_notice(slip, EARLY_DATES)

    def _neighbours(self, serial: str, is_new: bool) -> tuple[Posting | None, Posting | None]:
        """`is_new` says that no stored slip has this serial."""
        new = self._new[serial.rpartition("/")[0]]
        start, end = bisect_left(new, (serial,)), bisect_left(new, (serial + "0",))
        stored_before, stored_after = self._stored_neighbours(serial, is_new)
        before = max(filter(None, [stored_before, *new[max(start - 1, 0) : start]]), default=None)
        after = min(filter(None, [stored_after, *new[end : end + 1]]), default=None)
        return self._posting(before), self._posting(after)

    def _stored_neighbours(self, serial: str, is_new: bool) -> tuple[Found, Found]:
        series, batch = serial.rpartition("/")[0], self._batch
        if is_new and series in self._stored_around:
            before, after = self._stored_around[series]
            if (not before or before[0] < serial) and (not after or serial < after[0]):
                return before, after
        before, after = (slip_beside(batch.stored, serial, s, batch.taken_back) for s in (-1, 1))
        if is_new:
            self._stored_around[series] = before, after
        return before, after

    def _posting(self, found: Found) -> Posting | None:
        return self._batch.standing_at((found[1], 0)) if found else None
