"""`place`: the one function that decides the opening and the gaming day of a posting."""

from bisect import bisect_right, insort
from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from ledger.events import streams
from ledger.events.money_kinds import MONEY_KINDS
from ledger.values.days import add_days
from projections.books.moved_openings import Moves
from projections.books.period import Period
from projections.books.postings import (
    CLOSER,
    COUNT,
    GAP,
    OPENER,
    STAFF,
    SUPERSEDED,
    TRANSFER,
    Posting,
    PostingReader,
    series_of,
    standing,
)

PLACED_BY_TIME = frozenset(
    {TRANSFER, *(name for name, kind in MONEY_KINDS.items() if kind.place == "table")}
    - {OPENER, CLOSER, COUNT}
)
_OPENED_AT, _SERIAL = attrgetter("opener.at"), attrgetter("opener.serial")
_KEPT_BETWEEN_BATCHES = 3


class BookedOpening(Struct, gc=False):
    """An opening, as its standing postings give it."""

    opener: Posting
    closer: Posting | None = None
    handover: Posting | None = None
    """It is there only if the opener does not follow on from the closer before it."""

    def spans(self, at: str) -> bool:
        return self.opener.at <= at <= (self.closer.at if self.closer else at)

    @property
    def reach(self) -> str:
        """The time of its closer or, until it has one, 24 hours after its opener."""
        at = self.opener.at
        return self.closer.at if self.closer else add_days(at[:10], 1) + at[10:]

    def takes(self, at: str, subject: int) -> bool:
        """Whether money at this time, recorded at position `subject`, counts in this opening.

        Money that was recorded before the opener counts only if its time is within `reach`.
        Otherwise a back-filled opener would take all the later days' money until its closer came.
        """
        return self.spans(at) and (subject > self.opener.subject or at <= self.reach)


def openings_in(postings: Sequence[Posting]) -> list[BookedOpening]:
    """The openings of one table's standing postings that have an opening's serial, by time."""
    openings = {p.subject: BookedOpening(p) for p in postings if p.kind == OPENER}
    for posting in postings:
        if posting.kind == CLOSER:
            openings[posting.opening].closer = posting
        elif posting.kind != OPENER:
            openings[posting.opening].handover = posting
    return sorted(openings.values(), key=_SERIAL)


def spanning(openings: list[BookedOpening], at: str, subject: int) -> BookedOpening | None:
    """The opening that spans a time. Of two, the one that was open when the record was sent."""
    end = bisect_right(openings, at, key=_OPENED_AT)
    if end and openings[end - 1].opener.at < at:
        return openings[end - 1] if openings[end - 1].takes(at, subject) else None
    start = end - 1
    while start > 0 and openings[start].opener.at == at:
        start -= 1
    takers = [opening for opening in openings[max(start, 0) : end] if opening.takes(at, subject)]
    earlier = [opening for opening in takers if opening.opener.subject < subject]
    return (earlier or takers)[-1] if takers else None


class TableOpenings:
    """One table's openings, in order of time. It reads back only as far as it is asked about."""

    def __init__(self, table: str, stored: PostingReader) -> None:
        self.table, self.stored = table, stored
        self.series = series_of("table", table)
        self._read: list[BookedOpening] = []
        self._read_from = streams.end_of(self.series)

    def around(self, at: str) -> list[BookedOpening]:
        """Every opening from a time on, and at least the one before that time."""
        while self._read_from > self.series and not (self._read and self._read[0].opener.at < at):
            bound = min(self._read_from, self.series + at)
            start = self.stored.serial_before(self.series, bound) or self.series
            self._read[:0] = openings_in(standing(self.stored.with_serials(start, self._read_from)))
            self._read_from = start
        return self._read

    def opened_by(self, opener: int) -> BookedOpening:
        """The opening whose opener is at a position."""
        for opening in reversed(self._read):
            if opening.opener.subject == opener:
                return opening
        self.around(standing(self.stored.of_subjects([opener]))[0].at)
        return {opening.opener.subject: opening for opening in self._read}[opener]

    def ever_on(self, day: str) -> list[BookedOpening]:
        """Some openings in order of time, among them all that have had this day."""
        openers = self.stored.in_period(Period.of_day(day), self.table, f"kind = '{OPENER}'")
        for opener in standing(self.stored.of_subjects({opener.subject for opener in openers})):
            self.around(opener.at)
        return self._read

    def beside(self, opening: BookedOpening, step: int) -> BookedOpening | None:
        """The one before an opening (-1), or after it (1)."""
        openings = self.around(opening.opener.at)
        place = bisect_right(openings, opening.opener.serial, key=_SERIAL) - 1 + step
        return openings[place] if 0 <= place < len(openings) else None

    def next_opened_after(self, at: str) -> str:
        """The time of the first later opener, or text that sorts after every time."""
        openings = self.around(at)
        place = bisect_right(openings, at, key=_OPENED_AT)
        return openings[place].opener.at if place < len(openings) else "9"

    def add(self, opening: BookedOpening) -> None:
        insort(self.around(opening.opener.at), opening, key=_SERIAL)

    def remove(self, opening: BookedOpening) -> None:
        del self._read[bisect_right(self._read, opening.opener.serial, key=_SERIAL) - 1]

    def read_on(self, stored: PostingReader) -> None:
        """Forget all but the latest openings, now that `stored` has every posting so far."""
        self.stored = stored
        if len(self._read) > _KEPT_BETWEEN_BATCHES:
            del self._read[:-_KEPT_BETWEEN_BATCHES]
            self._read_from = self._read[0].opener.serial


def place(posting: Posting, openings: TableOpenings, moves: Moves) -> tuple[str, int]:
    """The day on which a posting counts, and the position of its opening's opener, or 0.

    Money at a table goes by its time: to the opening that spans it, or else to its own day. What
    belongs to a round stays with the opening that took the round, even after the closer. A count
    names its day, and money away from the tables has the day that was sealed.
    """
    if posting.kind in (GAP, STAFF, SUPERSEDED):
        return openings.opened_by(posting.opening).opener.day, posting.opening
    sealed_day = posting.detail.sealed_day
    if posting.kind not in PLACED_BY_TIME and sealed_day is None:
        return posting.day, 0
    around = spanning(openings.around(posting.at), posting.at, posting.subject)
    if sealed_day is None:
        return (around.opener.day, around.opener.subject) if around else (posting.own_day, 0)
    if took := _opening_that_took(posting, sealed_day, around, openings, moves):
        return took.opener.day, took.opener.subject
    return sealed_day, around.opener.subject if around and around.opener.day == sealed_day else 0


def _opening_that_took(
    posting: Posting, day: str, around: BookedOpening | None, openings: TableOpenings, moves: Moves
) -> BookedOpening | None:
    """The opening that a round's posting stays with.

    It is one of those that had the sealed `day` when the event was recorded: the opening `around`
    the posting's time if that is among them, and otherwise the last.
    """

    def had_the_day(opening: BookedOpening) -> bool:
        opener, event = opening.opener, posting.subject
        return (
            opener.subject < event and (moves.day_left(opener.subject, event) or opener.day) == day
        )

    # The opener of play that was placed may have come after it.
    if around and (had_the_day(around) or (posting.detail.is_placed and around.opener.day == day)):
        return around
    return next(filter(had_the_day, reversed(openings.ever_on(day))), None)
