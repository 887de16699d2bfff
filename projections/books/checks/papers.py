"""Checks each amount by itself: its signers, its opening, and the marker that it pays."""

from collections.abc import Iterator

from ledger.aggregates.amounts import Amount
from ledger.events import cash, streams
from ledger.events.fields import marker_of
from ledger.events.holds import RecordHeld
from ledger.events.money_kinds import MONEY_KINDS
from ledger.events.office import ExceptionCode
from projections.books.postings import BETS, CLOSER, COUNT, GOODWILL, OPENER, REQUEST, Posting
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.books.takings import shift_of
from projections.descriptions.finding import Finding, people
from projections.descriptions.sentences import record_type

_NEED_AN_OPENING = {
    name
    for name, kind in MONEY_KINDS.items()
    if kind.place == "table" and kind.event is not RecordHeld
} - {OPENER, CLOSER, REQUEST, *BETS}


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    faulty = [
        (day, posting, code)
        for day in days
        for posting in day.postings
        if not posting.is_void
        for code in _faults(day, posting)
    ]
    amounts = snapshot.amounts([posting for _, posting, _ in faulty])
    for day, posting, code in faulty:
        amount = amounts[posting.subject]
        yield day, about(day, posting, amount, code, *_in_words(code, posting, amount))


def _faults(day: TableDay, posting: Posting) -> list[ExceptionCode]:
    faults: list[ExceptionCode] = []
    if posting.kind in ("fill", "credit") and (posting.detail.signers or 0) < len(cash.SLIP_ROLES):
        faults.append("missing-signature")
    if posting.kind == GOODWILL and (posting.detail.signers or 0) < 2:
        faults.append("missing-signature")
    if not posting.opening and posting.kind in _NEED_AN_OPENING and not _has_box(day, posting):
        faults.append("no-opening")
    names_marker = posting.movement == "paid" and posting.marker.startswith(streams.MARKERS)
    if (names_marker and posting.nature == "unmatched") or posting.detail.is_unbooked_debt:
        faults.append("unmatched-marker")
    return faults


def _has_box(day: TableDay, posting: Posting) -> bool:
    """Whether a posting is the count of a box that the day has."""
    if posting.kind != COUNT or not day.openings:
        return False
    shift = posting.detail.shift
    return not (shift and {shift, None}.isdisjoint(map(shift_of, day.openings)))


def _in_words(
    code: ExceptionCode, posting: Posting, amount: Amount
) -> tuple[str, int | str, int | str]:
    event = amount.event
    if code == "missing-signature" and isinstance(event, cash.SlipWritten):
        absent = [role for role in cash.SLIP_ROLES if not amount.signed.get(role, "").strip()]
        lack = f"lacks the {', '.join(absent)}" if absent else "has one person in two roles"
        message = f"{event.kind.capitalize()} slip {event.slip} {lack}"
        return message, "4 signers", f"{posting.detail.signers} signers"
    if code == "missing-signature":
        message = f"Goodwill {event.record} lacks a second signer"
        return message, "2 signers", f"{posting.detail.signers} signers"
    if posting.detail.is_unbooked_debt:
        message = (
            f"An earlier release recorded the advance on marker {marker_of(event)} as no debt; "
            "void it, and enter it again"
        )
        return message, "a debt", "none"
    if code == "unmatched-marker":
        return (
            f"{name_of(amount)} pays marker {marker_of(event)}, which is not issued",
            0,
            amount.value,
        )
    return f"{name_of(amount)} falls in no opening", 0, amount.value


def name_of(amount: Amount) -> str:
    return f"{record_type(amount.event).replace('_', ' ').capitalize()} {amount.event.record}"


def about(
    day: TableDay,
    posting: Posting,
    amount: Amount,
    code: ExceptionCode,
    message: str,
    expected: int | str,
    actual: int | str,
) -> Finding:
    staff = people(*day.staff_at(posting.opening, posting.at), amount.event.by)
    place = code, day.day, day.table or None, posting.subject
    return Finding(*place, message, expected, actual, staff, posting.positions)
