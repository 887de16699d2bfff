"""Keeps a user's file from doing alone what would take two people on a form."""

from ledger.admin.second_person import SecondPerson
from ledger.aggregates.act import PAPERWORK, content_of, sender_of, signed_command
from ledger.decisions.admission import admit, undo
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events.cage import BalanceBroughtForward
from ledger.events.tables import TableOpened
from ledger.records.commands import Command, Proposal


class CanBeProposed(Refusal):
    """The row is lawful paperwork, which its user can sign as a proposal."""


def require_no_approval(work: UnitOfWork, command: Command[Proposal], key: bytes) -> None:
    """A user proposes each new opening balance of a file, if the rules would take it."""
    user = command.sender.removeprefix(sender_of(""))
    if type(command.proposal) is BalanceBroughtForward and user != command.sender:
        start, as_approved = len(work.events), signed_command(content_of(command), user, "?", -1)
        if admit(work, as_approved, key, as_if_signed=True):
            undo(work, start)
            raise CanBeProposed("approval-required", "an opening balance takes two people")


def require_one_is_enough(
    second: SecondPerson, work: UnitOfWork, start: int, command: Command[Proposal]
) -> None:
    """Take a row's events back, which follow the first `start`, if it takes a second person."""
    events = work.events[start:]
    try:
        if not (reason := second.reason(events)):
            return
    except Refusal:
        undo(work, start)
        raise
    undo(work, start)
    fault = "this takes two people, since {reason}"
    if type(events[0]) is not type(command.proposal) or not isinstance(events[0], PAPERWORK):
        raise Refusal(
            "approval-required",
            fault,
            "have its own system or the operator send it, or two auditors enter it",
            reason=reason,
        )
    # The rows that follow an opener depend on it, so they cannot go in while it waits.
    if isinstance(events[0], TableOpened):
        raise Refusal(
            "approval-required", fault, "enter it by itself, and have it approved", reason=reason
        )
    raise CanBeProposed("approval-required", fault, reason=reason)
