"""The shared table logs and the real feed, through the command, on both databases."""

import json

import pytest

from tests.support.records import holds, rows

LIVE = ["cards=pk", "id=rs", "at=updated_at", "winner=transformationResult"]


def assert_same_rows(expected, found):
    found = list(found)
    for wanted in expected:
        twin = next((row for row in found if holds(wanted, row)), None)
        assert twin, wanted
        found.remove(twin)
    assert found == []


@pytest.mark.parametrize("name", ["one-table", "floor"])
def test_an_example_gives_its_expected_rows_and_no_others(shared, stored, on_stored, name):
    expected = json.loads((shared / "examples" / f"{name}.expected.json").read_text())
    expected["exceptions"] = [
        {key: value for key, value in row.items() if value is not None}
        for row in expected["exceptions"]
    ]
    on_stored("import", shared / "examples" / f"{name}.jsonl")
    for report in ("drop", "commission", "play", "exceptions"):
        everything = on_stored("report", report, "--format", "json").json()["rows"]
        assert_same_rows(expected[report], everything)
        days = [rows(stored, report, day=day) for day in ("2025-11-01", "2025-11-02")]
        assert days[0] + days[1] == everything
    assert_same_rows(expected["replay"], on_stored("replay", "--format", "json").json()["rows"])
    assert on_stored("verify", "--format", "json").json()["ok"]


def test_the_live_feed_imports_with_its_wrong_winners_held(shared, stored, on_stored):
    command = ["import", shared / "real" / "live-rounds.csv", "--format", "json"]
    command += [f"--column={column}" for column in LIVE]
    assert on_stored(*command, status=1).json()["position"] == 1
    first = on_stored(*command, "--quarantine").json()
    assert first["accepted"] == 3306
    assert [refused["code"] for refused in first["refused"]] == ["wrong-winner"] * 14
    again = on_stored(*command, "--quarantine").json()
    assert (again["accepted"], again["duplicates"], again["position"]) == (
        0,
        3306,
        first["position"],
    )
    assert sum(rounds for (rounds,) in rows(stored, "play", "rounds")) == 3306
    assert rows(stored, "exceptions", "code") == [("misdeal",)] * 14
    on_stored("verify")
