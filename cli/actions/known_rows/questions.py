"""Words the questions about a row that the ledger may hold already."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal

from cli.actions.known_rows.recorded import as_it_stands
from cli.readers import Options
from cli.readers.remarks import Answer, OpenQuestion, about_row, row_name
from ledger.admin.credentials import current_access
from ledger.aggregates.act import sender_of
from ledger.events import Event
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


class Questions:
    """Those of one file. Beyond the first `_MOST` they are only counted, to keep memory flat."""

    def __init__(self, importer: Importer, options: Options) -> None:
        self._importer, self._ledger, self._options = importer, importer.ledger, options
        self._count = 0

    def answer(self, line: Line) -> Literal["keep", "skip"] | None:
        return self._options.row_answer(line.sheet, line.number)

    def alike(self, line: Line, row: Event, position: int) -> Iterator[OpenQuestion]:
        self._count += 1
        if self._count > _MOST:
            return
        [first] = self._importer.reader.at([position])
        record, is_void = as_it_stands(first, self._importer.reader.in_streams([first.stream]))
        name, take_back = self._named(first)
        remedy = Message("if the record is wrong, {how}", how=changes.remedy(first, take_back))
        if is_void:
            remedy = Message("that record is void")
        elif patron_of(row) and not patron_of(record) and self._may_see(first) and not line.hand:
            remedy = Message(
                "if they are one, the books lack its patron: <act correct> the record with "
                "<option patron> {patron:quoted}{or_take_back}",
                patron=patron_of(row),
                or_take_back=Message(", or {how}", how=take_back) if take_back else "",
            )
        text = Message(
            "this row ({row}) is much like {record}; {remedy}",
            row=self._described(row),
            record=self._shown(name, record),
            remedy=remedy,
        )
        likely = "keep" if is_void else "skip"
        yield about_row(
            line.number, line.sheet, "like-recorded", text, keep=_KEEP, skip=_SKIP, likely=likely
        )

    def still_counts(self, line: Line, position: int) -> Iterator[OpenQuestion]:
        self._count += 1
        if self._count > _MOST:
            return
        [first] = self._importer.reader.at([position])
        record, _ = as_it_stands(first, self._importer.reader.in_streams([first.stream]))
        name, take_back = self._named(first)
        text = Message(
            "this row is void or not settled, but {record} still counts in the books; {remedy}",
            record=self._shown(name, record),
            remedy=changes.remedy(first, take_back, Message("<act void> it")),
        )
        leave = Message("let the record go on counting")
        answer = Answer("keep_row", row_name(line.sheet, line.number), leave)
        yield OpenQuestion(line.number, "cancelled-since", text, (answer,), sheet=line.sheet)

    def rest(self) -> Iterator[OpenQuestion]:
        if self._count > _MOST:
            text = Message(
                "{count:,} more rows may be in the ledger too", count=self._count - _MOST
            )
            skip = Answer("skip_row", "all", Message("leave out every row that is in question"))
            keep = Answer("keep_row", "all", Message("record every row that is in question"))
            yield OpenQuestion(0, "like-recorded", text, (skip, keep))

    def _named(self, first: Event) -> tuple[Message, Message | None]:
        """A record with the place that it came from, and how to take its import back."""
        if not self._may_see(first):
            return Message("a cage record that only compliance may read"), None
        name = Message("record {id}", id=first.record)
        if first.source:
            name = Message("{name} of source {source:quoted}", name=name, source=first.source)
        with ledger_as_of(self._ledger) as as_of:
            is_stored = as_of.reader.at([first.position]) == [first]
            origin = origin_of(as_of, first) if is_stored else None
        if origin is None:
            return name, None
        number, file = origin.part.number, PurePath(origin.part.file).name
        name = Message(
            "{name}, from row {row} of {file:quoted}",
            name=name,
            row=row_name(*origin.row),
            file=file,
        )
        return name, Message(
            "take import {number} back with <command void-import>, and import the right file",
            number=number,
        )

    def _shown(self, name: Message, record: Event) -> Message:
        if not self._may_see(record):
            return name
        return Message("{name} ({values})", name=name, values=self._described(record))

    def _described(self, event: Event) -> Message:
        return changes.described(event, self._ledger.currency, self._ledger.calendar)

    def _may_see(self, record: Event) -> bool:
        """Users see what they entered themselves, and else what their roles allow."""
        sender, of_user = self._importer.sender, sender_of("")
        if record.sender == sender or not sender.startswith(of_user):
            return True
        user = current_access(self._ledger).users.get(sender.removeprefix(of_user))
        return may_see(self._importer.reader, record, user.roles if user else ())
