"""The movements of markers, each with its gaming day. Every figure of credit is a sum of these."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from ledger.aggregates.amounts import Amount
from ledger.aggregates.marker import Marker, markers_in
from ledger.days import add_days
from ledger.events import Event, cash, streams
from projections.books.as_of import Period
from projections.books.index import BLOCK, keys_of
from projections.books.table_days import Books

What = Literal["issued", "paid", "transferred", "written_off", "recovered"]
Holder = Literal["pit", "cage"]
Nature = Literal["credit", "front_money", "unmatched"]
"""`unmatched` is a payment that names no marker, or one that the ledger does not hold."""
# How each changes the balance of its holder. A transfer also adds to the cage's.
_SIGNS: dict[What, int] = {
    "issued": 1,
    "paid": -1,
    "transferred": -1,
    "written_off": -1,
    "recovered": 1,
}


class Movement(NamedTuple):
    """`recovered` reverses a write-off, as far as the patron has paid after all."""

    what: What
    holder: Holder
    value: int
    day: str
    table: str
    """Where it happened. For the cage's own, the table at which the marker was issued."""
    event: Event
    positions: list[int]
    marker: Marker
    recovered_by: Event | None = None

    @property
    def order(self) -> tuple[str, int]:
        event = self.recovered_by or self.event
        return event.at or "", event.position

    @property
    def nature(self) -> Nature:
        if self.marker.issue is None:
            return "unmatched"
        return "front_money" if self.marker.is_front_money else "credit"

    @property
    def is_at_table(self) -> bool:
        """Whether it belongs to a table's day, and so waits for that day's count."""
        in_pit = cash.MarkerIssued | cash.MarkerRepaid | cash.MarkerTransferred
        return isinstance(self.event, in_pit)

    def change(self, holder: Holder | None = None) -> int:
        """What it adds to the balance that one holder has, or that the two have together."""
        own = _SIGNS[self.what] * self.value * (holder in (None, self.holder))
        return own + self.value * (self.what == "transferred" and holder != "pit")


class Markers:
    """Finds markers for the books of a period, and dates their movements by those books."""

    def __init__(self, books: Books) -> None:
        self.books, self._as_of = books, books.as_of

    def moved(self) -> list[Marker]:
        """Those that may have moved in the period."""
        return self._replayed(event.stream for event in self.books.events if _is_of_marker(event))

    def so_far(self) -> list[Marker]:
        """Those that may have moved by the period's end."""
        as_of, last = self._as_of, self.books.period.last
        everything = not last or as_of.moved.moves or self._runs_on(last)
        end = as_of.position
        if last and not everything:
            end = max(as_of.blocks(Period(None, add_days(last, 1))), default=0) + BLOCK
        names = as_of.reader.until(end).stream_names(
            streams.MARKERS, streams.end_of(streams.MARKERS)
        )
        names += [name for name in as_of.corrected_streams() if name.startswith(streams.MARKERS)]
        names += [event.stream for event in self.books.events if _is_of_marker(event)]
        return self._replayed([*names, *as_of.streams_listed("unapplied/")])

    def of_person(self, patron: str) -> list[Marker]:
        """Those that were issued to a patron, or to an id that is linked to it."""
        ids = self._as_of.links.aliases(patron)
        names = (name for id in ids for name in self._as_of.streams_listed(keys_of("debtor", id)))
        return [marker for marker in self._replayed(names) if marker.patron in ids]

    def movements(self, markers: Iterable[Marker]) -> list[Movement]:
        """Theirs up to the period's end, each marker's in order of time. A void one is of 0."""
        last = self.books.period.last
        own = (movement for marker in markers for movement in self.life_of(marker))
        return [movement for movement in own if movement.day <= (last or movement.day)]

    def in_period(self) -> list[Movement]:
        """The period's own, at the table if one is named."""
        own = self.movements(self.moved())
        return [one for one in own if one.value and self.books.wants(one.day, one.table)]

    def life_of(self, marker: Marker) -> Iterator[Movement]:
        """All of a marker's movements, in order of time."""
        unpaid = marker.issue.value if marker.issue else 0
        # What is left of each write-off. The latest is recovered first.
        written_off: list[Movement] = []
        for movement in sorted(self._stated(marker), key=lambda one: one.order):
            yield movement
            written_off += [movement] * (movement.what == "written_off")
            if movement.what in ("paid", "written_off"):
                unpaid -= movement.value
            while written_off and unpaid < 0:
                last = written_off.pop()
                value = min(-unpaid, last.value)
                yield last._replace(
                    what="recovered",
                    value=value,
                    day=movement.day,
                    recovered_by=movement.event,
                    positions=sorted({*last.positions, *movement.positions}),
                )
                unpaid += value
                written_off += [last._replace(value=last.value - value)] * (value < last.value)

    def _stated(self, marker: Marker) -> Iterator[Movement]:
        def of(amount: Amount, what: What, holder: Holder) -> Movement:
            event, table = amount.event, amount.table
            if amount.kind.place == "table":
                day = self._day(event, table)
            else:
                day, table = event.day or "", marker.issue.table if marker.issue else ""
            return Movement(what, holder, amount.value, day, table, event, amount.positions, marker)

        if marker.issue:
            yield of(marker.issue, "issued", "pit")
        for payment in marker.payments():
            yield of(payment, "paid", "cage" if marker.paid_after_transfer(payment) else "pit")
        yield from (of(amount, "written_off", "cage") for amount in marker.write_offs())
        if passed := marker.transfer:
            place = self._day(passed, passed.table), passed.table
            value = marker.transferable() or 0
            yield Movement("transferred", "pit", value, *place, passed, [passed.position], marker)

    def _day(self, event: Event, table: str) -> str:
        """Beyond the books, it is the day that was sealed, unless the opening has moved since."""
        opening = self.books.opening_of(event, table)
        beyond = event.position not in self._in_books
        return (opening.day if opening else event.day if beyond else event.own_day) or ""

    @cached_property
    def _in_books(self) -> set[int]:
        return {event.position for event in self.books.events}

    def _replayed(self, names: Iterable[str]) -> list[Marker]:
        return list(markers_in(self._as_of.reader.in_streams(set(names))).values())

    def _runs_on(self, last: str) -> bool:
        """Whether an opening up to the last day could take in a marker of a much later one."""
        return any(
            (opening.closer.own_day or "") > add_days(last, 1) if opening.closer else True
            for openings in self.books.openings.values()
            for opening in openings
            if (opening.day or "") <= last
        )


def _is_of_marker(event: Event) -> bool:
    """A payment that names no marker has a stream of its own, which stands for one never issued."""
    is_payment = isinstance(event, cash.CageCash) and event.kind == "marker_payment"
    return is_payment or event.stream.startswith(streams.MARKERS)
