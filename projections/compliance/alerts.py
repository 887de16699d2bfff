"""Leads for a compliance officer. They are worked out when asked for, and never stored."""

from typing import get_args

from ledger import Refusal
from ledger.days import add_days
from projections.compliance.cash import CashBook
from projections.compliance.chips import chips
from projections.compliance.leads import Code
from projections.compliance.offsetting import offsetting
from projections.compliance.reports import coverage
from projections.compliance.structuring import DAYS, structuring
from projections.compliance.thresholds import Thresholds
from projections.query import ReportQuery
from projections.sheet import Row, Sheet, columns
from projections.snapshot import Period, Snapshot


def alerts(snapshot: Snapshot, query: ReportQuery) -> Sheet:
    if query.code not in (None, *get_args(Code)):
        raise Refusal("bad-record", f"`code` must be one of {', '.join(get_args(Code))}")
    period, thresholds = query.period(), Thresholds(snapshot)
    week = CashBook(
        snapshot, Period(period.first and add_days(period.first, 1 - DAYS), period.last)
    )
    leads = [
        *structuring(snapshot, week, thresholds),
        *offsetting(snapshot, period, thresholds),
        *chips(snapshot, period, thresholds),
    ]
    person = query.patron and snapshot.person(query.patron)
    rows: list[Row] = [
        lead._asdict()
        | {
            "day": lead.day or None,
            "tables": sorted(lead.tables - {""}),
            "position": lead.positions[0],
        }
        for lead in sorted(leads, key=lambda lead: lead[:3])
        if period.holds(lead.day or None)
        and query.code in (None, lead.code)
        and query.table in (None, *lead.tables)
        and person in (None, *lead.patrons)
    ]
    notes = [
        "These are leads for a person to look into, not verdicts. "
        "`pitledger trail --patron ID --day DAY` shows the events.",
        *coverage(week, period, thresholds, "chips were not redeemed"),
    ]
    return Sheet(
        "Alerts",
        columns("code day:day patrons ~tables position:count message ~positions"),
        rows,
        {},
        notes,
    )
