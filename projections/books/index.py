"""The index: the projection from which reports find shoes, and the trail finds events.

    played/DAY/STREAM    a shoe that was in play on a day
    dealt/STREAM/DAY     the same, by shoe
    rolling/DAY/STREAM   a shoe that had a bet in rolling chips on a day
    cash/POSITION        an event of a shoe that gives postings: a cash bet, a hold or a mending
    block/DAY/POSITION   a block of positions that holds events of a day
    future/DAY/STREAM    a stream with a record that is dated ahead, for each day that it concerns
    corrected/STREAM     a stream that holds a correction
    patron/PATRON/DAY/STREAM   a stream in which an event of a day names a patron
    imported/POSITION    a part of an import, by the position of its first record
    proposed/RECORD/POSITION   a row that an import proposed, by a hash of its record's id
    source/SOURCE        a sending system
    table/TABLE          a table that a record names
    again/STREAM         where a shoe now begins, if its first events were taken back
    shoe/STREAM          a shoe's summary
    stakes/STREAM        each patron's stakes on the two hands in a shoe
    bookmark/STREAM      where the fold of a live shoe goes on from: see `shoe_fold`

Only the last four kinds ever change, and a shoe's rows name the last event in them. So the same
rows answer for any earlier position, by folding again only the shoes that have moved since.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from operator import attrgetter

from ledger.aggregates.base import Aggregate
from ledger.aggregates.imported_shoe import MOST_ROUNDS
from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected, days_stated, time_ahead
from ledger.events.base import Ref, record_key
from ledger.events.cash import BoxCounted
from ledger.events.compliance import PatronLinked
from ledger.events.holds import HoldEnded, RecordHeld
from ledger.events.imports import FileImported
from ledger.events.money_kinds import is_cash_bet
from ledger.events.play import BetCancelled, BetPlaced
from ledger.events.streams import short
from ledger.events.tables import TableOpened
from ledger.events.taking_back import EventsTakenBack
from ledger.store.reader import EventReader
from projections.books.shoe_fold import Bookmarks, ShoeFold
from projections.views.runner import Projection
from projections.views.storage import View, ViewRows

BLOCK = 1024
NO_DAY = "-"
_MOST_STREAMS = 2000
_EVENTS_A_SWEEP = 5000
_DAY = attrgetter("day")
_Envelope = tuple[str, str | None, str | None, str, str, str | None]
"""An event's stream, day, clock day, table, source and patron. Most are repeats."""


_MAY_NEED_KEYS = frozenset(
    {BetCancelled, RecordCorrected, RecordHeld, *HoldEnded.__subclasses__()}
    | {TableOpened, BoxCounted, PatronLinked, FileImported, EventsTakenBack}
)


def cash_in_play(index: View, after: int, last: int) -> list[int]:
    """The positions in a range of the shoes' events that give postings."""
    keys = index.keys(*(f"cash/{streams.ordinal(at + 1)}" for at in (after, last)))
    return [int(key.removeprefix("cash/")) for key in keys]


def days_of_shoe(index: View, stream: str) -> set[str]:
    """Every day that one of a shoe's events has. That of undated play is ""."""
    start = f"dealt/{short(stream)}/"
    days = {key.removeprefix(start) for key in index.keys(start, streams.end_of(start))}
    return {"" if day == NO_DAY else day for day in days}


@lru_cache(maxsize=8192)
def keys_of(kind: str, name: str) -> str:
    """The start of the keys that list the events of one patron, table or series."""
    return f"{short(streams.name(kind, name))}/"


def keys_of_proposed(record: Ref) -> str:
    return f"proposed/{sha256(record_key(record.source, record.id)).hexdigest()[:32]}/"


class Index(Projection):
    name = "books.8"

    def __init__(self, reader: EventReader, view: View) -> None:
        super().__init__(reader, view)
        # Shoes that `verify` has just replayed, which this projection then need not replay.
        self.replayed: Mapping[str, Aggregate] = {}
        self._shoes: dict[str, ShoeFold] = {}
        self._bookmarks = Bookmarks(reader, view)
        self._moved: dict[str, int] = {}
        self._listed: set[_Envelope] = set()
        self._unswept = 0

    def apply(self, events: list[Event]) -> None:
        by_stream: dict[str, list[Event]] = defaultdict(list)
        envelopes: set[_Envelope] = set()
        for e in events:
            # This is `patron_of`, without the cost of a call for every event of an import.
            stream, at, patron = e.stream, e.at, getattr(e, "patron", None)
            by_stream[stream].append(e)
            envelopes.add((stream, e.day, e.clock_day, e.table, e.source, patron))
            if at and at > e.recorded_at:
                self._flag_if_ahead(e)
            if type(e) in _MAY_NEED_KEYS or (type(e) is BetPlaced and is_cash_bet(e)):
                self._list(e)
            elif type(e) is BetPlaced and e.set_kind:
                self._list_if_rolling(e)
        self._shoes |= self._bookmarks.folds(events, [s for s in by_stream if s not in self._shoes])
        for stream, of_stream in by_stream.items():
            if stream.startswith(streams.SHOES):
                self._play(stream, of_stream)
        for envelope in envelopes - self._listed:
            self._list_envelope(envelope)
        first = events[0].position if events else 0
        for start in range(first - first % BLOCK, first + len(events), BLOCK):
            for day in set(map(_DAY, events[max(0, start - first) : start + BLOCK - first])):
                self.changes[f"block/{day or NO_DAY}/{streams.ordinal(start)}"] = start, b""
        self._unswept += len(events)
        if self._unswept >= _EVENTS_A_SWEEP:
            self._sweep()

    def finish(self) -> ViewRows:
        self._sweep()
        # A shoe whose end was never reported would otherwise stay for the whole fold.
        self._shoes = {stream: self._shoes[stream] for stream in self._moved}
        self._summarise(list(self._moved))
        self._listed.clear()
        return super().finish()

    def events_held(self) -> int:
        return sum(fold.shoe.version for fold in self._shoes.values())

    def _sweep(self) -> None:
        """Do the work that costs a whole stream, however few of its events are new."""
        self._unswept = 0
        for stream in list(self._moved):
            if (shoe := self._shoes[stream].shoe).ended or len(shoe.rounds) >= MOST_ROUNDS:
                self._summarise([stream])
                del self._shoes[stream]
        if len(self._shoes) > _MOST_STREAMS:
            self._summarise(list(self._moved))
            self._shoes.clear()

    def _list_envelope(self, envelope: _Envelope) -> None:
        stream, day, clock_day, table, source, patron = envelope
        self._listed.add(envelope)
        self.changes[streams.name("source", source)] = 0, b""
        if table:
            self.changes[streams.name("table", table)] = 0, b""
        if patron:
            self._name(patron, day, stream)
        if fold := self._shoes.get(stream):
            days = [day or NO_DAY]
            if clock_day:
                days.append(clock_day)
            for played in days:
                self.changes[f"played/{played}/{short(stream)}"] = fold.began, b""
                self.changes[f"dealt/{short(stream)}/{played}"] = 0, b""

    def _name(self, patron: str, day: str | None, stream: str) -> None:
        self.changes[f"{keys_of('patron', patron)}{day or NO_DAY}/{short(stream)}"] = 0, b""

    def _play(self, stream: str, events: list[Event]) -> None:
        fold = self._shoes.get(stream) or ShoeFold(self.reader, stream)
        fold.add(events, self.replayed.get(stream))
        self._shoes[stream], self._moved[stream] = fold, events[-1].position

    def _list(self, event: Event) -> None:
        is_chips_cancelled = isinstance(event, BetCancelled) and not event.cash_day
        if event.stream.startswith(streams.SHOES) and not is_chips_cancelled:
            self.changes[f"cash/{streams.ordinal(event.position)}"] = event.position, b""
        if isinstance(event, PatronLinked):
            self._name(event.same_as, event.day, event.stream)
        elif isinstance(event, FileImported):
            self.changes[f"imported/{streams.ordinal(event.first)}"] = event.position, b""
            for row in event.proposed:
                key = keys_of_proposed(row.of) + streams.ordinal(event.position)
                self.changes[key] = event.position, b""
        elif isinstance(event, RecordHeld):
            self.changes[streams.name("source", event.of.source)] = 0, b""
        elif isinstance(event, RecordCorrected):
            self.changes[f"corrected/{short(event.stream)}"] = 0, b""
            if event.round:
                self._list_if_rolling(event)
            if event.to_table:
                self.changes[streams.name("table", event.to_table)] = 0, b""
        self._flag_if_ahead(event)

    def _list_if_rolling(self, event: BetPlaced | RecordCorrected) -> None:
        if event.set_kind == "rolling":
            self.changes[f"rolling/{event.day}/{short(event.stream)}"] = 0, b""

    def _flag_if_ahead(self, event: Event) -> None:
        if event.starts_record and time_ahead(event):
            for day in (event.day or NO_DAY, event.recorded_at[:10], *days_stated(event)):
                self.changes[f"future/{day}/{short(event.stream)}"] = 0, b""

    def _summarise(self, names: list[str]) -> None:
        for stream in names:
            del self._moved[stream]
            self.changes.update(self._shoes[stream].rows())
