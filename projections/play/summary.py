"""Summarises a shoe's rounds and bets. The summary is stored in the index."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from math import isqrt
from operator import add, attrgetter

from msgspec import Struct
from msgspec.structs import astuple, replace

from ledger.aggregates.opening import account
from ledger.aggregates.rounds import Bet, DealingContext, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.odds import covariance, edge
from ledger.baccarat.wagers import Rules, half_up
from ledger.events import play
from ledger.events.amendments import RecordCorrected
from ledger.events.holds import HoldEnded, RecordHeld
from projections.finding import Finding
from projections.play.checks import findings_in
from projections.play.drawn import cards_drawn

DECKS_IF_UNKNOWN = 8
_Bettor = tuple[str | None, str | None]
"""A patron, or else a seat."""
_Stakes = dict[str, int]
_RESTATING = (
    *(play.PayoutStated, play.RoundCorrected, play.RoundVoided, RecordCorrected),
    *(play.RoundLeft, RecordHeld, HoldEnded),
)
# While one of these is held, nobody knows what its round paid.
_ABOUT_MONEY = play.BetPlaced, play.BetCancelled, play.PayoutStated, play.RoundVoided


class BetTotals(Struct, array_like=True, gc=False):
    """Totals of bets. `paid` is the patrons' net win; `marked` is commission not paid at once."""

    bets: int = 0
    handle: int = 0
    theoretical: int = 0
    paid: int = 0
    assessed: int = 0
    marked: int = 0
    variance: int = 0
    """Of each bettor's own result, added up, in minor units squared."""

    def __add__(self, other: "BetTotals") -> "BetTotals":
        return BetTotals(*map(add, astuple(self), astuple(other)))


class ShoePlay(Struct, omit_defaults=True):
    """A shoe's play within one opening or, in a hand history, within one day."""

    table: str
    day: str | None
    opening: int
    ends: dict[str, int]
    """How many rounds ended each way."""
    accounts: dict[str, BetTotals]
    dealers: dict[str, BetTotals]
    has_bets: bool = False
    last_play: int = 0
    """The position of the last bet or card."""
    restatements: list[int] = []
    variance: int = 0
    """Of the house's win from the decided bets, in minor units squared."""
    shared: dict[str, dict[str, BetTotals]] = {}
    """The accounts under each dealer, if there was more than one dealer."""
    is_win_unknown: bool = False
    """Whether it has a bet of which neither the cards nor a payout say what it was paid."""

    def by_dealer(self) -> dict[str, dict[str, BetTotals]]:
        return self.shared or dict.fromkeys(self.dealers, self.accounts)


class Summary(Struct, omit_defaults=True):
    """`last` is the position of the last event that it covers."""

    last: int
    parts: list[ShoePlay]
    findings: list[Finding]
    cards: str = ""
    """Those that were `drawn`, with spaces between."""
    has_misdraws: bool = False
    has_holds: bool = False

    def days(self) -> set[str | None]:
        return {part.day for part in self.parts} | {found.day for found in self.findings}


def summarise(shoe: ShoeState, last: int) -> Summary:
    parts: dict[tuple[str | None, int], ShoePlay] = {}

    def part_of(context: DealingContext) -> ShoePlay:
        key = context.day, context.opening
        return parts.get(key) or parts.setdefault(key, ShoePlay(shoe.first.table, *key, {}, {}, {}))

    for context, rounds in groupby(shoe.rounds.values(), attrgetter("context")):
        _add_rounds(part_of(context), context, list(rounds), shoe.decks or DECKS_IF_UNKNOWN)
    for event, *_ in shoe.interruptions:
        if event.starts_record and isinstance(event, _RESTATING):
            part_of(shoe.rounds[event.round].context).restatements.append(event.position)
    for part in parts.values():
        if len(part.dealers) == 1:
            part.shared = {}
    cards = cards_drawn(shoe)
    return Summary(
        last,
        list(parts.values()),
        list(findings_in(shoe, cards)),
        " ".join(cards),
        has_misdraws=any(map(is_misdrawn, shoe.rounds.values())),
        has_holds=any(round.holds for round in shoe.rounds.values()),
    )


def is_misdrawn(round: Round) -> bool:
    """Whether cards were reported for it that are not play, or a card is missing."""
    if round.holds and any(hold.has_cards for hold in round.holds):
        return True
    return round.misdealt is not None or (round.is_overdue and round.is_unfinished)


def _is_win_unknown(round: Round) -> bool:
    if round.holds and any(isinstance(h.proposal, _ABOUT_MONEY) for h in round.open_holds()):
        return True
    if round.context.opening == play.NO_OPENING:
        # Only an opener states the rules by which bets are paid.
        return bool(round.live_bets())
    has_no_result = round.end == "abandoned" or round.is_misdeal
    return has_no_result and not all(bet.is_paid_unsettled for bet in round.live_bets())


def play_in(shoe: ShoeState, round: Round, bets: list[Bet]) -> ShoePlay:
    """The summary of one round, as if it had only these bets."""
    context = round.context
    part = ShoePlay(shoe.first.table, context.day, context.opening, {}, {}, {})
    _add_rounds(part, context, [replace(round, bets=bets)], shoe.decks or DECKS_IF_UNKNOWN)
    return part


def luck_margin(variance: int) -> int:
    """How far a win may be from its mean, 19 times in 20: 1.96 standard deviations."""
    return isqrt(max(variance, 0) * 196**2) // 100


class _Odds:
    """The edges and covariances under one set of rules, each fetched when it is first needed."""

    def __init__(self, rules: Rules, decks: int) -> None:
        self.edge = cache(lambda on: edge(rules, on, decks).as_integer_ratio())
        self._covariance = cache(lambda a, b: covariance(rules, a, b, decks).as_integer_ratio())

    def variance(self, rounds: Iterable[_Stakes]) -> int:
        """Bets of one round win and lose together, so its stakes are multiplied wager by wager."""
        products: dict[tuple[str, str], int] = defaultdict(int)
        for staked in rounds:
            for one, first in staked.items():
                for other, second in staked.items():
                    products[one, other] += first * second
        variance = 0
        for wagers, product in products.items():
            numerator, denominator = self._covariance(*wagers)
            variance += half_up(product * numerator, denominator)
        return variance


def _add_rounds(part: ShoePlay, context: DealingContext, rounds: list[Round], decks: int) -> None:
    """Add rounds that were all dealt in one context."""
    odds = _Odds(context.rules, decks)
    ends = (max(r.last.position, r.bets[-1].placed.position if r.bets else 0) for r in rounds)
    part.last_play = max(part.last_play, *ends)
    by_bettor: dict[_Bettor, BetTotals] = defaultdict(BetTotals)
    # Bets that name nobody make one line of a report, so their stakes are taken together.
    stakes: dict[str | None, dict[int, _Stakes]] = defaultdict(dict)
    at_table: list[_Stakes] = []
    for round in rounds:
        staked: _Stakes = {}
        decided = round.is_decided
        if end := "misdeal" if not decided and round.is_misdeal else round.end:
            part.ends[end] = part.ends.get(end, 0) + 1
        if not decided or round.holds or context.opening == play.NO_OPENING:
            part.is_win_unknown |= _is_win_unknown(round)
        for bet in round.bets:
            placed = bet.placed
            patron, on, stake = placed.patron, placed.on, placed.amount
            own = by_bettor[patron, None if patron else placed.seat]
            if bet.result == "cancelled":
                continue
            part.has_bets = True
            own.paid += bet.paid
            own.assessed += bet.taken
            if decided:
                kept, whole = odds.edge(on)
                own.bets += 1
                own.handle += stake
                own.theoretical += half_up(stake * kept, whole)
                staked[on] = staked.get(on, 0) + stake
                theirs = stakes[patron].setdefault(round.number, {})
                theirs[on] = theirs.get(on, 0) + stake
        at_table.append(staked)
    part.variance += odds.variance(at_table)
    dealer = context.dealer or ""
    part.dealers.setdefault(dealer, BetTotals())
    shared = part.shared.setdefault(dealer, {})
    for who, own in by_bettor.items():
        own.marked = own.assessed * (context.rules.commission_due == "marked")
        own.variance = odds.variance(stakes.pop(who[0], {}).values())
        name = account(*who)
        for totals, key in ((part.accounts, name), (shared, name), (part.dealers, dealer)):
            totals[key] = totals[key] + own if key in totals else own
