"""An unlawful deal is kept as evidence, shown in replay, and never counted as play."""

import json
from pathlib import Path

import pytest

import projections
from cli.actions.import_files import import_files
from cli.readers import Options
from ledger import Ledger
from tests.support.records import PLAYER_WINS, TIE, Script, rows
from tests.support.server import ROOT

CASE = Path(ROOT, "tests/cases/misdraw.csv")
STANDS = "Banker has 4 and Player's third card is worth 9, so Banker stands"
MISSING = "Player has 5, so Player draws, but that card is missing"


@pytest.fixture
def imports(ledger, tmp_path):
    def run(text, name="log.jsonl", **options):
        (file := tmp_path / name).write_text(text)
        list(import_files(ledger, [str(file)], Options(**options), sender="t", quarantine=True))
        return ledger.position

    return run


def misdraws(ledger, **options):
    return [
        (row["round"], " ".join(one["player"]), " ".join(one["banker"]), one["rule"])
        for row in rows(ledger, "replay", **options)
        for one in row["misdraws"]
    ]


@pytest.mark.parametrize("form", ["table", "json", "csv", "html"])
def test_every_format_shows_a_misdraw_as_not_play(pitledger, house, form):
    pitledger("import", "--quarantine", CASE)
    shown = pitledger("replay", "--table", "B3", "--at", "2026-03-15T02:14", "--format", form)
    assert "misdraw, not play" in shown.stdout.lower()
    assert "third card is worth 9, so Banker stands" in shown.stdout
    assert ("5♥" if form in ("table", "html") else "KC 4S 5H") in shown.stdout


def test_a_misdraw_settles_nothing_and_survives_a_bundle(pitledger, house):
    pitledger("import", "--quarantine", CASE)
    pitledger("export", "bundle")
    for command in (["restore", "bundle"], ["rebuild"], ["verify"]):
        pitledger("--db", "copy.db", *command)
    with Ledger.open("copy.db") as copy:
        assert misdraws(copy) == [(2, "4S AH 9D", "KC 4S 5H", STANDS)]
        assert rows(copy, "replay", "player winner road", round=2) == [([], None, "PP")]
        assert rows(copy, "play", "rounds bets handle") == [(2, 2, "10000.00")]
        [(message,)] = rows(copy, "exceptions", "message", code="misdeal")
        assert message.endswith(f"is a misdeal: {STANDS}")


@pytest.mark.parametrize(
    ("player", "banker", "winner", "rule"),
    [
        ("4S AH 9D", "KC 4D 5H", None, STANDS),
        ("4S AH", "KC 4D", None, MISSING),
        ("8S QH 2D", "KC 4D", None, "Player has a natural 8, so both stand"),
        (
            "8S QH",
            "KC 4D",
            "tie",
            "Player has 8 and Banker has 4, so the winner is player, not tie",
        ),
        ("9H QH", "KC 4D", None, "a shoe of 1 deck(s) would have given 2 of 9H, and holds 1"),
    ],
)
def test_a_misdraw_with_no_bets_takes_its_place_in_the_shoe(
    ledger, imports, player, banker, winner, rule
):
    send = Script(None).open(decks=1)
    send.deal(1, PLAYER_WINS)
    send("staff", dealer="D2")
    send.at("2026-01-05T11:00").deal(2, (player.split(), banker.split()), winner=winner)
    send("staff", dealer="D3")
    send.deal(3, (["7H", "JD"], ["3C", "4C"]))
    position = imports(send.jsonl())
    assert rows(ledger, "replay", "round winner") == [(1, "player"), (2, None), (3, "tie")]
    for options in (
        {"table": "B1", "at": "2026-01-05T11:00:00"},
        {"shoe": "1", "round": 2},
        {"day": "2026-01-05", "misdraws": True},
        {"dealer": "D2"},
    ):
        assert misdraws(ledger, **options) == [(2, player, banker, rule)]
    assert misdraws(ledger, day="2026-01-06") == misdraws(ledger, as_of=8) == []
    assert imports(send.jsonl()) == position


@pytest.mark.parametrize(
    ("cards", "winner", "player", "banker", "rule"),
    [
        ("P:4S B:KC P:AH B:4D P:9D B:5H", None, "4S AH 9D", "KC 4D 5H", STANDS),
        ("P:4S B:KC P:AH B:4D", None, "4S AH", "KC 4D", MISSING),
        ("P:4S B:KC P:AH B:4D B:5H", None, "4S AH", "KC 4D 5H", "Player has 5, so Player draws"),
        ("P:4S P:AH B:KC B:4D", None, "4S AH", "KC 4D", "Banker's first card is due"),
    ],
)
def test_single_cards_make_one_misdraw(ledger, imports, cards, winner, player, banker, rule):
    send = Script(None).open()
    for hand, card in (word.split(":") for word in cards.split()):
        send("card", round=1, hand={"P": "player", "B": "banker"}[hand], card=card)
    send("bet", round=2, on="tie", amount=5)
    send.deal(2, TIE)
    position = imports(send.jsonl())
    [(round, *hands, broken)] = misdraws(ledger)
    assert (round, hands, broken.partition(";")[0]) == (1, [player, banker], rule)
    assert rows(ledger, "replay", "winner") == [(winner,), ("tie",)]
    assert rows(ledger, "replay", "round", cards=" ".join(w[2:] for w in cards.split())) == [(1,)]
    assert imports(send.jsonl()) == position and projections.verify(ledger).ok


def test_a_history_keeps_its_misdraws_in_order_and_raises_one_exception_for_each(ledger, imports):
    history = """table,shoe,round,player,banker,patron,bet,amount
H,A,1,4S AH 9D,KC 4S 5H,Quuxworthy,banker,5
H,A,1,4S AH 9D,KC 4S 5H,Zebulon,player,5
H,A,2,9H KD,2C 3S,P1,player,5
H,B,1,4S AH,KC 4D,Quuxworthy,tie,5
"""
    imports(history, "hands.csv")
    assert rows(ledger, "replay", "shoe round winner") == [
        ("A", 1, None),
        ("A", 2, "player"),
        ("B", 1, None),
    ]
    assert misdraws(ledger, shoe="A") == [(1, "4S AH 9D", "KC 4S 5H", STANDS)]
    assert misdraws(ledger, shoe="B", round=1) == [(1, "4S AH", "KC 4D", MISSING)]
    assert rows(ledger, "replay", "round", cards="9D 5H 9H 2C") == [(1,), (2,)]
    assert rows(ledger, "play", "rounds bets") == [(1, 1)]
    assert rows(ledger, "exceptions", "code") == [("misdeal",)] * 2
    assert "Zebulon" in json.dumps(rows(ledger, "trail", type="record.held"))


@pytest.mark.parametrize(
    ("header", "cards"),
    [
        ("cards", '"4S,KC,,4D,9D,"'),
        ("p1,p2,p3,b1,b2,b3", "4S,,9D,KC,4D,"),
        ("player,banker", '"4S,,9D",KC 4D'),
    ],
)
def test_a_history_row_with_an_empty_place_keeps_its_other_cards(ledger, imports, header, cards):
    history = f"time,round,{header}\n2026-01-05 11:00:00,7,{cards}\n"
    position = imports(history, "H.csv")
    assert misdraws(ledger, table="H", at="2026-01-05T11:00") == [
        (7, "4S 9D", "KC 4D", "a hand has an empty place before a later card")
    ]
    assert imports(history, "H.csv") == position


def test_a_mended_row_is_play_and_its_misdraw_stays_beside_it(ledger, imports):
    for winner in ("banker", "player"):
        imports(f"id,player,banker,winner\n1,9H KD,2C 3S,{winner}\n", "H.csv")
    [row] = rows(ledger, "replay")
    assert (row["winner"], row["misdraws"][0]["stated_winner"]) == ("player", "banker")


def test_a_search_says_that_an_unreadable_line_may_have_had_cards(ledger, imports):
    send = Script(None).open()
    send.deal(1, (["9H", "??"], ["2C", "3S"]))
    imports(send.jsonl())
    assert misdraws(ledger) == []
    assert (
        "1 quarantined record(s) left only" in projections.replay(ledger, misdraws=True).notes[-1]
    )
