"""Handlers of users, tokens, controls and signatures, and the check that an act has its own."""

from contextlib import suppress
from typing import cast

from ledger.aggregates import act as acts
from ledger.aggregates.access import Access
from ledger.aggregates.act import Act
from ledger.aggregates.base import Aggregate
from ledger.aggregates.office import Property
from ledger.decisions.imports import parts_of
from ledger.decisions.restoring import as_restored
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, access, streams
from ledger.events.amendments import Amendment, RecordVoided
from ledger.events.base import OWN_SOURCE, record_key
from ledger.events.office import LedgerCreated
from ledger.events.taking_back import ImportRestored, ImportVoided, VoidUndone
from ledger.messages import Message
from ledger.records.commands import Command, Proposal
from ledger.signing.personal import Verb, is_signed_by, statement

MAY_NEED_PROOF = acts.PROVEN_UNDER_DUAL_CONTROL | {access.PasswordChanged}


def access_of(work: UnitOfWork) -> Access:
    return work.get(Access, streams.ACCESS)


def change_user(work: UnitOfWork, command: Command[access.UserEvent]) -> None:
    access_of(work).change_user(command)


def enrol(work: UnitOfWork, command: Command[access.UserEnrolled]) -> None:
    enrolled = command.proposal
    user = access_of(work).enabled(enrolled.user)
    text = statement(creation_of(work).origin, "enrol", user.id, user.keyed.position, enrolled.key)
    pairs = zip(user.halves, enrolled.signatures, strict=False)
    if not user.halves or sum(is_signed_by(*pair, text) for pair in pairs) < len(user.halves):
        raise Refusal(
            "bad-signature", "the one-time code of {user} did not sign this key", user=user.id
        )
    change_user(work, command)


def change_token(
    work: UnitOfWork, command: Command[access.TokenMade | access.TokenRevoked]
) -> None:
    """A token from before tokens were logged has a revocation and nothing else."""
    change = command.proposal
    stream = streams.token(change.sha256)
    if any(isinstance(e, type(change) | access.TokenRevoked) for e in work.history(stream)):
        raise BadRecord("already-exists", "the log has that of this token already")
    work.get(Aggregate, stream).record(change)


def set_controls(work: UnitOfWork, command: Command[access.ControlsSet]) -> None:
    access_of(work).set_controls(command)


def authorised(work: UnitOfWork, command: Command[Proposal]) -> Command[Proposal]:
    """The command to decide. One that claims a proof is replaced by what was really signed."""
    if command.proof:
        for stream in (streams.act(command.proof), streams.proposal(command.proof)):
            if due := work.get(Act, stream).due_after(work.position):
                return due
        raise Refusal(
            "bad-signature",
            "record {record} does not come straight after the last signature of act {act}, "
            "and a signature counts once",
            record=command.record,
            act=command.proof,
        )
    act, people = command.proposal, access_of(work)
    is_trusted = command.sender in people.controls.trusted and not isinstance(
        act, access.AccessEvent
    )
    if isinstance(act, access.PasswordChanged) or (people.has_dual_control and not is_trusted):
        if restored := as_restored(work, command):
            return restored
        how = Message("a user must sign it<aside --user>")
        if needs_two(work, act):
            how = Message("one user must propose it<aside --user>, and another <act approve> it")
        raise Refusal(
            "approval-required", "under dual control, stated names do not count: {how}", how=how
        )
    return command


def needs_two(work: UnitOfWork, act: Proposal) -> bool:
    return acts.takes_two(act, access_of(work).has_dual_control)


def require_may(work: UnitOfWork, user: str, act: Proposal) -> None:
    """The user must be enabled, and hold a role for the act."""
    roles = access_of(work).enabled(user).roles
    if not (isinstance(act, access.PasswordChanged) and act.user == user):
        acts.permission_for(act, _target(work, act)).require(roles, "this act")


def sign(work: UnitOfWork, command: Command[access.ActSigned | access.ActProposed]) -> None:
    signing = command.proposal
    act, is_proposal = acts.act_in(signing.content), isinstance(signing, access.ActProposed)
    require_may(work, signing.user, act)
    follows = signing.follows if isinstance(signing, access.ActProposed) else 0
    verb: Verb = "propose" if is_proposal else "sign"
    _require_signature(work, signing, verb, follows, signing.content)
    id = acts.signing_id(act.source, act.record, follows)
    if (command.source, command.record) != (OWN_SOURCE, id):
        raise Refusal("bad-signature", "this signature is not under the id of its act")
    if needs_two(work, act) and not is_proposal:
        raise Refusal("approval-required", "this act needs two people, and has one signature")
    stream = streams.proposal if is_proposal else streams.act
    work.start(Act, stream(work.position + 1)).record(signing)


def last_proposal(work: UnitOfWork, source: str, record: str) -> tuple[int, Event | None]:
    """The position of a record's last spent proposal, or 0, and what was signed after that.

    A proposal is spent once it is rejected, or its record is taken back.
    """
    follows = 0
    while signing := work.first_event(
        record_key(OWN_SOURCE, acts.signing_id(source, record, follows))
    ):
        decision = work.get(Act, signing.stream).decision
        is_rejected = isinstance(decision, access.ActRejected)
        if not (is_rejected or (decision and decision.position + 1 in work.taken_back)):
            break
        follows = signing.position
    return follows, signing


def approve(work: UnitOfWork, command: Command[access.ActApproved]) -> None:
    approval = command.proposal
    proposal = approvable(work, approval.proposal, approval.user)
    if bool(approval.half) != acts.gives_code(acts.act_in(proposal.content)):
        raise Refusal("bad-signature", "an approval adds half of a code only to an act with one")
    text = acts.approved_text(proposal.content, approval.half)
    _require_signature(work, approval, "approve", proposal.position, text)
    work.get(Act, proposal.stream).record(approval)


def reject(work: UnitOfWork, command: Command[access.ActRejected]) -> None:
    rejection = command.proposal
    proposal = waiting(work, rejection.proposal)
    if access_of(work).enabled(rejection.user).id != proposal.user:
        _require_may_decide(work, rejection.user, proposal)
    _require_signature(work, rejection, "reject", proposal.position, rejection.reason)
    work.get(Act, proposal.stream).record(rejection)


def waiting(work: UnitOfWork, position: int) -> access.ActProposed:
    act = work.get(Act, streams.proposal(position))
    if not isinstance(act.signing, access.ActProposed):
        raise Refusal(
            "unknown-reference",
            "there is no proposal {proposal}",
            "see <report approvals>",
            field="proposal",
            proposal=position,
        )
    if decision := act.decision:
        fate = "approved" if isinstance(decision, access.ActApproved) else "rejected"
        raise Refusal(
            "stale-proposal",
            "proposal {proposal} was {fate} by {user}, at position {position}",
            "there is nothing left to decide",
            field="proposal",
            proposal=position,
            fate=fate,
            user=decision.user,
            position=decision.position,
        )
    return act.signing


def approvable(work: UnitOfWork, position: int, user: str) -> access.ActProposed:
    """The proposal, if this user may approve it now. The rules have yet to judge its act."""
    proposal = waiting(work, position)
    act = acts.act_in(proposal.content)
    _require_may_decide(work, user, proposal)
    target = _target(work, act)
    if user == proposal.user:
        raise Refusal("own-act", "{user} proposed this, so another user must approve it", user=user)
    is_admin = "admin" in access_of(work).user(user).roles
    if isinstance(act, access.UserEvent) and act.user == user and not is_admin:
        raise Refusal("own-act", "this is about {user}, so another user must approve it", user=user)
    if target and acts.is_entered_by(target, user):
        raise Refusal(
            "own-act",
            "{user} entered record {record}, so another user must approve this",
            user=user,
            record=target.record,
        )
    if why := _staleness(work, proposal, act, target):
        raise Refusal(
            "stale-proposal",
            "{why} since proposal {proposal}",
            "<act reject> it, and propose it again",
            field="proposal",
            why=why,
            proposal=position,
        )
    return proposal


def _require_may_decide(work: UnitOfWork, user: str, proposal: access.ActProposed) -> None:
    act, people = acts.act_in(proposal.content), access_of(work)
    target = None
    # A proposal can still be rejected when its record has been taken back.
    with suppress(Refusal):
        target = _target(work, act)
    wanted = acts.permission_to_approve(act, target, proposal.user, people)
    wanted.require(people.enabled(user).roles, "this act")


def _staleness(
    work: UnitOfWork, proposal: access.ActProposed, act: Event, target: Event | None
) -> Message | None:
    proposer = access_of(work).user(proposal.user)
    if proposer.vouched_at > proposal.position:
        return Message("{user} has been disabled, or had a password reset,", user=proposer.id)
    if not acts.permission_for(act, target).is_held_by(proposer.roles):
        return Message("{user} has lost the role for it", user=proposer.id)
    if isinstance(act, ImportRestored):
        for newest in work.history(work.latest(streams.IMPORTS))[-1:]:
            if newest.position > proposal.position:
                return Message("a file has been imported, which may be its mended form,")
    if target and target.position > proposal.position:
        for cause in (c for c in work.taken_back.causes if c.position > proposal.position):
            return Message("records were taken back, at position {at},", at=cause.position)
    if target:
        for event in work.history(target.stream):
            amends = isinstance(event, Amendment) and event.target == target.position
            if amends and event.position > proposal.position:
                return Message(
                    "record {record} has been voided or corrected, by {amendment},",
                    record=target.record,
                    amendment=event.record,
                )
    return None


def _target(work: UnitOfWork, act: Proposal) -> Event | None:
    if isinstance(act, ImportVoided):
        return parts_of(work, act.import_id)[0]
    if isinstance(act, VoidUndone):
        return voided_record(work, act)
    return work.referenced(act.of) if isinstance(act, Amendment) else None


def voided_record(work: UnitOfWork, undoing: VoidUndone) -> Event:
    """It may name that record, or the void."""
    named = work.referenced(undoing.of)
    return next(work.between(named.target, named.target)) if type(named) is RecordVoided else named


def creation_of(work: UnitOfWork) -> LedgerCreated:
    return cast(LedgerCreated, work.get(Property, streams.PROPERTY).keys[0])


def _require_signature(
    work: UnitOfWork, signing: access.Signing, verb: Verb, proposal: int, content: str
) -> None:
    text = statement(creation_of(work).origin, verb, signing.user, proposal, content)
    if not is_signed_by(access_of(work).user(signing.user).keyed.key, signing.signature, text):
        raise Refusal(
            "bad-signature", "{user} did not sign this with their key in the log", user=signing.user
        )
