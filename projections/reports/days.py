"""`report days`: how far the audit of each gaming day has got."""

from collections import Counter
from typing import Literal

from projections.books.as_of import AsOf
from projections.books.late_entries import late_entries
from projections.books.table_days import Books
from projections.books.takings import takings
from projections.reports.causes import by_cause, is_answered
from projections.reports.exceptions import exception_rows
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Money,
    Time,
    columns_of,
    flattened,
    grouped,
    known_sum,
)
from projections.reports.sheet import ReportSheet
from projections.wording import signers

DayStatus = Literal["open", "uncounted", "counted", "signed", "changed"]


class DayRow(Cells, frozen=True):
    day: Day
    status: DayStatus
    tables: Count
    open: list[str]
    uncounted: list[str]
    drop: Money
    win: Money | None
    exceptions: Count
    unexplained: Count
    signed_by: list[str]
    signed_at: Time | None
    signers: str | None
    position: Count | None


def days(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period(), query.table)
    findings = grouped(exception_rows(books), lambda row: (row.day,))
    causes = [cause for own in findings for cause in by_cause(map(flattened, own))]
    found = Counter(cause[0]["day"] for cause in causes)
    unexplained = Counter(cause[0]["day"] for cause in causes if not is_answered(cause))
    changed = {signing.for_day for signing, *_ in late_entries(books, -1)}
    rows = []
    for tables in grouped(books.days, lambda table: (table.day,)):
        day, figures = tables[0].day, {table.table: takings(table) for table in tables}
        still_open, uncounted = (
            [table for table in figures if figures[table].status == status]
            for status in ("open", "estimated")
        )
        signing = books.signings[day][-1] if day in books.signings else None
        stages: dict[DayStatus, object] = {
            "changed": day in changed,
            "signed": signing,
            "open": still_open,
            "uncounted": uncounted,
        }
        rows.append(
            DayRow(
                day=day,
                status=next((status for status in stages if stages[status]), "counted"),
                tables=len(tables),
                open=still_open,
                uncounted=uncounted,
                drop=sum(own.drop for own in figures.values()),
                win=known_sum([own.win for own in figures.values()]),
                exceptions=found[day],
                unexplained=unexplained[day],
                signed_by=list(signing.signed.values()) if signing else [],
                signed_at=signing.at if signing else None,
                signers=signers(signing) if signing else None,
                position=signing.position if signing else None,
            )
        )
    notes = [
        "A day has changed if a record was entered for it after its last sign-off.",
        "Exceptions of one cause count once.",
    ]
    return ReportSheet("Gaming days", columns_of(DayRow), rows, notes=notes)
