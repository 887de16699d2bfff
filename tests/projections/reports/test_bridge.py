"""Why the win changed, and the play of each hour."""

from decimal import Decimal

import pytest

import projections
from tests.support.records import BANKER_WINS, PLAYER_WINS, TIE, rows

BASE = {"base_from": "2026-01-05", "base_to": "2026-01-05", "day": "2026-01-06"}
PARTS = "change volume mix luck errors unknown"


def deal_day(send, day, bets, win, overpaid=0):
    send.at(f"{day}T10:50:00").open(100_000)
    for round, (patron, on, amount, hands) in enumerate(bets, 1):
        bet = send("bet", round=round, on=on, amount=amount, patron=patron)
        send.deal(round, hands)
        send.at(f"{day}T11:{round:02}:00")
    if overpaid:
        send("payout", bet=bet, net=overpaid - amount)
    send("close_table", amount=100_000 + win, at=f"{day}T13:30:00")
    send("count", day=day, amount=0, at=f"{day}T14:00:00")


@pytest.fixture
def two_days(send):
    deal_day(send, "2026-01-05", [("K1", "banker", 10_000, PLAYER_WINS)], 10_000)
    later = [("K1", "banker", 20_000, BANKER_WINS), ("K2", "tie", 10_000, PLAYER_WINS)]
    # The cards give -9,000. A mispay costs 30, and 200 is missing from the tray.
    deal_day(send, "2026-01-06", later, -9_230, overpaid=30)
    for day, closer in (("2026-01-05", 1500), ("2026-01-06", 1100)):
        send.at(f"{day}T10:00:00")("open_table", table="MB1", amount=1000)
        send("close_table", table="MB1", amount=closer)
        send("count", table="MB1", day=day, amount=0)


@pytest.mark.usefixtures("two_days")
def test_the_change_is_split_by_the_published_edges(ledger):
    found = {table: parts for table, *parts in rows(ledger, "bridge", f"table {PARTS}", **BASE)}
    # Banker's edge is 1.0579%, and Tie's 14.3596%. So 105.79 was expected, and then 1,647.54.
    assert found == {
        "B1": ["-19230.00", "211.58", "1330.17", "-20541.75", "-230.00", "0.00"],
        "MB1": ["-400.00", "0.00", "0.00", "0.00", "0.00", "-400.00"],
    }


@pytest.mark.usefixtures("two_days")
def test_it_names_who_moved_the_win_and_weighs_the_luck(ledger):
    notes = " ".join(map(str, projections.report(ledger, "bridge", **BASE).notes))
    assert "B1 by -19,230.00; MB1 by -400.00" in notes and "K1 by -29,000.00; K2 by 9,970" in notes
    # A unit on Banker has a standard deviation of 0.9274, and one on Tie of 2.6409.
    spread = (0.9274**2 * (10_000**2 + 20_000**2) + 2.6409**2 * 10_000**2) ** 0.5
    assert f"{20541.75 / spread:.1f} standard deviations" in notes and "not unusual" in notes
    [(margin,), _] = rows(ledger, "bridge", "luck_margin", **BASE)
    assert float(margin) == pytest.approx(1.96 * spread, rel=0.001)


@pytest.mark.usefixtures("two_days")
def test_the_base_is_as_many_days_before_unless_it_is_given(ledger):
    for period in ({"day": "2026-01-06"}, {"since": "2026-01-06"}):
        assert rows(ledger, "bridge", PARTS, **period) == rows(ledger, "bridge", PARTS, **BASE)


def test_a_long_run_of_luck_is_called_unusual(send, ledger):
    deal_day(send, "2026-01-06", [("K1", "player", 1000, PLAYER_WINS)] * 8, -8_000)
    assert rows(ledger, "bridge", "unusual", **BASE) == [(True,)]


def test_each_hour_has_its_open_tables_and_its_play(send, ledger):
    bets = [("K1", "banker", 10_000, BANKER_WINS), ("K1", "player", 5000, TIE)]
    deal_day(send, "2026-01-05", [*bets, bets[0]], -19_000)
    found = rows(ledger, "play", "open_tables rounds handle theoretical_win commission", by="hour")
    # Player's edge is 1.2351%.
    assert [tuple(map(Decimal, hour)) for hour in found[:2]] == [
        (1, 1, 10_000, Decimal("105.79"), 500),
        (1, 2, 15_000, pytest.approx(Decimal("167.54"), abs=Decimal("0.01")), 500),
    ]
    assert [hour[:2] for hour in found[2:]] == [(1, 0), (1, 0)]


def test_each_hour_of_the_week_is_the_mean_of_the_times_that_it_came(send, ledger):
    """The seventh gaming day ends on a second Monday, of which only the small hours count."""
    for day in range(5, 12):
        send.at(f"2026-01-{day:02}T06:00:00")("open_table", amount=1)
        send.at(f"2026-01-{day + 1:02}T05:59:00")("close_table", amount=1)
    _, open_tables = projections.report(ledger, "play", by="hour").charts
    assert {tables for day in open_tables.series.values() for tables in day} == {1}
