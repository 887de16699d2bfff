"""Exact odds, found by running every possible round through the rules that decide real ones."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import perm, prod

from ledger.baccarat.cards import RANKS, VALUE
from ledger.baccarat.drawing import RoundOutcome, due, outcome
from ledger.baccarat.wagers import PayTable, Rules, odds_paid

# One card of each value. Ranks matter only to pairs, which are counted apart.
_BY_VALUE = "0A23456789"
_Terms = tuple[PayTable, str]
"""A wager's pay table, and its rate of commission."""


def sequences(decks: int) -> int:
    """The number of ways to draw six cards in order."""
    return perm(52 * decks, 6)


@cache
def outcomes(decks: int) -> Counter[RoundOutcome]:
    """How many of the six-card sequences end in each outcome."""
    left = {card: (16 if VALUE[card] == 0 else 4) * decks for card in _BY_VALUE}
    unseen = {dealt: perm(52 * decks - dealt, 6 - dealt) for dealt in (4, 5, 6)}
    counts: Counter[RoundOutcome] = Counter()

    def play(player: str, banker: str, ways: int) -> None:
        hand = due(player, banker)
        if hand is None:
            counts[outcome(player, banker)] += ways * unseen[len(player) + len(banker)]
            return
        seen = player + banker
        for card in _BY_VALUE:
            more = ways * (left[card] - seen.count(card))
            if hand == "player":
                play(player + card, banker, more)
            else:
                play(player, banker + card, more)

    # What follows the first four cards does not depend on the order within a hand.
    starts = ["".join(cards) for cards in combinations_with_replacement(_BY_VALUE, 2)]
    for player, banker in product(starts, starts):
        ways, seen = len(set(player)) * len(set(banker)), player + banker
        for place, card in enumerate(seen):
            ways *= left[card] - seen[:place].count(card)
        play(player, banker, ways)
    return counts


def _pair_outcomes(decks: int) -> Counter[RoundOutcome]:
    """The same for a hand's first two ranks. Either hand has the same chances."""
    counts: Counter[RoundOutcome] = Counter()
    for first, second in product(RANKS, RANKS):
        ways = 4 * decks * (4 * decks - (first == second)) * perm(52 * decks - 2, 4)
        counts[outcome((first, second), (first, second))] += ways
    return counts


def edge(rules: Rules, on: str, decks: int) -> Fraction:
    """The share of a stake that the house expects to keep, before any rounding."""
    return -_mean(decks, _terms(rules, on))


def covariance(rules: Rules, one: str, other: str, decks: int) -> Fraction:
    """Of what a stake of 1 on each of two wagers nets in the same round.

    A bet on a pair is taken to be independent of every other wager, which it very nearly is.
    """
    return _covariance(_terms(rules, one), _terms(rules, other), decks)


@cache
def _covariance(first: _Terms, second: _Terms, decks: int) -> Fraction:
    if first != second and (_is_on_pairs(first) or _is_on_pairs(second)):
        return Fraction()
    return _mean(decks, first, second) - _mean(decks, first) * _mean(decks, second)


def _terms(rules: Rules, on: str) -> _Terms:
    return rules.pays[on], rules.commission if on == "banker" else "0"


def _is_on_pairs(terms: _Terms) -> bool:
    return any(fact.endswith(" pair") for fact, _ in terms[0])


@cache
def _mean(decks: int, *wagers: _Terms) -> Fraction:
    """The expected product of the patron's net from a stake of 1 on each of these wagers."""
    by_odds: Counter[tuple[str | None, ...]] = Counter()
    for result, ways in (_pair_outcomes if _is_on_pairs(wagers[0]) else outcomes)(decks).items():
        by_odds[tuple(odds_paid(table, result.facts) for table, _ in wagers)] += ways
    kept = [1 - Fraction(commission) for _, commission in wagers]
    total = sum(
        ways
        * prod(
            Fraction(odds) * share if odds else -1 for odds, share in zip(own, kept, strict=True)
        )
        for own, ways in by_odds.items()
    )
    return Fraction(total) / sequences(decks)
