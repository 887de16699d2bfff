"""What the tables say of a programme: the rolling chips that it lost, and the house's win.

A rebate on a loss that nobody stated is worked out from this, and has been paid. So a change here
must not change the `win` of a programme as it stood at its settlement.
"""

from typing import Literal, NamedTuple

from ledger.aggregates.program import Program
from projections.books.program_trip import Trip
from projections.books.programs import days_of
from projections.books.snapshot import Snapshot


class ProgramPlay(NamedTuple):
    turnover: int
    lost: int | None
    """The rolling chips that its players lost, by their bets. None if no table sent any bet."""
    unseen: int | None
    """The most that it can have lost besides: in bets that could be another's, or at tables that
    send no bets. None while such a table is open, or the tables' papers have not come."""
    last_play: int = 0
    """The position of the last event of play that these figures rest on."""
    win: int | None = None
    expected_win: int | None = None
    source: Literal["bets", "trays"] | None = None


def play_of(snapshot: Snapshot, program: Program, last_day: str | None = None) -> ProgramPlay:
    """Its whole term, or its term up to the end of a day."""
    trip = Trip.of(snapshot, program, last_day)
    own, is_open = trip.own, program.settlement is None or last_day is not None
    if own.last_play and not trip.lacking:
        play = _by_own_bets(trip, ProgramPlay(trip.turnover, own.lost, 0, own.last_play))
    else:
        # What other programmes do after this one has ended changes nothing of it.
        until = last_day or days_of(program).last
        neighbours = (Trip.of(snapshot, other, until) for other in trip.neighbours())
        rivals = [
            other
            for other in (neighbours if trip.sources else ())
            if other.lacking > 0 and not trip.sources.keys().isdisjoint(other.sources)
        ]
        play = _bounded(trip, rivals)
        # The chips that nobody accounts for are just those that this programme lacks, or holds.
        is_its_own = trip.unclaimed == trip.lacking or (is_open and trip.unclaimed < trip.lacking)
        if play.unseen and is_its_own and not rivals:
            play = _with_unclaimed(trip, play)
        elif own.last_play and (
            play.unseen == trip.unclaimed == 0 or (is_open and not trip.is_on_loss)
        ):
            play = _by_own_bets(trip, play)
    if play.win is not None and trip.is_on_loss and trip.has_unrecorded_play():
        return play._replace(win=None, expected_win=None, source=None)
    return play


def _by_own_bets(trip: Trip, play: ProgramPlay) -> ProgramPlay:
    return play._replace(win=trip.own.win, expected_win=trip.own.expected, source="bets")


def _bounded(trip: Trip, rivals: list[Trip]) -> ProgramPlay:
    """Chips that were lost once are the turnover of one programme: whichever was settled first."""
    last_play = max(trip.own.last_play, trip.others.last_play)
    lost = trip.own.lost if last_play or trip.has_any_bet() else None
    if any(day.is_open for day in trip.paper_days) or (lost is None and not trip.has_closers()):
        return ProgramPlay(trip.turnover, lost, None, last_play)
    earlier = [rival for rival in rivals if is_settled_before(rival.program, trip.program)]
    sources = {source: n for one in (trip, *earlier) for source, n in one.sources.items()}
    left = sum(sources.values()) - sum(min(rival.lacking, rival.unclaimed) for rival in earlier)
    return ProgramPlay(trip.turnover, lost, max(min(trip.unclaimed, left), 0), last_play)


def is_settled_before(first: Program, second: Program) -> bool:
    earlier, later = first.settled, second.settled
    if earlier is None or later is None:
        return earlier is not None
    return (earlier.day or "", earlier.position) < (later.day or "", later.position)


def _with_unclaimed(trip: Trip, play: ProgramPlay) -> ProgramPlay:
    """A table's win is one programme's only if nothing shows that others played there."""
    win, expected = trip.own.win + trip.others.win, trip.own.expected + trip.others.expected
    # A tray that gained no rolling chips may have paid rolling bets that all won.
    days = [day for day in trip.paper_days if day.unrecorded or (day.win and not day.is_public)]
    if not days:
        return play._replace(win=win, expected_win=expected, source="bets")
    if any(day.is_public or day.win is None or not day.unrecorded for day in days):
        return play
    return play._replace(win=win + sum(day.win or 0 for day in days), source="trays")
