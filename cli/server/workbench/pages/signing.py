"""A form that is confirmed with the user's password, and what is said once it has acted."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from cli.server.workbench.act_forms import as_typed, boxes_of, desk_of
from cli.server.workbench.forms import PASSWORD
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.visit import Visit
from cli.server.workbench.wording import as_sentence
from ledger import Outcome
from ledger.acting import pipeline
from ledger.acting.pipeline import Prepared
from ledger.acts import ACTS
from ledger.acts.declaration import Declared, Page, Values
from ledger.admin.codes import CODE_DAYS
from ledger.messages import Message

PROPOSED = "Proposed. Nothing changes until a second person approves it."
_HAND_OVER = (
    "Give it to the user yourself, and to nobody else. With both halves they choose a password, "
    f"under “I have a one-time code” on the page for signing in, within {CODE_DAYS} days."
)


def act_at(visit: Visit) -> type[Declared]:
    """The act whose form has this page's address."""
    for kind in ACTS.values():
        if kind.address() == visit.request.path:
            return kind
    raise missing("form")


def procedure_form(
    visit: Visit,
    kind: type[Declared],
    back: str,
    then: Callable[[Outcome], PageResponse] | None = None,
    *,
    subject: str | None = None,
    guard: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> PageResponse:
    """The form of an act that has no preview, and so is confirmed on the same page.

    By default it leads `back`, with what the act says. `subject` is for the heading, if the address
    has only an id. Whatever may open the identities or the cases is done inside `guard`.
    """
    desk, page = desk_of(visit), kind.act.page or Page(kind.address())
    pipeline.act_named(desk, kind.act_name())
    known = {page.subject: visit.asked(page.parameter)} if page.subject else {}
    with guard():
        fields = [field for field in kind.asked(desk, known) if field.name not in known]
        initial, introduction = as_typed(kind.initial(desk, known)), kind.introduction(desk, known)
    form = visit.form([*boxes_of(fields), PASSWORD._replace(group="Confirm")], **initial)

    def prepare(typed: Values) -> Prepared:
        typed.pop("password", None)
        if page.sends_only_changes:
            changes = {k: v for k, v in typed.items() if v.split() != str(initial[k]).split()}
            typed = changes or typed
        prepared = pipeline.prepare(desk, typed | known | {"type": kind.act_name()}, is_typed=True)
        with guard():
            pipeline.check(desk, prepared)
        return prepared

    if visit.is_post:
        with form.marking():
            prepared = form.read_by(prepare)
            signer = desk_of(visit, visit.signer(form.typed["password"]))
            with guard():
                outcome = pipeline.perform(signer, prepared)
                return then(outcome) if then else after(visit, outcome, back, said(outcome))
    heading = Message(page.heading or kind.act.title, subject=subject or known.get(page.subject))
    context = {"title": str(heading), "about": kind.act.about, "introduction": introduction}
    return visit.page("signed_form", 200, form=form, back=back, **context)


def said(outcome: Outcome) -> str:
    return " ".join(map(as_sentence, (*outcome.said, *outcome.warnings)))


def after(visit: Visit, outcome: Outcome, address: str, notice: str) -> PageResponse:
    if outcome.proposal:
        address, notice = f"/approvals/{outcome.proposal}", PROPOSED
    if outcome.code:
        title = "Your half of the one-time code"
        return shown_once(visit, title, outcome.code, [notice, _HAND_OVER], address)
    return visit.done(address, notice)


def shown_once(
    visit: Visit, title: str, secret: str, notes: list[str], onward: str
) -> PageResponse:
    """If the form is sent again, it leads onward without the secret."""
    page = visit.page("secret", title=title, secret=secret, notes=notes, onward=onward)
    page.done = onward, f"{title} was shown once. If it is lost, start again."
    return page
