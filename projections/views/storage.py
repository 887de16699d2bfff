"""Stores a projection's view: rows under ordered keys, and the position that they have reached."""

from typing import TypeVar

from eventsourcing.persistence import IntegrityError, Tracking, TrackingRecorder
from msgspec import DecodeError, json

from ledger import LedgerApplication
from ledger.errors import Damaged, Unavailable
from ledger.store.database import Database
from ledger.store.sqlite import SQLite

T = TypeVar("T")
ViewRows = dict[str, tuple[int, bytes]]
"""For each key, the position at which it first existed, and its data."""
DELETED = -1, b""
"""In place of a row that is to be stored: there is to be no row under this key."""
# Few enough that tables, which wait for SQLite's lock meanwhile, do not notice.
_ROWS_A_DELETE = 20_000


class DamagedView(Unavailable):
    pass


class View(TrackingRecorder):
    """One projection's rows. They are stored in the same transaction as its position."""

    def __init__(self, db: Database, name: str) -> None:
        self.db = db
        self.name = name
        self._prefix = name + "/"

    def position(self) -> int:
        """The position of the last event of the ledger that the rows reflect."""
        return self.max_tracking_id(LedgerApplication.name) or 0

    def max_tracking_id(self, application_name: str) -> int | None:
        sql = "SELECT position FROM tracking WHERE name = ?"
        rows = self.db.query(sql, self._tracking_name(application_name))
        position = rows[0][0] if rows else 0
        if not isinstance(position, int):
            raise Damaged(f"the position of view {self.name} is not a number")
        return position or None

    def insert_tracking(self, tracking: Tracking, *, follows: int | None = None) -> None:
        """Move the position forward; with `follows`, only from there. Raises `IntegrityError`."""
        name, position = self._tracking_name(tracking.application_name), tracking.notification_id
        least, most = (0, position - 1) if follows is None else (follows, follows)
        sql = "UPDATE tracking SET position = ? WHERE name = ? AND position BETWEEN ? AND ?"
        with self.db.transaction("try-write"):
            self.db.query("INSERT INTO tracking VALUES (?, ?) ON CONFLICT DO NOTHING", name, 0)
            if not self.db.query(f"{sql} RETURNING 1", position, name, least, most):
                raise IntegrityError(f"view {name} cannot move to position {position}")

    def require_writable(self) -> None:
        """Raise `ReadOnly` now, rather than after a long fold that could not be stored."""
        with self.db.transaction("try-write"):
            self.db.query("INSERT INTO tracking VALUES (?, ?) ON CONFLICT DO NOTHING", self.name, 0)

    def store(self, rows: ViewRows, was: int, position: int) -> None:
        """Store rows and their position, or raise `IntegrityError` if it is no longer `was`."""
        with self.db.transaction("try-write"):
            self.insert_tracking(Tracking(LedgerApplication.name, position), follows=was)
            self.put(rows)

    def put(self, rows: ViewRows) -> None:
        """Add, replace or delete rows, and leave the position as it is."""
        stored = [(self._prefix + key, *rows[key]) for key in sorted(rows)]
        with self.db.transaction("try-write"):
            self.db.among("DELETE FROM views WHERE key", [row[0] for row in stored])
            self.db.insert("views", [row for row in stored if row[1] != DELETED[0]])

    def get(self, keys: list[str]) -> ViewRows:
        sql = "SELECT key, position, data FROM views WHERE key"
        return self._rows(self.db.among(sql, [self._prefix + key for key in keys]))

    def scan(self, first: str, end: str, limit: int = 2**62) -> ViewRows:
        """The rows from key `first` up to, but not including, `end`, in key order."""
        sql = "SELECT key, position, data FROM views WHERE key >= ? AND key < ? ORDER BY key"
        bounds = self._prefix + first, self._prefix + end
        return self._rows(self.db.query(f"{sql} LIMIT ?", *bounds, limit))

    def keys(self, first: str, end: str) -> list[str]:
        sql = "SELECT key FROM views WHERE key >= ? AND key < ? ORDER BY key"
        rows = self.db.query(sql, self._prefix + first, self._prefix + end)
        return [key.removeprefix(self._prefix) for (key,) in rows]

    def last_key(self, first: str, end: str, position: int) -> str | None:
        """The last of `keys` whose row existed at a position."""
        sql = "SELECT key FROM views WHERE key >= ? AND key < ? AND position <= ?"
        bounds = self._prefix + first, self._prefix + end
        rows = self.db.query(f"{sql} ORDER BY key DESC LIMIT 1", *bounds, position)
        return rows[0][0].removeprefix(self._prefix) if rows else None

    def _tracking_name(self, application_name: str) -> str:
        """Format 1 keeps a view's position in the ledger under the view's name alone."""
        is_ledger = application_name == LedgerApplication.name
        return self.name if is_ledger else f"{self.name}@{application_name}"

    def _rows(self, rows: list[tuple[str, int, bytes]]) -> ViewRows:
        return {key.removeprefix(self._prefix): (position, data) for key, position, data in rows}


class TemporaryView(View):
    """A view in a temporary file. With `base`, it holds only the rows that are newer than that.

    A row of the base stays in sight even if it has been deleted since.
    """

    def __init__(self, name: str, base: View | None = None) -> None:
        super().__init__(SQLite(None), name)
        # `verify` has four at once, and the operating system caches them too.
        self.db.query("PRAGMA cache_size = -4000")
        self.db.create_tables()
        self.base = base
        if base:
            self.store({}, 0, base.position())

    def get(self, keys: list[str]) -> ViewRows:
        return (self.base.get(keys) if self.base else {}) | super().get(keys)

    def scan(self, first: str, end: str, limit: int = 2**62) -> ViewRows:
        rows = self.base.scan(first, end, limit) if self.base else {}
        return dict(sorted((rows | super().scan(first, end, limit)).items())[:limit])

    def keys(self, first: str, end: str) -> list[str]:
        return sorted(
            {*(self.base.keys(first, end) if self.base else ()), *super().keys(first, end)}
        )

    def last_key(self, first: str, end: str, position: int) -> str | None:
        older = self.base.last_key(first, end, position) if self.base else None
        return max(filter(None, (older, super().last_key(first, end, position))), default=None)


def delete_all_views(db: Database) -> None:
    with db.transaction("write-local"):
        if db.dialect == "postgres":
            # Row locks would miss a runner that is inserting its tracking row just now.
            db.query("LOCK TABLE tracking IN EXCLUSIVE MODE")
        db.query("DELETE FROM tracking")
        db.query_whole_table("DELETE FROM views")


def delete_earlier_versions(db: Database, names: list[str]) -> None:
    """Given `books.7`, delete any of the views `books.1` to `books.6` that a store still has."""
    earlier = []
    for name in names:
        stem, _, version = name.rpartition(".")
        earlier += [f"{stem}.{number}" for number in range(1, int(version))]
    some_keys = f"SELECT key FROM views WHERE key >= ? AND key < ? LIMIT {_ROWS_A_DELETE}"
    for (name,) in db.among("SELECT name FROM tracking WHERE name", earlier):
        # Until its last row has gone, the view stays listed, as one that has folded nothing.
        is_gone = False
        while not is_gone:
            with db.transaction("try-write"):
                db.query("UPDATE tracking SET position = 0 WHERE name = ?", name)
                sql = f"DELETE FROM views WHERE key IN ({some_keys}) RETURNING 1"
                is_gone = not db.query(sql, f"{name}/", f"{name}0")
                if is_gone:
                    db.query("DELETE FROM tracking WHERE name = ?", name)


def decode_row(data: bytes, kind: type[T]) -> T:
    try:
        return json.decode(data, type=kind)
    except (DecodeError, UnicodeError):
        raise DamagedView(
            "a stored view is damaged; run `pitledger verify`, then `pitledger rebuild`"
        ) from None
