"""Importing a file: all of it is decided in a draft, and only then committed, batch by batch."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Self

from msgspec import Struct

from ledger.api import Ledger
from ledger.application import Pit
from ledger.decisions import admit, command_of
from ledger.errors import Code, Refusal
from ledger.events import Event, decode
from ledger.events.base import OWN_SOURCE
from ledger.floor import Floor
from ledger.intake import Line
from ledger.quarantine import Quarantine
from ledger.store.draft import Draft
from ledger.store.log import Batch, Log

_RECORDS_A_BATCH = 3000


class Refused(NamedTuple):
    file: str
    line: int
    code: Code
    message: str


class Imported(Struct):
    accepted: int
    duplicates: int
    refused: list[Refused]
    position: int
    complete: bool = True
    """False if a competing writer left the file only partly recorded: run it again."""


class Importer:
    def __init__(
        self,
        ledger: Ledger,
        source: str = "",
        dry_run: bool = False,
        quarantine: bool = False,
        sender: str = "import",
    ) -> None:
        self.ledger = ledger
        self.source = source
        self.quarantine = quarantine
        self.sender = sender
        # A dry run commits to a draft of its own, so that each file sees the ones before.
        self._rehearsal = _draft_of(ledger.pit.log) if dry_run else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._rehearsal:
            self._rehearsal.db.close()

    def run(
        self,
        file: str,
        lines: Iterable[Line],
        written: Callable[[int, int], object] = lambda done, total: None,
    ) -> Imported:
        if self._rehearsal:
            draft = Draft(self._rehearsal, self._rehearsal.tree)
        else:
            with self.ledger.writer.appending():
                # A wrong key or a read-only store should show before the long part, not after.
                self.ledger.writer.signer()
            draft = _draft_of(self.ledger.pit.log)
        result, numbers = Imported(0, 0, [], 0), array("I")
        try:
            self._check(file, iter(lines), draft, result, numbers)
            if self.quarantine or not result.refused:
                for batch in draft.batches():
                    if not self._commit(file, batch, result, numbers[: len(batch.events)]):
                        break
                    del numbers[: len(batch.events)]
                    written(batch.tree.size - draft.start, draft.tree.size - draft.start)
        finally:
            draft.db.close()
        result.position = self.ledger.position
        return result

    def _check(
        self,
        file: str,
        lines: Iterator[Line],
        draft: Draft,
        result: Imported,
        numbers: "array[int]",
    ) -> None:
        """Decide every line. `numbers` gets the line of each event that the draft holds."""
        floor = Floor(Pit(draft), self.ledger.currency)
        floor.position = draft.start
        pen = Quarantine(floor, self.ledger, file, self.source, self.sender)
        while some := list(islice(lines, _RECORDS_A_BATCH)):
            parsed = [self._parse(line) for line in some]
            commands = [command for command in parsed if not isinstance(command, Refusal)]
            keys = iter(floor.look_up(self.ledger.writer.stamped(commands)))
            if self.quarantine:
                pen.look_up(commands)
            position = floor.position
            for line, command in zip(some, parsed, strict=True):
                try:
                    if isinstance(command, Refusal):
                        raise command
                    if (pen.admit if self.quarantine else admit)(floor, command, next(keys)):
                        result.accepted += 1
                    else:
                        result.duplicates += 1
                except Refusal as refusal:
                    result.refused.append(Refused(file, line.number, refusal.code, refusal.message))
                    if self.quarantine:
                        pen.hold(line, command, refusal)
                if floor.position != position:
                    numbers.extend([line.number] * (floor.position - position))
                    position = floor.position
            floor.pit.commit(floor, str)
        pen.abandon_rounds()
        floor.pit.commit(floor, str)

    def _parse(self, line: Line) -> Event | Refusal:
        if line.refusal:
            return line.refusal
        parser = self.ledger.parser
        try:
            command = (parser.hand if line.hand else parser.record)(line.json, self.source)
        except Refusal as refusal:
            return refusal.with_traceback(None)
        command.sender = self.sender
        return command

    def _commit(self, file: str, batch: Batch, result: Imported, numbers: "array[int]") -> bool:
        if self._rehearsal:
            self._rehearsal.append(batch, str)
            return True
        writer, log = self.ledger.writer, self.ledger.pit.log
        with writer.appending() as floor:
            if log.tree.edge == batch.onto:
                log.append(batch, writer.sign)
                floor.forget()
                floor.position = log.tree.size
                return True
            # Another writer got in between, so these records are decided again after its own.
            commands = [command_of(record) for record in records_in(batch)]
            keys = floor.look_up(writer.stamped(commands))
            for command, key in zip(commands, keys, strict=True):
                index = command.position - batch.events[0][0]
                try:
                    if not admit(floor, command, key) and command.source != OWN_SOURCE:
                        result.accepted -= 1
                        result.duplicates += 1
                except Refusal as refusal:
                    why = f"{refusal.message} (another writer came first; run the import again)"
                    line = numbers[index] if index < len(numbers) else 0
                    result.refused.append(Refused(file, line, refusal.code, why))
                    result.complete = False
                    return False
        return True


def _draft_of(log: Log) -> Draft:
    return Draft(log, log.head().tree())


def records_in(batch: Batch) -> Iterator[list[Event]]:
    events = (decode(row[3]) for row in batch.events)
    for first in events:
        yield [first, *islice(events, first.events - 1)]
