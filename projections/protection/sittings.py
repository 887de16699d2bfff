"""Turns a shoe into sittings: what each bettor staked in each round, and what could be known."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ledger.aggregates.rounds import Bet, Round
from ledger.baccarat.cards import VALUE
from ledger.baccarat.drawing import outcome
from ledger.baccarat.odds import GOOD_FOR_PLAYER
from ledger.baccarat.wagers import settle
from projections.play.summary import DECKS_IF_UNKNOWN
from projections.protection.floor import shoe_name
from projections.protection.luck import Game, Stakes, game_of
from projections.protection.shoes import OpenShoe

_GOOD = frozenset(VALUE[card] for card in GOOD_FOR_PLAYER)


class Bettor(NamedTuple):
    """A person. Bets that name nobody are put together by their table and seat."""

    patron: str | None
    table: str | None = None
    seat: str | None = None

    def __str__(self) -> str:
        if self.patron:
            return f"patron {self.patron}"
        return f"seat {self.seat} at {self.table}" if self.seat else f"whoever bet at {self.table}"


class Deal(NamedTuple):
    """One round whose cards are all known."""

    number: int
    day: str | None
    dealer: str | None
    game: Game
    is_void: bool
    shown: int
    """How many of the shoe's cards had been shown before it."""
    is_good_for_player: bool
    good_chance: float
    """That its first card would be good for Player, given the cards shown."""


class Hand(NamedTuple):
    """One bettor's bets in a round. `net` is what the rules give, even if the round was voided."""

    deal: Deal
    stakes: Stakes
    net: int
    positions: tuple[int, ...]
    overpaid: tuple[Bet, ...]


class WatchedShoe(NamedTuple):
    name: str
    table: str
    decks: int
    values: bytes
    """Of the cards that were shown."""
    deals: list[Deal]


class Sitting(NamedTuple):
    """One bettor's hands in one shoe."""

    shoe: WatchedShoe
    hands: list[Hand]


class Seated(NamedTuple):
    shoe: WatchedShoe
    sittings: dict[Bettor, Sitting]

    def on(self, days: Sequence[str | None]) -> "Seated":
        """Only the rounds of these days. A shoe may run from one day into the next."""
        deals = [deal for deal in self.shoe.deals if deal.day in days]
        if len(deals) == len(self.shoe.deals):
            return self
        shoe = self.shoe._replace(deals=deals)
        hands = {w: [h for h in s.hands if h.deal.day in days] for w, s in self.sittings.items()}
        return Seated(shoe, {who: Sitting(shoe, own) for who, own in hands.items() if own})


def seated_at(opened: OpenShoe, person: Callable[[str], str]) -> Seated:
    state, shown = opened.state, [one for one in opened.drawn if one.card in VALUE]
    decks, table = state.decks or DECKS_IF_UNKNOWN, state.first.table
    values = bytes(VALUE[one.card] for one in shown)
    shoe = WatchedShoe(shoe_name(state), table, decks, values, [])
    # A hand history may run on through many shoes, and then says nothing of the cards left.
    is_one_shoe = bool(state.decks and state.label)
    good, unseen = 4 * len(_GOOD) * decks, 52 * decks
    starts: dict[int | None, tuple[int, float]] = {}
    for place, one in enumerate(shown):
        starts.setdefault(one.round, (place, good / max(unseen, 1)))
        good, unseen = good - (is_one_shoe and values[place] in _GOOD), unseen - is_one_shoe
    sittings: dict[Bettor, Sitting] = {}
    context, game = None, None
    for round in state.rounds.values():
        if round.due or not (round.is_decided or _is_void(round)):
            continue
        if game is None or round.context is not context:
            context, game = round.context, game_of(round.context.rules, decks)
        place, chance = starts[round.number]
        is_good = VALUE[round.player[0]] in _GOOD
        day, dealer = round.context.day, round.context.dealer
        deal = Deal(round.number, day, dealer, game, _is_void(round), place, is_good, chance)
        shoe.deals.append(deal)
        bets: dict[Bettor, list[Bet]] = defaultdict(list)
        for bet in round.live_bets():
            patron = bet.placed.patron
            who = Bettor(person(patron)) if patron else Bettor(None, table, bet.placed.seat)
            bets[who].append(bet)
        for who, own in bets.items():
            if who not in sittings:
                sittings[who] = Sitting(shoe, [])
            sittings[who].hands.append(_hand(round, deal, own))
    return Seated(shoe, sittings)


def _is_void(round: Round) -> bool:
    return round.end == "void"


@lru_cache(maxsize=10_000)
def _shared(stakes: Stakes) -> Stakes:
    """One copy of equal stakes, of which a large floor's day has very many."""
    return stakes


def _hand(round: Round, deal: Deal, bets: list[Bet]) -> Hand:
    stakes = _shared(tuple(sorted([(bet.placed.on, bet.placed.amount) for bet in bets])))
    net = sum(bet.net for bet in bets)
    if deal.is_void:
        facts = outcome(round.player, round.banker).facts
        net = sum(settle(round.context.rules, *stake, facts)[2] for stake in stakes)
    positions = tuple(bet.placed.position for bet in bets)
    return Hand(deal, stakes, net, positions, tuple(bet for bet in bets if bet.paid > bet.net))


def hands_of(sittings: Iterable[Sitting]) -> list[Hand]:
    """Those of the rounds that stand."""
    return [hand for sitting in sittings for hand in sitting.hands if not hand.deal.is_void]
