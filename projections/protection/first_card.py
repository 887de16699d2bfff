"""Whether a bettor's choice of hand foresees the first card."""

from collections.abc import Iterable, Iterator
from math import log
from typing import NamedTuple

from projections.protection.lead import log_mean
from projections.protection.sittings import Hand

# How often someone who reads the cards may be right.
_ACCURACIES = (0.65, 0.8, 0.9, 0.98)
_SIDES = {"player": 1, "banker": -1}


class Choice(NamedTuple):
    hand: Hand
    is_right: bool
    chance: float
    """Of being right without knowing the card."""


def choices(hands: Iterable[Hand]) -> Iterator[Choice]:
    """The choice is the hand with the greater stake."""
    for hand in hands:
        if lean := sum(_SIDES.get(on, 0) * amount for on, amount in hand.stakes):
            deal = hand.deal
            chance = deal.good_chance if lean > 0 else 1 - deal.good_chance
            yield Choice(hand, deal.is_good_for_player == (lean > 0), chance)


def evidence(made: list[Choice]) -> float:
    """The logarithm of an e-value. By Bayes' rule, each choice changes the odds of the card."""
    return log_mean(
        [
            sum(
                log((right if is_right else 1 - right) / (right * q + (1 - right) * (1 - q)))
                for _, is_right, q in made
            )
            for right in _ACCURACIES
        ]
    )
