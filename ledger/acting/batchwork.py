"""An officer's work on the batches of CTRs that the ledger keeps."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ledger.acts.outcome import Outcome
from ledger.aggregates.batches import Batch
from ledger.decisions.guards import DAYS_AHEAD
from ledger.errors import BadRecord, Refusal
from ledger.events.compliance import BatchSaved, BatchSent
from ledger.messages import Message
from ledger.values.days import Calendar, add_days, now, read_day

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_FILED_TWICE = "some of it was filed in another way too; its answer will tell what is filed twice"


def date_today(calendar: Calendar) -> str:
    """A filing date is a date on the calendar, and no gaming day."""
    return calendar.local(now())[:10]


def _date(calendar: Calendar, given: str, field: str) -> str:
    return date_today(calendar) if given == "today" else read_day(given, field)


def day_of_sending(calendar: Calendar, given: str | None) -> str:
    today = date_today(calendar)
    day = _date(calendar, given or "today", "send_on")
    if day < today:
        fault, remedy = "<field send_on> {day} is past", "give the day of sending"
        raise BadRecord("bad-option", fault, remedy, field="send_on", day=day)
    if day > add_days(today, DAYS_AHEAD):
        fault = "<field send_on> {day} is over {most} days ahead"
        raise BadRecord("bad-option", fault, "check it", field="send_on", day=day, most=DAYS_AHEAD)
    return day


class Batchwork:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._ledger = desk, desk.ledger

    def find(self, number: int) -> Batch:
        for batch in self._ledger.reader.ctr_batches():
            if batch.written.number == number:
                return batch
        fault, remedy = "there is no batch {number}", "see <report batches>"
        raise Refusal("unknown-reference", fault, remedy, field="batch", number=number)

    def save(self, number: int, send_on: str | None) -> Outcome:
        """The file is the outcome's `xml`. Only its filing date can differ from the first."""
        batch, vault = self.find(number), self._desk.vault
        written, calendar = batch.written, self._ledger.calendar
        dated = _date(calendar, send_on or batch.filing_date, "send_on")
        standing = self._desk.books.batch(batch)
        if standing.status == "superseded":
            raise BadRecord(
                "conflicting-values",
                "batch {number} must not be sent: {why}",
                "<act void> record {record}, and write another; or, if it has left, use "
                "<command ctr sent>",
                field="batch",
                number=number,
                why=standing.why,
                record=written.record,
            )
        if dated != batch.filing_date:
            if not batch.is_to_send:
                fault = "batch {number} is sent or void, so its filing date stays {day}"
                remedy = "if FinCEN rejected it, <act void> it and write another"
                raise BadRecord(
                    "bad-option",
                    fault,
                    remedy,
                    field="send_on",
                    number=number,
                    day=batch.filing_date,
                )
            day_of_sending(calendar, dated)
        with self._ledger.writer.appending() as work:
            file = vault.batch_files.read(written)
            self._ledger.issue(work, [BatchSaved(number, written.last_day, dated)], vault.sender)
        xml = file.xml.replace(_filing_date(written.sent), _filing_date(dated))
        warnings = [Message("{why}", why=standing.why)] if standing.why else []
        if file.erased:
            erased = "{count} of its CTRs went with an erased identity, so FinCEN would reject it"
            warnings.append(Message(erased, count=file.erased))
        if not batch.is_to_send:
            said = "batch {number} is {state}, so this copy is for your files: do not send it"
        elif file.erased:
            said = "do not send batch {number}: <act void> it, and write another"
        elif dated < date_today(calendar):
            said = (
                "its filing date, {day}, is past; to send it, save it with a new <option send_on>"
            )
        else:
            said = "send batch {number} on {day}, and then use <command ctr sent>"
        state = "void" if batch.is_void else "sent"
        return Outcome(
            details={"batch": number, "filing_date": dated, "xml": xml.decode()},
            said=[Message(said, number=number, day=dated, state=state)],
            warnings=warnings,
        )

    def day_sent(self, batch: Batch) -> str:
        """The day on which a batch presumably left."""
        return min(batch.filing_date, date_today(self._ledger.calendar))

    def mark_sent(self, number: int, day: str | None) -> Outcome:
        standing = self._desk.books.batch(self.find(number))
        with self._ledger.writer.appending():
            batch = self.find(number)
            day = _date(self._ledger.calendar, day or self.day_sent(batch), "sent")
            self._require_unsent(batch, day)
            outcome = self._desk.actor.issue(BatchSent(number, batch.written.last_day, day))
        said = Message("batch {number} is marked as sent on {day}", number=number, day=day)
        why = _FILED_TWICE if standing.status == "superseded" else standing.why
        warnings = [Message("{why}", why=why)] if why else []
        return replace(outcome, said=[said], warnings=warnings)

    def before_void(self, number: int) -> list[Message]:
        if not (batch := self.find(number)).is_sent:
            return []
        caution = (
            "batch {number} was sent on {day}, so void it only if FinCEN rejected all of it; "
            "otherwise the next batch files its {count} CTR(s) twice"
        )
        count = len(batch.written.ctrs)
        return [Message(caution, number=number, day=batch.filing_date, count=count)]

    def _require_unsent(self, batch: Batch, day: str) -> None:
        number, calendar = batch.written.number, self._ledger.calendar
        if batch.is_void:
            remedy = "if it was sent all the same, send no other batch until its answer is recorded"
            raise Refusal(
                "already-voided", "batch {number} is void", remedy, field="batch", number=number
            )
        if batch.is_sent:
            fault = "batch {number} is marked as sent already, on {day}"
            remedy = "see <report batches>"
            raise BadRecord(
                "already-exists", fault, remedy, field="batch", number=number, day=batch.filing_date
            )
        written_on = calendar.local(batch.written.recorded_at)[:10]
        if not written_on <= day <= date_today(calendar):
            fault = "<field sent> must be from {first}, when the batch was written, to today"
            raise BadRecord("bad-time", fault, "check it", field="sent", first=written_on)


def _filing_date(day: str) -> bytes:
    return f"<fc2:FilingDateText>{day.replace('-', '')}<".encode()
