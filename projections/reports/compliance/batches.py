"""`report batches`: each batch of CTRs that was written for FinCEN, and what became of it."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated

from ledger.aggregates.batches import Batch
from ledger.events.compliance import CtrFiled
from ledger.messages import Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import WAITING
from projections.compliance.filings import Batched, Batches, Filings
from projections.descriptions.sentences import some
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import Shown, Trait
from projections.reports.query import OnlyWaiting, ReportOptions
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Position,
    Sender,
    Sentence,
    Status,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet

_DONE = "answered", "void"


class BatchOptions(ReportOptions, kw_only=True):
    waiting: OnlyWaiting = False


class BatchRow(Cells, frozen=True):
    batch: Annotated[Count | None, Shown.SERIAL]
    """A batch whose file the ledger does not keep has no number."""
    status: Annotated[Status, Trait.STEPS_OF_BATCH]
    filing_date: Day
    ctrs: Count
    first_day: Day
    last_day: Day
    written_at: Detail[Time]
    who: Sender
    why: Annotated[Sentence | None, Trait.UNDER_ITS_ROW]
    record: str
    source: Detail[str]
    position: Detail[Position]


class _BatchRows:
    def __init__(self, as_of: AsOf) -> None:
        self._as_of, holding = as_of, Batches(as_of)
        self._filings = cache(lambda day: Filings(as_of, day, holding))

    def of(self, batch: Batch) -> BatchRow:
        written = batch.written
        status, why = ("void", None) if batch.is_void else self._status(batch)
        return BatchRow(
            batch=written.number or None,
            status=status,
            filing_date=batch.filing_date,
            ctrs=len(written.ctrs),
            first_day=min(ctr.for_day for ctr in written.ctrs),
            last_day=written.last_day,
            written_at=written.recorded_at,
            who=written.sender,
            why=why,
            record=written.record,
            source=written.source,
            position=written.position,
        )

    def _answers(self, batch: Batch) -> Iterator[CtrFiled | None]:
        for ctr in batch.written.ctrs:
            yield self._filings(ctr.for_day).answer_to(Batched(batch, ctr))

    def filed_elsewhere(self, batch: Batch) -> list[str]:
        answers, basis = self._answers(batch), batch.written.basis
        return [f"{a.patron} ({a.for_day})" for a in answers if a and a.basis != basis]

    def _status(self, batch: Batch) -> tuple[str, str | None]:
        if not batch.is_sent and (elsewhere := self.filed_elsewhere(batch)):
            return "superseded", f"it would file again what has since been filed: {some(elsewhere)}"
        if all(self._answers(batch)):
            return "answered", None
        days = sorted({ctr.for_day for ctr in batch.written.ctrs})
        changed = [
            f"{ctr.cash.patron} ({ctr.cash.day})"
            for ctr in day_reader(self._as_of, Period()).ctrs(days, [WAITING])
            if ctr.has_changed and ctr.batch and ctr.batch.position == batch.written.position
        ]
        why = f"changed since it was written: {some(changed)}" if changed else None
        return "sent" if batch.is_sent else "written", why


def batch_row(as_of: AsOf, batch: Batch) -> BatchRow:
    return _BatchRows(as_of).of(batch)


def superseded_batches(as_of: AsOf, period: Period) -> list[BatchRow]:
    every, rows = as_of.reader.ctr_batches(), _BatchRows(as_of)
    unsent = (b for b in every if b.is_to_send and _is_of(period, b))
    return [rows.of(batch) for batch in unsent if rows.filed_elsewhere(batch)]


def _is_of(period: Period, batch: Batch) -> bool:
    return any(period.holds(ctr.for_day) for ctr in batch.written.ctrs)


def batches(as_of: AsOf, query: BatchOptions) -> ReportSheet:
    period, rows = query.period(), _BatchRows(as_of)
    every = as_of.reader.ctr_batches()
    wanted = [batch for batch in reversed(every) if _is_of(period, batch)]
    if query.waiting:
        awaited = {ctr.batch.position for ctr in day_reader(as_of, period).waiting if ctr.batch}
        wanted = [b for b in wanted if b.written.position in awaited or not b.is_sent]

    def listed(batch: Batch) -> Iterator[BatchRow]:
        row = rows.of(batch)
        if not (query.waiting and row.status in _DONE):
            yield row

    listing = Listing.of(wanted, listed)
    notes: list[Text] = []
    if not listing:
        notes.append("No batch waits." if query.waiting else "No batch holds a CTR of these days.")
    return ReportSheet(columns_of(BatchRow), listing, notes=notes, is_of_books=False)


REPORT = ReportKind(
    name="batches",
    title="Batches of CTRs",
    about="Each batch for FinCEN, the latest first: written, sent, answered or void",
    permission=Permission.READ_CASH,
    options=BatchOptions,
    rows=[BatchRow],
    build=batches,
    rank=195,
    is_timeless=True,
)
