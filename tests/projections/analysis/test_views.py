"""The analysts' views: their hours, their freshness, what they hide, and how they are checked."""

import re
import time
from datetime import datetime

import pytest

import projections
from ledger import Ledger
from ledger.policy import SCOPES
from ledger.store import analysis
from ledger.store.upgrade import ADDED_TABLES
from projections.analysis import projection
from tests.support.analysis import VIEWS, select, view
from tests.support.people import make_token
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TIE, TWO, WHY, Script
from tests.support.server import ROOT, eventually


def play(send, round, time, hands):
    send.at(time)("bet", round=round, on="banker", amount="100", patron="P1")
    send.deal(round, hands)


def hours(ledger, *columns):
    projections.catch_up(ledger)
    return sorted(tuple(row[name] for name in columns) for row in view(ledger, "play_by_hour"))


@pytest.fixture
def floor(stored):
    send = Script(stored).open()
    play(send, 1, f"{DAY}T10:30:00", BANKER_WINS)
    send("issue_marker", marker="M/1%2F", patron="P1", amount="500")
    send("close_table", amount="905")
    send("count", day=DAY, amount="0")
    projections.catch_up(stored)
    return send


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kathmandu"])
def test_a_round_is_in_the_local_hour_in_which_it_began(db, key, zone):
    with Ledger.create(db, key, timezone=zone) as ledger:
        send = Script(ledger).open()
        play(send, 1, f"{DAY}T23:00:00", BANKER_WINS)
        play(send, 2, f"{DAY}T23:59:59", TIE)
        play(send, 3, "2026-01-06T00:00:01", PLAYER_WINS)
        columns = "day hour_start hour_of_day rounds ties handle actual_win commission_assessed"
        assert hours(ledger, *columns.split()) == [
            (DAY, f"{DAY} 23:00:00", 23, 2, 1, 20000, -9500, 500),
            (DAY, "2026-01-06 00:00:00", 0, 1, 0, 10000, 10000, 0),
        ]


def test_play_follows_its_opening_to_another_day(stored, floor):
    floor("correct", of="r1", to_day="2026-01-04", table=None, **WHY)
    assert hours(stored, "day", "hour_start") == [("2026-01-04", f"{DAY} 10:00:00")]


def test_a_hand_history_with_no_times_has_no_day_and_no_hour(stored, on_stored):
    on_stored("import", "-", input="shoe,round,player,banker\n1,1,9H KD,2C 3S\n")
    columns = "day", "hour_start", "hour_of_day", "is_hand_history", "player_wins"
    assert hours(stored, *columns) == [(None, None, None, True, 1)]


def test_a_marker_has_its_own_name(stored, floor):
    [row] = view(stored, "markers")
    assert (row["marker"], row["patron"], row["in_pit"]) == ("M/1%2F", "P1", 50000)


def test_postgresql_gives_real_dates_and_times(new_db, key):
    with Ledger.create(new_db("postgres"), key, timezone="UTC") as ledger:
        sql = "SELECT DISTINCT column_name::text, data_type::text FROM information_schema.columns"
        found = ledger.database.query(
            f"{sql} WHERE starts_with(table_name, 'analysis_') "
            "AND column_name IN ('day', 'hour_start', 'recorded_at')"
        )
    assert sorted(found) == [
        ("day", "date"),
        ("hour_start", "timestamp without time zone"),
        ("recorded_at", "timestamp with time zone"),
    ]


def test_the_status_says_how_far_behind_the_views_are_and_a_report_does_not_move_them(
    stored, floor
):
    reached, recorded_at = stored.position, list(stored.events())[-1].recorded_at
    floor("open_table", amount="905")
    projections.report(stored, "drop")
    [status] = view(stored, "status")
    assert datetime.fromisoformat(status.pop("recorded_at")) == datetime.fromisoformat(recorded_at)
    assert status == {
        "currency": "USD",
        "decimal_places": 2,
        "timezone": "America/Los_Angeles",
        "position": reached,
        "events_behind": stored.position - reached,
    }
    stored.database.query("DELETE FROM tracking")
    [status] = view(stored, "status")
    assert (status["position"], status["events_behind"]) == (0, stored.position)


def test_catching_up_reads_only_the_shoes_that_changed(stored, floor, monkeypatch):
    send = Script(None, "B2").open()
    play(send, 1, f"{DAY}T11:00:00", TIE)
    stored.submit(send.sent, source="B2")
    read, shoe_hours = [], projection.shoe_hours
    monkeypatch.setattr(
        projection, "shoe_hours", lambda at, shoes: read.extend(shoes) or shoe_hours(at, shoes)
    )
    assert hours(stored, "table_name") == [("B1",), ("B2",)]
    assert [shoe.split("/")[1] for shoe in read] == ["B2"]


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_under_a_server_a_posted_record_shows_within_a_minute(stored, db, key, serve):
    token, send = make_token(stored, "pit", SCOPES), Script(None).open()
    send("fill", slip=1, amount="500")
    play(send, 1, f"{DAY}T10:30:00", BANKER_WINS)
    server, began = serve(db, key), time.monotonic()
    position = server.post(send.sent, token).json()["position"]
    eventually(lambda: time.sleep(0.5) or view(stored, "status")[0]["position"] >= position)
    assert time.monotonic() - began < 60
    [day], [hour] = view(stored, "table_days"), view(stored, "play_by_hour")
    assert (day["status"], day["fills"], day["play_win"]) == ("open", 50000, -9500)
    assert hour["handle"] == 10000


def test_what_a_viewer_may_not_see_changes_no_view(stored, floor):
    def everything():
        projections.catch_up(stored)
        return {
            name: select(stored.database.address, f"SELECT * FROM {name}") for name in VIEWS[1:]
        }

    before, start = everything(), stored.position
    for kind in ("check_cashing", "chip_redemption", "chip_purchase"):
        floor("cage", kind=kind, patron="Secret", amount="20000", table=None)
        floor("cage", kind=kind, patron="P1", amount="20000")
    floor("link_patron", patron="P1", same_as="Secret", table=None)
    filing = {"bsa_id": "1" * 14, "position": stored.position}
    floor("file_ctr", day=DAY, patron="Secret", table=None, **filing)
    seen = projections.trail(stored, roles=["viewer"]).rows
    assert seen and all(row["position"] <= start for row in seen)
    assert everything() == before


def test_a_payment_at_the_cage_shows_as_it_does_in_a_viewers_reports(stored, floor):
    floor("transfer_marker", marker="M/1%2F", signed=TWO)
    floor("cage", kind="marker_payment", marker="M/1%2F", patron="P1", amount="200", table=None)
    projections.catch_up(stored)
    [shown] = projections.report(stored, "markers", roles=["viewer"]).rows
    assert view(stored, "markers")[0]["paid_at_cage"] == shown["paid_at_cage"] * 100 == 20000
    journal = projections.report(stored, "journal", roles=["viewer"]).rows
    assert sorted((row["account"], row["debit"]) for row in view(stored, "journal")) == sorted(
        (row["account"], row["debit"] * 100) for row in journal
    )


@pytest.mark.parametrize(
    ("edit", "is_seen_since"),
    [
        ("UPDATE shoe_hours SET paid = paid + 1", True),
        ("DELETE FROM shoe_hours", True),
        ("UPDATE shoe_hours SET shoe = 'shoe/none'", True),
        ("UPDATE journal_lines SET debit = 'Assets:Mine' WHERE line = 'closer'", True),
        ("INSERT INTO journal_lines VALUES ('B9', 'fills', true, '', '', '', '')", False),
        ("UPDATE reach SET decimal_places = 3", True),
        ("DELETE FROM tracking WHERE name = 'totals.4'", True),
    ],
)
def test_verify_finds_an_edit_of_the_rows_behind_the_views(stored, floor, edit, is_seen_since):
    stored.database.query(edit)
    [problem] = projections.verify(stored).problems
    assert "analysis.4 differs" in problem.message
    assert projections.verify(stored, since=stored.checkpoint_at(1)).ok != is_seen_since
    projections.rebuild(stored)
    assert projections.verify(stored).ok


def replace_view(db, name, select):
    with db.transaction():
        db.run_script(f"DROP VIEW {name};\n\nCREATE VIEW {name} AS {select}")


def test_verify_finds_a_replaced_view_and_upgrade_puts_it_back(stored, floor, on_stored):
    db, name = stored.database, "analysis_table_days"
    select = analysis.definitions(db.dialect)[name]
    replace_view(db, name, select.replace("table_drop, win,", "table_drop, win - 1 AS win,"))
    [problem] = projections.verify(stored).problems
    assert name in problem.message and "`pitledger upgrade`" in problem.message
    on_stored("upgrade")
    assert projections.verify(stored).ok


def test_a_later_release_replaces_the_views_through_upgrade(stored, floor, on_stored, monkeypatch):
    later = analysis.definitions(stored.database.dialect) | {"sql_views_9": "SELECT 1 AS present"}
    later["analysis_journal"] = later["analysis_journal"].replace(
        "memo\nFROM", "memo, 7 AS n\nFROM"
    )
    monkeypatch.setattr(analysis, "definitions", lambda dialect: later)
    dialect = stored.database.dialect
    monkeypatch.setitem(ADDED_TABLES, "sql_views_9", {dialect: analysis.script(dialect)})
    assert "sql_views_9" in on_stored("upgrade").stdout
    assert {row["n"] for row in view(stored, "journal")} == {7}


def test_the_manual_has_every_column_and_its_queries_run(stored, floor):
    manual = (ROOT / "docs/analysis.md").read_text()
    for name in VIEWS:
        section = manual.partition(f"## `{name}`")[2].partition("\n## ")[0]
        for column in select(stored.database.address, f"SELECT * FROM {name}")[0]:
            assert f"`{column}`" in section, (name, column)
    for query in re.findall("```sql\n(.*?)```", manual, re.DOTALL):
        assert stored.database.query(query)
