"""What `import --quarantine` leaves in place of a refused record."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import msgspec

from ledger.aggregates.shoe import Shoe
from ledger.api import Ledger
from ledger.decisions import admit
from ledger.decisions.play import live_shoe
from ledger.errors import Refusal
from ledger.events import Event, cash, identify, play
from ledger.events.base import OWN_SOURCE, record_key
from ledger.events.office import RecordQuarantined
from ledger.floor import Floor
from ledger.intake import Line
from ledger.records.base import Id, Name, Source

# These depend on the moment in a round. Tried again later, such a record could fit by chance.
_OF_THE_MOMENT = ("card-not-due", "card-missing", "betting-closed", "card-exhausted")
_IN_A_ROUND = play.CardDealt | play.Deal | play.RoundVoided


class Quarantine:
    def __init__(self, floor: Floor, ledger: Ledger, file: str, source: str, sender: str) -> None:
        self.floor, self.ledger = floor, ledger
        self.file, self.source, self.sender = file, source, sender
        self._held: dict[bytes, Event] = {}
        # For each table, the shoe and round in play when a record was refused there.
        self._broken: dict[str, tuple[Event, str, int]] = {}
        self._unreadable_at = -1

    def look_up(self, commands: Sequence[Event]) -> None:
        keys = [record_key(OWN_SOURCE, _name(command)) for command in commands]
        self._held = self.floor.pit.first_events(keys)

    def admit(self, floor: Floor, command: Event, key: bytes) -> bool:
        if self._held and key not in floor.known and not isinstance(command, play.HandImported):
            held = self._held.get(record_key(OWN_SOURCE, _name(command)))
            if isinstance(held, RecordQuarantined) and held.code in _OF_THE_MOMENT:
                raise Refusal(held.code, f"this record was quarantined as event {held.position}")
        try:
            return admit(floor, command, key)
        except Refusal as refusal:
            if refusal.code != "card-missing" or not self._abandon_before(command):
                raise
        return admit(floor, command, key)

    def hold(self, line: Line, command: Event | Refusal, refusal: Refusal) -> None:
        """Record one exception for a refused line, however often it is imported."""
        digest = sha256(line.json.strip()).hexdigest()
        held = RecordQuarantined(self.file, line.number, refusal.code, digest)
        if isinstance(command, Refusal):
            name, day = f"refused/{digest[:32]}", self._salvage(line, held)
        else:
            name, day = _name(command), command.clock_day
            held.at, held.table = command.at, command.table
            held.refused_id, held.refused_source = command.record, command.source
        position = self._enter(held, name, day)
        if isinstance(command, Refusal):
            self._unreadable_at = position
        shoe = self._shoe_in_play(held) if isinstance(command, _IN_A_ROUND | Refusal) else None
        # On a second import, the round now in play may be younger than the refusal.
        if shoe and shoe.round and shoe.round.first.position < position:
            self._broken[held.table] = held, shoe.id, shoe.round.number

    def abandon_rounds(self) -> None:
        """At the end of the file, no record can finish the rounds that a refused one broke."""
        for cause, stream, number in self._broken.values():
            shoe = self._shoe_in_play(cause)
            if shoe and (shoe.id, shoe.unfinished()) == (stream, number):
                self._gap(shoe, cause)

    def _abandon_before(self, command: Event) -> bool:
        """Give up the round in this command's way, if a refused record may have been its card."""
        shoe = self._shoe_in_play(command)
        if not (shoe and shoe.round) or getattr(command, "round", None) == shoe.round.number:
            return False
        broken = self._broken.get(command.table, (None,))[1:] == (shoe.id, shoe.round.number)
        if broken or self._unreadable_at >= shoe.round.first.position:
            self._gap(shoe, command)
            return True
        self._broken[command.table] = command, shoe.id, shoe.round.number
        return False

    def _shoe_in_play(self, event: Event) -> Shoe | None:
        with suppress(Refusal):
            shoe = live_shoe(self.floor, event)
            return shoe if shoe.unfinished() else None
        return None

    def _gap(self, shoe: Shoe, cause: Event) -> None:
        gap = cash.GapReported(f"a quarantined record left round {shoe.unfinished()} unfinished")
        gap.at, gap.table = cause.at, cause.table
        self._enter(gap, f"gap/{shoe.round and shoe.round.first.position}", cause.own_day)

    def _enter(self, command: Event, name: str, day: str | None) -> int:
        """Record something under a name unless it is there already, and return its position."""
        identify(command, name, OWN_SOURCE, day).sender = self.sender
        [key] = self.floor.look_up(self.ledger.writer.stamped([command]))
        if key not in self.floor.known:
            admit(self.floor, command, key)
        return self.floor.known[key].position

    def _salvage(self, line: Line, held: RecordQuarantined) -> str | None:
        """Take the id, table and time of a record that is bad in some other field."""
        with suppress(ValueError, RecursionError, Refusal):
            place = msgspec.json.decode(line.json, type=_Place)
            held.table, held.refused_id = str(place.table), str(place.id) or None
            held.refused_source = self.source if place.source is None else place.source
            held.at, day = self.ledger.calendar.resolve(place.at)
            return day
        return None


class _Place(msgspec.Struct):
    id: Id = ""
    table: Name = ""
    at: str = ""
    source: Source | None = None


def _name(command: Event) -> str:
    named = record_key(command.source, command.record) + command.fingerprint.encode()
    return f"refused/{sha256(named).hexdigest()[:32]}"
