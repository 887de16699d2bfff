"""The state of a shoe, built from its events. The rules decide on it, and views read it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from ledger.aggregates.base import Aggregate
from ledger.aggregates.rounds import Bet, DealingContext, Hold, Round, corrected_bet
from ledger.baccarat.drawing import due
from ledger.baccarat.wagers import house_rules
from ledger.events import Event, holds, play
from ledger.events.amendments import RecordCorrected
from ledger.records.commands import held_proposal

_UNATTENDED = DealingContext(0, None, house_rules())
# An interruption's `cards` when the last round was over. No round has more than six.
_AFTER_ITS_CARDS = 6


class Interruption(NamedTuple):
    """Anything but a bet or a card: a burn, the cut card, a ruling, a void, a payout and so on.

    It came after `cards` cards of the round numbered `round`, which is 0 before the first.
    """

    event: Event
    context: DealingContext
    round: int
    cards: int


class ShoeState(Aggregate):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.first = Event()
        self.label: str | None = None
        self.decks: int | None = None
        self.context = _UNATTENDED
        self.shuffle_event: play.ShoeShuffled | None = None
        """If the shoe was inferred, the table's own replaces the ledger's once it has come."""
        self.shuffled_in = 0
        """The `opening` of its first context."""
        self.rounds: dict[int, Round] = {}
        """In order of number."""
        self.round: Round | None = None
        """The one with the highest number."""
        self.interruptions: list[Interruption] = []
        self.seen: dict[str, int] = {}
        self.drawn = 0
        self.all_suited = True
        self.ended: play.ShoeEnded | None = None
        self.unread: dict[int, play.CardUnread] = {}
        """By round."""
        self.carried_at = 0
        """The position at which it was last shuffled or carried into an opening."""
        self.clock_doubted: play.ClockDoubted | None = None

    @property
    def is_active(self) -> bool:
        return self.ended is None

    @property
    def is_inferred(self) -> bool:
        """Whether the ledger began it, for play that came with no shuffle."""
        return isinstance(self.first, play.ShoeShuffled) and self.first.inferred

    @property
    def lacks_shuffle(self) -> bool:
        return self.shuffle_event is not None and self.shuffle_event.inferred

    @property
    def shuffled_at(self) -> str:
        return (self.shuffle_event or self.first).at or ""

    @property
    def latest_at(self) -> str:
        """The time of the latest round's last bet or card, or else of the shuffle."""
        return self.round.latest_at if self.round else self.shuffled_at

    def apply(self, event: Event) -> None:
        _APPLY[type(event)](self, event)

    def _shuffled(self, event: play.ShoeShuffled) -> None:
        if self.shuffle_event is None:
            self.first, self.label = event, event.shoe
        self.shuffle_event, self.decks = event, event.decks

    def _attended(self, event: play.ShoeAttended) -> None:
        rules = event.rules or self.context.rules
        self.context = DealingContext(
            event.opening, event.day, rules, event.dealer, event.supervisor
        )
        self.shuffled_in = self.shuffled_in or event.opening
        if event.rules and not event.new_limits:
            self.carried_at = event.position
        round = self.round
        if round and round.end is None and not (round.player or round.is_overdue):
            if event.new_limits and round.bets:
                return
            # Whoever deals the first card deals the round.
            round.context = self.context

    def _placed(self, event: play.RoundPlaced) -> None:
        round = self._round(event.round, event)
        if not round.player:
            rules = event.rules or self.context.rules
            round.context = DealingContext(
                event.opening, event.day, rules, event.dealer, event.supervisor
            )
        if event.placed and event.placed.late:
            round.is_overdue = True
        if round.end == "abandoned":
            round.end = None
            self.interruptions.remove(self.abandonment(round))

    def abandonment(self, round: Round) -> Interruption:
        """The break in play by which a round was abandoned."""
        [abandonment] = [
            interruption
            for interruption in self.interruptions
            if isinstance(interruption.event, play.PlayInterrupted)
            and interruption.event.round == round.number
        ]
        return abandonment

    def _left(self, event: play.RoundLeft) -> None:
        self.rounds[event.round].is_overdue = True
        self._interrupt(event)

    def _misdealt(self, event: play.RoundMisdealt) -> None:
        round = self.rounds[event.round]
        round.end, round.misdealt = "misdeal", event
        for bet in round.live_bets():
            bet.result, bet.net, bet.commission, bet.taken_at_settlement = None, 0, 0, 0
        self._interrupt(event)

    def _held(self, event: holds.RecordHeld) -> None:
        self.rounds[event.round].holds += (Hold(event, held_proposal(event)),)
        self._interrupt(event)

    def _hold_ended(self, event: holds.HoldEnded) -> None:
        for hold in self.rounds[event.round].holds:
            if hold.event.position == event.target:
                hold.ended = event
        self._interrupt(event)

    def _card_unread(self, event: play.CardUnread) -> None:
        self.unread[event.round] = event

    def _clock_doubted(self, event: play.ClockDoubted) -> None:
        self.clock_doubted = self.clock_doubted or event

    def _imported(self, event: play.HandImported) -> None:
        if not self.rounds:
            self.first, self.label, self.decks = event, event.shoe, event.decks
        if event.rules or event.day != self.context.day:
            self.context = replace(
                self.context, day=event.day, rules=event.rules or self.context.rules
            )
        self._round(event.round, event).label = event.label

    def _bet_placed(self, event: play.BetPlaced) -> None:
        round = self.rounds.get(event.round) or self._round(event.round, event)
        round.bets.append(Bet(event))

    def _bet_cancelled(self, event: play.BetCancelled) -> None:
        bet = self.rounds[event.round].bet(event.bet)
        bet.result, bet.net, bet.commission = "cancelled", 0, 0

    def _bet_corrected(self, event: RecordCorrected) -> None:
        round = self.rounds[event.round]
        if hold := next((h for h in round.holds if h.event.position == event.target), None):
            hold.event = replace(hold.event, patron=event.patron)
        else:
            bet = round.bet(event.target)
            bet.placed = corrected_bet(bet.placed, event)
            round.first, round.last = (
                bet.placed if end.position == event.target else end
                for end in (round.first, round.last)
            )
        self._interrupt(event)

    def _card_dealt(self, event: play.CardDealt) -> None:
        round, card = self.rounds.get(event.round) or self._round(event.round, event), event.card
        (round.player if event.hand == "player" else round.banker).append(card)
        round.due, round.last = due(round.player, round.banker), event
        self.seen[card] = self.seen.get(card, 0) + 1
        self.drawn += 1
        if len(card) == 1:
            self.all_suited = False

    def _decided(self, event: play.RoundDecided) -> None:
        self.rounds[event.round].end = event.winner

    def _settled(self, event: play.BetSettled) -> None:
        bet = self.rounds[event.round].bet(event.bet)
        bet.result, bet.net, bet.commission = event.result, event.net, event.commission
        if event.restated:
            bet.restated_at = event.position
        else:
            bet.paid = event.net
            bet.taken = bet.taken_at_settlement = event.commission

    def _reversed(self, event: play.SettlementReversed) -> None:
        bet = self.rounds[event.round].bet(event.bet)
        bet.paid -= event.net
        bet.taken -= event.commission

    def _payout_stated(self, event: play.PayoutStated) -> None:
        bet = self.rounds[event.round].bet(event.bet)
        bet.paid, bet.taken, bet.restated_at = event.net, bet.taken_by(event), event.position
        self._interrupt(event)

    def _burned(self, event: play.CardsBurned) -> None:
        self.drawn += event.hidden
        self._set_aside(event)

    def _interrupted(self, event: play.PlayInterrupted) -> None:
        if event.round:
            self.rounds[event.round].end = "abandoned"
        self._interrupt(event)

    def _voided(self, event: play.RoundVoided) -> None:
        round = self._round(event.round, event)
        if round.end is None:
            round.last = event
        round.end = "void"
        self._set_aside(event)

    def _corrected(self, event: play.RoundCorrected) -> None:
        round = self.rounds[event.round]
        self._count(round.player + round.banker, -1)
        round.player, round.banker, round.due = list(event.player), list(event.banker), None
        self._count(round.player + round.banker)
        self._interrupt(event)

    def _ended(self, event: play.ShoeEnded) -> None:
        self.ended = event

    def _round(self, number: int, event: Event) -> Round:
        round = self.rounds.get(number)
        if round is None:
            round = Round(number, self.context, event, event, [], [], [])
            self.rounds[number] = round
            if self.round is None or number > self.round.number:
                self.round = round
            else:
                self.rounds = dict(sorted(self.rounds.items()))
        return round

    def _set_aside(
        self, event: play.CardsBurned | play.IrregularityRuled | play.RoundVoided
    ) -> None:
        self._count(event.cards)
        self._interrupt(event)

    def _interrupt(self, event: Event) -> None:
        last, context = self.round, self.context
        if event.placed:
            # It may have come late, so its time says where it belongs.
            at = event.at or ""
            begun = (
                round for round in reversed(self.rounds.values()) if (round.first.at or "") <= at
            )
            last = next(begun, None)
            context = last.context if last else context
        cards = len(last.player + last.banker) if last and not last.end else _AFTER_ITS_CARDS
        self.interruptions.append(Interruption(event, context, last.number if last else 0, cards))

    def _count(self, cards: Iterable[str], step: int = 1) -> None:
        for card in cards:
            self.seen[card] = self.seen.get(card, 0) + step
            self.drawn += step
            self.all_suited &= len(card) == 2


_APPLY: dict[type[Event], Callable[[ShoeState, Any], None]] = {
    play.ShoeShuffled: ShoeState._shuffled,
    play.ShoeAttended: ShoeState._attended,
    play.HandImported: ShoeState._imported,
    play.CardsBurned: ShoeState._burned,
    play.BetPlaced: ShoeState._bet_placed,
    play.BetCancelled: ShoeState._bet_cancelled,
    RecordCorrected: ShoeState._bet_corrected,
    play.CardDealt: ShoeState._card_dealt,
    play.RoundDecided: ShoeState._decided,
    play.BetSettled: ShoeState._settled,
    play.SettlementReversed: ShoeState._reversed,
    play.PayoutStated: ShoeState._payout_stated,
    play.CutCardShown: ShoeState._interrupt,
    play.IrregularityRuled: ShoeState._set_aside,
    play.PlayInterrupted: ShoeState._interrupted,
    play.RoundVoided: ShoeState._voided,
    play.EarlierRoundVoided: ShoeState._voided,
    play.RoundCorrected: ShoeState._corrected,
    play.RoundPlaced: ShoeState._placed,
    play.RoundLeft: ShoeState._left,
    play.RoundMisdealt: ShoeState._misdealt,
    play.CardUnread: ShoeState._card_unread,
    play.ClockDoubted: ShoeState._clock_doubted,
    holds.RecordHeld: ShoeState._held,
    holds.HoldReleased: ShoeState._hold_ended,
    holds.HoldDismissed: ShoeState._hold_ended,
    holds.HoldReplaced: ShoeState._hold_ended,
    play.ShoeEnded: ShoeState._ended,
}
