"""Imports one file: decides all of it in a draft, and only then commits it, batch by batch."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, Self, cast

from msgspec import Struct
from msgspec.structs import replace

from ledger.admin.second_person import SecondPerson
from ledger.aggregates.act import sender_of
from ledger.api import Ledger
from ledger.decisions.access import last_proposal
from ledger.decisions.admission import SENT_ALONE, admit, admit_or_hold
from ledger.decisions.handlers import decide_own
from ledger.decisions.imports import Part, as_sent, of_import, records_in, require_standing
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Cause, Code, Refusal
from ledger.events import Event, decode, encode_lines
from ledger.events.amendments import time_ahead
from ledger.events.base import OWN_SOURCE, Ref, hold_key, record_key
from ledger.events.cash import Sum
from ledger.events.compliance import FilerSet
from ledger.events.fields import patron_of
from ledger.events.holds import RecordHeld
from ledger.events.imports import AnswersGiven, FileImported, ProposedRow, each_row, is_of_a_row
from ledger.events.office import DayClosed, ExceptionExplained, RecordQuarantined
from ledger.importing import changes
from ledger.importing.draft import Draft
from ledger.importing.line import Line
from ledger.importing.parsing import LineParser
from ledger.importing.quarantine import Quarantine, admit_again
from ledger.importing.two_people import CanBeProposed, require_no_approval, require_one_is_enough
from ledger.messages import Message
from ledger.records.commands import MAX_NAME, Command, Proposal, stated
from ledger.runtime.batches import batches
from ledger.runtime.processes import Pool
from ledger.store.application import LedgerApplication
from ledger.store.batch import EventBatch
from ledger.store.imports import cut_off_import
from ledger.store.log import Log
from ledger.store.reader import EventReader

_RECORDS_A_BATCH = 3000
# Larger commits write each page of an index fewer times, and keep live writers waiting longer.
_BATCHES_A_COMMIT = 8
_MOST_DOUBTFUL = 1000
_NOT_IN_A_FILE = "a file cannot take an import or a void back, or restore one"
_VETTED = {DayClosed, ExceptionExplained}


class Refused(NamedTuple):
    """A refused line, and why. Unlike a `Refusal`, it keeps no traceback alive."""

    file: str
    line: int
    code: Code
    cause: Cause
    field: str | None
    text: Message
    values: Mapping[str, object]

    @classmethod
    def of(cls, file: str, line: int, refusal: Refusal) -> Self:
        return cls(
            file, line, refusal.code, refusal.cause, refusal.field, refusal.text, refusal.values
        )

    @property
    def message(self) -> str:
        """`text`, in the words of the command line."""
        return self.text.worded()


class Drafted(NamedTuple):
    """The log as a file would leave it, for the checks that need more than the rules."""

    reader: EventReader
    stored: int
    """The position of the last event that it has from the ledger."""
    position: int
    answers: list[Event]
    """The file's new sign-offs and explanations."""
    days: set[str | None]
    """The gaming days of its new play and money."""


Vetting = Callable[[Drafted], Iterable[tuple[Event, Refusal]]]


class Reading(NamedTuple):
    """What a file's reader has found so far, beside its lines."""

    sha256: str = ""
    skipped: int = 0
    known: int = 0
    """The rows that it left out, since the ledger has them under other ids."""
    answers: Sequence[AnswersGiven] = ()
    has_questions: bool = False
    """Whether it has an open question. Nothing is then written."""
    sheet: str = ""
    """The name of a workbook's sheet, if only one is read."""


class Imported(Struct):
    """The result of importing one file."""

    accepted: int
    duplicates: int
    refused: list[Refused]
    position: int
    complete: bool = True
    """False if a competing writer left the file only partly recorded: run it again."""
    doubtful: list[tuple[int, Event]] = []
    """With their lines: each new filer, and the first records that are dated ahead."""
    to_propose: list[tuple[int, Command[Proposal]]] = []
    """With their lines: a user's paperwork that was left out, because it takes a second person."""
    is_rejected: bool = False
    """Whether nothing was written even with `quarantine`, for a question or what `vet` found."""
    days: set[str | None] = set()
    """The gaming days of the new play and money."""
    patrons: dict[str, int] = {}
    """The patrons that new records name, each with the first such line."""
    number: int = 0
    """The import's id, if anything was written."""


class Importer:
    def __init__(
        self,
        ledger: Ledger,
        source: str = "",
        dry_run: bool = False,
        quarantine: bool = False,
        sender: str = "import",
        pool: Pool | None = None,
        vet: Vetting = lambda drafted: (),
    ) -> None:
        self.ledger = ledger
        self.source = source
        self.is_dry_run = dry_run
        self.quarantine = quarantine
        self.sender = sender
        self.pool = pool
        self.vet = vet
        self._start = 0
        self._counted = 0, 0
        self._cut_off = 0
        """The id of an import of the same file that was cut off, which this one finishes."""
        self._proposed: list[ProposedRow] = []
        self._second: SecondPerson | None = None
        self._to_vet: dict[int, tuple[int, Event]] = {}
        # A dry run commits to a draft of its own, so that each file sees the ones before.
        self._rehearsal = _draft_of(ledger.log) if dry_run else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._rehearsal:
            self._rehearsal.close()

    @property
    def reader(self) -> EventReader:
        """The log as this importer has left it, which a dry run only imagines."""
        return EventReader(self._rehearsal) if self._rehearsal else self.ledger.reader

    def events_after(self, position: int) -> Iterator[list[Event]]:
        """Pages of the log as this importer has left it, which a dry run only imagines."""
        if self._rehearsal is None:
            return self.ledger.reader.pages(position, self.ledger.position)
        return (list(map(decode, batch.lines())) for batch, _ in self._rehearsal.batches(position))

    def run(
        self,
        file: str,
        lines: Iterable[Line],
        written: Callable[[int, int], object] = lambda done, total: None,
        reading: Callable[[], Reading] = Reading,
    ) -> Imported:
        """Import a file's lines. `written` is told the events committed so far, and in all."""
        if self._rehearsal:
            draft = Draft(self._rehearsal, self._rehearsal.tree, self.pool)
        else:
            with self.ledger.writer.appending():
                # A wrong key or a read-only store should show before the long part, not after.
                self.ledger.writer.signer()
            draft = _draft_of(self.ledger.log, self.pool)
        result, self._to_vet, self._second = Imported(0, 0, [], 0), {}, None
        second = SecondPerson(self.ledger, is_typed=False)
        if self.sender.startswith(sender_of("")) and second.may_be_needed:
            self._second = second
        try:
            self._check(file, lines, draft, result, reading)
            result.duplicates += reading().known
            result.is_rejected, is_committed = reading().has_questions, False
            if not result.is_rejected and (self.quarantine or not result.refused):
                self._vet(file, draft, result)
                is_committed = not result.is_rejected
            if is_committed:
                for batch in self._commit(file, draft, result):
                    done = batch.first + len(batch.streams) - 1
                    written(done - draft.start, draft.tree.size - draft.start)
        finally:
            draft.close()
        result.position = self.ledger.position
        if self.is_dry_run or not is_committed:
            result.number = 0
        return result

    def _check(
        self,
        file: str,
        lines: Iterable[Line],
        draft: Draft,
        result: Imported,
        reading: Callable[[], Reading],
    ) -> None:
        """Decide every line, and put the events in the draft."""
        work = UnitOfWork(LedgerApplication(log=draft), self.ledger.currency)
        work.position = self._start = draft.start
        quarantine = Quarantine(work, self.ledger.calendar, file, self.source, self.sender)
        parser = LineParser(self.ledger.created, self.source, self.sender)
        part, self._counted, self._proposed, self._cut_off = Part(work), (0, 0), [], 0
        for batch, all_keys, parsed in parser.batches(lines, _RECORDS_A_BATCH, self.pool):
            if part.has_records:
                self._end_part(work, part, _of_file(file, reading()), result, reading().known)
            _move_to_draft(work, draft)
            part, work.recorded_at = Part(work), self.ledger.writer.recording_time()
            work.look_up_keys(all_keys)
            keys = iter(all_keys)
            if self.quarantine:
                parsed = list(parsed)
                quarantine.look_up([item for item in parsed if not isinstance(item, Refusal)])
            for line, command in zip(batch, parsed, strict=True):
                try:
                    if isinstance(command, Refusal):
                        raise command
                    key, start = next(keys), len(work.events)
                    if type(command.proposal) in SENT_ALONE:
                        raise BadRecord("not-sendable", _NOT_IN_A_FILE, "use its command or form")
                    require_no_approval(work, command, key)
                    try:
                        if held := _held_under(work, key):
                            is_new = self._admit_again(work, command, held)
                        elif self.quarantine:
                            is_new = quarantine.admit(command, key, line.number)
                        else:
                            is_new = admit(work, command, key)
                    finally:
                        # A record that is held is refused, and has events all the same.
                        if self._second:
                            require_one_is_enough(self._second, work, start, command)
                    if is_new:
                        result.accepted += 1
                        self._note(result, line.number, work.known.get(key))
                    else:
                        result.duplicates += 1
                except CanBeProposed:
                    self._propose(work, result, line, cast(Command[Proposal], command))
                except Refusal as raised:
                    if refusal := self._explained(work, line, command, raised):
                        result.refused.append(Refused.of(file, line.number, refusal))
                        if self.quarantine:
                            quarantine.keep(line, command, raised)
                    else:
                        result.duplicates += 1
                part.came_from(line.sheet, line.number)
        if part.has_records or result.number or self._proposed:
            self._end_file(work, part, file, reading(), result)
        _move_to_draft(work, draft)

    def _propose(
        self, work: UnitOfWork, result: Imported, line: Line, command: Command[Proposal]
    ) -> None:
        result.to_propose.append((line.number, command))
        of = Ref(command.record, command.source)
        if last_proposal(work, of.source, of.id)[1] is None:
            self._proposed.append(ProposedRow(of, command.fingerprint, line.number, line.sheet))

    def _end_file(
        self, work: UnitOfWork, part: Part, file: str, reading: Reading, result: Imported
    ) -> None:
        for answers in reading.answers:
            decide_own(work, of_import(work, answers, self.sender))
        part.came_from("", 0)
        last = replace(
            _of_file(file, reading),
            is_last=True,
            duplicates=result.duplicates + reading.known,
            skipped=reading.skipped,
            proposed=tuple(self._proposed),
        )
        self._end_part(work, part, last, result, reading.known)

    def _end_part(
        self, work: UnitOfWork, part: Part, values: FileImported, result: Imported, known: int
    ) -> None:
        if not result.number and (result.duplicates or known):
            self._cut_off = cut_off_import(work.reader, values.sha256)
        (accepted, refused), self._counted = self._counted, (result.accepted, len(result.refused))
        values = replace(
            part.ending(values),
            continues=result.number or self._cut_off,
            quarantine=self.quarantine,
            accepted=result.accepted - accepted,
            refused=len(result.refused) - refused,
        )
        result.number = cast(
            FileImported, decide_own(work, of_import(work, values, self.sender))
        ).number

    def _note(self, result: Imported, line: int, event: Event | None) -> None:
        if event is None:
            return
        if type(event) in _VETTED:
            self._to_vet[event.position] = line, event
            return
        if event.table or isinstance(event, Sum):
            result.days.add(event.day)
        if patron := patron_of(event):
            result.patrons.setdefault(patron, line)
            result.days.add(event.own_day)
        if type(event) is FilerSet or (time_ahead(event) and len(result.doubtful) < _MOST_DOUBTFUL):
            result.doubtful.append((line, event))

    def _vet(self, file: str, draft: Draft, result: Imported) -> None:
        stored = (self._rehearsal or draft).start
        if events := [event for _, event in self._to_vet.values()]:
            for event, refusal in self.vet(
                Drafted(EventReader(draft), stored, draft.last, events, result.days)
            ):
                line, _ = self._to_vet[event.position]
                result.refused.append(Refused.of(file, line, refusal))
                result.accepted, result.is_rejected = result.accepted - 1, True

    def _admit_again(self, work: UnitOfWork, command: Command[Proposal], held: RecordHeld) -> bool:
        return admit_again(work, command, held, self._start, may_place=self.quarantine)

    def _explained(
        self, work: UnitOfWork, line: Line, command: Command[Proposal] | Refusal, refusal: Refusal
    ) -> Refusal | None:
        """A refusal with its sheet and what has changed; None if a correction says as much."""
        if (
            refusal.code == "id-reused"
            and not isinstance(command, Refusal)
            and (earlier := work.known.get(record_key(command.source, command.record)))
        ):
            stream = work.history(earlier.stream) if isinstance(earlier, Sum) else []
            new, (old, _) = changes.stated(command), changes.standing(earlier, stream)
            if stream and not changes.differing(new, old):
                return None
            currency, calendar = work.currency, self.ledger.calendar
            if earlier.position > self._start:
                refusal = changes.repeated(new, old, command.record, currency, calendar)
            else:
                refusal = changes.changed(new, old, earlier, currency, calendar)
        if line.sheet:
            return refusal.within(Message("sheet {name:quoted}", name=line.sheet))
        return refusal

    def _commit(self, file: str, draft: Draft, result: Imported) -> Iterator[EventBatch]:
        """Append the draft to the log. Gives the last batch of each commit, once that is made."""
        rest, drafted_number, result.number = draft.batches(), result.number, self._cut_off
        for group in batches(rest, _BATCHES_A_COMMIT):
            if self._rehearsal:
                for batch, sealed in group:
                    self._rehearsal.append(batch, sealed=sealed)
            elif not self.ledger.writer.bulk_append_bypassing_save(group):
                break
            result.number = drafted_number
            yield group[-1][0]
        else:
            return
        for batch, _ in chain(group, rest):
            if not self._decide_again(file, batch, result):
                return
            yield batch

    def _decide_again(self, file: str, batch: EventBatch, result: Imported) -> bool:
        """Another writer has appended since the draft was made, so decide after its events."""
        *drafted, [last] = records_in(map(decode, batch.lines()))
        ending = cast(FileImported, last)
        records = [
            (record[0], as_sent(record), row)
            for record, row in zip(drafted, each_row(ending.rows), strict=True)
            if is_of_a_row(record[0])
        ]
        with self.ledger.writer.appending() as work:
            if self._second:
                self._second.refresh()
            keys, part = work.look_up([command for _, command, _ in records]), Part(work)
            counts = Counter[bool | str]()
            for (first, command, row), key in zip(records, keys, strict=True):
                try:
                    require_standing(work, result.number)
                    outcome = self._admit_drafted(work, command, key, file, row.number)
                except Refusal as refusal:
                    why = Message(
                        "{refusal} (another writer came first; run the import again)",
                        refusal=refusal.text,
                    )
                    result.refused.append(Refused.of(file, row.number, refusal)._replace(text=why))
                    result.complete = False
                    ending = replace(ending, is_last=False, proposed=())
                    break
                finally:
                    part.came_from(*row)
                _count_again(result, first, outcome, file, row.number)
                is_refused = isinstance(outcome, Refusal) or isinstance(first, RecordQuarantined)
                counts["refused" if is_refused else bool(outcome)] += 1
            is_void = result.number in work.taken_back.voids
            if not is_void and (part.has_records or result.number or ending.proposed):
                for answers, *_ in drafted if result.complete else ():
                    if isinstance(answers, AnswersGiven):
                        decide_own(work, of_import(work, stated(answers), self.sender))
                part.came_from("", 0)
                ending = replace(
                    part.ending(stated(ending)),
                    continues=result.number,
                    accepted=counts[True],
                    refused=counts["refused"],
                    duplicates=result.duplicates if ending.is_last else 0,
                )
                noted = decide_own(work, of_import(work, ending, self.sender))
                result.number = cast(FileImported, noted).number
        return result.complete

    def _admit_drafted(
        self, work: UnitOfWork, command: Command[Proposal], key: bytes, file: str, line: int
    ) -> bool | Refusal:
        start = len(work.events)
        if held := _held_under(work, key):
            outcome: bool | Refusal = self._admit_again(work, command, held)
        elif self.quarantine:
            outcome = admit_or_hold(work, command, key, file, line)
        else:
            outcome = admit(work, command, key)
        if self._second:
            require_one_is_enough(self._second, work, start, command)
        return outcome


def _of_file(file: str, reading: Reading) -> FileImported:
    return FileImported(file, reading.sha256, 0, sheet=reading.sheet[:MAX_NAME])


def _held_under(work: UnitOfWork, key: bytes) -> RecordHeld | None:
    """The event that holds a record with this key, if no other has taken the key since."""
    held = work.known.get(hold_key(key))
    return held if type(held) is RecordHeld and key not in work.known else None


def _count_again(
    result: Imported, drafted: Event, outcome: bool | Refusal, file: str, line: int
) -> None:
    """Bring the counts up to date with what became of a line when it was decided again."""
    if isinstance(drafted, RecordHeld):
        if outcome is True:
            result.accepted += 1
            result.refused = [refused for refused in result.refused if refused.line != line]
    elif outcome is not True and drafted.source != OWN_SOURCE:
        result.accepted -= 1
        if isinstance(outcome, Refusal):
            result.refused.append(Refused.of(file, line, outcome))
        else:
            result.duplicates += 1


def _draft_of(log: Log, pool: Pool | None = None) -> Draft:
    return Draft(log, log.head().tree(), pool)


def _move_to_draft(work: UnitOfWork, draft: Draft) -> None:
    ids, events = work.new_record_ids(), work.collect_events()
    if events:
        names = list(map(attrgetter("stream"), events))
        draft.append(EventBatch(events[0].position, names, encode_lines(events), ids))
    work.saved(events)
