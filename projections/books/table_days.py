"""`Books`: sorts a period's money and play into each table's gaming day."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, cast

from msgspec import Struct

from ledger.aggregates.amounts import TRAYS, Amount, amounts_in
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import StandingBet, cash_bets_in
from ledger.events import Event, cash, office, streams
from ledger.events.amendments import Amendment, RecordCorrected
from ledger.events.money_kinds import Figure, kind_of
from ledger.events.tables import GapReported
from projections.books.as_of import AsOf, Period
from projections.books.marker_terms import days_stated
from projections.books.openings import Booked, Openings
from projections.finding import Finding, people
from projections.play.summary import ShoePlay


class PeriodPlay(NamedTuple):
    """The play of each shoe in a period, and the findings in those shoes."""

    parts: list[ShoePlay]
    findings: list[Finding]


class TableDay(Struct):
    """Everything that belongs to one table's gaming day."""

    day: str
    table: str
    openings: list[Opening] = []
    booked: list[Booked] = []
    """The amounts that are not void, other than openers and closers."""
    cash_bets: list[tuple[StandingBet, Opening | None]] = []
    plays: list[ShoePlay] = []
    gaps: list[GapReported] = []
    is_signed: bool = False

    @property
    def is_baccarat(self) -> bool:
        return any(opening.rules for opening in self.openings)

    @property
    def has_unknown_play(self) -> bool:
        """Whether rounds went unrecorded, or a bet's result is not known."""
        return bool(self.gaps) or any(part.is_win_unknown for part in self.plays)

    def total(self, figure: Figure) -> int:
        """The sum of the amounts that add to one figure."""
        return sum(amount.value for amount, *_ in self.booked if amount.kind.figure == figure)

    def counts(self) -> list[tuple[Amount, str | None]]:
        """Each count of a drop box, with the shift that it names."""
        return [
            (amount, amount.event.shift)
            for amount, *_ in self.booked
            if isinstance(amount.event, cash.BoxCounted)
        ]

    def cash_in_box(self) -> Iterator[tuple[int, Opening | None, list[int]]]:
        """Each amount of currency that went into the drop box, with its opening and its events."""
        for amount, _, opening in self.booked:
            if amount.kind.in_drop_box:
                yield amount.value, opening, amount.positions
        for (bet, positions), opening in self.cash_bets:
            if kind_of(bet).in_drop_box:
                yield bet.amount, opening, positions

    def staff(self) -> list[str]:
        shifts = [event for opening in self.openings for event in opening.staffing]
        return people(*(person for e in shifts for person in (e.dealer, e.supervisor)))


def tray(opening: Opening, event: cash.Sum | None) -> Amount | None:
    """An opening's opener or closer, as corrected."""
    return opening.amounts[event.position] if event else None


class Books(Openings):
    """The tables' days in a period.

    Money is assigned to its opening here, and not when it is recorded, since an opener can arrive
    late. With `since`, the events and openings also suffice for each position from that one on.
    """

    def __init__(
        self,
        as_of: AsOf,
        period: Period,
        table: str | None = None,
        whole: Period | None = None,
        since: int | None = None,
    ) -> None:
        self.since = as_of.position if since is None else since
        self.whole = whole or period
        """The period that was asked for, of which this may be a slice."""
        self.as_of, self.period, self.table = as_of, period, table
        _, *former = as_of.sealed_under(period)
        former += [Period(day, day) for days in former for day in as_of.spills(days)]
        self.events = as_of.filed(period, *former)
        if (wider := self._reach()) != period:
            self.events = as_of.filed(wider, *former)
        amounts = [
            amount for amount in amounts_in(self.events) if not isinstance(amount.event, TRAYS)
        ]
        self.opening_streams = self._streams_of_openings(amounts)
        super().__init__(_by_table(self.opening_streams), as_of.moved)
        self.booked = [self.book(amount) for amount in amounts]
        self.signings: dict[str, list[office.DayClosed]] = {}
        for event in self.events:
            if isinstance(event, office.DayClosed):
                self.signings.setdefault(event.for_day, []).append(event)

    @classmethod
    def of(cls, as_of: AsOf, period: Period, table: str | None = None) -> "Books":
        """Like the constructor, but reports of one period at one position share them."""
        if (key := (cls, period, table)) not in as_of.worked_out:
            as_of.worked_out[key] = cls(as_of, period, table)
        return cast(Books, as_of.worked_out[key])

    def wants(self, day: str | None, table: str | None) -> bool:
        return self.period.holds(day) and self.table in (None, table)

    def has_records(self) -> bool:
        """Whether there is any play or money in the period, at the table if one is named."""
        booked = any(self.wants(day, amount.table) for amount, day, _ in self.booked)
        return booked or bool(self.days or self.play.parts)

    @cached_property
    def play(self) -> PeriodPlay:
        parts, findings = [], []
        for _, summary in self.as_of.summaries(self.as_of.shoes(self.period, self.table)):
            parts += [part for part in summary.parts if self.period.holds(part.day)]
            findings += [found for found in summary.findings if self.period.holds(found.day)]
        return PeriodPlay(parts, findings)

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
            if booked.amount.kind.place == "table" and not booked.amount.is_void:
                at(booked.day, booked.amount.table).booked.append(booked)
        for cash_bet in cash_bets_in(self.events):
            bet = cash_bet.placed
            at(self.day_taken(bet), bet.table).cash_bets.append((cash_bet, self.took_cash(bet)))
        amended = {event.target for event in self.events if isinstance(event, Amendment)}
        for event in self.events:
            if isinstance(event, GapReported) and event.position not in amended:
                at(self.day_taken(event), event.table).gaps.append(event)
        for part in self.play.parts:
            if part.opening:
                at(part.day, part.table).plays.append(part)
        for day in days.values():
            day.is_signed = day.day in self.signings
        return [days[key] for key in sorted(days) if self.wants(*key)]

    def openings_at(self, table: str, position: int) -> list[Opening]:
        """A table's openings as they stood at an earlier position."""
        stood = []
        for opening in self.openings[table]:
            events = self.opening_streams[opening.id]
            if events[-1].position <= position:
                stood.append(opening)
            elif events[0].position <= position:
                earlier = (event for event in events if event.position <= position)
                stood.append(Opening(opening.id).replay(earlier))
        return sorted(stood, key=lambda opening: opening.place)

    def _reach(self) -> Period:
        """The period, widened to the days that its openings extend into."""
        own = [o for o in _replayed(self._whole_streams()) if self.period.holds(o.day)]
        days = [tray.own_day or "" for o in own for tray in (o.opener, o.closer) if tray]
        days += self.as_of.spills(self.period)
        first, last = self.period
        last = max([last, *days]) if last and all(map(self._stayed_closed, own)) else None
        return Period(first and min([first, *days]), last)

    def _stayed_closed(self, opening: Opening) -> bool:
        """Whether it had its closer at `since`, and no later correction gave that another time."""
        closer = tray(opening, opening.closer)
        timed = [closer.event, *filter(days_stated, closer.amendments)] if closer else []
        return bool(timed) and timed[-1].position <= self.since

    def _whole_streams(self) -> dict[str, list[Event]]:
        """The streams of the openings whose opener is among the events."""
        by_stream: dict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            if event.stream.startswith("table/"):
                by_stream[event.stream].append(event)
        return {name: own for name, own in by_stream.items() if own[0].version == 1}

    def _streams_of_openings(self, amounts: list[Amount]) -> dict[str, list[Event]]:
        """Those of the period, and those just outside it."""
        whole = self._whole_streams()
        if self.period != Period():
            outside = {*self._streams_around(amounts), *self.as_of.moved.moves} - whole.keys()
            for event in self.as_of.reader.in_streams(outside):
                whole.setdefault(event.stream, []).append(event)
        return whole

    def _streams_around(self, amounts: list[Amount]) -> Iterator[str]:
        """The openings that have not moved, from just before each table's events to their end."""
        times: dict[str, list[str]] = defaultdict(list)
        sealed = {event.position: event for event in self.events}
        places = [(event.table, event.at) for event in self.events]
        places += [(e.table, e.to_time) for e in self.events if isinstance(e, RecordCorrected)]
        for table, at in chain(places, *map(partial(_places, sealed), amounts)):
            if table and at:
                times[table].append(at)
        reader, then = self.as_of.reader, self.as_of.reader.until(self.since)
        for table, ats in times.items():
            prefix = streams.prefix("table", table)
            first, end = prefix + min(ats), streams.end_of(f"{prefix}{max(ats)}/")
            before = then.last_stream(prefix, first)
            while before in self.as_of.moved.moves:
                before = then.last_stream(prefix, before)
            yield from reader.stream_names(before or prefix, end)


def _places(sealed: dict[int, Event], amount: Amount) -> Iterator[tuple[str, str | None]]:
    """The table and time that each correction left an amount with."""
    table, at = amount.event.table, sealed[amount.event.position].at
    for fix in amount.amendments:
        if isinstance(fix, RecordCorrected):
            table, at = fix.to_table or table, fix.to_time or at
            yield table, at


def _replayed(whole: dict[str, list[Event]]) -> list[Opening]:
    """The openings of these streams, by table and in order of time."""
    openings = (Opening(stream).replay(events) for stream, events in whole.items())
    return sorted(openings, key=lambda opening: opening.place)


def _by_table(whole: dict[str, list[Event]]) -> dict[str, list[Opening]]:
    openings: dict[str, list[Opening]] = {}
    for opening in _replayed(whole):
        if opening.opener:
            openings.setdefault(opening.opener.table, []).append(opening)
    return openings
