"""Remembers how each layout of headers was read, and notices when it is read another way."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from cli.readers.formats.cells import key
from cli.readers.options import Options, Remembered
from cli.readers.phrases import field_in_words
from cli.readers.remarks import Settled, SheetRead
from cli.readers.values.conventions import MEANINGS
from ledger import Ledger
from ledger.events import streams
from ledger.events.imports import AnswersGiven
from ledger.messages import Joined, Message

_decode = msgspec.json.Decoder(Remembered).decode


class Reading(NamedTuple):
    """One way in which a layout has been read, and the events of the imports that read it so."""

    answers: Remembered
    events: list[AnswersGiven]


class Difference(NamedTuple):
    """Something that a sheet now has otherwise than an earlier reading had."""

    now: Settled
    before: str


class LayoutMemory:
    def __init__(self, ledger: Ledger, sender: str) -> None:
        self._ledger, self._sender = ledger, sender
        self._readings: dict[str, list[Reading]] = {}
        self._rehearsed: list[AnswersGiven] = []

    def readings(self, layout: str) -> list[Reading]:
        """The last is the one in force."""
        if layout not in self._readings:
            events = [*self._ledger.reader.in_streams([streams.layout(layout)]), *self._rehearsed]
            by_text: dict[str, list[AnswersGiven]] = {}
            for event in events:
                if isinstance(event, AnswersGiven) and event.layout == layout:
                    by_text[event.answers] = [*by_text.pop(event.answers, []), event]
            self._readings[layout] = [Reading(_decode(text), own) for text, own in by_text.items()]
        return self._readings[layout]

    def recall(self, layout: str) -> Remembered:
        readings = self.readings(layout)
        return readings[-1].answers if readings else Remembered()

    def to_record(self, sheets: list[SheetRead]) -> list[AnswersGiven]:
        """What an import of these sheets is to record. Answers keep the name of who gave them."""
        events = {}
        for sheet in sheets:
            earlier, options = self.readings(sheet.layout)[-1:], options_of(sheet)
            # What today's rows did not show stays as it was.
            settled = self.recall(sheet.layout).settled | {
                _subject(item): item.value for item in sheet.settled
            }
            remembered = Remembered(options, settled, sheet.detected, [*sheet.ignored_words])
            text = msgspec.json.encode(remembered, order="sorted")
            is_same = earlier and earlier[0].answers.options == options
            given_by = earlier[0].events[-1].given_by if is_same else self._sender
            events[sheet.layout] = AnswersGiven(sheet.layout, text.decode(), given_by)
        return [*events.values()]

    def next_file(self, rehearsed: list[AnswersGiven]) -> None:
        """Let the next file see the last one's answers. A dry run's are `rehearsed`."""
        self._rehearsed += rehearsed
        self._readings.clear()

    def used(self, sheet: SheetRead, given: Options) -> Message | None:
        """The remembered answers that a sheet was read with, and who gave them."""
        if not (readings := self.readings(sheet.layout)):
            return None
        earlier = readings[-1].answers
        used = [
            in_words(item, item.value, sheet)
            for item in sheet.settled
            if earlier.settled.get(_subject(item)) == item.value
            and _is_answered(item, earlier.options, sheet)
            and not _is_answered(item, given, sheet)
        ]
        if not used:
            return None
        agreeing = [reading for reading in readings if not [*differences(sheet, reading)]]
        senders = [event.given_by for reading in agreeing or readings for event in reading.events]
        return Message(
            "{answers}; given by {senders}",
            answers=Joined("; ", [*used]),
            senders=[*dict.fromkeys(senders)],
        )


def options_of(sheet: SheetRead) -> Options:
    return msgspec.convert(sheet.answers, Options)


def differences(sheet: SheetRead, reading: Reading) -> Iterator[Difference]:
    """With the same answers, whatever differs is the cells' doing, and both readings are right."""
    earlier, options = reading.answers, options_of(sheet)
    if earlier.options == options:
        return
    for item in sheet.settled:
        before = earlier.settled.get(_subject(item), item.usual or item.value)
        is_answered = _is_answered(item, options, sheet) or _is_answered(
            item, earlier.options, sheet
        )
        # A column that is no longer read has given way to an answer about another.
        is_displaced = item.option == "column" and options.columns != earlier.options.columns
        if before != item.value and (is_answered or is_displaced):
            yield Difference(item, before)


def in_words(item: Settled, value: str, sheet: SheetRead) -> Message:
    """What a value means for something that was settled, such as `'Rated As' is patron`."""
    if item.option == "column":
        template = "{header:quoted} as the {what}" if value else "{header:quoted} left out"
        return Message(template, header=sheet.headers[item.name], what=field_in_words(value))
    if item.option == "means":
        return Message("{word:quoted} as <choice {name}>", word=item.name, name=value)
    name = item.option.replace("_", " ")
    return Message("{name} as {value}", name=name, value=MEANINGS.get(value, value))


def _subject(item: Settled) -> str:
    return f"{item.option} {item.name}".strip()


def _is_answered(item: Settled, options: Options, sheet: SheetRead) -> bool:
    if item.option == "column":
        names = (*options.columns.values(), *options.ignore)
        return item.name in {key(name.removeprefix(f"{sheet.sheet}!")) for name in names}
    if item.option == "means":
        return item.name in {key(entry.rpartition("=")[0]) for entry in options.means}
    return getattr(options, item.option) is not None
