"""Looks up one thing: a record, a patron's money, or a round."""

from collections.abc import Iterable

from ledger import Refusal
from ledger.events import Event, streams
from ledger.events.amendments import Amendment
from ledger.events.cash import BoxCounted
from ledger.events.fields import round_of
from ledger.evidence.misdraws import as_misdraw
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import BETS, COUNT, standing
from projections.reports.rows import columns_of
from projections.reports.sheet import ReportRow, publisher
from projections.reports.surveillance.misdraws import misdraws_by_shoe, rounds_of
from projections.reports.surveillance.round_rows import RoundRow, round_row
from projections.reports.surveillance.trail import TrailRow, trail_row
from projections.reports.visibility import is_confidential, may_see, seen_with


def event_at(as_of: AsOf, position: int) -> Event:
    """One that the reader may not see says who may, unless even its existence is confidential."""
    for event in as_of.reader.at([position]):
        if may_see(as_of.reader, event, as_of.roles):
            return event
        if not is_confidential(as_of.reader, event):
            seen_with(as_of.reader, event).require(as_of.roles, "this record")
    raise Refusal(
        "unknown-reference",
        "there is nothing at position {position} that your roles may see, or there was not yet",
        "check the number",
        position=position,
    )


def trail_rows(as_of: AsOf, events: Iterable[Event]) -> list[ReportRow]:
    """The rows that the trail has for those of these events that the reader may see."""
    publish_row = publisher(as_of.ledger, columns_of(TrailRow), as_of.wording)
    return [
        publish_row(trail_row(as_of.ledger, event))
        for event in events
        if may_see(as_of.reader, event, as_of.roles)
    ]


def record_of(as_of: AsOf, event: Event) -> tuple[list[Event], list[Event]]:
    """All the events of an event's record, and the voids and corrections of that record."""
    first = as_of.reader.firsts_of([event])[event.position]
    is_gone = first.position in as_of.taken_back
    later = (as_of.reader.as_stored() if is_gone else as_of.reader).in_streams([first.stream])
    return (
        as_of.reader.at(range(first.position, first.position + first.events)),
        [e for e in later if isinstance(e, Amendment) and e.target == first.position],
    )


def other_counts(as_of: AsOf, record: Event) -> list[Event]:
    """For a count: those of its table's other boxes on that day."""
    day, table = as_of.place_of(record) if isinstance(record, BoxCounted) else (None, "")
    if day is None:
        return []
    counts = standing(as_of.postings.in_period(Period.of_day(day), table, f"kind = '{COUNT}'"))
    return as_of.reader.at(
        [c.subject for c in counts if not c.is_void and c.subject != record.position]
    )


def money_of(as_of: AsOf, patron: str, period: Period) -> list[Event]:
    """The amounts of a patron and of the ids linked to it, with their amendments."""
    positions = {
        position
        for posting in standing(as_of.postings.of_patrons(as_of.links.aliases(patron)))
        if posting.money and posting.kind not in BETS and period.holds(posting.day)
        for position in posting.positions
    }
    return as_of.reader.at(sorted(positions))


def rounds_around(as_of: AsOf, event: Event) -> tuple[list[ReportRow], int]:
    """Every round of an event's shoe as `replay` gives it, and the index of the event's own."""
    misdrawn = misdraws_by_shoe(as_of, Period(), event.table)
    misdraw = as_misdraw(event)
    stream = next((name for name in misdrawn if misdraw in misdrawn[name]), event.stream)
    is_shoe = stream.startswith(streams.SHOES)
    if not (is_shoe and (rounds := rounds_of(as_of, stream, misdrawn.get(stream, [])))):
        raise Refusal(
            "unknown-reference",
            "position {position} is in no shoe with a round",
            position=event.position,
        )
    named = rounds[0].shoe.rounds.get(round_of(event) or 0)
    places = [n for n, replayed in enumerate(rounds) if misdraw in replayed.held()]
    places = places or [n for n, replayed in enumerate(rounds) if replayed.round is named]
    begun = sum(replayed.round.first.position <= event.position for replayed in rounds)
    publish_row = publisher(as_of.ledger, columns_of(RoundRow), as_of.wording)
    rows = [publish_row(round_row(as_of, replayed)) for replayed in rounds]
    return rows, places[-1] if places else max(begun - 1, 0)


def events_of_round(as_of: AsOf, round: ReportRow) -> list[Event]:
    """The events of a row of `replay`, with those of its misdraws."""
    events = as_of.reader.in_streams([round["stream"]])
    number = next((round_of(e) or 0 for e in events if e.position == round["position"]), 0)
    played = [event for event in events if round_of(event) == number]
    held = as_of.reader.at([at for misdraw in round["misdraws"] for at in misdraw["positions"]])
    return sorted({e.position: e for e in played + held}.values(), key=lambda event: event.position)
