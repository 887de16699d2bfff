"""Matches each request for a fill or credit with the slips that name it, and the cage's reply."""

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.events import cash
from projections.books.table_days import Books


def slips_by_request(books: Books) -> dict[int, list[Amount]]:
    """The slips that are not void, on whatever day, for each request that a slip has named."""
    reader = books.as_of.reader
    # A slip's event comes just before the event that answers its request.
    requests = {
        event.position - 1: event.request
        for event in books.events
        if isinstance(event, cash.RequestAnswered)
    }
    found: dict[int, list[Amount]] = {request: [] for request in requests.values()}
    for slip in amounts_in(reader.in_streams({e.stream for e in reader.at(list(requests))})):
        if not slip.is_void:
            found[requests[slip.event.position]].append(slip)
    return found


def replies(books: Books) -> dict[int, cash.RequestReplied]:
    """The cage's latest reply to each request that has one, by the replies' own times."""
    own = (event for event in books.events if isinstance(event, cash.RequestReplied))
    return {reply.target: reply for reply in sorted(own, key=lambda reply: reply.at or "")}
