"""Leads from one bettor's play: `card-knowledge`, `side-bet-counting` and `improbable-win`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

from projections.protection import counting, first_card
from projections.protection.lead import Code, Point, Series, counted
from projections.protection.luck import Result
from projections.protection.sittings import Hand, Sitting, hands_of

Money = Callable[[int], str]
# A day stands out if it alone is five times likelier for a cheat, or two deviations lucky.
_STANDS_OUT, LUCKY = log(5), 2


class Observed(NamedTuple):
    evidence: float
    """The logarithm of an e-value."""
    hands: Sequence[Hand]
    words: str
    """What the bettor did, to follow the bettor's name."""
    series: Series


class Test(NamedTuple):
    code: Code
    stands_out: Callable[[Sequence[Sitting]], bool]
    """Whether a day's play is worth adding to that of the days before."""
    observe: Callable[[Sequence[Sitting], Money], Observed]
    share: float = 1
    """Its share of the chance that its code is allowed."""


def result_of(hands: Iterable[Hand]) -> Result:
    return Result((hand.deal.game, hand.stakes, hand.net) for hand in hands)


def is_lucky(sittings: Sequence[Sitting]) -> bool:
    result = result_of(hands_of(sittings))
    return result.net > 0 and result.z >= LUCKY


def win(sittings: Sequence[Sitting], money: Money) -> Observed:
    result = result_of(hands := hands_of(sittings))
    expected = round(result.mean)
    words = (
        f"won {money(result.net)} in {counted(len(hands), 'round')}, where a "
        f"{'gain' if expected > 0 else 'loss'} of {money(abs(expected))} was to be expected, "
        f"give or take {money(round(result.deviation))}"
    )
    evidence = result.evidence() if result.net > 0 and result.z >= LUCKY else 0
    return Observed(evidence, hands, words, Series("Winnings", result.points, is_money=True))


def _foresight(sittings: Sequence[Sitting], _: Money) -> Observed:
    made = list(first_card.choices(hands_of(sittings)))
    right = [choice.hand for choice in made if choice.is_right]
    words = (
        f"backed the hand that the first card favoured in {len(right):,} of "
        f"{counted(len(made), 'round')}, where {sum(choice.chance for choice in made):,.0f} were "
        "to be expected"
    )
    points = [Point(is_right, q, q * (1 - q)) for _, is_right, q in made]
    return Observed(first_card.evidence(made), right, words, Series("Right choices", points))


def _counter(on: str) -> Test:
    system = counting.SYSTEMS[on]

    def stands_out(sittings: Sequence[Sitting]) -> bool:
        if not any(wager == on for hand in hands_of(sittings) for wager, _ in hand.stakes):
            return False
        found = list(counting.patterns(sittings, on))
        highs = [one.counts[h.deal.shown] >= system.triggers[0] for one in found for h in one.made]
        return sum(highs) > max(2, len(highs) / 2) and counting.evidence(found, on) >= _STANDS_OUT

    def observe(sittings: Sequence[Sitting], _: Money) -> Observed:
        found = list(counting.patterns(sittings, on))
        made, points = [hand for one in found for hand in one.made], counting.points(found, on)
        words = (
            f"made or raised a {system.name} bet in {counted(len(made), 'round')}. In "
            f"{sum(point.value for point in points):,} of them its true count was "
            f"+{system.triggers[0]} or more, where {sum(point.mean for point in points):,.0f} "
            "were to be expected"
        )
        series = Series(f"{system.name} bets at a high count", points)
        return Observed(counting.evidence(found, on), made, words, series)

    return Test("side-bet-counting", stands_out, observe, 1 / len(counting.SYSTEMS))


def _foresees(sittings: Sequence[Sitting]) -> bool:
    return first_card.evidence(list(first_card.choices(hands_of(sittings)))) >= _STANDS_OUT


WIN = Test("improbable-win", is_lucky, win, 1 / 2)
"""The other half goes to all of a shoe's bettors together."""
TESTS = (Test("card-knowledge", _foresees, _foresight), *map(_counter, counting.SYSTEMS), WIN)


def together(sittings: Sequence[Sitting]) -> Iterator[Hand]:
    """The bets of one shoe's sittings, as if one person had made them all."""
    rounds: dict[int, list[Hand]] = {}
    for hand in hands_of(sittings):
        rounds.setdefault(hand.deal.number, []).append(hand)
    for _, own in sorted(rounds.items()):
        stakes = tuple(sorted(stake for hand in own for stake in hand.stakes))
        positions = tuple(position for hand in own for position in hand.positions)
        yield Hand(own[0].deal, stakes, sum(hand.net for hand in own), positions, ())
