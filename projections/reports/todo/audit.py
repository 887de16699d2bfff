"""What is open in the audit and the accounts: exceptions, days, months and the journal."""

from collections.abc import Iterator

from ledger.events.office import ExceptionCode
from ledger.values.days import add_days, days_of_month
from projections.books.as_of import AsOf
from projections.books.findings import Findings
from projections.books.period import Period
from projections.books.totals import NOT_SIGNED
from projections.journal.closed_months import PostedJournal
from projections.reports.audit.exceptions import exception_rows
from projections.reports.listing import in_steps
from projections.reports.todo.items import Section, TodoRow

ANSWERED_BY_PAPERS: tuple[ExceptionCode, ...] = (
    *("not-reported", "uncounted", "unclosed", "no-opening", "quarantined"),
    *("slip-gap", "marker-gap", "open-request", "late-marker", "unmatched-marker"),
    *("no-cage-copy", "no-pit-copy"),
)
"""A clerk can end these, by entering what is missing."""
OF_PLAY: tuple[ExceptionCode, ...] = (
    *("win-variance", "misdeal", "mispay", "commitment-mismatch", "outside-limits"),
    *("void-round", "irregularity", "round-gap", "past-cut-card", "gap", "unreconciled"),
)
"""Surveillance looks into these."""


def exceptions(as_of: AsOf, findings: Findings) -> Section:
    counts = findings.counts(explained=False)

    def rows() -> Iterator[TodoRow]:
        for days in in_steps(sorted(counts)):
            for row in exception_rows(as_of, findings.on(days, only_waiting=True)):
                yield TodoRow(
                    kind="exception",
                    day=row.day,
                    table=row.table,
                    message=row.message,
                    code=row.code,
                    position=row.position,
                )

    return Section("exception", counts.total(), rows)


def days(as_of: AsOf, period: Period, table: str | None) -> Section:
    """Those that are over, and wait for a sign-off."""
    changed = {*as_of.totals.days(period, table, f"{NOT_SIGNED} AND is_changed")}
    rows = []
    for day in as_of.totals.days(period, table, NOT_SIGNED):
        if day in changed:
            message = f"{day} has changed since it was signed"
            rows.append(TodoRow(kind="day", day=day, message=message, code="changed"))
        elif day and day < as_of.clock_day:
            message = f"{day} is not signed off"
            rows.append(TodoRow(kind="day", day=day, message=message, code="unsigned"))
    return Section.of("day", rows)


def months(as_of: AsOf, period: Period) -> Section:
    """Those that are over, have records, and are not closed."""
    first, rows = as_of.closings.first_open_day, []
    over = Period(first, add_days(f"{as_of.clock_day[:7]}-01", -1))
    for month in sorted({day[:7] for day in as_of.totals.days(over, None)}):
        if period.holds(last := days_of_month(month)[1]):
            rows.append(TodoRow(kind="month", day=last, message=f"{month} is not closed", id=month))
    return Section.of("month", rows)


def journals(as_of: AsOf, period: Period) -> Section:
    """A ledger is asked to post from the first month that it has closed or exported."""
    exports, rows = as_of.exports, []
    month = min([*exports.months, *(one.month for one in as_of.closings.standing)], default="9")
    while month <= max([as_of.clock_day[:7], *exports.months]):
        last = days_of_month(month)[1]
        if export := exports.unmarked(month):
            saved = as_of.calendar.local(export.recorded_at)[:10]
            message = f"The journal of {month} was saved on {saved}, and is not marked as posted"
            rows.append(TodoRow(kind="journal", day=last, message=message, code="saved", id=month))
        elif last < as_of.clock_day and has_more_to_post(as_of, month):
            text = f"The journal of {month} has entries that are not posted"
            rows.append(TodoRow(kind="journal", day=last, message=text, code="unsaved", id=month))
        month = add_days(last, 1)[:7]
    return Section.of("journal", [row for row in rows if period.holds(row.day)])


def has_more_to_post(as_of: AsOf, month: str) -> bool:
    since, closing = as_of.exports.posted_up_to(month), as_of.closings.of(month)
    if closing and since >= closing.position:
        return False
    period = Period(*days_of_month(month))
    journal = PostedJournal(as_of, period, None)
    if not since:
        return any(map(journal.on, journal.days()))
    return any(journal.changes_since(PostedJournal(as_of.earlier(since), period, None)).values())
