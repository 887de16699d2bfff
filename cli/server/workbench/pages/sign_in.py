"""Signing in and out, enrolling with a one-time code, and changing one's own password."""

import re
from functools import partial
from urllib.parse import parse_qsl, urlencode

from cli.server.workbench.forms import NEW_PASSWORD, Field, Form, Typed
from cli.server.workbench.messages import PageResponse, redirect
from cli.server.workbench.visit import Visit
from cli.server.workbench.wording import as_sentence
from ledger import Actor, Refusal, Session, Users
from ledger.admin.credentials import current_access

_CREDENTIALS = Field("user", required=True), Field("password", "password", True)
_ENROLMENT = (
    Field("user", required=True),
    Field("first_half", required=True, hint="From the person who proposed it."),
    Field("second_half", required=True, hint="From the person who approved it."),
    *NEW_PASSWORD,
)
_EXPIRED = "Your password has expired. Give it once more, and choose a new one."
_INTERRUPTED = "Your session had ended. Sign in, and what you typed comes back."


def interrupted_form(visit: Visit) -> Typed:
    """What was typed in a form whose session had ended, but for passwords; and the form's id."""
    form = visit.request.form
    if "typed" in form:
        return Typed(parse_qsl(form["typed"], True))
    typed = [
        (name, value)
        for name, value in form.multi_items()
        if name not in ("csrf", "once", "step") and not name.endswith("password")
    ]
    return Typed([*typed, ("sent_as", visit.request.form_id)])


def sign_in(visit: Visit, interrupted: Typed | None = None) -> PageResponse:
    is_attempt = visit.is_post and (interrupted is None or "typed" in visit.request.form)
    is_renewal = is_attempt and "new_password" in visit.request.form
    fields, ledger = [*_CREDENTIALS, *NEW_PASSWORD * is_renewal], visit.ledger
    form = visit.form(fields) if is_attempt or interrupted is None else Form(fields, Typed())
    typed = None if interrupted is None else urlencode(interrupted.multi_items())
    page = partial(visit.page, "sign_in", typed=typed)
    if is_attempt:
        with form.marking():
            values, position = form.values(), ledger.position
            user, client = _user_named(visit, values["user"]), visit.request.client
            try:
                session = Session.sign_in(
                    ledger, user, values["password"], expired=is_renewal, address=client
                )
            except Refusal as refusal:
                if refusal.code == "too-many-attempts":
                    return page(429, form=form, note=as_sentence(refusal.text))
                if refusal.code != "password-expired":
                    raise
                form = visit.form([*_CREDENTIALS, *NEW_PASSWORD])
                return page(form=form, note=_EXPIRED)
            if is_renewal:
                renewed = Users(session).set_password(session.user, values["new_password"])
                position = renewed.position or 0
            return _start_session(visit, session.user, position)
    note = "" if interrupted is None else _INTERRUPTED
    if is_renewal:
        note = _EXPIRED
    if not current_access(ledger).users:
        note = "This ledger has no users yet. Whoever runs it adds the first, as the manual says."
    return page(form=form, note=note)


def enrol(visit: Visit) -> PageResponse:
    form = visit.form(_ENROLMENT)
    if visit.is_post:
        with form.marking():
            values = form.values()
            user = _user_named(visit, values["user"])
            code = values["first_half"] + values["second_half"]
            enrolled = Users(Actor(visit.ledger)).enrol(user, code, values["new_password"])
            return _start_session(visit, user, enrolled.position or 0)
    return visit.page("enrol", form=form)


def _user_named(visit: Visit, typed: str) -> str:
    """No two ids differ by case alone."""
    ids = {id.lower(): id for id in current_access(visit.ledger).users}
    return ids.get(typed.lower(), typed)


def _start_session(visit: Visit, user: str, position: int) -> PageResponse:
    visit.sessions.end(visit.request.secret)
    response = redirect(_local(visit.asked("next")))
    response.secret, response.user = visit.sessions.start(user, position), user
    return response


def _local(address: str) -> str:
    """Only an address on this server is followed."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/todo"


def sign_out(visit: Visit) -> PageResponse:
    visit.sessions.end(visit.request.secret)
    response = redirect("/sign-in")
    response.secret = ""
    return response


def change_password(visit: Visit) -> PageResponse:
    form = visit.form(
        [Field("password", "password", True, title="Present password"), *NEW_PASSWORD]
    )
    if visit.is_post:
        with form.marking():
            values = form.values()
            session = visit.signer(values["password"], expired=True)
            outcome = Users(session).set_password(visit.user, values["new_password"])
            visit.sessions.outlast(visit.request.secret, outcome.position or 0)
            return visit.done("/password", "Your password is changed.")
    about = "You are signed out everywhere else."
    return visit.page("signed_form", title="Change password", about=about, form=form, back="/")
