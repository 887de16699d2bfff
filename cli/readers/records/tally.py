"""Counts values in a temporary database, since a file may have more rows than fit in memory."""

import sqlite3
from hashlib import sha256

from cli.readers.formats.cells import encode


def digest(*values: object) -> bytes:
    return sha256(encode(values)).digest()[:12]


class Tally:
    """Counts values."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (thing BLOB PRIMARY KEY, times INT) WITHOUT ROWID")

    def add(self, *values: object) -> int:
        """Count these values once more, and return their count."""
        thing = digest(*values)
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (thing,)).rowcount:
            return 1
        self._db.execute("UPDATE seen SET times = times + 1 WHERE thing = ?", (thing,))
        found = self._db.execute("SELECT times FROM seen WHERE thing = ?", (thing,)).fetchone()
        return int(found[0])

    def close(self) -> None:
        self._db.close()
