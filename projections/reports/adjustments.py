"""What was entered for a day after it was signed off, and what that did to its figures."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from msgspec.structs import asdict

from ledger.days import add_days
from ledger.events import Event, cash, office
from ledger.events.base import record_key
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
    """Every record outside play, with each day and table whose figures it may have changed."""
    moved: dict[str, set[str]] = defaultdict(set)
    for entry, day, _ in books.booked:
        days = {day, entry.event.day or day}
        tables = [entry.table, entry.event.table]
        tables += [to for fix in entry.amendments if (to := getattr(fix, "to_table", None))]
        yield from product(days, tables, (entry.event, *entry.amendments))
        if len(days) > 1 and entry.table == entry.event.table:
            moved[entry.table] |= days
    for table, openings in books.openings.items():
        for opening in openings:
            for entry in opening.entries.values():
                yield from product([opening.day or ""], [table], (entry.event, *entry.amendments))
                # A late opener or closer can take money from the day beside it, or give it some.
                near = {add_days(entry.event.own_day or "", step) for step in (0, 1)}
                yield from product(moved[table] & near, [table], [entry.event])
    for event in books.events:
        if isinstance(event, cash.MarkerTransferred):
            yield books.day_of(event), event.table, event
        elif isinstance(event, cash.GapReported | cash.SlipSpoiled) and event.events:
            yield event.day or "", event.table, event


def late_entries(books: Books, which: int) -> Iterator[tuple[office.DayClosed, str, Event]]:
    """The records that follow a day's first (0) or last (-1) sign-off, with their tables.

    A shoe's ordinary play stands there once, as its last record.
    """
    signed = {day: signings[which] for day, signings in books.signings.items()}
    entered = list(_entered(books)) if signed else []
    for part in books.play[0]:
        if part.day in signed and part.opening:
            since, pit = signed[part.day].position, books.snapshot.pit
            events = pit.at([at for at in (part.last_play, *part.restatements) if at > since])
            firsts = pit.first_events([record_key(e.source, e.record) for e in events])
            entered += [(part.day, part.table, first) for first in firsts.values()]
    late: dict[tuple[int, str], tuple[office.DayClosed, str, Event]] = {}
    for day, table, event in entered:
        if day in signed and event.position > signed[day].position and books.wants(day, table):
            late.setdefault((event.position, day), (signed[day], table, event))
    return (late[key] for key in sorted(late))


def adjustments(snapshot: Snapshot, query: ReportQuery) -> Sheet:
    def figures(day: str, position: int) -> dict[str, Row]:
        days = Books(snapshot.earlier(position), Period(day, day)).days
        return {table.table: asdict(takings(table)) for table in days}

    # Each row starts where the day's last one ended, so the rows lead from signed to present.
    reached: dict[str, dict[str, Row]] = {}
    rows = []
    for signing, table, event in late_entries(Books(snapshot, query.period()), 0):
        day = signing.for_day
        was = reached[day] if day in reached else figures(day, signing.position)
        now = reached[day] = figures(day, event.position + event.events - 1)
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
