"""A patron's file, and their identity: found, masked, set, read in full, or erased."""

from typing import Any

from cli.actions.case_reports import case_list
from cli.server.shut_vault import refusing_if_shut
from cli.server.workbench.act_forms import desk_of
from cli.server.workbench.forms import Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.pages.signing import act_at, procedure_form, said
from cli.server.workbench.pages.vaults import casebook_of, vault_of
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from ledger import Outcome, Refusal
from ledger.acts.identities import ReadIdentity
from projections.reports.compliance.history import history
from projections.reports.query import PatronOptions
from projections.reports.sheet import publish


def identity(visit: Visit) -> PageResponse:
    return visit.page("identity", **_masked(visit, _patron(visit)), is_full=False)


def _masked(visit: Visit, patron: str) -> dict[str, Any]:
    shown: dict[str, Any] = {"patron": patron, "details": None, "errors": [], "fault": ""}
    linking = desk_of(visit).linking
    shown["standing"], shown["compared"] = (status := linking.status(patron)), None
    shown["links"] = linking.links_of(patron) if status.state == "conflicting" else []
    try:
        with refusing_if_shut():
            vault = vault_of(visit)
            shown["details"] = vault.masked([patron]).get(patron)
            shown["errors"] = [error.text for error in vault.errors([patron]).get(patron, ())]
            if status.state == "conflicting":
                shown["compared"] = linking.compare(status.rows)
    except Refusal as refusal:
        shown["fault"] = refusal.text
    return shown


def find(visit: Visit) -> PageResponse:
    """The text is posted, so that it is in no address."""
    hint = "Any part of a name from its start, or the last four or more characters of a number."
    form, found = (
        visit.form([Field("text", required=True, hint=hint, title="Name or number")]),
        None,
    )
    if visit.is_post:
        with form.marking(), refusing_if_shut():
            vault = vault_of(visit)
            found = vault.masked(vault.find(form.values()["text"]))
    return visit.page("find_person", form=form, found=found)


@at_one_position
def patrons_file(visit: Visit) -> PageResponse:
    patron, book = _patron(visit), casebook_of(visit)
    query = PatronOptions.of({**visit.scope, "patron": patron})
    with visit.as_of() as as_of:
        sheet = history(as_of, query, latest_first=True)
        latest_first = publish("history", sheet, as_of, query, query.period())
        cases = case_list(as_of, book, patron)
    return visit.page(
        "patrons_file",
        id=patron,
        history=Sheet(visit, latest_first, without=["position"]),
        cases=Sheet(visit, cases, key="cases"),
        caution=cases.caution,
        **_masked(visit, patron),
    )


def _patron(visit: Visit) -> str:
    if not (patron := visit.asked("patron")):
        raise missing("patron")
    return patron


def change(visit: Visit) -> PageResponse:
    patron, kind = _patron(visit), act_at(visit)
    back = visit.url("/identity", patron=patron)

    def then(outcome: Outcome) -> PageResponse:
        if kind is not ReadIdentity:
            notice = f"Proposed. {said(outcome)}" if outcome.proposal else said(outcome)
            return visit.done(back, notice)
        shown = _masked(visit, patron) | {"details": outcome.details["identity"], "is_full": True}
        page = visit.page("identity", 200, earlier=outcome.details["earlier"], **shown)
        page.done = back, "The details were shown once, and the ledger records that."
        return page

    return procedure_form(visit, kind, back, then, guard=refusing_if_shut)
