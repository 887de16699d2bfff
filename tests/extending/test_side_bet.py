"""A release that adds a side bet: 7 to 2 on a natural win for Player."""

import pytest

from tests.support.records import DAY, PLAYER_WINS, Script

WAGERS = "ledger/baccarat/wagers.py"


@pytest.fixture
def later(later):
    later.insert_after(WAGERS, "Wager = Literal[\n", '    "natural",\n')
    later.insert_after(
        WAGERS,
        '"tie": (("tie", str(tie_pays)),),\n',
        '        "natural": (("player natural", "7/2"),),\n',
    )
    return later


def test_an_old_opener_sent_again_is_still_a_duplicate(later, enter):
    enter.open(rules={"tie_pays": 9})
    later.insert_after(WAGERS, "    pays: Mapping[str, PayTable]\n", "    most_seats: int = 14\n")
    done = later.json("import", "-", input=enter.jsonl())
    assert (done["accepted"], done["duplicates"]) == (0, 2)
    enter.sent[0]["rules"] = {"tie_pays": 8}
    assert "id-reused" in later.run("import", "-", input=enter.jsonl(), status=1).stderr
    later.run("verify")


def test_a_table_that_is_already_open_refuses_the_bet_until_it_is_opened_again(later, enter):
    enter.open()
    send = Script(None, start=f"{DAY}T11:00")
    send("bet", source="new", round=1, on="natural", amount=10)
    refused = later.run("import", "-", input=send.jsonl(), status=1).stderr
    assert "-:1: bad-record: table B1 was opened before the ledger knew the wager" in refused

    send.sent.clear()
    send("bet", round=1, on="player", amount=10)
    send.deal(1, PLAYER_WINS)
    send("close_table", amount=990)
    send("open_table", amount=990)
    send("bet", round=2, on="natural", amount=10)
    send.deal(2, PLAYER_WINS)
    later.run("import", "-", "--source", "new", input=send.jsonl())
    assert [bet["net"] for (bets,) in later.rows("bets", "replay") for bet in bets] == [
        "10.00",
        "35.00",
    ]
    assert later.rows("handle actual_win", "report", "play") == [("20.00", "-45.00")]
    later.run("verify")


def test_a_hand_history_goes_on_in_the_same_shoe_and_no_round_is_doubled(later, pitledger):
    def history(*rows):
        return "id,table,shoe,round,player,banker,on,amount\n" + "".join(
            f"{id},B1,1,{round},9H KD,{round}C 3S,{on},10\n" for id, round, on in rows
        )

    old = [(1, 2, "banker")]
    pitledger("import", "-", input=history(*old))
    refused = later.run("import", "-", input=history(*old, (2, 2, "natural")), status=1).stderr
    assert "-:3: bad-record: round 2 was imported before the ledger knew the wager" in refused

    later.run("import", "-", input=history(*old, (3, 2, "tie"), (4, 3, "tie"), (5, 3, "natural")))
    rounds = later.rows("stream bets", "replay")
    assert len({stream for stream, _ in rounds}) == 1
    nets = [[bet["net"] for bet in bets] for _, bets in rounds]
    assert nets == [["-10.00", "-10.00"], ["-10.00", "35.00"]]
    later.run("verify")
