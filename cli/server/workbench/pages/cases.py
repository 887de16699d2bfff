"""Cases: the list, one case, and each step in one. No address or notice tells of an outcome."""

from cli.actions.case_reports import case_list, case_row, review_log, told, who
from cli.actions.case_summary import summary_of
from cli.render import FORMATS, as_bytes, as_page
from cli.server.shut_vault import refusing_if_shut
from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.pages.errors import as_position
from cli.server.workbench.pages.reports import DOWNLOADS
from cli.server.workbench.pages.signing import act_at, procedure_form
from cli.server.workbench.pages.vaults import casebook_of, vault_of
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from cli.server.workbench.wording import as_sentence
from ledger import Outcome
from ledger.acts import ACTS
from ledger.acts.cases import CaseStep, ReadCase, TakeAlert
from projections.reports.compliance.queue import CONFIDENTIAL
from projections.reports.query import PatronOptions

_STEPS = {kind.step: kind.act.title for kind in ACTS.values() if issubclass(kind, CaseStep)}


@at_one_position
def overview(visit: Visit) -> PageResponse:
    book, form = casebook_of(visit), visit.asked("format")
    with visit.as_of() as as_of:
        query = PatronOptions(since=visit.period.first, until=visit.period.last)
        cases, log = case_list(as_of, book), review_log(as_of, book, query)
    if form in DOWNLOADS:
        name = f"reviews-position-{log.position}.{form}"
        return visit.download(name, as_bytes(log, form), FORMATS[form][1])
    log.rows = list(log.rows)[::-1]
    return visit.page(
        "cases",
        cases=Sheet(visit, cases),
        log=Sheet(visit, log, without=["position"], key="log"),
        book=book,
        downloads=DOWNLOADS,
        caution=cases.caution,
    )


def case(visit: Visit) -> PageResponse:
    book = casebook_of(visit)
    own = book.case(as_position(visit.asked("id")))
    return visit.page(
        "case",
        case=own,
        row=case_row(own, visit.today, visit.is_under_fincen(visit.today)),
        entries=[(one, who(one), told(one.entry)) for one in own.entries],
        steps={name: _STEPS[name] for name in _STEPS if own.allows(name) and not visit.is_past},
        confidential=CONFIDENTIAL,
        caution=" ".join(map(as_sentence, book.warnings)),
    )


def step(visit: Visit) -> PageResponse:
    kind = act_at(visit)
    back = "/compliance#alerts" if kind is TakeAlert else "/cases"
    if issubclass(kind, CaseStep):
        back = visit.url("/case", id=casebook_of(visit).case(as_position(visit.asked("id"))).number)

    def then(outcome: Outcome) -> PageResponse:
        number = outcome.details["case"]
        if kind is ReadCase:
            page = as_page(summary_of(vault_of(visit), outcome))
            return _settled(visit.download(f"case-{number}.html", page, FORMATS["html"][1]))
        return _settled(redirect(visit.url("/case", id=number, done=visit.request.form_id)))

    return procedure_form(visit, kind, back, then, guard=refusing_if_shut)


def _settled(response: PageResponse) -> PageResponse:
    """The database keeps this for a while, so it is the same for every case and every step."""
    response.done = "/cases", "Signed and sealed."
    return response
