"""People see a misdeal, a held record and a silent table, and an auditor answers them."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY
from tests.support.people import PASSWORD
from tests.support.posting import LiveTable
from tests.support.records import PLAYER_WINS, rows


def follow(user, page, part):
    return user.get(next(link for link in page.links if part in link))


def carry_out(office, form, **typed):
    """One auditor proposes what a form holds, and another approves it."""
    auditor, second = Visitor(office, "auditor"), Visitor(office, "auditor2")
    review = auditor.send(auditor.get(form), **typed)
    assert review.status == 200, review.text
    auditor.sign(review)
    proposal = rows(office.ledger, "approvals", "proposal")[-1][0]
    second.send(second.get(f"/approvals/{proposal}"), step="approve", password=PASSWORD)
    return review


def found(office):
    codes = rows(office.ledger, "exceptions", "code", day=NEXT_DAY)
    return [code for (code,) in codes if code != "unclosed"]


@pytest.mark.parametrize(
    ("act", "left"), [("correct_round", ["mispay"]), ("void_round", ["mispay", "void-round"])]
)
def test_an_auditor_goes_from_the_floor_to_a_misdeal_and_answers_it(open_office, act, left):
    with open_office() as office:
        user = Visitor(office, "auditor")
        floor = user.get(f"/?day={NEXT_DAY}")
        assert "Misdeal" in floor.text
        round = follow(user, follow(user, floor, "/exceptions"), "/rounds/")
        assert "Player has 5, so Player draws" in round.text and "tardy is held" in round.text
        link = {
            name: next(link for link in round.links if f"/acts/{name}" in link)
            for name in ("payout", "dismiss", act)
        }
        carry_out(office, link["payout"], net="−5")
        assert rows(office.ledger, "drop", "play_win", day=NEXT_DAY) == [(None,)]
        carry_out(office, link["dismiss"], reason="sent twice")
        assert rows(office.ledger, "drop", "play_win", day=NEXT_DAY) == [("5.00",)]
        assert found(office) == ["misdeal"]
        typed = {"player": "4S AH 9D"} if act == "correct_round" else {}
        assert "Answers Misdeal" in carry_out(office, link[act], reason="on tape", **typed).text
        # The bet is on a tie, which the restated cards give. It was taken all the same.
        assert found(office) == left


def test_an_auditor_releases_a_held_bet_and_reports_a_gap(open_office):
    with open_office() as office:
        carry_out(office, f"/acts/release?of={office.at.held}", reason="it was on the felt")
        assert [bet["result"] for bet in rows(office.ledger, "replay")[-1]["bets"]] == [None] * 2
        carry_out(office, "/acts/gap", table="B1", at=f"{NEXT_DAY} 11:00", reason="reader off")
        assert found(office) == ["misdeal", "gap"]


def test_the_floor_names_the_open_tables_that_have_gone_silent(open_office):
    with open_office() as office:
        today = office.ledger.calendar.today()
        for name, minutes in (("QUIET", 40), ("BUSY", 2), ("SHUT", 40), ("PAPER", 40)):
            start = datetime.now(UTC) - timedelta(minutes=minutes)
            table = LiveTable(office.ledger, name, start.isoformat())
            table("open_table", id=f"{name}1", amount="1", day=today)
            if name != "PAPER":
                table("shuffle", id=f"{name}2", shoe="1", decks=8)
                table.deal(1, PLAYER_WINS, id=f"{name}3")
            if name == "SHUT":
                table("close_table", id=f"{name}4", amount="1")
        text = Visitor(office, "viewer").get("/").text
        assert "QUIET since" in text
        assert not any(f"{name} since" in text for name in ("BUSY", "SHUT", "PAPER"))
