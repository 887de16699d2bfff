"""What an act would mean for the CTRs, beyond those that it raises and ends."""

from ledger.events import Event
from ledger.events.amendments import RecordVoided
from ledger.events.compliance import BatchWritten, ThresholdsSet
from ledger.messages import Message
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import CASH, WAITING


def on_filings(act: Event, target: Event | None) -> list[Message]:
    if isinstance(act, RecordVoided) and isinstance(target, BatchWritten):
        return [Message("Each of its CTRs that has no filing goes into the next batch")]
    return []


def days_of_thresholds(before: AsOf, limits: ThresholdsSet, most: int) -> tuple[list[str], int]:
    """The last days with cash and all on which a CTR waits; and how many days that leaves out."""
    reader = day_reader(before, Period(limits.from_day, None))
    every = reader.days(CASH)
    days = sorted({*every[-most:], *reader.days(WAITING)})
    return days, len({*every} - {*days})
