"""Handlers that hold a record which the rules refuse, and that end or correct such a hold."""

from collections.abc import Callable

from msgspec.structs import replace

from ledger.aggregates.amounts import amounts_in, record_amendment, require_correctable
from ledger.aggregates.base import Aggregate
from ledger.aggregates.marker import Marker
from ledger.aggregates.program import Program
from ledger.decisions.openings import take_day_of_opening
from ledger.decisions.placed_play import placed_shoe
from ledger.decisions.play import record_marked_commission
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import UNLAWFUL_DEAL, BadRecord, Refusal
from ledger.events import Event, play, streams
from ledger.events.amendments import RecordCorrected, filed_day, subject
from ledger.events.base import OWN_SOURCE, Ref, hold_id, record_key
from ledger.events.fields import marker_of, patron_of, round_of
from ledger.events.holds import HoldEnded, HoldReplaced, RecordHeld
from ledger.events.money_kinds import MoneyEvent, kind_of
from ledger.events.programs import RollingMoved
from ledger.messages import Message
from ledger.records.commands import Command, Deal, Proposal, held_command

Decide = Callable[[UnitOfWork, Command[Proposal]], Event]
_FATES = {
    "hold.released.1": "released",
    "hold.dismissed.1": "dismissed",
    "hold.replaced.1": "replaced by a mended one",
}


def hold(work: UnitOfWork, command: Command[RecordHeld], decide: Decide) -> None:
    """Judge the record again: only what the rules refuse, with the code stated, can be held."""
    held = command.proposal
    envelope = replace(held, at=command.at, day=command.day, clock_day=None, by=command.by)
    refused = replace(
        held_command(envelope),
        table=command.table,
        sender=command.sender,
        fingerprint=command.fingerprint,
        placed=command.placed,
    )
    if (command.source, command.record) != (OWN_SOURCE, hold_id(held.of.source, held.of.id)):
        raise BadRecord("not-sendable", "this hold is not under the id of its record")
    _require_refused(work, refused, held.code, decide)
    work.command, work.first_position, work.day = command, work.position + 1, command.day
    held = _with_its_cash(work, held, refused.proposal)
    if command.placed and (number := round_concerned(work, refused.proposal)):
        shoe = placed_shoe(work, command)
        shoe.hold(replace(held, round=number), refused.proposal)
        record_marked_commission(work, shoe, even_if_paid=True)
        return
    is_row = isinstance(refused.proposal, play.HandImported)
    if command.table and command.at and not is_row:
        take_day_of_opening(work, command)
    name = streams.misdraw if is_row and held.code in UNLAWFUL_DEAL else streams.held
    work.start(Aggregate, name(command.table, work.position + 1)).record(replace(held, round=0))


def _require_refused(
    work: UnitOfWork, command: Command[Proposal], code: str, decide: Decide
) -> None:
    start = len(work.events)
    try:
        decide(work, command)
    except Refusal as refusal:
        if refusal.code == code:
            return
        verdict = Message(
            "refuse record {record} as {given}, and not as {stated}",
            record=command.record,
            given=refusal.code,
            stated=code,
        )
    else:
        work.undo(start)
        verdict = Message("accept record {record}", record=command.record)
    raise BadRecord("not-sendable", "it cannot be held, since the rules {verdict}", verdict=verdict)


def _with_its_cash(work: UnitOfWork, held: RecordHeld, refused: Proposal) -> RecordHeld:
    """Add the patron, and the currency that changed hands whatever the rules say."""
    patron = None
    if isinstance(refused, Event):
        patron = patron_of(refused)
        if number := marker_of(refused):
            patron = patron or work.get(Marker, streams.marker(number)).patron
        elif isinstance(refused, RollingMoved):
            terms = work.get(Program, streams.program(refused.program)).terms
            patron = patron or (terms.patron if terms else None)
    held = replace(held, amount=0, chips=None, kind=None, at_cage=False, patron=patron)
    if isinstance(refused, MoneyEvent) and (kind := kind_of(refused)).reported_as:
        at_cage = kind.place == "cage"
        return replace(held, amount=refused.amount, kind=kind.reported_as, at_cage=at_cage)
    return held


def bet_concerned(work: UnitOfWork, proposal: Proposal) -> play.BetPlaced | RecordHeld | None:
    """The bet that a cancellation or a payout names, be it placed or held in a round."""
    if not isinstance(proposal, play.BetCancelled | play.PayoutStated):
        return None
    named = work.first_event(record_key(proposal.of.source, proposal.of.id))
    named = named or work.hold_of(proposal.of)
    return named if isinstance(named, play.BetPlaced | RecordHeld) and named.round else None


def round_concerned(work: UnitOfWork, proposal: Proposal) -> int:
    """The number of the round that a table's record is about, or 0."""
    return round_named_by(bet_concerned(work, proposal) or proposal)


def round_named_by(proposal: Proposal) -> int:
    """The number in its own field `round`, or 0 if it has none."""
    return proposal.round if isinstance(proposal, Deal) else round_of(proposal) or 0


def ending_of(work: UnitOfWork, held: RecordHeld) -> HoldEnded | None:
    for event in work.history(held.stream):
        if isinstance(event, HoldEnded) and event.target == held.position:
            return event
    return None


def _standing(work: UnitOfWork, of: Ref) -> RecordHeld:
    if (held := work.hold_of(of)) is None:
        raise Refusal(
            "unknown-reference",
            "record {record} is not held",
            "<report exceptions> lists those that are",
            field="of",
            record=of,
        )
    if ended := ending_of(work, held):
        raise Refusal(
            "already-voided",
            "record {record} was {fate}, at position {position}",
            field="of",
            record=of,
            fate=_FATES[ended.type],
            position=ended.position,
        )
    return held


def end_hold(work: UnitOfWork, command: Command[HoldEnded]) -> None:
    held = _standing(work, command.proposal.of)
    record_amendment(work.get(Aggregate, held.stream), command, held, round=held.round)


def replace_hold(work: UnitOfWork, command: Command[HoldReplaced]) -> None:
    """It needs no signer, since it only follows a record that the rules have accepted."""
    held = _standing(work, command.proposal.of)
    if (mended := work.first_event(record_key(held.of.source, held.of.id))) is None:
        raise Refusal("unknown-reference", "no record has taken the id {record}", record=held.of)
    _require_same_cash(work, held, mended)
    work.day, filed = held.day, filed_day(held) or ""
    work.get(Aggregate, held.stream).record(
        replace(command.proposal, target=held.position, filed_day=filed, round=held.round)
    )


def _require_same_cash(work: UnitOfWork, held: RecordHeld, mended: Event) -> None:
    """One person's import must not take cash out of a box or a CTR, which takes two people."""
    was, now = as_it_stands(work, held), _with_its_cash(work, held, mended)
    is_same_kind = (was.kind, was.at_cage) == (now.kind, now.at_cage)
    is_kept = now.amount >= was.amount and was.patron in (None, now.patron) and is_same_kind
    if held.amount and not (
        is_kept and (mended.own_day, mended.table) == (held.own_day, held.table)
    ):
        raise Refusal(
            "id-reused",
            "record {record} is held, and this one would lower or move its cash",
            "have it dismissed, and then import this again",
            field="id",
            record=held.of,
        )


def as_it_stands(work: UnitOfWork, held: RecordHeld) -> RecordHeld:
    """A hold with the patron that corrections have given it."""
    story = (event for event in work.history(held.stream) if subject(event) == held.position)
    return replace(held, patron=amounts_in(story)[0].patron)


def correct_hold(work: UnitOfWork, command: Command[RecordCorrected]) -> None:
    """Held cash can be given its patron, so that a CTR need not wait for the release."""
    fix, held = command.proposal, _standing(work, command.proposal.of)
    require_correctable(fix, held)
    record_amendment(work.get(Aggregate, held.stream), command, held, round=held.round)
