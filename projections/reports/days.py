"""`report days`: how far the audit of each gaming day has got."""

from collections import Counter
from typing import Literal

from projections.books.as_of import AsOf, Period
from projections.books.late_entries import late_entries
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay
from projections.books.takings import shift_of, takings, uncounted
from projections.books.unfinished import why_unfinished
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

DayStatus = Literal["open", "uncounted", "counted", "signed", "changed", "no table"]


class DayRow(Cells, frozen=True):
    day: Day
    status: DayStatus
    tables: Count
    open: list[str]
    uncounted: list[str]
    drop: Money
    statistical_drop: Money
    win: Money | None
    exceptions: Count
    unexplained: Count
    signed_by: list[str]
    signed_at: Time | None
    signers: str | None
    position: Count | None
    missing_boxes: list[str]
    """Each box that should have been counted by now: its table, and its shift if it has one."""
    late_records: Count
    """Those entered since the last sign-off."""
    win_change: Money | None
    """Since the last sign-off. It is unknown while a table is open."""


def days(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    slices = Slices.of(as_of, query.period(), query.table)
    rows = [row for books in slices.counting() for row in _rows(books)]
    notes = [
        "A day has changed if a record was entered for it after its last sign-off.",
        "Exceptions of one cause count once.",
    ]
    return ReportSheet("Gaming days", columns_of(DayRow), rows, notes=notes)


def _rows(books: Books) -> list[DayRow]:
    findings = grouped(exception_rows(books), lambda row: (row.day,))
    causes = [cause for own in findings for cause in by_cause(map(flattened, own))]
    found = Counter(cause[0]["day"] for cause in causes)
    unexplained = Counter(cause[0]["day"] for cause in causes if not is_answered(cause))
    changed = Counter(signing.for_day for signing, *_ in late_entries(books, -1))
    by_day = {own[0].day: own for own in grouped(books.days, lambda table: (table.day,))}
    signed = filter(books.period.holds, books.signings if not books.table else ())
    rows = []
    for day in sorted({*by_day, *filter(None, found), *changed, *signed}):
        tables = by_day.get(day, [])
        figures = {table.table: takings(table) for table in tables}
        still_open = [table for table in figures if figures[table].status == "open"]
        estimated = [t.table for t in tables if why_unfinished(t) and t.table not in still_open]
        signing = books.signings[day][-1] if day in books.signings else None
        stages: dict[DayStatus, object] = {
            "changed": day in changed,
            "signed": signing,
            "open": still_open,
            "uncounted": estimated,
            "no table": not tables,
        }
        win = as_signed = _win(tables)
        if signing and day in changed:
            as_signed = _win(
                Books(books.as_of.earlier(signing.position), Period(day, day), books.table).days
            )
        rows.append(
            DayRow(
                day=day,
                status=next((status for status in stages if stages[status]), "counted"),
                tables=len(tables),
                open=still_open,
                uncounted=estimated,
                drop=sum(own.drop for own in figures.values()),
                statistical_drop=sum(own.statistical_drop for own in figures.values()),
                win=win,
                exceptions=found[day],
                unexplained=unexplained[day],
                signed_by=list(signing.signed.values()) if signing else [],
                signed_at=signing.at if signing else None,
                signers=signers(signing) if signing else None,
                position=signing.position if signing else None,
                missing_boxes=[box for table in tables for box in _missing_boxes(table)],
                late_records=changed[day],
                win_change=(win or 0) - (as_signed or 0) if signing and not still_open else None,
            )
        )
    return rows


def _win(tables: list[TableDay]) -> int | None:
    return known_sum([takings(table).win for table in tables])


def _missing_boxes(day: TableDay) -> list[str]:
    shifts = dict.fromkeys(shift_of(opening) for opening in uncounted(day) if opening.closer)
    return [day.table + f" ({shift})" * bool(shift) for shift in shifts]
