"""What the screens tell someone who is new to them."""

import re

import pytest

from ledger import Refusal, Session
from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY, ON_DAY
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
    assert re.findall(r"(\w+) \w+ Locked out", user.get("/users").text) == ["viewer"]


def test_game_protection_names_the_screen_that_lists_overpayments(user):
    assert "“Exceptions” lists each" in user.get(f"/protection?{ON_DAY}").text
