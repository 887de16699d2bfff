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


WINS = "patron handle actual_win recorded_win every_bet"


def lose_100(send, **bettor):
    send("bet", round=1, on="player", amount=100, **bettor)
    send.deal(1, BANKER_WINS)


@pytest.mark.parametrize("game", ["baccarat", "blackjack"])
@pytest.mark.parametrize("by", [None, "day", "dealer"])
def test_the_win_is_unknown_at_a_table_that_records_no_bets(ledger, send, game, by):
    send("open_table", amount=1000, game=game)
    send("issue_marker", marker="1", patron="P1", amount=500)
    send("close_table", amount=700)
    report = projections.report(ledger, "patrons", by=by)
    for line in (*report.rows, report.totals):
        assert (line["markers"], line["every_bet"]) == (500, False)
        assert {line[key] for key in ("handle", "actual_win", "theoretical_win")} == {None}


@pytest.mark.parametrize("lacks", ["some bets", "another table"])
def test_a_part_of_the_win_is_not_given_as_the_whole(ledger, send, lacks):
    lose_100(send.open(every_bet=lacks != "some bets"), patron="P1")
    if lacks == "another table":
        send("buy_in", table="J1", patron="alias", amount=5)
        send("link_patron", patron="alias", same_as="P1")
    send.table = "B2"
    lose_100(send.open(), patron="P2")
    assert rows(ledger, "patrons", WINS) == [
        ("P1", "100.00", None, "100.00", False),
        ("P2", "100.00", "100.00", "100.00", True),
    ]
    totals = projections.report(ledger, "patrons").totals
    assert (totals["actual_win"], totals["recorded_win"]) == (None, 200)
    assert projections.report(ledger, "patrons", patron="P2").totals["actual_win"] == 100


def test_a_gap_marks_the_figures_of_its_table_as_not_of_every_bet(ledger, send):
    lose_100(send.open(), patron="P1")
    send("buy_in", patron="P2", amount=5)
    send("gap", reason="the reader was off")
    assert rows(ledger, "patrons", WINS) == [
        ("P1", "100.00", "100.00", "100.00", False),
        ("P2", None, None, None, False),
    ]
    for name in ("patrons", "play"):
        assert projections.report(ledger, name).totals["every_bet"] is False


@pytest.mark.parametrize(("bettor", "win"), [({"patron": "P2"}, "0.00"), ({"seat": 3}, None)])
def test_a_patron_with_no_bet_won_nothing_only_if_every_bet_names_someone(
    ledger, send, bettor, win
):
    send.open()("buy_in", patron="P1", amount=50)
    lose_100(send, **bettor)
    assert rows(ledger, "patrons", "actual_win", patron="P1") == [(win,)]
    assert projections.report(ledger, "patrons", patron="P1").totals["every_bet"] == bool(win)
    assert projections.report(ledger, "patrons").totals["actual_win"] == 100


def test_nor_does_the_report_of_play_give_a_paper_table_a_win_of_nothing(ledger, send):
    lose_100(send.open(), patron="P1")
    send("open_table", table="B2", amount=1000)
    send("close_table", table="B2", amount=1700)
    send("open_table", table="idle", amount=1000)
    assert rows(ledger, "play", "table actual_win recorded_win every_bet") == [
        ("B1", "100.00", "100.00", True),
        ("B2", None, None, False),
        ("idle", "0.00", "0.00", True),
    ]
    totals = projections.report(ledger, "play").totals
    assert (totals["actual_win"], totals["recorded_win"]) == (None, 100)
