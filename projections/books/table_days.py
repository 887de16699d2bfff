"""The books of a period: each table's day, with the money and play that belong to it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ledger.aggregates.amounts import Amount, Amounts
from ledger.aggregates.marker import Marker
from ledger.aggregates.opening import Opening
from ledger.events import Event, cash, office, play, streams
from ledger.events.tables import GapReported, TableClosed, TableOpened
from projections.books.as_of import AsOf, Period
from projections.finding import Finding, people
from projections.play.summary import ShoePlay


class Booked(NamedTuple):
    """A sum, with the day and opening that it belongs to as far as the ledger now knows."""

    entry: Amount
    day: str
    opening: Opening | None

    def staff(self) -> list[str]:
        return people(*staff_at(self.opening, self.entry.event.at), self.entry.event.by)


class TableDay(Struct):
    day: str
    table: str
    openings: list[Opening] = []
    sums: list[Booked] = []
    cash_bets: list[tuple[play.BetPlaced, Opening | None]] = []
    parts: list[ShoePlay] = []
    gaps: list[GapReported] = []
    is_signed: bool = False

    @property
    def is_baccarat(self) -> bool:
        return any(opening.rules for opening in self.openings)

    def of(self, kind: type[cash.Sum], /, **fields: str) -> list[Amount]:
        """The live sums of one kind, whose events have these fields."""
        return [
            entry
            for entry, *_ in self.sums
            if isinstance(entry.event, kind)
            and not entry.is_void
            and all(getattr(entry.event, name) == fields[name] for name in fields)
        ]

    def total(self, kind: type[cash.Sum], /, **fields: str) -> int:
        return sum(entry.amount for entry in self.of(kind, **fields))

    def staff(self) -> list[str]:
        shifts = [event for opening in self.openings for event in opening.staffing]
        return people(*(person for e in shifts for person in (e.dealer, e.supervisor)))


def staff_at(opening: Opening | None, at: str | None) -> tuple[str | None, str | None]:
    """The dealer and supervisor who were on the table at a time."""
    dealer = supervisor = None
    for event in opening.staffing if opening else ():
        if (event.at or "") <= (at or ""):
            dealer, supervisor = event.dealer or dealer, event.supervisor or supervisor
    return dealer, supervisor


def tray(opening: Opening, event: cash.Sum | None) -> Amount | None:
    """An opening's opener or closer, as corrected."""
    return opening.entries[event.position] if event else None


def sums_in(events: Iterable[Event]) -> list[Amount]:
    """Each sum among some filed events, with its voids and corrections applied."""
    return list(Amounts("").replay(events).entries.values())


def cash_bets_in(events: list[Event]) -> list[play.BetPlaced]:
    cancelled = {event.bet for event in events if isinstance(event, play.BetCancelled)}
    return [e for e in events if isinstance(e, play.BetPlaced) and e.position not in cancelled]


def markers_in(events: Iterable[Event]) -> dict[str, Marker]:
    """The markers that whole streams of events add up to, by stream."""
    markers: dict[str, Marker] = {}
    for event in events:
        markers.setdefault(event.stream, Marker(event.stream)).replay((event,))
    return markers


class Books:
    """Money is put in its opening here, not when it is recorded: openers can arrive late."""

    def __init__(self, snapshot: AsOf, period: Period, table: str | None = None) -> None:
        self.snapshot, self.period, self.table = snapshot, period, table
        self.events = snapshot.filed(period)
        if (wider := self._reach()) != period:
            self.events = snapshot.filed(wider)
        trays = TableOpened | TableClosed
        sums = [entry for entry in sums_in(self.events) if not isinstance(entry.event, trays)]
        self.openings = self._openings(sums)
        self.booked = [self._book(entry) for entry in sums]
        self.signings: dict[str, list[office.DayClosed]] = {}
        for event in self.events:
            if isinstance(event, office.DayClosed):
                self.signings.setdefault(event.for_day, []).append(event)

    def wants(self, day: str | None, table: str | None) -> bool:
        return self.period.holds(day) and self.table in (None, table)

    @cached_property
    def play(self) -> tuple[list[ShoePlay], list[Finding]]:
        parts, findings = [], []
        for _, summary in self.snapshot.summaries(self.snapshot.shoes(self.period, self.table)):
            parts += [part for part in summary.parts if self.period.holds(part.day)]
            findings += [found for found in summary.findings if self.period.holds(found.day)]
        return parts, findings

    @cached_property
    def days(self) -> list[TableDay]:
        days: dict[tuple[str, str], TableDay] = {}

        def at(day: str | None, table: str) -> TableDay:
            key = day or "", table
            return days.get(key) or days.setdefault(key, TableDay(*key))

        for table, openings in self.openings.items():
            for opening in openings:
                at(opening.day, table).openings.append(opening)
        for booked in self.booked:
            if not (isinstance(booked.entry.event, cash.CageCash) or booked.entry.is_void):
                at(booked.day, booked.entry.table).sums.append(booked)
        for bet in cash_bets_in(self.events):
            day = at(bet.day, bet.table)
            # Play stays in the opening that took it, even if the closer's time is earlier.
            took = [o for o in day.openings if o.opener and o.opener.position < bet.position]
            spanning = self.opening_of(bet, bet.table)
            day.cash_bets.append((bet, spanning if spanning in took or not took else took[-1]))
        for event in self.events:
            if isinstance(event, GapReported):
                at(event.day, event.table).gaps.append(event)
        for part in self.play[0]:
            if part.opening:
                at(part.day, part.table).parts.append(part)
        for day in days.values():
            day.is_signed = day.day in self.signings
        return [days[key] for key in sorted(days) if self.wants(*key)]

    def opening_of(self, event: Event, table: str) -> Opening | None:
        """The opening that spans an event's time. Where two do, the one it was sent in."""
        openings, at = self.openings.get(table, []), event.at or ""
        end = bisect_right(openings, at, key=lambda opening: opening.opened_at)
        start = end - 1
        while start > 0 and openings[start].opened_at == at:
            start -= 1
        spanning = [opening for opening in openings[max(start, 0) : end] if opening.spans(at)]
        earlier = [o for o in spanning if o.opener and o.opener.position < event.position]
        return (earlier or spanning)[-1] if spanning else None

    def day_of(self, event: Event) -> str:
        opening = self.opening_of(event, event.table)
        return (opening.day if opening else event.own_day) or ""

    def _book(self, entry: Amount) -> Booked:
        event = entry.event
        if isinstance(event, cash.BoxCounted | cash.CageCash):
            return Booked(entry, event.day or "", None)
        opening = self.opening_of(event, entry.table)
        return Booked(entry, (opening.day if opening else event.own_day) or "", opening)

    def _reach(self) -> Period:
        """The period, widened to the days that its openings run into."""
        trays = [e for e in self.events if isinstance(e, TableOpened | TableClosed)]
        days = [event.own_day or "" for event in trays] + self.snapshot.spills(self.period)
        first, last = self.period
        all_closed = len(trays) == 2 * len({event.stream for event in trays})
        last = max([last, *days]) if last and all_closed else None
        return Period(first and min([first, *days]), last)

    def _openings(self, sums: list[Amount]) -> dict[str, list[Opening]]:
        """Each table's openings in order of time, with those just outside the period."""
        by_stream: dict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            if event.stream.startswith("table/"):
                by_stream[event.stream].append(event)
        whole = {name: own for name, own in by_stream.items() if own[0].version == 1}
        if self.period != Period():
            outside = set(self._streams_around(sums)) - whole.keys()
            for event in self.snapshot.pit.in_streams(outside):
                whole.setdefault(event.stream, []).append(event)
        openings: dict[str, list[Opening]] = {}
        for stream in sorted(whole):
            opening = Opening(stream).replay(whole[stream])
            if opening.opener:
                openings.setdefault(opening.opener.table, []).append(opening)
        return openings

    def _streams_around(self, sums: list[Amount]) -> Iterator[str]:
        times: dict[str, list[str]] = defaultdict(list)
        places = [(event.table, event.at) for event in self.events]
        for table, at in (*places, *((entry.table, entry.event.at) for entry in sums)):
            if table and at:
                times[table].append(at)
        log = self.snapshot.pit.log
        for table, ats in times.items():
            prefix = streams.prefix("table", table)
            first, end = prefix + min(ats), streams.end_of(f"{prefix}{max(ats)}/")
            yield from log.stream_names(first, end)
            yield log.last_stream(prefix, first) or prefix
