"""Finds the rebate programmes of some days, and the time that each one spans."""

from collections.abc import Iterable
from typing import NamedTuple

from ledger.aggregates.program import Program
from ledger.events import Event, streams
from projections.books.period import Period
from projections.books.postings import REBATE_SETTLED, Posting, PostingReader, standing
from projections.books.snapshot import Snapshot

_ALL_DAYS = Period()


class Term(NamedTuple):
    """The standing postings with which a programme begins and ends. Their serial is its stream."""

    opening: Posting
    """It is void if the programme has no terms."""
    settlement: Posting | None

    @property
    def stream(self) -> str:
        return self.opening.serial

    @property
    def last_day(self) -> str:
        """For an open programme, it sorts after every day."""
        return self.settlement.day if self.settlement else "9"

    def meets(self, period: Period) -> bool:
        first, last = period.ends
        return self.opening.day <= last and first <= self.last_day


class Terms:
    """The term of each programme. Postings can be added as they are made."""

    def __init__(self, stored: PostingReader) -> None:
        self._postings: dict[str, list[Posting]] = {}
        self._by_stream: dict[str, tuple[str, str, Term]] = {}
        self.add(stored.with_serials(streams.PROGRAMS, streams.end_of(streams.PROGRAMS)))

    def add(self, postings: Iterable[Posting]) -> None:
        new = [posting for posting in postings if posting.serial.startswith(streams.PROGRAMS)]
        for posting in new:
            self._postings.setdefault(posting.serial, []).append(posting)
        for stream in {posting.serial for posting in new}:
            opening = settlement = None
            for posting in standing(self._postings[stream]):
                if posting.kind != REBATE_SETTLED:
                    opening = posting
                elif not posting.is_void:
                    settlement = posting
            self._by_stream.pop(stream, None)
            if opening:
                term = Term(opening, settlement)
                self._by_stream[stream] = opening.day, term.last_day, term

    def meeting(self, period: Period) -> list[Term]:
        """In the order in which they were opened."""
        since, until = period.ends
        spans = self._by_stream.values()
        terms = [term for first, last, term in spans if first <= until and since <= last]
        return sorted(terms, key=lambda term: term.opening.order)


def terms_of_programs(snapshot: Snapshot, period: Period = _ALL_DAYS) -> list[Term]:
    """Those that meet a period."""
    if Terms not in snapshot.worked_out:
        snapshot.worked_out[Terms] = Terms(snapshot.postings)
    terms: Terms = snapshot.worked_out[Terms]
    return terms.meeting(period)


def restated_terms(snapshot: Snapshot, after: int) -> list[tuple[str, str]]:
    """The stream and the day of each opening or settlement that was posted after a position."""
    where = f"serial > '{streams.PROGRAMS}' AND serial < '{streams.end_of(streams.PROGRAMS)}'"
    return [(stream, day) for stream, day in snapshot.postings.since(after, "serial, day", where)]


def programs_in(snapshot: Snapshot, names: Iterable[str]) -> list[Program]:
    """The programmes that have these streams, in the same order. Each is read once."""
    names = list(names)
    read: dict[str, Program] = snapshot.worked_out.setdefault(Program, {})
    events: dict[str, list[Event]] = {name: [] for name in names if name not in read}
    for event in snapshot.reader.in_streams(events):
        events[event.stream].append(event)
    read |= {name: Program(name).replay(of_stream) for name, of_stream in events.items()}
    return [read[name] for name in names]


def players_of(snapshot: Snapshot, program: Program) -> set[str]:
    """The persons who bet its chips."""
    ids = (program.terms.patron, *program.terms.players) if program.terms else ()
    return set(map(snapshot.links.person, ids))


def span_of(program: Program) -> tuple[str, str]:
    """Its first instant and its last. The last of an open programme sorts after every time."""
    times = [moved.event.at or "" for moved in program.moves()]
    times += [program.terms.at or ""] if program.terms else []
    settled = (program.settlement.event.at or "") if program.settlement else "9"
    return min(times, default=settled), max([*times, settled])


def days_of(program: Program) -> Period:
    first = program.terms.day if program.terms else min(program.turnover_by_day, default=None)
    return Period(first, program.settlement.event.day if program.settlement else None)
