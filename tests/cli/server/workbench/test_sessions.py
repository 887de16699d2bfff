"""Signing in, the session's end, and the guards on a browser's requests."""

import ssl
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from freezegun import freeze_time

from ledger import Session, Users
from ledger.admin.sessions import BrowserSessions
from ledger.admin.tokens import digest
from ledger.values.days import instant, now, simulated_time
from tests.support.browsing import Page, Visitor
from tests.support.people import PASSWORD, Staff
from tests.support.tls import self_signed


def is_in(visitor):
    return visitor.get("/evidence", follow=False).status == 200


def test_a_session_ends_when_idle_or_after_twelve_hours(stored, passwords):
    Staff(stored)
    sessions = BrowserSessions(stored, timedelta(minutes=30))
    with freeze_time() as clock:
        busy, idle, watching = (sessions.start("viewer", stored.position) for _ in range(3))
        clock.tick(timedelta(minutes=20))
        assert sessions.user(busy) and sessions.user(watching, is_activity=False)
        clock.tick(timedelta(minutes=20))
        assert [bool(sessions.user(one)) for one in (busy, idle, watching)] == [True, False, False]
        lasted = 40
        while sessions.user(busy):
            clock.tick(timedelta(minutes=20))
            lasted += 20
        assert lasted == 12 * 60
    assert busy not in str(stored.database.query("SELECT * FROM sessions"))


def test_a_session_does_not_outlast_a_disabling_or_a_new_password(stored, passwords):
    staff, sessions = Staff(stored), BrowserSessions(stored, timedelta(minutes=30))
    secrets = {id: sessions.start(id, stored.position) for id in ("viewer", "clerk", "auditor")}
    staff.holder.disable("viewer")
    staff.holder.enable("viewer")
    staff.holder.set_password("clerk", "another password")
    staff.holder.set_roles("auditor", ["viewer"])
    users = [sessions.user(secret) for secret in secrets.values()]
    assert [user and user.roles for user in users] == [None, None, {"viewer"}]


def test_servers_share_sessions_and_their_end(open_office, new_db, serve):
    with open_office(new_db("postgres")) as one:
        other = serve(one.db, one.key, PAGE_NICENESS=0)
        for end in (
            lambda user: user.send(user.get("/password"), 0),
            lambda _: Users(Session.sign_in(one.ledger, "admin", PASSWORD)).disable("viewer"),
        ):
            here, there = Visitor(one, "viewer"), Visitor(other)
            there.http.cookies = dict(here.http.cookies)
            assert is_in(there)
            end(here)
            assert not is_in(there)


def test_only_a_click_keeps_a_session_alive_and_an_ended_one_keeps_what_was_typed(office):
    user, db = Visitor(office, "clerk"), office.ledger.database
    key = digest(*user.http.cookies.values()).hex()

    def end_at(at):
        db.query("UPDATE sessions SET ends_at = ? WHERE hash = ?", at, key)

    def end():
        return db.query("SELECT ends_at FROM sessions WHERE hash = ?", key)[0][0]

    end_at(soon := instant(datetime.now(UTC) + timedelta(minutes=10)))
    assert user.get("/?refresh=1").status == 200 and end() == soon
    form = user.get("/acts/buy_in")
    assert end() > soon
    end_at(now())
    asked = user.send(form, table="B1", amount="1,234")
    again = user.send(asked, user="clerk", password=PASSWORD)
    assert "Sign in" in asked.text and dict(again.form()[1])["amount"] == "1,234"


def test_changing_a_password_keeps_this_session_and_ends_the_others(office):
    here, elsewhere = Visitor(office, "auditor"), Visitor(office, "auditor")
    form, new = here.get("/password"), "a newer password"
    differing = here.send(form, password=PASSWORD, new_password=new, again_password="other")
    assert differing.marked == ["again_password"] and new not in differing.response.text
    assert (
        "is changed"
        in here.send(form, password=PASSWORD, new_password=new, again_password=new).text
    )
    assert (is_in(here), is_in(elsewhere)) == (True, False)


def test_an_expired_password_is_renewed_before_any_session_starts(open_office):
    with ExitStack() as stack:
        with simulated_time("2026-01-08T00:00:00.000000Z"):
            server = stack.enter_context(open_office())
        user = Visitor(server)
        asked = user.send(user.get("/sign-in"), user="viewer", password=PASSWORD)
        assert "has expired" in asked.text and not is_in(user)
        new = dict.fromkeys(("new_password", "again_password"), "a newer password")
        user.send(asked, password=PASSWORD, **new)
        assert is_in(user)


@pytest.mark.parametrize("next", ["//example.invalid", "/\\example.invalid", "https://x", "/\t/x"])
def test_signing_in_gives_a_new_cookie_and_leads_nowhere_else(office, next):
    user = Visitor(office)
    page = Page(user.http.get("/sign-in", params={"next": next}))
    before = dict(user.http.cookies)
    answer = user.send(page, follow=False, user="viewer", password=PASSWORD).response
    assert answer.headers["location"] == "/todo" and dict(user.http.cookies) != before
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))


def test_a_form_from_anywhere_else_is_refused(office):
    user, other = Visitor(office, "viewer"), Visitor(office, "viewer")
    own, foreign = (dict(one.get("/password").form(0)[1]) for one in (user, other))
    for form, site in (
        ({}, "none"),
        (foreign, "none"),
        ({"csrf": "é"}, "none"),
        (own, "same-site"),
    ):
        answer = user.http.post("/sign-out", data=form, headers={"sec-fetch-site": site})
        assert answer.status_code == 403
    credentials = {"user": "viewer", "password": PASSWORD}
    assert Visitor(office).http.post("/sign-in", data=credentials).status_code == 403
    assert is_in(user)


def test_a_page_may_not_be_kept_framed_or_given_inline_script(office):
    user = Visitor(office, "viewer")
    for address in ("/sign-in", "/", "/nowhere", "/reports/drop?format=html"):
        headers = user.get(address).response.headers
        policy = headers["content-security-policy"]
        assert headers["cache-control"] == "no-store" and "unsafe" not in policy
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert office.get("/v1/checkpoint").status_code == 401
    assert user.http.get("/v1/checkpoint").status_code == 401


def test_under_tls_the_cookie_is_secure_and_the_limits_hold(office, serve, tmp_path):
    cert, key = self_signed(tmp_path)
    options = "--tls-cert", cert, "--tls-key", key
    limits = {"UPLOAD_BYTES": 1000, "PAGE_NICENESS": 0}
    server = serve(office.db, office.key, *options, **limits)
    user, trust = Visitor(server), ssl.create_default_context(cafile=cert)
    user.http = httpx.Client(base_url=server.url, verify=trust, trust_env=False, timeout=90)
    page = user.get("/sign-in")
    cookie = page.response.headers["set-cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie
    for _ in range(3):
        user.send(user.get("/sign-in"), user="clerk", password=PASSWORD)
    upload = user.get("/import")
    for size in (1001, 400_000):
        assert user.send(upload, files={"file": ("big.csv", b"x" * size)}).status == 413
    assert user.send(user.get("/acts/buy_in"), patron="x" * 300_000).status == 413
    assert PASSWORD not in str(server.log())
