"""Looks up one thing: a record, a patron's money, or a round."""

from collections.abc import Iterable

from ledger import Refusal
from ledger.events import Event, streams
from ledger.events.amendments import Amendment
from ledger.events.base import record_key
from projections.books.as_of import AsOf, Period
from projections.books.table_days import Books
from projections.reports.replay import RoundRow, round_row
from projections.reports.rows import columns_of
from projections.reports.sheet import ReportRow, published
from projections.reports.trail import TrailRow, trail_row
from projections.reports.visibility import may_see


def event_at(as_of: AsOf, position: int) -> Event:
    """An event that the reader may not see is refused in the same words as one that is missing."""
    for event in as_of.reader.at([position]):
        if may_see(as_of.reader, event, as_of.roles):
            return event
    raise Refusal(
        "unknown-reference",
        f"there is nothing at position {position} that your roles may see, or there was not yet; "
        "check the number",
    )


def trail_rows(as_of: AsOf, events: Iterable[Event]) -> list[ReportRow]:
    """The rows that the trail has for those of these events that the reader may see."""
    columns = columns_of(TrailRow)
    return [
        published(as_of.ledger, columns, trail_row(as_of.ledger, event))
        for event in events
        if may_see(as_of.reader, event, as_of.roles)
    ]


def record_of(as_of: AsOf, event: Event) -> tuple[list[Event], list[Event]]:
    """All the events of an event's record, and the voids and corrections of that record."""
    key = record_key(event.source, event.record)
    first = as_of.reader.first_events([key])[key]
    later = as_of.reader.in_streams([first.stream])
    return (
        as_of.reader.at(range(first.position, first.position + first.events)),
        [e for e in later if isinstance(e, Amendment) and e.target == first.position],
    )


def money_of(as_of: AsOf, patron: str, period: Period) -> list[Event]:
    """The amounts of a patron and of the ids linked to it, with their amendments."""
    ids, books = as_of.links.aliases(patron), Books.of(as_of, period)
    own = [one for one, day, _ in books.booked if period.holds(day) and one.patron in ids]
    return as_of.reader.at([position for amount in own for position in amount.positions])


def rounds_around(as_of: AsOf, event: Event) -> tuple[list[ReportRow], int]:
    """Every round of an event's shoe as `replay` gives it, and the index of the event's own."""
    shoe = as_of.shoe(event.stream) if event.stream.startswith(streams.SHOES) else None
    if not (shoe and (rounds := list(shoe.rounds.values()))):
        raise Refusal("unknown-reference", f"position {event.position} is in no shoe with a round")
    if getattr(event, "round", None) in shoe.rounds:
        index = list(shoe.rounds).index(getattr(event, "round", 0))
    else:
        index = max(sum(one.first.position <= event.position for one in rounds) - 1, 0)
    ledger, columns = as_of.ledger, columns_of(RoundRow)
    return [published(ledger, columns, round_row(ledger, shoe, one)) for one in rounds], index


def events_of_round(as_of: AsOf, round: ReportRow) -> list[Event]:
    events = as_of.reader.in_streams([round["stream"]])
    number = next(getattr(e, "round", None) for e in events if e.position == round["position"])
    return [event for event in events if getattr(event, "round", None) == number]
