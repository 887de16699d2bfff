"""The draft of an import: its events, kept in a temporary file until the whole file has passed."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from io import BytesIO
from itertools import accumulate
from mmap import ACCESS_COPY, mmap
from tempfile import TemporaryFile
from typing import NamedTuple, TypeVar

from msgspec import msgpack

from ledger.errors import Unavailable
from ledger.events import decode
from ledger.events.streams import SHOES
from ledger.runtime.processes import Pool
from ledger.signing.merkle import Tree
from ledger.store.batch import EventBatch, RecordIds, Seal, seal
from ledger.store.log import Log, LogRow
from ledger.store.sqlite import SQLite

T = TypeVar("T")
Span = tuple[int, int]

_SEEN_MASK = (1 << 24) - 1
_SHARED_AFTER_BATCHES = 10
_OFFSET_BYTES = array("Q").itemsize
_TABLES = """
CREATE TABLE streams (
    stream TEXT, first INTEGER, positions BLOB NOT NULL, PRIMARY KEY (stream, first)
) WITHOUT ROWID;
CREATE TABLE record_ids (id BLOB PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID
"""
_STREAMS_IN_RANGE = "FROM streams WHERE stream >= ? AND stream < ? AND first <= ?"


class _Kept(NamedTuple):
    """Where the parts of a batch are in the draft's file."""

    columns: Span
    """All but its text."""
    text: Span
    offsets: Span
    """Where each event starts in the text, and where the last ends: one can be read alone."""


class Draft(Log):
    """A log that reads as its base plus the draft's events, and appends only to the draft."""

    def __init__(self, base: Log, tree: Tree, pool: Pool | None = None) -> None:
        super().__init__(SQLite(None))
        for statement in ("PRAGMA journal_mode = OFF", *_TABLES.split(";"), "BEGIN"):
            self.db.query(statement)
        self.base = base.until(tree.size)
        self.start = self._last = tree.size
        self.tree = tree.copy()
        self._pool = pool
        self._file = TemporaryFile()  # noqa: SIM115
        self._firsts: list[int] = []
        self._batches: list[_Kept] = []
        self._seals: list[Span] = []
        self._sealing: Future[Seal] | None = None
        # A flag for each hash of an id. Most ids are new, and a clear flag says so with no query.
        # It is mapped: a small file touches few pages, and a block of the heap is not given back.
        self._seen = mmap(-1, _SEEN_MASK + 1, access=ACCESS_COPY)

    def close(self) -> None:
        # A draft sits in a cycle, and a server may be slow to collect it.
        self._seen.close()
        self.db.close()
        with suppress(OSError):
            self._file.close()

    def until(self, position: int) -> Log:
        """It shares this draft's files, and is only for reading."""
        earlier = copy(self)
        earlier.horizon, earlier.base = min(position, self.horizon), self.base.until(position)
        return earlier

    @property
    def last(self) -> int:
        """The position of the last event that it reads."""
        return min(self._last, self.horizon)

    def append(
        self,
        batch: EventBatch,
        sign: Callable[[Tree], str] | None = None,
        sealed: Seal | None = None,
    ) -> None:
        """Hash the batch and keep it. A draft has no head to sign, so `sign` is not used."""
        self._finish_sealing()
        if self._pool and len(self._firsts) >= _SHARED_AFTER_BATCHES:
            self._sealing = self._pool.submit(
                seal, batch._replace(streams=(), ids=RecordIds()), self.tree.edge
            )
        else:
            self._keep(sealed or seal(batch, self.tree.edge))
        positions = defaultdict(list)
        for position, stream in enumerate(batch.streams, batch.first):
            positions[stream].append(position)
        rows = [
            (stream, of_stream[0], msgpack.encode(of_stream))
            for stream, of_stream in positions.items()
        ]
        self.db.insert("streams", rows)
        self.db.insert_columns("record_ids", batch.ids)
        for key in batch.ids.keys:
            self._seen[hash(key) & _SEEN_MASK] = 1
        self._firsts.append(batch.first)
        self._last += len(batch.streams)
        offsets = array("Q", accumulate(map(len, BytesIO(batch.text)), initial=0))
        self._batches.append(
            _Kept(
                self._write(batch._replace(text=b"")),
                self._write_bytes(batch.text),
                self._write_bytes(offsets.tobytes()),
            )
        )

    def batches(self, after: int = 0) -> Iterator[tuple[EventBatch, Seal]]:
        """The batches that start after a position."""
        self._finish_sealing()
        for number in range(bisect_right(self._firsts, after), len(self._seals)):
            yield self._batch(number), self._read(self._seals[number], Seal)

    def select_streams(self, streams: Sequence[str]) -> list[LogRow]:
        stored = self.db.among("SELECT stream, positions FROM streams WHERE stream", streams)
        stream_at = {at: stream for stream, positions in stored for at in msgpack.decode(positions)}
        rows = [
            LogRow(at, stream_at[at], self._event_line(at))
            for at in sorted(stream_at)
            if at <= self.last
        ]
        return self.base.select_streams(streams) + rows

    def select_positions(self, positions: Sequence[int]) -> list[LogRow]:
        rows = self.base.select_positions([at for at in positions if at <= self.start])
        for at in sorted({at for at in positions if self.start < at <= self.last}):
            line = self._event_line(at)
            rows.append(LogRow(at, decode(line).stream, line))
        return rows

    def select_range(self, first: str, end: str) -> list[LogRow]:
        return self.select_streams(self.stream_names(first, end))

    def lines_between(self, first: int, last: int) -> list[bytes]:
        drafted = range(max(first, self.start + 1), min(last, self.last) + 1)
        return [*self.base.lines_between(first, last), *map(self._event_line, drafted)]

    def pages_outside_play(self, after: int, last: int) -> Iterator[list[LogRow]]:
        yield from self.base.pages_outside_play(after, min(last, self.start))
        for page in self._streams_by_position(after, last):
            outside = (row for row in page if not row[1].startswith(SHOES))
            yield [LogRow(at, stream, self._event_line(at)) for at, stream in outside]

    def streams_between(self, after: int, last: int, starts: Sequence[str]) -> set[str]:
        drafted = {stream for page in self._streams_by_position(after, last) for _, stream in page}
        wanted = {stream for stream in drafted if stream.startswith(tuple(starts))}
        return self.base.streams_between(after, last, starts) | wanted

    def _streams_by_position(self, after: int, last: int) -> Iterator[list[tuple[int, str]]]:
        """For each of its batches: the position and the stream of each event in a range."""
        last = min(last, self.last)
        for number in range(
            max(bisect_right(self._firsts, after + 1) - 1, 0), bisect_right(self._firsts, last)
        ):
            batch = self._read(self._batches[number].columns, EventBatch)
            yield [row for row in enumerate(batch.streams, batch.first) if after < row[0] <= last]

    def stream_names(self, first: str, end: str) -> list[str]:
        rows = self.db.query(f"SELECT stream {_STREAMS_IN_RANGE}", first, end, self.horizon)
        return sorted({*self.base.stream_names(first, end), *(name for (name,) in rows)})

    def positions(self, keys: Sequence[bytes]) -> dict[bytes, int]:
        if self._surely_lacks(keys):
            return self.base.positions(keys)
        maybe = [key for key in keys if self._seen[hash(key) & _SEEN_MASK]]
        drafted = super().positions(maybe)
        return self.base.positions([key for key in keys if key not in drafted]) | drafted

    def last_stream(self, first: str, end: str) -> str | None:
        sql = f"SELECT max(stream) {_STREAMS_IN_RANGE}"
        lasts = (
            self.db.query(sql, first, end, self.horizon)[0][0],
            self.base.last_stream(first, end),
        )
        return max(filter(None, lasts), default=None)

    def _finish_sealing(self) -> None:
        if self._sealing:
            self._keep(self._sealing.result())
            self._sealing = None

    def _keep(self, sealed: Seal) -> None:
        self._seals.append(self._write(sealed))
        self.tree = Tree(self.tree.size + len(sealed.hashes), sealed.edge)

    def _batch(self, number: int) -> EventBatch:
        kept = self._batches[number]
        return self._read(kept.columns, EventBatch)._replace(text=self._read_bytes(*kept.text))

    def _event_line(self, position: int) -> bytes:
        number = bisect_right(self._firsts, position) - 1
        kept, skipped = self._batches[number], (position - self._firsts[number]) * _OFFSET_BYTES
        start, end = array("Q", self._read_bytes(kept.offsets[0] + skipped, 2 * _OFFSET_BYTES))
        return self._read_bytes(kept.text[0] + start, end - start - 1)

    def _write(self, value: object) -> Span:
        return self._write_bytes(msgpack.encode(value))

    def _write_bytes(self, packed: bytes) -> Span:
        try:
            start = self._file.seek(0, 2)
            self._file.write(packed)
            self._file.flush()
        except OSError as error:
            raise Unavailable(f"{self.db.name}: {error.strerror}; make room there") from None
        return start, len(packed)

    def _read(self, span: Span, kind: type[T]) -> T:
        return msgpack.decode(self._read_bytes(*span), type=kind)

    def _read_bytes(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)
