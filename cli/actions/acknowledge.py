"""Records FinCEN's answer to a batch: every BSA id and error, all or none."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from cli.readers.fincen import Activity, Answer, NamedFile, SentFile, read_answers, read_batch
from ledger import Actor, Ledger, Refusal
from ledger.acting.desk import Desk
from ledger.aggregates.batches import Batch
from ledger.aggregates.office import not_void, standing_filings
from ledger.errors import BadRecord
from ledger.events import streams
from ledger.events.compliance import BatchedCtr, BatchSent, BatchWritten, CtrFiled
from ledger.identities import Vault
from ledger.identities.fincen_errors import TEST_TCC
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.descriptions.sentences import some

_TWICE = "{patron} ({day}) was filed twice, as {repeats} and {bsa_id}; see <report filings>"


class Acknowledged(NamedTuple):
    day: str
    patron: str
    bsa_id: str
    errors: list[str]
    to_correct: bool
    is_new: bool


class Acknowledgement(NamedTuple):
    ctrs: list[Acknowledged]
    notes: list[Text]

    def verdict(self) -> str:
        new = sum(ctr.is_new for ctr in self.ctrs)
        wanted = sum(ctr.to_correct for ctr in self.ctrs)
        recorded = f"{new} BSA id(s) recorded"
        if new < len(self.ctrs):
            recorded += f", and {len(self.ctrs) - new} recorded before"
        if wanted:
            return f"{recorded}. FinCEN wants {wanted} corrected."
        return f"{recorded}. None needs correcting."


def acknowledge(desk: Desk, answer: NamedFile, sent: NamedFile | None = None) -> Acknowledgement:
    """An answer finds its batch by its SeqNums.

    `sent` is for a batch that the ledger does not keep, or whose filing date was changed by hand.
    """
    Permission.COMPLY.require(desk.actor.roles, "an acknowledgement")
    ledger, answers = desk.ledger, read_answers(answer)
    file = read_batch(sent) if sent else None
    if sent and file:
        _require_same_numbers(answer, sent.name, answers, [one.number for one in file.activities])
    if file and TEST_TCC in file.codes:
        replies = [_without_details(answers[one.number], one) for one in file.activities]
        errors = [f"{reply.bsa_id}: {error}" for reply in replies for error in reply.errors]
        return Acknowledgement([], ["This answers a test batch, so nothing is recorded.", *errors])
    desk.require_no_cases_id({reply.bsa_id for reply in answers.values()})
    with ledger.writer.appending():
        batches, filings = ledger.reader.ctr_batches(), _Filings(ledger)
        if sent and file:
            batch = _batch_of_file(desk.vault, batches, sent, file, answers, filings)
            activities, day = file.activities, file.activities[0].sent
        else:
            batch = _batch_of_answer(batches, answer, answers)
            activities, day = _kept_activities(desk.vault, batch), desk.batchwork.day_sent(batch)
        written = batch.written
        if batch.is_to_send:
            desk.actor.issue(BatchSent(written.number, written.last_day, day))
        done, notes = list[Acknowledged](), list[Text]()
        for ctr, activity in zip(written.ctrs, activities, strict=True):
            reply = _without_details(answers[activity.number], activity)
            if known := filings.by_id.get(reply.bsa_id):
                notes += _recorded_before(answer, batch, ctr, reply, known)
            else:
                record = _record(ctr, reply, day, written, filings)
                _file(desk.actor, record)
                if record["repeats"]:
                    notes.append(Message(_TWICE, **record))
            done.append(Acknowledged(ctr.for_day, ctr.patron, *reply, is_new=not known))
    if batch.is_void and any(ctr.is_new for ctr in done):
        notes += _written_again(batch, batches)
    return Acknowledgement(done, notes)


class _Filings:
    def __init__(self, ledger: Ledger) -> None:
        events = ledger.reader.under(streams.FILINGS)
        self.by_id = {filed.bsa_id: filed for filed in not_void(CtrFiled, events)}
        self.standing = {(filed.for_day, filed.patron): filed for filed in standing_filings(events)}

    def awaits(self, batch: Batch) -> bool:
        lasts = ((self.standing.get((ctr.for_day, ctr.patron)), ctr) for ctr in batch.written.ctrs)
        return any(last is None or last.bsa_id == ctr.amends for last, ctr in lasts)


def _batch_of_answer(batches: list[Batch], answer: NamedFile, answers: dict[int, Answer]) -> Batch:
    """Even a void batch was sent after all, if FinCEN has answered it."""
    for batch in batches:
        numbers = [ctr.seq_num for ctr in batch.written.ctrs]
        if batch.written.number and not answers.keys().isdisjoint(numbers):
            _require_same_numbers(answer, batch.name, answers, numbers)
            return batch
    raise Refusal(
        "unknown-reference",
        "{file} answers no batch that this ledger keeps",
        "check that it is this casino's; for a test batch, or one that has no number, "
        "give that file too as <option batch>",
        field="answer",
        file=answer.name,
    )


def _kept_activities(vault: Vault, batch: Batch) -> list[Activity]:
    """An answer is recorded even where its batch's file is erased or lost."""
    kept = {}
    with suppress(Refusal):
        file = read_batch(NamedFile(batch.name, vault.batch_files.read(batch.written).xml))
        kept = {activity.number: activity for activity in file.activities}
    numbers = (ctr.seq_num for ctr in batch.written.ctrs)
    return [kept.get(number, Activity(number, batch.filing_date, None)) for number in numbers]


def _batch_of_file(
    vault: Vault,
    batches: list[Batch],
    sent: NamedFile,
    file: SentFile,
    answers: dict[int, Answer],
    filings: _Filings,
) -> Batch:
    """Batches with no number all start at the SeqNum 1, so their answers may be mixed up."""
    mark, ids = (
        vault.cipher.mark(file.content),
        [answers[one.number].bsa_id for one in file.activities],
    )

    def fit(batch: Batch) -> tuple[int, bool, bool, int]:
        pairs = zip(batch.written.ctrs, map(filings.by_id.get, ids), strict=True)
        known = sum(bool(filed and _is_of(filed, ctr, batch.written)) for ctr, filed in pairs)
        is_of_its_day = batch.filing_date == file.activities[0].sent
        return known, filings.awaits(batch), is_of_its_day, batch.written.position

    if not (alike := [batch for batch in batches if batch.written.mark == mark]):
        raise Refusal(
            "unknown-reference",
            "{file}: this ledger did not write that batch, or it has been edited",
            "give it as it was written, or record each BSA id with <command ctr filed>",
            field="batch",
            file=sent.name,
        )
    batch = max(alike, key=fit)
    if batch.written.number or filings.by_id.keys() >= set(ids):
        return batch
    for other in (other for other in batches if not (other.written.number or other.is_void)):
        ctrs = other.written.ctrs
        if len(ctrs) == len(ids) and ctrs != batch.written.ctrs and filings.awaits(other):
            raise BadRecord(
                "ambiguous",
                "{other} has the same SeqNums, and also awaits its answer",
                "nothing was recorded, so record each BSA id of one with <command ctr filed>",
                field="batch",
                other=other.name,
            )
    return batch


def _require_same_numbers(
    answer: NamedFile, batch: str, answers: dict[int, Answer], numbers: list[int]
) -> None:
    if {*answers} != {*numbers}:
        why = "its SeqNums are {answered}, and those of the batch {sent}"
        raise _mismatch(
            answer, batch, Message(why, answered=some([*answers], 4), sent=some(numbers, 4))
        )


def _recorded_before(
    answer: NamedFile, batch: Batch, ctr: BatchedCtr, reply: Answer, known: CtrFiled
) -> Iterator[Text]:
    if not _is_of(known, ctr, batch.written):
        why = "BSA id {id} is that of {patron} on {day}, in record {record}"
        whose = {"patron": known.patron, "day": known.for_day, "record": known.record}
        raise _mismatch(answer, batch.name, Message(why, id=reply.bsa_id, **whose))
    if reply.to_correct and not known.to_correct:
        lacking = (
            "{id} was recorded without its errors; order its correction with <command ctr amend>"
        )
        yield Message(lacking, id=reply.bsa_id)


def _file(actor: Actor, record: dict[str, object]) -> None:
    command = actor.command(record)
    actor.perform(replace(command, proposal=replace(command.proposal, acknowledged=True)))


def _written_again(void: Batch, batches: list[Batch]) -> Iterator[Text]:
    """Warns of the batches that took over the CTRs of one that FinCEN received after all."""
    filed = {(ctr.for_day, ctr.patron, ctr.amends) for ctr in void.written.ctrs}
    for batch in (batch for batch in batches if not batch.is_void):
        if any((ctr.for_day, ctr.patron, ctr.amends) in filed for ctr in batch.written.ctrs):
            template = "FinCEN has {void}, though it was void. Some of it is in {other}, "
            template += (
                "so it is filed twice" if batch.is_sent else "so void that, and do not send it"
            )
            yield Message(template, void=void.name, other=batch.name)


def _record(
    ctr: BatchedCtr, answer: Answer, sent: str, batch: BatchWritten, filings: _Filings
) -> dict[str, object]:
    """A CTR that was in two batches, both of which were sent, is filed twice."""
    last = filings.standing.get((ctr.for_day, ctr.patron))
    is_twice = last and last.bsa_id != ctr.amends and (not ctr.amends or last.replaces)
    return answer._asdict() | {
        "type": "file_ctr",
        "day": ctr.for_day,
        "patron": ctr.patron,
        "position": batch.basis,
        "sent": sent,
        "amends": ctr.amends if ctr.amends in filings.by_id else None,
        "repeats": last.bsa_id if last and is_twice else None,
    }


def _is_of(filed: CtrFiled, ctr: BatchedCtr, batch: BatchWritten) -> bool:
    is_later = filed.position > batch.basis
    return (filed.for_day, filed.patron) == (ctr.for_day, ctr.patron) and is_later


def _without_details(answer: Answer, activity: Activity) -> Answer:
    """An error that quoted a name or a number would keep it in the log for ever."""
    if activity.personal is None or not answer.errors:
        return answer._replace(errors=[error.partition(":")[0] for error in answer.errors])
    details = sorted((text for text in activity.personal if text[2:]), key=len, reverse=True)
    # A date may come back with its year last.
    details += [text[4:] + text[:4] for text in details if text.isdigit() and len(text) == 8]
    spelled = ("[-./ ]?".join(text) if text.isdigit() else re.escape(text) for text in details)
    quoted = re.compile(rf"(?<![^\W_])({'|'.join(spelled) or '(?!)'})(?![^\W_])", re.I)
    return answer._replace(errors=[quoted.sub("...", error) for error in answer.errors])


def _mismatch(answer: NamedFile, batch: str, why: Message) -> Refusal:
    return BadRecord(
        "conflicting-values",
        "{answer} does not answer {batch}: {why}",
        "nothing was recorded, so check the file, or void a filing that was mistyped",
        field="answer",
        answer=answer.name,
        batch=batch,
        why=why,
    )
