"""What the log holds of each batch of CTRs."""

from collections.abc import Iterable
from typing import NamedTuple

from ledger.aggregates.office import not_void
from ledger.events import Event
from ledger.events.compliance import BatchEvent, BatchSent, BatchWritten


class Batch(NamedTuple):
    written: BatchWritten
    is_void: bool
    is_sent: bool
    filing_date: str
    """The day on which it was sent or, until then, the date in the last copy of its file."""

    @property
    def is_to_send(self) -> bool:
        return not (self.is_sent or self.is_void)

    @property
    def name(self) -> str:
        number = self.written.number
        return f"batch {number}" if number else f"the batch of {self.written.sent}"


def batches_in(events: Iterable[Event]) -> list[Batch]:
    """The batches among the events of whole streams, in the order in which they were written."""
    events = list(events)
    standing = {batch.position for batch in not_void(BatchWritten, events)}
    sent, dated = dict[int, str](), dict[int, str]()
    for step in not_void(BatchEvent, events):
        (sent if isinstance(step, BatchSent) else dated)[step.number] = step.sent
    return [
        Batch(
            written,
            is_void=written.position not in standing,
            is_sent=written.number in sent or not written.number,
            filing_date=sent.get(written.number) or dated.get(written.number, written.sent),
        )
        for written in events
        if isinstance(written, BatchWritten)
    ]
