"""A form that is confirmed with the user's password, and what is said once it has acted."""

from collections.abc import Callable, Sequence
from typing import Any

from cli.server.workbench.forms import PASSWORD, Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import Visit
from ledger import Outcome, Session
from ledger.admin.codes import CODE_DAYS

PROPOSED = "Proposed. Nothing changes until a second person approves it."
_HAND_OVER = (
    "Give it to the user yourself, and to nobody else. With both halves they choose a password, "
    f"under “I have a one-time code” on the page for signing in, within {CODE_DAYS} days."
)


def signed_form(
    visit: Visit,
    title: str,
    about: str,
    fields: Sequence[Field],
    act: Callable[[Session, dict[str, Any]], PageResponse],
    back: str,
    /,
    **initial: str | Sequence[str],
) -> PageResponse:
    form = visit.form([*fields, PASSWORD._replace(group="Confirm")], **initial)
    if visit.is_post:
        with form.marking():
            values = form.values()
            return act(visit.signer(values.pop("password")), values)
    return visit.page("signed_form", title=title, about=about, form=form, back=back)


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
