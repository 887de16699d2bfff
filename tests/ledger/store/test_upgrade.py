"""A store of format 1 gets the tables that a later release adds."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ledger import Ledger
from ledger.store import connect
from ledger.store.upgrade import ADDED_TABLES, add_missing_tables
from tests.support.server import PITLEDGER, ROOT, UNPRIVILEGED
from tests.support.tampering import drop_triggers
from tests.support.upgrades import NOTES

LATER = "credentials", "sessions", "sent_forms", "verifications", "cases", "batches", "guesses"
LATER += "postings", "shoe_hours", "table_days_2", "table_days_3", "sql_views_4"


@pytest.fixture
def later_release(monkeypatch):
    """List it after the fixture that makes the old store."""
    monkeypatch.setitem(ADDED_TABLES, "notes", NOTES)


def test_a_released_store_gains_the_later_tables(frozen, pitledger):
    assert f": {', '.join(LATER)}." in pitledger("--db", frozen, "upgrade").stdout
    assert "is up to date" in pitledger("--db", frozen, "upgrade").stdout


def test_upgrade_adds_a_table_once_and_changes_no_event(frozen, later_release, pitledger):
    def run(*arguments):
        return pitledger("--db", frozen, *arguments)

    with closing(connect(str(frozen))) as store:
        before = store.query("SELECT * FROM events ORDER BY position")
        assert run("upgrade", "--format", "json").json()["added"] == [*LATER, "notes"]
        store.query("INSERT INTO notes VALUES ('kept')")
        assert "is up to date" in run("upgrade").stdout
        assert store.query("SELECT * FROM notes") == [("kept",)]
        assert store.query("SELECT * FROM events ORDER BY position") == before
    run("verify", "--public-key", "keys.txt", "--checkpoint", "early.checkpoint")


def test_only_sqlite_upgrades_itself_and_only_verify_runs_before_that(
    stored, later_release, db, on_stored
):
    on_stored("verify", "--no-record")
    assert not stored.database.has_table("notes")
    if stored.database.dialect == "postgres":
        assert "`pitledger upgrade`" in on_stored("report", "drop", status=3).stderr
        on_stored("upgrade")
    with Ledger.open(db) as ledger:
        assert ledger.database.has_table("notes")


def test_an_old_sqlite_ledger_that_may_not_be_written_says_to_upgrade_a_copy(house, tmp_path):
    house.database.query("DROP TABLE guesses")
    house.close()
    (tmp_path / "pitledger.db").chmod(0o400)
    command = [*UNPRIVILEGED, *PITLEDGER, "--db", tmp_path / "pitledger.db", "report", "drop"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 3 and "on a copy" in done.stderr


def test_a_new_or_restored_store_has_every_table(later_release, stored, pitledger, new_db):
    stored.export("bundle")
    restored = new_db(stored.database.dialect)
    pitledger("--db", restored, "restore", "bundle")
    assert stored.database.has_table("notes")
    assert "is up to date" in pitledger("--db", restored, "upgrade").stdout


def test_an_upgrade_that_fails_adds_nothing(stored, later_release, on_stored, monkeypatch):
    monkeypatch.setitem(ADDED_TABLES, "broken", dict.fromkeys(NOTES, "CREATE TABLE"))
    on_stored("upgrade", status=3)
    assert not stored.database.has_table("notes")


def test_of_upgrades_that_race_exactly_one_adds_the_table(stored, later_release, db):
    def upgrade(_):
        with closing(connect(db)) as store:
            return add_missing_tables(store)

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(upgrade, range(4))) == [[], [], [], ["notes"]]


def test_a_store_of_a_newer_format_is_not_upgraded(stored, later_release, on_stored):
    drop_triggers(stored.database)
    stored.database.query("UPDATE head SET format = 2")
    assert "newer release" in on_stored("upgrade", status=3).stderr
    assert not stored.database.has_table("notes")
