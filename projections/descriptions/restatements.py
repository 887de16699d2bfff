"""What voids and corrections did to the amounts that they name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ledger.aggregates.amounts import Amounts
from ledger.events import Event
from ledger.events.amendments import Amendment
from ledger.events.taking_back import EventsTakenBack
from ledger.store.reader import EventReader


class Restatement(NamedTuple):
    """The event that was amended and, if it is an amount, its value before and after."""

    target: Event | None
    before: int | None = None
    after: int | None = None


def restatements(reader: EventReader, events: Iterable[Event]) -> dict[int, Restatement]:
    """One for each amendment among these events, by its position. A stream is replayed once."""
    wanted: dict[str, dict[int, Amendment]] = defaultdict(dict)
    for event in events:
        if isinstance(event, Amendment):
            wanted[event.stream][event.position] = event
    restated = {}
    for stream, amendments in wanted.items():
        stored = reader.as_stored().in_streams([stream])
        whole = {event.position: event for event in stored} | amendments
        state, last = Amounts(stream), max(amendments)
        for position in sorted(at for at in whole if at <= last):
            amendment = amendments.get(position)
            if type(whole[position]) is EventsTakenBack:
                state = Amounts(stream).load([e for e in stored if e.position <= position])
                continue
            if amendment is None:
                state.replay([whole[position]])
                continue
            amount = state.amounts.get(amendment.target)
            before = amount.value if amount else None
            state.replay([amendment])
            after = amount.value if amount else None
            restated[position] = Restatement(whole.get(amendment.target), before, after)
    return restated
