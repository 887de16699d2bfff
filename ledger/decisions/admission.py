"""The way in for a new command: drop it if it is a duplicate, run the guards, then the rules.

`admit` refuses what the rules refuse. `admit_or_hold` first has `recovery` make way for it, and
then holds it.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from ledger.aggregates.shoe import Shoe
from ledger.decisions import recovery
from ledger.decisions.guards import GUARDS, require_short
from ledger.decisions.handlers import decide, decide_own
from ledger.decisions.holds import as_it_stands, bet_concerned, ending_of
from ledger.decisions.restoring import record_again
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import play, tables
from ledger.events.base import OWN_SOURCE, Placement, Ref, hold_id, hold_key, record_key
from ledger.events.holds import HoldEnded, HoldReleased, HoldReplaced, RecordHeld
from ledger.events.taking_back import ImportRestored, ImportVoided, VoidUndone
from ledger.messages import ByInterface, Message
from ledger.records.commands import MAX_ID, Command, Proposal, held_command, stated_json

# These are about who sends a record, and not about what happened at a table.
_NEVER_HELD = ("approval-required", "missing-role", "bad-signature")
SENT_ALONE = frozenset((ImportVoided, ImportRestored, VoidUndone))
"""They change which records the ledger holds, so no other may follow one in its request."""


class Admitted(NamedTuple):
    """What became of a request's records. The rest were duplicates."""

    accepted: int
    held: list[Refusal]
    """Each with its `index`."""


def admit(
    work: UnitOfWork, command: Command[Proposal], key: bytes, as_if_signed: bool = False
) -> bool:
    """Decide a command whose `key` has been looked up. Returns False if it is a duplicate."""
    if not _is_new(work, command, key):
        return False
    start = len(work.events)
    first = work.known[key] = decide(work, command, as_if_signed)
    if type(first) is HoldReleased:
        try:
            _enter_released(work, first)
        except Refusal as refusal:
            undo(work, start)
            place = Message("the rules still refuse record {record}", record=first.of)
            raise refusal.within(place).about("of") from None
    elif type(first) is ImportRestored:
        try:
            record_again(work, first, partial(_admit_restored, work), partial(decide_own, work))
        except Refusal:
            undo(work, start)
            raise
    return True


def _admit_restored(
    work: UnitOfWork, command: Command[Proposal], may_hold: bool, file: str, line: int
) -> bool | Refusal:
    key = record_key(command.source, command.record)
    return admit_or_hold(work, command, key, file, line) if may_hold else admit(work, command, key)


def admit_or_hold(
    work: UnitOfWork, command: Command[Proposal], key: bytes, file: str = "", line: int = 0
) -> bool | Refusal:
    """Like `admit`, but what the rules refuse is held, and its refusal is returned."""
    if isinstance(command.proposal, HoldEnded) or type(command.proposal) in SENT_ALONE:
        return admit(work, command, key)
    if not _is_new(work, command, key):
        return False
    command, refusal = _decide_in_its_place(work, command, key)
    if refusal is None:
        return True
    if refusal.code in _NEVER_HELD:
        raise refusal
    of, content = Ref(command.record, command.source), stated_json(command.proposal)
    held = RecordHeld(0, None, of, content, refusal.code, refusal.rule, file=file, line=line)
    holding = replace(command, proposal=held, record=hold_id(of.source, of.id), source=OWN_SOURCE)
    work.known[hold_key(key)] = decide(work, holding)
    return refusal


def admit_all(
    work: UnitOfWork,
    commands: Sequence[Command[Proposal]],
    keys: Sequence[bytes],
    *,
    hold: bool = False,
) -> Admitted:
    """Admit every command or none. With `hold`, those that the rules refuse are held."""
    start, accepted, held = len(work.events), 0, []
    for index, (command, key) in enumerate(zip(commands, keys, strict=True)):
        try:
            if index + 1 < len(commands) and type(command.proposal) in SENT_ALONE:
                raise BadRecord("not-sendable", "other records follow it", "send it by itself")
            outcome = admit_or_hold(work, command, key) if hold else admit(work, command, key)
        except Refusal as refusal:
            undo(work, start)
            refusal.index = index
            raise
        if isinstance(outcome, Refusal):
            outcome.index = index
            held.append(outcome)
        else:
            accepted += outcome
    return Admitted(accepted, held)


def _run_guards(work: UnitOfWork, command: Command[Proposal]) -> None:
    require_short("id", command.record, MAX_ID)
    for guard in GUARDS.get(type(command.proposal), ()):
        guard(work, command)


def _is_new(work: UnitOfWork, command: Command[Proposal], key: bytes) -> bool:
    earlier = work.known.get(key) or work.known.get(hold_key(key))
    if earlier is None:
        _run_guards(work, command)
    elif earlier.fingerprint != command.fingerprint:
        remedy = Message(
            ByInterface(
                command="if that one is wrong, mend it with <act correct>",
                page="if that one is wrong, correct it",
            )
        )
        if isinstance(earlier, RecordHeld):
            remedy = Message(
                "that one was held, and is for an auditor to <act release> or <act dismiss>"
            )
        raise Refusal(
            "id-reused",
            "id {id} belongs to a record with other values (event {position})",
            "{remedy}; give this one a new id only if it is another transaction",
            field="id",
            id=command.record,
            position=earlier.position,
            remedy=remedy,
        )
    return earlier is None


def undo(work: UnitOfWork, start: int) -> None:
    """Take back what was admitted after the first `start` pending events."""
    for event in work.events[start:]:
        work.known.pop(record_key(event.source, event.record), None)
    work.undo(start)


def _decide_in_its_place(
    work: UnitOfWork, command: Command[Proposal], key: bytes
) -> tuple[Command[Proposal], Refusal | None]:
    """Returns the command as it was placed and, if the rules refuse it there, their refusal."""
    if recovery.follows_on(work, command):
        try:
            work.known[key] = decide(work, command)
        except Refusal:
            pass
        else:
            if type(command.proposal) is tables.StaffChanged:
                recovery.restaff(work, command)
            return command, None
    start = len(work.events)
    try:
        command, doubt = recovery.make_way(work, command)
    except Refusal:
        # It has no place, as at a table that deals another game. The rules will say so.
        undo(work, start)
        doubt = None
    try:
        work.known[key] = decide(work, command)
    except Refusal as refusal:
        return command, refusal
    if doubt and command.placed:
        recovery.doubt_clock(work, command, command.placed.shoe, doubt)
    return command, None


def _enter_released(work: UnitOfWork, release: HoldReleased) -> None:
    """Record what was held, under its own id. It may join a round that is over."""
    held = work.hold_of(release.of)
    if held is None:
        raise Refusal(
            "unknown-reference", "record {record} is not held", field="of", record=release.of
        )
    command, key = _as_corrected(work, held), record_key(held.of.source, held.of.id)
    stream = (bet_concerned(work, command.proposal) or held).stream
    if not stream.startswith("shoe/"):
        if refusal := _decide_in_its_place(work, command, key)[1]:
            raise refusal
        return
    work.known[key] = decide(work, replace(command, placed=Placement(stream, released=True)))
    if isinstance(command.proposal, play.BetPlaced):
        _enter_its_payouts(work, held)


def _as_corrected(work: UnitOfWork, held: RecordHeld) -> Command[Proposal]:
    command, patron = held_command(held), as_it_stands(work, held).patron
    if patron != held.patron and "patron" in command.proposal.__struct_fields__:
        return replace(command, proposal=replace(command.proposal, patron=patron))
    return command


def _enter_its_payouts(work: UnitOfWork, bet: RecordHeld) -> None:
    """A payout that was held only because its bet was needs no release of its own."""
    for hold in work.get(Shoe, bet.stream).rounds[bet.round].open_holds():
        payout = hold.proposal
        if isinstance(payout, play.PayoutStated) and payout.of == bet.of:
            with suppress(Refusal):
                replace_held(work, held_command(hold.event), hold.event)


def replace_held(
    work: UnitOfWork, command: Command[Proposal], held: RecordHeld, *, may_place: bool = False
) -> None:
    """Decide a record that has the id of a held one. If the rules accept it, the hold ends."""
    _run_guards(work, command)
    key, start = record_key(command.source, command.record), len(work.events)
    try:
        if not may_place:
            work.known[key] = decide(work, command)
        elif refusal := _decide_in_its_place(work, command, key)[1]:
            raise refusal
        if ending_of(work, held) is None:
            recovery.issue(work, command, HoldReplaced(held.of, "", {}))
    except Refusal:
        undo(work, start)
        raise
