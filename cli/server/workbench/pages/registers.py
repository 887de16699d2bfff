"""Patrons, markers and slips."""

from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from ledger.events import streams
from projections.books.movements import lives
from projections.books.period import Period
from projections.reports.accounting.markers import MarkerRow, marker_row
from projections.reports.accounting.receivables import credit_at
from projections.reports.rows import columns_of
from projections.reports.sheet import publish, published
from projections.reports.surveillance.lookups import money_of, trail_rows
from projections.reports.surveillance.patrons import PatronsOptions
from projections.reports.surveillance.patrons import patrons as patrons_report


@at_one_position
def patrons(visit: Visit) -> PageResponse:
    query = PatronsOptions.of(visit.scope)
    with visit.as_of() as as_of:
        sheet = patrons_report(as_of, query, by_handle=True)
        report = publish("patrons", sheet, as_of, query, visit.period)
    return visit.page("register", title="Patrons", sheet=Sheet(visit, report))


@at_one_position
def markers(visit: Visit) -> PageResponse:
    if visit.asked("show") == "deposits":
        report = visit.listing("deposits", **visit.scope)
        return visit.page("register", title="Front money", sheet=Sheet(visit, report))
    report = visit.listing("markers", moved=not visit.asked("owed"), **visit.scope)
    return visit.page("register", title="Markers", sheet=Sheet(visit, report, also=["day"]))


@at_one_position
def slips(visit: Visit) -> PageResponse:
    if (shown := visit.asked("show")) in ("match", "unmatched"):
        report = visit.listing("matching", unmatched=shown == "unmatched", **visit.scope)
        return visit.page("register", title="Match with the cage", sheet=Sheet(visit, report))
    report = visit.listing("slips", **visit.scope)
    sheet = Sheet(visit, report, without=("record", "source", "position", "signers"))
    return visit.page("register", title="Slips", sheet=sheet)


@at_one_position
def patron(visit: Visit) -> PageResponse:
    if not (id := visit.asked("id")):
        return redirect(visit.url("/patrons"))
    scope = visit.scope | {"patron": id, "table": None}
    play = visit.report("patrons", **scope)
    with visit.as_of() as as_of:
        money = trail_rows(as_of, money_of(as_of, id, visit.period))
        credit = credit_at(as_of, id, as_of.clock)
        aliases = sorted(as_of.links.aliases(id) - {id})
    return visit.page(
        "patron",
        id=id,
        aliases=aliases,
        play=play,
        credit=credit,
        markers=Sheet(
            visit, visit.report("markers", moved=True, **scope), without=["patron"], key="markers"
        ),
        money=visit.paged(money),
        programs=Sheet(
            visit, visit.listing("programs", **scope), without=["patron"], key="programs"
        ),
    )


def marker(visit: Visit) -> PageResponse:
    id = visit.asked("id")
    with visit.as_of() as as_of:
        if not (events := as_of.reader.in_streams([streams.marker(id)])):
            raise missing("marker")
        [life] = lives(as_of, [streams.short(streams.marker(id))]).values()
        row = published(visit.ledger, columns_of(MarkerRow), marker_row(as_of, life, Period()))
        story = trail_rows(as_of, events)
    return visit.page(
        "marker", id=id, row=row, story=visit.paged(story), is_whole=len(story) == len(events)
    )
