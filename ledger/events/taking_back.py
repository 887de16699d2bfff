"""Events that take records back, as if they had never come, and how a stream reads after them.

A record that is taken back stays in the log and in the trail. The rules and the reports no longer
see it, so its id, and its slip's or marker's number, are free again.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import ClassVar

from msgspec.structs import replace

from ledger.events.base import Event, EventWithMappings, Ref, Signed
from ledger.events.play import HandImported

Runs = tuple[tuple[int, int], ...]
"""Whole numbers in order, as the first and the last of each run."""


class TakingBack(EventWithMappings, frozen=True, kw_only=True):
    """An `EventsTakenBack` follows in the same record, for each stream that loses events."""

    derived: ClassVar[tuple[str, ...]] = ("positions", "played")
    reason: str
    signed: Signed
    positions: Runs = ()
    """Those of the events that it takes back."""
    played: tuple[tuple[str, str], ...] = ()
    """Each day and table that loses live play."""


class ImportVoided(TakingBack, tag="import.voided.1", frozen=True, kw_only=True):
    derived: ClassVar = (*TakingBack.derived, "file", "records", "later", "staying")
    import_id: int
    also: tuple[str, ...] = ()
    """The ids of later records that stand in the way, and are to go with it."""
    file: str = ""
    records: int = 0
    """How many of the import's own it takes back."""
    later: tuple[Ref, ...] = ()
    """The later records that go with them: their voids and corrections, and those of `also`."""
    staying: int = 0
    """How many of its records stay, since they are of a kind that is mended in its own way."""


class VoidUndone(TakingBack, tag="void.undone.1", frozen=True, kw_only=True):
    of: Ref
    """The record that was void."""


class ImportRestored(EventWithMappings, tag="import.restored.1", frozen=True):
    """The records that were taken back with an import follow, recorded again as a new import."""

    derived: ClassVar = ("file",)
    import_id: int
    reason: str
    signed: Signed
    file: str = ""


class EventsTakenBack(Event, tag="events.taken_back.1", frozen=True):
    """Some earlier events of this stream no longer count."""

    versions: Runs
    cause: int
    """The position of the `TakingBack`."""

    def takes(self, event: Event) -> bool:
        """Whether it takes back an event of its stream."""
        return is_among(self.versions, event.version)


def as_runs(numbers: Iterable[tuple[int, int]]) -> Runs:
    """Sort runs, and join those that meet."""
    runs: list[tuple[int, int]] = []
    for first, last in sorted(numbers):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(last, runs[-1][1])
        else:
            runs.append((first, last))
    return tuple(runs)


def is_among(runs: Runs, number: int) -> bool:
    place = bisect_right(runs, number, key=lambda run: run[0])
    return place > 0 and number <= runs[place - 1][1]


def standing(events: list[Event]) -> list[Event]:
    """Whole streams, without the events that are taken back or that say so."""
    if EventsTakenBack not in map(type, events):
        return events
    gone: dict[str, Runs] = {}
    for event in events:
        if type(event) is EventsTakenBack:
            versions = *event.versions, (event.version, event.version)
            gone[event.stream] = as_runs((*gone.get(event.stream, ()), *versions))
    return list(_without(events, gone))


def _without(events: list[Event], gone: dict[str, Runs]) -> Iterator[Event]:
    """A history's row states its rules only when they change, so the next row inherits them."""
    unstated: dict[str, HandImported] = {}
    for event in events:
        if is_among(gone.get(event.stream, ()), event.version):
            if type(event) is HandImported and event.rules:
                unstated[event.stream] = event
        elif type(event) is HandImported and (earlier := unstated.pop(event.stream, None)):
            yield replace(event, rules=event.rules or earlier.rules)
        else:
            yield event
