"""The screens of chip sets and programmes, and their absence from a ledger that has none."""

import re

import pytest

from ledger import Session
from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY
from tests.support.people import PASSWORD, ROLES, Staff
from tests.support.records import DAY, PLAYER_WINS, Script, rows

OF_THE_VIP_ROOM = re.compile(r"(?i)rolling|rebate|programme|turnover|chip set|premium|segment")


@pytest.fixture
def user(house, passwords, serve, tmp_path):
    send = Script(house).open()
    send("bet", round=1, on="banker", amount=50, patron="P1")
    send.deal(1, PLAYER_WINS)
    send("close_table", amount=1050)
    send("count", day=DAY, amount=0)
    Staff(house).holder.add("all", ROLES, PASSWORD)
    db = tmp_path / "pitledger.db"
    return Visitor(serve(str(db), f"{db}.key", PAGE_NICENESS=0), "all")


def test_a_ledger_with_no_chip_set_shows_nothing_of_them(user):
    seen, waiting = set(), ["/", "/acts", "/reports", f"/day?day={DAY}", f"/replay?day={DAY}"]
    while waiting:
        address = waiting.pop()
        screen = re.sub(r"\d+|\?.*", "", address)
        if screen in seen or screen == "/acts/define_chip_set" or "format=" in address:
            continue
        seen.add(screen)
        page = user.get(address if "?" in address or "/acts" in address else f"{address}?day={DAY}")
        assert not OF_THE_VIP_ROOM.findall(page.text), address
        waiting += [link for link in page.links if link.startswith("/") and "blank" not in link]
    assert {"/win", "/reports/drop", "/acts/close_table", "/acts/fill", "/month"} <= seen


def test_a_programme_is_entered_in_forms_and_its_statement_printed(user, house):
    def enter(act, **typed):
        review = user.send(user.get(f"/acts/{act}"), **typed)
        assert "Check it, and sign" in review.text, review.text
        return user.sign(review)

    at = {"at": f"{NEXT_DAY} 12:00"}
    enter("define_chip_set", name="NN", kind="rolling")
    [(proposal,)] = rows(house, "approvals", "proposal")
    Session.sign_in(house, "auditor", PASSWORD).approve(proposal)
    enter("open_program", program="T1", patron="K1", basis="turnover", rate="1.1%", **at)
    enter("buy_rolling", program="T1", amount="9,000", tender="wire", **at)
    enter("open_table", table="B1", amount="1050", **at)
    enter("close_table", table="B1", amount="50", at=f"{NEXT_DAY} 13:00", **{"sets.NN": "9,000"})
    assert rows(house, "trays", "chip_set closer") == [("cash", "50.00"), ("NN", "9000.00")]
    page = user.get("/program?id=T1")
    assert "Turnover 9,000.00" in page.text and "Rebate so far 99.00" in page.text
    [statement] = [link for link in page.links if "format=html" in link]
    assert "99.00" in user.get(statement).response.text
    assert "/program?id=T1" in " ".join(user.get(f"/programs?day={NEXT_DAY}").links)


def test_each_part_of_the_change_and_each_hour_leads_to_its_rounds(user):
    page = user.get(f"/win?day={DAY}")
    assert "Change 50.00" in page.text and "Luck 49.47" in page.text
    [hour] = {link for link in page.links if "hour=10" in link}
    assert any(link.startswith(("/replay", "/reports/replay")) for link in user.get(hour).links)
    assert any("/reports/shoes" in link and "table=B1" in link for link in page.links)
