from datetime import date

import pytest

import projections
from ledger import Ledger, Refusal
from tests.support.records import (
    BANKER_WINS,
    DAY,
    PLAYER_WINS,
    SLIP,
    TWO,
    WHY,
    Script,
    as_json,
    rows,
)


def day_at(send, table, day, drop, win, game="blackjack"):
    send.table = table
    send.at(f"{day}T12:00")("open_table", amount=1000, game=game)
    send("buy_in", amount=drop)
    send("close_table", amount=1000 - drop + win)
    send("count", day=day, amount=drop)


@pytest.fixture
def winter(send, ledger):
    day_at(send, "J1", "2025-12-31", 100, 50)
    day_at(send, "J1", "2026-01-30", 100, 10)
    day_at(send, "J1", "2026-02-01", 300, 30)
    day_at(send, "J1", "2026-02-02", 100, -20)
    day_at(send, "R1", "2026-02-02", 900, 450, "roulette")
    return ledger


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("table", [("J1", "500.00", "0.0400"), ("R1", "900.00", "0.5000")]),
        ("game", [("blackjack", "500.00", "0.0400"), ("roulette", "900.00", "0.5000")]),
        ("month", [("2026-01", "100.00", "0.1000"), ("2026-02", "1300.00", "0.3538")]),
        (
            "day",
            [
                ("2026-01-30", "100.00", "0.1000"),
                ("2026-02-01", "300.00", "0.1000"),
                ("2026-02-02", "1000.00", "0.4300"),
            ],
        ),
    ],
)
def test_hold_is_recomputed_for_each_group_and_never_averaged(winter, by, expected):
    assert rows(winter, "drop", f"{by} drop hold", by=by, since=date(2026, 1, 1)) == expected
    totals = as_json(projections.report(winter, "drop", by=by, since="2026-01-01").totals)
    assert (totals["drop"], totals["win"], totals["hold"]) == ("1400.00", "470.00", "0.3357")


def test_month_and_year_to_date(winter):
    keys = "mtd_drop mtd_win mtd_hold ytd_drop ytd_win ytd_hold"
    assert rows(winter, "drop", keys, day="2026-02-02", table="J1", to_date=True) == [
        ("400.00", "10.00", "0.0250", "500.00", "20.00", "0.0400")
    ]


def test_hold_against_a_base_period(winter):
    base = {"base_from": "2026-01-01", "base_to": "2026-01-31", "since": "2026-02-01"}
    assert rows(winter, "drop", "base_hold hold_change flagged", **base) == [
        ("0.1000", "0.0000", False),
        ("0.1000", "-0.3000", True),
        (None, None, None),
    ]
    assert rows(winter, "drop", "flagged", threshold="0.3", table="J1", **base) == [(False,)] * 2


def test_a_shift_with_no_count_is_estimated_from_its_recorded_cash(send, ledger):
    def figures():
        return rows(ledger, "drop", "cash_counted drop win status")

    for shift, cash in (("day", 100), ("swing", 30)):
        send("open_table", chips={"100": 5, "0.50": 2}, shift=shift)
        send("buy_in", amount=cash)
        assert figures()[0][2:] == (None, "open")
        send("close_table", amount=501)
    assert figures() == [(None, "130.00", "130.00", "estimated")]
    send("count", day=DAY, shift="day", amount=60)
    send("count", day=DAY, shift="day", amount=35)
    assert figures() == [("95.00", "125.00", "125.00", "estimated")]
    send("count", day=DAY, shift="swing", amount=30)
    assert figures() == [("125.00", "125.00", "125.00", "counted")]


def test_play_win_is_unknown_when_the_log_holds_only_some_bets(send, ledger):
    send.open(every_bet=False)("bet", round=1, on="player", amount=10)
    send.deal(1, PLAYER_WINS)
    send("close_table", amount=0)
    assert rows(ledger, "drop", "play_win variance") == [(None, None)]


def test_a_late_opening_with_play_leaves_the_live_one_alone(send, ledger):
    send.at("2026-01-07T06:00").open(shoe="live")
    send.at("2026-01-06T06:00").open(shoe="paper").deal(1, BANKER_WINS)
    send.at("2026-01-07T06:00")("close_table", amount=1000)
    send.at("2026-01-07T07:00").deal(1, PLAYER_WINS)
    assert rows(ledger, "drop", "day status") == [
        ("2026-01-06", "estimated"),
        ("2026-01-07", "open"),
    ]
    assert rows(ledger, "replay", "shoe day") == [("live", "2026-01-07"), ("paper", "2026-01-06")]
    assert projections.verify(ledger).ok


def test_a_payout_restates_the_commission_that_is_owed(send, ledger):
    send.open(rules={"commission_due": "marked"})
    bet = send("bet", round=1, on="banker", amount=100, seat=3)
    send("bet", round=1, on="banker", amount=40, patron="P1", seat=3)
    send.deal(1, BANKER_WINS)
    send("payout", bet=bet, net=96, commission=4)
    collection = send("collect_commission", seat=3, amount=4)
    send("correct", of=collection, amount=1, **WHY)
    send("waive_commission", patron="P1", amount="0.50")
    assert rows(
        ledger, "commission", "patron seat assessed collected waived outstanding", by="patron"
    ) == [
        (None, "3", "4.00", "1.00", "0.00", "3.00"),
        ("P1", None, "2.00", "0.00", "0.50", "1.50"),
    ]
    assert rows(ledger, "drop", "play_win") == [("-139.00",)]


def test_patrons_add_up_under_one_person(send, ledger):
    send.open()("buy_in", patron="A", amount=500)
    send("bet", round=1, on="banker", amount=1000, patron="A")
    send("bet", round=1, on="tie", amount=100, patron="B", tender="cash")
    send.deal(1, BANKER_WINS)
    send("link_patron", patron="B", same_as="A")
    # 1.0579% of 1,000 and 14.3596% of 100.
    assert rows(
        ledger, "patrons", "patron buy_in handle average_bet actual_win theoretical_win"
    ) == [("A", "600.00", "1100.00", "550.00", "-850.00", "24.94")]
    assert len(rows(ledger, "replay", patron="B")) == 1


def test_markers_roll_forward_and_say_who_holds_them(send, ledger):
    send("issue_marker", marker="M", patron="P", amount=900)
    send.at("2026-01-06T12:00")("repay_marker", marker="M", amount=200, tender="chips", table="B2")
    send("transfer_marker", marker="M")
    send.at("2026-01-07T12:00")("cage", kind="marker_payment", marker="M", amount=700)
    keys = "opening issued repaid transferred closing at_cage holder"
    assert [rows(ledger, "markers", keys, day=f"2026-01-0{day}") for day in (4, 5, 6, 7, 8)] == [
        [],
        [("0.00", "900.00", "0.00", "0.00", "900.00", "0.00", "pit")],
        [("900.00", "0.00", "200.00", "700.00", "0.00", "700.00", "cage")],
        [("0.00", "0.00", "0.00", "0.00", "0.00", "0.00", None)],
        [],
    ]


def test_the_slip_register_accounts_for_every_number(send, ledger):
    send("void", of=send("fill", slip=1, amount=5, signed=SLIP), **WHY)
    send("spoil_slip", kind="fill", slip=2, **WHY)
    send("correct", of=send("fill", slip=5, amount=5), to_table="B2", amount=7, **WHY)
    assert rows(ledger, "slips", "slip through status table amount") == [
        (1, None, "void", "B1", "5.00"),
        (2, None, "spoiled", "B1", None),
        (3, 4, "missing", None, None),
        (5, None, "corrected", "B2", "7.00"),
    ]


def test_adjustments_show_before_after_who_and_why(send, ledger):
    day_at(send, "J1", DAY, 100, 10)
    day_at(send, "J2", DAY, 100, 10)
    send("close_day", day=DAY, signed=TWO)
    send.at(f"{DAY}T12:00:01")
    fill = send("fill", slip=1, amount=4, by="E7")
    send.at("2026-02-01T12:00")("correct", of=fill, to_table="J1", amount=3, **WHY)
    assert rows(
        ledger, "adjustments", "day table before after win_before win_after who reason"
    ) == [
        (DAY, "J2", None, "4.00", "10.00", "6.00", ["E7"], None),
        (DAY, "J1", "4.00", "3.00", "10.00", "7.00", ["E4", "E9"], "a reason"),
        (DAY, "J2", "4.00", "3.00", "6.00", "10.00", ["E4", "E9"], "a reason"),
    ]


@pytest.mark.parametrize(
    ("currency", "stake", "net"), [("JPY", "30", "28"), ("KWD", "0.030", "0.028")]
)
def test_money_has_its_currencys_places(currency, stake, net):
    with Ledger.scratch(currency=currency) as ledger:
        (send := Script(ledger)).open()("bet", round=1, on="banker", amount=stake)
        send.deal(1, BANKER_WINS)
        assert rows(ledger, "replay")[0]["bets"][0]["net"] == net


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("nope", {}, "there is no report"),
        ("drop", {"day": "5 Jan"}, "write it like"),
        ("drop", {"day": DAY, "since": DAY}, "either"),
        ("drop", {"since": "2026-02-01", "until": DAY}, "swap"),
        ("drop", {"as_of": "x"}, "give a position, a day"),
        ("drop", {"as_of": "2026-11-01T01:30"}, "came twice"),
        ("drop", {"month": "2026-13"}, "like 2026-03"),
        ("drop", {"month": "2026-01", "day": DAY}, "either"),
        ("drop", {"table": ""}, "give 1 to 256"),
        ("drop", {"by": "dealer"}, "use one of"),
        ("drop", {"as_of": 99}, "holds 1 events"),
        ("drop", {"threshold": "0.1"}, "base period"),
        ("drop", {"day": DAY, "as_signed": True}, "not been signed"),
        ("play", {"patron": "P"}, "does not take"),
        ("play", {"tabel": "B1"}, "the options are"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(ledger, name, options, words):
    with pytest.raises(Refusal, match=words):
        projections.report(ledger, name, **options)
