"""Exact odds, found by running every possible round through the rules that decide real ones."""

from collections import Counter, defaultdict
from collections.abc import Collection
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import perm, prod
from operator import mul

from ledger.baccarat.cards import RANKS, SOME_TEN, VALUE, total
from ledger.baccarat.drawing import RoundOutcome, due, outcome
from ledger.baccarat.wagers import PUSH, PayTable, Rules, odds_paid

# One card of each value. Ranks matter only to pairs, which are counted apart.
_BY_VALUE = "0A23456789"
_Terms = tuple[PayTable, str]
"""A wager's pay table, and its rate of commission."""
_FREE = "free "
_ANY_RESULT = ("player", PUSH), ("banker", PUSH), ("tie", PUSH)
GOOD_FOR_PLAYER = "6789"
"""The first cards after which Player is the better bet."""


def sequences(decks: int) -> int:
    """The number of ways to draw six cards in order."""
    return perm(52 * decks, 6)


@cache
def outcomes(decks: int, first: str = _BY_VALUE) -> Counter[RoundOutcome]:
    """How many of the six-card sequences that start with one of `first` end in each outcome."""
    left = {card: (16 if VALUE[card] == 0 else 4) * decks for card in _BY_VALUE}
    unseen = {third: perm(52 * decks - 4 - third, 2 - third) for third in (0, 1, 2)}
    # What follows the first four cards does not depend on the order within a hand.
    starts = ["".join(cards) for cards in combinations_with_replacement(_BY_VALUE, 2)]
    # For each pair of totals: the ways to deal each start, and the cards that it leaves.
    dealt: dict[tuple[int, int], list[tuple[int, dict[str, int]]]] = defaultdict(list)
    for player, banker in product(starts, starts):
        ways, rest = len(set(player) & set(first)) * len(set(banker)), dict(left)
        for card in player + banker:
            ways *= rest[card]
            rest[card] -= 1
        if ways:
            dealt[total(player), total(banker)].append((ways, rest))
    counts: Counter[RoundOutcome] = Counter()
    for totals, fours in dealt.items():
        # The ways to deal any of these starts and then one third card, start by start.
        with_third = {card: [ways * rest[card] for ways, rest in fours] for card in _BY_VALUE}
        remaining = {card: [rest[card] for _, rest in fours] for card in _BY_VALUE}
        for thirds, result in _endings(*totals):
            if not thirds:
                ways = sum(ways for ways, _ in fours)
            elif len(thirds) == 1:
                ways = sum(with_third[thirds])
            else:
                ways = sum(map(mul, with_third[thirds[0]], remaining[thirds[1]]))
                if thirds[0] == thirds[1]:
                    ways -= sum(with_third[thirds[0]])
            counts[result] += ways * unseen[len(thirds)]
    return counts


@cache
def _endings(players: int, bankers: int) -> list[tuple[str, RoundOutcome]]:
    """Each way in which hands of these two-card totals can end: the third cards, and the result."""

    def play(player: str, banker: str) -> list[tuple[str, RoundOutcome]]:
        match due(player, banker):
            case "player":
                return [end for card in _BY_VALUE for end in play(player + card, banker)]
            case "banker":
                return [end for card in _BY_VALUE for end in play(player, banker + card)]
        return [(player[2:] + banker[2:], outcome(player, banker))]

    return play(SOME_TEN + _BY_VALUE[players], SOME_TEN + _BY_VALUE[bankers])


def _pair_outcomes(decks: int) -> Counter[RoundOutcome]:
    """The same for a hand's first two ranks. Either hand has the same chances."""
    counts: Counter[RoundOutcome] = Counter()
    for first, second in product(RANKS, RANKS):
        of_second = 4 * decks - 1 if first == second else 4 * decks
        ways = 4 * decks * of_second * perm(52 * decks - 2, 4)
        counts[outcome((first, second), (first, second))] += ways
    return counts


def edge(rules: Rules, on: str, decks: int) -> Fraction:
    """The share of a stake that the house expects to keep, before any rounding."""
    return -_mean(decks, _terms(rules, on))


def turnover_edge(rules: Rules, on: str, decks: int) -> Fraction:
    """The house's expected win for each unit of rolling chips that is lost on a wager."""
    terms = _terms(rules, on)
    return -_mean(decks, terms) / (_mean(decks, _terms(rules, free(on))) - _mean(decks, terms))


def free(on: str) -> str:
    """The name, for these odds, of a wager in promotional chips. Losing it costs nothing."""
    return f"{_FREE}{on}"


def first_card_edge(rules: Rules, decks: int) -> Fraction:
    """The patron's expected gain from backing the better hand, knowing the first card."""
    good = outcomes(decks, GOOD_FOR_PLAYER)
    gain = _total(good, _terms(rules, "player"))
    return (gain + _total(outcomes(decks) - good, _terms(rules, "banker"))) / sequences(decks)


def chances(
    rules: Rules, wagers: Collection[str], decks: int
) -> list[tuple[list[str], dict[frozenset[str], Fraction]]]:
    """The wagers on the hands, and each on a pair, with the chance of each way that they can pay.

    A way is given by the facts of one round that ends so. The groups are taken as independent.
    """
    groups = [[on] for on in wagers if _is_on_pairs(_terms(rules, on))]
    groups.append([on for on in wagers if [on] not in groups])
    return [
        (group, _chances(decks, *(_terms(rules, on) for on in group))) for group in groups if group
    ]


@cache
def _chances(decks: int, *wagers: _Terms) -> dict[frozenset[str], Fraction]:
    ways_to_pay = _by_odds(_outcomes_of(decks, wagers[0]), wagers).values()
    return {facts: Fraction(ways, sequences(decks)) for facts, ways in ways_to_pay}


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
    wager = on.removeprefix(_FREE)
    pays = rules.pays[wager] if wager == on else (*rules.pays[wager], *_ANY_RESULT)
    return pays, rules.commission if wager == "banker" else "0"


def _is_on_pairs(terms: _Terms) -> bool:
    return any(fact.endswith(" pair") for fact, _ in terms[0])


def _outcomes_of(decks: int, terms: _Terms) -> Counter[RoundOutcome]:
    return _pair_outcomes(decks) if _is_on_pairs(terms) else outcomes(decks)


@cache
def _mean(decks: int, *wagers: _Terms) -> Fraction:
    """The expected product of the patron's net from a stake of 1 on each of these wagers."""
    return _total(_outcomes_of(decks, wagers[0]), *wagers) / sequences(decks)


def _total(counts: Counter[RoundOutcome], *wagers: _Terms) -> Fraction:
    kept = [1 - Fraction(commission) for _, commission in wagers]
    summed = sum(
        ways
        * prod(
            Fraction(odds) * share if odds else -1
            for odds, share in zip(results, kept, strict=True)
        )
        for results, (_, ways) in _by_odds(counts, wagers).items()
    )
    return Fraction(summed)


def _by_odds(
    counts: Counter[RoundOutcome], wagers: tuple[_Terms, ...]
) -> dict[tuple[str | None, ...], tuple[frozenset[str], int]]:
    """For each set of odds that the wagers are paid: one such round's facts, and the count."""
    grouped: dict[tuple[str | None, ...], tuple[frozenset[str], int]] = {}
    for result, ways in counts.items():
        odds = tuple(odds_paid(table, result.facts) for table, _ in wagers)
        grouped[odds] = result.facts, ways + (grouped[odds][1] if odds in grouped else 0)
    return grouped
