"""Each of the analysts' views agrees with its report, on disordered floors."""

from collections import Counter, defaultdict
from decimal import Decimal

import pytest

import projections
from projections.books.snapshot import has_chip_sets
from tests.support.analysis import view
from tests.support.floors import cases, stored_floor
from tests.support.records import BANKER_WINS, DAY, Script

CASES = cases(sqlite="unruly-0 messy-0 long-0 ahead-4 mishaps-0", postgres="vip-5 cage-5 messy-1")
RECORDS_BETWEEN_CHECKS = 23


def in_report(ledger, name):
    """The report's rows, with money in cents."""
    return [
        {key: int(value * 100) if isinstance(value, Decimal) else value for key, value in cells}
        for cells in (row.items() for row in projections.report(ledger, name).rows)
    ]


def listed(rows, columns, **renamed):
    """The rows in no order, with only these columns."""
    return Counter(
        tuple(str(value) if name == "day" else value for name, value in cells)
        for cells in ([(name, row[renamed.get(name, name)]) for name in columns] for row in rows)
    )


def agree(ledger, name, report, left_out=(), **renamed):
    rows, due = view(ledger, name), in_report(ledger, report)
    columns = [column for column in (rows or [{}])[0] if column not in left_out]
    assert listed(rows, columns) == listed(due, columns, table_name="table", **renamed)


def table_days_agree(ledger):
    of_sets = ["turnover"] * (not has_chip_sets(ledger.reader)) + ["premium_win"]
    agree(ledger, "table_days", "drop", of_sets, table_drop="drop")
    days = [row for row in view(ledger, "table_days") if row["win"] is not None]
    for segment in projections.report(ledger, "drop", by="segment").rows:
        if segment["segment"] == "premium":
            assert sum(day["premium_win"] or 0 for day in days) == (segment["win"] or 0) * 100


def commission_agrees(ledger):
    agree(ledger, "commission", "commission")


def journal_agrees(ledger):
    agree(ledger, "journal", "journal")


def markers_agree(ledger):
    """The report puts linked ids under one of them, and the view has the id on the marker."""
    agree(ledger, "markers", "markers", ["patron"], in_pit="closing")
    for row in view(ledger, "markers")[:5]:
        if row["patron"]:
            theirs = projections.report(ledger, "markers", patron=row["patron"]).rows
            assert row["marker"] in [marker["marker"] for marker in theirs]


def play_agrees(ledger):
    names = {"player_wins": "player", "banker_wins": "banker", "ties": "tie", "void_rounds": "void"}
    same = "rounds", "bets", "handle", "theoretical_win", "recorded_win", "actual_win"
    names |= {name: name for name in same}
    hours = defaultdict(list)
    for row in view(ledger, "play_by_hour"):
        hours[row["day"], row["table_name"]].append(row)
    for row in in_report(ledger, "commission"):
        at_table = [h for h in hours[str(row["day"]), row["table"]] if not h["is_hand_history"]]
        assert sum(hour["commission_assessed"] for hour in at_table) == row["assessed"]
    for row in in_report(ledger, "play"):
        own = hours.pop((row["day"] and str(row["day"]), row["table"]), [])
        for column, key in names.items():
            assert sum(hour[column] or 0 for hour in own) == (row[key] or 0), (column, row)
        assert {hour["actual_win"] is None for hour in own} <= {row["actual_win"] is None}
    assert not any(hours.values())


CHECKS = table_days_agree, commission_agrees, journal_agrees, markers_agree, play_agrees


def check_now_and_then(ledger):
    """So the views are advanced in many steps, and are judged while tables are open."""
    submit, calls = ledger.writer.submit, Counter()

    def submit_and_check(*arguments, **options):
        answers = submit(*arguments, **options)
        calls["made"] += 1
        if calls["made"] < 600 and calls["made"] % 3 == 0:
            projections.catch_up(ledger)
            for check in CHECKS if calls["made"] % RECORDS_BETWEEN_CHECKS == 0 else ():
                check(ledger)
        return answers

    ledger.writer.submit = submit_and_check


@pytest.fixture(scope="module", params=CASES)
def floor(request):
    with stored_floor(request, check_now_and_then) as ledger:
        projections.catch_up(ledger)
        yield ledger


@pytest.mark.parametrize("check", CHECKS)
def test_a_view_agrees_with_its_report(floor, check):
    check(floor)


def test_views_that_were_advanced_in_steps_verify(floor):
    assert projections.verify(floor).problems == []


@pytest.mark.parametrize(
    "opener", [{"every_bet": False}, {"game": "blackjack"}, {"shift": '"every_bet":false'}]
)
def test_tables_that_send_only_some_bets_or_none_agree_too(stored, opener):
    send = Script(stored, "b 1")
    send("open_table", amount="1000", **opener)
    if "game" not in opener:
        send("shuffle", shoe="1", decks=8)
        send("bet", round=1, on="banker", amount="100")
        send.deal(1, BANKER_WINS)
    for type, fields in [("buy_in", {}), ("close_table", {}), ("count", {"day": DAY})]:
        send(type, amount="50", **fields)
        projections.catch_up(stored)
        for check in CHECKS:
            check(stored)
