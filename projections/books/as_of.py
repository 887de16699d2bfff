"""The ledger as it stood at one position."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from ledger import Ledger, Refusal
from ledger.aggregates.shoe_state import ShoeState
from ledger.application import LedgerApplication, restored
from ledger.events import Event, compliance, streams
from projections.books.index import Index, Owed
from projections.play.summary import Summary, summarise
from projections.views.runner import current
from projections.views.storage import Views, view_of


class Period(NamedTuple):
    """Gaming days from `first` to `last`. With neither, it also holds what has no day."""

    first: str | None = None
    last: str | None = None

    def holds(self, day: str | None) -> bool:
        if day is None:
            return self == Period()
        return (self.first or day) <= day <= (self.last or day)

    def bounds(self, prefix: str) -> tuple[str, str]:
        first = self.first or ("0" if self.last else "")
        return prefix + first, streams.end_of(f"{prefix}{self.last}/" if self.last else prefix)


class AsOf:
    def __init__(self, ledger: Ledger, views: Views, position: int) -> None:
        self.ledger = ledger
        self.views = views
        self.position = position
        self.pit = LedgerApplication(ledger.pit.log.until(position))

    def earlier(self, position: int) -> "AsOf":
        return AsOf(self.ledger, self.views, position)

    @cached_property
    def root(self) -> bytes:
        return self.pit.log.range_hash(0, self.position)

    @cached_property
    def now(self) -> str:
        """Reports never read the clock: now is when the last event was recorded."""
        return self.pit.at([max(self.position, 1)])[0].recorded_at if self.position else ""

    def filed(self, period: Period) -> list[Event]:
        """All but play, and cash bets too, in order of position. See `filed_day`."""
        rows = self.views.scan(*period.bounds("filed/")).values()
        return self.pit.at([position for position, _ in rows if position <= self.position])

    def spills(self, period: Period) -> list[str]:
        """Other days under which events of the period's books may be filed."""
        return [key.rpartition("/")[2] for key in self.views.keys(*period.bounds("spill/"))]

    def sources(self) -> list[str]:
        return [streams.parts(key)[1] for key in self.views.keys("source/", "source0")]

    def blocks(self, period: Period) -> list[int]:
        """The first position of each block that holds events of a period."""
        return [start for start, _ in self.views.scan(*period.bounds("block/")).values()]

    def shoes(self, period: Period, table: str | None = None) -> list[str]:
        """The streams of the shoes that may have been in play, even after this position."""
        if period == Period():
            prefixes = [
                streams.prefix(kind[:-1], table) if table else kind for kind in streams.SHOES
            ]
            bounds = [(f"shoe/{prefix}", streams.end_of(f"shoe/{prefix}")) for prefix in prefixes]
            return [key[5:] for first, end in bounds for key in self.views.keys(first, end)]
        names = sorted({key.split("/", 2)[2] for key in self.views.keys(*period.bounds("played/"))})
        return [name for name in names if table in (None, streams.parts(name)[1])]

    def summaries(self, names: list[str]) -> Iterator[tuple[str, Summary]]:
        """The summaries of these shoes, in the order in which they began."""
        rows = self.views.get([f"shoe/{name}" for name in names])
        for key, (first, data) in sorted(rows.items(), key=lambda row: row[1][0]):
            if first <= self.position:
                stream, summary = key.removeprefix("shoe/"), view_of(data, Summary)
                if summary.last > self.position:
                    summary = summarise(self.shoe(stream), self.position)
                yield stream, summary

    def shoe(self, stream: str) -> ShoeState:
        shoe = ShoeState(stream)
        restored(shoe, self.pit.in_streams([stream]))
        return shoe

    def owed(self, table: str | None) -> Iterator[tuple[str, Owed]]:
        """Each table's changes in marked commission, opening by opening."""
        prefix = "owed/" + (streams.prefix("table", table) if table else "")
        for key, (first, data) in self.views.scan(prefix, streams.end_of(prefix)).items():
            if first <= self.position:
                stream, owed = key.removeprefix("owed/"), view_of(data, Owed)
                if owed.last > self.position:
                    owed = Owed(0, 0, {}).add(self.pit.in_streams([stream]))
                yield streams.parts(stream)[1], owed

    @cached_property
    def _links(self) -> dict[str, str]:
        last = {event.stream: event for event in self.pit.under("link/")}.values()
        return {e.patron: e.same_as for e in last if isinstance(e, compliance.PatronLinked)}

    def person(self, patron: str) -> str:
        """The id under which a patron is reported."""
        while patron in self._links:
            patron = self._links[patron]
        return patron

    def aliases(self, patron: str) -> set[str]:
        """Every id of the person that has this one."""
        person = self.person(patron)
        return {person, *(alias for alias in self._links if self.person(alias) == person)}


def whole_records(ledger: Ledger, as_of: int | None) -> int:
    """The position asked for, rounded down to the end of a record."""
    size = ledger.position
    if as_of is None:
        return size
    if not 0 <= as_of <= size:
        raise Refusal("bad-record", f"there is no position {as_of}; the ledger holds {size} events")
    while 0 < as_of < size and not ledger.pit.at([as_of + 1])[0].events:
        as_of -= 1
    return as_of


@contextmanager
def snapshot(ledger: Ledger, as_of: int | None = None) -> Iterator[AsOf]:
    position = whole_records(ledger, as_of)
    with current(Index, ledger.pit, position) as views:
        yield AsOf(ledger, views, position)
