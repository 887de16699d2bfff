"""Handlers of what becomes of a payment later: it is applied to a marker, or its check returns."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts
from ledger.aggregates.marker import Marker
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, streams
from ledger.events.base import Ref
from ledger.events.cage import CheckReturned, PaymentApplied, PaymentLinked
from ledger.events.cash import CageCash
from ledger.records.commands import Command

_BY_MARKER = "give <field marker> and <field amount> for each marker that it paid"


def apply_payment(work: UnitOfWork, command: Command[PaymentApplied]) -> None:
    applied = command.proposal
    payment = _paid_in(work, applied.of, ("marker_payment",))
    if payment.event.stream.startswith(streams.MARKERS):
        raise BadRecord(
            "conflicting-values",
            "payment {record} names a marker already",
            "if that is the wrong one, <act void> the payment and enter it again",
            field="of",
            record=applied.of,
        )
    _require_after(command, payment)
    marker, left = work.get(Marker, streams.marker(applied.marker)), _left_of(work, payment)
    amount = applied.amount or min(left, marker.unpaid()) or left
    _require_left(work, payment, amount, left)
    target = payment.event.position
    marker.take_payment(replace(applied, amount=amount, target=target, patron=payment.patron))
    work.get(Amounts, payment.event.stream).record(PaymentLinked(applied.marker, target))


def return_check(work: UnitOfWork, command: Command[CheckReturned]) -> None:
    returned = command.proposal
    source = _returned_payment(work, returned)
    _require_after(command, source)
    left = _left_of(work, source)
    _require_left(work, source, returned.amount or left, left)
    paid, stream = source.event, work.get(Amounts, source.event.stream)
    is_deposit = isinstance(paid, CageCash) and paid.kind == "deposit"
    stream.record(
        replace(
            returned,
            amount=returned.amount or left,
            marker=streams.parts(stream.id)[1] if isinstance(stream, Marker) else None,
            target=paid.position,
            kind="deposit" if is_deposit else "marker_payment",
            patron=stream.patron_of(source),
        )
    )


def require_nothing_rests_on(work: UnitOfWork, payment: Event, named: Ref) -> None:
    """Refuse to amend a payment while it is returned or applied."""
    for later in _resting_on(work, payment):
        raise BadRecord(
            "in-the-way",
            "record {record} has been {fate} since, by record {later}",
            "<act void> that one first",
            field="of",
            record=named,
            fate="returned" if isinstance(later.event, CheckReturned) else "applied",
            later=later.event.record,
        )


def _paid_in(work: UnitOfWork, of: Ref, kinds: tuple[str, ...]) -> Amount:
    event = work.referenced(of)
    if not (isinstance(event, CageCash) and event.kind in kinds):
        raise Refusal(
            "unknown-reference",
            "record {record} is no marker payment or deposit at the cage"
            if "deposit" in kinds
            else "record {record} is no marker payment at the cage",
            "check the id",
            field="of",
            record=of,
        )
    payment = work.get(Amounts, event.stream).amounts[event.position]
    if payment.is_void:
        raise Refusal("already-voided", "record {record} is void", field="of", record=of)
    return payment


def _resting_on(work: UnitOfWork, payment: Event) -> Iterator[Amount]:
    """The returns and the applications of a payment that are not void."""
    links = (e for e in work.history(payment.stream) if isinstance(e, PaymentLinked))
    for name in dict.fromkeys([payment.stream, *(streams.marker(e.marker) for e in links)]):
        for amount in work.get(Amounts, name).amounts.values():
            event = amount.event
            is_about = isinstance(event, CheckReturned | PaymentApplied)
            if is_about and amount.value and cast(CheckReturned, event).target == payment.position:
                yield amount


def _left_of(work: UnitOfWork, payment: Amount) -> int:
    return payment.value - sum(later.value for later in _resting_on(work, payment.event))


def _is_check(work: UnitOfWork, payment: Amount) -> bool:
    event = payment.event
    if isinstance(event, PaymentApplied):
        event = work.get(Amounts, streams.entry(event.target)).amounts[event.target].event
    return isinstance(event, CageCash) and event.paid_in == "check"


def _returned_payment(work: UnitOfWork, returned: CheckReturned) -> Amount:
    """The payment whose check came back or, if that was applied later, its application."""
    if returned.of is None:
        marker = work.get(Marker, streams.marker(returned.marker or ""))
        return _one_of(work, [p for p in marker.payments() if _is_check(work, p)], returned)
    payment = _paid_in(work, returned.of, ("marker_payment", "deposit"))
    if not _is_check(work, payment):
        raise BadRecord(
            "conflicting-values",
            "record {record} was not paid by check",
            "check the id, or <act correct> its <field tender>",
            field="of",
            record=returned.of,
        )
    applied = [a for a in _resting_on(work, payment.event) if isinstance(a.event, PaymentApplied)]
    if returned.marker:
        stream = streams.marker(returned.marker)
        return _one_of(work, [p for p in (payment, *applied) if p.event.stream == stream], returned)
    if [application.value for application in applied] == [payment.value]:
        return applied[0]
    if applied and not 0 < returned.amount <= _left_of(work, payment):
        fault = "payment {record} has been applied in parts"
        raise BadRecord("ambiguous", fault, _BY_MARKER, field="marker", record=returned.of)
    return payment


def _one_of(work: UnitOfWork, checks: list[Amount], returned: CheckReturned) -> Amount:
    """Of one marker's checks, the only one that fits. Equal checks are returned latest first."""
    left = [(check, rest) for check in checks if (rest := _left_of(work, check))]
    fitting = [check for check, rest in left if rest == returned.amount][-1:]
    fitting = fitting or [check for check, rest in left if rest >= returned.amount]
    if not fitting:
        raise Refusal(
            "unknown-reference",
            "marker {marker} has no such payment by check that has not been returned",
            "check the number and the amount, and have any proposal of the payment approved "
            "first. A check that was paid in before the ledger began is an <act opening_balance>",
            field="marker",
            marker=returned.marker,
        )
    if fitting[1:]:
        raise BadRecord(
            "ambiguous",
            "marker {marker} was paid with several checks",
            "give <field amount>, or name the payment with <field of>",
            field="amount",
            marker=returned.marker,
        )
    return fitting[0]


def _require_after(command: Command[Event], payment: Amount) -> None:
    if (command.day or "") < (payment.event.own_day or ""):
        raise BadRecord(
            "bad-time",
            "this is dated before record {record}, which is of {day}",
            "check the time",
            field="at",
            record=payment.event.record,
            day=payment.event.own_day,
        )


def _require_left(work: UnitOfWork, payment: Amount, amount: int, left: int) -> None:
    if not 0 < amount <= left:
        raise Refusal(
            "over-repayment",
            "only {left} of record {record} has been neither returned nor applied"
            if left
            else "all of record {record} has been returned or applied",
            "check the amount",
            field="amount",
            record=payment.event.record,
            left=work.currency.decimal(left),
        )
