"""Posts openings. An opener or a closer decides the day of the money around it."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount
from ledger.events import Event, streams
from ledger.store.reader import EventReader
from projections.books import entries, postings
from projections.books.chip_sets import counts_by_set
from projections.books.marker_postings import MarkerPostings
from projections.books.placement import BookedOpening, TableOpenings
from projections.books.posting_batch import PostingBatch
from projections.books.postings import Key, Posting


class OpeningPostings:
    def __init__(self, reader: EventReader, batch: PostingBatch, markers: MarkerPostings) -> None:
        self._reader, self._batch, self._markers = reader, batch, markers

    def post_trays(
        self, stream: str, table: str, opener: Amount | None, closer: Amount | None
    ) -> None:
        """Post a new opener, or a new closer; or else both trays, as they now stand."""
        openings, subject = self._batch.openings(table), streams.began_at(stream)
        was = None if subject == self._batch.position else openings.opened_by(subject)
        neighbours = [openings.beside(was, 1)] if was and opener else []
        now = self._with_trays(was, opener, closer, openings)
        if was:
            openings.remove(was)
        openings.add(now)
        for opening in filter(None, (now, openings.beside(now, 1), *neighbours)):
            self._check_handover(opening, openings)
        if was and opener:
            moved = self._around_corrected(was, now, openings)
        else:
            moved = self._around_new(was, now, openings)
        for key in sorted({posting.key for posting in moved}):
            self._place_again(key)

    def take_back(self, stream: str, table: str) -> None:
        """Reverse a whole opening. Its money goes to the opening around it, or to its own day."""
        openings = self._batch.openings(table)
        was = openings.opened_by(streams.began_at(stream))
        following = openings.beside(was, 1)
        for posting in filter(None, (was.handover, was.closer, was.opener)):
            self._batch.append_reversal(posting)
        openings.remove(was)
        if following:
            self._check_handover(following, openings)
        for key in sorted({p.key for p in self._batch.on_days(table, {was.opener.day})}):
            self._place_again(key)

    def _around_new(
        self, was: BookedOpening | None, now: BookedOpening, openings: TableOpenings
    ) -> Iterator[Posting]:
        """The postings that a new opener, or the new closer of `was`, may move."""
        table = openings.table
        first, last = sorted((was.reach if was else now.opener.at, now.reach))
        following = openings.next_opened_after(max(first, now.opener.at))
        yield from self._batch.timed(table, first, min(last, following))
        # Later ones can only leave the opening that had them.
        if last < following and last < self._batch.latest_at(table):
            left = was or openings.beside(now, -1)
            if left:
                yield from self._batch.on_days(table, {left.opener.day})

    def _around_corrected(
        self, was: BookedOpening, now: BookedOpening, openings: TableOpenings
    ) -> Iterator[Posting]:
        """The postings that the correction of an opener or a closer may move."""
        for first in {min(opening.opener.at, opening.reach) for opening in (was, now)}:
            last = openings.next_opened_after(max(first, now.opener.at))
            yield from self._batch.timed(openings.table, first, last)
        if (was.opener.day, was.opener.at) != (now.opener.day, now.opener.at):
            yield from self._batch.on_days(openings.table, {was.opener.day, now.opener.day})

    def _with_trays(
        self,
        was: BookedOpening | None,
        opener: Amount | None,
        closer: Amount | None,
        openings: TableOpenings,
    ) -> BookedOpening:
        if opener:
            first = entries.of_amount(opener)
            first.opening = first.subject
            first.serial = f"{openings.series}{first.at}/{streams.ordinal(first.subject)}"
            now = BookedOpening(self._batch.append_change(was.opener if was else None, first))
        else:
            now = BookedOpening(cast(BookedOpening, was).opener)
        now.handover = was.handover if was else None
        if closer:
            last = entries.of_amount(closer)
            last.day, last.opening, last.serial = (
                now.opener.day,
                now.opener.subject,
                now.opener.serial,
            )
            now.closer = self._batch.append_change(was.closer if was else None, last)
        elif was and was.closer:
            self._batch.append_reversal(was.closer)
        return now

    def _check_handover(self, opening: BookedOpening, openings: TableOpenings) -> None:
        """Mark an opener that has other chips than the closer before it, or an earlier time."""
        before, opener = openings.beside(opening, -1), opening.opener
        closer = before.closer if before else None
        differs = closer and counts_by_set(closer) != counts_by_set(opener)
        if before and closer and (differs or opener.at < closer.at):
            behind = entries.spaced([*closer.positions, *before.opener.positions])
            odd = replace(opener, part=1, kind=postings.ODD_HANDOVER, amount=0, amendments=behind)
            opening.handover = self._batch.append_change(opening.handover, odd)
        elif opening.handover:
            self._batch.append_reversal(opening.handover)
            opening.handover = None

    def post_in_opening(self, posting: Posting, event: Event) -> None:
        if opener := streams.began_at(event.stream):
            self._batch.post_new(replace(posting, opening=opener))
            self.notify_next(event.table, opener)

    def notify_next(self, table: str, opener: int) -> None:
        """A finding about the next opener names the staff of this opening."""
        openings = self._batch.openings(table)
        if following := openings.beside(openings.opened_by(opener), 1):
            self._batch.give_notice(following.handover)

    def _place_again(self, key: Key) -> None:
        posting = self._batch.standing_at(key)
        # A marker's posting with a `part` follows another of that marker.
        if posting is None or (posting.marker and posting.part):
            return
        if (now := self._batch.placed(replace(posting))) == posting:
            return
        if posting.marker:
            self._markers.post(self._reader.at([posting.subject])[0].stream)
        else:
            self._batch.replace(posting, now)
