"""Where folds are kept: rows under ordered keys, and the position that they have reached."""

from typing import TypeVar

from msgspec import DecodeError, json

from ledger.errors import Damaged, Unavailable
from ledger.store.database import Database
from ledger.store.log import create_log
from ledger.store.sqlite import SQLite

T = TypeVar("T")

Changes = dict[str, tuple[int, bytes]]
"""For each key, the position at which it first existed, and its data."""


class Views:
    """One projection's rows, and its tracking record."""

    def __init__(self, db: Database, name: str) -> None:
        self.db = db
        self.name = name
        self._prefix = name + "/"

    def position(self) -> int:
        rows = self.db.query("SELECT position FROM tracking WHERE name = ?", self.name)
        position = rows[0][0] if rows else 0
        if not isinstance(position, int):
            raise Damaged(f"the position of view {self.name} is not a number")
        return position

    def get(self, keys: list[str]) -> Changes:
        sql = "SELECT key, position, data FROM views WHERE key"
        return self._changes(self.db.among(sql, [self._prefix + key for key in keys]))

    def scan(self, first: str, end: str, limit: int = 2**62) -> Changes:
        """The rows from `first` up to, but without, `end`, in key order."""
        sql = "SELECT key, position, data FROM views WHERE key >= ? AND key < ? ORDER BY key"
        bounds = self._prefix + first, self._prefix + end
        return self._changes(self.db.query(f"{sql} LIMIT ?", *bounds, limit))

    def keys(self, first: str, end: str) -> list[str]:
        sql = "SELECT key FROM views WHERE key >= ? AND key < ? ORDER BY key"
        rows = self.db.query(sql, self._prefix + first, self._prefix + end)
        return [key.removeprefix(self._prefix) for (key,) in rows]

    def store(self, changes: Changes, was: int, position: int) -> None:
        """Store rows with their position, unless another runner has moved it since `was`."""
        db, rows = self.db, [(self._prefix + key, *changes[key]) for key in sorted(changes)]
        with db.transaction("try-write"):
            db.query("INSERT INTO tracking VALUES (?, ?) ON CONFLICT DO NOTHING", self.name, 0)
            swap = "UPDATE tracking SET position = ? WHERE name = ? AND position = ? RETURNING 1"
            if db.query(swap, position, self.name, was):
                db.among("DELETE FROM views WHERE key", [row[0] for row in rows])
                db.insert("views", rows)

    def _changes(self, rows: list[tuple[str, int, bytes]]) -> Changes:
        return {key.removeprefix(self._prefix): (position, data) for key, position, data in rows}


class ScratchViews(Views):
    """Rows in a temporary file: a fresh fold or, over `base`, a tail that cannot be stored."""

    def __init__(self, name: str, base: Views | None = None) -> None:
        super().__init__(SQLite(None), name)
        create_log(self.db)
        self.base = base
        if base:
            self.store({}, 0, base.position())

    def get(self, keys: list[str]) -> Changes:
        return (self.base.get(keys) if self.base else {}) | super().get(keys)

    def scan(self, first: str, end: str, limit: int = 2**62) -> Changes:
        rows = self.base.scan(first, end, limit) if self.base else {}
        return dict(sorted((rows | super().scan(first, end, limit)).items())[:limit])

    def keys(self, first: str, end: str) -> list[str]:
        return sorted(
            {*(self.base.keys(first, end) if self.base else ()), *super().keys(first, end)}
        )


def view_of(data: bytes, kind: type[T]) -> T:
    try:
        return json.decode(data, type=kind)
    except (DecodeError, UnicodeError):
        raise Unavailable(
            "a stored view is damaged; run `pitledger verify`, then `pitledger rebuild`"
        ) from None
