"""A SQLite file, and what can befall it."""

import sqlite3
from contextlib import ExitStack, closing

from tests.faults.disk import Disk
from tests.faults.kills import KILLS


def _fill_disk(crew, random):
    if random.random() < 0.75:
        # Otherwise the disk is not missed until the WAL has been used up and cannot be emptied.
        with closing(sqlite3.connect(crew.site.db, timeout=600)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    writing = crew.named("writer", "importer", "runner")
    since = len(crew.notes)
    with crew.site.disk.full([crew.processes[name].pid for name in writing]):
        crew.feel("disk is full|disk I/O error", since, "writer", "importer")


def _lock_file(crew, random):
    with closing(sqlite3.connect(crew.site.db, timeout=600, isolation_level=None)) as intruder:
        intruder.execute("BEGIN EXCLUSIVE")
        crew.feel("database is locked", len(crew.notes))


class SQLiteSite(ExitStack):
    name = "sqlite"
    faults = KILLS | {"full-disk": _fill_disk, "locked-file": _lock_file}

    def __init__(self, may_mount):
        super().__init__()
        self.disk = self.enter_context(Disk(64, may_mount))
        self.db = self.replica = str(self.disk.folder / "ledger.db")

    def empty(self):
        for file in self.disk.folder.iterdir():
            file.unlink()

    def settle(self):
        """Nothing outlives a worker here: SQLite runs inside it."""
