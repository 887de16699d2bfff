"""A continuation of a log that is kept aside until all of it has passed the rules."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import msgpack

from ledger.evidence.merkle import Tree
from ledger.store.log import Batch, Log, Row
from ledger.store.sqlite import SQLite

_TABLES = """
CREATE TABLE batches (last INTEGER PRIMARY KEY, batch BLOB NOT NULL);

CREATE TABLE streams (stream TEXT, last INTEGER, PRIMARY KEY (stream, last)) WITHOUT ROWID;

CREATE TABLE record_ids (id BLOB PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID
"""


class Draft(Log):
    """Batches wait whole in a temporary file, with just enough of an index to decide by."""

    def __init__(self, base: Log, tree: Tree) -> None:
        super().__init__(SQLite(None))
        self.db.query("PRAGMA journal_mode = OFF")
        for table in _TABLES.split(";"):
            self.db.query(table)
        self.db.query("BEGIN")
        self.base = base.until(tree.size)
        self.start = tree.size
        self.tree = tree.copy()

    def until(self, position: int) -> Log:
        """A draft is private, so nothing can have been added behind the caller's back."""
        return self

    def append(self, batch: Batch, sign: Callable[[Tree], str]) -> None:
        tree = self.tree = batch.tree
        packed = msgpack.encode((batch.events, batch.ids, batch.nodes, tree.edge, batch.onto))
        self.db.insert("batches", [(tree.size, packed)])
        self.db.insert("streams", [(name, tree.size) for name in {row[1] for row in batch.events}])
        self.db.insert("record_ids", batch.ids)

    def batches(self) -> Iterator[Batch]:
        for (last,) in self.db.query("SELECT last FROM batches ORDER BY last"):
            yield self._batch(last)

    def _batch(self, last: int) -> Batch:
        packed = self.db.query("SELECT batch FROM batches WHERE last = ?", last)[0][0]
        events, ids, nodes, edge, onto = msgpack.decode(packed)
        return Batch(events, ids, nodes, Tree(last, edge), onto)

    def select_streams(self, streams: Sequence[str]) -> list[Row]:
        rows, wanted = self.base.select_streams(streams), set(streams)
        for (last,) in sorted(set(self.db.among("SELECT last FROM streams WHERE stream", streams))):
            events = self._batch(last).events
            rows += [Row(row[0], row[1], row[3]) for row in events if row[1] in wanted]
        return rows

    def select_positions(self, positions: Sequence[int]) -> list[Row]:
        rows = self.base.select_positions([at for at in positions if at <= self.start])
        events: Sequence[Any] = ()
        for position in sorted(at for at in positions if at > self.start):
            if not events or position > events[-1][0]:
                sql = "SELECT min(last) FROM batches WHERE last >= ?"
                events = self._batch(self.db.query(sql, position)[0][0]).events
            _, stream, _, line = events[position - events[0][0]]
            rows.append(Row(position, stream, line))
        return rows

    def positions(self, keys: Sequence[bytes]) -> dict[bytes, int]:
        return self.base.positions(keys) | super().positions(keys)

    def last_stream(self, first: str, end: str) -> str | None:
        sql = "SELECT max(stream) FROM streams WHERE stream >= ? AND stream < ?"
        found = self.db.query(sql, first, end)[0][0], self.base.last_stream(first, end)
        return max(filter(None, found), default=None)
