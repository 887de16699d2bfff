"""`Books`: sorts a period's money and play into each table's gaming day."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import cash_bets_in
from ledger.events import Event, cash, office, play, streams
from ledger.events.money_kinds import Figure, kind_of
from ledger.events.tables import GapReported, TableClosed, TableOpened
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


class TableDay(Struct):
    """Everything that belongs to one table's gaming day."""

    day: str
    table: str
    openings: list[Opening] = []
    booked: list[Booked] = []
    """The amounts that are not void, other than openers and closers."""
    cash_bets: list[tuple[play.BetPlaced, Opening | None]] = []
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
        for bet, opening in self.cash_bets:
            if kind_of(bet).in_drop_box:
                yield bet.amount, opening, [bet.position]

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


class Books:
    """The tables' days in a period.

    Money is assigned to its opening here, and not when it is recorded, since an opener can arrive
    late.
    """

    def __init__(self, as_of: AsOf, period: Period, table: str | None = None) -> None:
        self.as_of, self.period, self.table = as_of, period, table
        self.events = as_of.filed(period)
        if (wider := self._reach()) != period:
            self.events = as_of.filed(wider)
        trays = TableOpened | TableClosed
        amounts = [
            amount for amount in amounts_in(self.events) if not isinstance(amount.event, trays)
        ]
        self.openings = self._openings(amounts)
        self.booked = [self._book(amount) for amount in amounts]
        self.signings: dict[str, list[office.DayClosed]] = {}
        for event in self.events:
            if isinstance(event, office.DayClosed):
                self.signings.setdefault(event.for_day, []).append(event)

    def wants(self, day: str | None, table: str | None) -> bool:
        return self.period.holds(day) and self.table in (None, table)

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
        for bet in cash_bets_in(self.events):
            day = at(bet.day, bet.table)
            # Play stays in the opening that took it, even if the closer's time is earlier.
            took = [o for o in day.openings if o.opener and o.opener.position < bet.position]
            spanning = self.opening_of(bet, bet.table)
            day.cash_bets.append((bet, spanning if spanning in took or not took else took[-1]))
        for event in self.events:
            if isinstance(event, GapReported):
                at(event.day, event.table).gaps.append(event)
        for part in self.play.parts:
            if part.opening:
                at(part.day, part.table).plays.append(part)
        for day in days.values():
            day.is_signed = day.day in self.signings
        return [days[key] for key in sorted(days) if self.wants(*key)]

    def opening_of(self, event: Event, table: str) -> Opening | None:
        """The opening that spans an event's time. Of two, the one open when it was sent."""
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

    def _book(self, amount: Amount) -> Booked:
        event = amount.event
        if isinstance(event, cash.BoxCounted) or amount.kind.place == "cage":
            return Booked(amount, event.day or "", None)
        opening = self.opening_of(event, amount.table)
        return Booked(amount, (opening.day if opening else event.own_day) or "", opening)

    def _reach(self) -> Period:
        """The period, widened to the days that its openings extend into."""
        trays = [e for e in self.events if isinstance(e, TableOpened | TableClosed)]
        days = [event.own_day or "" for event in trays] + self.as_of.spills(self.period)
        first, last = self.period
        all_closed = len(trays) == 2 * len({event.stream for event in trays})
        last = max([last, *days]) if last and all_closed else None
        return Period(first and min([first, *days]), last)

    def _openings(self, amounts: list[Amount]) -> dict[str, list[Opening]]:
        """Each table's openings in order of time, with those just outside the period."""
        by_stream: dict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            if event.stream.startswith("table/"):
                by_stream[event.stream].append(event)
        whole = {name: own for name, own in by_stream.items() if own[0].version == 1}
        if self.period != Period():
            outside = set(self._streams_around(amounts)) - whole.keys()
            for event in self.as_of.reader.in_streams(outside):
                whole.setdefault(event.stream, []).append(event)
        openings: dict[str, list[Opening]] = {}
        for stream in sorted(whole):
            opening = Opening(stream).replay(whole[stream])
            if opening.opener:
                openings.setdefault(opening.opener.table, []).append(opening)
        return openings

    def _streams_around(self, amounts: list[Amount]) -> Iterator[str]:
        times: dict[str, list[str]] = defaultdict(list)
        places = [(event.table, event.at) for event in self.events]
        for table, at in (*places, *((amount.table, amount.event.at) for amount in amounts)):
            if table and at:
                times[table].append(at)
        reader = self.as_of.reader
        for table, ats in times.items():
            prefix = streams.prefix("table", table)
            first, end = prefix + min(ats), streams.end_of(f"{prefix}{max(ats)}/")
            yield from reader.stream_names(first, end)
            yield reader.last_stream(prefix, first) or prefix
