"""What was stored in format 1 must open, verify and report the same for ever.

The files in `format1/` are made up, and never change. Their keys protect nothing.
"""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import projections
from ledger import Ledger, Refusal
from ledger.events import CATALOGUE
from projections.reports import REPORTS
from tests.support import outside_verifier
from tests.support.fincen import answer_to, bsa
from tests.support.records import Script, as_json, holds, rows

FROZEN = Path(__file__).with_name("format1")
FIXTURES = sorted(bundle.parent for bundle in FROZEN.parent.glob("*/bundle"))


def answer(ledger, asked):
    """`asked` is `feed-v2`, or a report's name with its options: `history?patron=A`."""
    name, _, options = asked.partition("?")
    if name == "feed-v2":
        return as_json(projections.feed(ledger))
    # Deadlines go by the clock, unless a position is given.
    return rows(ledger, name, **{"as_of": ledger.position, **dict(parse_qsl(options))})


def assert_a_first_feeds_cursor_moves(ledger, first_feed):
    """By the changelog, event N of `/v1/feeds/cage` is the Nth that is of none of four types."""
    unheard = {"acknowledge_request", "decline_request", "set_credit_limit", "write_off"}
    heard = [
        event
        for event in as_json(projections.feed(ledger))
        if unheard.isdisjoint({event["type"].split(".")[1], event["data"].get("of_type")})
    ]
    for old, new in zip(first_feed, heard, strict=True):
        assert new["type"] == old["type"].replace(".v1", ".v2")
        assert holds(old["data"], new["data"])
    with pytest.raises(Refusal, match=r"follow CHANGELOG\.md"):
        projections.feed(ledger, first_feed[0]["id"])


def assert_same_answers(db, folder=FROZEN):
    expected = json.loads((folder / "answers.json").read_text())
    with Ledger.open(db) as ledger:
        if "feed" in expected:
            assert_a_first_feeds_cursor_moves(ledger, expected.pop("feed"))
        for asked, frozen in expected.items():
            assert holds(frozen, answer(ledger, asked)), asked


def test_the_frozen_ledger_verifies_and_answers_the_same(frozen, pitledger):
    for _ in ("as stored", "rebuilt"):
        pitledger(
            "--db", frozen, "verify", "--public-key", "keys.txt", "--checkpoint", "early.checkpoint"
        )
        pitledger("--db", frozen, "upgrade")
        assert_same_answers(frozen)
        pitledger("--db", frozen, "rebuild")
    pitledger("--db", frozen, "export", "again")
    for file in (FROZEN / "bundle").iterdir():
        assert Path("again", file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_frozen_bundle_restores_and_answers_the_same(folder, db, pitledger):
    pitledger("--db", db, "restore", folder / "bundle", "--public-key", folder / "keys.txt")
    assert_same_answers(db, folder)
    assert outside_verifier.check(folder / "bundle")[0]


def test_the_frozen_receipt_holds(pitledger):
    pitledger("check-receipt", FROZEN / "receipt.txt", "--public-key", FROZEN / "keys.txt")


def test_the_frozen_ledger_knows_its_records_and_takes_more(frozen, pitledger, key):
    def run(*arguments):
        return pitledger("--db", frozen, "--key", key, *arguments)

    run("upgrade")
    run("key", "recover", "--reason", "the fixture keeps no signing key")
    with Ledger.open(frozen, key) as ledger:
        position = ledger.position
        run("import", "day.jsonl")
        run("import", "hands.csv", "--mapping", "hands.toml", "--quarantine")
        assert ledger.position == position
        Script(ledger, start="2026-01-06T11:00").deal(2, (["9", "K"], ["2", "3"]), id="new")
    secret = ("--identity-key", "identity.key")
    assert "Madeup" in run("patron", "show", "P1", "--full", "--reason", "test", *secret).stdout
    run("patron", "restore", "identities.json", *secret)
    assert "cage" in run("token", "list").stdout
    run("verify")


def test_frozen_users_sign_in_and_approve_what_was_waiting(pitledger, monkeypatch):
    folder = FROZEN.with_name("signed_acts")
    pitledger("restore", folder / "bundle")
    pitledger("key", "recover", "--reason", "the fixture keeps no signing key")
    pitledger("user", "restore", folder / "users.json")
    [waiting] = pitledger("report", "approvals", "--format", "json").json()["rows"]
    monkeypatch.setenv("PITLEDGER_PASSWORD", "correct horse battery")
    pitledger("approve", waiting["proposal"], "--user", "auditor2")
    assert pitledger("report", "drop", "--format", "json").json()["totals"]["win"] == "500.00"


def test_frozen_cases_open_and_a_frozen_batch_is_answered(pitledger, monkeypatch):
    folder = FROZEN.with_name("cases_and_filings")
    monkeypatch.setenv("PITLEDGER_IDENTITY_KEY", str(folder / "identity.key"))
    pitledger("restore", folder / "bundle")
    pitledger("key", "recover", "--reason", "the fixture keeps no signing key")
    pitledger("patron", "restore", folder / "identities.json")
    pitledger("case", "restore", folder / "cases.json")
    queue = pitledger("case", "queue", "--format", "json").json()["rows"]
    assert [row["code"] for row in queue] == ["same-identity"], "the decided alert keeps its id"
    [case] = pitledger("case", "list", "--format", "json").json()["rows"]
    assert (case["status"], case["due"], case["bsa_id"]) == ("reported", "2026-02-09", bsa(9))
    assert "Madeup 4" in pitledger("case", "summary", 1, "-o", "-").stdout
    Path("answer.xml").write_text(answer_to((folder / "batch.xml").read_text(), first_id=3))
    pitledger("ctr", "acknowledge", "answer.xml", "--batch", folder / "batch.xml")
    pitledger("patron", "set", "A", "--city", "Elsewhere")
    [a] = pitledger("report", "filings", "--patron", "A", "--format", "json").json()["rows"]
    assert (a["status"], a["bsa_id"], a["amends"]) == ("filed", bsa(3), bsa(1))


def test_frozen_answers_are_remembered_and_a_frozen_import_is_taken_back(pitledger):
    pitledger("restore", FROZEN.with_name("taken_back") / "bundle")
    pitledger("key", "recover", "--reason", "the fixture keeps no signing key")
    Path("cage.csv").write_text(
        "Gaming Date,Time,Rated As,Type,Amount\n05/03/2026,14:00,K7,Chip purchase,12000\n"
    )
    pitledger("import", "cage.csv")
    signed = ("--signed", "supervisor=E4", "--signed", "auditor=E9")
    pitledger("void-import", 4, "--reason", "another casino's", *signed)
    filings = pitledger("report", "filings", "--format", "json").json()["rows"]
    assert [(row["day"], row["patron"], row["status"] == "withdrawn") for row in filings] == [
        ("2026-03-04", "K2", True),
        ("2026-03-05", "K7", False),
    ]


def test_the_fixtures_hold_every_event_type_and_report():
    types, reports = set(), set()
    for folder in FIXTURES:
        lines = (folder / "bundle" / "events.jsonl").read_text().splitlines()
        types |= {json.loads(line)["type"] for line in lines}
        asked = json.loads((folder / "answers.json").read_text())
        reports |= {one.partition("?")[0] for one in asked}
    how = "add a folder to tests/compatibility/, with a `bundle/`, its keys.txt and answers.json"
    assert not types - set(CATALOGUE), "users' ledgers hold these event types, so put them back"
    assert not set(CATALOGUE) - types, f"no fixture holds these event types; {how}"
    assert not set(REPORTS) - reports, f"no fixture holds these reports; {how}"


def test_the_frozen_figures_are_those_that_the_rules_give():
    [day, _] = json.loads((FROZEN / "answers.json").read_text())["drop"]
    # Drop is 10,605 + 900 - 100. Patrons were paid 29.30 - 5 + 100, and half of 1.00 was collected.
    assert (day["drop"], day["play_win"], day["variance"]) == ("11405.00", "-124.80", "0.00")
    _, day, _ = json.loads((FROZEN.parent / "corrected_times/answers.json").read_text())["drop"]
    # Win is 600 + 12,000 + 15,000 - 1,000 - 25,000. Banker paid 12,000, and 600 was collected.
    assert (day["win"], day["play_win"]) == ("1600.00", "-11400.00")
    january, february = json.loads((FROZEN.parent / "month_end/answers.json").read_text())[
        "revenue"
    ]
    # Win is 60,000 + 5,000 + 67,000 - 100,000 - 20,000. Of 30,000 of credit, 10,000 came back.
    assert (january["gross_revenue"], february["gross_revenue"]) == ("-8000.00", "4000.00")
    day, *_ = json.loads((FROZEN.parent / "live_tables/answers.json").read_text())["drop"]
    # A released 11,000 lost. Of the bets of 100, two lost, and four won, one of them on a misdeal.
    assert day["play_win"] == "10800.00"
    answers = json.loads((FROZEN.parent / "registered_floor/answers.json").read_text())
    # A box of 197 was corrected to 196 after its month was closed, and 200 had been logged.
    assert [row["debit"] for row in answers["journal?month=2026-02&to_post=true"]] == [
        "1.00",
        "0.00",
    ]
    assert [row["short"] for row in answers["tolerances"]] == ["4.00"]
    [day] = json.loads((FROZEN.parent / "taken_back/answers.json").read_text())["drop"]
    # The mended trays, and the slips and the box that were put back: 55,500 + 300 + 4,000 - 52,000.
    assert (day["table"], day["win"]) == ("MB1", "7800.00")
