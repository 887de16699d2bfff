"""`report alerts`. Alerts are worked out on request, and never stored."""

from typing import get_args

from ledger.days import add_days
from ledger.errors import BadRecord
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import Code
from projections.compliance.alerts.chips import chips
from projections.compliance.alerts.offsetting import offsetting
from projections.compliance.alerts.structuring import DAYS, structuring
from projections.compliance.cash_book import CashBook
from projections.compliance.thresholds import Thresholds
from projections.reports.cash_reporting import coverage
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    columns_of,
)
from projections.reports.sheet import ReportSheet


class AlertRow(Cells, frozen=True):
    code: str
    day: Day | None
    patrons: list[str]
    tables: Detail[list[str]]
    position: Count
    message: str
    positions: Detail[list[int]]


def alerts(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    if query.code not in (None, *get_args(Code)):
        raise BadRecord("bad-option", f"`code` must be one of {', '.join(get_args(Code))}")
    period, thresholds = query.period(), Thresholds(as_of)
    week = CashBook(as_of, Period(period.first and add_days(period.first, 1 - DAYS), period.last))
    found = [
        *structuring(as_of, week, thresholds),
        *offsetting(as_of, period, thresholds),
        *chips(as_of, period, thresholds),
    ]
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
        )
        for alert in sorted(found, key=lambda alert: (alert.day, alert.code, alert.patrons))
        if period.holds(alert.day or None)
        and query.code in (None, alert.code)
        and query.table in (None, *alert.tables)
        and person in (None, *alert.patrons)
    ]
    notes = [
        "These are leads for a person to look into, not verdicts. "
        "`pitledger trail --patron ID --day DAY` shows the events.",
        *coverage(week, period, thresholds, "chips were not redeemed"),
    ]
    return ReportSheet("Alerts", columns_of(AlertRow), rows, notes=notes)
