"""`report alerts`. Alerts are worked out on request, and never stored."""

from typing import get_args

from projections.books.as_of import AsOf
from projections.compliance.alerts.alert import Code
from projections.compliance.alerts.search import alerts_in
from projections.compliance.cash_book import CashDigest
from projections.reports.cash_notes import coverage, uncompared
from projections.reports.exceptions import require_code
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    columns_of,
)
from projections.reports.sheet import ReportSheet

DECIDED_TOO = "Decided alerts are listed too. `pitledger case queue` shows those that wait."


class AlertRow(Cells, frozen=True):
    code: str
    day: Day | None
    patrons: list[str]
    tables: Detail[list[str]]
    position: Count
    message: str
    positions: Detail[list[int]]
    id: str


def alerts(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    require_code(query.code, get_args(Code))
    period = query.period()
    digest = CashDigest(as_of)
    person = query.patron and as_of.links.person(query.patron)
    rows = [
        AlertRow(
            code=alert.code,
            day=alert.day or None,
            patrons=alert.patrons,
            tables=sorted(alert.tables - {""}),
            position=alert.positions[0],
            message=alert.message,
            positions=alert.positions,
            id=alert.id,
        )
        for alert in alerts_in(as_of, period, digest)
        if query.code in (None, alert.code)
        and query.table in (None, *alert.tables)
        and person in (None, *alert.patrons)
    ]
    notes = [
        "These are leads for a person to look into, not verdicts. "
        "`pitledger trail --patron ID --day DAY` shows the events.",
        DECIDED_TOO,
        *coverage(digest, period, "chips were not redeemed"),
        *uncompared(as_of),
    ]
    return ReportSheet("Alerts", columns_of(AlertRow), rows, notes=notes)
