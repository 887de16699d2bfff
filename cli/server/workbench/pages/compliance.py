"""Compliance's desk: the CTRs, the alerts and the transaction log, and writing a batch."""

from base64 import b64encode
from functools import cache, partial
from typing import Any

from cli.actions.ctr_batch import NotReady, batch_query, write_batch
from cli.server.workbench.forms import PASSWORD, Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.identities import refusing_if_shut, vault_of
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position


@at_one_position
def overview(visit: Visit) -> PageResponse:
    filings = visit.report("filings", **visit.scope)
    filings.rows = sorted(filings.rows, key=lambda row: (row["status"] == "filed", row["due"]))
    log = visit.report("mtl", **visit.scope)
    log.rows = sorted(log.rows, key=lambda row: row["day"], reverse=True)
    return visit.page(
        "compliance",
        filings=Sheet(visit, filings),
        alerts=Sheet(
            visit,
            visit.report("alerts", **visit.scope),
            without=["position"],
            also=["positions"],
            key="alerts",
        ),
        log=Sheet(visit, log, key="log"),
    )


def batch(visit: Visit) -> PageResponse:
    """The file comes inside a page, so that the notes on what it leaves out are not missed."""
    form = visit.form([Field("allow_unknown", "flag"), PASSWORD])
    context: dict[str, Any] = {"made": None, "faults": []}
    if visit.is_post:
        with form.marking(), refusing_if_shut():
            values = form.values()
            vault = cache(partial(vault_of, visit, visit.signer(values["password"]).sender))
            try:
                made = write_batch(
                    visit.ledger, vault, batch_query(visit.scope), unknown=values["allow_unknown"]
                )
                context |= {"made": made, "file": b64encode(made.xml).decode()}
            except NotReady as refusal:
                context["faults"] = refusal.faults
    due = visit.report("filings", **visit.scope)
    due.rows, due.totals = [row for row in due.rows if row["status"] != "filed"], {}
    status = 422 if context["faults"] else 200
    return visit.page("batch", status, form=form, due=Sheet(visit, due), **context)
