"""What was entered for a day after it was signed off, and what that did to its figures."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import asdict

from ledger.events import Event, cash, office
from projections.books import Books, sums_in
from projections.findings import people
from projections.query import ReportQuery
from projections.sentences import record_type, sentence
from projections.sheet import Row, Sheet, columns
from projections.snapshot import Period, Snapshot
from projections.takings import takings

_FIGURES = ("drop", "win", "variance")
_SHOWN = """day:day table position:count ~record ~type ~recorded_at:time ~signed_at:count what
    before:money after:money ~drop_before:money ~drop_after:money win_before:money win_after:money
    ~variance_before:money ~variance_after:money who reason"""


def _entered(books: Books) -> Iterator[tuple[str, str, Event]]:
    """Every record outside play that is in the books, with its day and table."""
    for entry, day, _ in books.booked:
        yield from ((day, entry.table, event) for event in (entry.event, *entry.amendments))
    for table, openings in books.openings.items():
        for opening in openings:
            for entry in opening.entries.values():
                yield from ((opening.day or "", table, e) for e in (entry.event, *entry.amendments))
    for event in books.events:
        if isinstance(event, cash.MarkerTransferred):
            yield books.day_of(event), event.table, event
        elif isinstance(event, cash.GapReported | cash.SlipSpoiled) and event.events:
            yield event.day or "", event.table, event


def late_entries(books: Books, which: int) -> Iterator[tuple[office.DayClosed, str, Event]]:
    """The records that follow a day's first (0) or last (-1) sign-off, with their tables.

    A shoe's ordinary play stands there once, as its last round.
    """
    signed = {day: signings[which] for day, signings in books.signings.items()}
    late = [item for item in _entered(books) if item[0] in signed]
    for part in books.play[0]:
        if part.day in signed and part.opening:
            since = signed[part.day].position
            positions = {at for at in (part.last_round, *part.restatements) if at > since}
            late += [(part.day, part.table, e) for e in books.snapshot.pit.at(sorted(positions))]
    for day, table, event in sorted(late, key=lambda item: item[2].position):
        if event.position > signed[day].position and books.period.holds(day):
            yield signed[day], table, event


def adjustments(snapshot: Snapshot, query: ReportQuery) -> Sheet:
    books = Books(snapshot, query.period())

    @cache
    def figures(day: str, position: int) -> dict[str, Row]:
        days = Books(snapshot.earlier(position), Period(day, day)).days
        return {table.table: asdict(takings(table)) for table in days}

    rows = []
    for signing, table, event in late_entries(books, 0):
        day = signing.for_day
        was, now = (figures(day, event.position + step) for step in (-1, event.events - 1))
        moved = sorted(name for name in {*was, *now} if was.get(name) != now.get(name))
        for name in moved or [table]:
            if query.table in (None, name):
                row = {"day": day, "table": name or None, "signed_at": signing.position}
                for when, tables in (("before", was), ("after", now)):
                    row |= {f"{key}_{when}": tables.get(name, {}).get(key) for key in _FIGURES}
                rows.append(row | _change(snapshot, event))
    return Sheet("Adjustments after sign-off", columns(_SHOWN), rows)


def _change(snapshot: Snapshot, event: Event) -> Row:
    before, after = None, getattr(event, "amount", None)
    if isinstance(event, cash.Amendment):
        stream = snapshot.pit.in_streams([event.stream])
        before, after = (
            entry.value
            for last in (event.position - 1, event.position)
            for entry in sums_in(e for e in stream if e.position <= last)
            if entry.event.position == event.target
        )
    signers = (getattr(event, "signed", None) or {}).values()
    return {
        "position": event.position,
        "record": event.record,
        "type": record_type(event),
        "recorded_at": event.recorded_at,
        "what": sentence(event, snapshot.ledger.currency),
        "before": before,
        "after": after,
        "who": people(event.by, *signers) or [event.sender],
        "reason": getattr(event, "reason", None),
    }
