"""Handlers of the records that say which file brought which others."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.base import Aggregate
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.base import Ref
from ledger.events.holds import RecordHeld
from ledger.events.imports import AnswersGiven, FileImported, Row, row_runs
from ledger.records.commands import Command, Proposal, command_of, held_command, own_command, stated


def note_import(work: UnitOfWork, command: Command[FileImported]) -> None:
    """Imports are numbered from 1."""
    part = command.proposal
    last = int(work.latest(streams.IMPORTS).removeprefix(streams.IMPORTS) or 0)
    if part.continues > last or not 1 < part.first <= work.first_position:
        raise Refusal("unknown-reference", "the log has no such part of an import")
    require_standing(work, part.continues)
    if part.continues:
        work.get(Aggregate, streams.imported(part.continues)).record(part)
    else:
        work.start_under(Aggregate, streams.IMPORTS, streams.imported(last + 1)).record(part)


def require_standing(work: UnitOfWork, number: int) -> None:
    if number in work.taken_back.voids:
        fault = "import {number} was taken back while its file was being recorded"
        raise Refusal("already-voided", fault, number=number)


def note_answers(work: UnitOfWork, command: Command[AnswersGiven]) -> None:
    work.get(Aggregate, streams.layout(command.proposal.layout)).record(command.proposal)


def parts_of(work: UnitOfWork, number: int) -> list[FileImported]:
    if parts := work.history(streams.imported(number)):
        return cast(list[FileImported], parts)
    raise Refusal(
        "unknown-reference",
        "there is no import {number}",
        "see <report imports>",
        field="import_id",
        number=number,
    )


def records_in(events: Iterator[Event]) -> Iterator[list[Event]]:
    """The events of each record, from the start of one."""
    for first in events:
        yield [first, *islice(events, first.events - 1)]


def records_between(work: UnitOfWork, first: int, last: int) -> Iterator[list[Event]]:
    return records_in(work.between(first, last))


def sent_as(first: Event) -> Ref:
    """The name under which a record was sent. A held one has another in the log."""
    return first.of if isinstance(first, RecordHeld) else Ref(first.record, first.source)


def as_sent(record: list[Event]) -> Command[Proposal]:
    """The command to decide again for a record, wherever it is to be placed now."""
    if isinstance(record[0], RecordHeld):
        return held_command(record[0])
    command = command_of(record)
    return replace(command, proposal=stated(command.proposal), placed=None, proof=0)


def of_import(work: UnitOfWork, event: FileImported | AnswersGiven, sender: str) -> Command[Event]:
    """The command that records one of these next."""
    at, day = work.calendar.resolve(work.recorded_at)
    return own_command(event, f"import/{work.position + 1}", at, day, "", sender)


class Part:
    """Notes which row of a file gave which of the pending records, from now on."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work, self._first, self._start = work, work.position + 1, len(work.events)
        self._reached: list[int] = []
        self._rows: list[tuple[str, int]] = []

    @property
    def has_records(self) -> bool:
        return self._work.position >= self._first

    def came_from(self, sheet: str, row: int) -> None:
        """Call after each row, for the records that it gave."""
        self._reached.append(self._work.position)
        self._rows.append((sheet, row))

    def ending(self, values: FileImported) -> FileImported:
        """The event that ends it."""
        return replace(values, first=self._first, rows=row_runs(self._row_of_each_record()))

    def _row_of_each_record(self) -> Iterator[Row]:
        for event in islice(self._work.events, self._start, None):
            if event.events:
                yield Row(*self._rows[bisect_left(self._reached, event.position)])
