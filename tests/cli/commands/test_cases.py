"""An alert is taken up and decided, and the log proves the case without telling of it."""

import json
from datetime import date, timedelta
from hashlib import sha256
from pathlib import Path

import pytest

import projections
from ledger.identities import Vault
from ledger.values.days import add_days, simulated_time
from tests.support.fincen import bsa
from tests.support.people import Staff
from tests.support.records import WHY, Script, rows


@pytest.fixture
def alert(house, enter, vault, details):
    """The id of A's structuring."""
    vault.set({"A": details})
    enter("buy_in", amount="9500", patron="A")
    enter.at("2026-01-06T12:00:00")("cage", kind="deposit", amount="9400", patron="A")
    [(id,)] = rows(house, "alerts", "id")
    return id


@pytest.fixture
def case(pitledger):
    def case(*arguments, keys=None, **how):
        if keys is None:
            return pitledger("case", *arguments, **how).output
        found = pitledger("case", *arguments, "--format", "json").json()["rows"]
        return [tuple(row[key] for key in keys.split()) for row in found]

    return case


def test_an_alerts_id_outlasts_late_entries_links_and_periods(house, enter, alert):
    enter("buy_in", amount="50", patron="A")
    enter("link_patron", patron="A", same_as="B")
    enter("buy_in", amount="50", patron="B", at="2026-01-05T07:00:00")
    for period in ({}, {"day": "2026-01-06"}):
        assert rows(house, "alerts", "id patrons", **period) == [(alert, ["B"])]


def test_a_decided_alert_leaves_the_queue_and_returns_on_new_evidence(case, enter, alert):
    assert case("queue", keys="id status") == [(alert, "new")]
    assert "Case 1 (A) is open" in case("take", alert)
    assert case("queue", keys="status case") == [("in review", 1)]
    case("close", 1, input="A known tour group\n")
    enter("buy_in", amount="70", patron="B")
    assert case("queue", keys="id") == []
    assert "reopen it first" in case("take", alert, status=1)
    enter("buy_in", amount="70", patron="A")
    assert case("queue", keys="id status") == [(alert, "new evidence")]
    assert "Case 1 (A) is open" in case("take", alert)
    case("report", 1, "--text", "Split on purpose")
    assert case("queue", keys="id") == []
    case("filed", 1, bsa(1))
    enter("buy_in", amount="70", patron="A")
    assert "Case 2 (A) is open" in case("take", alert)
    assert case("list", keys="case status bsa_id") == [(2, "open", None), (1, "reported", bsa(1))]


def test_a_report_has_a_deadline_a_summary_and_an_id(case, house, vault, alert):
    today = house.calendar.today()
    case("take", alert)
    assert "first decide" in case("filed", 1, bsa(1), status=1)
    assert f"by {add_days(today, 30)}" in case("report", 1, "--text", "First <b>line\nSecond line")
    assert "by 2026-02-05" in case("report", 1, "--detected", "2026-01-06")
    assert case("list", keys="status") == [("overdue",)]
    assert "14 digits" in case("filed", 1, "123", status=1)
    assert "before the detection" in case("filed", 1, bsa(1), "--sent", "2026-01-01", status=1)
    case("filed", 1, bsa(1), "--sent", "2026-02-06")
    assert case("list", keys="status late") == [("reported", True)]
    vault.erase("A", "asked", override=True)
    case("summary", 1, "-o", "summary.html")
    page = Path("summary.html").read_text()
    wanted = "Quuxworthy", "000547391", "2026-01-05 to 2026-01-06", "Cash in 18,900.00", "9,400.00"
    assert all(text in page for text in (*wanted, "First &lt;b&gt;line<br>Second line", bsa(1)))
    assert Path("summary.html").stat().st_mode & 0o077 == 0
    for step in ("reopen", "close"):
        case(step, 1, "--text", "Another look")
    assert case("list", keys="status bsa_id late") == [("reported", bsa(1), True)]
    for step in ("unfile", "close", "reopen"):
        case(step, 1, "--text", "A mistake")
    assert case("list", keys="status bsa_id due") == [("overdue", None, "2026-02-05")]


def test_a_link_that_adds_earlier_cash_keeps_the_case(case, house, enter):
    enter("buy_in", amount="50", patron="B")
    for day in ("05", "06"):
        enter("buy_in", amount="9500", patron="A", at=f"2026-01-{day}T12:00:00")
    case("take", case("queue", keys="id")[0][0])
    case("close", 1, "--text", "A known tour group")
    enter("link_patron", patron="A", same_as="B")
    [(id, *state)] = case("queue", keys="id status case")
    assert state == ["new evidence", 1] and "Case 1 (A, B) is open" in case("take", id)
    assert case("queue", keys="status") == [("in review",)]


def test_one_identity_returns_when_its_link_is_voided(case, vault, details, enter):
    vault.set({"A": details, "B": details})
    [(id,)] = case("queue", keys="id")
    case("take", id)
    link = enter("link_patron", patron="A", same_as="B")
    case("close", 1, "--text", "Linked")
    enter("void", of=link, **WHY)
    assert case("queue", keys="id status") == [(id, "new evidence")]


def test_a_second_decision_does_not_rewrite_the_report_that_was_filed(case, alert):
    case("take", alert)
    case("report", 1, "--text", "As filed", "--detected", "2026-01-06")
    case("filed", 1, bsa(1), "--sent", "2026-02-06")
    for last in (("close", 1, "--text", "Nothing new"), ("filed", 1, bsa(2))):
        case("reopen", 1, "--text", "Another look")
        case("report", 1, "--text", "Second thoughts")
        case(*last)
        assert case("list", keys="status late") == [("reported", True)]
    case("unfile", 1, "--text", "Never sent")
    case("close", 1, "--text", "Nothing new")
    assert case("list", keys="bsa_id due") == [(bsa(1), "2026-02-05")]
    page = case("summary", 1, "-o", "-")
    assert "As filed" in page and "Second thoughts" not in page


def test_a_decision_that_was_dropped_does_not_return_with_new_evidence(case, enter, alert):
    case("take", alert)
    case("report", 1, "--text", "Split on purpose", "--detected", "2026-01-06")
    case("close", 1, "--text", "Explained after all")
    enter("buy_in", amount="70", patron="A")
    case("take", alert)
    in_30_days = date.fromisoformat(enter.ledger.calendar.today()) + timedelta(30)
    assert case("list", keys="status due") == [("open", in_30_days.isoformat())]


def test_an_open_case_has_30_days_from_its_detection(case, house, alert):
    assert "due by 2026-02-04" in case("open", "A", "--text", "A word", "--detected", "2026-01-05")
    assert case("list", keys="status due") == [("overdue", "2026-02-04")]
    assert ("case", "2026-02-04", True) in rows(house, "todo", "kind due overdue")
    case("close", 1, "--text", "Explained")
    assert case("list", keys="status due") == [("closed", None)]


def test_a_summary_adds_only_what_is_still_the_subjects(case, enter, alert):
    case("take", alert)
    case("report", 1, "--text", "Split on purpose")
    enter("correct", of="r1", patron="B", **WHY)
    page = case("summary", 1, "-o", "-")
    assert "Cash in 9,400.00" in page and "18,900" not in page and "not counted" in page


def test_abroad_the_deadline_is_given_and_any_reference_taken(case, enter, alert):
    enter("set_thresholds", day="2026-02-01", regime="australia")
    assert "give the `patron`" in case("open", " ", "--text", "A dealer's word", status=1)
    case("open", "A", "--from", "2026-01-06", "--text", "A dealer's word")
    case("take", alert, "--into", 1)
    assert "`due` is needed" in case("report", 1, "--text", "Why", status=1)
    case("report", 1, "--text", "Why", "--due", "2199-01-01")
    case("filed", 1, "SMR-77")
    assert case("list", keys="alerts bsa_id") == [(["referral", "structuring"], "SMR-77")]


@pytest.mark.parametrize(
    "id", ["20260106-00000000", "99999999-0", "same-0", "", "２０２６０１０６"]
)
def test_an_alert_that_is_not_there_opens_no_case(case, alert, id):
    assert "there is no alert" in case("take", id, status=1)


def test_an_examiner_sees_who_did_what(case, pitledger, house, passwords, alert):
    Staff(house).dual_control()
    assert "a user must sign it" in case("take", alert, status=1)
    for command in (("queue",), ("take", alert), ("log",), ("verify",)):
        assert "role" in case(*command, "--user", "auditor", status=1)
    case("take", alert, "--user", "compliance")
    later = add_days(house.calendar.today(), 2)
    with simulated_time(house.calendar.start_of(later)):
        case("note", 1, "--text", "Asked the pit", "--user", "compliance2")
    [first, second] = case("log", keys="who signers what at")
    assert first[:2] == ("compliance", "proven") and alert in first[2]
    assert second[:3] == ("compliance2", "proven", "Added a note. Asked the pit")
    assert second[3].startswith(f"{later}T06:00:00")
    case("verify", "-o", "proofs.jsonl")
    proofs = [json.loads(line) for line in Path("proofs.jsonl").read_text().splitlines()]
    assert len({json.loads(proof["text"])["salt"] for proof in proofs}) == 2
    for proof in proofs:
        [event] = house.reader.at([proof["position"]])
        assert sha256(proof["text"].encode()).hexdigest() == event.sha256
    assert projections.verify(house).ok


@pytest.mark.parametrize(
    "text", [b"", b"[]", b"\xff", b'{"x":' + b"[" * 100_000], ids=["empty", "list", "bytes", "deep"]
)
def test_a_file_that_is_no_backup_is_refused(on_stored, tmp_path, text):
    (tmp_path / "cases.json").write_bytes(text)
    refused = on_stored("case", "restore", "cases.json", status=1)
    assert "not a file from `case backup`" in refused.stderr


def test_a_changed_or_missing_entry_is_found_and_restored(on_stored, stored, tmp_path):
    def case(*arguments, status=0):
        return on_stored("case", *arguments, status=status).output

    Script(stored)("buy_in", amount="5", patron="A")
    case("open", "A", "--text", "A word")
    for step in ("note", "close"):
        case(step, 1, "--text", "As it was")
    case("backup", "cases.json")
    db = stored.database
    # Even the key's holder cannot rewrite one.
    cipher = Vault(stored).cipher
    [(row,)] = db.query("SELECT sealed FROM cases WHERE position = 4")
    forged = cipher.seal(4, cipher.open(4, row).replace(b"As it was", b"Rewritten"), 4096)
    with db.transaction():
        db.query("UPDATE cases SET sealed = ? WHERE position = 4", forged)
        db.query("DELETE FROM cases WHERE position = 5")
    for said in (case("verify", status=1), case("list"), case("queue"), case("log")):
        assert (
            "(position 5)" in said and "not what the log sealed" in said and "Rewritten" not in said
        )
    assert "2 restored" in case("restore", "cases.json")
    assert "All 3 entries" in case("verify")
    (tmp_path / "other.key").write_text("00" * 32)
    assert "does not open the cases" in case("list", "--identity-key", "other.key", status=3)
    wrong = "--identity-key", "missing.key", "--city", "Reno"
    assert "cannot read" in on_stored("patron", "set", "A", *wrong, status=3).stderr
