"""A store of format 1 gets the tables that a later release adds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import projections
from ledger import Ledger, Unavailable
from ledger.store import connect
from ledger.store.upgrade import ADDED_TABLES, add_missing_tables, require_table
from tests.support.records import Script, rows
from tests.support.tampering import drop_triggers
from tests.support.upgrades import NOTES

LATER = "credentials", "sessions", "sent_forms", "verifications", "cases"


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
        assert run("upgrade", "--format", "json").json() == {"added": [*LATER, "notes"]}
        store.query("INSERT INTO notes VALUES ('kept')")
        assert "is up to date" in run("upgrade").stdout
        assert store.query("SELECT * FROM notes") == [("kept",)]
        assert store.query("SELECT * FROM events ORDER BY position") == before
    run("verify", "--public-key", "keys.txt", "--checkpoint", "early.checkpoint")


def test_until_it_has_run_the_store_does_all_that_it_did(stored, later_release):
    Script(stored).open()("buy_in", amount=5)
    assert rows(stored, "drop", "drop") == [("5.00",)]
    assert projections.rebuild(stored) == projections.verify(stored).position == 6
    with pytest.raises(Unavailable, match="run `pitledger upgrade`"):
        require_table(stored.database, "notes")
    add_missing_tables(stored.database)
    require_table(stored.database, "notes")


def test_only_sqlite_upgrades_itself_when_it_is_opened(stored, later_release, db):
    with Ledger.open(db) as ledger:
        assert ledger.database.has_table("notes") == (ledger.database.dialect == "sqlite")


def test_a_sqlite_ledger_that_cannot_be_written_just_now_still_opens(tmp_path, monkeypatch):
    with Ledger.create(tmp_path / "old.db", timezone="UTC") as busy:
        monkeypatch.setitem(ADDED_TABLES, "notes", NOTES)
        with busy.database.transaction(), Ledger.open(tmp_path / "old.db") as reader:
            assert (reader.position, reader.database.has_table("notes")) == (1, False)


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
