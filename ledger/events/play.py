"""Events in a shoe's stream."""

from typing import ClassVar, Literal

from ledger.baccarat.drawing import Hand, Winner
from ledger.baccarat.wagers import Result, Rules, Wager
from ledger.errors import BadRecord
from ledger.events.base import Event, EventWithMappings, Minor, Ref, Signed, Stake
from ledger.events.chip_sets import SetKind

Tender = Literal["chips", "cash"]
NO_OPENING = -1
"""In place of an opener's position, for play at a table that had not been opened."""


class ShoeShuffled(Event, tag="shoe.shuffled.1", frozen=True):
    """An `inferred` one stands in for a shuffle that did not come before its shoe's play."""

    shoe: str
    decks: int
    commitment: str | None = None
    inferred: bool = False


class ShoeAttended(Event, tag="shoe.attended.1", frozen=True):
    """Repeats in the shoe's stream who deals it and under what rules, so that it replays alone."""

    opening: int
    dealer: str | None = None
    supervisor: str | None = None
    rules: Rules | None = None
    new_limits: bool = False
    """Whether `rules` only change the limits, which bets that are already down need not meet."""


class CardsBurned(Event, tag="cards.burned.1", frozen=True):
    cards: tuple[str, ...] = ()
    hidden: int = 0


class BetPlaced(Event, tag="bet.placed.1", frozen=True):
    round: int
    on: Wager
    amount: Stake
    patron: str | None = None
    seat: str | None = None
    tender: Tender = "chips"
    chip_set: str | None = None
    set_kind: SetKind | None = None


def require_one_tender(tender: Tender, chip_set: str | None) -> None:
    if chip_set and tender == "cash":
        fault = "a bet in cash is in no chip set"
        remedy = "leave out <field tender> or <field chip_set>"
        raise BadRecord("conflicting-values", fault, remedy, field="chip_set")


class BetCancelled(Event, tag="bet.cancelled.1", frozen=True):
    derived: ClassVar = ("bet", "round", "patron", "cash_day")
    of: Ref
    bet: int = 0
    round: int = 0
    patron: str | None = None
    cash_day: str | None = None


class CardDealt(Event, tag="card.dealt.1", frozen=True):
    round: int
    hand: Hand
    card: str


class RoundDecided(Event, tag="round.decided.1", frozen=True):
    round: int
    winner: Winner
    player_total: int
    banker_total: int


class BetSettled(Event, tag="bet.settled.1", frozen=True):
    round: int
    bet: int
    on: Wager
    result: Result
    net: Minor
    commission: Minor = 0
    patron: str | None = None
    restated: bool = False


class SettlementReversed(Event, tag="settlement.reversed.1", frozen=True):
    round: int
    bet: int
    net: Minor
    commission: Minor = 0
    patron: str | None = None


class PayoutStated(Event, tag="payout.stated.1", frozen=True):
    derived: ClassVar = ("bet", "round", "patron")
    of: Ref
    net: Minor
    commission: Minor | None = None
    bet: int = 0
    round: int = 0
    patron: str | None = None


class CutCardShown(Event, tag="cut_card.shown.1", frozen=True):
    pass


class IrregularityRuled(Event, tag="irregularity.ruled.1", frozen=True):
    round: int
    reason: str
    cards: tuple[str, ...] = ()


class PlayInterrupted(Event, tag="play.interrupted.1", frozen=True):
    """A gap fell in this shoe, and `round`, if one was in play, is abandoned."""

    round: int | None = None


class RoundVoided(EventWithMappings, tag="round.voided.1", frozen=True):
    round: int
    reason: str
    signed: Signed
    cards: tuple[str, ...] = ()


class EarlierRoundVoided(RoundVoided, tag="round.voided.2", frozen=True, kw_only=True):
    """An auditor's void, which names its shoe and so can reach any round."""

    shoe: str
    shoe_day: str


class RoundPlaced(Event, tag="round.placed.1", frozen=True):
    """Gives one round its own opening and staff. It has `rules` if they are not the shoe's."""

    derived: ClassVar = ("opening", "dealer", "supervisor", "rules")
    round: int
    opening: int = 0
    dealer: str | None = None
    supervisor: str | None = None
    rules: Rules | None = None


class RoundLeft(Event, tag="round.left.1", frozen=True):
    """Play moved on from an unfinished round. It is a misdeal, unless its cards still come."""

    round: int


class RoundMisdealt(Event, tag="round.misdealt.1", frozen=True):
    """The round cannot be judged. It takes no more cards, and loses any result that it had."""

    round: int
    rule: str


class CardUnread(Event, tag="card.unread.1", frozen=True):
    """A malformed record came that may have been a card of this round."""

    round: int
    refused_id: str | None = None


class ClockDoubted(Event, tag="clock.doubted.1", frozen=True):
    """The time of a record in this shoe does not fit, so its order of arrival placed it."""

    reason: str


class RoundCorrected(EventWithMappings, tag="round.corrected.1", frozen=True):
    shoe: str
    shoe_day: str
    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    reason: str
    signed: Signed


class ShoeEnded(Event, tag="shoe.ended.1", frozen=True):
    salt: str | None = None
    order: tuple[str, ...] | None = None


class HandImported(Event, tag="hand.imported.1", frozen=True):
    """A row of a hand history. It has `rules` only if it starts its stream, or they changed."""

    derived: ClassVar = ("round",)
    player: tuple[str, ...]
    banker: tuple[str, ...]
    winner: Winner | None = None
    shoe: str | None = None
    label: str | None = None
    on: Wager | None = None
    amount: Minor = 0
    patron: str | None = None
    net: Minor | None = None
    decks: int | None = None
    rules: Rules | None = None
    round: int = 0
    joins: str | None = None
    """The id of an earlier row of the same round, where `label` might not lead to that round."""
