import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import pytest

from ledger import Ledger, Unavailable
from ledger.errors import Damaged, ReadOnly
from ledger.store import sqlite
from ledger.store.sqlite import file_uri
from tests.support.records import SLIP, Script
from tests.support.server import UNPRIVILEGED


def test_a_reader_who_cannot_write_the_folder_follows_every_event():
    def fill(number):
        Path(folder).chmod(0o755)
        with Ledger.open(db) as ledger:
            Script(ledger)("fill", id=number, slip=number, amount=5, signed=SLIP)
        Path(folder).chmod(0o555)

    with TemporaryDirectory() as folder:
        Ledger.create(db := f"{folder}/l.db", timezone="UTC").close()
        fill(1)
        command = [*UNPRIVILEGED, "timeout", "60", sys.executable, "-m", "cli", "--db", db]
        with subprocess.Popen([*command, "feed", "--follow"], stdout=subprocess.PIPE) as feed:
            for number in range(1, 5):
                assert json.loads(feed.stdout.readline())["data"]["slip"] == number
                fill(number + 1)
            feed.terminate()


def test_a_network_share_has_a_uri_that_sqlite_takes(tmp_path):
    assert file_uri(PureWindowsPath(r"C:\a b\l.db")) == "file:///C:/a%20b/l.db"
    # On Linux two slashes lead to the root, so the "server" here is the first folder.
    uri = file_uri(PureWindowsPath(f"/{tmp_path}/l.db"))
    with closing(sqlite3.connect(uri, uri=True)) as file:
        file.execute("CREATE TABLE t (a)")
    assert (tmp_path / "l.db").exists()


def test_an_old_sqlite_is_refused_at_the_start(pitledger, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "3.35 or later" in pitledger("init", "--timezone=UTC", status=3).stderr


def test_a_closed_ledger_is_not_called_damaged(stored):
    stored.close()
    with pytest.raises(Unavailable, match="closed") as caught:
        stored.checkpoint()
    assert not isinstance(caught.value, Damaged)


def test_a_writer_waits_for_the_lock_and_gives_up_only_at_its_limit(tmp_path, monkeypatch):
    with (
        Ledger.create(db := tmp_path / "l.db", timezone="UTC") as ledger,
        closing(sqlite3.connect(db, isolation_level=None)) as other,
    ):
        record = Script(None).make("fill", slip=1, amount=5)
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch, pytest.raises(ReadOnly, match="another program"):
            patch.setattr(sqlite, "_WAIT_MS", 0)
            ledger.submit(record)
        monkeypatch.setattr(sqlite, "sleep", lambda _: other.execute("COMMIT"))
        assert ledger.submit(record).accepted == 1
