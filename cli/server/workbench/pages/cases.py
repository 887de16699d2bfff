"""Cases: the list, one case, and each step in one. No address or notice tells of an outcome."""

from typing import Any

from cli.actions.case_reports import CONFIDENTIAL, case_list, case_row, review_log, told, who
from cli.actions.casework import DAYS_TO_REPORT, Casework
from cli.render import FORMATS, as_bytes, as_page
from cli.server.workbench.forms import Field
from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.pages.errors import as_position, missing
from cli.server.workbench.pages.reports import DOWNLOADS
from cli.server.workbench.pages.signing import signed_form
from cli.server.workbench.pages.vaults import casebook_of, refusing_if_shut, vault_of
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from ledger import Session
from ledger.identities.cases import Case, Step
from projections.reports.query import ReportQuery

_REASON = Field("text", "long", True, title="Reason")
# Each step's title, what is said of it, and its fields.
STEPS: dict[Step, tuple[str, str, list[Field]]] = {
    "note": (
        "Add a note",
        "A note cannot be changed afterwards.",
        [_REASON._replace(title="Note")],
    ),
    "close": (
        "Close with no report",
        "Its alerts leave the queue, and return on new evidence.",
        [_REASON],
    ),
    "report": (
        "Decide on a report",
        "A suspicious activity report. You can change the narrative until it is filed.",
        [
            Field(
                "text",
                "long",
                True,
                "Who, what, when, where, how, and why it is suspicious.",
                title="Narrative",
            ),
            Field(
                "detected", "day", hint="The day on which the case was opened, if it is left empty."
            ),
            Field(
                "due",
                "day",
                hint="If it is left empty, one that stands is kept. In the US it otherwise falls "
                f"{DAYS_TO_REPORT} days after the detection.",
                title="Deadline",
            ),
        ],
    ),
    "read": (
        "Save the summary",
        "It holds the subjects' details in full. The case records that you read it.",
        [],
    ),
    "filed": (
        "Record its filing",
        "A later id replaces this one.",
        [
            Field("bsa_id", required=True, hint="Or another regulator's reference."),
            Field("sent", "day", hint="Today, if it is left empty."),
        ],
    ),
    "unfile": ("Take its filing back", "For one that was recorded by mistake.", [_REASON]),
    "reopen": (
        "Reopen",
        "Its alerts return to the queue. All that is in the case stays.",
        [_REASON],
    ),
}
_OPENING = [
    Field("patron", "id", True),
    Field("since", "day", hint="The patron's cash in these days is the evidence.", title="From"),
    Field("until", "day", title="To"),
    _REASON,
]


@at_one_position
def overview(visit: Visit) -> PageResponse:
    book, form = casebook_of(visit), visit.asked("format")
    with visit.as_of() as as_of:
        query = ReportQuery(since=visit.period.first, until=visit.period.last)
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
        row=case_row(own, visit.today),
        entries=[(one, who(one), told(one.entry)) for one in own.entries],
        steps={name: STEPS[name][0] for name in STEPS if own.allows(name) and not visit.is_past},
        confidential=CONFIDENTIAL,
        caution=" ".join(book.faults),
    )


def step(visit: Visit) -> PageResponse:
    name = visit.request.parts["step"]
    if name in ("take", "open"):
        return _take(visit) if name == "take" else _open(visit)
    if name not in STEPS:
        raise missing("form")
    own = casebook_of(visit).case(as_position(visit.asked("id")))

    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        with refusing_if_shut():
            work = _work(visit, session)
            if name == "read":
                page = as_page(work.summary(own.number))
                return _settled(visit.download(f"case-{own.number}.html", page, FORMATS["html"][1]))
            if name == "report":
                return _done(visit, work.report(own.number, **values))
            if name == "filed":
                return _done(
                    visit, work.filed(own.number, values["bsa_id"], values.get("sent", ""))
                )
            return _done(visit, work.write(own.number, name, values["text"]))

    title, about, fields = STEPS[name]
    was = own.awaited if name == "report" else None
    typed = {"text": was.text, "detected": was.detected} if was else {}
    back = visit.url("/case", id=own.number)
    return signed_form(
        visit, f"Case {own.number}: {title.lower()}", about, fields, act, back, **typed
    )


def _take(visit: Visit) -> PageResponse:
    cases = [case for case in casebook_of(visit).cases.values() if case.allows("take")]
    choices = {str(case.number): f"Case {case.number}: {', '.join(case.patrons)}" for case in cases}
    hint = "Leave this empty to give the alert a case of its own."
    fields = [Field("into", "choice", hint=hint, choices=choices, title="Add it to")] * bool(cases)

    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        with refusing_if_shut():
            into = int(values["into"]) if "into" in values else None
            return _done(visit, _work(visit, session).take(visit.asked("alert"), into))

    about = "The case keeps the alert's evidence as it is now, with your name and the time."
    return signed_form(visit, "Take an alert up", about, fields, act, "/compliance#alerts")


def _open(visit: Visit) -> PageResponse:
    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        with refusing_if_shut():
            days = ReportQuery(since=values.get("since"), until=values.get("until")).period()
            return _done(visit, _work(visit, session).open(values["patron"], days, values["text"]))

    about = "For what no alert has raised, such as a dealer's word."
    return signed_form(visit, "Open a case", about, _OPENING, act, "/cases")


def _work(visit: Visit, session: Session) -> Casework:
    return Casework(session, vault_of(visit, session.sender))


def _done(visit: Visit, own: Case) -> PageResponse:
    return _settled(redirect(visit.url("/case", id=own.number, done=visit.request.form_id)))


def _settled(response: PageResponse) -> PageResponse:
    """The database keeps this for a while, so it is the same for every case and every step."""
    response.done = "/cases", "Signed and sealed."
    return response
