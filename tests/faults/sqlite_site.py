"""A SQLite file, and what can befall it."""

import sqlite3
from contextlib import ExitStack, closing

from tests.faults.disk import Disk
from tests.faults.kills import KILLS


class SQLiteSite(ExitStack):
    name = "sqlite"

    def __init__(self, may_mount):
        super().__init__()
        self.disk = self.enter_context(Disk(64, may_mount))
        self.db = self.replica = str(self.disk.folder / "ledger.db")
        self.faults = KILLS | {"full-disk": self.fill_disk, "locked-file": self.lock_file}

    def empty(self):
        for file in self.disk.folder.iterdir():
            file.unlink()

    def settle(self):
        """Nothing outlives a worker here: SQLite runs inside it."""

    def fill_disk(self, crew, random):
        writing = crew.named("writer", "importer", "runner")
        since = len(crew.notes)
        with self.disk.full([crew.processes[name].pid for name in writing]):
            crew.feel("disk is full|disk I/O error", since)

    def lock_file(self, crew, random):
        with closing(sqlite3.connect(self.db, timeout=60, isolation_level=None)) as intruder:
            intruder.execute("BEGIN EXCLUSIVE")
            crew.feel("database is locked", len(crew.notes))
