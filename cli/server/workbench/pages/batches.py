"""Batches of CTRs: writing one, saving its file, marking it as sent, and FinCEN's answer."""

from base64 import b64encode
from collections.abc import Sequence

from cli.actions.acknowledge import acknowledge
from cli.actions.ctr_batch import NotReady, batch_query, plan_batch, write_batch
from cli.actions.ctr_readiness import BatchChoices, LeftOut
from cli.readers.fincen import NamedFile
from cli.server.shut_vault import refusing_if_shut
from cli.server.workbench import steps
from cli.server.workbench.act_forms import desk_of
from cli.server.workbench.forms import PASSWORD, Field
from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.pages.errors import as_position
from cli.server.workbench.pages.signing import act_at, procedure_form
from cli.server.workbench.pages.vaults import vault_of
from cli.server.workbench.visit import PERIOD, Visit
from ledger import Outcome
from ledger.acts.batches import SaveBatch
from ledger.errors import BadRecord
from ledger.messages import Text

_CHOICES = (
    Field("send_on", "day", hint="Today, if it is left empty."),
    Field("allow_unknown", "flag"),
    Field("allow_warnings", "flag", hint="For a value that is right as it stands."),
)
_FILES = (
    Field("answer", "file", title="FinCEN's acknowledgement"),
    Field(
        "batch",
        "file",
        title="The file that was sent",
        hint="Only for a test batch, or one that has no number. An answer finds any other.",
    ),
)
_KEPT = "That batch was written once. The ledger keeps its file, so you can save it again."


def write(visit: Visit) -> PageResponse:
    if not (visit.is_post or any(map(visit.asked, PERIOD))):
        # The oldest CTRs are the most urgent.
        return redirect(visit.here(period="all"))
    form, faults = visit.form([*_CHOICES, PASSWORD]), list[Text]()
    query = batch_query(visit.scope | {"patron": visit.asked("patron") or None})
    if visit.is_post:
        with form.marking(), refusing_if_shut():
            values = form.values()
            vault = vault_of(visit, visit.signer(values.pop("password")).sender)
            try:
                made = write_batch(vault, query, BatchChoices(**values))
            except NotReady as refusal:
                faults += refusal.reasons
            else:
                page = _with_file(visit, made.number, made.xml, made.notes, made.left_out, True)
                page.done = "/compliance", _KEPT
                return page
    with refusing_if_shut():
        plan = plan_batch(vault_of(visit), query, BatchChoices())
    return visit.page(
        "batch",
        422 if faults else 200,
        form=form,
        faults=faults,
        plan=plan,
        ready=visit.paged([filing.ctr for filing in plan.ready], key="ready"),
        left_out=visit.paged(plan.left_out, key="left"),
        steps_of=steps.of_left_out,
    )


def _with_file(
    visit: Visit,
    number: int | None,
    xml: bytes,
    notes: Sequence[Text],
    left_out: list[LeftOut],
    is_to_send: bool,
) -> PageResponse:
    """The file comes inside a page, so that what is said of it is not missed."""
    return visit.page(
        "batch_file",
        number=number,
        count=xml.count(b"<fc2:Activity "),
        file=b64encode(xml).decode(),
        notes=notes,
        left_out=left_out,
        is_to_send=is_to_send and number,
    )


def step(visit: Visit) -> PageResponse:
    kind, desk = act_at(visit), desk_of(visit)
    batch = desk.batchwork.find(as_position(visit.asked("id")))

    def with_file(outcome: Outcome) -> PageResponse:
        xml, notes = outcome.details["xml"].encode(), [*outcome.warnings, *outcome.said]
        page = _with_file(visit, batch.written.number, xml, notes, [], batch.is_to_send)
        page.done = "/compliance", "That copy was given once. You can save the batch again."
        return page

    then = with_file if kind is SaveBatch else None
    return procedure_form(visit, kind, "/compliance", then, guard=refusing_if_shut)


def answer(visit: Visit) -> PageResponse:
    form, done = visit.form([*_FILES, PASSWORD]), None
    if visit.is_post:
        with form.marking(), refusing_if_shut():
            session, uploads = visit.signer(form.values()["password"]), visit.request.uploads
            if "answer" not in uploads:
                raise BadRecord("missing-field", "choose FinCEN's file", field="answer")
            files = (NamedFile(*uploads[field.name]) for field in _FILES if field.name in uploads)
            done = acknowledge(desk_of(visit, session), *files)
    return visit.page("answer", form=form, done=done)
