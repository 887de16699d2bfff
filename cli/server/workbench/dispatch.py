"""Answers a request for a page, in a worker process: the session, the role, then the screen."""

import re
from dataclasses import replace

from cli.server.problems import HttpProblem
from cli.server.workbench.messages import PageRequest, PageResponse, redirect, to_sign_in
from cli.server.workbench.pages import errors, sign_in
from cli.server.workbench.screens import SCREENS
from cli.server.workbench.sent_forms import SentBefore, SentForm
from cli.server.workbench.visit import Visit
from ledger import Ledger, Refusal
from ledger.policy import Permission, require_any


def answer(ledger: Ledger, request: PageRequest) -> PageResponse:
    visit, screen = Visit(ledger, request, SCREENS), SCREENS[request.screen]
    if screen.permissions:
        # A page that refreshes itself must not keep an unattended session alive.
        visit.account = visit.sessions.user(request.secret, is_activity=not visit.asked("refresh"))
        if not visit.account:
            is_form = visit.is_post and "GET" in screen.methods and not screen.takes_large_files
            return _after_signing_in(visit) if is_form else to_sign_in(request)
    try:
        if screen.permissions:
            require_any(screen.permissions, visit.roles, "this page")
        visit.refuse_repeated_parameters()
        if re.fullmatch("[0-9a-f]{32}", done := visit.asked("done")):
            _, visit.notice = SentForm(ledger.database, visit.user, done).outcome() or ("", "")
        if request.form and not visit.is_post:
            visit.notice = (
                "You are signed in again. This is what you typed; nothing is recorded yet."
            )
        acts = visit.account and request.form.get("once")
        response = _once(visit) if acts else screen.show(visit)
    except (Refusal, HttpProblem) as error:
        response = errors.refused(visit, error)
    if response.done and not (response.body or response.headers):
        response = _onward(response.done, request.form_id)
    response.user = response.user or visit.user or None
    response.is_for_compliance = visit.may(Permission.READ_CASH)
    return response


def _onward(done: tuple[str, str], form_id: str) -> PageResponse:
    address, _ = done
    return redirect(f"{address}{'&' if '?' in address else '?'}done={form_id}")


def _after_signing_in(visit: Visit) -> PageResponse:
    """The page for signing in stands in for a form that came too late, and then gives it back
    to whoever typed it.

    What was typed stays in the browser: it is in no address, and is not stored.
    """
    typed = sign_in.interrupted_form(visit)
    if typed.keys() <= {"typist", "sent_as"}:
        return to_sign_in(visit.request)
    response = sign_in.sign_in(visit, typed)
    if not response.secret or typed.get("typist", response.user) != response.user:
        return response
    form_id = typed.get("sent_as", "")
    if done := SentForm(visit.ledger.database, response.user or "", form_id).outcome():
        # It had acted before the session ended, and only its answer was lost.
        return replace(_onward(done, form_id), secret=response.secret, user=response.user)
    again = replace(visit.request, method="GET", form=typed, secret=response.secret)
    return replace(answer(visit.ledger, again), secret=response.secret)


def _once(visit: Visit) -> PageResponse:
    db, screen = visit.ledger.database, SCREENS[visit.request.screen]
    sent = SentForm(db, visit.user, visit.request.form_id)
    if done := sent.earlier():
        return PageResponse(done=done)
    # A file takes many commits. Sent again, it is finished, and its records are not doubled.
    if not screen.takes_large_files:
        visit.before_acting = sent.keep_with_next_commit
        if "password" not in visit.request.form:
            visit.before_acting()
    try:
        response = screen.show(visit)
    except SentBefore:
        return PageResponse(done=sent.earlier())
    finally:
        db.before_commit = None
    if response.done:
        sent.settle(response.done)
    elif not sent.has_acted and (done := sent.earlier()):
        # It was refused because another sending had just acted.
        return PageResponse(done=done)
    return response
