"""Cash that one person conducted for another. It counts for both (31 CFR 1021.313)."""

from collections.abc import Collection

from ledger.aggregates.office import not_void
from ledger.events import streams
from ledger.events.compliance import PartyNamed
from projections.books.snapshot import Snapshot


class Parties:
    def __init__(self, snapshot: Snapshot) -> None:
        self._events = snapshot.reader.under(streams.PARTIES)
        self._standing: dict[int, dict[int, PartyNamed]] = {}

    def at(self, position: int) -> dict[int, PartyNamed]:
        """Those that stood at a position, under the position of their cash."""
        known = [event for event in self._events if event.position <= position]
        if len(known) not in self._standing:
            named = not_void(PartyNamed, known)
            self._standing[len(known)] = {party.target: party for party in named}
        return self._standing[len(known)]

    def cash_of(self, ids: Collection[str]) -> set[int]:
        """The positions of the cash for which any of these ids was ever named as a party."""
        return {e.target for e in self._events if isinstance(e, PartyNamed) and e.patron in ids}

    @property
    def all_cash(self) -> set[int]:
        """The positions of the cash that ever had a second party."""
        return {event.target for event in self._events if isinstance(event, PartyNamed)}
