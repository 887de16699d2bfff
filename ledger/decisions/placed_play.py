"""Handlers of play that has a `Placement`, and of the ledger's own records that make way for it.

They do not ask why a place was chosen, only whether the play is lawful there. So `verify` runs
them, and the way of choosing can change without condemning history.
"""

from msgspec.structs import replace

from ledger.aggregates.opening import Opening
from ledger.aggregates.shoe import Shoe
from ledger.baccarat.wagers import house_rules
from ledger.decisions.openings import AtTable, shoe_holder
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, play, streams, tables
from ledger.events.amendments import GapFilled
from ledger.events.base import Placement, Ref, record_key
from ledger.events.holds import HoldReleased
from ledger.messages import Message
from ledger.records.commands import Command, Proposal, held_proposal


def placed_shoe(work: UnitOfWork, where: AtTable) -> Shoe:
    """The shoe that a record was placed in. The events go into that shoe's day."""
    stream = where.placed.shoe if where.placed else ""
    shoe = work.get(Shoe, stream)
    if shoe.is_blank or not stream.startswith(streams.prefix("shoe", where.table)):
        raise Refusal(
            "no-shoe", "table {table} has no shoe {stream}", table=where.table, stream=stream
        )
    if isinstance(where, Command) and where.placed and where.placed.released:
        _require_released(work, where)
    work.day = shoe.context.day
    return shoe


def _require_released(work: UnitOfWork, command: Command[Proposal]) -> None:
    held = work.hold_of(Ref(command.record, command.source))
    if held and _stated(held_proposal(held)) == _stated(command.proposal):
        for event in work.history(held.stream):
            if isinstance(event, HoldReleased) and event.target == held.position:
                return
    raise Refusal(
        "betting-closed", "no auditor has released this record {record}", record=command.record
    )


def _stated(proposal: Proposal) -> list[object]:
    """A record's own values. The patron of held cash can be corrected before it is released."""
    derived = proposal.derived if isinstance(proposal, Event) else ()
    others = "patron", "set_kind", *Event.__struct_fields__, *derived
    names = (name for name in proposal.__struct_fields__ if name not in others)
    return [type(proposal), *(getattr(proposal, name) for name in names)]


def require_baccarat(opening: Opening, table: str) -> Opening:
    if opening.rules is None:
        raise BadRecord(
            "not-baccarat",
            "table {table} is not open for baccarat, so it takes cash records only",
            "check <field table>, or the opener's <field game>",
            field="table",
            table=table,
        )
    return opening


def _attendance(work: UnitOfWork, command: Command[Proposal]) -> play.ShoeAttended:
    """The opening, staff and rules of a new shoe or round. The events go into that opening's day.

    With no opening, it keeps its own day, and has the staff and rules that the table last had.
    """
    stream = command.placed.opening if command.placed else None
    if stream is None:
        last = shoe_holder(work, command.table, command.at or "")
        work.day = command.day
        return play.ShoeAttended(
            play.NO_OPENING, last.dealer, last.supervisor, last.rules or house_rules()
        )
    opening = work.get(Opening, stream)
    if not (stream.startswith(streams.prefix("table", command.table)) and opening.opener):
        raise Refusal(
            "table-not-open",
            "table {table} has no opening {stream}",
            table=command.table,
            stream=stream,
        )
    work.day = require_baccarat(opening, command.table).day
    attended = opening.attendance(with_rules=True)
    if opening.is_live and not (command.placed and command.placed.late):
        return attended
    dealer, supervisor = opening.staff_at(command.at)
    return replace(
        attended, dealer=dealer, supervisor=supervisor, rules=opening.rules_at(command.at)
    )


def shuffle_placed(
    work: UnitOfWork, command: Command[play.ShoeShuffled], placed: Placement
) -> None:
    """Begin a shoe in any opening, or give an inferred shoe the shuffle that it lacked."""
    if not work.get(Shoe, placed.shoe).is_blank:
        placed_shoe(work, command).shuffle(command)
        return
    attended = _attendance(work, command)
    if placed.shoe != streams.shoe(command.table, work.day or "", command.proposal.shoe):
        raise Refusal(
            "no-shoe", "shoe {shoe} is not {stream}", shoe=command.proposal.shoe, stream=placed.shoe
        )
    shoe, holder = work.get(Shoe, placed.shoe), shoe_holder(work, command.table, command.at or "")
    shoe.shuffle(command)
    shoe.record(attended)
    if placed.opening not in (None, holder.id):
        work.get(Opening, placed.opening or "").record(tables.ShoeAdded(shoe.id))
    if placed.late:
        holder.record(tables.ShoeAdded(shoe.id))
        return
    if holder.shoe:
        old = work.get(Shoe, holder.shoe)
        old.require_finished(Message("a shuffle"))
        old.record(play.ShoeEnded())
    holder.record(tables.ShoeChanged(shoe.id))
    if holder.is_live and holder.rules and holder.id != placed.opening:
        work.day = holder.day
        shoe.record(holder.attendance(with_rules=True))


def place_round(work: UnitOfWork, command: Command[play.RoundPlaced]) -> None:
    shoe, number = placed_shoe(work, command), command.proposal.round
    round, attended = shoe.rounds.get(number), _attendance(work, command)
    gap = None
    if round and round.end == "abandoned" and not (gap := closers_gap(work, shoe, number)):
        raise Refusal(
            "card-not-due", "round {round} was lost in a reported gap", field="round", round=number
        )
    if round and round.player:
        work.day = round.context.day
    rules = None if attended.rules == shoe.context.rules else attended.rules
    shoe.place_round(
        play.RoundPlaced(number, attended.opening, attended.dealer, attended.supervisor, rules)
    )
    if gap:
        work.day = gap.day
        filled = GapFilled(Ref(gap.record, gap.source), "", {}, gap.position, gap.day or "")
        work.get(Opening, gap.stream).record(filled)


def closers_gap(work: UnitOfWork, shoe: Shoe, number: int) -> tables.GapReported | None:
    """The gap in which a round was abandoned, if that was only because its table closed."""
    cut = shoe.abandonment(shoe.rounds[number]).event
    closer = work.first_event(record_key(cut.source, cut.record))
    if not isinstance(closer, tables.TableClosed):
        return None
    following = (e for e in work.history(closer.stream) if e.position == closer.position + 1)
    return next((event for event in following if isinstance(event, tables.GapReported)), None)


def leave_round(work: UnitOfWork, command: Command[play.RoundLeft]) -> None:
    placed_shoe(work, command).leave_round(command)


def note_doubt(work: UnitOfWork, command: Command[play.ClockDoubted | play.CardUnread]) -> None:
    placed_shoe(work, command).record(command.proposal)
