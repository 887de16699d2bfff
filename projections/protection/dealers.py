"""Whether overpayments, or voids of losing rounds, gather on one dealer and one patron."""

from collections.abc import Callable, Iterable, Sequence
from math import log, log1p
from typing import NamedTuple

from projections.protection.floor import IndexedShoe
from projections.protection.lead import Point, Series, counted, log_mean
from projections.protection.patrons import Money, Observed
from projections.protection.sittings import Hand, Seated

# An honest dealer may err this many times as often as the rest of the floor.
_CARELESS = 5
# The pair's rate must be this many times the dealer's rate with everyone else.
_GATHERED = 3
# How many times the usual rate a crooked pair may have.
_MULTIPLES = (10, 25, 60, 200, 10_000)


class Rate(NamedTuple):
    events: int
    occasions: int


class Rates(NamedTuple):
    overpaid: Rate
    """Among bets."""
    voided: Rate
    """Among rounds."""


def evidence(pair: Rate, dealer: Rate, floor: Rate) -> float:
    """The logarithm of an e-value, from where each of the floor's events fell.

    `dealer` includes `pair`, and `floor` includes `dealer`.
    """
    elsewhere = Rate(dealer.events - pair.events, dealer.occasions - pair.occasions)
    if not pair.events or (
        pair.events * elsewhere.occasions < _GATHERED * elsewhere.events * pair.occasions
    ):
        return 0
    others = max(0, floor.occasions - dealer.occasions)
    share = pair.occasions / (dealer.occasions + others / _CARELESS)
    events = max(floor.events, dealer.events)
    return log_mean([pair.events * log(m) - events * log1p((m - 1) * share) for m in _MULTIPLES])


def floor_rates(shoes: Iterable[IndexedShoe], days: Sequence[str | None]) -> Rates:
    overpaid = bets = voids = rounds = 0
    for _, summary in shoes:
        mispays = (f for f in summary.findings if f.code == "mispay" and f.day in days)
        overpaid += sum((found.amount or 0) < 0 for found in mispays)
        for part in (part for part in summary.parts if part.day in days and part.opening):
            bets += sum(totals.bets for totals in part.dealers.values())
            voids, rounds = voids + part.ends.get("void", 0), rounds + sum(part.ends.values())
    return Rates(Rate(overpaid, bets), Rate(voids, rounds))


def dealer_rates(dealer: str, shoes: Iterable[Seated]) -> Rates:
    hands, voids = list[Hand](), list[bool]()
    for shoe, sittings in shoes:
        hands += [h for one in sittings.values() for h in one.hands if h.deal.dealer == dealer]
        voids += [deal.is_void for deal in shoe.deals if deal.dealer == dealer]
    return Rates(_overpaid(hands), Rate(sum(voids), len(voids)))


def _overpaid(hands: Sequence[Hand]) -> Rate:
    return Rate(sum(len(hand.overpaid) for hand in hands), sum(len(hand.stakes) for hand in hands))


def _is_saved(hand: Hand) -> bool:
    return hand.deal.is_void and hand.net < 0


def _overpayments(own: Sequence[Hand], of_dealer: Rates, of_floor: Rates, money: Money) -> Observed:
    pair, dealer, floor = _overpaid(own), of_dealer.overpaid, of_floor.overpaid
    total = sum(bet.paid - bet.net for hand in own for bet in hand.overpaid)
    words = (
        f"was overpaid on {pair.events} of {counted(pair.occasions, 'bet')}, by {money(total)} in "
        f"all. The dealer overpaid {dealer.events - pair.events} of "
        f"{counted(dealer.occasions - pair.occasions, 'other bet')}"
    )
    hands = [
        hand._replace(positions=(*hand.positions, *(bet.restated_at for bet in hand.overpaid)))
        for hand in own
        if hand.overpaid
    ]
    series = _series("Overpayments", [(len(h.overpaid), len(h.stakes)) for h in own], floor)
    return Observed(evidence(pair, dealer, floor), hands, words, series)


def _voids(own: Sequence[Hand], of_dealer: Rates, of_floor: Rates, money: Money) -> Observed:
    losing = [hand for hand in own if hand.net < 0]
    saved = [hand for hand in losing if hand.deal.is_void]
    pair, dealer, floor = Rate(len(saved), len(losing)), of_dealer.voided, of_floor.voided
    words = (
        f"had {pair.events} of {counted(pair.occasions, 'losing round')} voided, which saved "
        f"{money(-sum(hand.net for hand in saved))}. The dealer had {dealer.events - pair.events} "
        f"of {counted(dealer.occasions - pair.occasions, 'other round')} voided"
    )
    series = _series("Losing rounds voided", [(hand.deal.is_void, 1) for hand in losing], floor)
    return Observed(evidence(pair, dealer, floor), saved, words, series)


def _series(title: str, rounds: Iterable[tuple[int, int]], floor: Rate) -> Series:
    """Each round's events and occasions, beside the floor's rate."""
    rate = min(1, floor.events / max(1, floor.occasions))
    return Series(title, [Point(events, n * rate, n * rate * (1 - rate)) for events, n in rounds])


_Observe = Callable[[Sequence[Hand], Rates, Rates, Money], Observed]
TESTS: tuple[tuple[Callable[[Hand], bool], _Observe], ...] = (
    (lambda hand: bool(hand.overpaid), _overpayments),
    (_is_saved, _voids),
)
"""For each kind of error: whether a hand has one, and the test of a pair's hands."""
