"""The index: the projection from which every report finds its events.

    filed/DAY/POSITION   an event outside play (or a cash bet, or a held record) under its day
    played/DAY/STREAM    a shoe that was in play on a day
    block/DAY/POSITION   a block of positions that holds events of a day
    spill/DAY/OTHER      an event of DAY's books is filed under OTHER, such as a fill made after
                         the day's end at a table that was still open
    future/DAY/STREAM    a stream with a record that is dated ahead, for each day that it concerns
    corrected/STREAM     a stream that holds a correction
    opened/TABLE/DAY     a day that one of a table's openings has, or once had
    debtor/PATRON/POSITION   an event of a marker that names a patron
    numbered/SERIES/NUMBER/POSITION   the issue of a marker whose name ends in a number
    unapplied/POSITION   a marker payment at the cage that names no marker
    patron/PATRON/DAY/STREAM   a stream in which an event of a day names a patron
    strayed/STREAM       an opening that holds marked commission of a day far from its own
    source/SOURCE        a sending system
    table/TABLE          a table that a record names
    shoe/STREAM          a shoe's summary
    stakes/STREAM        each patron's stakes on the two hands in a shoe
    bookmark/STREAM      where the fold of a live shoe goes on from: see `shoe_fold`
    owed/STREAM          an opening's changes in marked commission, by day and account

Only the last four kinds ever change, and they name the last event in them. So the same
rows answer for any earlier position, by folding again only the streams that have moved since.

`marker_terms` adds rows of its own, and deletes one kind: `finish` gives those as `DELETED`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from operator import attrgetter

from msgspec import Struct, json

from ledger.aggregates.base import Aggregate
from ledger.aggregates.imported_shoe import MOST_ROUNDS
from ledger.events import Event, cash, streams
from ledger.events.amendments import RecordCorrected, filed_day, time_ahead
from ledger.events.compliance import PatronLinked
from ledger.events.holds import RecordHeld
from ledger.events.streams import short
from ledger.events.tables import (
    CommissionCarried,
    CommissionOwed,
    OpeningMoved,
    ShoeAdded,
    ShoeChanged,
    TableOpened,
)
from ledger.store.reader import EventReader
from projections.books.marker_terms import days_stated, term_rows
from projections.books.shoe_fold import Bookmarks, ShoeFold
from projections.views.runner import Projection
from projections.views.storage import View, ViewRows

BLOCK = 1024
NO_DAY = "-"
NEAR_DAYS = 2
_MOST_STREAMS = 2000
_EVENTS_A_SWEEP = 5000
# The day of a date is no serial number.
_NUMBERED = re.compile(r"(?!.*\d{4}-\d\d-\d\d\Z)(.*?)(?<![0-9])([0-9]{1,15})", re.DOTALL)
_DAY = attrgetter("day")
_Envelope = tuple[str, str | None, str | None, str, str, str | None]
"""An event's stream, day, clock day, table, source and patron. Most are repeats."""


class Owed(Struct, array_like=True):
    """One opening's changes in marked commission, by day and account."""

    first: int
    last: int
    changes: dict[str, dict[str, int]]

    def add(self, events: Iterable[Event]) -> "Owed":
        for event in events:
            if isinstance(event, CommissionOwed):
                accounts = self.changes.setdefault(event.day or NO_DAY, {})
                accounts[event.account] = accounts.get(event.account, 0) + event.change
                self.first, self.last = self.first or event.position, event.position
        return self


def _is_near(day: str, opening: str) -> bool:
    """Whether a day is within `NEAR_DAYS` of the date in the name of an opening's stream."""
    try:
        opened = date.fromisoformat(opening.split("/")[2][:10])
        return abs((date.fromisoformat(day) - opened).days) <= NEAR_DAYS
    except (IndexError, ValueError):
        return False


def serial(marker: str) -> tuple[str, int] | None:
    """The series and the number of a marker whose name ends in digits, such as `M-` and 42."""
    found = _NUMBERED.fullmatch(marker)
    return (found[1], int(found[2])) if found else None


@lru_cache(maxsize=8192)
def keys_of(kind: str, name: str) -> str:
    """The start of the keys that list the events of one patron, table or series."""
    return f"{short(streams.name(kind, name))}/"


class Index(Projection):
    name = "books.7"

    def __init__(self, reader: EventReader, view: View) -> None:
        super().__init__(reader, view)
        # Shoes that `verify` has just replayed, which this projection then need not replay.
        self.replayed: Mapping[str, Aggregate] = {}
        self._shoes: dict[str, ShoeFold] = {}
        self._bookmarks = Bookmarks(reader, view)
        self._moved: dict[str, int] = {}
        self._owed: dict[str, Owed] = {}
        self._listed: set[_Envelope] = set()
        self._outside_play: dict[str, list[Event]] = defaultdict(list)
        self._unswept = 0

    def apply(self, events: list[Event]) -> None:
        by_stream: dict[str, list[Event]] = defaultdict(list)
        envelopes: set[_Envelope] = set()
        for e in events:
            stream, at, patron = e.stream, e.at, getattr(e, "patron", None)
            by_stream[stream].append(e)
            envelopes.add((stream, e.day, e.clock_day, e.table, e.source, patron))
            if at and at > e.recorded_at:
                self._flag_if_ahead(e)
        self._shoes |= self._bookmarks.folds(events, [s for s in by_stream if s not in self._shoes])
        for stream, own in by_stream.items():
            if stream.startswith(streams.SHOES):
                self._play(stream, own)
            else:
                self._outside_play[stream] += own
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
        for stream, own in self._outside_play.items():
            self._books(stream, own)
        self._outside_play.clear()
        self._unswept = 0
        for stream in list(self._moved):
            if (shoe := self._shoes[stream].shoe).ended or len(shoe.rounds) >= MOST_ROUNDS:
                self._summarise([stream])
                del self._shoes[stream]
        if len(self._shoes) + len(self._owed) > _MOST_STREAMS:
            self._summarise(list(self._moved))
            self._shoes.clear()
            self._owed.clear()

    def _before(self, event: Event) -> list[Event]:
        """The earlier events of an event's stream. With them the fold can start at any position."""
        if event.version == 1:
            return []
        return self.reader.until(event.position - 1).in_streams([event.stream])

    def _list_envelope(self, envelope: _Envelope) -> None:
        stream, day, clock_day, table, source, patron = envelope
        self._listed.add(envelope)
        self.changes[streams.name("source", source)] = 0, b""
        if table:
            self.changes[streams.name("table", table)] = 0, b""
        if patron:
            self._name(patron, day, stream)
        if fold := self._shoes.get(stream):
            for one in (day or NO_DAY, *filter(None, [clock_day])):
                self.changes[f"played/{one}/{short(stream)}"] = fold.shoe.first.position, b""

    def _name(self, patron: str, day: str | None, stream: str) -> None:
        self.changes[f"{keys_of('patron', patron)}{day or NO_DAY}/{short(stream)}"] = 0, b""

    def _play(self, stream: str, events: list[Event]) -> None:
        fold = self._shoes.get(stream) or ShoeFold(self.reader, stream)
        fold.add(events, self.replayed.get(stream))
        self._shoes[stream], self._moved[stream] = fold, events[-1].position
        for day, event in reversed(fold.shoe.cash):
            if event.position < events[0].position:
                break
            self._file(day, event)

    def _books(self, stream: str, events: list[Event]) -> None:
        if any(type(event) is CommissionOwed for event in events):
            if stream not in self._owed:
                self._owed[stream] = Owed(0, 0, {}).add(self._before(events[0]))
            owed = self._owed[stream].add(events)
            self.changes[f"owed/{stream}"] = owed.first, json.encode(owed)
            if not all(_is_near(day, stream) for day in owed.changes):
                self.changes[f"strayed/{stream}"] = 0, b""
        elif stream.startswith(streams.MARKERS):
            self.changes.update(term_rows(self._before(events[0]), events))
        for event in events:
            if not isinstance(event, CommissionOwed | CommissionCarried | ShoeChanged | ShoeAdded):
                self._file(filed_day(event), event)
                self._list(event)

    def _list(self, event: Event) -> None:
        """Add the keys by which the journal and the reports of credit look beyond a period."""
        ordinal, row = streams.ordinal(event.position), (event.position, b"")
        if isinstance(event, TableOpened | OpeningMoved):
            day = event.to_day if isinstance(event, OpeningMoved) else event.day
            self.changes[f"{keys_of('opened', event.table)}{day}"] = 0, b""
        elif isinstance(event, PatronLinked):
            self._name(event.same_as, event.day, event.stream)
        elif not event.stream.startswith(streams.MARKERS):
            if isinstance(event, cash.CageCash) and event.kind == "marker_payment":
                self.changes[f"unapplied/{ordinal}"] = row
        elif patron := getattr(event, "patron", None):
            self.changes[keys_of("debtor", patron) + ordinal] = row
            if isinstance(event, cash.MarkerIssued) and (own := serial(event.marker)):
                number = streams.ordinal(own[1])
                self.changes[f"{keys_of('numbered', own[0])}{number}/{ordinal}"] = row

    def _file(self, day: str | None, event: Event) -> None:
        for under in (day or NO_DAY, *days_stated(event)):
            self.changes[f"filed/{under}/{streams.ordinal(event.position)}"] = event.position, b""
        if day and event.day and day != event.day:
            self.changes[f"spill/{event.day}/{day}"] = 0, b""
        if isinstance(event, RecordHeld):
            self.changes[streams.name("source", event.of.source)] = 0, b""
        if isinstance(event, RecordCorrected):
            self.changes[f"corrected/{short(event.stream)}"] = 0, b""
            if event.to_table:
                self.changes[streams.name("table", event.to_table)] = 0, b""
        self._flag_if_ahead(event)

    def _flag_if_ahead(self, event: Event) -> None:
        if event.starts_record and time_ahead(event):
            for day in (event.day or NO_DAY, event.recorded_at[:10], *days_stated(event)):
                self.changes[f"future/{day}/{short(event.stream)}"] = 0, b""

    def _summarise(self, names: list[str]) -> None:
        for stream in names:
            del self._moved[stream]
            self.changes.update(self._shoes[stream].rows())
