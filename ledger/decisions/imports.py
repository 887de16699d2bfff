"""Handlers of the records that say which file brought which others."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from ledger.aggregates.base import Aggregate
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.imports import AnswersGiven, FileImported, Row, as_runs
from ledger.records.commands import Command, own_command


def note_import(work: UnitOfWork, command: Command[FileImported]) -> None:
    """Imports are numbered from 1."""
    part = command.proposal
    last = int(work.latest(streams.IMPORTS).removeprefix(streams.IMPORTS) or 0)
    if part.continues > last or not 1 < part.first <= work.first_position:
        raise Refusal("unknown-reference", "the log has no such part of an import")
    if part.continues:
        work.get(Aggregate, streams.imported(part.continues)).record(part)
    else:
        work.start_under(Aggregate, streams.IMPORTS, streams.imported(last + 1)).record(part)


def note_answers(work: UnitOfWork, command: Command[AnswersGiven]) -> None:
    work.get(Aggregate, streams.layout(command.proposal.layout)).record(command.proposal)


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
        return replace(values, first=self._first, rows=as_runs(self._row_of_each_record()))

    def _row_of_each_record(self) -> Iterator[Row]:
        for event in islice(self._work.events, self._start, None):
            if event.events:
                yield Row(*self._rows[bisect_left(self._reached, event.position)])
