"""The results of the search box."""

from collections.abc import Iterator
from contextlib import suppress

from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.pages.vaults import casebook_of, vault_of
from cli.server.workbench.visit import Visit
from ledger import Unavailable
from ledger.policy import Permission
from projections.reports.surveillance.search import Match, search


def results(visit: Visit) -> PageResponse:
    text = visit.asked("q")
    matches = search(
        visit.ledger, text, roles=visit.roles, as_of=visit.position, wording=visit.wording
    )
    found = [(match, _address(visit, match)) for match in matches]
    if visit.may(Permission.COMPLY) and not any(
        m.name.casefold() == text.casefold() for m in matches
    ):
        found += _in_vault(visit, text)
    if len(found) == 1 and found[0][0].name.casefold() == text.casefold():
        return redirect(found[0][1])
    found.sort(key=lambda pair: pair[0].name.casefold() != text.casefold())
    return visit.page("search", text=text, found=visit.paged(found))


def _in_vault(visit: Visit, text: str) -> Iterator[tuple[Match, str]]:
    """People by their name or number, and cases by their report's BSA id."""
    for case in casebook_of(visit).cases.values():
        if any(filing.reference == text for _, filing in case.reports):
            yield (
                Match("case", text, about=f"Case {case.number}"),
                visit.url("/case", id=case.number),
            )
    vault = vault_of(visit)
    with suppress(Unavailable):
        for patron, masked in vault.masked(vault.find(text)).items():
            name = masked["company"] or f"{masked['first_name']} {masked['last_name']}".strip()
            address = visit.url("/compliance/patron", patron=patron, period="all")
            yield Match("person", patron, about=f"On file as {name}"), address


def _address(visit: Visit, match: Match) -> str:
    match match.kind:
        case "table":
            return visit.url("/table", table=match.name)
        case "patron" if match.day:
            return visit.url("/patron", id=match.name, month=match.day[:7])
        case "patron":
            return visit.url("/patron", id=match.name, period="all")
        case "filing":
            return visit.url("/reports/filings", day=match.day)
        case "marker":
            return visit.url("/marker", id=match.name)
        case "program":
            return visit.url("/program", id=match.name)
    return visit.url(f"/records/{match.position}")
