"""A form that is confirmed with the user's password, and what is said once it has acted."""

from collections.abc import Callable, Sequence
from typing import Any

from cli.server.workbench.forms import PASSWORD, Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import Visit
from ledger import Outcome, Session

PROPOSED = "Proposed. Nothing changes until a second person approves it."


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
        return visit.done(f"/approvals/{outcome.proposal}", PROPOSED)
    return visit.done(address, notice)
