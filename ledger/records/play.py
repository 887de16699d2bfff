"""The records that only tables send: staff, shuffles, bets and cards."""

from typing import Annotated

from msgspec import Meta

from ledger.baccarat.drawing import Hand
from ledger.baccarat.wagers import Wager
from ledger.errors import BadRecord
from ledger.events import Event, play, tables
from ledger.policy import Permission
from ledger.records import commands
from ledger.records.base import (
    Card,
    Cards,
    ChipRecord,
    Decks,
    Id,
    Name,
    Reason,
    Reference,
    RoundNumber,
    TableRecord,
    Whole,
    card,
    cards,
    text,
    winner,
)
from ledger.records.chip_sets import ChipSet, other_set
from ledger.values.money import Currency


class Staff(TableRecord, tag="staff"):
    posted_with = Permission.POST_RECORDS
    dealer: Name | None = None
    supervisor: Name | None = None

    def proposal(self, currency: Currency) -> Event:
        return tables.StaffChanged(text(self.dealer), text(self.supervisor))


class Shuffle(TableRecord, tag="shuffle"):
    posted_with = Permission.POST_RECORDS
    shoe: Name
    decks: Decks
    commitment: Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$", max_length=64)] | None = None

    def proposal(self, currency: Currency) -> Event:
        commitment = self.commitment and self.commitment.lower()
        return play.ShoeShuffled(str(self.shoe), self.decks, commitment)


class Burn(TableRecord, tag="burn"):
    posted_with = Permission.POST_RECORDS
    cards: Cards | None = None
    hidden: Whole | None = None

    def proposal(self, currency: Currency) -> Event:
        return play.CardsBurned(cards(self.cards), self.hidden or 0)


class Bet(ChipRecord, tag="bet"):
    posted_with = Permission.POST_RECORDS
    round: RoundNumber
    on: Wager
    patron: Name | None = None
    seat: Name | None = None
    tender: play.Tender = "chips"
    chip_set: ChipSet = None

    def proposal(self, currency: Currency) -> Event:
        amount, _ = currency.chips(self.amount, self.chips)
        patron, seat, chip_set = text(self.patron), text(self.seat), None
        if self.chip_set is not None:
            chip_set = other_set(self.chip_set)
            play.require_one_tender(self.tender, chip_set)
        return play.BetPlaced(self.round, self.on, amount, patron, seat, self.tender, chip_set)


class CancelBet(TableRecord, tag="cancel_bet"):
    posted_with = Permission.POST_RECORDS
    bet: Id | Reference

    def proposal(self, currency: Currency) -> Event:
        return play.BetCancelled(self.ref(self.bet))


class DealCard(TableRecord, tag="card"):
    posted_with = Permission.POST_RECORDS
    round: RoundNumber
    hand: Hand
    card: Card

    def proposal(self, currency: Currency) -> Event:
        return play.CardDealt(self.round, self.hand, card(self.card))


class Deal(TableRecord, tag="deal"):
    posted_with = Permission.POST_RECORDS
    round: RoundNumber
    player: Cards
    banker: Cards
    winner: Annotated[str, Meta(max_length=64, examples=["banker"])] | None = None

    def proposal(self, currency: Currency) -> commands.Deal:
        stated = None if self.winner is None else winner(self.winner)
        return commands.Deal(self.round, cards(self.player), cards(self.banker), stated)


class CutCard(TableRecord, tag="cut_card"):
    posted_with = Permission.POST_RECORDS

    def proposal(self, currency: Currency) -> Event:
        return play.CutCardShown()


class Irregularity(TableRecord, tag="irregularity"):
    posted_with = Permission.POST_RECORDS
    round: RoundNumber
    reason: Reason
    cards: Cards | None = None

    def proposal(self, currency: Currency) -> Event:
        return play.IrregularityRuled(self.round, self.reason, cards(self.cards))


class EndShoe(TableRecord, tag="end_shoe"):
    posted_with = Permission.POST_RECORDS
    salt: Annotated[str, Meta(max_length=1024)] | None = None
    order: Cards | None = None

    def proposal(self, currency: Currency) -> Event:
        if self.order is None:
            if self.salt is not None:
                raise BadRecord(
                    "missing-field",
                    "<field salt> opens nothing without <field order>",
                    "give both",
                    field="order",
                )
            return play.ShoeEnded()
        cards(self.order)
        # The commitment is a hash of the shuffler's own spelling, so that is kept.
        return play.ShoeEnded(self.salt, tuple(map(str, self.order)))
