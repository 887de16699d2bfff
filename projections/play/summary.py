"""Summarises a shoe's rounds and bets. The summary is stored in the index."""

from collections import defaultdict
from functools import cache
from itertools import groupby
from math import isqrt
from operator import add, attrgetter
from typing import cast

from msgspec import Struct
from msgspec.structs import astuple

from ledger.aggregates.opening import account
from ledger.aggregates.rounds import Bet, DealingContext, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.odds import covariance, edge, free, turnover_edge
from ledger.baccarat.wagers import Rules, half_up
from ledger.events import play
from ledger.events.amendments import RecordCorrected
from ledger.events.chip_sets import SetKind
from ledger.events.holds import HoldEnded, RecordHeld
from projections.descriptions.finding import Finding
from projections.play.checks import findings_in, in_order
from projections.play.drawn import cards_drawn

DECKS_IF_UNKNOWN = 8
_Bettor = tuple[str | None, str | None]
"""A patron, or else a seat."""
_Stakes = dict[str, int]
_Products = dict[str, dict[str, int]]
"""For each two wagers, the sum over rounds of one's stake times the other's."""
_MOST_ODDS = 16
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


class PlayTotals(Struct, array_like=True, gc=False):
    """How some rounds ended, and their bets' totals as in `BetTotals`."""

    player: int = 0
    banker: int = 0
    tie: int = 0
    void: int = 0
    bets: int = 0
    handle: int = 0
    theoretical: int = 0
    paid: int = 0
    assessed: int = 0
    marked: int = 0

    def __add__(self, other: "PlayTotals") -> "PlayTotals":
        return PlayTotals(*map(add, astuple(self), astuple(other)))

    def count_end(self, end: str | None) -> None:
        if end == "player":
            self.player += 1
        elif end == "banker":
            self.banker += 1
        elif end == "tie":
            self.tie += 1
        elif end == "void":
            self.void += 1


class SetBets(Struct, array_like=True, gc=False):
    """One patron's bets in one chip set. Those that name nobody are taken together."""

    chip_set: str
    kind: SetKind
    patron: str | None
    lost: int = 0
    """The stakes that the table took."""
    won: int = 0
    """What the table paid, in cash chips and after commission."""
    theoretical: int = 0
    expected: int = 0
    """These two are for rolling chips: the odds' win on the stakes, and on a turnover of `lost`."""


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
    quarters: dict[str, PlayTotals] = {}
    """By the quarter of an hour in which each round began. Any zone's hours are made of these."""
    sets: list[SetBets] = []
    """These are in the other totals too, where a promotional stake that is lost is no win."""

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
        return {part.day for part in self.parts} | {finding.day for finding in self.findings}


class _Stint(Struct, array_like=True):
    """The bets of consecutive rounds that were dealt in one context.

    A variance is rounded once for a whole stint, so the stint keeps the exact products of stakes.
    """

    context: DealingContext
    decks: int
    bettors: list[tuple[_Bettor, BetTotals]] = []
    by_patron: dict[str, _Products] = {}
    """Bets that name nobody make one line of a report, so they are taken together, under ""."""
    at_table: _Products = {}


class Tally(Struct, array_like=True):
    """A summary in the making. It can be stored, and take more rounds later."""

    parts: list[ShoePlay] = []
    stint: _Stint | None = None
    """The latest. Its bets are not yet in `parts`."""
    findings: list[Finding] = []
    cards: str = ""
    has_misdraws: bool = False
    has_holds: bool = False

    def add(self, shoe: ShoeState, first_round: int = 1) -> None:
        """Add a whole shoe, or a shoe that holds only its play from `first_round` on."""
        self.add_play(shoe, shoe.rounds)
        cards = cards_drawn(shoe)
        self.findings = in_order([*self.findings, *findings_in(shoe, cards, first_round)])
        self.cards = " ".join([self.cards, *cards] if self.cards else cards)
        self.has_misdraws |= any(map(is_misdrawn, shoe.rounds.values()))
        self.has_holds |= any(round.holds for round in shoe.rounds.values())

    def add_play(self, shoe: ShoeState, by_number: dict[int, Round]) -> None:
        """Add some of a shoe's rounds to the `parts`, and to nothing else."""
        table = shoe.first.table
        for context, rounds in groupby(by_number.values(), attrgetter("context")):
            if self.stint is None or self.stint.context != context:
                self._end_stint(table)
                self.stint = _Stint(context, shoe.decks or DECKS_IF_UNKNOWN)
            _add_rounds(self._part(table, context), self.stint, list(rounds))
        for event, *_ in shoe.interruptions:
            if event.starts_record and isinstance(event, _RESTATING) and event.round in by_number:
                part = self._part(table, by_number[event.round].context)
                part.restatements.append(event.position)

    def finish(self, table: str, last: int) -> Summary:
        """The summary. The tally takes no more rounds after this."""
        self._end_stint(table)
        for part in self.parts:
            if len(part.dealers) == 1:
                part.shared = {}
        return Summary(
            last, self.parts, self.findings, self.cards, self.has_misdraws, self.has_holds
        )

    def _part(self, table: str, context: DealingContext) -> ShoePlay:
        for part in self.parts:
            if part.day == context.day and part.opening == context.opening:
                return part
        self.parts.append(ShoePlay(table, context.day, context.opening, {}, {}, {}))
        return self.parts[-1]

    def _end_stint(self, table: str) -> None:
        if self.stint:
            _add_stint(self._part(table, self.stint.context), self.stint)
        self.stint = None


def summarise(shoe: ShoeState, last: int) -> Summary:
    tally = Tally()
    tally.add(shoe)
    return tally.finish(shoe.first.table, last)


def play_in(shoe: ShoeState, since: str, until: str) -> list[ShoePlay]:
    """The play of the rounds that began from one instant to another."""
    tally = Tally()
    tally.add_play(
        shoe,
        {n: round for n, round in shoe.rounds.items() if since <= (round.first.at or "") <= until},
    )
    return tally.finish(shoe.first.table, 0).parts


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


def luck_margin(variance: int) -> int:
    """How far a win may be from its mean, 19 times in 20: 1.96 standard deviations."""
    return isqrt(max(variance, 0) * 196**2) // 100


class _Odds:
    """The edges and covariances under one set of rules, each fetched when it is first needed."""

    def __init__(self, rules: Rules, decks: int) -> None:
        self.edge = cache(lambda on: edge(rules, on, decks).as_integer_ratio())
        self.on_turnover = cache(lambda on: turnover_edge(rules, on, decks).as_integer_ratio())
        self._covariance = cache(lambda a, b: covariance(rules, a, b, decks).as_integer_ratio())

    def variance(self, products: _Products) -> int:
        variance = 0
        for wager, by_other in products.items():
            for other, product in by_other.items():
                numerator, denominator = self._covariance(wager, other)
                variance += half_up(product * numerator, denominator)
        return variance


_known_odds: list[tuple[Rules, int, _Odds]] = []


def _odds_of(stint: _Stint) -> _Odds:
    """A floor has few sets of rules, so the latest are kept. Rules cannot be a dict's keys."""
    rules, decks = stint.context.rules, stint.decks
    for known_rules, known_decks, odds in _known_odds:
        if known_decks == decks and known_rules == rules:
            return odds
    odds = _Odds(rules, decks)
    _known_odds[:] = [(rules, decks, odds), *_known_odds[: _MOST_ODDS - 1]]
    return odds


def _add_products(products: _Products, staked: _Stakes) -> None:
    """Bets of one round win and lose together, so its stakes are multiplied wager by wager."""
    for wager, first in staked.items():
        by_other = products.get(wager) or products.setdefault(wager, {})
        for other, second in staked.items():
            by_other[other] = by_other.get(other, 0) + first * second


_QUARTERS = {f"{minute:02}": f"{minute - minute % 15:02}" for minute in range(60)}


def _quarter_of(at: str | None) -> str:
    """Such as `2026-03-08T13:45`, in UTC. It is "" for a round with no time."""
    return at[:14] + _QUARTERS[at[14:16]] if at else ""


def _add_rounds(part: ShoePlay, stint: _Stint, rounds: list[Round]) -> None:
    """Add rounds that were dealt in the stint's context. Their bets go to the stint."""
    odds, context = _odds_of(stint), stint.context
    is_marked = context.rules.commission_due == "marked"
    last_bets = [round.bets[-1].placed.position for round in rounds if round.bets]
    part.last_play = max(part.last_play, *last_bets, *[round.last.position for round in rounds])
    by_bettor: dict[_Bettor, BetTotals] = defaultdict(BetTotals, stint.bettors)
    by_patron: dict[str, _Products] = defaultdict(dict, stint.by_patron)
    for round in rounds:
        staked: _Stakes = {}
        staked_by: dict[str, _Stakes] = {}
        decided = round.is_decided
        if end := "misdeal" if not decided and round.is_misdeal else round.end:
            part.ends[end] = part.ends.get(end, 0) + 1
        began = _quarter_of(round.first.at)
        quarter = part.quarters.get(began) or part.quarters.setdefault(began, PlayTotals())
        quarter.count_end(end)
        if not decided or round.holds or context.opening == play.NO_OPENING:
            part.is_win_unknown |= _is_win_unknown(round)
        for bet in round.bets:
            placed = bet.placed
            on: str = placed.on
            patron, stake = placed.patron, placed.amount
            bettor = by_bettor[patron, None if patron else placed.seat]
            if bet.result == "cancelled":
                continue
            part.has_bets = True
            paid = bet.paid
            if placed.set_kind:
                _add_to_set(part, bet, odds, is_decided=decided)
                if placed.set_kind == "promotional":
                    on, paid = free(on), worth_to_patron(placed, paid)
            bettor.paid += paid
            bettor.assessed += bet.taken
            quarter.paid += paid
            quarter.assessed += bet.taken
            if is_marked:
                quarter.marked += bet.taken
            if decided:
                kept, whole = odds.edge(on)
                theoretical = half_up(stake * kept, whole)
                bettor.bets += 1
                bettor.handle += stake
                bettor.theoretical += theoretical
                quarter.bets += 1
                quarter.handle += stake
                quarter.theoretical += theoretical
                staked[on] = staked.get(on, 0) + stake
                theirs = staked_by.setdefault(patron or "", {})
                theirs[on] = theirs.get(on, 0) + stake
        _add_products(stint.at_table, staked)
        for name, theirs in staked_by.items():
            _add_products(by_patron[name], theirs)
    stint.bettors, stint.by_patron = list(by_bettor.items()), dict(by_patron)


def worth_to_patron(placed: play.BetPlaced, net: int) -> int:
    """A bet's net in money. A promotional stake was free, so to lose it costs nothing."""
    return max(net, 0) if placed.set_kind == "promotional" else net


def _add_to_set(part: ShoePlay, bet: Bet, odds: _Odds, *, is_decided: bool) -> None:
    placed, lost = bet.placed, max(-bet.paid, 0)
    for bets in part.sets:
        if (bets.patron, bets.chip_set, bets.kind) == (
            placed.patron,
            placed.chip_set,
            placed.set_kind,
        ):
            break
    else:
        bets = SetBets(placed.chip_set or "", cast(SetKind, placed.set_kind), placed.patron)
        part.sets.append(bets)
    bets.lost += lost
    bets.won += max(bet.paid, 0)
    if bets.kind == "rolling":
        kept, whole = odds.on_turnover(placed.on)
        bets.expected += half_up(lost * kept, whole)
        kept, whole = odds.edge(placed.on)
        bets.theoretical += half_up(placed.amount * kept, whole) if is_decided else 0


def _add_stint(part: ShoePlay, stint: _Stint) -> None:
    """Add the bets of a stint that takes no more rounds."""
    odds, context = _odds_of(stint), stint.context
    part.variance += odds.variance(stint.at_table)
    dealer = context.dealer or ""
    part.dealers.setdefault(dealer, BetTotals())
    shared = part.shared.setdefault(dealer, {})
    for (patron, seat), bettor in stint.bettors:
        bettor.marked = bettor.assessed if context.rules.commission_due == "marked" else 0
        bettor.variance = odds.variance(stint.by_patron.pop(patron or "", {}))
        name = account(patron, seat)
        for totals, key in ((part.accounts, name), (shared, name), (part.dealers, dealer)):
            totals[key] = totals[key] + bettor if key in totals else bettor
