"""Keeps a table going: makes way for a record that cannot simply follow on, and finds its place.

What the table failed to send is recorded as missing, by the ledger's own records. The rules judge
those like any others. `verify` never runs this module.
"""

from datetime import timedelta
from itertools import count
from typing import NamedTuple, get_args

from msgspec.structs import replace

from ledger.aggregates.opening import Opening
from ledger.aggregates.shoe import Shoe
from ledger.decisions.handlers import decide_own
from ledger.decisions.holds import bet_concerned, round_named_by
from ledger.decisions.openings import latest_opening, opening_at, opening_before, shoe_holder
from ledger.decisions.placed_play import closers_gap
from ledger.decisions.placement import (
    Whereabouts,
    closers_doubt,
    is_ahead_of_ledger,
    is_spent,
    is_well_before,
)
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.events import Event, play, streams, tables
from ledger.events.base import Placement
from ledger.parsing.legible import Legible
from ledger.records.commands import Command, Deal, Proposal, own_command
from ledger.values.days import elapsed

_OfARound = play.BetPlaced | play.CardDealt | Deal | play.IrregularityRuled
_OF_A_ROUND = frozenset(get_args(_OfARound))
_OF_A_SHOE = frozenset((play.CardsBurned, play.CutCardShown, play.ShoeEnded))
_TIMED = _OF_A_ROUND | _OF_A_SHOE | {play.ShoeShuffled}
_DECKS_IF_UNKNOWN = 8
_MOST_ROUNDS_AHEAD = 10
_SHORTEST_OPENING = timedelta(hours=1)


class Placed(NamedTuple):
    command: Command[Proposal]
    doubt: str | None = None
    """Why its time cannot be right."""


def follows_on(work: UnitOfWork, command: Command[Proposal]) -> bool:
    """Whether the rules alone can take a record: if they accept it, it is in its right place."""
    kind, at = type(command.proposal), command.at or ""
    if kind not in _TIMED:
        return kind is not tables.TableClosed
    opening = latest_opening(work, command.table)
    if not opening.is_live or at < opening.opened_at:
        return False
    if opening.shoe is None:
        return opening.shoe_before is None and not is_ahead_of_ledger(work, at)
    shoe = work.get(Shoe, opening.shoe)
    if is_ahead_of_ledger(work, at) and not (shoe.clock_doubted and kind is not play.ShoeShuffled):
        return False
    if kind not in _OF_A_ROUND:
        return at >= shoe.latest_at and not shoe.lacks_shuffle
    round = shoe.round
    proposal: _OfARound = command.proposal  # type: ignore[assignment]  # a cast would cost a call
    skips = proposal.round > (round.number if round else 0) + 1
    if skips or (round and round.end and is_spent(shoe)):
        return False
    return not is_well_before(at, shoe.latest_at)


def make_way(work: UnitOfWork, command: Command[Proposal]) -> Placed:
    """Record what must come first, and give the command its place. The rules may still refuse."""
    proposal = command.proposal
    if type(proposal) in _OF_A_ROUND or type(proposal) is play.RoundVoided:
        return _in_a_round(work, command)
    if type(proposal) in _OF_A_SHOE:
        return _in_a_shoe(work, command)
    if isinstance(proposal, play.ShoeShuffled):
        return _new_shoe(work, command, proposal.shoe)
    if isinstance(proposal, play.BetCancelled | play.PayoutStated):
        return Placed(_beside_its_bet(work, command))
    if isinstance(proposal, tables.TableOpened):
        _before_opener(work, command, proposal)
    elif isinstance(proposal, tables.TableClosed):
        _before_closer(work, command)
    return Placed(command)


def doubt_clock(work: UnitOfWork, cause: Command[Proposal], stream: str, reason: str) -> None:
    """Record that the table's clock seems wrong, unless the shoe already has such a record."""
    if work.get(Shoe, stream).clock_doubted is None:
        issue(work, cause, play.ClockDoubted(reason), Placement(stream))


def issue(
    work: UnitOfWork, cause: Command[Proposal], values: Event, placed: Placement | None = None
) -> Event:
    """Decide one of the ledger's own records, at the table and time of its cause."""
    name = f"{values.type.rpartition('.')[0]}/{work.position + 1}"
    command = own_command(values, name, cause.at, cause.day, cause.table, cause.sender)
    return decide_own(work, replace(command, placed=placed))


def _in_a_round(work: UnitOfWork, command: Command[Proposal]) -> Placed:
    where, number = Whereabouts(work, command), round_named_by(command.proposal)
    shoe, doubt = where.shoe_of_round(number), None
    if shoe is None:
        shoe, doubt = _infer_shoe(work, command, where)
        where = Whereabouts(work, command)
    if shoe is None:
        return Placed(command)
    round, is_late = shoe.rounds.get(number), where.is_late_round(shoe, number)
    opening = where.opening(shoe, number, is_late=is_late)
    doubt = doubt or where.doubt(shoe, opening, is_late=is_late)
    if round is None:
        _leave_rounds(work, command, shoe, before=number)
    if round is None or _needs_placing(work, shoe, number, opening):
        is_overdue = is_late or (opening is not None and not opening.is_live)
        placed = Placement(shoe.id, opening.id if opening else None, is_overdue)
        issue(work, command, play.RoundPlaced(number), placed)
    return Placed(replace(command, placed=Placement(shoe.id)), doubt)


def _needs_placing(work: UnitOfWork, shoe: Shoe, number: int, opening: Opening | None) -> bool:
    """Whether an opener or a closer came in the middle of a round that was dealt before it."""
    round = shoe.rounds[number]
    if round.end == "abandoned":
        return closers_gap(work, shoe, number) is not None
    opener = opening.opener if opening else None
    has_moved = opener is not None and opener.position != round.context.opening
    return has_moved and not (round.player or round.end)


def _in_a_shoe(work: UnitOfWork, command: Command[Proposal]) -> Placed:
    where = Whereabouts(work, command)
    shoe, doubt = where.shoe_of(command.proposal), None
    if shoe is None and isinstance(command.proposal, play.CardsBurned):
        shoe, doubt = _infer_shoe(work, command, where)
    elif shoe:
        doubt = where.doubt(shoe, None, is_late=shoe is not where.last)
    if shoe is None:
        return Placed(command)
    if isinstance(command.proposal, play.ShoeEnded):
        _leave_rounds(work, command, shoe)
    return Placed(replace(command, placed=Placement(shoe.id)), doubt)


def _new_shoe(work: UnitOfWork, command: Command[Proposal], name: str | None) -> Placed:
    """Place a shuffle. With no name, it is one that the ledger infers, and it gets a free one."""
    where = Whereabouts(work, command)
    if name and (inferred := where.shoe_lacking_shuffle()):
        return Placed(replace(command, placed=Placement(inferred.id)))
    is_late = where.is_late_shoe()
    opening = where.opening(where.last, None, is_late=is_late)
    day = (opening.day if opening else command.day) or ""
    names = [name] if name else (f"inferred-{number}" for number in count(1))
    stream = next(
        stream
        for stream in (streams.shoe(command.table, day, label) for label in names)
        if name or work.get(Shoe, stream).is_blank
    )
    if not work.get(Shoe, stream).is_blank:
        # The name is taken, which the rules will say.
        return Placed(replace(command, placed=Placement(stream, opening.id if opening else None)))
    doubt = where.doubt(where.last, opening, is_late=is_late)
    if where.last and not is_late:
        _leave_rounds(work, command, where.last)
    placed = Placement(stream, opening.id if opening else None, is_late)
    return Placed(replace(command, placed=placed), doubt)


def _infer_shoe(
    work: UnitOfWork, cause: Command[Proposal], where: Whereabouts
) -> tuple[Shoe | None, str | None]:
    """Begin a shoe for play whose shuffle was lost. Also gives any doubt about the play's time."""
    if where.holder.is_blank:
        # No opener, shuffle or staff says that such a table exists.
        return None, None
    shuffle, doubt = _new_shoe(work, cause, None)
    name = streams.label_of(shuffle.placed.shoe if shuffle.placed else "")
    decks = (where.last and where.last.decks) or _DECKS_IF_UNKNOWN
    event = issue(work, cause, play.ShoeShuffled(name, decks, inferred=True), shuffle.placed)
    return work.get(Shoe, event.stream), doubt


def _leave_rounds(
    work: UnitOfWork, cause: Command[Proposal], shoe: Shoe, before: int | None = None
) -> None:
    """Give up waiting for the rounds in play, but for later ones that began after the cause."""
    for round in list(shoe.rounds.values()):
        is_later = before and round.number > before and (round.first.at or "") >= (cause.at or "")
        if round.is_in_play and not is_later:
            issue(work, cause, play.RoundLeft(round.number), Placement(shoe.id))


def _beside_its_bet(work: UnitOfWork, command: Command[Proposal]) -> Command[Proposal]:
    bet = bet_concerned(work, command.proposal)
    if bet is None or not bet.stream.startswith(streams.prefix("shoe", command.table)):
        return command
    round = work.get(Shoe, bet.stream).rounds[bet.round]
    if isinstance(command.proposal, play.PayoutStated) and round.is_in_play:
        # A table pays when it has finished dealing.
        issue(work, command, play.RoundLeft(round.number), Placement(bet.stream))
    return replace(command, placed=Placement(bet.stream))


def _before_opener(work: UnitOfWork, command: Command[Proposal], new: tables.TableOpened) -> None:
    """An opener ends the table's latest opening, unless it only says again what opened that."""
    at, old = command.at or "", latest_opening(work, command.table)
    if not (old.opener and old.opened_at < at and old.spans(at)):
        return
    is_same_shift = (new.for_day or command.day, new.shift) == (old.day, old.opener.shift)
    is_soon = elapsed(old.opened_at, at) < _SHORTEST_OPENING
    if not (is_same_shift and (new.shift or (is_soon and new.amount == old.opener.amount))):
        issue(work, command, tables.OpeningSuperseded())


def _before_closer(work: UnitOfWork, command: Command[Proposal]) -> None:
    opening = opening_at(work, command.table, command.at or "")
    if not opening.is_live:
        return
    if stream := opening.shoe or opening.shoe_before:
        shoe = work.get(Shoe, stream)
        _leave_rounds(work, command, shoe)
        if doubt := closers_doubt(command.at or "", opening, shoe):
            doubt_clock(work, command, stream, doubt)
    earlier = opening_before(work, command.table, opening.place)
    if earlier.is_live and opening.opened_at != command.at:
        # A late opener whose own closer never came would keep this one out.
        issue(work, replace(command, at=earlier.opened_at), tables.OpeningSuperseded())


def restaff(work: UnitOfWork, cause: Command[Proposal]) -> None:
    """After a change of staff that came late, give the table those who were named last by time."""
    latest, at = latest_opening(work, cause.table), cause.at or ""
    changes = {*opening_at(work, cause.table, at).staffing[1:], *latest.staffing[1:]}
    shoe = work.get(Shoe, latest.shoe) if latest.shoe else None
    # A change that is dated well after all play has a wrong time, and overrules nothing.
    now = max(at, latest.opened_at, shoe.latest_at if shoe else "")
    dealer, supervisor, since = latest.dealer, latest.supervisor, latest.opened_at
    for change in sorted(changes, key=lambda event: (event.at, event.position)):
        if at <= (change.at or "") and not is_well_before(now, change.at or ""):
            dealer, supervisor = change.dealer or dealer, change.supervisor or supervisor
            since = max(since, change.at or "")
    if latest.is_live and (dealer, supervisor) != (latest.dealer, latest.supervisor):
        issue(
            work, replace(cause, at=since, day=latest.day), tables.StaffChanged(dealer, supervisor)
        )


def allow_for(work: UnitOfWork, unread: Legible, table: str, sender: str) -> None:
    """Keep later play out of the place of a malformed card or shuffle.

    A record whose type cannot be read is treated as a card.
    """
    holder = shoe_holder(work, table, unread.at) if unread.at else latest_opening(work, table)
    if not (holder.is_live and holder.shoe):
        return
    shoe = work.get(Shoe, holder.shoe)
    if unread.at and unread.at < shoe.latest_at:
        return
    at, day = unread.at or shoe.latest_at, unread.day or holder.day
    cause, latest = own_command(Event(), "", at, day, table, sender), max(shoe.rounds, default=0)
    if unread.type == "shuffle" and latest:
        _leave_rounds(work, cause, shoe)
        issue(work, cause, play.ShoeEnded(), Placement(shoe.id))
    number = unread.round or shoe.unfinished() or 0
    # A sender can name any round, and must not be able to fill the log in this way.
    is_near = number and latest <= number <= latest + _MOST_ROUNDS_AHEAD
    if unread.type in ("card", None) and is_near and number not in shoe.unread:
        issue(work, cause, play.CardUnread(number, unread.id), Placement(shoe.id))
