import re
import shutil
import subprocess
from decimal import Decimal
from hashlib import sha256
from types import SimpleNamespace

from ledger import Ledger
from tests.support.browsing import Visitor
from tests.support.people import ROLES
from tests.support.records import rows
from tests.support.server import PITLEDGER, ROOT


def test_the_same_options_give_the_log_that_was_released(pitledger):
    log = pitledger("simulate", "--tables=2", "--days=2", "--faults", "--schemes", "--seed=3")
    assert sha256(log.stdout_bytes).hexdigest()[:32] == "7d22e6eaa5f37ab9e7e822d1f450ab7e"


def test_the_served_demo_has_a_sign_in_and_work_for_each_role(tmp_path):
    command = *PITLEDGER, "demo", "--serve", "--days=2", "--port=0", f"--out={tmp_path}"
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            said = ""
            while "Listening" not in said and (line := demo.stdout.readline()):
                said += line
            passwords = dict(re.findall(r"^  ([a-z]+) +(\S+)$", said, re.M))
            assert sorted(passwords) == sorted(ROLES) and len(set(passwords.values())) == 6
            [url] = re.findall(r"http://127\.0\.0\.1:\d+", said)
            clerk = Visitor(SimpleNamespace(url=url), "clerk", passwords["clerk"])
            sheet = {"file": ("counts.csv", (tmp_path / "count-sheet.csv").read_bytes())}
            assert "New rows 1" in clerk.send(clerk.get("/import"), files=sheet).text
        finally:
            demo.terminate()
        assert demo.wait(60) == 0
    with Ledger.open(tmp_path / "casino.db") as ledger:
        found = {code for (code,) in rows(ledger, "exceptions", "code")}
        assert {"cash-variance", "mispay", "uncounted", "copy-mismatch", "not-reported"} <= found
        assert rows(ledger, "approvals", "needs") == [(["auditor"],), (["admin"],)]
        assert ("due", "missing") in rows(ledger, "filings", "status identity")
        [(tables, drop)] = rows(ledger, "days", "tables drop", day="yesterday")
        leads = rows(ledger, "protection", "code", day="yesterday")
        assert sorted(leads) == [("both-hands",), ("card-knowledge",), ("repeated-run",)]
        assert "turnover-mismatch" in found and "rebate-mismatch" not in found
        # Seven send their cards. Of the three on paper, one has lost yesterday's.
        assert tables == 9 and 50_000 < Decimal(drop) < 500_000


def test_a_simulated_floor_is_repeatable_and_honest(pitledger):
    log = pitledger("simulate", "--days", 2, "--seed", 9).stdout
    assert log == pitledger("simulate", "--days", 2, "--seed", 9).stdout
    assert log != pitledger("simulate", "--days", 2, "--seed", 10).stdout
    pitledger("init", "--timezone", "Asia/Macau")
    pitledger("import", "-", input=log)
    rows = pitledger("report", "drop", "--format", "json").json()["rows"]
    assert [row["variance"] for row in rows] == ["0.00"] * 8
    assert pitledger("report", "exceptions", "--format", "json").json()["rows"] == []


def test_a_simulated_vip_table_is_honest_and_leaves_the_others_as_they_were(pitledger):
    options = "simulate", "--tables=1", "--days=4", "--shoes=1"
    log = pitledger(*options, "--vip").stdout
    assert {*pitledger(*options).stdout.splitlines()} < {*log.splitlines()}
    pitledger("init", "--timezone", "Asia/Macau")
    pitledger("import", "-", input=log)
    programs = pitledger("report", "programs", "--format", "json").json()["rows"]
    assert [row["status"] for row in programs] == ["settled"] * 2 + ["open"] * 2
    for report in ("exceptions", "protection", "alerts"):
        assert pitledger("report", report, "--format", "json").json()["rows"] == []
    deposits = pitledger("report", "deposits", "--format", "json").json()["rows"]
    assert [row["closing"] for row in deposits[:2]] == ["0.00"] * 2


def test_the_demo_finds_its_planted_faults_and_runs_twice(pitledger, tmp_path, demo):
    shutil.copytree(demo, "show")
    shown = pitledger("--db", "ignored.db", "demo", "--out", "show").stdout
    assert (
        "Master game report" in shown and "OK: " in shown and "make serve" in shown.splitlines()[-1]
    )
    assert not (tmp_path / "ignored.db").exists()
    rows = pitledger("--db", "show/ledger.db", "report", "exceptions", "--format", "json").json()
    planted = {"win-variance", "cash-variance", "mispay", "slip-gap", "missing-signature"}
    planted.add("turnover-mismatch")
    assert {row["code"] for row in rows["rows"]} == planted


def test_the_demo_never_replaces_a_real_ledger(pitledger):
    pitledger("--db", "ledger.db", "init", "--timezone", "UTC")
    assert "not a demo" in pitledger("demo", "--out", ".", status=1).stderr
