"""Finds similar, large bets on both Player and Banker, which turn cash into winnings safely."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ledger.aggregates.rounds import Round
from ledger.events.play import BetPlaced
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import Alert, first_named
from projections.compliance.thresholds import Thresholds

_ROUNDS = 5
# Percentages. Strangers oppose each other in half of their rounds, so a pair must do it in more.
_LIKE, _STEADY = 80, 75
_HANDS = ("player", "banker")


class _Stake(NamedTuple):
    """One person's bets on the two hands in a round, and the least stake that is large there."""

    bets: list[BetPlaced]
    player: int
    banker: int
    large: int

    @property
    def side(self) -> int:
        """1 for Player and -1 for Banker. It is 0 if neither has twice the other's stake."""
        return (self.player >= 2 * self.banker) - (self.banker >= 2 * self.player)


_Stakes = dict[int, _Stake]
"""One person's on one day, by a number for each round."""


def offsetting(as_of: AsOf, period: Period, thresholds: Thresholds) -> Iterator[Alert]:
    days: dict[str, dict[str, _Stakes]] = defaultdict(lambda: defaultdict(dict))
    for number, (round, large) in enumerate(_rounds(as_of, period, thresholds)):
        for person, bets in _backers(as_of, round, large).items():
            player, banker = (sum(bet.amount for bet in bets if bet.on == hand) for hand in _HANDS)
            days[round.context.day or ""][person][number] = _Stake(bets, player, banker, large)
    for day, everyone in days.items():
        people = {person: own for person, own in everyone.items() if len(own) >= _ROUNDS}
        for person, own in people.items():
            rounds = [stake.bets for stake in own.values() if _offset(stake)]
            if len(rounds) >= _ROUNDS:
                what = f"{person} backed both hands with like stakes in {len(rounds)} rounds"
                yield _alert(as_of, day, [person], rounds, what)
        for one, other, together in _often_opposite(people):
            pairs = ((people[one][number], people[other][number]) for number in together)
            # Two people who each back both hands are two alerts, and not a third as a pair.
            rounds = [a.bets + b.bets for a, b in pairs if a.side and b.side and _offset(a, b)]
            if _is_steady(len(rounds), len(together)):
                what = (
                    f"{one} and {other} backed opposite hands with like stakes in {len(rounds)} "
                    f"of the {len(together)} rounds in which both bet large"
                )
                yield _alert(as_of, day, [one, other], rounds, what)


def _offset(*stakes: _Stake) -> bool:
    """Whether stakes in one round come to large and like sums on the two hands."""
    less, more = sorted((sum(one.player for one in stakes), sum(one.banker for one in stakes)))
    return less >= stakes[0].large and 100 * less >= _LIKE * more


def _is_steady(opposed: int, together: int) -> bool:
    return opposed >= _ROUNDS and 100 * opposed >= _STEADY * together


def _often_opposite(people: dict[str, _Stakes]) -> Iterator[tuple[str, str, set[int]]]:
    """The pairs who steadily take opposite sides, with the rounds in which both bet large.

    Stakes on the same side cannot offset each other, so no other pair need be looked at.
    """
    earlier: dict[tuple[int, int], list[str]] = defaultdict(list)
    for person in sorted(people):
        sides = [(number, stake.side) for number, stake in people[person].items() if stake.side]
        met = Counter(chain.from_iterable(earlier[number, -side] for number, side in sides))
        for other in [other for other, times in met.items() if times >= _ROUNDS]:
            together = people[other].keys() & people[person].keys()
            if _is_steady(met[other], len(together)):
                yield other, person, together
        for side in sides:
            earlier[side].append(person)


def _alert(
    as_of: AsOf, day: str, people: list[str], rounds: list[list[BetPlaced]], what: str
) -> Alert:
    bets = [bet for own in rounds for bet in own]
    return Alert(
        day,
        "offsetting-bets",
        people,
        sorted(bet.position for bet in bets),
        {bet.table for bet in bets},
        f"{what}, staking {as_of.money(sum(bet.amount for bet in bets))} in all",
        [_recorded_as(as_of, bets, person) for person in people],
    )


def _recorded_as(as_of: AsOf, bets: list[BetPlaced], person: str) -> str:
    own = (bet for bet in bets if as_of.links.person(bet.patron or "") == person)
    return first_named(((bet.position, bet.patron) for bet in own), person)


def _rounds(as_of: AsOf, period: Period, thresholds: Thresholds) -> Iterator[tuple[Round, int]]:
    """Decided rounds, each with the least stake that is large on its day."""
    for stream, summary in as_of.summaries(as_of.shoes(period)):
        large = {
            part.day: limits.large_bet
            for part in summary.parts
            if period.holds(part.day) and (limits := thresholds.on(part.day or ""))
            # A large stake may be made of a few smaller bets.
            if 2 * part.largest_bet >= limits.large_bet
        }
        for round in as_of.shoe(stream).rounds.values() if large else ():
            if round.is_decided and round.context.day in large:
                yield round, large[round.context.day]


def _backers(as_of: AsOf, round: Round, large: int) -> dict[str, list[BetPlaced]]:
    bets: dict[str, list[BetPlaced]] = defaultdict(list)
    for bet in round.live_bets():
        if bet.placed.patron and bet.placed.on in _HANDS:
            bets[as_of.links.person(bet.placed.patron)].append(bet.placed)
    return {who: own for who, own in bets.items() if sum(bet.amount for bet in own) >= large}
