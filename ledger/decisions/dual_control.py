"""Turns dual control on by itself, and the guards that keep one person from getting round it.

None of this is a rule, so `verify` does not hold older history to it.
"""

from ledger.aggregates.base import count_people
from ledger.decisions.access import access_of
from ledger.decisions.handlers import decide_own
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, access, compliance, streams
from ledger.events.base import OWN_SOURCE
from ledger.events.fields import signed_of
from ledger.messages import Joined
from ledger.records.commands import Command, own_command


def start_if_due(work: UnitOfWork) -> bool:
    """Turn it on if the ledger has come to have two administrators. Returns whether it did."""
    if not access_of(work).is_due_dual_control:
        return False
    at, day = work.calendar.resolve(work.recorded_at)
    name = f"controls.set/{work.position + 1}"
    command = own_command(access.ControlsSet("on"), name, at, day, "", OWN_SOURCE)
    decide_own(work, command)
    return True


def keeps_an_administrator(
    work: UnitOfWork, command: Command[access.UserDisabled | access.RolesSet]
) -> None:
    change, people = command.proposal, access_of(work)
    if isinstance(change, access.RolesSet) and "admin" in change.roles:
        return
    admins = people.holders("admin")
    others = [id for id in admins if id != change.user and not people.users[id].halves]
    if change.user in admins and not others:
        raise BadRecord(
            "too-few-approvers",
            "{user} is the last administrator who can sign in",
            "first add another",
            field="roles" if isinstance(change, access.RolesSet) else "user",
            user=change.user,
        )


def password_is_the_users_own(work: UnitOfWork, command: Command[access.Invitation]) -> None:
    if command.proposal.key and access_of(work).has_dual_control:
        raise Refusal(
            "approval-required",
            "under dual control nobody but {user} may know their password",
            "an administrator must propose this with no password, and a second person approve it, "
            "so that each gets half of a one-time code",
            user=command.proposal.user,
        )


def filing_is_backed(work: UnitOfWork, command: Command[compliance.CtrFiled]) -> None:
    """Only the regulator's answer, or a second officer, may take a CTR off the list."""
    people = access_of(work)
    is_backed = command.proposal.acknowledged or command.sender in people.controls.trusted
    if people.has_dual_control and not (is_backed or command.proof):
        raise Refusal(
            "approval-required",
            "under dual control, a filing with no acknowledgement takes two people",
            "load the answer with <command ctr acknowledge>, "
            "or have one officer propose it<aside --user>",
        )


def early_erasure_is_allowed(work: UnitOfWork, command: Command[compliance.IdentityErased]) -> None:
    erased = command.proposal
    is_early = erased.override and (command.day or "") <= erased.kept_until
    if not (is_early and access_of(work).has_dual_control):
        return
    last_set, allowed = (
        max((event.position for event in work.history(stream(erased.patron))), default=0)
        for stream in (streams.identity, streams.erasure)
    )
    if allowed < last_set:
        raise Refusal(
            "approval-required",
            "the records of {patron} must be kept until {day}, so under dual control one officer "
            "must propose erasing them<aside --user>, and another <act approve> it",
            patron=erased.patron,
            day=erased.kept_until,
        )


def signers_are_two_people(work: UnitOfWork, command: Command[Event]) -> None:
    """The rules take one id in two spellings for two people."""
    ids = {id.strip() for id in signed_of(command.proposal).values()} - {""}
    if len(ids) > 1 and count_people(ids) < 2 and not command.proof:
        raise Refusal(
            "two-signers",
            "<field signed> names one person, as {spellings}",
            "name a second",
            field="signed",
            spellings=Joined(" and ", [*sorted(ids)]),
        )
