"""The results of the search box."""

from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.visit import Visit
from projections.reports.surveillance.search import Match, search


def results(visit: Visit) -> PageResponse:
    text = visit.asked("q")
    matches = search(
        visit.ledger, text, roles=visit.roles, as_of=visit.position, wording=visit.wording
    )
    found = [(match, _address(visit, match)) for match in matches]
    if len(found) == 1 and matches[0].name.casefold() == text.casefold():
        return redirect(found[0][1])
    found.sort(key=lambda pair: pair[0].name.casefold() != text.casefold())
    return visit.page("search", text=text, found=visit.paged(found))


def _address(visit: Visit, match: Match) -> str:
    match match.kind:
        case "table":
            return visit.url("/table", table=match.name)
        case "patron" if match.day:
            return visit.url("/patron", id=match.name, month=match.day[:7])
        case "patron":
            return visit.url("/patron", id=match.name, period="all")
        case "marker":
            return visit.url("/marker", id=match.name)
        case "program":
            return visit.url("/program", id=match.name)
    return visit.url(f"/records/{match.position}")
