def test_a_simulated_floor_is_repeatable_and_honest(pitledger):
    log = pitledger("simulate", "--days", 2, "--seed", 9).stdout
    assert log == pitledger("simulate", "--days", 2, "--seed", 9).stdout
    assert log != pitledger("simulate", "--days", 2, "--seed", 10).stdout
    pitledger("init", "--timezone", "Asia/Macau")
    pitledger("import", "-", input=log)
    rows = pitledger("report", "drop", "--format", "json").json()["rows"]
    assert [row["variance"] for row in rows] == ["0.00"] * 8
    assert pitledger("report", "exceptions", "--format", "json").json()["rows"] == []


def test_the_demo_finds_its_planted_faults_and_runs_twice(pitledger, tmp_path):
    pitledger("demo", "--out", "show")
    shown = pitledger("--db", "ignored.db", "demo", "--out", "show").stdout
    assert "Master game report" in shown and "OK: " in shown
    assert not (tmp_path / "ignored.db").exists()
    rows = pitledger("--db", "show/ledger.db", "report", "exceptions", "--format", "json").json()
    planted = {"win-variance", "cash-variance", "mispay", "slip-gap", "missing-signature"}
    assert {row["code"] for row in rows["rows"]} == planted


def test_the_demo_never_replaces_a_real_ledger(pitledger):
    pitledger("--db", "ledger.db", "init", "--timezone", "UTC")
    assert "not a demo" in pitledger("demo", "--out", ".", status=1).stderr
