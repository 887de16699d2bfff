"""Matches each request for a fill or credit with the slips that name it, and the cage's reply."""

from collections.abc import Iterable, Iterator
from typing import cast

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.events import Event, cash, streams
from projections.books.checks.papers import about, name_of
from projections.books.postings import REQUEST, Posting
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    requests = [
        (day, posting) for day in days for posting in day.of_kind(REQUEST) if not posting.is_void
    ]
    events = events_of_requests(snapshot, (request for _, request in requests))
    asked = {amount.event.position: amount for amount in amounts_in(events)}
    answers, replied = _slips_by_request(snapshot, events), replies(events)
    for day, request in requests:
        at = request.subject
        if finding := _fault(day, request, asked[at], answers.get(at), replied.get(at)):
            yield day, finding


def events_of_requests(snapshot: Snapshot, requests: Iterable[Posting]) -> list[Event]:
    return snapshot.reader.in_streams(streams.entry(request.subject) for request in requests)


def replies(events: list[Event]) -> dict[int, cash.RequestReplied]:
    """The cage's latest reply to each request that has one, by the replies' own times."""
    replied = (event for event in events if isinstance(event, cash.RequestReplied))
    return {reply.target: reply for reply in sorted(replied, key=lambda reply: reply.at or "")}


def _slips_by_request(snapshot: Snapshot, events: list[Event]) -> dict[int, list[Amount]]:
    """The slips that are not void, on whatever day, for each request that a slip has named."""
    reader = snapshot.reader
    # A slip's event comes just before the event that answers its request.
    requests = {e.position - 1: e.request for e in events if isinstance(e, cash.RequestAnswered)}
    slips: dict[int, list[Amount]] = {request: [] for request in requests.values()}
    for slip in amounts_in(reader.in_streams({e.stream for e in reader.at(list(requests))})):
        if not slip.is_void:
            slips[requests[slip.event.position]].append(slip)
    return slips


def _chip_set(paper: Amount) -> str | None:
    return cast(cash.SlipWritten | cash.ChipsRequested, paper.event).chip_set


def _fault(
    day: TableDay,
    request: Posting,
    asked: Amount,
    slips: list[Amount] | None,
    reply: cash.RequestReplied | None,
) -> Finding | None:
    """`slips` is None if no slip, not even a void one, names the request."""
    is_declined = reply is not None and reply.reply == "declined"
    if slips is None and not is_declined:
        acknowledged = ", though the cage acknowledged it" if reply else ""
        message = f"{name_of(asked)} has no slip{acknowledged}"
        return about(day, request, asked, "open-request", message, asked.value, 0)
    if not slips:
        return None
    sent = sum(slip.value for slip in slips)
    if is_declined:
        fault = "was declined, and answered all the same"
    elif elsewhere := sorted({slip.table for slip in slips} - {asked.table}):
        fault = f"was answered at table {', '.join(elsewhere)}"
    elif {_chip_set(slip) for slip in slips} != {_chip_set(asked)}:
        fault = "was answered in another chip set"
    elif sent != asked.value:
        fault = f"was answered with {'less' if sent < asked.value else 'more'} than it asked for"
    else:
        return None
    named = " and ".join(f"slip {cast(cash.SlipWritten, slip.event).slip}" for slip in slips)
    message, due = f"{name_of(asked)} {fault} ({named})", 0 if is_declined else asked.value
    finding = about(day, request, asked, "request-mismatch", message, due, sent)
    if reply and is_declined:
        finding.positions.append(reply.position)
    finding.positions += [position for slip in slips for position in slip.positions]
    return finding
