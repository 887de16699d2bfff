"""Records that come out of their order, and what they do to days that are already there."""

import re

import pytest

from ledger import Refusal
from tests.support.records import BANKER_WINS, DAY, TIE, TWO, WHY, rows

NEXT = "2026-01-06"
MARKED = {"commission_due": "marked"}


def late(ledger, **options):
    return rows(ledger, "exceptions", "day table", code="late-entry", **options)


def test_a_correction_that_moves_money_off_a_signed_day_is_an_adjustment(send, ledger):
    send.at(f"{DAY}T20:00")("open_table", amount=0, table="B2")
    send.at(f"{NEXT}T06:30")("open_table", amount=0)
    buy_in = send("buy_in", amount=500)
    send("close_day", day=NEXT, signed=TWO)
    send("correct", of=buy_in, to_table="B2", **WHY)
    for options in ({}, {"day": NEXT}, {"table": "B1"}):
        assert rows(ledger, "adjustments", "table drop_before drop_after", **options) == [
            ("B1", "500.00", "0.00")
        ]
        assert [day for day, _ in late(ledger, **options)] == [NEXT]


def test_a_late_opening_that_takes_money_from_a_signed_day_is_an_adjustment(send, ledger):
    send.at(f"{NEXT}T07:00")("buy_in", amount=500)
    send("close_day", day=NEXT, signed=TWO)
    send.at(f"{DAY}T20:00")("open_table", amount=0)
    for options in ({}, {"day": NEXT}):
        assert rows(ledger, "adjustments", "drop_before drop_after", **options) == [
            ("500.00", None)
        ]
        assert late(ledger, **options) == [(NEXT, "B1")]
    assert rows(ledger, "trail", "record", day=DAY) == [("r1",), ("r3",)]


def test_late_play_leads_from_the_signed_figure_to_the_present_one(send, ledger):
    send.open()("bet", round=1, on="player", amount=1)
    send("close_day", day=DAY, signed=TWO)
    send.deal(1, TIE)
    assert late(ledger) == [(DAY, "B1")]
    for number in (2, 3):
        send("bet", round=number, on="player", amount=100, tender="cash")
        send.deal(number, TIE)
    assert rows(ledger, "adjustments", "drop_before drop_after") == [("0.00", "200.00")]


@pytest.mark.parametrize("report", ["drop", "commission", "exceptions"])
def test_a_day_reads_the_same_alone_when_its_closer_came_after_later_records(send, ledger, report):
    send.at(f"{DAY}T22:00").open(rules=MARKED)("staff", dealer="D1")
    send.at(f"{NEXT}T06:10")("bet", round=1, on="banker", amount=100, tender="cash")
    send.deal(1, BANKER_WINS)
    send("collect_commission", amount=5)
    send.at(f"{NEXT}T05:59")("close_table", amount=800)
    send.at(f"{NEXT}T09:55")("staff", dealer="D2")
    assert rows(ledger, report, day=DAY) + rows(ledger, report, day=NEXT) == rows(ledger, report)
    assert rows(ledger, "drop", "drop", day=DAY) == [("100.00",)]


def test_a_late_closer_cannot_close_the_live_opening_in_its_place(send, ledger):
    send.at(f"{NEXT}T10:00")("open_table", amount=1000)
    send.at(f"{DAY}T10:00")("open_table", amount=7000)
    with pytest.raises(Refusal, match="overlap"):
        send.at(f"{NEXT}T10:05")("close_table", amount=7000)
    send.at(f"{NEXT}T09:00")("close_table", amount=7000)
    send.at(f"{NEXT}T10:05")("close_table", amount=1000)
    assert rows(ledger, "drop", "win") == [("0.00",)] * 2


@pytest.mark.parametrize(
    "after", [{"type": "end_shoe"}, {"type": "shuffle", "shoe": 2, "decks": 8}]
)
def test_a_shoes_last_round_can_be_voided_once_the_shoe_has_ended(send, ledger, after):
    send.open()("bet", round=75, on="banker", amount=100)
    send.deal(75, BANKER_WINS)
    send(after["type"], **after)
    send("void_round", round=75, **WHY)
    assert rows(ledger, "replay", "shoe round winner") == [("1", 75, "void")]


def test_a_later_payout_replaces_the_earlier_one_whole(send, ledger):
    bet = send.open(rules=MARKED)("bet", round=1, on="banker", amount=100)
    send.deal(1, BANKER_WINS)
    send("payout", bet=bet, net=100, commission=0)
    send("payout", bet=bet, net=95)
    assert rows(ledger, "commission", "assessed outstanding") == [("5.00", "5.00")]


def test_a_count_for_a_shift_that_never_opened_is_pointed_out(send, ledger):
    send("open_table", amount=0, shift="day")
    send("close_table", amount=0)
    send("count", day=DAY, shift="Day", amount=5)
    assert rows(ledger, "exceptions", "code") == [("uncounted",), ("no-opening",)]


def test_trail_finds_a_record_in_every_source(send, ledger):
    for source in (None, "v"):
        send("buy_in", id="x", amount=1, source=source)
    assert rows(ledger, "trail", "source", record="x") == [("",), ("v",)]


@pytest.mark.parametrize("mistake", ["closer retimed", "closer late", "opener retimed"])
def test_a_tray_that_moves_money_to_a_signed_day_a_week_on_changes_that_day(send, ledger, mistake):
    later = "2026-01-12"
    opener = send("open_table", amount=0)
    send.at(f"{later}T08:00")("buy_in", amount=500)
    closer = mistake != "closer late" and send("close_table", amount=0)
    send("buy_in", amount=1, table="B2")
    send("close_day", day=later, signed=TWO)
    if mistake == "closer late":
        late_one = send.at(f"{DAY}T18:00")("close_table", amount=0)
    elif mistake == "closer retimed":
        late_one = send("correct", of=closer, to_time=f"{DAY}T18:00", **WHY)
    else:
        late_one = send("correct", of=opener, to_time=f"{later}T07:00", **WHY)
    for options in ({"month": "2026-01"}, {"day": later}):
        assert rows(ledger, "days", "status drop", **options)[-1] == ("changed", "501.00")
        assert rows(ledger, "adjustments", "record drop_after", **options) == [(late_one, "500.00")]


def test_trays_that_follow_their_money_leave_the_day_before_signed(send, ledger):
    send("open_table", amount=0)
    send("buy_in", amount=5)
    send("close_table", amount=0)
    send.at(f"{NEXT}T11:00")("buy_in", amount=7)
    send("close_day", day=DAY, signed=TWO)
    send.at(f"{NEXT}T10:00")("open_table", amount=0)
    send.at(f"{NEXT}T12:00")("close_table", amount=0)
    assert rows(ledger, "days", "status") == [("signed",), ("uncounted",)]


def test_only_compliance_reads_a_late_cage_transaction_and_all_see_that_there_is_one(send, ledger):
    send("close_day", table=None, day=DAY, signed=TWO)
    cash = send("cage", table=None, kind="chip_purchase", amount=10_777, patron="Secret")
    send("correct", table=None, of=cash, amount=10_888, **WHY | {"reason": "Secret miscounted"})
    assert rows(ledger, "adjustments", "after", roles=["compliance"]) == [
        ("10777.00",),
        ("10888.00",),
    ]
    for name in ("adjustments", "exceptions"):
        seen = rows(ledger, name, roles=["viewer", "auditor"])
        assert len(seen) == 2 and not re.search(r"Secret|10,?(777|888)\.00", str(seen))
