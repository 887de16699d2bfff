"""Keeps values in a temporary database, since a file may have more rows than fit in memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from hashlib import sha256
from typing import Generic, TypeVar

from cli.readers.formats.cells import encode

T = TypeVar("T")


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


class Spool(Generic[T]):
    """Gives back what was added, in either direction, and with each group together if asked."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE kept (place INTEGER PRIMARY KEY, team BLOB, item BLOB)")

    def add(self, item: T, group: bytes | None = None) -> None:
        self._db.execute("INSERT INTO kept VALUES (NULL, ?, ?)", (group, pickle.dumps(item)))

    def items(self, *, backwards: bool = False, grouped: bool = False) -> Iterator[T]:
        """A group stands where its first item did, and keeps its own order."""
        first = "min(place) OVER (PARTITION BY coalesce(team, place))" if grouped else "place"
        sql = f"SELECT item FROM kept ORDER BY {first} {'DESC' * backwards}, place"
        return (pickle.loads(item) for (item,) in self._db.execute(sql))

    def close(self) -> None:
        self._db.close()
