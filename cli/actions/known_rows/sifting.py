"""Takes out of a file the rows that the ledger holds, and asks about those that it may hold."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from cli.actions.known_rows import papers, rounds
from cli.actions.known_rows.pairing import ID_TAKEN, Pair, Pairing, Values, Verdict
from cli.actions.known_rows.questions import Questions
from cli.actions.known_rows.recorded import Recorded, as_it_stands, ids_of
from cli.actions.known_rows.times import minute_and_second, swapped
from cli.readers import Options
from cli.readers.formats.cells import encode
from cli.readers.records.lines import HistoryLine, SheetLine, is_void
from cli.readers.records.tally import Tally
from cli.readers.remarks import Caution, Known, OpenQuestion, Remark, row_name
from cli.spool import Spool
from ledger import Refusal
from ledger.events import Event
from ledger.events.base import record_key
from ledger.events.play import HandImported
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.messages import Message
from ledger.parsing.parser import Parser

_PLAY = ("bet", "card", "deal")
Items = Iterator[Line | Remark]


class _Row(NamedTuple):
    line: Line
    pair: Pair | None = None


class KnownRows:
    """It serves all the files of one command."""

    def __init__(self, importer: Importer) -> None:
        self._importer, self._calendar = importer, importer.ledger.calendar
        self._parser = Parser(self._calendar, importer.ledger.currency)
        self._pairing, self._numbers = Pairing(), Tally()
        self._recorded = Recorded(importer, self._pairing)

    def close(self) -> None:
        self._pairing.db.close()
        self._numbers.close()

    def sift(self, items: Iterable[Line | Remark], options: Options) -> Items:
        """A file's lines and remarks, less the rows that the ledger holds or that are in doubt."""
        days: set[str | None] = set()
        tables: set[str | None] = set()
        about_copies: list[OpenQuestion] = []
        with closing(Spool[Line]()) as spool:
            is_spooling = False
            for item in items:
                if isinstance(item, OpenQuestion) and item.code == "same-paper":
                    about_copies.append(item)
                    continue
                # A table log in JSON is known by its ids alone, and passes straight through.
                is_spooling = is_spooling or isinstance(item, HistoryLine | SheetLine)
                if not (is_spooling and isinstance(item, Line)):
                    yield item
                    continue
                spool.add(item)
                if isinstance(item, HistoryLine):
                    days.add(item.day)
                    tables.add(item.table)
                elif paper := self._paper(item):
                    days |= papers.days_to_search(paper, self._calendar)
            if tables:
                days |= {swapped(day) for day in days if day}
                streams = self._recorded.load_rounds(days, tables)
            else:
                streams = self._recorded.load_papers({day for day in days if day}) if days else []
            questions = Questions(self._importer, options)
            self._pairing.start()
            if streams:
                rows = self._paired(spool, streams, is_history=bool(tables), options=options)
                for _, of_round in groupby(rows, _round_of):
                    yield from self._fates(list(of_round), questions)
            else:
                for line in spool.items():
                    yield from self._void(line, None, questions) if is_void(line) else [line]
            yield from questions.rest()
            # These wait their turn. To keep a row as no copy of its twin would also answer a
            # later question on whether the ledger has it.
            if not questions.count:
                yield from about_copies

    def _event(self, line: Line) -> Event | None:
        """The first event that a line would give. None if the importer will refuse the line."""
        try:
            parse = self._parser.hand if line.hand else self._parser.record
            command = parse(line.json, self._importer.source, "")
        except Refusal:
            return None
        if line.refusal or not isinstance(command.proposal, Event):
            return None
        return replace(
            command.proposal,
            at=command.at,
            day=command.day,
            table=command.table,
            record=command.record,
            source=command.source,
            fingerprint=command.fingerprint,
        )

    def _values(self, line: Line) -> Values | None:
        if isinstance(line, HistoryLine):
            if isinstance(row := self._event(line), HandImported):
                values = ids_of(row) | rounds.values_of(row, bool(line.table), self._calendar)
                # A round's number that comes again in its file says nothing of its place.
                return values if line.label_counts else values | {"place": None}
        elif paper := self._paper(line):
            return ids_of(paper) | papers.values_of(paper, paper, self._calendar)
        return None

    def _paper(self, line: Line) -> Event | None:
        if not isinstance(line, SheetLine) or json.decode(line.json).get("type") in _PLAY:
            return None
        event = self._event(line)
        return event if papers.is_paper(event) else None

    def _paired(
        self, spool: Spool[Line], streams: list[str], is_history: bool, options: Options
    ) -> Iterator[_Row]:
        pairing, kept, named = self._pairing, set(), set(options.keep_row)
        for place, line in enumerate(spool.items()):
            if values := self._values(line):
                pairing.add_row(place, is_void(line), values)
            if row_name(line.sheet, line.number) in named:
                kept.add(place)
        pairing.choose_records(streams)
        compare = rounds.compare if is_history else papers.compare
        compare(pairing)
        while answered := {p for p in kept if (pair := pairing.pair_of(p)) and pair.is_in_doubt}:
            kept -= answered
            for place in answered:
                pairing.release(place)
            compare(pairing)
        pairing.apply(ID_TAKEN)
        pairing.turn_to_void_rows()
        pairing.apply(*(rounds.SURE if is_history else papers.SURE))
        for place, line in enumerate(spool.items()):
            yield _Row(line, pairing.pair_of(place))

    def _fates(self, rows: list[_Row], questions: Questions) -> Items:
        """`rows` are those of one round, or one paper."""
        of_round = (Verdict.IDENTICAL, Verdict.SAME, Verdict.ALIKE_IN_ROUND, Verdict.IN_ROUND)
        pairs = (pair for line, pair in rows if line.hand and pair and pair.position)
        round = next((pair for pair in pairs if pair.verdict in of_round), None)
        for line, pair in rows:
            if is_void(line):
                yield from self._void(line, pair, questions)
            elif pair and pair.verdict == Verdict.IDENTICAL and not pair.is_in_doubt:
                yield Known()
            elif not ((pair or round) and (row := self._event(line))):
                yield line
            elif pair is None or pair.verdict == Verdict.ID_TAKEN:
                yield self._as_new(line, row, round)
            elif _is_changed(row, pair):
                # The importer refuses it, and says what differs.
                yield line
            elif pair.is_in_doubt:
                answer, may_keep = questions.answer(line), pair.verdict != Verdict.IDENTICAL
                if answer is None:
                    yield from questions.alike(line, row, pair.position, may_keep=may_keep)
                elif answer == "keep" and may_keep:
                    yield self._as_new(line, row, round)
                else:
                    yield Known()
            else:
                is_new = isinstance(row, HandImported) and (row.on or not pair.has_bet)
                is_new = is_new and pair.verdict == Verdict.IN_ROUND
                yield self._as_new(line, row, round) if is_new else Known()
                yield from self._held_without(line, row, pair)

    def _as_new(self, line: Line, row: Event, round: Pair | None) -> Line:
        """The line under an id that is free. A late bet joins its round."""
        fields = {"id": row.record, "source": row.source}
        if round and isinstance(row, HandImported) and row.on:
            [first] = self._importer.reader.at([round.position])
            fields |= {"joins": round.id, "source": round.source, "table": first.table}
        base = papers.without_number(row.record)
        while self._first_event(fields["source"], fields["id"]) or (
            fields["id"] != row.record and self._pairing.has_row(fields["id"])
        ):
            fields["id"] = f"{base}#{self._numbers.add(base) + 1}"
        return replace(line, json=encode(json.decode(line.json) | fields))

    def _first_event(self, source: str, id: str) -> Event | None:
        key = record_key(source, id)
        return self._importer.reader.first_events([key]).get(key)

    def _void(self, line: Line, pair: Pair | None, questions: Questions) -> Items:
        """Ask about a row that its file says is void, if its record still counts."""
        position = pair.position if pair and not pair.is_void else 0
        if not (pair or line.hand) and (row := self._event(line)):
            first = self._first_event(row.source, row.record)
            if first and not self._pairing.is_paired(first.position):
                _, is_void = as_it_stands(first, self._importer.reader.in_streams([first.stream]))
                position = 0 if is_void else first.position
        if position and questions.answer(line) != "keep":
            yield from questions.still_counts(line, position)

    def _held_without(self, line: Line, row: Event, pair: Pair) -> Items:
        if not isinstance(line, HistoryLine):
            return
        lacks = ["table"] if line.table and line.table != pair.table else []
        if minute_and_second(row, self._calendar) and not pair.has_time:
            lacks.append("time")
        if lacks:
            text = Message(
                "the ledger has a round without the {what} that it has here; it counts once",
                what=" or ".join(lacks),
            )
            yield Caution(line.number, "held-without", text)


def _round_of(row: _Row) -> object:
    return row.line.round if isinstance(row.line, HistoryLine) else object()


def _is_changed(row: Event, pair: Pair) -> bool:
    """Whether the row has the id of a standing record, and other values."""
    if (row.source, row.record) != (pair.source, pair.id) or pair.is_void:
        return False
    if isinstance(row, HandImported):
        # A bet's id may be only its place in the round, which another patron's bet can have too.
        return pair.verdict == Verdict.ALIKE_IN_ROUND and row.patron == pair.patron
    return True
