"""What the screens tell someone who is new to them."""

import re

import pytest

from ledger import Actor, Refusal, Session, Users
from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY, ON_DAY
from tests.support.people import PASSWORD, Staff
from tests.support.records import rows


@pytest.fixture(scope="module")
def user(office):
    return Visitor(office, "all")


def test_dual_control_is_on_or_off(user):
    options = re.findall(
        r'<option value="(\w+)".*?>(.*?)<', user.get("/users/controls").response.text
    )
    assert options == [("on", "On"), ("off", "Off")]


def test_a_box_is_counted_in_notes_and_a_tray_in_chips(user):
    def offered(page):
        return [value for name, value in page.form()[1] if name == "chips.key" and value]

    page = user.get(f"/acts/count?table=B2&{ON_DAY}")
    assert offered(page) == ["1", "5", "10", "20", "50", "100"]
    assert "25" in offered(user.get("/acts/close_table"))
    review = user.send(page, amount="300", **{"chips.value": ["", "", "", "15"]})
    assert "Notes 15 × 20" in review.text


@pytest.mark.parametrize(("patron", "is_warned"), [("Ana Nunez", True), (" P1 ", False)])
def test_a_name_in_place_of_a_patrons_id_is_warned_of_before_signing(user, patron, is_warned):
    typed = {"table": "B1", "at": f"{NEXT_DAY} 12:00", "amount": "5", "patron": patron}
    review = user.send(user.get("/acts/buy_in"), **typed)
    assert "Sign and record" in review.text
    assert ("looks like a name" in review.text) == is_warned


def test_a_run_that_was_sought_in_one_day_can_be_sought_in_all(user, office):
    [(cards,)] = rows(office.ledger, "replay", "cards", table="B1", round="1")
    page = user.get(
        f"/replay?period=all&day={NEXT_DAY}&cards={cards[0]['card']}+{cards[1]['card']}"
    )
    assert f"Only {NEXT_DAY} was searched" in page.text and "The run starts" not in page.text
    wider = user.get(next(link for link in page.links if "cards=" in link))
    assert "The run starts" in wider.text and "was searched" not in wider.text


def test_the_administrator_sees_who_is_locked_out(user, office):
    for _ in range(5):
        assert "Locked out" not in user.get("/users").text
        with pytest.raises(Refusal, match="wrong"):
            Session.sign_in(office.ledger, "viewer", "a guess")
    assert re.findall(
        r"(\w+) \w+ Active Locked out at the command line", user.get("/users").text
    ) == ["viewer"]


def test_game_protection_names_the_screen_that_lists_overpayments(user):
    assert "“Exceptions” lists each" in user.get(f"/protection?{ON_DAY}").text


def test_a_lone_administrator_can_add_only_the_second(passwords, house, serve):
    users = Users(Actor(house))
    for id in ("admin", "auditor"):
        users.add(id, [id], PASSWORD)
    admin = Visitor(serve(house.database.address, None, PAGE_NICENESS=0), "admin")
    form, before = admin.get("/users/add"), house.position
    typed = dict.fromkeys(("password", "new_password", "again_password"), PASSWORD)
    for address in ("/tokens/create", "/users/controls", "/users/password?id=auditor"):
        sent = admin.http.post(address, data=dict(form.form()[1]) | typed | {"name": "x"})
        assert (admin.get(address).status, sent.status_code) == (403, 403)
    assert admin.get("/users/roles?id=admin").status == 403
    for roles in (["auditor"], ["admin", "auditor"]):
        assert admin.send(form, user="new", roles=roles, **typed).status == 422
    assert house.position == before
    assert "Dual control is on" in admin.send(form, user="new", roles="admin", **typed).text


def test_a_clerks_proposals_are_approved_together_or_not_at_all(passwords, house, enter, serve):
    staff = Staff(house).dual_control()
    enter("issue_marker", marker="M1", patron="P1", amount=100)
    payment = {"type": "cage", "kind": "marker_payment", "marker": "M1"}
    ids = [str(staff.clerk.submit(payment | {"amount": n}).proposal) for n in (30, 40, 50)]
    server = serve(house.database.address, None, PAGE_NICENESS=0)
    assert "together" not in Visitor(server, "clerk").get("/approvals").text
    auditor, before = Visitor(server, "auditor"), house.position
    too_much = auditor.send(auditor.get("/approvals"), proposals=ids, password=PASSWORD)
    assert "120.00 on a marker of 100.00" in too_much.text and house.position == before
    assert "2 approved" in auditor.send(too_much, proposals=ids[:2], password=PASSWORD).text
    assert rows(house, "receivables", "owed") == [("30.00",)]
