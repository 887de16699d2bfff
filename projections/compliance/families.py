"""The ids that were ever linked to each other, even by a link that is now void."""

from collections import defaultdict

from ledger.aggregates.office import Links
from ledger.events import Event, streams
from ledger.events.compliance import PatronLinked
from projections.books.snapshot import Snapshot


class Families:
    """At any position, each person's ids are within one family."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._all = events = snapshot.reader.under(streams.LINKS)
        self._all_at: dict[int, Links] = {}
        self._ids: dict[str, set[str]] = {}
        for link in events:
            if isinstance(link, PatronLinked):
                ends = (self._ids.setdefault(id, {id}) for id in (link.patron, link.same_as))
                small, large = sorted(ends, key=len)
                large |= small
                self._ids |= dict.fromkeys(small, large)
        self.names: dict[str, str] = {}
        """For each id that was ever linked, the one id that stands for its family."""
        for id, family in self._ids.items():
            if id not in self.names:
                self.names |= dict.fromkeys(family, id)
        self._events: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            self._events[self.names[streams.parts(event.stream)[1]]].append(event)

    def ids(self, patron: str) -> set[str]:
        return self._ids.get(patron, {patron})

    def events(self, patron: str) -> list[Event]:
        """The links of a patron's family, and their voids."""
        return self._events.get(self.names.get(patron, ""), [])

    def all_links_at(self, position: int) -> Links:
        if position not in self._all_at:
            self._all_at[position] = Links(e for e in self._all if e.position <= position)
        return self._all_at[position]

    def links_at(self, patron: str, position: int) -> Links:
        """The links that stood in a patron's family at a position."""
        return Links(event for event in self.events(patron) if event.position <= position)
