"""The queue of exceptions."""

from collections.abc import Iterator
from typing import get_args

from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import CAUSES_A_PAGE, Visit, at_one_position
from ledger.events.office import ExceptionCode
from projections.books.findings import Findings
from projections.books.period import Period
from projections.reports.audit.causes import by_cause, is_answered
from projections.reports.audit.exceptions import ExceptionOptions, ExceptionRow, exception_rows
from projections.reports.rows import columns_of
from projections.reports.sheet import ReportRow, publisher


@at_one_position
def queue(visit: Visit) -> PageResponse:
    """The latest day comes first. It is of all days, unless a period is asked for."""
    code = ExceptionOptions.of({"code": visit.asked("code") or None}).code
    is_all = visit.asked("show") == "all"
    visit.default_to_all_days()
    table = visit.scope["table"]
    publish_row = publisher(visit.ledger, columns_of(ExceptionRow), visit.wording)
    with visit.as_of() as as_of:
        # A cause can hold findings of several codes, so whole days are read.
        findings = Findings(as_of, visit.period, table)
        wanted = Findings(as_of, visit.period, table, [code] if code else [])
        waiting = wanted.counts(explained=False)

        def causes_on(day: str) -> Iterator[list[ReportRow]]:
            rows = exception_rows(as_of, findings.on(Period.of_day(day)))
            for cause in by_cause(map(publish_row, rows)):
                if code in (None, *(row["code"] for row in cause)) and (
                    is_all or not is_answered(cause)
                ):
                    yield cause

        days = wanted.days() if is_all else sorted(waiting)
        causes = visit.paged(
            (cause for day in reversed(days) for cause in causes_on(day)), CAUSES_A_PAGE
        )
        has_any = bool(causes.items) or wanted.exist()
        notes = (
            [] if has_any or findings.exist() else visit.report("exceptions", **visit.scope).notes
        )
    return visit.page(
        "exceptions",
        codes=visit.offered(get_args(ExceptionCode)),
        waiting=waiting.total(),
        has_any=has_any,
        why_empty=notes[:2],
        causes=causes,
    )
