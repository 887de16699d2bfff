"""Restores an import that was taken back by mistake: its records are recorded again."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ledger.aggregates.base import require_signers
from ledger.baccarat.wagers import Rules
from ledger.decisions.imports import (
    Part,
    as_sent,
    of_import,
    parts_of,
    records_between,
    sent_as,
)
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event
from ledger.events.amendments import Amendment
from ledger.events.base import Ref, hold_key, record_key
from ledger.events.holds import HoldDismissed, HoldReleased, RecordHeld
from ledger.events.imports import AnswersGiven, FileImported, Row, each_row, is_of_a_row
from ledger.events.office import DayClosed, RecordQuarantined
from ledger.events.play import HandImported
from ledger.events.taking_back import ImportRestored, ImportVoided
from ledger.messages import Message
from ledger.records.commands import Command, Proposal, stated
from ledger.store.imports import imports_since

MOST_EVENTS = 200_000
"""A restoration is one commit, during which tables wait."""
Admit = Callable[[Command[Proposal], bool, str, int], bool | Refusal]
"""Admits a command. If it may be held, it is given the file and the row."""


def restore_import(work: UnitOfWork, command: Command[ImportRestored]) -> None:
    restored, number = command.proposal, command.proposal.import_id
    require_signers(restored.signed)
    file, taken_back = parts_of(work, number)[0].file, work.taken_back
    if number not in taken_back.voids or number in taken_back.restorations:
        is_void = number in taken_back.voids
        raise BadRecord(
            "not-amendable",
            "import {number} has been restored already" if is_void else "import {number} stands",
            "see <report imports>",
            field="import_id",
            number=number,
        )
    taken_back.record(replace(restored, file=file))


def record_again(
    work: UnitOfWork,
    restored: ImportRestored,
    admit: Admit,
    note: Callable[[Command[Event]], Event],
) -> None:
    """Record, as a new import, all that was taken back with one."""
    void, parts = work.taken_back.voids[restored.import_id], parts_of(work, restored.import_id)
    _require_restorable(work, void, parts[0])
    file, rows, part, accepted, refused = parts[0].file, _rows(work, parts), Part(work), 0, 0
    commands = list(_commands(work, void))
    dismissed = {first.of for first, _ in commands if isinstance(first, HoldDismissed)}
    for first, command in commands:
        row = rows.get(first.position) or _proposed_row(parts[-1], first)
        if isinstance(first, AnswersGiven):
            note(of_import(work, stated(first), first.sender))
        elif not _is_left_out(work, first, dismissed) and _is_still_wanted(work, first, restored):
            may_hold = bool(first.placed) or isinstance(first, RecordHeld) or parts[0].quarantine
            try:
                outcome = admit(command, may_hold, file, row.number)
                if isinstance(outcome, Refusal) and not isinstance(first, RecordHeld):
                    raise outcome
            except Refusal as refusal:
                place = Message("the rules now refuse record {id}", id=command.record)
                raise refusal.within(place).about("import_id") from None
            is_refused = outcome is not True or isinstance(first, RecordQuarantined)
            accepted += bool(row.number) and not is_refused
            refused += bool(row.number) and is_refused
        part.came_from(*row)
    values = replace(
        FileImported(file, parts[0].sha256, 0, is_last=True, restores=restored.import_id),
        sheet=parts[0].sheet,
        quarantine=parts[0].quarantine,
        accepted=accepted,
        refused=refused,
    )
    note(of_import(work, part.ending(values), restored.sender))


def _require_restorable(work: UnitOfWork, void: ImportVoided, part: FileImported) -> None:
    if sum(last + 1 - first for first, last in void.positions) > MOST_EVENTS:
        fault = "it has over {most:,} events, which is too many to restore in one step"
        raise BadRecord(
            "not-amendable", fault, "import the file again", field="import_id", most=MOST_EVENTS
        )
    for later in imports_since(work.reader, void.import_id):
        if later.sha256 == part.sha256 != "":
            fault = "the same file has come again since, as import {number}"
            raise BadRecord("in-the-way", fault, "take that one back first", number=later.number)


def _rows(work: UnitOfWork, parts: list[FileImported]) -> dict[int, Row]:
    """The row of each of an import's records, by position."""
    return {
        record[0].position: row
        for part in parts
        for record, row in zip(
            records_between(work, part.first, part.position - 1), each_row(part.rows), strict=False
        )
    }


def _proposed_row(last: FileImported, first: Event) -> Row:
    rows = (row for row in last.proposed if row.of.id == first.record)
    return next((Row(row.sheet, row.row) for row in rows), Row("", 0))


def _commands(work: UnitOfWork, void: ImportVoided) -> Iterator[tuple[Event, Command[Proposal]]]:
    """Each history's row is given its rules, which it may have left to the row before it."""
    rules: dict[str, list[tuple[int, Rules]]] = {}
    for first, last in void.positions:
        for record in records_between(work, first, last):
            event, command = record[0], as_sent(record)
            if isinstance(event, HandImported):
                if event.stream not in rules:
                    rows = (e for e in work.as_stored([event.stream]) if type(e) is HandImported)
                    rules[event.stream] = [(row.position, row.rules) for row in rows if row.rules]
                *_, in_force = (r for at, r in rules[event.stream] if at <= event.position)
                command = replace(command, proposal=replace(command.proposal, rules=in_force))
            if is_of_a_row(event) or isinstance(event, AnswersGiven):
                yield event, command


def _is_left_out(work: UnitOfWork, first: Event, dismissed: set[Ref]) -> bool:
    """A day is signed again, since it may have changed. A row that was held may now be lawful."""
    if isinstance(first, RecordHeld):
        return first.of in dismissed
    if isinstance(first, Amendment) and first.of in dismissed:
        return work.hold_of(first.of) is None and not _stands(work, first.of)
    if isinstance(first, HoldReleased):
        return _stands(work, first.of)
    return isinstance(first, DayClosed)


def _stands(work: UnitOfWork, record: Ref) -> bool:
    return work.first_event(record_key(record.source, record.id)) is not None


def _is_still_wanted(work: UnitOfWork, first: Event, restored: ImportRestored) -> bool:
    """Refuse a record whose id has been used again. A hold or a quarantine is then left out."""
    is_held, of = isinstance(first, RecordHeld), sent_as(first)
    key = record_key(of.source, of.id)
    other = work.first_event(key) or (work.first_event(hold_key(key)) if is_held else None)
    is_kept_out = is_held or isinstance(first, RecordQuarantined)
    if other and other.position < restored.position and not is_kept_out:
        raise BadRecord(
            "in-the-way",
            "record {id} has been recorded again since, at position {position}",
            "take that one back first",
            id=first.record,
            position=other.position,
        )
    return other is None


def as_restored(work: UnitOfWork, command: Command[Proposal]) -> Command[Proposal] | None:
    """The last record that had this command's id, if its import has been restored.

    It needs no signature again, since two people have signed the restoration.
    """
    taken_back, key = work.taken_back, record_key(command.source, command.record)
    if not taken_back.restorations:
        return None
    pending = (e for e in work.events if e.events and record_key(e.source, e.record) == key)
    for former in [*work.reader.every_first_event([key]), *pending][-1:]:
        cause = taken_back.cause_of(former.position)
        if isinstance(cause, ImportVoided) and cause.import_id in taken_back.restorations:
            return as_sent([former])
    return None
