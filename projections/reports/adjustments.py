"""What was entered for a day after it was signed off, and what that did to its figures."""

from msgspec.structs import asdict

from ledger.events import Event
from ledger.events.amendments import Amendment
from projections.books.as_of import AsOf, Period
from projections.books.late_entries import late_entries
from projections.books.table_days import Books, sums_in
from projections.books.takings import takings
from projections.finding import people
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, columns
from projections.wording import record_type, sentence

_FIGURES = ("drop", "win", "variance")
_SHOWN = """day:day table position:count ~record ~type ~recorded_at:time ~signed_at:count what
    before:money after:money ~drop_before:money ~drop_after:money win_before:money win_after:money
    ~variance_before:money ~variance_after:money who reason"""


def adjustments(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    def figures(day: str, position: int) -> dict[str, ReportRow]:
        days = Books(snapshot.earlier(position), Period(day, day)).days
        return {table.table: asdict(takings(table)) for table in days}

    # Each row starts where the day's last one ended, so the rows lead from signed to present.
    reached: dict[str, dict[str, ReportRow]] = {}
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
    return ReportSheet("Adjustments after sign-off", columns(_SHOWN), rows)


def _change(snapshot: AsOf, event: Event) -> ReportRow:
    before, after = None, getattr(event, "amount", None)
    if isinstance(event, Amendment):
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
