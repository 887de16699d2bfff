"""A form that is cut off at any of its commits, and then sent again, acts once and says so."""

from contextlib import contextmanager, suppress
from unittest.mock import patch

import pytest

from cli.server.workbench.dispatch import answer
from cli.server.workbench.forms import Typed
from cli.server.workbench.messages import PageRequest, Settings
from ledger import Ledger, Unavailable
from ledger.admin.sessions import BrowserSessions
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, Staff

# Each form's screen, address and fields. Each adds one event.
FORMS = [
    ("/users/{action}", "/users/add", {"user": "new", "roles": "viewer"}),
    ("/tokens/create", "/tokens/create", {"name": "cage", "scopes": "feed"}),
]


@pytest.fixture
def request_for(stored, passwords, monkeypatch):
    monkeypatch.setattr("cli.server.workbench.sent_forms._WAIT_SECONDS", 0)
    Staff(stored).dual_control()
    secret = BrowserSessions(stored, Settings().idle).start("admin", stored.position)

    def make(screen, path, fields, once):
        form = Typed(fields | {"once": once, "password": PASSWORD})
        parts = {"action": "add"}
        return PageRequest(screen, "POST", path, parts, Typed(), form, {}, secret, Settings())

    return make


@contextmanager
def cut_off(db, commit, how):
    """The commit of this number is `refused`, or made and `unanswered`, or the `last` word."""
    query, seen = db.query, []

    def failing(sql, *parameters):
        if how == "last" and len(seen) >= commit and sql != "ROLLBACK":
            raise Unavailable("gone")
        if sql == "COMMIT":
            seen.append(sql)
            if len(seen) == commit:
                if how != "refused":
                    query(sql)
                raise Unavailable("cut off")
        return query(sql, *parameters)

    with patch.object(db, "query", failing), suppress(Unavailable):
        yield seen


@pytest.mark.parametrize("how", ["unanswered", "refused", "last"])
def test_a_form_that_is_cut_off_acts_once(stored, request_for, how):
    for form in FORMS:
        with cut_off(stored.database, 99, how) as commits:
            answer(stored, request_for(*form, "whole"))
        assert len(commits) >= 3
        for commit in range(1, len(commits) + 1):
            request, before = request_for(*form, str(commit)), stored.position
            with cut_off(stored.database, commit, how):
                answer(stored, request)
            assert answer(stored, request).status in (200, 303)
            assert stored.position == before + 1


def test_of_two_sendings_that_overlap_only_one_acts(stored, db, key, request_for):
    form = FORMS[0]
    request, before = request_for(*form, "1"), stored.position
    appending, answers = stored.writer.appending, []

    def overtaken():
        if not answers:
            with Ledger.open(db, key) as other:
                answers.append(answer(other, request))
        return appending()

    with patch.object(stored.writer, "appending", overtaken):
        second = answer(stored, request)
    assert second.status == 303 and b"one-time code" in answers[0].body
    assert stored.position == before + 1


def test_a_sign_in_that_the_ledger_did_not_answer_is_no_failure(tmp_path, key, passwords, serve):
    db, away = tmp_path / "ledger.db", tmp_path / "away"
    with Ledger.create(db, key, timezone="UTC") as ledger:
        Staff(ledger)
    user = Visitor(serve(db, key, PAGE_NICENESS=0))
    page = user.get("/sign-in")

    def sign_in():
        return user.send(page, follow=False, user="clerk", password=PASSWORD).status

    db.rename(away)
    assert {sign_in() for _ in range(6)} == {503}
    away.rename(db)
    assert sign_in() == 303
