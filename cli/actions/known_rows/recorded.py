"""Finds the records that a file's rows could be, and loads their values."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from cli.actions.known_rows import papers, rounds
from cli.actions.known_rows.pairing import Pairing, Values
from ledger.aggregates.amounts import amounts_in
from ledger.events import Event, streams
from ledger.events.amendments import RecordVoided
from ledger.events.cage import BalanceBroughtForward
from ledger.events.play import HandImported
from ledger.importing.importer import Importer
from ledger.records.commands import fingerprint, stated
from ledger.runtime.batches import batches
from projections.books.as_of import ledger_as_of

_STREAMS_A_READ = 50
_HISTORIES = "history/"


class Recorded:
    """The ledger as the importer has left it, which a dry run only imagines."""

    def __init__(self, importer: Importer, pairing: Pairing) -> None:
        self._importer, self._pairing = importer, pairing
        self._position = importer.ledger.position
        self._new_streams: dict[str | None, set[str]] = defaultdict(set)
        self._is_named: dict[tuple[str, ...], bool] = {}

    def load_papers(self, days: set[str]) -> list[str]:
        """Return the streams that hold papers of these days."""
        new = self._catch_up({*days})
        with ledger_as_of(self._importer.ledger) as as_of:
            events = (event for day in days for event in as_of.events_of_days([day]))
            names = {event.stream for event in events if papers.is_paper(event)}
            if papers.GOING_LIVE in days:
                balances = as_of.postings.select("movement <> '' AND movement = 'brought_forward'")
                names.update(
                    e.stream for e in as_of.events_at({p.subject for p in balances}).values()
                )
        return self._load(sorted(names | {n for n in new if not n.startswith(_HISTORIES)}))

    def load_rounds(self, days: set[str | None], tables: set[str | None]) -> list[str]:
        """Return the streams of these days and tables. None stands for any day, or any table."""
        names = {name for name in self._catch_up({None, *days}) if name.startswith(_HISTORIES)}
        if None in days:
            names.update(self._importer.reader.stream_names(_HISTORIES, streams.end_of(_HISTORIES)))
        else:
            with ledger_as_of(self._importer.ledger) as as_of:
                names.update(name for day in (None, *days) for name in as_of.histories(day))
        wanted = [
            name
            for name in names
            if tables & {None, streams.table_of(name)} or not self._names_its_table(name)
        ]
        # A stream's name ends in the position of its first event.
        return self._load(sorted(wanted, key=lambda name: (name.split("/")[1:3], name[-15:])))

    def _catch_up(self, days: set[str | None]) -> set[str]:
        """Take note of this command's earlier files. Return their streams of these days."""
        for events in self._importer.events_after(self._position):
            for event in events:
                self._pairing.forget(event.stream)
                if isinstance(event, BalanceBroughtForward):
                    self._new_streams[papers.GOING_LIVE].add(event.stream)
                elif isinstance(event, HandImported) or papers.is_paper(event):
                    self._new_streams[event.day].add(event.stream)
                    self._new_streams[event.own_day].add(event.stream)
            self._position = events[-1].position
        return {name for day in days for name in self._new_streams.get(day, ())}

    def _names_its_table(self, stream: str) -> bool:
        """False if only a file's name gave the table, which the fingerprint then leaves out."""
        table_and_source = tuple(stream.split("/")[1:3])
        if table_and_source not in self._is_named:
            first = next(iter(self._importer.reader.in_streams([stream])), None)
            if not isinstance(first, HandImported):
                return True
            row = replace(stated(first), round=0, rules=None, decks=None, joins=None)
            is_named = fingerprint(row, first.at, None, "") != first.fingerprint
            self._is_named[table_and_source] = is_named
        return self._is_named[table_and_source]

    def _load(self, names: list[str]) -> list[str]:
        unread = (name for name in names if not self._pairing.has_stream(name))
        for batch in batches(unread, _STREAMS_A_READ):
            by_stream: dict[str, list[Event]] = {name: [] for name in batch}
            for event in self._importer.reader.in_streams(batch):
                by_stream[event.stream].append(event)
            for name, events in by_stream.items():
                read = self._rounds_in if name.startswith(_HISTORIES) else self._papers_in
                self._pairing.load(name, read(events))
        return names

    def _rounds_in(self, events: list[Event]) -> list[tuple[int, int, bool, Values]]:
        rows = sorted(_with_rules(events), key=attrgetter("round"))
        is_named = bool(rows) and self._names_its_table(rows[0].stream)
        calendar = self._importer.ledger.calendar
        return [
            (row.position, turn, False, ids_of(row) | rounds.values_of(row, is_named, calendar))
            for turn, (_, of_round) in enumerate(groupby(rows, attrgetter("round")))
            for row in of_round
        ]

    def _papers_in(self, events: list[Event]) -> list[tuple[int, int, bool, Values]]:
        records = []
        for first in filter(papers.is_paper, events):
            paper, is_void = as_it_stands(first, events)
            values = papers.values_of(paper, first, self._importer.ledger.calendar)
            records.append((first.position, 0, is_void, ids_of(first) | values))
        return records


def _with_rules(stream: list[Event]) -> list[HandImported]:
    """A history's rows. Only the first of a stream has its rules stored."""
    rows = [event for event in stream if isinstance(event, HandImported)]
    return [replace(row, rules=rows[0].rules) for row in rows]


def ids_of(event: Event) -> Values:
    return {"id": event.record, "source": event.source, "fingerprint": event.fingerprint}


def as_it_stands(first: Event, stream: list[Event]) -> tuple[Event, bool]:
    """A record after its corrections, and whether it is void."""
    if isinstance(first, HandImported):
        return next(row for row in _with_rules(stream) if row.position == first.position), False
    is_void = any(isinstance(e, RecordVoided) and e.target == first.position for e in stream)
    for amount in amounts_in(stream):
        if amount.event.position == first.position:
            return amount.as_it_stands, is_void
    return first, is_void
