"""A shoe from a hand history. It has rounds and bets, but belongs to no opening of a table."""

from datetime import timedelta

from msgspec.structs import replace

from ledger.aggregates.rounds import Round
from ledger.aggregates.shoe import Shoe
from ledger.baccarat.drawing import outcome
from ledger.baccarat.wagers import Rules
from ledger.events import Event, play
from ledger.events.base import Ref
from ledger.records.commands import Command
from ledger.values.days import elapsed

# More than twelve decks can give, so no real shoe is split, and yet a stream stays short.
MOST_ROUNDS = 200
_LONGEST_PAUSE = timedelta(hours=6)


class ImportedShoe(Shoe):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self._labelled: dict[str, Round] = {}
        self._of_rows: dict[str, Round] = {}

    def apply(self, event: Event) -> None:
        super().apply(event)
        if isinstance(event, play.HandImported):
            self._of_rows[event.record] = self.rounds[event.round]
            if event.label is not None:
                self._labelled[event.label] = self.rounds[event.round]

    def continues_with(self, command: Command[play.HandImported]) -> bool:
        """Whether the row belongs in this stream rather than a new one."""
        row = command.proposal
        if row.joins and self.round_joined_by(command):
            return True
        if not (self._plays_by(row.rules) and row.decks == self.decks and self.round):
            return False
        if self.round_joined_by(command):
            return True
        last, at = self.round.first, command.at
        if command.day != last.day and (
            # Shoe names start again each day, though one shoe may run across the day's start.
            row.label in self._labelled
            or not (at and last.at and abs(elapsed(last.at, at)) < _LONGEST_PAUSE)
        ):
            return False
        return len(self.rounds) < MOST_ROUNDS

    def add_row(self, command: Command[play.HandImported]) -> None:
        """Record a row: a new round, or one more bet on a round that is already here."""
        row, joined = command.proposal, self.round_joined_by(command)
        self.decks = self.decks if joined else row.decks
        again = row.player + row.banker if joined else ()
        cards = self._check_cards(
            row.player, row.banker, row.winner, [row.on or ""], returned=again
        )
        number = joined.number if joined else self._next_number()
        rules_unchanged = joined or (self.rounds and row.rules == self.context.rules)
        if joined:
            self.pending.day = joined.context.day
        self.record(replace(row, round=number, rules=None if rules_unchanged else row.rules))
        round, placed = self.rounds[number], None
        if row.on:
            placed = self.record(play.BetPlaced(number, row.on, row.amount, row.patron))
        if joined:
            self._settle(round, round.bets[-1], outcome(row.player, row.banker).facts)
        else:
            self._record_cards(number, cards)
        if placed and row.net is not None and row.net != round.bets[-1].net:
            self._record_payout(
                play.PayoutStated(Ref(command.record, command.source), row.net), placed
            )

    def _next_number(self) -> int:
        return self.round.number + 1 if self.round else 1

    def round_joined_by(self, command: Command[play.HandImported]) -> Round | None:
        """The earlier round with the same cards that a bet names, by `joins` or by its label."""
        row = command.proposal
        round = self._of_rows.get(row.joins or "") or self._labelled.get(row.label or "")
        same = (
            row.on
            and round
            and (tuple(round.player), tuple(round.banker)) == (row.player, row.banker)
        )
        return round if same else None

    def _plays_by(self, rules: Rules | None) -> bool:
        """Whether these are the shoe's rules, apart from side bets that a release has added."""
        in_force = self.context.rules
        return rules is None or rules == in_force or rules.limited_to(in_force.pays) == in_force
