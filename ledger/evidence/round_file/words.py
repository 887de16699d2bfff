"""The sentences in which an evidence file tells its events. They are part of format 1."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from ledger.baccarat.cards import VALUE, total
from ledger.baccarat.drawing import due
from ledger.baccarat.wagers import PUSH, Rules
from ledger.events import Event, holds, play, streams, tables
from ledger.events.amendments import GapFilled, RecordCorrected
from ledger.events.base import Signed
from ledger.events.office import KeyRotated, LedgerCreated, RecordQuarantined
from ledger.records.commands import Deal, held_proposal
from ledger.values.money import decimal_text

_RANKS = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king", "0": "ten or picture"}
_SUITS = {"S": " of spades", "H": " of hearts", "D": " of diamonds", "C": " of clubs", "": ""}
_WAGERS = {"dragon7": "Dragon 7", "panda8": "Panda 8", "lucky6": "Lucky 6"}
_RESULTS = {"won": "wins", "lost": "loses", "push": "is a push", "void": "is void"}
_ORDINALS = {1: "first", 2: "second", 3: "third"}


def card_name(card: str) -> str:
    return _RANKS.get(card[0], card[0]) + _SUITS[card[1:]]


def wager(on: str) -> str:
    return _WAGERS.get(on, on.replace("_", " ").title())


def result(winner: str, players: int, bankers: int) -> str:
    if winner == "tie":
        return f"A tie at {players}"
    return f"{winner.title()} wins, {max(players, bankers)} to {min(players, bankers)}"


def misdraw(event: RecordQuarantined) -> str:
    return (
        f"A {'deal' if event.player else 'record'} was refused, and does not count as play."
        + _if("Reported for Player:", _cards(event.player))
        + _if("Reported for Banker:", _cards(event.banker))
        + _if(f"Reported for {str(event.hand).title()}:", event.card and card_name(event.card))
        + _if("Reported winner:", event.winner and event.winner.title())
        + f" The rule that it broke: {event.rule}."
    )


def of_another_round(event: Event) -> str:
    return f"An event of the type {event.type}, which is not of this round."


def _cards(cards: Iterable[str]) -> str:
    return ", ".join(map(card_name, cards))


def _signers(signed: Signed) -> str:
    return "Signed by " + ", ".join(f"{role} {who}" for role, who in signed.items()) + "."


def _if(label: str, value: object) -> str:
    return f" {label} {value}." if value else ""


def _reason(player: Sequence[str], banker: Sequence[str], hand: str) -> str:
    """Why a hand of two cards draws or stands."""
    players, bankers = total(player[:2]), total(banker[:2])
    if max(players, bankers) >= 8:
        holder = "Player" if players >= bankers else "Banker"
        return f"{holder} has a natural {max(players, bankers)}, so both stand."
    if hand == "player":
        return f"Player has {players}, so Player {'draws' if players <= 5 else 'stands'}."
    seen = f"Player's third card is worth {VALUE[player[2]]}" if player[2:] else "Player stood"
    act = "draws" if due(player, banker[:2]) == "banker" else "stands"
    return f"Banker has {bankers} and {seen}, so Banker {act}."


class Words:
    """Words for one ledger's currency, with times at one offset from UTC."""

    def __init__(self, created: LedgerCreated, utc_offset: int) -> None:
        self.created, self.clock = created, timezone(timedelta(minutes=utc_offset))

    def money(self, minor: int) -> str:
        return f"{Decimal(decimal_text(minor, self.created.places)):,f} {self.created.currency}"

    def time(self, at: str | None) -> str:
        return (
            f"{datetime.fromisoformat(at).astimezone(self.clock):%Y-%m-%d %H:%M:%S}" if at else ""
        )

    def settlement(self, result: str, net: int, commission: int) -> str:
        after = f" after a commission of {self.money(commission)}" if commission else ""
        return f"{_RESULTS.get(result, result)}, for a net of {self.money(net)}{after}"

    def rules(self, rules: Rules, wagers: Iterable[str]) -> list[str]:
        """The table's rules, with the pay tables of these wagers."""
        step, low, high = (
            n and self.money(n) for n in (rules.commission_step, rules.min, rules.max)
        )
        when = "marked and collected later" if rules.commission_due == "marked" else "taken at once"
        lines = [
            f"The game is {rules.variant} baccarat. Commission on a Banker win is "
            f"{(Decimal(rules.commission) * 100).normalize():f}%, {when}."
            + _if("It is rounded up to a multiple of", step)
            + _if("The minimum bet is", low)
            + _if("The maximum bet is", high)
        ]
        for on in dict.fromkeys(wagers):
            pays = (
                f"{'is a push' if odds == PUSH else f'pays {odds} to 1'} for “{fact}”"
                for fact, odds in rules.pays[on]
            )
            lines.append(f"A bet on {wager(on)} {', '.join(pays)}, and otherwise loses.")
        return lines

    def play(self, event: Event, player: Sequence[str], banker: Sequence[str]) -> str:
        """One event. The hands are as they stood after it."""
        match event:
            case play.CardDealt():
                hand, name = player if event.hand == "player" else banker, event.hand.title()
                why = f"{_reason(player, banker, event.hand)} " if len(hand) == 3 else ""
                return (
                    f"{why}{name}'s {_ORDINALS.get(len(hand), 'next')} card is "
                    f"the {card_name(event.card)}. {name} has {total(hand)}."
                )
            case play.RoundDecided():
                hands = {"player": player, "banker": banker}
                stands = (_reason(player, banker, hand) for hand in hands if len(hands[hand]) == 2)
                won = result(event.winner, event.player_total, event.banker_total)
                return " ".join([*dict.fromkeys(stands), f"{won}."])
        told = self._bet(event) or self._amendment(event) or self._recovery(event)
        return told or self._setting(event)

    def held(self, event: holds.RecordHeld) -> str:
        refused = held_proposal(event)
        if isinstance(refused, Deal):
            stated = (
                _if("Reported for Player:", _cards(refused.player))
                + _if("Reported for Banker:", _cards(refused.banker))
                + _if("Reported winner:", refused.winner and refused.winner.title())
            )
        elif isinstance(refused, play.CardDealt):
            stated = _if(f"Reported for {refused.hand.title()}:", card_name(refused.card))
        elif isinstance(refused, play.BetCancelled | play.PayoutStated):
            net = self.money(refused.net) if isinstance(refused, play.PayoutStated) else None
            stated = f" It {'pays' if net else 'cancels'} bet {refused.of.id}.{_if('Net', net)}"
        else:
            stated = f" It states: {self._bet(refused) or self._amendment(refused)}"
        return (
            f"Record {event.of.id} is held, and does not count as play.{stated} "
            f"The rule that it broke: {event.rule}."
        )

    def _recovery(self, event: Event) -> str | None:
        match event:
            case holds.RecordHeld():
                return self.held(event)
            case holds.HoldReleased() | holds.HoldDismissed():
                fate = "released" if isinstance(event, holds.HoldReleased) else "dismissed"
                return (
                    f"The record held at position {event.target} is {fate}. "
                    f"Reason: “{event.reason}”. {_signers(event.signed)}"
                )
            case holds.HoldReplaced():
                return f"The record held at position {event.target} has now been accepted."
            case play.RoundMisdealt():
                return "The round is a misdeal, and has no result."
            case play.RoundLeft():
                return "The table moves on while the round is unfinished."
            case play.RoundPlaced():
                where = "no" if event.opening == play.NO_OPENING else "its"
                return (
                    f"The round is put in {where} opening of the table. Dealer: "
                    f"{event.dealer or 'none'}. Supervisor: {event.supervisor or 'none'}."
                )
            case play.CardUnread():
                return "A record comes that cannot be read, and that may be a card of the round."
            case play.ClockDoubted():
                return f"A record of the shoe is dated {event.reason}."
            case play.ShoeShuffled() if event.inferred:
                return (
                    f"Play comes with no shuffle, so the ledger begins shoe {event.shoe}, and "
                    f"takes it to have {event.decks} deck(s)."
                )
            case GapFilled():
                return "The round goes on, though the table's closer had cut it short."
        return None

    def _bet(self, event: Event) -> str | None:
        match event:
            case play.BetPlaced():
                return (
                    f"A bet of {self.money(event.amount)} in {event.tender} is placed on "
                    f"{wager(event.on)}.{_if('Patron', event.patron)}{_if('Seat', event.seat)}"
                    f"{_if('Chip set', event.chip_set)}"
                )
            case play.BetCancelled():
                return f"The bet at position {event.bet} is cancelled."
            case play.BetSettled():
                return (
                    f"{'On the corrected cards, the' if event.restated else 'The'} "
                    f"{wager(event.on)} bet at position {event.bet} "
                    f"{self.settlement(event.result, event.net, event.commission)}."
                )
            case play.SettlementReversed():
                return (
                    f"The net of {self.money(event.net)} on the bet at position {event.bet} "
                    "is reversed."
                )
            case play.PayoutStated():
                taken = None if event.commission is None else self.money(event.commission)
                return (
                    f"The bet at position {event.bet} is stated to have really been paid a net of "
                    f"{self.money(event.net)}.{_if('The commission taken was', taken)}"
                )
            case tables.CommissionOwed():
                return (
                    f"The marked commission of {' '.join(streams.parts(event.account))} "
                    f"changes by {self.money(event.change)}."
                )
        return None

    def _amendment(self, event: Event) -> str | None:
        match event:
            case play.RoundCorrected():
                return (
                    f"The cards are corrected. Player: {_cards(event.player)}. Banker: "
                    f"{_cards(event.banker)}. Reason: “{event.reason}”. {_signers(event.signed)}"
                )
            case play.RoundVoided():
                return (
                    f"The round is voided.{_if('Cards set aside:', _cards(event.cards))} "
                    f"Reason: “{event.reason}”. {_signers(event.signed)}"
                )
            case RecordCorrected():
                return (
                    f"The bet at position {event.target} is corrected."
                    f"{_if('Patron', event.patron)}{_if('Made in', event.tender)}"
                    f"{_if('Chip set', event.chip_set)}"
                    f"{_if('Made at', self.time(event.to_time))} "
                    f"Reason: “{event.reason}”. {_signers(event.signed)}"
                )
            case play.IrregularityRuled():
                aside = _if("Cards set aside:", _cards(event.cards))
                return f"An irregularity is ruled on, and play goes on: “{event.reason}”.{aside}"
            case RecordQuarantined():
                return misdraw(event)
            case tables.GapReported():
                return f"A gap in the record is reported: “{event.reason}”."
            case play.PlayInterrupted():
                if event.round:
                    return "Play is interrupted, and the round abandoned."
                return "Play is interrupted."
        return None

    def _setting(self, event: Event) -> str:
        match event:
            case LedgerCreated():
                return f"The ledger is created, in {event.currency}, for the zone {event.timezone}."
            case KeyRotated():
                return f"The signing key is changed to {event.key}."
            case play.ShoeShuffled():
                return f"Shoe {event.shoe} is shuffled, with {event.decks} deck(s)."
            case play.ShoeAttended():
                return (
                    f"The {'rules and staff are' if event.rules else 'staff are'} named."
                    f" Dealer: {event.dealer or 'none'}. Supervisor: {event.supervisor or 'none'}."
                )
            case play.CardsBurned():
                seen = _if("Face up:", _cards(event.cards))
                return f"Cards are burned.{seen}{_if('Face down:', event.hidden)}"
            case play.CutCardShown():
                return "The cut card shows."
            case play.HandImported():
                net = None if event.net is None else self.money(event.net)
                return (
                    f"A row of a hand history gives the cards. Player: {_cards(event.player)}. "
                    f"Banker: {_cards(event.banker)}.{_if('It states a net of', net)}"
                )
        return f"An event of the type {event.type} is recorded."
