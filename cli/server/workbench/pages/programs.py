"""Rebate programmes: their list, one programme, and its statement."""

from cli.actions.statement import statement
from cli.render import FORMATS, as_page
from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from ledger.events.programs import RollingMoved
from projections.books.programs import programs_in
from projections.reports.accounting.programs import term_named
from projections.reports.surveillance.lookups import trail_rows


@at_one_position
def programs(visit: Visit) -> PageResponse:
    report = visit.listing("programs", **visit.scope)
    return visit.page("register", title="Rebate programmes", sheet=Sheet(visit, report))


@at_one_position
def program(visit: Visit) -> PageResponse:
    if not (name := visit.asked("id")):
        return redirect(visit.url("/programs"))
    with visit.as_of() as as_of:
        term = term_named(as_of, name)
        if visit.asked("format"):
            file = f"statement-{term.opening.subject}-position-{as_of.position}.html"
            return visit.download(file, as_page(statement(as_of, name)), FORMATS["html"][1])
        events = as_of.reader.in_streams([term.stream])
        story = trail_rows(as_of, (event for event in events if type(event) is not RollingMoved))
        [found] = programs_in(as_of, [term.stream])
    subjects = {term.opening.subject, *(amount for amount in found.amounts)}
    days = {term.opening.day, term.settlement.day if term.settlement else term.opening.day}
    return visit.page(
        "program",
        id=name,
        row=next(iter(visit.report("programs", program=name).rows), None),
        lines=Sheet(visit, visit.report("rolling", program=name), without=["program"]),
        story=story,
        exceptions=[
            row
            for day in sorted(days)
            for row in visit.report("exceptions", day=day).rows
            if row["position"] in subjects
        ],
    )
