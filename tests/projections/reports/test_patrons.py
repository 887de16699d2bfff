"""`report patrons`: the range of luck, and the lines by day and by dealer."""

from decimal import Decimal

import pytest

import projections
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, rows


@pytest.fixture
def two_days(send):
    """P1 backs Player for 100 four times, and P2 backs Banker in the same rounds."""
    for day, dealers in ((DAY, ("D1", "D1", "D2")), ("2026-01-06", ("D2",))):
        send.at(f"{day}T10:00:00").open()
        for round, dealer in enumerate(dealers, 1):
            send("staff", dealer=dealer)
            send("buy_in", patron="P1", amount="10")
            send("bet", round=round, on="player", amount="100", patron="P1")
            send("bet", round=round, on="banker", amount="100", patron="P2")
            send.deal(round, PLAYER_WINS if dealer == "D1" else BANKER_WINS)
        send("close_table", amount="1000")
    return send.ledger


def test_the_range_is_within_two_deviations_of_the_theoretical_win(two_days):
    report = projections.report(two_days, "patrons")
    together = (0.9512**2 + 0.9274**2 - 2 * 0.8820) ** 0.5

    for line, deviation in zip(
        [*report.rows, report.totals], (0.9512, 0.9274, together), strict=True
    ):
        margin = Decimal(1.96 * 100 * deviation * 4**0.5)
        assert line["win_high"] - line["theoretical_win"] == pytest.approx(margin, abs=2)
        assert line["win_low"] + line["win_high"] == 2 * line["theoretical_win"]


@pytest.mark.parametrize(
    ("by", "lines"),
    [
        ("day", [(DAY, "30.00", 3, "-100.00"), ("2026-01-06", "10.00", 1, "100.00")]),
        ("dealer", [("D1", "20.00", 2, "-200.00"), ("D2", "20.00", 2, "200.00")]),
    ],
)
def test_a_patrons_play_is_split_and_the_totals_stay(two_days, by, lines):
    assert rows(two_days, "patrons", f"{by} buy_in bets actual_win", by=by, patron="P1") == lines
    assert (
        projections.report(two_days, "patrons", by=by).totals
        == projections.report(two_days, "patrons").totals
    )


def test_unnamed_seats_win_and_lose_together_and_no_more_than_they_stake(send):
    send.open()
    for round in range(1, 5):
        for seat in "1234":
            send("bet", round=round, on="player", amount="25", seat=seat)
        send("bet", round=round, on="dragon7", amount="1", patron="P1")
        send.deal(round, BANKER_WINS)

    unnamed, long_shots = projections.report(send.ledger, "patrons").rows

    margin = unnamed["win_high"] - unnamed["theoretical_win"]
    assert margin == pytest.approx(Decimal(1.96 * 100 * 0.9512 * 2), abs=Decimal("0.1"))
    assert long_shots["win_high"] == long_shots["handle"] == 4
