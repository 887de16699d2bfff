"""What each stream lost when records were taken back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ledger.events import Event
from ledger.events.taking_back import EventsTakenBack, standing
from ledger.store.reader import EventReader


class Loss(NamedTuple):
    """The events of one stream that counted until then."""

    going: list[Event]
    remaining: list[Event]


def losses_in(reader: EventReader, events: Iterable[Event]) -> dict[int, Loss]:
    """One for each `EventsTakenBack` among these, by its position. A history's has no money."""
    wanted = [
        event
        for event in events
        if type(event) is EventsTakenBack and not event.stream.startswith("history/")
    ]
    stored: dict[str, list[Event]] = defaultdict(list)
    if wanted:
        for event in reader.as_stored().in_streams({event.stream for event in wanted}):
            stored[event.stream].append(event)
    losses = {}
    for loss in wanted:
        before = standing([e for e in stored[loss.stream] if e.position < loss.position])
        remaining = [event for event in before if not loss.takes(event)]
        losses[loss.position] = Loss(list(filter(loss.takes, before)), remaining)
    return losses
