"""The calendar of gaming days, the audit of one day, and the worksheet of one table's day."""

from calendar import Calendar

from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import CAUSES_A_PAGE, Visit, at_one_position
from ledger.values.days import add_days, days_of_month
from projections.books.period import Period
from projections.books.totals import NOT_SIGNED
from projections.reports.audit.causes import by_cause
from projections.reports.audit.matching import in_one_sentence, only_unmatched
from projections.reports.audit.worksheet import FIGURES
from projections.reports.empty import nearest_day

_LINES_A_PAGE = 500

_OF_MISSING_PAPERS = "not-reported", "slip-gap", "quarantined", "no-cage-copy", "no-pit-copy"


def calendar(visit: Visit) -> PageResponse:
    month = visit.asked("month") or visit.day[:7]
    first, last = days_of_month(month)
    report = visit.report("days", month=month)
    days = {row["day"]: row for row in report.rows}
    with visit.as_of() as as_of:
        waiting = as_of.totals.days(Period(None, add_days(first, -1)), None, NOT_SIGNED)
        nearest = None if days else nearest_day(as_of, Period(first, last))
    weeks = Calendar().monthdatescalendar(int(month[:4]), int(month[5:]))
    return visit.page(
        "days",
        first=first,
        weeks=[[day.isoformat() for day in week] for week in weeks],
        days=days,
        nearest=nearest,
        waiting=waiting,
        caution=report.caution,
    )


@at_one_position
def audit(visit: Visit) -> PageResponse:
    day = visit.day
    state = next(iter(visit.report("days", day=day).rows), None)
    drop, changes = visit.report("drop", day=day), None
    if state and state["signed_at"]:
        changes = Sheet(visit, visit.report("adjustments", day=day), without=["day"], key="changes")
    exceptions = list(visit.report("exceptions", day=day).rows)
    waiting = [row for row in exceptions if not row["explained"]]
    matching = visit.report("matching", day=day)
    return visit.page(
        "day",
        match=in_one_sentence(matching.rows) if matching.rows else None,
        unmatched=Sheet(visit, only_unmatched(matching), without=["day"], key="match"),
        day=day,
        state=state,
        sheet=Sheet(visit, drop, without=("day", "signers"), also=["cash_counted"]),
        missing=[row for row in waiting if row["code"] in _OF_MISSING_PAPERS],
        waiting=waiting,
        proposals=visit.report("approvals", day=day).rows,
        causes=visit.paged(by_cause(exceptions), CAUSES_A_PAGE, "exceptions"),
        changes=changes,
    )


@at_one_position
def worksheet(visit: Visit) -> PageResponse:
    if not (table := visit.asked("table")):
        return redirect(visit.url("/day"))
    scope = {"day": visit.day, "table": table}
    report = visit.report("worksheet", **scope)
    shifts = visit.report("drop", by="shift", **scope)
    lines = {name: [row for row in report.rows if row["figure"] == name] for name in FIGURES}
    exceptions = list(visit.report("exceptions", **scope).rows)
    return visit.page(
        "table",
        day=visit.day,
        table=table,
        report=report,
        figures=next(iter(visit.report("drop", **scope).rows), None),
        shifts=Sheet(visit, shifts, without=("day", "table", "signers"), also=["cash_counted"]),
        lines={name: visit.paged(lines[name], _LINES_A_PAGE, name) for name in lines},
        causes=visit.paged(by_cause(exceptions), CAUSES_A_PAGE, "exceptions"),
        trays=Sheet(visit, visit.report("trays", **scope), without=("day", "table"), key="trays"),
        is_changed=any(row["code"] == "late-entry" for row in exceptions),
    )
