"""Why the win changed between two periods, and the hours of the week in which the tables earn."""

from cli.server.workbench.forms import Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import PERIOD, Visit, at_one_position
from ledger.values.days import add_days
from projections.books.period import Period
from projections.reports.audit.bridge import BridgeOptions, periods_of

_FIELDS = (
    Field("base_from", "day", title="Base period from"),
    Field("base_to", "day", title="Base period to"),
)
_MOVERS = 10


@at_one_position
def explained(visit: Visit) -> PageResponse:
    """Unless a period is asked for, it is the last seven whole days."""
    if not any(map(visit.asked, PERIOD)):
        visit.period = Period(add_days(visit.today, -7), add_days(visit.today, -1))
    form, sheets, hours, periods = visit.form(_FIELDS), {}, None, None
    with form.marking():
        options = visit.scope | form.values() | {"part": visit.asked("part") or None}
        for by in ("table", "patron"):
            report = visit.report("bridge", by=by, **options)
            report.notes = report.other_notes()
            report.rows = list(report.rows)[:_MOVERS]
            sheets[by] = Sheet(visit, report, without=["luck_margin"], key=by)
        with visit.as_of() as as_of:
            periods = periods_of(as_of, BridgeOptions.of(options, visit.calendar))
        hours = visit.report("play", by="hour", **visit.scope)
    caution = sheets["table"].report.caution if sheets else None
    return visit.page(
        "win", form=form, sheets=sheets, periods=periods, hours=hours, caution=caution
    )
