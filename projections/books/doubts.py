"""Finds records that the rules accept, but that are probably not what their sender meant."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import cache

from ledger import Ledger
from ledger.errors import BadRecord, Refusal
from ledger.events import Event
from ledger.events.amendments import time_ahead
from ledger.events.cage import CopyReceived
from ledger.events.cash import BoxCounted, SlipWritten, Sum
from ledger.events.compliance import FilerSet
from ledger.events.fields import marker_of, patron_of
from ledger.events.money_kinds import name_of_kind
from ledger.events.office import DayClosed, ExceptionExplained, FindingName
from ledger.identities.fincen_errors import filer_errors
from ledger.importing.importer import Drafted
from ledger.messages import Joined, Message
from ledger.records.commands import Command, Proposal
from ledger.values.days import add_days
from ledger.values.lookalikes import lookalikes, told_apart
from projections.books.as_of import AsOf, imagined, ledger_as_of
from projections.books.findings import Findings
from projections.books.period import Period
from projections.books.postings import standing
from projections.books.unfinished import has_records

_Search = Callable[[int, Period], set[FindingName]]
"""Gives the findings of a period, as they were at a position."""


def doubts(ledger: Ledger, event: Event) -> Iterator[tuple[str, Message]]:
    """A code and a message for each doubt about one of an import's new events."""
    if at := time_ahead(event):
        day = (ledger.calendar.local(at) if at == event.at else at)[:10]
        text = Message(
            "record {record} is dated {day}, which is in the future; check it, and see "
            "<report exceptions>",
            record=event.record,
            day=day,
        )
        yield "future-time", text
    if isinstance(event, FilerSet) and (errors := [*filer_errors(event)]):
        each = Joined("; ", [error.text for error in errors])
        yield (
            "filing-error",
            Message("in record {record}, {errors}", record=event.record, errors=each),
        )


def meaningless(ledger: Ledger, drafted: Drafted) -> list[tuple[Event, Refusal]]:
    """A file's sign-offs of days with nothing to sign, and its explanations of nothing."""
    refused: list[tuple[Event, Refusal]] = []
    unsure = []
    for event in drafted.answers:
        today = ledger.calendar.resolve(event.recorded_at)[1]
        if isinstance(event, DayClosed) and event.for_day > min(today, event.own_day or today):
            refused.append((event, _cannot_sign(event, "had not begun")))
        elif not isinstance(event, DayClosed) or event.for_day not in drafted.days:
            unsure.append(event)
    if not unsure:
        return refused
    with ExitStack() as stack:
        after = stack.enter_context(ledger_as_of(ledger, drafted.stored))
        if after.view.position() == drafted.stored:
            after = stack.enter_context(imagined(after, drafted.reader, drafted.position))
        # Otherwise another writer has come first, and the file's own positions will not hold.
        search = _cached_search(after)
        for event in unsure:
            if isinstance(event, DayClosed):
                if not has_records(after, Period.of_day(event.for_day)):
                    refused.append((event, _cannot_sign(event, "has no play or money")))
            elif isinstance(event, ExceptionExplained):
                for name in event.findings:
                    if not _has_finding(after, name, search, event.position - 1):
                        refused.append((event, _no_such_finding(name)))
                        break
    return refused


def _cannot_sign(event: DayClosed, why: str) -> Refusal:
    return BadRecord(
        "not-ready-to-sign",
        "record {record} signs off {day}, which {why}",
        "check <field day>, or first import that day's records",
        field="day",
        record=event.record,
        day=event.for_day,
        why=why,
    )


def _no_such_finding(name: FindingName) -> Refusal:
    return Refusal(
        "unknown-reference",
        "there is no <choice {kind}> at position {position} to explain",
        "take both from <report exceptions>",
        field="position",
        kind=name.code,
        position=name.position,
    )


def twin_of(as_of: AsOf, command: Command[Proposal]) -> Event | None:
    """Another record of the same kind, amount, table, time and patron.

    At the cage only the sender's own are looked at, since they may not read the others.
    """
    paper = command.proposal
    if not isinstance(paper, Sum):
        return None
    stated = name_of_kind(paper), paper.amount, patron_of(paper)
    postings = as_of.postings.select("table_name = ? AND at = ?", command.table, command.at)
    alike = {
        posting.subject
        for posting in standing(postings)
        if (posting.kind, posting.amount) == stated[:2] and stated[2] in (None, posting.patron)
    }
    for event in as_of.events_at(alike).values():
        is_mine = command.table or event.sender == command.sender
        if is_mine and event.record != command.record and _numbers(event) == _numbers(paper):
            return event
    return None


def _numbers(paper: Event) -> tuple[object, ...]:
    """What tells two papers apart that are alike in all else."""
    if isinstance(paper, SlipWritten):
        return paper.series, paper.slip
    if isinstance(paper, CopyReceived):
        return paper.kind, paper.series, paper.number
    if isinstance(paper, BoxCounted):
        return paper.for_day, paper.shift
    return (marker_of(paper),)


def lookalike_patrons(
    ledger: Ledger, patrons: Collection[str], days: Collection[str | None]
) -> Iterator[tuple[str, Message]]:
    """Each of an import's patrons whose id looks like another's, in it or in its days' money."""
    if not patrons:
        return
    with ledger_as_of(ledger) as as_of:
        by_day = (
            as_of.postings.timed_in(Period.of_day(day), "patron <> ''") for day in days if day
        )
        in_ledger = (posting.patron for postings in by_day for posting in postings)
        for group in lookalikes([*patrons, *in_ledger]):
            new = [patron for patron in group if patron in patrons]
            if new and len({*map(as_of.links.person, group)}) > 1:
                text = Message(
                    "the ids {ids} look alike, and count as different patrons; if they are one "
                    "person, <act link> them",
                    ids=told_apart(group),
                )
                yield new[-1], text


def require_findings(as_of: AsOf, names: list[FindingName]) -> None:
    search = _cached_search(as_of)
    for name in names:
        if not _has_finding(as_of, name, search):
            raise _no_such_finding(name)


def _cached_search(as_of: AsOf) -> _Search:
    @cache
    def search(position: int, period: Period) -> set[FindingName]:
        return {finding.name for finding in Findings(as_of.earlier(position), period).on(period)}

    return search


def _has_finding(as_of: AsOf, name: FindingName, search: _Search, earlier: int = 0) -> bool:
    """Whether there is such a finding now, or was at an `earlier` position."""
    day = name.day
    if day is None and 0 < name.position <= as_of.position:
        day = as_of.reader.at([name.position])[0].day
    near = Period(add_days(day, -1), add_days(day, 1)) if day else Period()
    # The cheapest search comes first.
    places = (as_of.position, near), (earlier, near), (as_of.position, Period())
    return any(name in search(at, period) for at, period in places if at)
