"""The rules of a shoe: which bets and cards it accepts, and what makes a misdeal."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from ledger.aggregates.amounts import record_amendment, require_correctable
from ledger.aggregates.base import require_signers
from ledger.aggregates.rounds import (
    Round,
    corrected_bet,
    lawful_cards,
    not_due,
    require_known_ranks,
    require_winner,
)
from ledger.aggregates.settlement import Settlement
from ledger.baccarat.cards import SOME_TEN, excess, total
from ledger.baccarat.drawing import Hand, Winner, ruling
from ledger.errors import BadRecord, Refusal
from ledger.events import play
from ledger.events.amendments import RecordCorrected
from ledger.events.holds import RecordHeld
from ledger.events.money_kinds import is_cash_bet
from ledger.messages import ByInterface, Message
from ledger.records.commands import Command, Deal, Proposal


class Shoe(Settlement):
    def shuffle(self, command: Command[play.ShoeShuffled]) -> None:
        shuffle = command.proposal
        if not self.is_blank and not (command.placed and self.lacks_shuffle):
            raise Refusal(
                "shoe-reused",
                "table {table} already had a shoe {shoe} on {day}",
                "give the new shoe another name",
                field="shoe",
                table=command.table,
                shoe=shuffle.shoe,
                day=self.first.day,
            )
        self.record(shuffle)

    def burn(self, command: Command[play.CardsBurned]) -> None:
        burn = command.proposal
        self._require_in_shoe(burn.cards, hidden=burn.hidden)
        self.record(burn)

    def place_bet(self, command: Command[play.BetPlaced]) -> None:
        bet = command.proposal
        round = self._placed_round(bet.round) if command.placed else self.round
        is_released = command.placed is not None and command.placed.released
        if round is None or bet.round > round.number:
            self.require_finished(bet.round)
        elif (bet.round < round.number or round.player or round.end) and not is_released:
            raise self._too_late(bet.round, "round")
        if bet.on not in (round.context if command.placed and round else self.context).rules.pays:
            raise BadRecord(
                "wager-not-offered",
                "table {table} was opened before the ledger knew the wager <choice {wager}>, "
                "so its rules have no pay table for it",
                "close the table and open it again, then send the bet",
                field="on",
                table=command.table,
                wager=bet.on,
            )
        self.record(bet)
        if round and is_released:
            self._settle_released(round, round.bets[-1])

    def cancel_bet(self, command: Command[play.BetCancelled], placed: play.BetPlaced) -> None:
        cancel = command.proposal
        round = self.rounds[placed.round]
        bet = round.bet(placed.position)
        if bet.result == "cancelled":
            raise Refusal(
                "already-voided",
                "bet {bet} is already cancelled",
                "drop this one",
                field="bet",
                bet=cancel.of,
            )
        is_over = round.player or round.end or (round.is_overdue and self._is_passed(round))
        if is_over and not (command.placed and command.placed.released):
            raise self._too_late(round.number, "bet")
        cash_day = placed.own_day if is_cash_bet(placed) else None
        self.record(replace(self._naming(cancel, placed), cash_day=cash_day))
        if bet.paid or bet.taken:
            self._reverse(round, bet)

    def correct_bet(self, command: Command[RecordCorrected], placed: play.BetPlaced) -> None:
        """Restate a bet's patron, tender, chip set or time. None of them changes its result."""
        fix, bet = command.proposal, self.rounds[placed.round].bet(placed.position)
        if bet.result == "cancelled":
            raise Refusal(
                "already-voided",
                "bet {bet} was cancelled",
                "there is nothing to mend",
                field="of",
                bet=fix.of,
            )
        require_correctable(fix, placed)
        corrected = corrected_bet(bet.placed, fix)
        play.require_one_tender(corrected.tender, corrected.chip_set)
        # It always names the patron, so that a search for the patron finds it.
        patron = fix.patron or bet.placed.patron
        record_amendment(self, command, placed, round=placed.round, patron=patron)

    def deal_card(self, command: Command[play.CardDealt]) -> None:
        dealt = command.proposal
        round = self._placed_round(dealt.round) if command.placed else self.round
        card = dealt.card
        if round is None or dealt.round > round.number:
            self.require_finished(dealt.round)
            if dealt.hand != "player":
                raise not_due((), (), dealt.hand, field="hand")
        elif round.end or dealt.hand != round.due or dealt.round < round.number:
            raise self._not_due(dealt)
        elif round.bets and (card == SOME_TEN or not self.all_suited):
            hand = round.player if dealt.hand == "player" else round.banker
            if len(hand) == 1:
                require_known_ranks(
                    [b.placed.on for b in round.live_bets()], dealt.hand, (hand[0], card), "card"
                )
        if round and dealt.round == round.number and dealt.round in self.unread:
            self._require_not_in_place_of_unread(round, command.record)
        self._require_in_shoe((card,))
        self.record(dealt)
        round = self.rounds[dealt.round]
        if round.due is None:
            self._decide(round)

    def _require_not_in_place_of_unread(self, round: Round, record: str) -> None:
        """When Player stands, Banker's third card comes just where a lost second one would."""
        is_second = (len(round.player), len(round.banker)) == (2, 1)
        is_resent = record == self.unread[round.number].refused_id
        if is_second and total(round.player) in (6, 7) and not is_resent:
            raise Refusal(
                "card-missing",
                "a record of the round could not be read, so this may be Banker's third card and "
                "not the second",
                "send the mended record under its own id",
            )

    def deal(self, command: Command[Deal]) -> None:
        deal = command.proposal
        round = self._placed_round(deal.round) if command.placed else self.round
        if round is None or deal.round > round.number:
            self.require_finished(deal.round)
        elif deal.round < round.number or round.player or round.end:
            raise Refusal(
                "card-not-due",
                "round {round} has had cards or is over",
                "the next new round is {next}",
                field="round",
                round=deal.round,
                next=round.number + 1,
            )
        bets = round.bets if round and round.number == deal.round else []
        cards = self._check_cards(
            deal.player, deal.banker, deal.winner, [b.placed.on for b in bets if not b.result]
        )
        self._record_cards(deal.round, cards)

    def rule_irregular(self, command: Command[play.IrregularityRuled]) -> None:
        ruled = command.proposal
        if command.placed:
            self._placed_round(ruled.round)
        elif self.round and ruled.round > self.round.number:
            self.require_finished(ruled.round)
        self._require_in_shoe(ruled.cards)
        self.record(ruled)

    def interrupt(self) -> None:
        self.record(play.PlayInterrupted(self.unfinished()))

    def place_round(self, placed: play.RoundPlaced) -> None:
        round = self.rounds.get(placed.round)
        if round and round.end not in (None, "abandoned"):
            raise Refusal(
                "card-not-due", "round {round} is over, and stays where it is", round=round.number
            )
        self.record(placed)

    def leave_round(self, command: Command[play.RoundLeft]) -> None:
        number = command.proposal.round
        if not self._placed_round(number).is_unfinished:
            raise Refusal("card-not-due", "round {round} lacks no card", round=number)
        self.record(command.proposal)

    def hold(self, held: RecordHeld, refused: Proposal) -> None:
        """Keep a refused record with its round. Refused cards make that round a misdeal."""
        round = self._placed_round(held.round)
        self.record(held)
        if isinstance(refused, Deal | play.CardDealt) and round.end is None:
            self.record(play.RoundMisdealt(round.number, held.rule))
        elif (
            isinstance(refused, play.CardDealt)
            and round.is_decided
            and not self._is_restated(round)
        ):
            self.record(play.RoundMisdealt(round.number, held.rule))
            for bet in round.live_bets():
                if not bet.is_paid_unsettled:
                    self._reverse(round, bet)

    def _is_restated(self, round: Round) -> bool:
        corrections = (e for e, *_ in self.interruptions if isinstance(e, play.RoundCorrected))
        return any(fix.round == round.number for fix in corrections)

    def void_round(self, command: Command[play.RoundVoided]) -> None:
        void = command.proposal
        require_signers(void.signed)
        round = self.rounds.get(void.round)
        later = [other for other in self.rounds.values() if other.number > void.round]
        if round and round.end == "void":
            raise Refusal(
                "already-voided",
                "round {round} is already void",
                "drop this one",
                field="round",
                round=void.round,
            )
        reaches_back = isinstance(void, play.EarlierRoundVoided)
        is_passed = bool(later) and (round is None or any(r.player or r.end for r in later))
        if command.placed:
            # A table can void a round that never had a result, whenever its void arrives.
            placed = self._placed_round(void.round)
            is_passed = placed.due is None and self._is_passed(placed)
            reaches_back = command.placed.released
        if is_passed and not reaches_back:
            raise BadRecord(
                "not-amendable",
                "round {round} is not the one in play or just finished, so it cannot be voided",
                "an auditor can void it by its <field shoe> and <field day>, "
                "or send <act correct_round>",
                field="round",
                round=void.round,
            )
        if round is None:
            self.require_finished(void.round)
        else:
            self.pending.day = round.context.day
        self._require_in_shoe(void.cards)
        self.record(void)
        round = self.rounds[void.round]
        for bet in round.live_bets():
            if bet.result:
                self._reverse(round, bet)
            self._settle_void(round, bet)

    def correct_round(self, command: Command[play.RoundCorrected]) -> None:
        fix = command.proposal
        require_signers(fix.signed)
        round = self.rounds.get(fix.round)
        if round is None:
            raise Refusal(
                "unknown-reference",
                "shoe {shoe} has no round {round}",
                ByInterface(command="see `replay`", page="see <command replay>"),
                field="round",
                shoe=fix.shoe,
                round=fix.round,
            )
        if not (round.is_decided or round.is_misdeal):
            fault = "round {round} is {state}"
            remedy = "only a decided round or a misdeal can be corrected"
            values = {"round": fix.round, "state": round.end or "unfinished"}
            if round.end == "void":
                raise Refusal("already-voided", fault, remedy, field="round", **values)
            raise BadRecord("not-amendable", fault, remedy, field="round", **values)
        wagers = [bet.placed.on for bet in round.live_bets()]
        self._check_cards(
            fix.player, fix.banker, None, wagers, returned=round.player + round.banker
        )
        self.pending.day = round.context.day
        self.record(fix)
        self._decide(round)

    def state_payout(self, command: Command[play.PayoutStated], placed: play.BetPlaced) -> None:
        payout, bet = command.proposal, self.rounds[placed.round].bet(placed.position)
        if bet.result == "cancelled":
            raise Refusal(
                "already-voided",
                "bet {bet} was cancelled, so nothing was paid",
                field="bet",
                bet=payout.of,
            )
        if bet.result is None and not self.rounds[placed.round].is_misdeal:
            raise BadRecord(
                "not-settled",
                "bet {bet} is not settled",
                "send its round's cards first",
                field="bet",
                bet=payout.of,
            )
        self._record_payout(payout, placed)

    def end(self, command: Command[play.ShoeEnded]) -> None:
        if command.placed and self.ended and self.ended.order is not None:
            raise Refusal(
                "no-shoe", "shoe {shoe} has ended, and its order is known", shoe=self.label
            )
        self.require_finished(Message("the end of the shoe"))
        self.record(command.proposal)

    def unfinished(self) -> int | None:
        """The number of the round that is in play, with bets or cards but no result yet."""
        return self.round.number if self.round and self.round.is_in_play else None

    def require_finished(self, coming: int | Message) -> None:
        """Refuse what is coming, which may be a round's number, while a round is in play."""
        if (round := self.round) and round.end is None and round.is_in_play:
            if isinstance(coming, int):
                coming = Message("round {round}", round=coming)
            raise Refusal(
                "card-missing",
                "{coming} cannot come while round {round} is unfinished: {ruling}",
                "send that card, a <act void_round> or a <act gap> first",
                coming=coming,
                round=round.number,
                ruling=ruling(round.player, round.banker, round.due or "player"),
            )

    def _is_passed(self, round: Round) -> bool:
        """Whether the shoe has moved on since a round's last bet or card came.

        It goes by the order of the log, since a sender can give a record any time.
        """
        last = max(round.last.position, round.bets[-1].placed.position if round.bets else 0)
        left = (e for e, *_ in self.interruptions if isinstance(e, play.RoundLeft))
        moves = [other.first for other in self.rounds.values()]
        moves += [event for event in left if event.round == round.number]
        ended_at = self.ended.position if self.ended else 0
        return max(self.carried_at, ended_at, *(event.position for event in moves)) > last

    def _placed_round(self, number: int) -> Round:
        """The round of a placed record. Its events go into that round's day."""
        if (round := self.rounds.get(number)) is None:
            raise Refusal(
                "unknown-reference",
                "shoe {shoe} has no round {round}",
                field="round",
                shoe=self.label,
                round=number,
            )
        self.pending.day = round.context.day
        return round

    def _check_cards(
        self,
        player: Sequence[str],
        banker: Sequence[str],
        winner: Winner | None,
        wagers: Sequence[str],
        returned: Sequence[str] = (),
    ) -> list[tuple[Hand, str]]:
        """Check a whole round's cards, and return them in dealing order."""
        cards: list[tuple[Hand, str]] = []
        try:
            for dealt in lawful_cards(player, banker):
                cards.append(dealt)
        finally:
            self._require_in_shoe([card for _, card in cards], returned=returned)
        require_known_ranks(wagers, "player", player, "player")
        require_known_ranks(wagers, "banker", banker, "banker")
        require_winner(player, banker, winner)
        return cards

    def _record_cards(self, number: int, cards: list[tuple[Hand, str]]) -> None:
        for hand, card in cards:
            self.record(play.CardDealt(number, hand, card))
        self._decide(self.rounds[number])

    def _require_in_shoe(
        self, cards: Sequence[str], hidden: int = 0, returned: Sequence[str] = ()
    ) -> None:
        if not (decks := self.decks):
            return
        drawn = self.drawn + len(cards) + hidden - len(returned)
        if self.all_suited and drawn <= 52 * decks:
            # While every card has a suit, only a card's own count can run out.
            for card in cards:
                if len(card) == 1 or self.seen.get(card, 0) + cards.count(card) > decks:
                    break
            else:
                return
        counts = Counter(self.seen)
        counts.update(cards)
        counts.subtract(returned)
        fault = excess(counts, decks)
        if fault is None and drawn > 52 * decks:
            fault = f"{drawn} cards, and holds {52 * decks}"
        if fault:
            raise Refusal(
                "card-exhausted",
                "a shoe of {decks} deck(s) would have given {excess}",
                "check the card, the number of decks, and that no <act shuffle> is missing",
                decks=decks,
                excess=fault,
            )

    def _too_late(self, number: int, field: str) -> Refusal:
        round = self.rounds.get(number)
        return Refusal(
            "betting-closed",
            "round {round} {state}, and bets and cancellations come before a round's first card",
            field=field,
            round=number,
            state="already has cards" if round and round.player and not round.end else "is over",
        )

    def _not_due(self, dealt: play.CardDealt) -> Refusal:
        def refusal(fault: str, remedy: str, **values: object) -> Refusal:
            return Refusal(
                "card-not-due", fault, remedy, field="round", round=dealt.round, **values
            )

        round = self.rounds.get(dealt.round)
        if round and round.end == "misdeal":
            return refusal("round {round} is a misdeal", "deal the next round")
        if round is None or not (round.is_decided or round.is_unfinished or round is self.round):
            return refusal("round {round} is over", "round numbers only rise")
        if round.end and not round.is_decided:
            return refusal("round {round} is {state}", "deal the next round", state=round.end)
        if round.end:
            why = ruling(round.player, round.banker, dealt.hand)
            return refusal("{ruling}", "round {round} is finished", ruling=why)
        return not_due(round.player, round.banker, dealt.hand, field="hand")
