"""Finds the records that were entered for a gaming day after it was signed off."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, product
from operator import attrgetter

from ledger.aggregates.amounts import Amount
from ledger.aggregates.office import not_void
from ledger.aggregates.opening import Opening
from ledger.events import Event, cash, office
from ledger.events.amendments import RecordCorrected, RecordVoided, restated
from ledger.events.base import record_key
from ledger.events.tables import GapReported
from projections.books.credit_limits import CreditLimits
from projections.books.marker_terms import days_stated
from projections.books.openings import spanning
from projections.books.table_days import Books

_position = attrgetter("position")


def _entered(books: Books) -> Iterator[tuple[str, str, Event]]:
    """Every record outside play, with each day and table whose figures it may have changed."""
    for amount, day, _ in books.booked:
        days = {day, amount.event.day or day}
        moves = filter(None, (getattr(fix, "to_table", None) for fix in amount.amendments))
        tables = dict.fromkeys((amount.table, amount.event.table, *moves))
        yield from product(days, tables, (amount.event, *amount.amendments))
        given = set(_days_given(books, amount))
        for fix in filter(days_stated, amount.amendments):
            yield from product({fix.day or day, *given}, tables, [fix])
    for table, openings in books.openings.items():
        for opening in openings:
            for amount in opening.amounts.values():
                for own in (amount.event, *amount.amendments):
                    # A correction of the opener's time takes the opening from one day to another.
                    ends = own.position, own.position + own.events
                    days = {books.as_of.moved.day_at(opening, at) or "" for at in ends}
                    yield from product({opening.day or "", *days}, [table], [own])
    yield from _moved_by_trays(books)
    yield from _limits(books)
    transfers: dict[int, str] = {}
    gaps: dict[int, str] = {}
    for event in books.events:
        if isinstance(event, cash.MarkerTransferred):
            transfers[event.position] = books.day_of(event)
            yield transfers[event.position], event.table, event
        elif isinstance(event, RecordVoided) and event.target in transfers:
            yield transfers[event.target], event.table, event
        elif isinstance(event, RecordVoided) and event.target in gaps:
            yield gaps[event.target], event.table, event
        elif isinstance(event, GapReported | cash.SlipSpoiled) and event.starts_record:
            gaps[event.position] = books.day_taken(event)
            yield gaps[event.position], event.table, event


def _moved_by_trays(books: Books) -> Iterator[tuple[str, str, Event]]:
    """A late or retimed opener or closer can take money from any day to another."""
    signings = {one.position for own in books.signings.values() for one in own}
    signings.update(one.position for one in _signings_of_whole(books))
    signed = sorted(signings)
    for table, timed in _booked_by_time(books).items():
        latest = list(accumulate((event.at or "" for event in timed), max))
        for record, since in _tray_records(books.openings.get(table, [])):
            # Money that came after the last sign-off is a late entry already.
            if before := bisect_left(signed, record.position):
                end = bisect_left(timed, signed[before - 1], key=_position)
                if reached := timed[bisect_left(latest, since) : end]:
                    ends = record.position - 1, record.position + record.events - 1
                    both = [books.openings_at(table, position) for position in ends]
                    pairs = ({_day_among(stood, event) for stood in both} for event in reached)
                    days = {day for pair in pairs if len(pair) > 1 for day in pair}
                    yield from product(days, [table], [record])


def _signings_of_whole(books: Books) -> list[Event]:
    first, last = books.whole
    return books.as_of.reader.in_stream_range(f"day/{first or ''}", f"day/{last or '9'}0")


def _booked_by_time(books: Books) -> dict[str, list[Event]]:
    """Each table's money whose day is that of the opening around it, in the order of the log."""
    timed: dict[str, list[Event]] = defaultdict(list)
    for amount, *_ in books.booked:
        is_timed = amount.kind.place == "table" and not isinstance(amount.event, cash.BoxCounted)
        if is_timed and not amount.is_void:
            timed[amount.table].append(amount.event)
    for transfer in not_void(cash.MarkerTransferred, books.events):
        timed[transfer.table].append(transfer)
    return {table: sorted(own, key=_position) for table, own in timed.items()}


def _tray_records(openings: list[Opening]) -> Iterator[tuple[Event, str]]:
    """Each opener, closer and retiming of one, with the earliest time that it can bear on."""
    for amount in (amount for opening in openings for amount in opening.amounts.values()):
        retimings = list(filter(days_stated, amount.amendments))
        since = "" if retimings else amount.event.at or ""
        yield from ((record, since) for record in (amount.event, *retimings))


def _day_among(openings: list[Opening], event: Event) -> str:
    opening = spanning(openings, event)
    return (opening.day if opening else event.own_day) or ""


def _limits(books: Books) -> Iterator[tuple[str, str, Event]]:
    """A credit limit that is dated back can raise or end an exception of a marker's day."""
    issues = [
        (amount, day)
        for amount, day, _ in books.booked
        if isinstance(amount.event, cash.MarkerIssued) and amount.event.kind == "credit"
        if amount.value and day in books.signings
    ]
    limits = CreditLimits(books.as_of, {amount.patron or "" for amount, _ in issues})
    for amount, day in issues:
        records = limits.records_about(amount.patron or "", amount.event.at or "")
        yield from product([day], [amount.table], records)


def _days_given(books: Books, amount: Amount) -> Iterator[str]:
    """The day in whose books each correction of its time or day put an amount."""
    for fix in amount.amendments:
        if isinstance(fix, RecordCorrected) and days_stated(fix):
            yield fix.to_day or books.day_of(restated(amount.event, fix))


def late_entries(books: Books, which: int) -> Iterator[tuple[office.DayClosed, str, Event]]:
    """The records that follow a day's first (0) or last (-1) sign-off, with their tables.

    A shoe's ordinary play stands there once, as its last record.
    """
    signed = {day: signings[which] for day, signings in books.signings.items()}
    entered = list(_entered(books)) if signed else []
    for part in books.play.parts:
        if part.day in signed and part.opening:
            since, reader = signed[part.day].position, books.as_of.reader
            events = reader.at([at for at in (part.last_play, *part.restatements) if at > since])
            firsts = reader.first_events([record_key(e.source, e.record) for e in events])
            entered += [(part.day, part.table, first) for first in firsts.values()]
    late: dict[tuple[int, str], tuple[office.DayClosed, str, Event]] = {}
    for day, table, event in entered:
        if day in signed and event.position > signed[day].position and books.wants(day, table):
            late.setdefault((event.position, day), (signed[day], table, event))
    return (late[key] for key in sorted(late))
