"""Books events: works out the postings that each adds to those before it."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain
from operator import attrgetter
from typing import TypeVar, cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts, amount_of
from ledger.aggregates.marker import Marker
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import StandingBet, cash_bets_in
from ledger.events import Event, cash, office, play, streams, tables
from ledger.events.amendments import Amendment
from ledger.store.reader import EventReader
from projections.books import entries, postings
from projections.books.index import cash_in_play
from projections.books.moved_openings import Moves
from projections.books.period import Period
from projections.books.placement import BookedOpening, TableOpenings, place
from projections.books.postings import Detail, Key, Posting, PostingReader, standing
from projections.views.storage import View

A = TypeVar("A", bound=Amounts)


class Bookkeeper:
    """Its postings depend only on the log, and never on where a batch starts or ends."""

    def __init__(self, reader: EventReader, index: View) -> None:
        self._reader, self._index = reader, index
        self._openings: dict[str, TableOpenings] = {}
        self._latest: dict[str, str] = {}
        """For each table, a time that none of its stored postings is after."""

    def book(self, stored: PostingReader, last: int) -> list[Posting]:
        """The postings of the events from those of `stored`, up to a position."""
        after, reader = stored.position, self._reader
        outside_play = chain.from_iterable(self._reader.pages(after, last, play=False))
        in_play = reader.at(cash_in_play(self._index, after, last))
        events = list(merge(outside_play, in_play, key=attrgetter("position")))
        if not events:
            return []
        for openings in self._openings.values():
            openings.read_on(stored)
        batch = _Batch(reader, stored, self._openings, self._latest)
        batch.book(events)
        for table, times in batch.times.items():
            if table in self._latest:
                self._latest[table] = max(self._latest[table], times[-1][0])
        return batch.postings


class _Batch:
    def __init__(
        self,
        reader: EventReader,
        stored: PostingReader,
        openings: dict[str, TableOpenings],
        latest: dict[str, str],
    ) -> None:
        self._reader, self._stored, self._by_table, self._latest = reader, stored, openings, latest
        self._moves = Moves("").replay(reader.under(streams.MOVED))
        self._position = 0
        self.postings: list[Posting] = []
        self.times: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        """The time and key of each table's new postings, other than its openings', in order."""
        self._posted_to: dict[tuple[str, str], list[Key]] = defaultdict(list)
        """The keys of the same postings, by day and table."""
        self._standing: dict[Key, Posting | None] = {}
        """Those that this batch has read or posted. None is one that it has reversed."""
        self._streams: dict[str, Amounts] = {}
        self._markers: dict[str, tuple[Marker, set[Key]]] = {}

    def book(self, events: list[Event]) -> None:
        self._read_markers({e.stream for e in events if e.stream.startswith(streams.MARKERS)})
        for event in events:
            self._position = event.position
            if event.stream in self._markers:
                self._markers[event.stream][0].apply(event)
                self._post_marker(event.stream)
            else:
                self._book(event)

    def _book(self, event: Event) -> None:
        match event:
            case cash.Sum():
                self._new_amount(amount_of(event))
            case tables.CommissionOwed():
                pass
            case play.BetPlaced():
                self._post_new(entries.of_bet(StandingBet(event, [event.position])))
            case play.BetCancelled():
                self._restate((event.bet, 0), None)
            case Amendment():
                self._amend(event)
            case tables.StaffChanged():
                detail = Detail(dealer=event.dealer, supervisor=event.supervisor)
                self._post_in_opening(entries.of_event(postings.STAFF, event, detail), event)
            case tables.OpeningSuperseded():
                self._post_in_opening(entries.of_event(postings.SUPERSEDED, event), event)
            case tables.GapReported():
                self._post_in_opening(entries.of_event(postings.GAP, event), event)
            case cash.SlipSpoiled():
                spoiled = entries.of_event(postings.SPOILED, event)
                self._post_new(replace(spoiled, serial=streams.short(event.stream)))
            case cash.RequestAnswered():
                self._give_notice(self._standing_at((event.request, 0)))
            case cash.RequestReplied():
                self._give_notice(self._standing_at((event.target, 0)))
            case office.RecordQuarantined():
                self._post_new(entries.of_event(postings.QUARANTINED, event))
            case office.RequestsRefused():
                self._post_new(
                    replace(entries.of_event(postings.REFUSED, event), day=event.for_day)
                )

    # Amounts.

    def _new_amount(self, amount: Amount) -> None:
        event = amount.event
        if type(event) is tables.TableOpened:
            self._post_trays(event.stream, event.table, amount, None)
        elif type(event) is tables.TableClosed:
            self._post_trays(event.stream, event.table, None, amount)
        elif type(event) is cash.CageCash and event.kind == "marker_payment":
            self._markers[event.stream] = Marker(event.stream).replay([event]), set()
            self._post_marker(event.stream)
        else:
            self._post_new(entries.of_amount(amount))

    def _amend(self, fix: Amendment) -> None:
        key = fix.target, 0
        [target] = self._reader.at([fix.target])
        if isinstance(target, tables.TableOpened | tables.TableClosed):
            opening = self._replayed(Opening, fix)
            opener, closer = (
                opening.amounts[e.position] if e else None for e in (opening.opener, opening.closer)
            )
            self._post_trays(fix.stream, target.table, opener, closer)
        elif isinstance(target, cash.CageCash) and target.kind == "marker_payment":
            self._post_marker(fix.stream)
        elif isinstance(target, cash.Sum):
            self._restate(key, entries.of_amount(self._replayed(Amounts, fix).amounts[fix.target]))
            if isinstance(target, cash.SlipWritten) and target.request:
                [answer] = cast(list[cash.RequestAnswered], self._reader.at([fix.target + 1]))
                self._give_notice(self._standing_at((answer.request, 0)))
        elif isinstance(target, play.BetPlaced):
            shoe = self._reader.until(fix.position).in_streams([fix.stream])
            own = (bet for bet in cash_bets_in(shoe) if bet.placed.position == fix.target)
            self._restate(key, next(map(entries.of_bet, own), None))
            record = self._reader.at(range(fix.position, fix.position + fix.events))
            for posting in entries.of_commission_kept(shoe, record):
                self._post_new(posting)
        elif isinstance(target, tables.GapReported):
            self._restate(key, None)

    def _replayed(self, kind: type[A], event: Event) -> A:
        """An event's stream, up to and with that event."""
        stream = self._streams.get(event.stream)
        if isinstance(stream, kind) and stream.version == event.version - 1:
            return stream.replay([event])
        events = self._reader.until(event.position).in_streams([event.stream])
        self._streams[event.stream] = replayed = kind(event.stream).replay(events)
        return replayed

    # Markers. One event can change what each of a marker's others counts as.

    def _read_markers(self, names: set[str], position: int | None = None) -> None:
        """Read markers as they stood at a position, by default before this batch."""
        by_short_name = {streams.short(name): (Marker(name), set[Key]()) for name in names}
        reader = self._reader.until(position or self._stored.position)
        for event in reader.in_streams(names):
            by_short_name[streams.short(event.stream)][0].apply(event)
        known = [name for name, (marker, _) in by_short_name.items() if marker.amounts]
        for posting in self._remembered(self._stored.of_markers(known)):
            by_short_name[posting.marker][1].add(posting.key)
        self._markers |= {marker.id: (marker, keys) for marker, keys in by_short_name.values()}

    def _post_marker(self, stream: str) -> None:
        if stream not in self._markers:
            self._read_markers({stream}, self._position)
        marker, keys = self._markers[stream]
        now = {posting.key: posting for posting in entries.of_marker(marker, self._placed)}
        for key in sorted(keys | now.keys()):
            self._replace(self._standing[key] if key in keys else None, now.get(key))
        self._markers[stream] = marker, set(now)

    # Openings. An opener or a closer decides the day of the money around it.

    def _post_trays(
        self, stream: str, table: str, opener: Amount | None, closer: Amount | None
    ) -> None:
        """Post an opening's new or corrected opener, its closer, or both."""
        openings, subject = self._openings(table), _opener_of(stream)
        was = None if subject == self._position else openings.opened_by(subject)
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

    def _around_new(
        self, was: BookedOpening | None, now: BookedOpening, openings: TableOpenings
    ) -> Iterator[Posting]:
        """The postings that a new opener, or the new closer of `was`, may move."""
        table = openings.table
        first, last = sorted((was.reach if was else now.opener.at, now.reach))
        following = openings.next_opened_after(max(first, now.opener.at))
        yield from self._timed(table, first, min(last, following))
        # Later ones can only leave the opening that had them.
        if last < following and last < self._latest_at(table):
            left = was or openings.beside(now, -1)
            yield from self._on_days(table, {left.opener.day}) if left else ()

    def _around_corrected(
        self, was: BookedOpening, now: BookedOpening, openings: TableOpenings
    ) -> Iterator[Posting]:
        """The postings that the correction of an opener or a closer may move."""
        for first in {min(one.opener.at, one.reach) for one in (was, now)}:
            last = openings.next_opened_after(max(first, now.opener.at))
            yield from self._timed(openings.table, first, last)
        if (was.opener.day, was.opener.at) != (now.opener.day, now.opener.at):
            yield from self._on_days(openings.table, {was.opener.day, now.opener.day})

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
            now = BookedOpening(self._append_change(was.opener if was else None, first))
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
            now.closer = self._append_change(was.closer if was else None, last)
        return now

    def _check_handover(self, opening: BookedOpening, openings: TableOpenings) -> None:
        """Mark an opener that has another amount than the closer before it, or an earlier time."""
        before, opener = openings.beside(opening, -1), opening.opener
        closer = before.closer if before else None
        if before and closer and (closer.amount != opener.amount or opener.at < closer.at):
            behind = entries.spaced([*closer.positions, *before.opener.positions])
            odd = replace(opener, part=1, kind=postings.ODD_HANDOVER, amount=0, amendments=behind)
            opening.handover = self._append_change(opening.handover, odd)
        elif opening.handover:
            self._append_reversal(opening.handover)
            opening.handover = None

    def _post_in_opening(self, posting: Posting, event: Event) -> None:
        if opener := _opener_of(event.stream):
            openings = self._openings(event.table)
            self._post_new(replace(posting, opening=opener))
            if following := openings.beside(openings.opened_by(opener), 1):
                self._give_notice(following.handover)

    def _latest_at(self, table: str) -> str:
        """A time that none of a table's postings is after, other than those of its openings."""
        times = self.times.get(table)
        return max(self._latest_stored(table), times[-1][0] if times else "")

    def _latest_stored(self, table: str) -> str:
        if table not in self._latest:
            latest = self._stored.query(
                "at", "table_name = ?", table, then="ORDER BY at DESC LIMIT 1"
            )
            self._latest[table] = max((at for (at,) in latest), default="")
        return self._latest[table]

    def _timed(self, table: str, first: str, last: str) -> Iterator[Posting]:
        """A table's standing postings from one time to another."""
        times = self.times.get(table, [])
        new = times[bisect_left(times, (first,)) : bisect_left(times, (last + "0",))]
        found = [self._standing[subject, part] for _, subject, part in new]
        if first <= self._latest_stored(table):
            where = "table_name = ? AND at BETWEEN ? AND ?"
            found += self._remembered(self._stored.select(where, table, first, last))
        return (p for p in found if p and p.table == table and first <= p.at <= last)

    def _on_days(self, table: str, days: set[str]) -> list[Posting]:
        found: list[Posting | None] = []
        for day in days:
            found += self._remembered(self._stored.in_period(Period.of_day(day), table))
            found += (self._standing[key] for key in self._posted_to.get((day, table), ()))
        return [p for p in found if p and p.day in days and p.table == table]

    def _place_again(self, key: Key) -> None:
        posting = self._standing[key]
        # A marker's posting with a `part` follows another of that marker.
        if posting is None or (posting.marker and posting.part):
            return
        if (now := self._placed(replace(posting))) == posting:
            return
        if posting.marker:
            self._post_marker(self._reader.at([posting.subject])[0].stream)
        else:
            self._replace(posting, now)

    def _placed(self, posting: Posting) -> Posting:
        posting.day, posting.opening = place(posting, self._openings(posting.table), self._moves)
        return posting

    def _openings(self, table: str) -> TableOpenings:
        if table not in self._by_table:
            self._by_table[table] = TableOpenings(table, self._stored)
        return self._by_table[table]

    # The standing postings, other than those that `TableOpenings` holds.

    def _remembered(self, stored: Iterable[Posting]) -> list[Posting]:
        """What now stands under the key of each of these that stood before this batch."""
        own = (posting for posting in standing(stored) if posting.kind not in _NOT_REMEMBERED)
        return list(
            filter(None, [self._standing.setdefault(posting.key, posting) for posting in own])
        )

    def _standing_at(self, key: Key) -> Posting | None:
        if key not in self._standing:
            self._remembered(self._stored.of_subjects([key[0]]))
        return self._standing.get(key)

    def _post_new(self, posting: Posting) -> None:
        self._replace(None, self._placed(posting))

    def _restate(self, key: Key, now: Posting | None) -> None:
        self._replace(self._standing_at(key), now and self._placed(now))

    def _replace(self, was: Posting | None, now: Posting | None) -> None:
        if now:
            self._standing[now.subject, now.part] = posted = self._append_change(was, now)
            if posted is now:
                insort(self.times[now.table], (now.at, now.subject, now.part))
                self._posted_to[now.day, now.table].append(now.key)
        elif was:
            self._append_reversal(was)
            self._standing[was.key] = None

    def _give_notice(self, about: Posting | None) -> None:
        """Have the checks look again at a posting's day, for what happened elsewhere."""
        if about:
            place = about.day, about.table, 0, about.day, ""
            self._append(Posting(0, 0, 1, self._position, about.subject, postings.NOTICE, *place))

    # The new postings.

    def _append_change(self, was: Posting | None, now: Posting) -> Posting:
        """Reverse one posting and append another, unless they agree. Returns what stands."""
        if was:
            now.position, now.n = was.position, was.n
            if now == was:
                return was
            self._append_reversal(was)
        self._append(now)
        return now

    def _append_reversal(self, posting: Posting) -> None:
        self._append(replace(posting, sign=-1, amount=-posting.amount))

    def _append(self, posting: Posting) -> None:
        last = self.postings[-1] if self.postings else None
        posting.n = last.n + 1 if last and last.position == self._position else 0
        posting.position = self._position
        self.postings.append(posting)


_NOT_REMEMBERED = postings.OPENER, postings.CLOSER, postings.ODD_HANDOVER, postings.NOTICE


def _opener_of(stream: str) -> int:
    """The position of an opening's opener. It is 0 for a table that has never opened."""
    return int(stream.rpartition("/")[2] or 0)
