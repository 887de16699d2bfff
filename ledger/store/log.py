"""The log as the `eventsourcing` recorder: one SQL dialect, over either database."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple, NoReturn

from eventsourcing.persistence import ApplicationRecorder
from msgspec import Struct

from ledger.errors import Damaged, Unavailable
from ledger.events.streams import SHOES
from ledger.signing.merkle import BLOCK, Tree, leaf_hashes, node_hash, split
from ledger.store.batch import EventBatch, Seal, seal
from ledger.store.database import Database, Rows

FORMAT = 1
PAGE = 5000
_NO_HORIZON = 2**62


class LogRow(Struct, gc=False):
    """A stored event, under the names that the library reads, at a tenth of a dataclass's cost."""

    id: int
    originator_id: str
    state: bytes


class Head(NamedTuple):
    size: int
    edge: bytes
    checkpoint: str

    def tree(self) -> Tree:
        return Tree(self.size, (self.edge[at : at + 32] for at in range(0, len(self.edge), 32)))


class Log(ApplicationRecorder):
    """Reads see no event after `horizon`. Appends happen while the head is locked."""

    def __init__(self, db: Database, horizon: int = _NO_HORIZON) -> None:
        self.db = db
        self.horizon = horizon
        self.tree = Tree()
        self.checkpoint = ""
        # An edited SQLite row can hold text where bytes were written.
        self._line = "CAST(line AS BLOB)" if db.dialect == "sqlite" else "line"
        # `+ 0` keeps the planner from reading the whole log in order of position up to the horizon.
        self._select = f"SELECT position, stream, {self._line} FROM events WHERE position + 0 <= ?"

    def until(self, position: int) -> "Log":
        return Log(self.db, min(position, self.horizon))

    def head(self, *, lock: bool = False) -> Head:
        sql = "SELECT format, size, edge, checkpoint FROM head"
        match self.db.query(sql + (self.db.for_update if lock else "")):
            case [(int(format), *_)] if format > FORMAT:
                raise Unavailable(
                    f"{self.db.name}: this ledger has format {format}, from a newer release; "
                    "upgrade pitledger"
                )
            case [(format, int(size), bytes(edge), str(checkpoint))] if format == FORMAT:
                return Head(size, edge, checkpoint)
        raise Damaged(f"{self.db.name}: the log's head is missing or damaged")

    def insert_events(self, stored_events: Any, **kwargs: Any) -> None:
        self.append(stored_events, kwargs["sign"])

    def append(
        self, batch: EventBatch, sign: Callable[[Tree], str], sealed: Seal | None = None
    ) -> None:
        hashes, nodes, _, edge = sealed or seal(batch, self.tree.edge)
        tree = Tree(self.tree.size + len(hashes), edge)
        checkpoint, positions = sign(tree), range(batch.first, tree.size + 1)
        self.db.insert(
            "events", list(zip(positions, batch.streams, hashes, batch.lines(), strict=True))
        )
        self.db.insert("record_ids", batch.ids)
        self.db.insert("nodes", nodes)
        self.db.query(
            "UPDATE head SET size = ?, edge = ?, checkpoint = ?",
            *(tree.size, b"".join(tree.edge), checkpoint),
        )
        self.tree, self.checkpoint = tree, checkpoint

    def select_events(self, originator_id: Any, **_: Any) -> list[Any]:
        return self.select_streams([originator_id])

    def select_streams(self, streams: Sequence[str]) -> list[LogRow]:
        return self._rows(self.db.among(f"{self._select} AND stream", streams, self.horizon))

    def select_range(self, first: str, end: str) -> list[LogRow]:
        """The events of the streams named from `first` up to, but without, `end`."""
        sql = f"{self._select} AND stream >= ? AND stream < ?"
        return self._rows(self.db.query(sql, self.horizon, first, end))

    def select_positions(self, positions: Sequence[int]) -> list[LogRow]:
        return self._rows(self.db.among(f"{self._select} AND position", positions, self.horizon))

    def select_notifications(
        self, start: int | None, limit: int, stop: int | None = None, *_: Any, **__: Any
    ) -> list[Any]:
        """Positions have no gaps, so a page is a range of them."""
        first = start or 1
        last = min(first + limit - 1, self.horizon if stop is None else stop)
        sql = f"{self._select} AND position >= ? AND position <= ? ORDER BY position"
        return list(starmap(LogRow, self.db.query(sql, self.horizon, first, last)))

    def outside_play(self, first: int, last: int) -> tuple[int, list[int]]:
        """How many events a range of positions holds, and which of them are in no shoe."""
        within = "FROM events WHERE position >= ? AND position <= ?"
        others = "".join(f" AND substr(stream, 1, {len(kind)}) <> '{kind}'" for kind in SHOES)
        rows = self.db.query(f"SELECT position {within}{others}", first, last)
        return self.db.query(f"SELECT count(*) {within}", first, last)[0][0], [r[0] for r in rows]

    def max_notification_id(self) -> int:
        return min(self.horizon, self.db.query("SELECT max(position) FROM events")[0][0] or 0)

    def subscribe(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("SQLite has no subscriptions, so followers poll the head")

    def stored(self, after: int, last: int, page: int = PAGE) -> Iterator[Rows]:
        """Pages of rows with every column, for copying and checking."""
        sql = f"SELECT position, stream, hash, {self._line} FROM events"
        for start in range(after, last, page):
            yield self.db.query(
                f"{sql} WHERE position > ? AND position <= ? ORDER BY position",
                *(start, min(start + page, last)),
            )

    def positions(self, keys: Sequence[bytes]) -> dict[bytes, int]:
        """Where each of these records starts, if the log holds it."""
        sql = "SELECT id, position FROM record_ids WHERE position <= ? AND id"
        return dict(self.db.among(sql, keys, self.horizon))

    def last_stream(self, first: str, end: str) -> str | None:
        rows = self.db.query(
            "SELECT stream FROM events WHERE stream >= ? AND stream < ? AND position + 0 <= ? "
            "ORDER BY stream DESC LIMIT 1",
            *(first, end, self.horizon),
        )
        return rows[0][0] if rows else None

    def stream_names(self, first: str, end: str) -> list[str]:
        sql = "SELECT DISTINCT stream FROM events WHERE stream >= ? AND stream < ?"
        return [
            row[0]
            for row in self.db.query(f"{sql} AND position + 0 <= ?", first, end, self.horizon)
        ]

    def tree_of(self, size: int) -> Tree:
        """The tree of the first `size` events."""
        ends = [size >> bit << bit for bit in reversed(range(size.bit_length())) if size >> bit & 1]
        return Tree(size, starmap(self.range_hash, pairwise([0, *ends])))

    def range_hash(self, low: int, high: int) -> bytes:
        """The hash of leaves `low` up to `high`, from stored nodes and at most a block of rows."""
        size = high - low
        if size < BLOCK:
            tree = Tree()
            tree.extend(leaf_hashes(row.state for row in self.select_notifications(low + 1, size)))
            return tree.root()
        if size.bit_count() > 1:
            middle = low + split(size)
            return node_hash(self.range_hash(low, middle), self.range_hash(middle, high))
        sql = "SELECT hash FROM nodes WHERE level = ? AND number = ?"
        match self.db.query(sql, size.bit_length() - 1, low // size):
            case [(bytes(node),)]:
                return node
        raise Damaged(f"{self.db.name}: a node of the tree is missing")

    @staticmethod
    def _rows(rows: Rows) -> list[LogRow]:
        return list(starmap(LogRow, sorted(rows)))


def create_log(db: Database) -> None:
    """Make the tables of an empty log, in the caller's transaction."""
    db.create_tables()
    db.insert("head", [(FORMAT, 0, b"", "")])
