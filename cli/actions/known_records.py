"""Knows the records of a spreadsheet again, where their ids alone would not tell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from cli.readers.records.lines import SheetLine
from cli.readers.remarks import Caution, Known, Remark
from ledger import Ledger, Refusal
from ledger.commands import Command, Proposal
from ledger.events import Event
from ledger.events.base import record_key
from ledger.events.cash import Sum
from ledger.importing import changes
from ledger.importing.line import Line
from ledger.records.parser import Parser
from projections.books.as_of import Period, ledger_as_of

# What a paper's id is made of. If one of these is changed, the paper gets another id.
_IDENTIFYING = {"at", "table", "patron", "kind", "slip", "series", "marker", "shift", "for_day"}
_PAPERS = ("opener/", "closer/", "fill/", "credit/", "count/", "marker/", "cage/")
_ESSENTIAL = ("type", "table", "amount", "patron", "kind", "marker", "for_day", "shift")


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
                yield from self._if_read_before(item) if item.former else [item]
        yield from self._papers(papers) if papers else ()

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
            message = (
                f"the row has changed: it is void here, but record {earlier.record} (event "
                f"{earlier.position}) still counts in the ledger; `void` it there too"
            )
            yield Caution(line.number, "cancelled-since", message, True, line.sheet)

    def _if_read_before(self, line: SheetLine) -> Iterator[Line | Remark]:
        """A row that format 1 recorded is a duplicate, though it misread the row."""
        former, command = self._command(line.former), self._command(line.json)
        earlier = self._earlier(former)
        if not (former and command and earlier and earlier.fingerprint == former.fingerprint):
            yield line
            return
        yield Known()
        (old, is_void), ledger = self._standing(earlier), self._ledger
        said = changes.in_words(changes.stated(command), old, ledger.currency, ledger.calendar)
        if said and not is_void:
            message = f"an earlier release misread record {earlier.record}: {said}; `correct` it"
            yield Caution(line.number, "misread-before", message, True)

    def _papers(self, lines: list[SheetLine]) -> Iterator[Line | Remark]:
        """A paper with a new id may be one that was entered by hand, or one that was changed."""
        commands = [self._command(line.json) for line in lines]
        keys = [record_key(c.source, c.record) if c else b"" for c in commands]
        known = self._ledger.reader.first_events(keys)
        days = {day for c in commands if c and (day := getattr(c.proposal, "for_day", "") or c.day)}
        others: dict[Any, list[Event]] = defaultdict(list)
        with ledger_as_of(self._ledger) as as_of:
            for event in as_of.filed(*(Period(day, day) for day in days)):
                if isinstance(event, Sum) and record_key(event.source, event.record) not in known:
                    others[event.type, event.amount].append(event)
        again = {(event.type, event.day) for event in known.values()}
        for line, command, key in zip(lines, commands, keys, strict=True):
            new = changes.stated(command) if command and key not in known else {}
            alike = others.get((new.get("type"), new.get("amount")), [])
            yield from next(
                filter(None, (self._as(line, new, e, alike, again) for e in alike)), [line]
            )

    def _as(
        self,
        line: SheetLine,
        new: changes.Values,
        event: Event,
        unclaimed: list[Event],
        again: set[tuple[str, str | None]],
    ) -> list[Line | Remark]:
        """What becomes of a line that is this event's paper. Nothing, if it is not."""
        (old, is_void), ledger = self._standing(event), self._ledger
        differing, is_paper = {*changes.differing(new, old)}, event.record.startswith(_PAPERS)
        is_count = "for_day" in new and "game" not in new
        if is_void:
            return []
        if not differing & {*_ESSENTIAL, "slip", "series", *["at"] * (not is_count)}:
            if is_paper and self._source == event.source and not self._is_corrected(event):
                # Two boxes, or two receipts, may hold the same.
                return []
            unclaimed.remove(event)
            message = f"the ledger has this paper as record {event.record}, so it counts only once"
            return [Known(), Caution(line.number, "entered-before", message, False, line.sheet)]
        is_changed = len(differing) == 1 and differing <= _IDENTIFYING
        if is_changed and is_paper and (event.type, event.day) in again:
            unclaimed.remove(event)
            refusal = changes.changed(new, old, event, ledger.currency, ledger.calendar)
            refusal.message += ", or, if it is another paper, import it in a file of its own"
            return [replace(line, refusal=refusal)]
        return []

    def _is_corrected(self, event: Event) -> bool:
        return self._standing(event)[0] != changes.standing(event, [event])[0]
