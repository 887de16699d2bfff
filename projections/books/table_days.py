"""`Books`: sorts a period's money and play into each table's gaming day."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from msgspec import Struct

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import StandingBet, cash_bets_in
from ledger.events import Event, cash, office, streams
from ledger.events.amendments import RecordCorrected
from ledger.events.money_kinds import Figure, kind_of
from ledger.events.tables import CommissionOwed, GapReported, TableClosed, TableOpened
from projections.books.as_of import AsOf, Period
from projections.finding import Finding, people
from projections.play.summary import ShoePlay


class Booked(NamedTuple):
    """An amount, with the gaming day and the opening that it belongs to."""

    amount: Amount
    day: str
    opening: Opening | None

    def staff(self) -> list[str]:
        return people(*staff_at(self.opening, self.amount.event.at), self.amount.event.by)


class PeriodPlay(NamedTuple):
    """The play of each shoe in a period, and the findings in those shoes."""

    parts: list[ShoePlay]
    findings: list[Finding]
    last: int = 0
    """The position of the last event in those shoes."""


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


def staff_at(opening: Opening | None, at: str | None) -> tuple[str | None, str | None]:
    """The dealer and supervisor who were on the table at a time."""
    dealer = supervisor = None
    for event in opening.staffing if opening else ():
        if (event.at or "") <= (at or ""):
            dealer, supervisor = event.dealer or dealer, event.supervisor or supervisor
    return dealer, supervisor


def tray(opening: Opening, event: cash.Sum | None) -> Amount | None:
    """An opening's opener or closer, as corrected."""
    return opening.amounts[event.position] if event else None


class Stay(NamedTuple):
    """When an opening was, and its day, in a small part of the memory that it takes."""

    opened_at: str
    opener: Event | None
    """It has only its position."""
    closed_at: str | None
    day: str | None
    own_days: Period
    """Those of its opener's and its closer's times."""

    @classmethod
    def of(cls, opening: Opening) -> "Stay":
        opener, closer = opening.opener, opening.closer
        return cls(
            opening.opened_at,
            opener and Event(position=opener.position),
            opening.closed_at if closer else None,
            opening.day,
            Period(opener.own_day if opener else None, closer.own_day if closer else None),
        )

    def spans(self, at: str) -> bool:
        return self.opened_at <= at <= (self.closed_at or at)


S = TypeVar("S", Opening, Stay)


def spanning(openings: list[S], event: Event) -> S | None:
    """The opening that spans an event's time. Of two, the one open when it was sent."""
    at = event.at or ""
    end = bisect_right(openings, at, key=lambda opening: opening.opened_at)
    start = end - 1
    while start > 0 and openings[start].opened_at == at:
        start -= 1
    found = [opening for opening in openings[max(start, 0) : end] if opening.spans(at)]
    earlier = [o for o in found if o.opener and o.opener.position < event.position]
    return (earlier or found)[-1] if found else None


class Books:
    """The tables' days in a period.

    Money is assigned to its opening here, and not when it is recorded, since an opener can arrive
    late.
    """

    def __init__(
        self, as_of: AsOf, period: Period, table: str | None = None, whole: Period | None = None
    ) -> None:
        self.whole = whole or period
        """The period that was asked for, of which this may be a slice."""
        self.as_of, self.period, self.table = as_of, period, table
        _, *former = as_of.sealed_under(period)
        former += [Period(day, day) for days in former for day in as_of.spills(days)]
        self.events = as_of.filed(period, *former)
        if (wider := self._reach()) != period:
            self.events = as_of.filed(wider, *former)
        trays = TableOpened | TableClosed
        amounts = [
            amount for amount in amounts_in(self.events) if not isinstance(amount.event, trays)
        ]
        self._opening_streams = self._streams_of_openings(amounts)
        self.openings = _by_table(self._opening_streams)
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
        parts, findings, last = [], [], 0
        for _, summary in self.as_of.summaries(self.as_of.shoes(self.period, self.table)):
            parts += [part for part in summary.parts if self.period.holds(part.day)]
            findings += [found for found in summary.findings if self.period.holds(found.day)]
            last = max(last, summary.last)
        return PeriodPlay(parts, findings, last)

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
            took = self._taken_in(bet) or self.opening_of(bet, bet.table)
            at(self.day_taken(bet), bet.table).cash_bets.append((cash_bet, took))
        for event in self.events:
            if isinstance(event, GapReported):
                at(self.day_taken(event), event.table).gaps.append(event)
        for part in self.play.parts:
            if part.opening:
                at(part.day, part.table).plays.append(part)
        for day in days.values():
            day.is_signed = day.day in self.signings
        return [days[key] for key in sorted(days) if self.wants(*key)]

    def settled_at(self) -> int:
        """The position since which amounts have only been added, voided or restated in place.

        Openings, play and sign-offs have not changed since, and no amount has moved.
        """
        as_of = self.as_of
        events = [e for own in self._opening_streams.values() for e in own]
        events += [move for moves in as_of.moved.moves.values() for move in moves]
        events += [
            event
            for event in self.events
            if event.stream.startswith(("table/", *streams.SHOES))
            or isinstance(event, office.DayClosed)
            or (isinstance(event, RecordCorrected) and (event.needs_its_stream or event.to_table))
        ]
        changes = [event.position for event in events if not isinstance(event, CommissionOwed)]
        return max([self.play.last, *changes])

    def opening_of(self, event: Event, table: str) -> Opening | None:
        return spanning(self.openings.get(table, []), event)

    def openings_at(self, table: str, position: int) -> list[Opening]:
        """A table's openings as they stood at an earlier position."""
        stood = []
        for opening in self.openings[table]:
            events = self._opening_streams[opening.id]
            if events[-1].position <= position:
                stood.append(opening)
            elif events[0].position <= position:
                earlier = (event for event in events if event.position <= position)
                stood.append(Opening(opening.id).replay(earlier))
        return sorted(stood, key=lambda opening: opening.place)

    def day_taken(self, event: Event) -> str:
        """The day that an event was booked to, or the one to which its opening has since moved."""
        opening = self._taken_in(event)
        return (opening.day if opening else event.day) or ""

    def _taken_in(self, event: Event) -> Opening | None:
        """The opening that took an event. Play stays there, even if it is after the closer."""
        took = [
            opening
            for opening in self._by_day.get((event.table, event.day), ())
            if opening.opener
            and opening.opener.position < event.position
            and self.as_of.moved.day_at(opening, event.position) == event.day
        ]
        around = self.opening_of(event, event.table)
        return around if around in took else took[-1] if took else None

    @cached_property
    def _by_day(self) -> dict[tuple[str, str | None], list[Opening]]:
        """Each table's openings, under every day that they have had."""
        found: dict[tuple[str, str | None], list[Opening]] = defaultdict(list)
        for table, openings in self.openings.items():
            for opening in openings:
                for day in self.as_of.moved.days_of(opening):
                    found[table, day].append(opening)
        return found

    def day_of(self, event: Event) -> str:
        opening = self.opening_of(event, event.table)
        return (opening.day if opening else event.own_day) or ""

    def book(self, amount: Amount) -> Booked:
        event = amount.event
        if isinstance(event, cash.BoxCounted) or amount.kind.place != "table":
            return Booked(amount, event.day or "", None)
        opening = self.opening_of(event, amount.table)
        return Booked(amount, (opening.day if opening else event.own_day) or "", opening)

    def _reach(self) -> Period:
        """The period, widened to the days that its openings extend into."""
        own = [o for o in _replayed(self._whole_streams()) if self.period.holds(o.day)]
        days = [tray.own_day or "" for o in own for tray in (o.opener, o.closer) if tray]
        days += self.as_of.spills(self.period)
        first, last = self.period
        last = max([last, *days]) if last and not any(o.is_open for o in own) else None
        return Period(first and min([first, *days]), last)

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
        places = [(event.table, event.at) for event in self.events]
        places += [(e.table, e.to_time) for e in self.events if isinstance(e, RecordCorrected)]
        for table, at in (*places, *((amount.table, amount.event.at) for amount in amounts)):
            if table and at:
                times[table].append(at)
        reader = self.as_of.reader
        for table, ats in times.items():
            prefix = streams.prefix("table", table)
            first, end = prefix + min(ats), streams.end_of(f"{prefix}{max(ats)}/")
            yield from reader.stream_names(first, end)
            before = reader.last_stream(prefix, first)
            while before in self.as_of.moved.moves:
                before = reader.last_stream(prefix, before)
            yield before or prefix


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
