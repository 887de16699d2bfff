"""`import --quarantine`: records an exception in place of each refused record, and goes on.

A round goes on past a refused record only while no later card could take that record's place.
Otherwise the round becomes a gap: an unknown result is better than a wrong one.
"""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from ledger.aggregates.shoe import Shoe
from ledger.baccarat.cards import total
from ledger.commands import Command, Proposal, own_command
from ledger.days import Calendar
from ledger.decisions.admission import admit
from ledger.decisions.openings import AtTable
from ledger.decisions.play import live_shoe
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, play, tables
from ledger.events.base import OWN_SOURCE, record_key
from ledger.events.office import RecordQuarantined
from ledger.importing.line import Line
from ledger.importing.misdraws import with_misdraw
from ledger.records.base import Id, Name, Source
from ledger.records.parser import Parser

# These depend on the moment in a round. Tried again later, such a record could fit by chance.
_DEPEND_ON_TIMING = ("card-not-due", "card-missing", "betting-closed", "card-exhausted")
_IN_A_ROUND = ("card", "deal", "void_round")
# A reader's own message may quote the row.
_HOLE = "a hand has an empty place before a later card"


class _Legible(msgspec.Struct):
    """The fields that can still be read of a refused record."""

    id: Id = ""
    type: str = ""
    table: Name = ""
    at: str = ""
    source: Source | None = None


class Quarantine:
    def __init__(
        self, work: UnitOfWork, calendar: Calendar, file: str, source: str, sender: str
    ) -> None:
        self.work, self.calendar = work, calendar
        self.file, self.source, self.sender = file, source, sender
        self._held: dict[bytes, Event] = {}
        # For each table, the last refusal that may have been a card. "" is any table.
        self._doubts: dict[str, Event] = {}
        self._given_up: dict[str, int] = {}

    def look_up(self, commands: Sequence[Command[Proposal]]) -> None:
        """Find which of these commands an earlier import has quarantined."""
        keys = [record_key(OWN_SOURCE, _name(command)) for command in commands]
        self._held = self.work.reader.first_events(keys)

    def admit(self, work: UnitOfWork, command: Command[Proposal], key: bytes) -> bool:
        """Admit a command, after turning into a gap any round that it could corrupt."""
        if key not in work.known and not isinstance(command.proposal, play.HandImported):
            held = self._held and self._held.get(record_key(OWN_SOURCE, _name(command)))
            if isinstance(held, RecordQuarantined) and held.code in _DEPEND_ON_TIMING:
                raise Refusal(held.code, f"this record was quarantined as event {held.position}")
            if (self._doubts or self._given_up) and (shoe := self._shoe(command)):
                self._abandon_if_at_risk(shoe, command)
        return admit(work, command, key)

    def hold(self, line: Line, command: Command[Proposal] | Refusal, refusal: Refusal) -> None:
        """Record one exception for a refused line, however often it is imported."""
        digest, start = sha256(line.json.strip()).hexdigest(), self.work.position
        legible, at, day = self._salvage(line)
        source = self.source if legible.source is None else legible.source
        kind, refused_id = legible.type, str(legible.id) or None
        values = RecordQuarantined(self.file, line.number, refusal.code, digest, refused_id, source)
        name, table = f"refused/{digest[:32]}", str(legible.table)
        if not isinstance(command, Refusal):
            name, table, at, day = _name(command), command.table, command.at, command.day
            live = None if line.hand else self._shoe(command)
            values = with_misdraw(values, command.proposal, refusal, live)
        elif line.reported:
            with suppress(Refusal):
                row = Parser(self.calendar, self.work.currency).hand(line.reported, self.source, "")
                values = with_misdraw(values, row.proposal, Refusal(refusal.code, _HOLE), None)
                values = replace(values, refused_source=row.source)
                table, at, day = row.table, row.at, row.day
        held = own_command(values, name, at, day, table, self.sender)
        stored = self._enter(held)
        if line.hand or refusal.code == "id-reused":
            return
        if kind in ("", *_IN_A_ROUND) or refusal.code == "card-missing":
            self._doubts[held.table] = stored
        # On a second import, the shoe has moved on from the moment of the refusal.
        is_new, shoe = stored.position > start, self._shoe(held)
        if shoe and is_new and kind == "shuffle":
            self._gap(shoe, 0, held, "a quarantined shuffle ended the shoe")
            self._enter_beside(held, play.ShoeEnded(), f"end/{shoe.first.position}")
        card = None if isinstance(command, Refusal) else command.proposal
        if shoe and isinstance(card, play.CardDealt) and _skips_a_card(shoe, card):
            was_given_up = self.work.reader.first_events([_gap_key(shoe, card.round)])
            if is_new or was_given_up:
                self._give_up(shoe, card.round, held)

    def abandon_rounds(self) -> None:
        """At the end of the file, turn into gaps the rounds that a refusal left unfinished."""
        for doubt in self._doubts.values():
            if (shoe := self._shoe(doubt)) and (number := self._in_doubt(shoe, doubt.table)):
                self._give_up(shoe, number, doubt)

    def _abandon_if_at_risk(self, shoe: Shoe, command: Command[Proposal]) -> None:
        """Turn the round in doubt into a gap if this command would pass it or corrupt it."""
        proposal, round = command.proposal, shoe.round
        number = getattr(proposal, "round", None)
        if round and self._in_doubt(shoe, command.table):
            moves_on = isinstance(proposal, play.ShoeShuffled | play.ShoeEnded)
            # When Player stands, Banker's third card comes just where a lost second one would.
            could_slide = (
                isinstance(proposal, play.CardDealt)
                and (len(round.player), len(round.banker)) == (2, 1)
                and total(round.player) in (6, 7)
            )
            if moves_on or could_slide or (number or 0) > round.number:
                self._give_up(shoe, round.number, command)
        if isinstance(proposal, play.CardDealt) and self._given_up.get(shoe.id) == number:
            raise Refusal("card-not-due", f"round {number} lost a card, and has become a gap")

    def _in_doubt(self, shoe: Shoe, table: str) -> int | None:
        """The unfinished round, if a record was refused after the last card that it took."""
        doubts = [self._doubts[name].position for name in (table, "") if name in self._doubts]
        if shoe.round and max(doubts, default=0) > shoe.round.last.position:
            return shoe.unfinished()
        return None

    def _shoe(self, where: AtTable) -> Shoe | None:
        with suppress(Refusal):
            return live_shoe(self.work, where)
        return None

    def _give_up(self, shoe: Shoe, number: int, cause: AtTable) -> None:
        self._given_up[shoe.id] = number
        self._gap(shoe, number, cause, f"a quarantined record left round {number} unfinished")

    def _gap(self, shoe: Shoe, number: int, cause: AtTable, reason: str) -> None:
        self._enter_beside(cause, tables.GapReported(reason), _gap_name(shoe, number))

    def _enter_beside(self, cause: AtTable, proposal: Event, name: str) -> None:
        """Record something at the table and time of its cause."""
        day = cause.own_day if isinstance(cause, Event) else cause.day
        self._enter(own_command(proposal, name, cause.at, day, cause.table, self.sender))

    def _enter(self, command: Command[Event]) -> Event:
        """Record a command, unless its id is there already. Returns the event that has the id."""
        [key] = self.work.look_up([command])
        if key not in self.work.known:
            admit(self.work, command, key)
        return self.work.known[key]

    def _salvage(self, line: Line) -> tuple[_Legible, str | None, str | None]:
        """What can be read of a refused line, with its instant and gaming day if it has a time."""
        legible, at, day = _Legible(source=""), None, None
        with suppress(ValueError, RecursionError, Refusal):
            legible = msgspec.json.decode(line.json, type=_Legible)
            at, day = self.calendar.resolve(legible.at)
        return legible, at, day


def _skips_a_card(shoe: Shoe, card: play.CardDealt) -> bool:
    """Whether one of a round's first four cards is out of turn, and not just read twice."""
    round = shoe.round
    if round is None or card.round > round.number:
        return card.hand == "banker" and not shoe.unfinished()
    in_turn = card.round < round.number or round.end or card.hand == round.due
    hand = round.player if card.hand == "player" else round.banker
    return not in_turn and len(round.banker) < 2 and hand[-1:] != [card.card]


def _gap_name(shoe: Shoe, number: int) -> str:
    return f"gap/{shoe.first.position}/{number}"


def _gap_key(shoe: Shoe, number: int) -> bytes:
    return record_key(OWN_SOURCE, _gap_name(shoe, number))


def _name(command: Command[Proposal]) -> str:
    named = record_key(command.source, command.record) + command.fingerprint.encode()
    return f"refused/{sha256(named).hexdigest()[:32]}"
