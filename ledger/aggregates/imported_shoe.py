"""A stretch of a hand history: a shoe with no table under it."""

from datetime import timedelta

from ledger.aggregates.rounds import Round
from ledger.aggregates.shoe import Shoe
from ledger.baccarat.drawing import outcome
from ledger.days import elapsed
from ledger.events import Event, play
from ledger.events.base import Ref

# More than twelve decks can give, so no real shoe is split, and yet a stream stays short.
MOST_ROUNDS = 200
_LONGEST_PAUSE = timedelta(hours=6)


class ImportedShoe(Shoe):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self._labelled: dict[str, Round] = {}

    def apply(self, event: Event) -> None:
        super().apply(event)
        if isinstance(event, play.HandImported) and event.label is not None:
            self._labelled[event.label] = self.rounds[event.round]

    def continues_with(self, row: play.HandImported) -> bool:
        """Whether the row belongs in this stream rather than a new one."""
        if row.rules not in (None, self.context.rules) or row.decks != self.decks or not self.round:
            return False
        if self._round_of(row):
            return True
        last = self.round.first
        if row.clock_day != last.day and (
            # Shoe names start again each day, though one shoe may run across the day's start.
            row.label in self._labelled
            or not (row.at and last.at and abs(elapsed(last.at, row.at)) < _LONGEST_PAUSE)
        ):
            return False
        return len(self.rounds) < MOST_ROUNDS

    def take(self, row: play.HandImported) -> None:
        joined = self._round_of(row)
        self.decks = row.decks
        again = row.player + row.banker if joined else ()
        cards = self._lawful(row.player, row.banker, row.winner, [row.on or ""], returned=again)
        row.round = joined.number if joined else len(self.rounds) + 1
        if self.version:
            row.rules = None
        if joined:
            self.pending_events.day = joined.context.day
        self.record(row)
        round = self.rounds[row.round]
        placed = play.BetPlaced(row.round, row.on, row.amount, row.patron) if row.on else None
        if placed:
            self.record(placed)
        if joined:
            self._settle(round, round.bets[-1], outcome(row.player, row.banker).facts, False)
        else:
            self._lay_out(row.round, cards)
        if placed and row.net not in (None, round.bets[-1].net):
            self.state_payout(play.PayoutStated(Ref(row.record, row.source), row.net or 0), placed)

    def _round_of(self, row: play.HandImported) -> Round | None:
        """The round that a bet's row repeats the cards of."""
        round = self._labelled.get(row.label) if row.on and row.label else None
        same = round and (tuple(round.player), tuple(round.banker)) == (row.player, row.banker)
        return round if same else None
