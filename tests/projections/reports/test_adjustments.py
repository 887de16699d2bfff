"""`report adjustments` accounts for every change in a signed day's figures."""

from itertools import pairwise

import pytest

import projections
from tests.support.disorder import disorder
from tests.support.records import BANKER_WINS, DAY, SLIP, TWO, WHY, rows

FIGURES = "drop", "statistical_drop", "win", "variance"
NOTHING = (None,) * len(FIGURES)


def assert_adjustments_follow_the_drop(ledger):
    starts = [event.position for event in ledger.events() if event.starts_record]
    signed = {}
    for event in ledger.events():
        if event.type == "day.closed.1":
            signed.setdefault(event.for_day, event.position)
    listed = {
        (row["position"], row["day"], row["table"]): tuple(
            tuple(row[f"{figure}_{when}"] for figure in FIGURES) for when in ("before", "after")
        )
        for row in projections.report(ledger, "adjustments").rows
    }

    def figures(position):
        found = projections.report(ledger, "drop", as_of=position).rows
        return {(row["day"], row["table"]): tuple(map(row.get, FIGURES)) for row in found}

    late = [start for start in starts if start > min(signed.values())]
    steps = [figures(position - 1) for position in (*late, ledger.position + 1)]
    of_play = {event.position for event in ledger.events() if event.stream.startswith("shoe/")}
    for start, (before, after) in zip(late, pairwise(steps), strict=True):
        for day, table in before.keys() | after.keys():
            was, now = (own.get((day, table), NOTHING) for own in (before, after))
            # A shoe's ordinary play stands once, as its last record.
            if was != now and start > signed.get(day, start) and start not in of_play:
                assert listed[start, day, table][1] == now
    for day, table in {key[1:] for key in listed}:
        own = [listed[key] for key in sorted(listed) if key[1:] == (day, table)]
        assert own[0][0] == figures(signed[day]).get((day, table), NOTHING)
        assert own[-1][1] == steps[-1].get((day, table), NOTHING)
        assert all(first[1] == second[0] for first, second in pairwise(own))
    assert listed


def test_each_change_of_a_signed_day_is_an_adjustment_with_its_figures(ledger, send):
    def money(slip):
        send.at(f"{DAY}T11:00:00")
        fill = send("fill", slip=slip, amount=100, signed=SLIP)
        send("correct", of=fill, amount=250, **WHY)
        send("issue_marker", marker=slip, patron="P", amount=500)
        repaid = send("repay_marker", marker=slip, amount=50, tender="cash")
        send("correct", of=repaid, tender="chips", **WHY)
        send("collect_commission", patron="P", amount=1)
        send("void", of=send("count", day=DAY, shift="day", amount=70), **WHY)
        send("void", table=None, of=send("buy_in", table="B9", amount=30), **WHY)
        return send("buy_in", amount=40)

    send.open(shift="day", rules={"commission_due": "marked"})
    bet = send("bet", round=1, on="banker", amount=1000, patron="P", tender="cash")
    send.deal(1, BANKER_WINS)
    money(1)
    closer = send.at(f"{DAY}T20:00:00")("close_table", amount=900)
    money(2)
    send("close_day", table=None, day=DAY, signed=TWO)
    send("correct", of=money(3), to_time="2026-01-07T12:00:00", **WHY)
    send("correct", of=money(4), to_table="B2", **WHY)
    money(5)
    send("payout", bet=bet, net=990)
    money(6)
    send("correct", of=closer, to_time=f"{DAY}T10:30:00", **WHY)
    money(7)
    send.at("2026-01-06T10:00:00").open(shoe="2")
    assert_adjustments_follow_the_drop(ledger)


@pytest.mark.parametrize("seed", range(4))
def test_also_when_records_come_in_no_order(ledger, seed):
    disorder(ledger, seed)
    assert_adjustments_follow_the_drop(ledger)


def test_a_counted_table_is_signed_and_then_moves_to_a_distant_day(ledger, send):
    opener = send("open_table", amount=100)
    send("close_table", amount=90)
    count = send("count", day=DAY, amount=10)
    send("close_day", table=None, day=DAY, signed=TWO)
    send("void", of=count, **WHY)
    times = {"to_time": "2026-02-01T10:00:00", "closer_time": "2026-02-01T11:00:00"}
    send("correct", of=opener, **times, **WHY)
    assert_adjustments_follow_the_drop(ledger)
    assert rows(ledger, "adjustments", "win_before win_after") == [
        ("0.00", "-10.00"),
        ("-10.00", None),
    ]
