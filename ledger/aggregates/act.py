"""An act that users sign: its content, its signatures, and who may give them."""

from collections.abc import Iterable
from hashlib import sha256
from typing import TypeGuard

from msgspec.structs import replace

from ledger.acts import ACTS
from ledger.acts.declaration import Signing
from ledger.aggregates.access import Access
from ledger.aggregates.base import Aggregate
from ledger.errors import BadRecord
from ledger.events import (
    Event,
    access,
    cage,
    cash,
    compliance,
    decode,
    encode,
    holds,
    play,
    programs,
)
from ledger.events.amendments import Amendment, RecordCorrected, RecordVoided
from ledger.events.base import Ref, record_key
from ledger.events.money_kinds import kind_of
from ledger.policy import Permission
from ledger.records.commands import Command, Proposal, held_proposal


def _events(*ways: Signing) -> tuple[type[Event], ...]:
    """The events of the acts that are signed in one of these ways."""
    return tuple(dict.fromkeys(k.act.event for k in ACTS.values() if k.act.signing in ways))


# `verify` judges history by these, so no act is ever taken out of one.
PAPERWORK = _events(Signing.PAPERWORK)
ALWAYS_TWO = _events(Signing.ALWAYS_TWO)
SENT_BY_TABLES = _events(Signing.TWO_UNLESS_BY_TABLE)
SIGNED_BY_USERS = _events(Signing.ALWAYS_TWO, Signing.ONE_NAMED)
"""The acts whose `signed` names the users who signed, and is not part of what they sign."""
TWO_UNDER_DUAL_CONTROL = *ALWAYS_TWO, *SENT_BY_TABLES, *_events(Signing.TWO_UNDER_DUAL_CONTROL)
PROVEN_UNDER_DUAL_CONTROL = frozenset(
    (*SIGNED_BY_USERS, *_events(Signing.TWO_UNDER_DUAL_CONTROL, Signing.ONE_PROVEN))
)
PERMISSIONS: dict[type[Proposal], Permission] = {
    kind.act.event: kind.act.permission
    for kind in ACTS.values()
    if kind.act.signing is not Signing.NONE
}
_VOIDED_BY_COMPLIANCE = (
    *(compliance.PatronLinked, compliance.CtrFiled),
    *(compliance.AmendmentOrdered, compliance.BatchWritten, compliance.BatchSent),
    *(compliance.PatronsDistinguished, compliance.PartyNamed),
)
# Compliance can answer these when they are held, since auditors may not be able to read them.
_UNSEEN = (
    Amendment,
    *_VOIDED_BY_COMPLIANCE,
    compliance.ThresholdsSet,
    compliance.FilerSet,
    cash.CageCash,
)


def permission_for(act: Proposal, target: Event | None) -> Permission:
    """What it takes to sign or propose an act. `target` is what it amends."""
    if type(act) not in PERMISSIONS:
        raise BadRecord("not-sendable", "play is not signed by users", "import it, or post it")
    is_held = isinstance(target, holds.RecordHeld) and isinstance(held_proposal(target), _UNSEEN)
    if is_held or isinstance(target, _VOIDED_BY_COMPLIANCE):
        return Permission.MEND_COMPLIANCE
    # Auditors cannot read this cash, so nobody else could mend it.
    is_unseen = isinstance(target, cash.CageCash) and not target.is_accounting
    if is_unseen and isinstance(act, RecordVoided | RecordCorrected):
        return Permission.MEND_COMPLIANCE
    if isinstance(act, RecordCorrected) and act.is_only_of_patron and is_unnamed_cash(target):
        return Permission.MEND_COMPLIANCE
    return PERMISSIONS[type(act)]


def is_unnamed_cash(event: Event | None) -> bool:
    """Whether it was recorded with no patron, and can call for a CTR."""
    if isinstance(event, cash.CageCash):
        return event.patron is None
    if isinstance(event, cash.BoughtIn | play.BetPlaced | holds.RecordHeld):
        return event.patron is None and bool(kind_of(event).reported_as)
    return False


def permission_to_approve(
    act: Proposal, target: Event | None, proposer: str, people: Access
) -> Permission:
    """That of the act, or one that another role has too, to check its work or stand in for it."""
    if isinstance(act, cash.CageCash) and not act.is_accounting:
        return Permission.APPROVE_CASH
    if isinstance(act, cage.BalanceBroughtForward | programs.ProgramSettled):
        return Permission.AUDIT
    if isinstance(act, PAPERWORK):
        return Permission.APPROVE_PAPERWORK
    if gives_second_admin(act, proposer, people):
        return Permission.APPROVE_ADMINISTRATOR
    return permission_for(act, target)


def gives_second_admin(act: Proposal, proposer: str, people: Access) -> bool:
    """Whether it only makes or restores an administrator, and no third one could approve that."""
    if not isinstance(act, access.UserEvent) or act.user == proposer:
        return False
    if set(people.holders("admin")) - {proposer, act.user}:
        return False
    had = set(people.users[act.user].grants) if act.user in people.users else set()
    if isinstance(act, access.UserAdded | access.RolesSet):
        return had ^ set(act.roles) == {"admin"} and "admin" in act.roles
    return isinstance(act, access.UserEnabled | access.PasswordReset) and "admin" in had


def takes_two(act: Proposal, dual_control: bool) -> bool:
    return isinstance(act, TWO_UNDER_DUAL_CONTROL if dual_control else ALWAYS_TWO)


def sender_of(user: str) -> str:
    return f"user:{user}"


def is_entered_by(event: Event, user: str) -> bool:
    """Whether the user signed or imported its record, or is named as its `by`."""
    return event.sender == sender_of(user) or (event.by or "").lower() == user.lower()


def content_of(command: Command[Proposal]) -> str:
    """All that a command states, as the JSON of its first event."""
    envelope = ("at", "day", "by", "table", "record", "source", "fingerprint")
    stated = replace(command.proposal, **{name: getattr(command, name) for name in envelope})
    return encode(stated).decode()


def act_in(content: str) -> Event:
    """The first event that `content_of` wrote."""
    return decode(content.encode())


def signing_id(source: str, record: str, follows: int = 0) -> str:
    """The id of the record that signs or proposes an act. So no signature can be entered twice."""
    id = "act/" + sha256(record_key(source, record)).hexdigest()[:32]
    return f"{id}/{follows}" if follows else id


def gives_code(act: Proposal) -> TypeGuard[access.Invitation]:
    """Whether the act gives a user a one-time code, to which its approver must add a half."""
    return isinstance(act, access.Invitation) and bool(act.halves)


def approved_text(content: str, half: str) -> str:
    """What an approver signs."""
    return f"{content}\n{half}" if half else content


def signed_command(
    content: str, user: str, approver: str | None, proof: int, half: str = ""
) -> Command[Event]:
    """The command that carries out what was signed. `half` is that of `ActApproved`."""
    act = act_in(content)
    if half and isinstance(act, access.Invitation):
        act = replace(act, halves=(*act.halves, half))
    if isinstance(act, SIGNED_BY_USERS):
        two = {"approver": approver, "proposer": user}
        act = replace(act, signed=two if approver else {"auditor": user})
    envelope = act.at, act.day, act.by, act.table, act.record, act.source
    return Command(act, *envelope, sender_of(user), act.fingerprint, proof)


def waiting_in(events: Iterable[Event]) -> list[access.ActProposed]:
    """The proposals that are not decided, among whole streams of proposals."""
    last = {event.stream: event for event in events}
    return [event for event in last.values() if isinstance(event, access.ActProposed)]


def amending(events: Iterable[Event], record: Ref) -> list[access.ActProposed]:
    """Those of `waiting_in` that would void, correct, release or dismiss a record."""
    acts = ((proposal, act_in(proposal.content)) for proposal in waiting_in(events))
    return [proposal for proposal, act in acts if isinstance(act, Amendment) and act.of == record]


class Act(Aggregate):
    """A signed act; or a proposal, and its approval or rejection."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.signing: access.ActSigned | access.ActProposed | None = None
        self.decision: access.ActApproved | access.ActRejected | None = None

    def apply(self, event: Event) -> None:
        if isinstance(event, access.ActSigned | access.ActProposed):
            self.signing = event
        elif isinstance(event, access.ActApproved | access.ActRejected):
            self.decision = event

    def due_after(self, position: int) -> Command[Event] | None:
        """The act's command, if the event at this position is the last signature that it needs."""
        signing, last = self.signing, self.decision or self.signing
        is_whole = isinstance(last, access.ActSigned | access.ActApproved)
        if not (signing and last and is_whole and last.position == position):
            return None
        approver, half = (last.user, last.half) if type(last) is access.ActApproved else (None, "")
        return signed_command(signing.content, signing.user, approver, signing.position, half)
