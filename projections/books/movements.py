"""The movements of markers, each with its gaming day. Every figure of credit is a sum of these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ledger.aggregates.amounts import Amount
from ledger.aggregates.marker import Marker, markers_in
from ledger.batches import batches
from ledger.events import Event, cash, streams
from projections.books.as_of import AsOf, Period
from projections.books.index import keys_of
from projections.books.marker_terms import in_term, settled_unpaid
from projections.books.openings import Stay, spanning
from projections.books.table_days import Books

What = Literal["issued", "paid", "transferred", "written_off", "recovered"]
Holder = Literal["pit", "cage"]
Nature = Literal["credit", "front_money", "unmatched"]
"""`unmatched` is a payment that names no marker, or one that the ledger does not hold."""
_MARKERS_A_READ = 500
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

    def __init__(self, as_of: AsOf, period: Period, slices: Iterable[Books]) -> None:
        self.as_of, self.period = as_of, period
        self._in_books: set[int] = set()
        self._moved: set[str] = set()
        stays: dict[str, dict[str, Stay]] = defaultdict(dict)
        for books in slices:
            for event in filter(_is_of_marker, books.events):
                self._in_books.add(event.position)
                self._moved.add(event.stream)
            for table, openings in books.openings.items():
                stays[table].update((opening.place, Stay.of(opening)) for opening in openings)
        self._stays = {table: [own[at] for at in sorted(own)] for table, own in stays.items()}

    @classmethod
    def of(cls, books: Books) -> "Markers":
        return cls(books.as_of, books.period, [books])

    def moved(self) -> Iterator[Marker]:
        """Those that may have moved in the period."""
        return self._replayed(self._moved)

    def so_far(self) -> Iterator[Marker]:
        """Those that may have moved by the period's end."""
        return self.outstanding(Period(None, self.period.last))

    def outstanding(self, days: Period, *, or_unpaid: bool = False) -> Iterator[Marker]:
        """Those that may have moved, or been owed, on some of the period's days.

        `or_unpaid` adds those that were settled before then in any other way than by payment.
        """
        as_of = self.as_of
        names = {*in_term(as_of.view, as_of.position, *self._reach(days))}
        names.update(as_of.streams_listed("unapplied/"))
        return self._replayed(names.union(settled_unpaid(as_of.view)) if or_unpaid else names)

    def of_person(self, patron: str) -> Iterator[Marker]:
        """Those that were issued to a patron, or to an id that is linked to it."""
        ids = self.as_of.links.aliases(patron)
        names = {name for id in ids for name in self.as_of.streams_listed(keys_of("debtor", id))}
        return (marker for marker in self._replayed(names) if marker.patron in ids)

    def movements(self, markers: Iterable[Marker]) -> Iterator[Movement]:
        """Theirs up to the period's end, each marker's in order of time. A void one is of 0."""
        last = self.period.last
        own = (movement for marker in markers for movement in self.life_of(marker))
        return (movement for movement in own if movement.day <= (last or movement.day))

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
        stay = spanning(self._stays.get(table, []), event)
        beyond = event.position not in self._in_books
        return (stay.day if stay else event.day if beyond else event.own_day) or ""

    def _replayed(self, names: set[str]) -> Iterator[Marker]:
        """In no set order."""
        for batch in batches(sorted(names), _MARKERS_A_READ):
            yield from markers_in(self.as_of.reader.in_streams(batch)).values()

    def _reach(self, days: Period) -> Period:
        """Some days, widened to those of each opening that takes money across either end."""

        def side(day: str) -> int:
            return (day > (days.last or day)) - (day < (days.first or day))

        first, last = days
        for stay in (stay for own in self._stays.values() for stay in own):
            opened, closed = stay.own_days
            if not side(stay.day or "") == side(opened or "") == side(closed or "9"):
                first = first and opened and min(first, opened)
                last = last and closed and max(last, closed)
        return Period(first, last)


def in_order(markers: Iterable[Marker]) -> list[Marker]:
    return sorted(markers, key=first_position)


def first_position(marker: Marker) -> int:
    return min(marker.amounts)


def movements_in(books: Books) -> list[Movement]:
    """A period's own, at the table if one is named."""
    markers = Markers.of(books)
    own = markers.movements(in_order(markers.moved()))
    return [one for one in own if one.value and books.wants(one.day, one.table)]


def _is_of_marker(event: Event) -> bool:
    """A payment that names no marker has a stream of its own, which stands for one never issued."""
    is_payment = isinstance(event, cash.CageCash) and event.kind == "marker_payment"
    return is_payment or event.stream.startswith(streams.MARKERS)
