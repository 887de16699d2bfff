"""Warns of records that the rules accept, but that are probably not what their sender meant."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial

from ledger import Ledger
from ledger.days import add_days
from ledger.events import Event
from ledger.events.amendments import time_ahead
from ledger.events.compliance import FilerSet
from ledger.events.office import DayClosed, ExceptionExplained
from ledger.identities.fincen_errors import filer_errors
from projections.books.as_of import AsOf, Period, ledger_as_of
from projections.books.checks import findings
from projections.books.table_days import Books
from projections.lookalikes import lookalikes, told_apart

Findings = set[tuple[str, int]]
"""The code and position of each."""


def doubts(
    ledger: Ledger, events: Sequence[Event], days: Collection[str | None], *, written: bool
) -> Iterator[tuple[Event, str, str]]:
    """A code and a message for each doubtful one of an import's new events.

    `days` are those of its other records. If it was not `written`, an explanation is checked only
    if its finding would come from what the ledger already holds.
    """
    for event in events:
        if at := time_ahead(event):
            day = (ledger.calendar.local(at) if at == event.at else at)[:10]
            message = f"record {event.record} is dated {day}, which is in the future"
            yield event, "future-time", f"{message}; check it, and see `report exceptions`"
        if isinstance(event, FilerSet) and (errors := "; ".join(map(str, filer_errors(event)))):
            yield event, "filing-error", f"in record {event.record}, {errors}"
    events = [event for event in events if isinstance(event, DayClosed | ExceptionExplained)]
    if not events:
        return
    with ledger_as_of(ledger) as as_of:
        found = cache(partial(_found, as_of))
        for event in events:
            if isinstance(event, DayClosed):
                day, today = event.for_day, ledger.calendar.resolve(event.recorded_at)[1]
                signs = f"record {event.record} signs off {day}"
                if day > min(today, event.own_day or today):
                    yield event, "future-day", f"{signs}, which had not begun; check `day`"
                elif day not in days and not Books(as_of, Period(day, day)).has_records():
                    yield event, "empty-day", f"{signs}, which has no play or money; check `day`"
            elif isinstance(event, ExceptionExplained):
                can_tell = written or event.target <= as_of.position
                then = min(event.position - 1, as_of.position)
                if can_tell and not has_finding(as_of, event.code, event.target, then, found):
                    yield (
                        event,
                        "no-finding",
                        f"record {event.record} explains nothing: there is no {event.code} at "
                        f"position {event.target}; take both from `report exceptions`",
                    )


def lookalike_patrons(
    ledger: Ledger, patrons: Collection[str], days: Collection[str | None]
) -> Iterator[tuple[str, str]]:
    """Each of an import's patrons whose id looks like another's, in it or in its days' money."""
    if not patrons:
        return
    with ledger_as_of(ledger) as as_of:
        events = as_of.filed(*(Period(day, day) for day in days if day))
        held = (patron for event in events if (patron := getattr(event, "patron", None)))
        for group in lookalikes([*patrons, *held]):
            new = [patron for patron in group if patron in patrons]
            if new and len({*map(as_of.links.person, group)}) > 1:
                message = f"the ids {told_apart(group)} look alike, and count as different patrons"
                yield new[-1], f"{message}; if they are one person, `link` them"


def _found(as_of: AsOf, position: int, period: Period) -> Findings:
    return {(f.code, f.position) for f in findings(Books(as_of.earlier(position), period))}


def has_finding(
    as_of: AsOf,
    code: str,
    position: int,
    earlier: int = 0,
    found: Callable[[int, Period], Findings] | None = None,
) -> bool:
    """Whether there is such a finding now, or was at an `earlier` position. `found` may cache."""
    day = as_of.reader.at([position])[0].day if position <= as_of.position else ""
    near = Period(add_days(day, -1), add_days(day, 1)) if day else Period()
    # The cheapest search comes first.
    places = (as_of.position, near), (earlier, near), (as_of.position, Period())
    search = found or partial(_found, as_of)
    return any((code, position) in search(at, period) for at, period in places if at)
