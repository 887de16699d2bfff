"""Events in a shoe's stream."""

from typing import ClassVar, Literal

from ledger.baccarat.drawing import Hand, Winner
from ledger.baccarat.wagers import Result, Rules, Wager
from ledger.events.base import Event, Minor, Ref, Signed, Stake

Tender = Literal["chips", "cash"]


class ShoeShuffled(Event, tag="shoe.shuffled.1"):
    shoe: str
    decks: int
    commitment: str | None = None


class ShoeAttended(Event, tag="shoe.attended.1"):
    """Repeats in the shoe's stream who deals it and under what rules, so that it replays alone."""

    opening: int
    dealer: str | None = None
    supervisor: str | None = None
    rules: Rules | None = None


class CardsBurned(Event, tag="cards.burned.1"):
    cards: tuple[str, ...] = ()
    hidden: int = 0


class BetPlaced(Event, tag="bet.placed.1"):
    round: int
    on: Wager
    amount: Stake
    patron: str | None = None
    seat: str | None = None
    tender: Tender = "chips"


class BetCancelled(Event, tag="bet.cancelled.1"):
    derived: ClassVar = ("bet", "round", "patron", "cash_day")
    of: Ref
    bet: int = 0
    round: int = 0
    patron: str | None = None
    cash_day: str | None = None


class CardDealt(Event, tag="card.dealt.1"):
    round: int
    hand: Hand
    card: str


class Deal(Event, tag="deal"):
    """A command only: it is stored as the cards that it deals."""

    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    winner: Winner | None = None


class RoundDecided(Event, tag="round.decided.1"):
    round: int
    winner: Winner
    player_total: int
    banker_total: int


class BetSettled(Event, tag="bet.settled.1"):
    round: int
    bet: int
    on: Wager
    result: Result
    net: Minor
    commission: Minor = 0
    patron: str | None = None
    restated: bool = False


class SettlementReversed(Event, tag="settlement.reversed.1"):
    round: int
    bet: int
    net: Minor
    commission: Minor = 0
    patron: str | None = None


class PayoutStated(Event, tag="payout.stated.1"):
    derived: ClassVar = ("bet", "round", "patron")
    of: Ref
    net: Minor
    commission: Minor | None = None
    bet: int = 0
    round: int = 0
    patron: str | None = None


class CutCardShown(Event, tag="cut_card.shown.1"):
    pass


class IrregularityRuled(Event, tag="irregularity.ruled.1"):
    round: int
    reason: str
    cards: tuple[str, ...] = ()


class PlayInterrupted(Event, tag="play.interrupted.1"):
    """A gap fell in this shoe, and `round`, if one was in play, is abandoned."""

    round: int | None = None


class RoundVoided(Event, tag="round.voided.1"):
    round: int
    reason: str
    signed: Signed
    cards: tuple[str, ...] = ()


class RoundCorrected(Event, tag="round.corrected.1"):
    shoe: str
    shoe_day: str
    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    reason: str
    signed: Signed


class ShoeEnded(Event, tag="shoe.ended.1"):
    salt: str | None = None
    order: tuple[str, ...] | None = None


class HandImported(Event, tag="hand.imported.1"):
    """A row of a hand history. `rules` stands on the first row of a stream only."""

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
