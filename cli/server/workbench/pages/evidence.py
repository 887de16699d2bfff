"""The checkpoint, and what `verify` has found."""

import projections
from cli.actions.verifications import keep_verdict, last_verifications
from cli.server.workbench.forms import Field, Form
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import Visit
from ledger import Unavailable
from ledger.aggregates.act import sender_of
from ledger.errors import BadRecord
from ledger.signing.notes import BadEvidence, Checkpoint, b64

_KEPT = Field(
    "checkpoint",
    "long",
    hint="Paste one that was saved earlier. Without one, a rollback would not show.",
    title="A checkpoint that was kept elsewhere",
)


def overview(visit: Visit) -> PageResponse:
    return _page(visit, visit.form([_KEPT]))


def _page(visit: Visit, form: Form) -> PageResponse:
    note = visit.ledger.checkpoint()
    _, size, root = Checkpoint.parse(note)
    verifications = last_verifications(visit.ledger, 10)
    return visit.page(
        "evidence",
        note=note,
        size=size,
        root=b64(root),
        verifications=verifications,
        form=form,
    )


def checkpoint(visit: Visit) -> PageResponse:
    note = visit.ledger.checkpoint()
    return visit.download(f"checkpoint-{Checkpoint.parse(note).size}.txt", note.encode())


def verify(visit: Visit) -> PageResponse:
    form = visit.form([_KEPT])
    with form.marking():
        notes = [f"{note}\n" for note in form.values().values()]
        try:
            list(map(Checkpoint.parse, notes))
        except BadEvidence as fault:
            advice = f"`checkpoint` cannot be read: {fault}; paste the whole of the saved file"
            raise BadRecord("bad-value", advice) from None
        verdict = projections.verify(visit.ledger, checkpoints=notes)
        if not keep_verdict(visit.ledger.database, verdict, sender_of(visit.user)):
            raise Unavailable(f"the verdict could not be kept: {verdict}")
        return visit.done("/evidence", "The verification has finished. Its result is below.")
    return _page(visit, form)
