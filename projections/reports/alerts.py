"""Leads for a compliance officer. They are worked out when asked for, and never stored."""

from typing import get_args

from ledger import Refusal
from ledger.days import add_days
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import Code
from projections.compliance.alerts.chips import chips
from projections.compliance.alerts.offsetting import offsetting
from projections.compliance.alerts.structuring import DAYS, structuring
from projections.compliance.cash_book import CashBook
from projections.compliance.thresholds import Thresholds
from projections.reports.cash_reporting import coverage
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, columns


def alerts(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    if query.code not in (None, *get_args(Code)):
        raise Refusal("bad-record", f"`code` must be one of {', '.join(get_args(Code))}")
    period, thresholds = query.period(), Thresholds(snapshot)
    week = CashBook(
        snapshot, Period(period.first and add_days(period.first, 1 - DAYS), period.last)
    )
    alerts = [
        *structuring(snapshot, week, thresholds),
        *offsetting(snapshot, period, thresholds),
        *chips(snapshot, period, thresholds),
    ]
    person = query.patron and snapshot.person(query.patron)
    rows: list[ReportRow] = [
        alert._asdict()
        | {
            "day": alert.day or None,
            "tables": sorted(alert.tables - {""}),
            "position": alert.positions[0],
        }
        for alert in sorted(alerts, key=lambda alert: alert[:3])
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
    return ReportSheet(
        "Alerts",
        columns("code day:day patrons ~tables position:count message ~positions"),
        rows,
        {},
        notes,
    )
