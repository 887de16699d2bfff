"""Exact odds, found by running every possible round through the rules that decide real ones."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import perm

from ledger.baccarat.cards import RANKS, VALUE
from ledger.baccarat.drawing import RoundOutcome, due, outcome
from ledger.baccarat.wagers import PayTable, Rules, odds_paid

# One card of each value. Ranks matter only to pairs, which are counted apart.
_BY_VALUE = "0A23456789"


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
    return _edge(rules.pays[on], rules.commission if on == "banker" else "0", decks)


@cache
def _edge(table: PayTable, commission: str, decks: int) -> Fraction:
    on_pairs = any(fact.endswith(" pair") for fact, _ in table)
    by_odds: Counter[str | None] = Counter()
    for result, ways in (_pair_outcomes if on_pairs else outcomes)(decks).items():
        by_odds[odds_paid(table, result.facts)] += ways
    paid = sum(Fraction(odds) * ways for odds, ways in by_odds.items() if odds)
    return (by_odds[None] - paid * (1 - Fraction(commission))) / sequences(decks)
