"""Finds the opening, and so the gaming day, that money or play belongs to."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple, TypeVar

from ledger.aggregates.amounts import Amount
from ledger.aggregates.opening import Opening
from ledger.events import Event, cash
from ledger.events.holds import RecordHeld
from projections.books.as_of import Period
from projections.books.moved_openings import Moves
from projections.finding import people


class Booked(NamedTuple):
    """An amount, with the gaming day and the opening that it belongs to."""

    amount: Amount
    day: str
    opening: Opening | None

    def staff(self) -> list[str]:
        return people(*staff_at(self.opening, self.amount.event.at), self.amount.event.by)


def staff_at(opening: Opening | None, at: str | None) -> tuple[str | None, str | None]:
    return opening.staff_at(at) if opening else (None, None)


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


class Openings:
    """Some tables' openings, each table's in order of time."""

    def __init__(self, openings: dict[str, list[Opening]], moved: Moves) -> None:
        self.openings, self._moved = openings, moved

    def opening_of(self, event: Event, table: str) -> Opening | None:
        return spanning(self.openings.get(table, []), event)

    def day_taken(self, event: Event) -> str:
        """The day that an event was booked to, or the one to which its opening has since moved."""
        opening = self._taken_in(event)
        return (opening.day if opening else event.day) or ""

    def took_cash(self, bet: Event) -> Opening | None:
        """The opening into whose drop box a cash bet went."""
        return self._taken_in(bet) or self.opening_of(bet, bet.table)

    def _taken_in(self, event: Event) -> Opening | None:
        """The opening that took an event. Play stays there, even if it is after the closer."""
        around = self.opening_of(event, event.table)
        if event.placed and around and around.day == event.day:
            # Its opener may have come after it.
            return around
        took = [
            opening
            for opening in self._by_day.get((event.table, event.day), ())
            if opening.opener
            and opening.opener.position < event.position
            and self._moved.day_at(opening, event.position) == event.day
        ]
        return around if around in took else took[-1] if took else None

    @cached_property
    def _by_day(self) -> dict[tuple[str, str | None], list[Opening]]:
        """Each table's openings, under every day that they have had."""
        found: dict[tuple[str, str | None], list[Opening]] = defaultdict(list)
        for table, openings in self.openings.items():
            for opening in openings:
                for day in self._moved.days_of(opening):
                    found[table, day].append(opening)
        return found

    def day_of(self, event: Event) -> str:
        opening = self.opening_of(event, event.table)
        return (opening.day if opening else event.own_day) or ""

    def book(self, amount: Amount) -> Booked:
        event = amount.event
        if isinstance(event, cash.BoxCounted) or amount.kind.place != "table":
            return Booked(amount, event.day or "", None)
        if isinstance(event, RecordHeld) and event.round:
            # Like any bet, it stays with its round whatever its time.
            return Booked(amount, self.day_taken(event), self.took_cash(event))
        opening = self.opening_of(event, amount.table)
        return Booked(amount, (opening.day if opening else event.own_day) or "", opening)
