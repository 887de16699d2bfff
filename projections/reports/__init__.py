"""The reports, by name. To add one, write a function that returns a `ReportSheet`, and list it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ledger import Ledger, Refusal
from ledger.errors import BadRecord, shown
from ledger.events import streams
from projections.books.as_of import AsOf, ledger_as_of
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


class ReportKind(NamedTuple):
    build: Callable[[AsOf, ReportQuery], ReportSheet]
    about: str
    scope: Literal["read", "compliance"]
    """What a token needs to read it. There is no default, so each report must say."""
    options: tuple[str, ...] = ()
    """Those that it takes beyond a period, a table and a position."""
    by: tuple[str, ...] = ()
    """The values that its option `by` can have."""


REPORTS = {
    "drop": ReportKind(
        drop.drop,
        "Drop, win and hold: the master game report",
        "read",
        ("to_date", "base_from", "base_to", "threshold"),
        tuple(filter(None, drop.GROUPINGS)),
    ),
    "commission": ReportKind(
        commission.commission,
        "Commission assessed, collected, waived and outstanding",
        "read",
        by=("dealer", "patron"),
    ),
    "play": ReportKind(play.play, "Rounds, stakes, and actual and theoretical win", "read"),
    "exceptions": ReportKind(
        exceptions.exceptions,
        "What looks wrong, and whether it has been explained",
        "read",
        ("code",),
    ),
    "markers": ReportKind(
        markers.markers, "Markers issued, repaid, transferred and still owed", "read", ("patron",)
    ),
    "slips": ReportKind(slips.slips, "Fill and credit slips, and missing numbers", "read"),
    "adjustments": ReportKind(
        adjustments.adjustments, "Records entered after a day was signed off", "read"
    ),
    "patrons": ReportKind(
        play.patrons, "Each patron's buy-in, stakes and win", "read", ("patron",)
    ),
    "ctr": ReportKind(
        cash.ctr,
        "Who needs a currency transaction report (CTR)",
        "compliance",
        ("patron", "detail", "unnamed"),
    ),
    "mtl": ReportKind(
        cash.mtl,
        "The multiple transaction log: cash over the lower threshold",
        "compliance",
        ("patron", "detail", "unnamed"),
    ),
    "filings": ReportKind(
        cash.filings, "CTRs that are due, filed or to be amended", "compliance", ("patron",)
    ),
    "alerts": ReportKind(
        alerts.alerts,
        "Patterns of cash and play that may be suspicious",
        "compliance",
        ("patron", "code"),
    ),
}


def report(ledger: Ledger, name: str, **options: object) -> Report:
    """Run a report. The options are the command's; `since` and `until` are `--from` and `--to`."""
    query = ReportQuery.of(options)
    kind = _kind(name, query)
    with ledger_as_of(ledger, query.as_of) as as_of:
        if query.as_signed:
            as_of = as_of.earlier(_signed_at(as_of, query))
        return publish(name, kind.build(as_of, query), as_of, query)


def _kind(name: str, query: ReportQuery) -> ReportKind:
    if name not in REPORTS:
        raise BadRecord("bad-option", f"there is no report {shown(name)}; try {', '.join(REPORTS)}")
    kind = REPORTS[name]
    for option in query.filters():
        if option not in (*Query.__struct_encode_fields__, *kind.options, "by"):
            raise BadRecord("bad-option", f"report {name} does not take `{option}`; leave it out")
    if query.by not in (None, *kind.by):
        choice = f"use one of {', '.join(kind.by)}" if kind.by else "leave `by` out"
        raise BadRecord("bad-option", f"report {name} cannot go by {shown(query.by)}; {choice}")
    return kind


def _signed_at(as_of: AsOf, query: ReportQuery) -> int:
    day = query.period().last
    signings = as_of.reader.in_streams([streams.name("day", day)])
    if not signings:
        why = f"{day} has not been signed off" if day else "`as_signed` needs a day"
        raise Refusal("unknown-reference", f"{why}; give a day that has a `close_day` record")
    return signings[-1].position
