"""Events that say which file brought which records."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from ledger.events.base import OWN_SOURCE, Event, Ref
from ledger.events.holds import RecordHeld
from ledger.events.office import RecordQuarantined


class Row(NamedTuple):
    """A place in a file. `sheet` is empty unless several sheets of a workbook were read."""

    sheet: str
    number: int


Rows = tuple[tuple[str, int, int], ...]
"""Runs of rows that follow one another, up or down: a sheet, the first row and the last."""


class ProposedRow(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A row that takes a second person. It becomes a record, later, only if that one approves."""

    of: Ref
    fingerprint: str
    row: int
    sheet: str = ""


class FileImported(Event, tag="file.imported.1", frozen=True):
    """The records from position `first` up to this event came from a file.

    A long file has several of these, since it is committed in parts. Each counts its own rows.
    """

    file: str
    sha256: str
    first: int
    rows: Rows = ()
    """The row that gave each of those records, in order."""
    continues: int = 0
    """In all but the first part: the import's id."""
    is_last: bool = False
    quarantine: bool = False
    accepted: int = 0
    refused: int = 0
    duplicates: int = 0
    skipped: int = 0
    proposed: tuple[ProposedRow, ...] = ()
    sheet: str = ""
    """The name of a workbook's sheet, if only one was read."""
    restores: int = 0
    """The id of the import, taken back by mistake, whose records these are again."""

    @property
    def number(self) -> int:
        """The import's id."""
        return int(self.stream.rpartition("/")[2])


class AnswersGiven(Event, tag="answers.given.1", frozen=True):
    """How an import read sheets with one layout of headers. The next such sheet is read alike."""

    layout: str
    """A hash of the headers."""
    answers: str
    """The options for reading them, as JSON."""
    given_by: str = ""
    """Who first gave them, as a `sender`."""


def is_of_a_row(first: Event) -> bool:
    """Whether a record stands for a row of a file. Others are the ledger's own."""
    return first.source != OWN_SOURCE or isinstance(first, RecordHeld | RecordQuarantined)


def row_runs(rows: Iterable[Row]) -> Rows:
    runs: list[tuple[str, int, int]] = []
    for sheet, number in rows:
        if runs:
            same_sheet, first, last = runs[-1]
            step = number - last
            if same_sheet == sheet and step in (1, -1) and step * (last - first) >= 0:
                runs[-1] = sheet, first, number
                continue
        runs.append((sheet, number, number))
    return tuple(runs)


def each_row(runs: Rows) -> Iterator[Row]:
    for sheet, first, last in runs:
        step = 1 if first <= last else -1
        yield from (Row(sheet, number) for number in range(first, last + step, step))
