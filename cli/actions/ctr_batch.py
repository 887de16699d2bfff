"""Writes the CTRs that are ready as a batch for FinCEN, keeps it, and says what it leaves out."""

from collections.abc import Mapping
from itertools import accumulate
from secrets import randbelow
from typing import NamedTuple

from cli.actions.ctr_readiness import BatchChoices, LeftOut, Readiness, who
from cli.readers.fincen import NamedFile, read_batch
from cli.render.fincen import BatchFile, Filing, document
from ledger.acting.batchwork import day_of_sending
from ledger.errors import BadRecord
from ledger.events import streams
from ledger.events.compliance import BatchedCtr, BatchWritten, FilerSet
from ledger.identities import Vault
from ledger.identities.fincen_errors import TEST_TCC, filer_errors
from ledger.messages import Joined, Message, Text, worded
from ledger.store.reader import EventReader
from ledger.values.days import Calendar
from projections.books.as_of import ledger_as_of
from projections.compliance.ctr import Ctr
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import ComplianceDays
from projections.compliance.proposed_answers import ProposedAnswers
from projections.compliance.thresholds import Thresholds
from projections.descriptions.sentences import some
from projections.reports.compliance.cash_notes import doubts
from projections.reports.compliance.cash_reporting import wanted_ctrs
from projections.reports.query import PatronOptions

MOST_BYTES = 60_000_000
# A batch's SeqNums start at random, so that they are not those of another ledger, nor of a batch
# that a restore has lost. They lie above any that start at 1, and fit into 32 bits.
_LEAST_SEQ_NUM, _SEQ_NUMS = 10**7, 2 * 10**9
_OF_FILINGS = streams.BATCHES, streams.FILINGS, streams.IDENTITIES, streams.CHOICES, streams.LINKS
_NOT_FINCENS = "FinCEN's rules are not those in force that day; file it with its own regulator"
_PROPOSED = "proposal {proposal} would settle it, so have a second person approve or reject that"


class BatchPlan(NamedTuple):
    """What a batch would hold at a position."""

    position: int
    sent: str
    filer: FilerSet | None
    ready: list[Filing]
    left_out: list[LeftOut]
    faults: list[Text]
    """What stops the whole batch."""
    notes: list[Text]


class CtrBatch(NamedTuple):
    number: int | None
    """None for a test batch, which is not kept."""
    xml: bytes
    ctrs: list[Ctr]
    left_out: list[LeftOut]
    position: int
    """That of the ledger, from which it was drawn up."""
    notes: list[Text]


class NotReady(BadRecord):
    """A batch that cannot be written, with every reason."""

    def __init__(self, *reasons: Text) -> None:
        super().__init__("not-ready-to-file", "{reasons}", reasons=Joined("; ", [*reasons]))
        self.reasons = reasons

    @property
    def faults(self) -> list[str]:
        """The `reasons`, in the words of the command line."""
        return [worded(reason) for reason in self.reasons]


def batch_query(options: Mapping[str, object], calendar: Calendar | None = None) -> PatronOptions:
    """Read the options of a batch, which are fewer than a report's."""
    query = PatronOptions.of(options, calendar)
    query.period()
    others = query.filters().keys() - {"day", "from", "to", "table", "patron"}
    if others or query.as_signed:
        name = min(others or ["as_signed"])
        fault = "a batch does not take <field {name}>"
        raise BadRecord("bad-option", fault, "leave it out", field=name, name=name)
    return query


def batch_written_at(reader: EventReader, position: int) -> int:
    """The number of the batch that was drawn up from a position. A new one would be stale."""
    for batch in reader.ctr_batches():
        if batch.written.basis == position and batch.written.number:
            return batch.written.number
    raise NotReady(
        Message(
            "no kept batch was written at position {position}; see <report batches>, or leave "
            "<option as_of> out to write a new one",
            position=position,
        )
    )


def plan_batch(vault: Vault, query: PatronOptions, choices: BatchChoices) -> BatchPlan:
    """It records nothing, and its messages quote nobody's details."""
    ledger = vault.ledger
    sent = day_of_sending(ledger.calendar, choices.send_on)
    with ledger_as_of(ledger, views=[ComplianceDays]) as as_of:
        reader = day_reader(as_of, query.period())
        waiting = wanted_ctrs(as_of, query, reader.waiting)
        notes: list[Text] = [*doubts(reader)]
        is_us, proposed = Thresholds(as_of).is_under_fincen, ProposedAnswers(as_of)
        filers = [e for e in as_of.reader.in_streams([streams.FILER]) if isinstance(e, FilerSet)]
    if batched := [who(ctr) for ctr in waiting if ctr.batch]:
        already = "Left out, since they are in a batch already: {ctrs}. See <report batches>."
        notes.insert(0, Message(already, ctrs=some(batched)))
    ours, left_out = list[Ctr](), list[LeftOut]()
    for ctr in (ctr for ctr in waiting if not ctr.batch):
        if ctr.cash.part or not is_us(ctr.cash.day):
            left_out.append(LeftOut(ctr, [_NOT_FINCENS]))
        elif proposal := proposed.to(ctr):
            left_out.append(
                LeftOut(ctr, [Message(_PROPOSED, proposal=proposal)], proposal=proposal)
            )
        else:
            ours.append(ctr)
    readiness, filer = Readiness(vault, ours, choices, sent), filers[-1] if filers else None
    faults, filer_notes = _of_filer(filer, choices)
    if (currency := ledger.currency.code) != "USD":
        faults = [Message("a CTR is in US dollars, and this ledger is in {code}", code=currency)]
    notes += [*readiness.notes, *filer_notes]
    left_out += readiness.left_out
    return BatchPlan(as_of.position, sent, filer, readiness.ready, left_out, faults, notes)


def _of_filer(filer: FilerSet | None, choices: BatchChoices) -> tuple[list[Text], list[Text]]:
    """Its faults, and the notes on it."""
    if filer is None:
        missing = "the casino's own details are missing; give them with <command ctr filer>"
        return [Message(missing)], []
    faults, notes = list[Text](), list[Text]()
    for error in filer_errors(filer):
        text = Message("the casino's details: {error}", error=error.text)
        if error.level == "fatal":
            faults.append(text)
        elif error.level == "warning" and not choices.allow_warnings:
            faults.append(Message("{text}; if it is right, use <option allow_warnings>", text=text))
        else:
            notes.append(Message("Check {text}.", text=text))
    return faults, notes


def write_batch(vault: Vault, query: PatronOptions, choices: BatchChoices) -> CtrBatch:
    """The batch's file and its event are stored together, or neither is."""
    ledger, plan = vault.ledger, plan_batch(vault, query, choices)
    if plan.faults or not (plan.filer and plan.ready):
        reasons = [*plan.faults, *(left.text for left in plan.left_out)]
        if not reasons:
            reasons = [Message("no CTR is due or to be amended; see <report filings>"), *plan.notes]
        raise NotReady(*reasons)
    earlier = [batch.written for batch in ledger.reader.ctr_batches()]
    file, notes = _file(plan.filer, plan.ready, plan.sent, earlier), plan.notes
    filings = plan.ready[: len(file.seq_nums)]
    if more := len(plan.ready) - len(filings):
        full = "FinCEN takes up to 60 MB at once, so write another batch for the other {more:,}."
        notes.append(Message(full, more=more))
    batched = tuple(map(_batched, filings, file.seq_nums))
    number = None
    if plan.filer.tcc == TEST_TCC:
        notes.append("This is a test batch, so it is not kept, and its CTRs stay due.")
    else:
        number = max((batch.number for batch in earlier), default=0) + 1
        vault.require_key()
        mark = vault.cipher.mark(read_batch(NamedFile("the batch", file.xml)).content)
        sealed = number, file.last_seq_num, vault.cipher.mark(file.xml)
        written = BatchWritten(mark, plan.position, plan.sent, batched, *sealed)
        notes.append(Message("Its filing date is {day}, so send it on that day.", day=plan.sent))
    with ledger.writer.appending() as work:
        if ledger.reader.streams_between(plan.position, work.position, _OF_FILINGS):
            raise NotReady(
                Message("another officer has just changed what it would hold; try again")
            )
        if number:
            [event] = ledger.issue(work, [written], vault.sender)
            vault.batch_files.keep(event.position, file.parts)
        if read := sorted({id for ctr in batched for id in ctr.identities}):
            vault.read(read)
    ctrs = [filing.ctr for filing in filings]
    return CtrBatch(number, file.xml, ctrs, plan.left_out, plan.position, notes)


def _file(
    filer: FilerSet, filings: list[Filing], sent: str, earlier: list[BatchWritten]
) -> BatchFile:
    """With as many of the filings as fit, and with SeqNums that no earlier batch has."""
    while True:
        first = _LEAST_SEQ_NUM + randbelow(_SEQ_NUMS)
        file = document(filer, filings, sent, first)
        if len(file.xml) > MOST_BYTES:
            start, *activities, end = map(len, file.parts)
            fitting = sum(start + size + end <= MOST_BYTES for size in accumulate(activities))
            filings = filings[:fitting]
        elif not any(
            batch.ctrs[0].seq_num <= file.last_seq_num and first <= batch.last_seq_num
            for batch in earlier
        ):
            return file


def _batched(filing: Filing, seq_num: int) -> BatchedCtr:
    ctr = filing.ctr
    rows = sorted(status.under for status in ctr.identities.values() if status.edition is not None)
    amends = ctr.filing.bsa_id if ctr.filing else None
    return BatchedCtr(ctr.cash.day, ctr.cash.patron or "", amends, seq_num, tuple(rows))
