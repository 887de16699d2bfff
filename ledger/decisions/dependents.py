"""Finds the later events that rest on those which are to be taken back."""

from collections.abc import Iterator

from ledger.events import Event, play, streams, tables
from ledger.events.amendments import Amendment, RecordCorrected, RecordVoided, subject
from ledger.events.cage import CheckReturned, PaymentLinked, is_payment
from ledger.events.cash import CageCash
from ledger.events.fields import round_of
from ledger.events.programs import RollingMoved
from ledger.events.taking_back import EventsTakenBack

# Each event of these streams is judged by itself.
_INDEPENDENT = (
    *(streams.SETTINGS, streams.LIMITS, streams.LAYOUTS, streams.MOVED),
    *("day/", "explained/", streams.COPIES, streams.CHIP_SETS),
)


def dependents(going: list[Event], others: list[Event]) -> Iterator[Event]:
    """Of one stream's standing events, those of `others` that rest on any of `going`."""
    stream, positions = going[0].stream, {event.position for event in going}
    later = [event for event in others if event.position > going[0].position]
    if _amend_others(going):
        yield from later
    elif stream.startswith("history/"):
        rounds = set(map(round_of, going))
        yield from (e for e in later if isinstance(e, play.HandImported) and e.round in rounds)
    elif stream.startswith(_INDEPENDENT) or _are_only_payments(going):
        yield from (event for event in later if subject(event) in positions)
        for event in _not_void(later, positions):
            if isinstance(event, CheckReturned | PaymentLinked) and event.target in positions:
                yield event
    elif stream.startswith(streams.MARKERS):
        yield from _not_void(later, positions)
    elif stream.startswith(streams.PROGRAMS):
        yield from _of_program(going, later)
    elif _is_only_closer(going):
        yield from (e for e in later if subject(e) in positions or _moves_closer(e))
    else:
        yield from later


def _amend_others(going: list[Event]) -> bool:
    """Whether a marker's or a programme's earlier records would change.

    That is safe only if nothing followed.
    """
    positions = {event.position for event in going}
    amended = {event.target for event in going if isinstance(event, Amendment)}
    return (
        going[0].stream.startswith((streams.MARKERS, streams.PROGRAMS)) and not amended <= positions
    )


def losses_beneath(going: list[Event], stored: list[Event]) -> Iterator[Event]:
    """The later events that took back what such an amendment was judged by."""
    if _amend_others(going):
        since = going[0].version
        for loss in stored:
            if type(loss) is EventsTakenBack and loss.versions[0][0] < since < loss.version:
                yield loss


def _of_program(going: list[Event], later: list[Event]) -> Iterator[Event]:
    """A later purchase, and what amends it, rests only on the terms."""
    positions = {event.position for event in going}
    if not all(isinstance(event, RollingMoved | Amendment) for event in going):
        return iter(later)
    purchases = {e.position for e in later if isinstance(e, RollingMoved) and e.sign > 0}
    return (event for event in _not_void(later, positions) if subject(event) not in purchases)


def _are_only_payments(going: list[Event]) -> bool:
    """A marker's other records stay lawful when a payment goes, as they do when it is voided."""
    payments = {event.position for event in going if _is_paid_in(event)}
    return all(subject(event) in payments for event in going)


def _is_paid_in(event: Event) -> bool:
    return is_payment(event) or (type(event) is CageCash and event.kind == "deposit")


def _is_only_closer(going: list[Event]) -> bool:
    closers = {event.position for event in going if isinstance(event, tables.TableClosed)}
    return all(subject(event) in closers for event in going)


def _moves_closer(event: Event) -> bool:
    return isinstance(event, RecordCorrected) and bool(event.closer_time)


def _not_void(later: list[Event], going: set[int]) -> Iterator[Event]:
    """A payment, a transfer or a write-off that is void rests on nothing."""
    void = {e.target for e in later if isinstance(e, RecordVoided)} - going
    return (event for event in later if subject(event) not in void)
