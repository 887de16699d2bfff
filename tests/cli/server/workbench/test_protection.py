"""Leads on the screen, with their evidence drawn."""

import re
from random import Random

import pytest

from cli.simulator.cheats import with_slug
from tests.support.browsing import Visitor
from tests.support.shoes import play, shuffled, winner

DAY = "2026-04-01"
SLUG = shuffled(1)[20:32]


@pytest.fixture(scope="module")
def user(office):
    def bets(_, hands, __):
        return [("<i>P9", winner(hands), 100)] * (winner(hands) != "tie")

    play(office.ledger, "G1", [shuffled(1)], DAY, most=30)
    play(
        office.ledger, "G2", [with_slug(shuffled(2), SLUG[::-1], 9, Random(1))], DAY, bets, most=30
    )
    return Visitor(office, "all")


def test_two_shoes_are_drawn_with_their_matching_cards_numbered(user):
    page = user.get(f"/protection?day={DAY}&code=repeated-run")
    marked = re.findall(r"<mark[^>]*>([^<]+)<small>(\d+)", page.response.text)
    faces = [card[0].replace("T", "10") + "♠♥♦♣"["SHDC".index(card[1])] for card in SLUG]
    earlier = list(zip(faces, map(str, range(12, 0, -1)), strict=True))

    assert marked == earlier[::-1] + earlier
    first_round = next(link for link in page.links if link.startswith("/rounds/"))
    assert any("evidence-file" in link for link in user.get(first_round).links)


def test_a_win_is_drawn_above_its_band_of_luck(user):
    report = user.get(f"/reports/protection?day={DAY}&code=improbable-win")
    page = user.get(next(link for link in report.links if "/protection?id=" in link))
    band, line = (
        [float(point.split(",")[1]) for point in points.split()]
        for points in re.findall(r'<poly\w+ points="([^"]+)"', page.response.text)
    )

    # In a drawing, up is less.
    assert line[-1] < min(band) < line[0] < max(band)
    assert "patron <i>P9 won" in page.text and "Repeated run " + DAY not in page.text


def test_a_day_with_no_lead_says_what_was_tested(user):
    assert "Rounds tested: 4." in user.get("/protection?day=2026-01-05").text
    assert "nothing was examined" in user.get("/protection?day=2026-04-02").text
