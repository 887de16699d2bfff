"""Handlers of money: buy-ins, slips, markers, commission, counts, and the cage's side."""

from msgspec.structs import replace

from ledger.aggregates.amounts import Amounts, Slip
from ledger.aggregates.base import require_signers
from ledger.aggregates.marker import Marker
from ledger.aggregates.opening import account
from ledger.decisions.chip_sets import with_set_kind
from ledger.decisions.openings import latest_opening, take_day_of_opening
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, cage, cash, streams
from ledger.records.commands import Command


def enter(work: UnitOfWork, command: Command[Event]) -> None:
    """Record a command that no rule constrains, in a stream of its own."""
    work.start(Amounts, streams.entry(work.position + 1)).record(command.proposal)


def enter_at_table(work: UnitOfWork, command: Command[cash.Sum]) -> None:
    take_day_of_opening(work, command)
    enter(work, command)


def count_box(work: UnitOfWork, command: Command[cash.BoxCounted]) -> None:
    work.day = command.proposal.for_day
    enter(work, command)


def request_chips(work: UnitOfWork, command: Command[cash.ChipsRequested]) -> None:
    enter_at_table(work, with_set_kind(work, command))


def write_slip(work: UnitOfWork, command: Command[cash.SlipWritten]) -> None:
    take_day_of_opening(work, command)
    use_slip_number(work, with_set_kind(work, command))
    slip = command.proposal
    if slip.request:
        request = work.referenced(slip.request, "request")
        if not isinstance(request, cash.ChipsRequested) or request.kind != slip.kind:
            raise Refusal(
                "unknown-reference",
                "record {request} is not a request for a {kind}",
                "check <field request>",
                field="request",
                request=slip.request,
                kind=slip.kind,
            )
        answer = cash.RequestAnswered(request.position, request.own_day or "")
        work.get(Amounts, request.stream).record(answer)


def reply_to_request(work: UnitOfWork, command: Command[cash.RequestReplied]) -> None:
    reply = command.proposal
    request = work.referenced(reply.request, "request")
    if not isinstance(request, cash.ChipsRequested):
        raise Refusal(
            "unknown-reference",
            "record {request} is not a request",
            "check <field request>",
            field="request",
            request=reply.request,
        )
    stream = work.get(Amounts, request.stream)
    if (asked := stream.amounts[request.position]).is_void:
        raise Refusal(
            "already-voided",
            "request {request} is void, and needs no reply",
            field="request",
            request=reply.request,
        )
    work.day, table = request.day, asked.table
    stream.record(
        replace(reply, target=request.position, filed_day=request.own_day or "", table=table)
    )


def use_slip_number(
    work: UnitOfWork, command: Command[cash.SlipWritten | cash.SlipSpoiled]
) -> None:
    slip = command.proposal
    work.get(Slip, streams.slip(slip.kind, slip.series, slip.slip)).use(command)


def issue_marker(work: UnitOfWork, command: Command[cash.MarkerIssued]) -> None:
    _marker(work, command).issue_to(command.proposal)


def repay_marker(work: UnitOfWork, command: Command[cash.MarkerRepaid]) -> None:
    _marker(work, command).repay(command)


def transfer_marker(work: UnitOfWork, command: Command[cash.MarkerTransferred]) -> None:
    _marker(work, command).pass_to_cage(command)


def move_cage_cash(work: UnitOfWork, command: Command[cash.CageCash]) -> None:
    moved = command.proposal
    if moved.marker and moved.kind == "marker_payment":
        work.get(Marker, streams.marker(moved.marker)).repay(command)
    elif moved.marker and cage.is_issue(moved):
        if moved.patron is None:
            fault, remedy = "an advance on a marker names no patron", "say whose debt it is"
            raise BadRecord("missing-field", fault, remedy, field="patron")
        work.get(Marker, streams.marker(moved.marker)).issue_to(moved)
    else:
        enter(work, command)


def receive_copy(work: UnitOfWork, command: Command[cage.CopyReceived]) -> None:
    """Whatever the cage says is recorded. The books compare it with the pit's copy."""
    copy = command.proposal
    work.get(Amounts, streams.copies(copy.kind, copy.series, copy.number)).record(copy)


def bring_forward(work: UnitOfWork, command: Command[cage.BalanceBroughtForward]) -> None:
    balance = command.proposal
    require_signers(balance.signed)
    if (balance.issued or "") > (command.day or ""):
        raise BadRecord(
            "conflicting-values",
            "it was issued on {issued}, which is after the day of this balance, {day}",
            "check both dates. A later marker is entered with <act issue_marker>",
            field="issued",
            issued=balance.issued,
            day=command.day,
        )
    if balance.kind == "front_money":
        enter(work, command)
    else:
        number = balance.marker or command.record
        work.get(Marker, streams.marker(number)).issue_to(replace(balance, marker=number))


def clear_commission(work: UnitOfWork, command: Command[cash.CommissionCleared]) -> None:
    enter_at_table(work, command)
    cleared = command.proposal
    latest_opening(work, command.table).owe(account(cleared.patron, cleared.seat), -cleared.amount)


def _marker(
    work: UnitOfWork,
    command: Command[cash.MarkerIssued | cash.MarkerRepaid | cash.MarkerTransferred],
) -> Marker:
    take_day_of_opening(work, command)
    return work.get(Marker, streams.marker(command.proposal.marker))
