"""The queue of exceptions."""

from typing import get_args

from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import CAUSES_A_PAGE, Visit
from ledger.events.office import ExceptionCode
from projections.reports.causes import by_cause, is_answered
from projections.reports.exceptions import require_code


def queue(visit: Visit) -> PageResponse:
    report, code = visit.report("exceptions", **visit.scope), visit.asked("code")
    require_code(code or None)
    causes = [
        cause for cause in by_cause(report.rows) if not code or code in (r["code"] for r in cause)
    ]
    causes.sort(key=lambda cause: cause[0]["day"] or "", reverse=True)
    waiting = [cause for cause in causes if not is_answered(cause)]
    return visit.page(
        "exceptions",
        report=report,
        codes=get_args(ExceptionCode),
        counts=(len(waiting), len(causes)),
        causes=visit.paged(causes if visit.asked("show") == "all" else waiting, CAUSES_A_PAGE),
    )
