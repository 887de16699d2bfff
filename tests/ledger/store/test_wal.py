"""SQLite's write-ahead log: every ledger has one, it stays short, and erasing reaches it."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from ledger import Ledger
from ledger.store import sqlite_wal
from tests.support.records import Script

ERASE = "patron", "erase", "P", "--reason", "asked", "--override-retention"


def other_program(db="pitledger.db"):
    return closing(sqlite3.connect(db, isolation_level=None, timeout=0))


def fill_pages(ledger, megabytes):
    for _ in range(megabytes * 4):
        with ledger.database.transaction():
            ledger.database.query("DELETE FROM views")
            ledger.database.query("INSERT INTO views VALUES ('x', 1, randomblob(?))", 2**18)


def files_holding(secret):
    files = Path("pitledger.db"), Path("pitledger.db-wal")
    return [file.name for file in files if secret in file.read_bytes()]


@pytest.mark.parametrize("first", ["upgrade", "verify", "report drop"])
def test_a_reader_of_a_restored_backup_blocks_no_writer(pitledger, house, first):
    with other_program() as live:
        live.execute("VACUUM INTO 'restored.db'")
    pitledger("--db", "restored.db", *first.split())
    with other_program("restored.db") as reader, other_program("restored.db") as writer:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        writer.execute("INSERT INTO tracking VALUES ('x', 0)")


def test_another_programs_database_is_left_as_it_is(pitledger):
    with other_program("other.db") as other:
        other.execute("CREATE TABLE t (a)")
    before = Path("other.db").read_bytes(), Path("other.db").stat().st_mode
    pitledger("--db", "other.db", "verify", status=3)
    assert (Path("other.db").read_bytes(), Path("other.db").stat().st_mode) == before


def test_no_writer_can_start_the_wal_afresh_during_a_checkpoint(pitledger, monkeypatch):
    """That is the race of SQLite's WAL-reset bug. An automatic checkpoint is open to it."""
    connect, rivals, automatic = sqlite3.connect, [], []

    def race(statement):
        if "wal_checkpoint" in statement:
            with closing(connect("pitledger.db", timeout=0)) as rival:
                try:
                    rival.execute("BEGIN IMMEDIATE")
                    rivals.append("got in")
                except sqlite3.OperationalError:
                    rivals.append("locked out")

    class Watched(sqlite3.Connection):
        def __init__(self, *arguments, **named):
            super().__init__(*arguments, **named)
            self.set_trace_callback(race)

        def close(self):
            automatic.append(self.execute("PRAGMA wal_autocheckpoint").fetchone()[0])
            super().close()

    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Watched))
    with Ledger.create("pitledger.db", timezone="UTC") as ledger:
        fill_pages(ledger, 13)
        assert Path("pitledger.db-wal").stat().st_size < 5 << 20
        assert ledger.database.wipe_deleted_rows()
    assert len(rivals) >= 3
    assert (set(rivals), set(automatic)) == ({"locked out"}, {0})


def test_a_wal_that_a_reader_made_long_shrinks_again(pitledger, house):
    with other_program() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        fill_pages(house, 9)
        assert Path("pitledger.db-wal").stat().st_size > 8 << 20
    fill_pages(house, 1)
    assert Path("pitledger.db-wal").stat().st_size <= 4 << 20


@pytest.fixture
def ciphertexts(house, vault, details):
    """A piece of each of the two versions of P's identity."""
    pieces = []
    for city in ("Nowhere", "Elsewhere"):
        vault.set({"P": details | {"city": city}})
        pieces.append(house.database.query("SELECT sealed FROM identities")[0][0][40:80])
    return pieces


def test_erasing_takes_every_version_out_of_a_ledger_that_is_open(pitledger, ciphertexts):
    assert "encrypted copy" not in pitledger(*ERASE).stdout
    assert [files_holding(piece) for piece in ciphertexts] == [[], []]


def test_erasing_beside_a_reader_stalls_no_writer_and_says_what_remains(
    pitledger, house, ciphertexts, monkeypatch
):
    send, written = Script(house), []

    def write_meanwhile(seconds):
        written.append(send("buy_in", amount=5))
        time.sleep(0.5)

    monkeypatch.setattr(sqlite_wal, "sleep", write_meanwhile)
    with other_program() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        began = time.monotonic()
        assert "encrypted copy is still in" in pitledger(*ERASE).stdout
        assert written and time.monotonic() - began < 30
    fill_pages(house, 9)
    assert [files_holding(piece) for piece in ciphertexts] == [[], []]


def test_verify_with_no_record_leaves_a_copy_just_as_it_was(house, pitledger, tmp_path):
    copy = tmp_path / "evidence.db"
    house.database.query("VACUUM INTO ?", str(copy))
    copy.chmod(0o644)
    before = copy.read_bytes(), copy.stat().st_mode
    pitledger("verify", "--db", copy, "--no-record")
    assert (copy.read_bytes(), copy.stat().st_mode) == before
