"""Words the questions about a row that the ledger may hold already."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from msgspec.structs import asdict

from cli.actions.known_rows.recorded import as_it_stands
from cli.actions.known_rows.times import time_values
from cli.readers import Options
from cli.readers.remarks import Answer, OpenQuestion, about_row, row_name
from ledger.admin.credentials import current_access
from ledger.aggregates.act import sender_of
from ledger.events import Event
from ledger.events.cash import CageCash
from ledger.events.fields import patron_of
from ledger.importing import changes
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.messages import Message
from projections.books.as_of import ledger_as_of
from projections.books.origins import origin_of
from projections.reports.visibility import may_see

_MOST = 200
_KEEP = Message("it is another one: record it too")
_SKIP = Message("it is the recorded one: leave the ledger as it is")


class _Record(NamedTuple):
    """A record as a question shows it."""

    event: Event
    is_void: bool
    text: Message
    imports: tuple[int, ...] = ()
    """The import that brought it, if one did."""

    def remedy(self, mend: Message) -> Message:
        take_back = None
        if self.imports:
            take_back = Message(
                "take import {number} back with <command void-import>, and import the right file",
                number=self.imports[0],
            )
        return changes.remedy(self.event, mend, take_back)


def _contradicts(row: Event, record: Event) -> bool:
    new, old = asdict(row), asdict(record)
    names = "patron", "amount", "kind", "table"
    return any(new.get(name) and old.get(name) and new[name] != old[name] for name in names)


class Questions:
    """Those of one file. Beyond the first `_MOST` they are only counted, to keep memory flat."""

    def __init__(self, importer: Importer, options: Options) -> None:
        self._importer, self._ledger, self._options = importer, importer.ledger, options
        self.count = 0

    def answer(self, line: Line) -> Literal["keep", "skip"] | None:
        return self._options.row_answer(line.sheet, line.number)

    def alike(
        self, line: Line, row: Event, position: int, *, may_keep: bool
    ) -> Iterator[OpenQuestion]:
        """`may_keep` is False for a row that is surely the record, under other rules."""
        if not (record := self._to_ask_about(position)):
            return
        patron = None if patron_of(record.event) or line.hand else patron_of(row)
        remedy = Message("if the record is wrong, {how}", how=record.remedy(changes.MEND))
        if record.is_void:
            remedy, patron = Message("that record is void"), None
        elif patron and self._may_see(record.event):
            correct = Message(
                "<act correct> the record with <option patron> {patron:quoted}", patron=patron
            )
            if row.at and row.at != record.event.at and time_values(row, self._ledger.calendar):
                time = self._ledger.calendar.local(row.at)[:19]
                correct = Message("{how} and <option to_time> {time}", how=correct, time=time)
            remedy = Message(
                "if they are one, the books lack its patron: {how}", how=record.remedy(correct)
            )
        text = Message(
            "this row ({row}) is much like {record}; {remedy}",
            row=self._described(row),
            record=record.text,
            remedy=remedy,
        )
        likely = "keep" if record.is_void else "skip"
        question = about_row(
            line.number, line.sheet, "like-recorded", text, keep=_KEEP, skip=_SKIP, likely=likely
        )
        if not may_keep:
            question = question._replace(answers=question.answers[:1])
        # No answer gets a patron or a variant into the books.
        has_likely = may_keep and not (patron and self._may_see(record.event))
        # The same sum at another time of day is just what a patron who splits cash would bring.
        clocks = {time_values(e, self._ledger.calendar).get("clock") for e in (row, record.event)}
        if isinstance(row, CageCash) and None not in clocks and len(clocks) > 1:
            has_likely = has_likely and record.is_void
        # A row that says something else may be the mended one, which skipping it would lose.
        if not (record.is_void or line.hand) and _contradicts(row, record.event):
            has_likely = False
        yield question._replace(has_likely=has_likely, imports=record.imports)

    def still_counts(self, line: Line, position: int) -> Iterator[OpenQuestion]:
        if not (record := self._to_ask_about(position)):
            return
        text = Message(
            "this row is void or not settled, but {record} still counts in the books; {remedy}",
            record=record.text,
            remedy=record.remedy(Message("<act void> it")),
        )
        leave = Message("the record is right: let it go on counting")
        answer = Answer("keep_row", row_name(line.sheet, line.number), leave)
        question = OpenQuestion(line.number, "cancelled-since", text, (answer,), sheet=line.sheet)
        yield question._replace(has_likely=False, imports=record.imports)

    def rest(self) -> Iterator[OpenQuestion]:
        if self.count > _MOST:
            text = Message("{count:,} more rows may be in the ledger too", count=self.count - _MOST)
            skip = Answer("skip_row", "all", Message("leave out every row that is in question"))
            keep = Answer("keep_row", "all", Message("record every row that is in question"))
            yield OpenQuestion(0, "like-recorded", text, (skip, keep))

    def _to_ask_about(self, position: int) -> _Record | None:
        """Count a question about this record. None if there are too many to word it."""
        self.count += 1
        if self.count > _MOST:
            return None
        [first] = self._importer.reader.at([position])
        event, is_void = as_it_stands(first, self._importer.reader.in_streams([first.stream]))
        if not self._may_see(first):
            return _Record(event, is_void, Message("a cage record that you may not read"))
        text = Message("record {id}", id=first.record)
        if first.source:
            text = Message("{record} of source {source:quoted}", record=text, source=first.source)
        text = Message("{record} ({values})", record=text, values=self._described(event))
        with ledger_as_of(self._ledger) as as_of:
            is_stored = as_of.reader.at([first.position]) == [first]
            origin = origin_of(as_of, first) if is_stored else None
        if origin is None:
            return _Record(event, is_void, text)
        row, file = row_name(*origin.row), PurePath(origin.part.file).name
        text = Message("{record}, from row {row} of {file:quoted}", record=text, row=row, file=file)
        return _Record(event, is_void, text, (origin.part.number,))

    def _described(self, event: Event) -> Message:
        return changes.described(event, self._ledger.currency, self._ledger.calendar)

    def _may_see(self, record: Event) -> bool:
        """Users see what they entered themselves, and else what their roles allow."""
        sender, of_user = self._importer.sender, sender_of("")
        if record.sender == sender or not sender.startswith(of_user):
            return True
        user = current_access(self._ledger).users.get(sender.removeprefix(of_user))
        return may_see(self._importer.reader, record, user.roles if user else ())
