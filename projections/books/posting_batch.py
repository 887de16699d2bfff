"""The postings that one batch of events adds, and which of all the postings then stand."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from operator import attrgetter

from msgspec.structs import replace

from ledger.aggregates.settings import Register
from ledger.events import Event, streams, taking_back
from ledger.store.reader import EventReader
from ledger.values.lookalikes import appearance
from projections.books import postings
from projections.books.moved_openings import Moves
from projections.books.period import Period
from projections.books.placement import TableOpenings, place
from projections.books.postings import Key, Posting, PostingReader, standing

_NOT_REMEMBERED = postings.OPENER, postings.CLOSER, postings.ODD_HANDOVER, postings.NOTICE
# Those that a posting can have, unless it is a marker's.
_PARTS = 0, 1, 2, 3


class PostingBatch:
    def __init__(
        self,
        reader: EventReader,
        stored: PostingReader,
        openings: dict[str, TableOpenings],
        latest: dict[str, str],
    ) -> None:
        """`openings` and `latest` are the bookkeeper's, and outlast the batch."""
        self.stored, self._by_table, self._latest = stored, openings, latest
        self._reader, self._registers = reader, dict[int, Register]()
        self._moves = Moves("").replay(reader.as_stored().under(streams.MOVED))
        self.taken_back = reader.until(stored.position).taken_back()
        self.position = 0
        """That of the event which is being booked."""
        self.postings: list[Posting] = []
        self.times: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        """The time and key of each table's new postings, other than its openings', in order."""
        self._posted_to: dict[tuple[str, str], list[Key]] = defaultdict(list)
        """The keys of the same postings, by day and table."""
        self._standing: dict[Key, Posting | None] = {}
        """Those that this batch has read or posted. None is one that it has reversed."""

    # Where and when.

    def latest_at(self, table: str) -> str:
        """A time that none of a table's postings is after, other than those of its openings."""
        times = self.times.get(table)
        return max(self._latest_stored(table), times[-1][0] if times else "")

    def _latest_stored(self, table: str) -> str:
        if table not in self._latest:
            latest = self.stored.query(
                "at", "table_name = ?", table, then="ORDER BY at DESC LIMIT 1"
            )
            self._latest[table] = max((at for (at,) in latest), default="")
        return self._latest[table]

    def timed(self, table: str, first: str, last: str) -> Iterator[Posting]:
        """A table's standing postings from one time to another."""
        times = self.times.get(table, [])
        new = times[bisect_left(times, (first,)) : bisect_left(times, (last + "0",))]
        candidates = [self._standing[subject, part] for _, subject, part in new]
        if first <= self._latest_stored(table):
            where = "table_name = ? AND at BETWEEN ? AND ?"
            candidates += self.remembered(self.stored.select(where, table, first, last))
        return (p for p in candidates if p and p.table == table and first <= p.at <= last)

    def on_days(self, table: str, days: set[str]) -> list[Posting]:
        candidates: list[Posting | None] = []
        for day in days:
            candidates += self.remembered(self.stored.in_period(Period.of_day(day), table))
            candidates += (self._standing[key] for key in self._posted_to.get((day, table), ()))
        return [p for p in candidates if p and p.day in days and p.table == table]

    def placed(self, posting: Posting) -> Posting:
        posting.day, posting.opening = place(posting, self.openings(posting.table), self._moves)
        return posting

    def openings(self, table: str) -> TableOpenings:
        if table not in self._by_table:
            self._by_table[table] = TableOpenings(table, self.stored)
        return self._by_table[table]

    # The standing postings, other than those that `TableOpenings` holds.

    def remembered(self, stored: Iterable[Posting]) -> list[Posting]:
        """Keep these stored postings, and return them as this batch has changed them so far."""
        to_keep = (posting for posting in standing(stored) if posting.kind not in _NOT_REMEMBERED)
        return list(
            filter(None, [self._standing.setdefault(posting.key, posting) for posting in to_keep])
        )

    def standing_at(self, key: Key) -> Posting | None:
        if key not in self._standing:
            self.remembered(self.stored.of_subjects([key[0]]))
        return self._standing.get(key)

    def post_new(self, posting: Posting) -> None:
        self.replace(None, self.placed(posting))

    def restate(self, key: Key, now: Posting | None) -> None:
        self.replace(self.standing_at(key), now and self.placed(now))

    def replace(self, was: Posting | None, now: Posting | None) -> None:
        if now:
            self._standing[now.subject, now.part] = posted = self.append_change(was, now)
            if posted is now:
                insort(self.times[now.table], (now.at, now.subject, now.part))
                self._posted_to[now.day, now.table].append(now.key)
        elif was:
            self.append_reversal(was)
            self._standing[was.key] = None

    def reverse(self, subjects: Iterable[int]) -> None:
        """Reverse the `remembered` postings of events that are taken back."""
        for key in product(subjects, _PARTS):
            self.replace(self._standing.get(key), None)

    def give_notice(self, about: Posting | None, series: str = "") -> None:
        """Have the checks look again at a posting's day, for what happened elsewhere.

        With a `series`, a check can also find the posting from any other day.
        """
        if about:
            place = about.day, about.table, 0, about.day, ""
            notice = Posting(0, 0, 1, self.position, about.subject, postings.NOTICE, *place)
            self._append(replace(notice, serial=series))

    # The new postings.

    def append_change(self, was: Posting | None, now: Posting) -> Posting:
        """Reverse one posting and append another, unless they agree. Returns what stands."""
        if self._register_events and now.detail.shift:
            self._spell_shift(now)
        if was:
            now.position, now.n = was.position, was.n
            if now == was:
                return was
            self.append_reversal(was)
        self._append(now)
        return now

    @cached_property
    def _register_events(self) -> list[Event]:
        return self._reader.as_stored().in_streams([streams.REGISTER])

    def _spell_shift(self, paper: Posting) -> None:
        """A shift is spelled as the register had it when the paper came, so `Day` is `day`."""
        known = bisect_left(self._register_events, paper.subject, key=attrgetter("position"))
        if known not in self._registers:
            self._registers[known] = Register(taking_back.standing(self._register_events[:known]))
        entry = self._registers[known].entry(paper.table, paper.day)
        if entry and entry.shifts and paper.detail.shift not in entry.shifts:
            written = appearance(paper.detail.shift or "")
            for shift in (shift for shift in entry.shifts if appearance(shift) == written):
                paper.detail_json = postings.detail_json(replace(paper.detail, shift=shift))

    def append_reversal(self, posting: Posting) -> None:
        self._append(replace(posting, sign=-1, amount=-posting.amount))

    def _append(self, posting: Posting) -> None:
        last = self.postings[-1] if self.postings else None
        posting.n = last.n + 1 if last and last.position == self.position else 0
        posting.position = self.position
        self.postings.append(posting)
