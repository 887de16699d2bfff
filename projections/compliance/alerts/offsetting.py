"""Finds similar, large bets on both Player and Banker, which turn cash into winnings safely."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement

from ledger.aggregates.rounds import Round
from ledger.events.play import BetPlaced
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import Alert, first_named
from projections.compliance.thresholds import Thresholds

_ROUNDS = 5
# Percentages. Strangers oppose each other in half of their rounds, so a pair must do it in more.
_LIKE, _STEADY = 80, 75
_HANDS = ("player", "banker")
Key = tuple[str, str, str]
"""A day, and two people or the same one twice."""


def offsetting(as_of: AsOf, period: Period, thresholds: Thresholds) -> Iterator[Alert]:
    together: Counter[Key] = Counter()
    opposed: dict[Key, list[list[BetPlaced]]] = defaultdict(list)
    for round, large in _rounds(as_of, period, thresholds):
        backers = _backers(as_of, round, large)
        for one, other in combinations_with_replacement(sorted(backers), 2):
            key = round.context.day or "", one, other
            together[key] += 1
            bets = backers[one] + (backers[other] if other != one else [])
            less, more = sorted(sum(b.amount for b in bets if b.on == hand) for hand in _HANDS)
            # Two people who each back both hands are two alerts, and not a third as a pair.
            is_plain = one == other or not (_hedges(backers[one]) or _hedges(backers[other]))
            if is_plain and less >= large and 100 * less >= _LIKE * more:
                opposed[key].append(bets)
    for key, rounds in opposed.items():
        day, one, other = key
        if len(rounds) >= _ROUNDS and (
            one == other or 100 * len(rounds) >= _STEADY * together[key]
        ):
            bets = [bet for own in rounds for bet in own]
            what = f"{one} backed both hands with like stakes in {len(rounds)} rounds"
            if one != other:
                what = (
                    f"{one} and {other} backed opposite hands with like stakes in {len(rounds)} "
                    f"of the {together[key]} rounds in which both bet large"
                )
            yield Alert(
                day,
                "offsetting-bets",
                sorted({one, other}),
                sorted(bet.position for bet in bets),
                {bet.table for bet in bets},
                f"{what}, staking {as_of.money(sum(bet.amount for bet in bets))} in all",
                [_recorded_as(as_of, bets, person) for person in {one, other}],
            )


def _recorded_as(as_of: AsOf, bets: list[BetPlaced], person: str) -> str:
    own = (bet for bet in bets if as_of.links.person(bet.patron or "") == person)
    return first_named(((bet.position, bet.patron) for bet in own), person)


def _hedges(bets: list[BetPlaced]) -> bool:
    less, more = sorted(sum(bet.amount for bet in bets if bet.on == hand) for hand in _HANDS)
    return 2 * less > more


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
