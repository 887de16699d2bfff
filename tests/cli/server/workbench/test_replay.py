"""Finding a round by its cards or its time, and seeing a misdraw."""

from pathlib import Path

import pytest

from cli.actions.import_files import import_files
from cli.readers import Options
from tests.support.browsing import Visitor
from tests.support.people import make_token
from tests.support.records import rows
from tests.support.server import ROOT


@pytest.fixture(scope="module")
def user(office, tmp_path_factory):
    history = tmp_path_factory.mktemp("files") / "H.csv"
    history.write_text("player,banker\n6D 6C,5C 5S\n")
    files = [str(Path(ROOT, "tests/cases/misdraw.csv")), str(history)]
    list(import_files(office.ledger, files, Options(), sender="test", quarantine=True))
    return Visitor(office, "all")


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("day=2026-03-14&table=B3&at=02:14", "Rule broken: Banker has 4 and Player's third card"),
        ("day=2026-03-14&from=02:11&to=02:14:45", "Misdraw, not play"),
        ("day=2026-01-05&from=2026-03-15 02:11&to=02:14:45", "Misdraw, not play"),
        ("day=2026-03-14", "Misdraws, which are not play"),
        ("cards=9d, 5h", "The run starts here, at card 5 of the misdraw (9D)"),
        ("cards=9d 9d 9d", "give no rows for cards"),
    ],
)
def test_the_form_finds_a_round(user, asked, words):
    assert words in user.get(f"/replay?{asked}").text


@pytest.mark.parametrize(("asked", "field"), [("cards=8S+QX", "cards"), ("from=2:00", "from")])
def test_a_mistake_marks_its_field(user, asked, field):
    assert user.get(f"/replay?period=all&{asked}").marked == [field]


def test_a_misdraw_with_no_shoe_has_a_screen(user, office):
    [(position,)] = rows(office.ledger, "replay", "position", table="H")
    assert f"/rounds/{position}" in user.get("/replay?period=all&table=H").links
    assert "Player has 2, so Player draws, but that" in user.get(f"/rounds/{position}").text


def test_each_round_offers_its_evidence_file(user, office):
    for table in ("B3", "H"):
        for (position,) in rows(office.ledger, "replay", "position", table=table):
            [link] = [to for to in user.get(f"/rounds/{position}").links if "evidence-file" in to]
            assert user.get(link).status == 200


def test_the_route_takes_cards_and_times(user, office):
    token = make_token(office.ledger, "reader", ["read"])
    asked = {"cards": "4s kc", "from": "2026-03-15T02:11", "to": "02:20"}
    answer = office.get("/v1/replay", token, **asked).json()
    assert [(row["round"], bool(row["misdraws"])) for row in answer["rows"]] == [
        (2, True),
        (3, False),
    ]
