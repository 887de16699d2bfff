"""Every route, with no session and with each role."""

import re

import pytest

from cli.server.workbench.screens import SCREENS
from ledger.acts import ACTS
from projections.reports import REPORTS
from tests.support.browsing import Page, Visitor
from tests.support.office import ON_DAY, addresses
from tests.support.people import PASSWORD, ROLES

# Those that take a form, and who may send each.
POSTS = {
    "/acts/buy_in": "clerk",
    "/acts/close_day": "auditor",
    "/acts/set_thresholds": "compliance",
    "/import": "clerk",
    "/month": "viewer clerk auditor compliance surveillance",
    "/month/post": "auditor",
    "/month/chart": "auditor",
    "/tables": "auditor",
    "/compliance/batch": "compliance",
    "/compliance/answer": "compliance",
    "/compliance/find": "compliance",
    "/case/close?id=1": "compliance",
    "/case/note?id=1": "compliance",
    "/identity/erase?patron=P1": "compliance",
    "/evidence/verify": "auditor compliance surveillance admin",
    "/users/add": "admin",
    "/tokens/create": "admin",
}
CERTIFICATE = f"/certificate?{ON_DAY}"
# Snake case, a command's option, a quoted name, a time with a T, and what Python prints.
PROGRAMMERS_WORDS = r"\b[a-z]+_[a-z_]+\b| --[a-z]|`|\dT\d\d:|Decimal|[{}]|: None\b|\w\.\w+\.1\b"


def test_the_walk_covers_every_route(office):
    paths = [address.partition("?")[0] for address in (*addresses(office.at), *POSTS, CERTIFICATE)]
    patterns = {re.sub("{.*}", "[^/]+", path) for path in SCREENS}
    left = {one for one in patterns if not any(re.fullmatch(one, path) for path in paths)}
    assert left == {"/sign-in", "/enrol", "/sign-out", "/not-found"}


@pytest.mark.parametrize("cookie", [None, "made-up"])
def test_without_a_session_only_the_sign_in_page_and_its_assets_open(office, cookie):
    nobody, position = Visitor(office), office.ledger.position
    page = nobody.get("/sign-in")
    assets = [own.get("href") or own["src"] for tag, own in page.tags if tag in ("link", "script")]
    assert [nobody.get(one, follow=False).status for one in assets] == [200] * 3
    [name], form = nobody.http.cookies, dict(page.form()[1])
    nobody.http.cookies = {name: cookie} if cookie else {}
    answers = [nobody.http.get(address) for address in (*addresses(office.at), "/nowhere")]
    answers += [nobody.http.post(address, data=form) for address in (*POSTS, "/sign-out")]
    led_to = {(a.status_code, a.headers["location"].partition("?")[0], a.content) for a in answers}
    assert led_to == {(303, "/sign-in", b"")}
    assert office.ledger.position == position


@pytest.mark.parametrize("role", ROLES)
def test_a_role_opens_what_it_may_and_nothing_else(office, role):
    user, position = Visitor(office, role), office.ledger.position
    for address, roles in addresses(office.at).items():
        page = user.get(address)
        assert page.status in ((200,) if role in roles.split() else (403, 404)), address
        assert not re.search(PROGRAMMERS_WORDS, page.text), address
        if role != "compliance" and not (role == "auditor" and "/approvals" in address):
            assert not re.search("SECRET|7,?777", page.response.text), address
    refused = "needs the role" if role == "admin" else "has not been signed off"
    assert refused in user.get(CERTIFICATE).text
    form = {"csrf": dict(user.get("/password").form()[1])["csrf"], "password": PASSWORD}
    for address, roles in POSTS.items():
        page = Page(user.http.post(address, data=form | {"checkpoint": "none"}))
        assert page.status == (422 if role in roles.split() else 403), address
    for step in ("approve", "reject") if role != "auditor" else ():
        decided = user.http.post(f"/approvals/{office.at.proposal}", data=form | {"step": step})
        assert decided.status_code in (403, 404)
    assert office.ledger.position == position


@pytest.mark.parametrize(
    "address",
    [
        "/search?q=SECRET",
        "/search?q=sec",
        "/search?q=deposit",
        "/search?q={deposit}",
        "/search?q={secret}",
        f"/patron?id=SECRET&{ON_DAY}",
        "/reports/trail?period=all&patron=SECRET&format=json",
    ],
)
def test_only_compliance_finds_the_cash_of_the_cage(office, address):
    def finds(user):
        page = Visitor(office, user).get(address.format_map(vars(office.at)))
        return bool(re.search(r"7,?777\.77|Last seen|signed:|proposed:", page.response.text))

    assert [finds(user) for user in ("compliance", "auditor")] == [True, False]


def test_every_form_and_report_opens_in_plain_words(office):
    user = Visitor(office, "all")
    forms = [kind.address() for kind in ACTS.values() if not kind.act.page]
    names = *REPORTS, "replay", "trail"
    periods = "month=2026-01&columns=all", "month=2025-01"
    reports = [f"/reports/{name}?{period}" for name in names for period in periods]
    records = [f"/records/{position}" for position in range(1, office.ledger.position + 1)]
    for address in (*forms, *reports, *records):
        page = user.get(address)
        assert page.status == 200, address
        assert not re.search(PROGRAMMERS_WORDS, page.text), address


def test_a_program_still_gets_json_for_a_route_that_is_not_there(office):
    assert (
        office.get("/v1/nowhere").json()["code"] == office.get("/no").json()["code"] == "not-found"
    )


def test_a_record_says_who_may_open_it_unless_its_existence_is_confidential(office):
    viewer, events = Visitor(office, "viewer"), list(office.ledger.events())
    cash = viewer.get(f"/records/{office.at.deposit}")
    assert cash.status == 403
    assert "This record needs the role compliance" in cash.text
    sealed = next(event.position for event in events if event.type.startswith("case."))
    unseen, absent = (viewer.get(f"/records/{at}") for at in (sealed, 99999))
    assert unseen.status == absent.status == 404
    assert unseen.text.replace(f" {sealed} ", " 99999 ") == absent.text
