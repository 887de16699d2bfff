"""The books agree with a VIP room in which chips of each set really move."""

import os
from collections import Counter
from decimal import Decimal

import pytest

import projections
from cli.render import as_bytes
from tests.support.accounting import JUDGES, nets
from tests.support.records import rows
from tests.support.vip_room import DAYS, ROLLING, VipRoom

SEEDS = range(int(os.environ.get("SEEDS", 6)))


def cents(amount):
    return int(Decimal(amount) * 100)


def codes(ledger):
    return sorted(rows(ledger, "exceptions", "code amount"), key=str)


@pytest.mark.parametrize("sends_bets", [True, False], ids=["with bets", "on paper"])
@pytest.mark.parametrize("seed", SEEDS)
def test_trays_win_turnover_and_rebate_are_those_of_the_chips(ledger, seed, sends_bets):
    ledger.submit((room := VipRoom(seed, sends_bets)).records)
    assert codes(ledger) == []
    closers = {place: Counter() for place in room.closers}
    for day, table, name, closer in rows(ledger, "trays", "day table chip_set closer"):
        closers[day, table][name] += cents(closer)
    with_sets = {place: +tray for place, tray in closers.items() if tray}
    assert with_sets.items() <= room.closers.items()
    assert all({*room.closers[place]} == {"cash"} for place in closers.keys() - with_sets)
    wins = {(day, table): cents(win) for day, table, win in rows(ledger, "drop", "day table win")}
    assert wins == {place: room.wins[place].total() for place in room.closers}
    found = {row["program"]: row for row in rows(ledger, "programs")}
    assert found.keys() == {program.name for program in room.settled}
    for program in room.settled:
        row = found[program.name]
        assert (cents(row["turnover"]), cents(row["rebate"])) == (program.lost, program.rebate)
        assert row["status"] == "settled" and row["accrued"] == row["rebate"]
        if sends_bets and program.lost:
            assert cents(row["win"]) == program.win
    assert {closing for (closing,) in rows(ledger, "deposits", "closing")} == {"0.00"}
    segments = {row["segment"]: row for row in rows(ledger, "revenue", by="segment")}
    assert sum(cents(row["gross_revenue"]) for row in segments.values()) == sum(wins.values())
    assert cents(segments["premium"]["turnover"]) == sum(program.lost for program in room.settled)
    if sends_bets:
        assert cents(segments["premium"]["win"]) == sum(w["rolling"] for w in room.wins.values())


@pytest.mark.parametrize("form", JUDGES)
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_another_program_accepts_the_journal_and_finds_the_chips(ledger, seed, form, tmp_path):
    ledger.submit((room := VipRoom(seed, sends_bets=seed % 2)).records)
    (file := tmp_path / "books").write_bytes(as_bytes(projections.report(ledger, "journal"), form))
    complaints, balances = JUDGES[form](file)
    assert complaints == "" and balances == nets(rows(ledger, "journal"))
    held = Counter({account: cents(balance) for account, balance in balances.items()})
    for table, tray in room.trays.items():
        assert held[f"Assets:Tray:{table}"] == tray["cash"]
        assert held[f"Assets:RollingTray:{table}"] == sum(tray[name] for name in ROLLING)
        assert -held[f"Income:Tables:{table}"] == sum(room.wins[d, table].total() for d in DAYS)
    assert held["Income:Rebates"] == sum(program.rebate for program in room.settled)
    assert held["Liabilities:Rebates"] == held["Liabilities:FrontMoney"] == 0
    # Every rolling chip is back in the cage, or in a tray.
    assert sum(held[account] for account in held if "Rolling" in account) == 0


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("theft", [("win-variance", "-7.31")]),
        ("swap", [("win-variance", "-7.31"), ("win-variance", "7.31")]),
        ("padding", [("turnover-mismatch", None)]),
    ],
)
def test_each_fault_is_found_and_nothing_else(ledger, seed, fault, expected):
    ledger.submit(VipRoom(seed, fault=(fault, 731)).records)
    assert [found for found in codes(ledger) if found[0] != "rebate-mismatch"] == expected


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_the_parts_of_the_bridge_add_up_to_the_change_in_what_the_chips_gave(ledger, seed):
    ledger.submit((room := VipRoom(seed, fault=("theft", 731))).records)
    sign = {day: 1 if day > "2026-02" else -1 for day in DAYS}
    change = sum(sign[day] * wins.total() for (day, _), wins in room.wins.items()) - 731
    for by in ("table", "patron"):
        found = rows(ledger, "bridge", month="2026-02", by=by)
        parts = "volume", "mix", "luck", "errors", "unknown"
        assert all(sum(cents(row[p]) for p in parts) == cents(row["change"]) for row in found)
        totals = [sum(cents(row[p]) for row in found) for p in ("change", "errors", "unknown")]
        assert totals == [change, -731, 0]
