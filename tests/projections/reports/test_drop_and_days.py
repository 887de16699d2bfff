"""The 95% interval of a table's win, the floor's totals to date, and a signed day's changes."""

from decimal import Decimal

import pytest

import projections
from cli.actions.certificate import certificate
from projections.books.as_of import ledger_as_of
from tests.support.month import worked_day
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TWO, WHY, rows

# Of eight decks, as they are published.
ALL = 4_998_398_275_503_360
CHANCES = [
    ways / ALL for ways in (2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216)
]
# What a stake of 1 nets when Banker wins, when Player does, and on a tie.
NETS = {"banker": (0.95, -1, 0), "player": (-1, 1, 0), "tie": (-1, -1, 8)}


def deal(send, stakes, hands, closer):
    send.open(amount=1_000_000, decks=8)
    for round, cards in enumerate(hands, 1):
        for on, amount in stakes:
            send("bet", round=round, on=on, amount=amount)
        send.deal(round, cards)
    send("close_table", amount=1_000_000 + closer)


@pytest.mark.parametrize(
    "stakes",
    [
        [("banker", 1000)],
        [("player", 600), ("player", 400)],
        [("banker", 1000), ("player", 1000)],
        [("banker", 1000), ("tie", 100)],
    ],
)
def test_the_interval_takes_a_rounds_bets_together(ledger, send, stakes):
    deal(send, stakes, [PLAYER_WINS] * 4, 0)
    wins = [-sum(NETS[on][end] * amount for on, amount in stakes) for end in range(3)]
    mean = sum(chance * win for chance, win in zip(CHANCES, wins, strict=True))
    variance = sum(chance * (win - mean) ** 2 for chance, win in zip(CHANCES, wins, strict=True))
    margin = 1.96 * (4 * variance) ** 0.5
    [found] = rows(ledger, "drop", "win_low win_high")
    assert list(map(float, found)) == pytest.approx(
        [4 * mean - margin, 4 * mean + margin], abs=0.06
    )


def test_a_pair_bet_has_its_own_spread(ledger, send):
    deal(send, [("player_pair", 100)], [PLAYER_WINS], 0)
    pair = 31 / 415
    [(mean, high)] = rows(ledger, "drop", "expected_win win_high")
    margin = 1.96 * 1200 * (pair * (1 - pair)) ** 0.5
    assert float(Decimal(high) - Decimal(mean)) == pytest.approx(margin, abs=0.02)


@pytest.mark.parametrize(("won", "unusual"), [(4, False), (8, True)])
def test_eight_wins_of_eight_are_unusual_and_four_are_not(ledger, send, won, unusual):
    hands = [PLAYER_WINS] * won + [BANKER_WINS] * (8 - won)
    deal(send, [("player", 100)], hands, 800 - 200 * won)
    assert rows(ledger, "drop", "variance unusual") == [("0.00", unusual)]


def test_there_is_no_flag_unless_every_bet_is_known(ledger, send):
    deal(send, [("player", "999999999999")], [PLAYER_WINS], 0)
    send("open_table", table="J1", game="blackjack", amount=5)
    send("close_table", table="J1", amount=9)
    assert rows(ledger, "drop", "table unusual") == [("B1", False), ("J1", None)]
    assert rows(ledger, "drop", "unusual win_low", by="day") == [(None, None)]


def test_totals_to_date_have_the_tables_that_did_not_open_that_day(ledger, send):
    for day, table, closer in (("01-31", "B2", 1), ("02-01", "B2", 20), ("02-02", "B1", 300)):
        send.at(f"2026-{day}T10:00")("open_table", table=table, amount=0)
        send("close_table", table=table, amount=closer)
    answer = projections.report(ledger, "drop", day="2026-02-02", to_date=True)
    totals = answer.totals
    assert "to date are not final, for 2026-01-31 B2 (not counted), 2026-02-01" in answer.notes[0]
    assert [totals[key] for key in ("win", "mtd_win", "ytd_win")] == [300, 320, 321]


def test_a_day_gives_its_missing_boxes_and_its_change_since_signing(ledger, send):
    worked_day(send)
    for shift in ("day", "swing"):
        send("open_table", table="B2", amount=5, shift=shift)
        send("close_table", table="B2", amount=5)
    send("count", table="B2", day=DAY, shift="day", amount=0)
    keys = "missing_boxes late_records win_change"
    assert rows(ledger, "days", keys) == [(["B2 (swing)"], 0, None)]
    send("close_day", day=DAY, signed=TWO)
    send("correct", of="closer", amount=59_000, **WHY)
    send("count", table="B2", day=DAY, shift="swing", amount=40)
    assert rows(ledger, "days", keys) == [([], 2, "-960.00")]
    send("count", table="B9", day="2026-01-06", amount=40)
    assert rows(ledger, "days", "status uncounted", day="2026-01-06") == [("uncounted", ["B9"])]


def test_the_change_in_a_second_person_win_is_unknown_while_a_late_shift_is_open(ledger, send):
    worked_day(send)("close_day", day=DAY, signed=TWO)
    send("open_table", amount=60_000)
    assert rows(ledger, "days", "status win win_change") == [("changed", None, None)]
    assert "its win is not known" in str(certificate_of(ledger).facts)
    send("close_table", amount=60_500)
    assert rows(ledger, "days", "win_change") == [("500.00",)]


def certificate_of(ledger):
    with ledger_as_of(ledger) as as_of:
        return certificate(as_of, DAY)
