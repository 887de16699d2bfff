from collections import Counter

import pytest

from cli import simulator
from cli.simulator.guests import Guests
from tests.projections.compliance.measure import score
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, rows


def alerts(ledger, **options):
    return rows(ledger, "alerts", "code day patrons", **options)


def play(send, rounds, *bets):
    for round in rounds:
        for patron, on, amount in bets:
            send("bet", round=round, patron=patron, on=on, amount=amount)
        send.deal(round, PLAYER_WINS if round % 2 else BANKER_WINS)


@pytest.mark.parametrize(
    ("first", "second", "day", "found"),
    [
        ("9000", "10000", "2026-01-11", True),
        ("9000", "10000", "2026-01-12", False),
        ("8999.99", "9500", "2026-01-06", False),
        ("9500", "10000.01", "2026-01-06", False),
    ],
)
def test_cash_just_under_the_threshold_on_two_days_in_seven(
    ledger, send, first, second, day, found
):
    send("buy_in", amount=first, patron="A")
    send.at(f"{day}T12:00:00")("buy_in", amount=second, patron="A")
    assert alerts(ledger) == alerts(ledger, day=day) == [("structuring", day, ["A"])] * found
    assert rows(ledger, "alerts", "positions") == [([2, 3],)] * found


@pytest.mark.parametrize(("later", "found"), [("06:10", True), ("15:00", False)])
def test_cash_split_across_the_end_of_the_day(ledger, send, later, found):
    send.at("2026-01-06T05:50:00")("buy_in", amount="6000", patron="A")
    send.at(f"2026-01-06T{later}:00")("buy_in", amount="6000", patron="A")
    assert alerts(ledger) == [("structuring", "2026-01-06", ["A"])] * found


@pytest.mark.parametrize(
    ("rounds", "other", "stakes", "patrons"),
    [
        (5, "A", (2000, 2000), ["A"]),
        (5, "B", (2000, 1900), ["A", "B"]),
        (4, "B", (2000, 2000), None),
        (9, "A", (25, 25), None),
        (9, "B", (2000, 600), None),
    ],
)
def test_like_and_large_stakes_on_both_hands(ledger, send, rounds, other, stakes, patrons):
    play(
        send.open(), range(1, rounds + 1), ("A", "player", stakes[0]), (other, "banker", stakes[1])
    )
    assert alerts(ledger) == ([("offsetting-bets", DAY, patrons)] if patrons else [])
    assert [len(row["positions"]) for row in rows(ledger, "alerts")] == [10] * bool(patrons)


def test_strangers_who_oppose_each_other_half_of_the_time_are_no_pair(ledger, send):
    play(send.open(), range(1, 7), ("A", "player", 2000), ("B", "banker", 2000))
    play(send, range(7, 13), ("A", "player", 2000), ("B", "player", 2000))
    assert alerts(ledger) == []
    send("link_patron", patron="A", same_as="B")
    assert alerts(ledger) == [("offsetting-bets", DAY, ["B"])]


@pytest.mark.parametrize(
    ("every_bet", "stake", "back_at", "found"),
    [
        (True, 50, "14:00", True),
        (True, 2000, "10:30", False),
        (False, 50, "14:00", False),
        (False, 50, "10:30", True),
    ],
)
def test_a_large_buy_in_with_little_play(ledger, send, every_bet, stake, back_at, found):
    send.open(every_bet=every_bet)("buy_in", amount="8000", patron="A")
    play(send, (1, 2), ("A", "player", stake))
    send.at(f"{DAY}T{back_at}:00")("cage", kind="chip_redemption", amount="8000", patron="A")
    assert alerts(ledger) == [("minimal-gaming", DAY, ["A"])] * found


def test_chips_walk_only_when_the_table_has_closed_and_the_cage_has_reported(ledger, send):
    send.open()("buy_in", amount="8000", patron="A")
    play(send, (1, 2, 3), ("A", "player", 1000))
    send("close_table", amount="0")
    assert alerts(ledger) == []
    send("cage", kind="chip_redemption", amount="2000", patron="A", table=None)
    [lead] = rows(ledger, "alerts", code="chip-walking", patron="A", table="B1")
    assert lead["message"].startswith("Chips worth 7,000.00 did not come back")
    send.at("2026-01-06T12:00:00")("cage", kind="chip_redemption", amount="7000", patron="A")
    assert alerts(ledger, day=DAY) == []


def test_planted_schemes_are_found_and_honest_patrons_left_alone():
    counts = sum(map(score, (101, 102, 103)), Counter())
    assert counts["all schemes", "hit"] >= 0.95 * counts["all schemes", "of"] > 0
    assert counts["honest patron-days", "hit"] < 0.01 * counts["honest patron-days", "of"]


def test_a_floor_with_schemes_is_repeatable_and_its_tables_are_honest(ledger):
    def floor():
        guests = Guests(4, 3, 7, simulator.FIRST_DAY)
        return list(simulator.simulate(4, 3, 7, shoes=1, guests=guests))

    records = floor()
    assert records == floor()
    ledger.submit(records)
    assert rows(ledger, "exceptions") == []
