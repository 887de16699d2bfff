"""Compliance's desk: the CTRs, their batches and the alerts that wait."""

from itertools import chain

from cli.actions.case_reports import queue
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.vaults import casebook_of
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import PERIOD, Visit, at_one_position
from ledger.acting.batchwork import date_today
from projections.books.period import Period
from projections.reports.compliance.alerts import AlertOptions

_DONE = "filed", "withdrawn"


@at_one_position
def overview(visit: Visit) -> PageResponse:
    """Unless a period is asked for, it shows what waits from all days."""
    looks_back = any(map(visit.asked, PERIOD))
    if not looks_back:
        visit.period = Period()
    filings = visit.report("filings", **visit.scope, waiting=True)
    filings.rows = waiting = sorted(filings.rows, key=lambda row: row["due"])
    if looks_back:
        filings = visit.listing("filings", **visit.scope)
        filings.rows = chain(waiting, (row for row in filings.rows if row["status"] in _DONE))
    batches = visit.listing("batches", **visit.scope, waiting=not looks_back)
    book = casebook_of(visit)
    with visit.as_of() as as_of:
        alerts = queue(as_of, book, AlertOptions.of(visit.scope))
    alerts.rows = sorted(alerts.rows, key=lambda row: row["due"] or "9")
    return visit.page(
        "compliance",
        looks_back=looks_back,
        waiting=waiting,
        today=date_today(visit.calendar),
        filings=Sheet(visit, filings),
        batches=Sheet(visit, batches, without=["record"], key="batches"),
        alerts=Sheet(visit, alerts, without=["id"], also=["positions"], key="alerts"),
        hidden=sum(bool(row["due"]) for row in alerts.rows),
        to_report=sum(bool(case.awaited) for case in book.cases.values()),
        caution=alerts.caution,
    )
