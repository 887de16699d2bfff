import pytest

from ledger import Refusal
from tests.support.records import DAY, SLIP, TIE, WHY, rows


@pytest.fixture
def night(send, ledger):
    send.at("2026-01-06T02:00").open()("staff", dealer="D1")
    send.at("2026-01-06T02:13:50")("bet", round=1, on="banker", amount=110, patron="P7", id="b")
    send.at("2026-01-06T02:14:10").deal(1, (["4S", "AH", "4D"], ["KC", "5S", "2H"]))
    send("staff", dealer="D2")
    send.at("2026-01-06T02:14:50").deal(2, TIE)
    send("shuffle", shoe="2", decks=8)
    send.at("2026-01-06T02:30").deal(1, TIE)
    send("issue_marker", id="m", marker="M", patron="P7", amount=9, by="S1")
    send("repay_marker", id="r", marker="M", amount=9, tender="cash")
    send("void", id="v", of="r", table=None, **WHY)
    send.at("2026-01-07T12:00")("fill", id="f", slip=1, amount="1.50", signed=SLIP, table="B2")
    return ledger


@pytest.mark.parametrize(
    ("options", "rounds"),
    [
        ({"shoe": "2"}, [("2", 1)]),
        ({"round": 1, "day": DAY}, [("1", 1), ("2", 1)]),
        ({"dealer": "D2"}, [("1", 2), ("2", 1)]),
        ({"patron": "P7"}, [("1", 1)]),
        ({"at": "2026-01-06T02:14:00"}, [("1", 1)]),
        ({"at": "2026-01-06T10:14Z"}, [("1", 1), ("1", 2)]),
        ({"at": "2:20", "day": DAY}, [("1", 2)]),
        ({"at": "2026-01-06T05:00"}, []),
        ({"table": "B2"}, []),
    ],
)
def test_replay_finds_rounds(night, options, rounds):
    assert rows(night, "replay", "shoe round", **options) == rounds


def test_replay_gives_the_rule_behind_each_card(night):
    [round] = rows(night, "replay", patron="P7")
    assert [dealt["rule"] for dealt in round["cards"][4:]] == [
        "Player has 5, so Player draws",
        "Banker has 5 and Player's third card is worth 4, so Banker draws",
    ]
    assert (round["dealer"], round["winner"], round["bets"][0]["net"]) == (
        "D1",
        "player",
        "-110.00",
    )


@pytest.mark.parametrize(
    ("options", "types"),
    [
        ({"record": "r"}, ["marker.repaid.1", "record.voided.1"]),
        ({"record": "r", "source": "other"}, []),
        (
            {"patron": "P7", "after": 7},
            [
                "bet.placed.1",
                "bet.settled.1",
                "marker.issued.1",
                "marker.repaid.1",
                "record.voided.1",
            ],
        ),
        ({"staff": "E4"}, ["record.voided.1", "slip.written.1"]),
        ({"staff": "S1"}, ["marker.issued.1"]),
        ({"type": "fill"}, ["slip.written.1"]),
        ({"type": "marker"}, ["marker.issued.1", "marker.repaid.1"]),
        ({"table": "B2"}, ["slip.written.1"]),
        ({"day": "2026-01-07"}, ["slip.written.1"]),
        ({"since": "2026-01-06", "until": "2026-01-31"}, ["slip.written.1"]),
        ({"since": "2026-01-06T02:13", "until": "2026-01-06T02:14"}, ["bet.placed.1"]),
        ({"shoe": "2", "limit": 2}, ["shoe.shuffled.1", "shoe.attended.1"]),
        ({"after": 1, "limit": 1}, ["table.opened.1"]),
    ],
)
def test_trail_filters(night, options, types):
    assert [type for (type,) in rows(night, "trail", "type", **options)] == types


def test_a_trail_row_gives_money_as_money_and_a_sentence(night):
    [row] = rows(night, "trail", record="f")
    assert (row["at"], row["sender"], row["data"]["amount"]) == (
        "2026-01-07T12:00:00-08:00",
        "python",
        "1.50",
    )
    assert row["summary"] == "A fill of 1.50 on slip 1"
    with pytest.raises(Refusal, match=r"bet\.placed\.1"):
        rows(night, "trail", type="wager")
