"""`report imports`: each file that was imported, and whether it has been taken back."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Annotated, cast

from msgspec import field

from ledger.events import Event, streams
from ledger.events.imports import FileImported, Row, each_row, is_of_a_row
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.reports.declaration import ReportKind
from projections.reports.marks import Names, Shown, Trait
from projections.reports.query import ReportOptions
from projections.reports.rows import (
    Cells,
    Count,
    Detail,
    Position,
    Sender,
    Sentence,
    Status,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet

_NONE = "No import is on record. Those of earlier releases are not listed."
ImportId = Annotated[Count, Names("import"), Shown.SERIAL]


class ImportRow(Cells, frozen=True):
    number: Annotated[ImportId, Trait.OPENS] = field(name="import")
    file: str
    sha256: Detail[str]
    who: Sender
    recorded_at: Time
    accepted: Count
    duplicates: Count
    skipped: Count
    refused: Count
    proposed: Count
    status: Status
    restores: Detail[ImportId | None]
    voided_at: Detail[Position | None]
    reason: Detail[Sentence | None]
    position: Detail[Position]


def imports(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    by_number: dict[int, list[FileImported]] = defaultdict(list)
    for part in cast(list[FileImported], as_of.reader.under(streams.IMPORTS)):
        by_number[part.number].append(part)
    period = query.period()
    rows = [
        import_row(as_of, parts)
        for parts in by_number.values()
        if period.holds(parts[0].day)
        if not query.table or any(e.table == query.table for _, e in records_of(as_of, parts))
    ]
    notes: list[Text] = [Message("To take one back, see <command void-import>.")]
    if not rows:
        notes = ["No import matches." if by_number else _NONE]
    return ReportSheet(columns_of(ImportRow), rows, notes=notes, is_of_books=False)


def import_row(as_of: AsOf, parts: list[FileImported]) -> ImportRow:
    first, last = parts[0], parts[-1]
    void = as_of.taken_back.voids.get(first.number)
    return ImportRow(
        number=first.number,
        file=first.file,
        sha256=first.sha256,
        who=first.sender,
        recorded_at=first.recorded_at,
        accepted=sum(part.accepted for part in parts),
        duplicates=last.duplicates,
        skipped=last.skipped,
        refused=sum(part.refused for part in parts),
        proposed=len(last.proposed),
        status="void" if void else "recorded" if last.is_last else "incomplete",
        restores=first.restores or None,
        voided_at=void.position if void else None,
        reason=void.reason if void else None,
        position=first.position,
    )


def records_of(as_of: AsOf, parts: list[FileImported]) -> Iterator[tuple[Row, Event]]:
    """The first event of each record that an import's rows gave, in the order of the log."""
    for part in parts:
        events = chain.from_iterable(as_of.reader.pages(part.first - 1, part.position - 1))
        firsts = (event for event in events if event.starts_record)
        yield from (
            (r, e) for r, e in zip(each_row(part.rows), firsts, strict=False) if is_of_a_row(e)
        )


REPORT = ReportKind(
    name="imports",
    title="Imports",
    about="Each file that was imported, by the day on which that was done",
    permission=Permission.READ_BOOKS,
    options=ReportOptions,
    rows=[ImportRow],
    build=imports,
    rank=145,
    is_timeless=True,
)
