"""The reports, by name. A new one is a function that returns a `Sheet`, and a line here."""

from collections.abc import Callable
from typing import NamedTuple

from ledger import Ledger, Refusal
from ledger.errors import shown
from ledger.events import streams
from projections.books.as_of import AsOf, snapshot
from projections.reports import (
    adjustments,
    alerts,
    commission,
    drop,
    exceptions,
    markers,
    play,
    slips,
)
from projections.reports import cash_reporting as cash
from projections.reports.query import Query, ReportQuery
from projections.reports.sheet import Report, ReportSheet, publish


class Kind(NamedTuple):
    build: Callable[[AsOf, ReportQuery], ReportSheet]
    options: str = ""
    """Those that it takes beyond a period, a table and a position."""
    by: tuple[str, ...] = ()
    scope: str = "read"


REPORTS = {
    "drop": Kind(
        drop.drop, "to_date base_from base_to threshold", tuple(filter(None, drop.GROUPS))
    ),
    "commission": Kind(commission.commission, by=("dealer", "patron")),
    "play": Kind(play.play),
    "exceptions": Kind(exceptions.exceptions, "code"),
    "markers": Kind(markers.markers, "patron"),
    "slips": Kind(slips.slips),
    "adjustments": Kind(adjustments.adjustments),
    "patrons": Kind(play.patrons, "patron"),
    "ctr": Kind(cash.ctr, "patron detail unnamed", scope="compliance"),
    "mtl": Kind(cash.mtl, "patron detail unnamed", scope="compliance"),
    "filings": Kind(cash.filings, "patron", scope="compliance"),
    "alerts": Kind(alerts.alerts, "patron code", scope="compliance"),
}


def report(ledger: Ledger, name: str, **options: object) -> Report:
    """Run a report. The options are the command's; `since` and `until` are `--from` and `--to`."""
    query = ReportQuery.of(options)
    kind = _kind(name, query)
    with snapshot(ledger, query.as_of) as moment:
        if query.as_signed:
            moment = moment.earlier(_signed_at(moment, query))
        return publish(name, kind.build(moment, query), moment, query)


def _kind(name: str, query: ReportQuery) -> Kind:
    if name not in REPORTS:
        raise Refusal("bad-record", f"there is no report {shown(name)}; try {', '.join(REPORTS)}")
    kind = REPORTS[name]
    for option in query.filters():
        if option not in (*Query.__struct_encode_fields__, *kind.options.split(), "by"):
            raise Refusal("bad-record", f"report {name} does not take `{option}`; leave it out")
    if query.by not in (None, *kind.by):
        choice = f"use one of {', '.join(kind.by)}" if kind.by else "leave `by` out"
        raise Refusal("bad-record", f"report {name} cannot go by {shown(query.by)}; {choice}")
    return kind


def _signed_at(moment: AsOf, query: ReportQuery) -> int:
    day = query.period().last
    signings = moment.pit.in_streams([streams.name("day", day)])
    if not signings:
        why = f"{day} has not been signed off" if day else "`as_signed` needs a day"
        raise Refusal("unknown-reference", f"{why}; give a day that has a `close_day` record")
    return signings[-1].position
