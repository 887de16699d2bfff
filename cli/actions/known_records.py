"""Knows the records of a spreadsheet again, where their ids alone would not tell."""

from collections.abc import Iterable, Iterator

from cli.actions.known_papers import known_papers
from cli.readers.records.lines import SheetLine
from cli.readers.remarks import Caution, Remark
from ledger import Ledger, Refusal
from ledger.events import Event
from ledger.events.base import record_key
from ledger.importing import changes
from ledger.importing.line import Line
from ledger.messages import Message
from ledger.parsing.parser import Parser
from ledger.records.commands import Command, Proposal


class KnownRecords:
    def __init__(self, ledger: Ledger, source: str) -> None:
        self._ledger, self._source = ledger, source
        self._parser = Parser(ledger.calendar, ledger.currency)

    def sift(self, items: Iterable[Line | Remark]) -> Iterator[Line | Remark]:
        papers: list[SheetLine] = []
        for item in items:
            if type(item) is not SheetLine:
                yield item
            elif item.is_void:
                yield from self._if_standing(item)
            elif item.is_paper:
                papers.append(item)
            else:
                yield item
        yield from known_papers(self._ledger, self._command, papers) if papers else ()

    def _command(self, text: bytes | None) -> Command[Proposal] | None:
        try:
            return self._parser.record(text or b"", self._source, "")
        except Refusal:
            return None

    def _earlier(self, command: Command[Proposal] | None) -> Event | None:
        keys = [record_key(command.source, command.record)] if command else []
        return next(iter(self._ledger.reader.first_events(keys).values()), None)

    def _standing(self, event: Event) -> tuple[changes.Values, bool]:
        return changes.standing(event, self._ledger.reader.in_streams([event.stream]))

    def _if_standing(self, line: SheetLine) -> Iterator[Remark]:
        earlier = self._earlier(self._command(line.json))
        if earlier and not self._standing(earlier)[1]:
            text = Message(
                "the row has changed: it is void here, but record {record} (event {position}) "
                "still counts in the ledger; <act void> it there too",
                record=earlier.record,
                position=earlier.position,
            )
            yield Caution(line.number, "cancelled-since", text, apart=True, sheet=line.sheet)
