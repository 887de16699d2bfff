"""A log as it would read with a few more events, which are only in memory."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from ledger.events import Event, encode
from ledger.events.streams import SHOES
from ledger.store.batch import RecordIds
from ledger.store.log import Log, LogRow


class ExtendedLog(Log):
    """It answers the searches that reports make. It has no tree, and cannot be appended to."""

    def __init__(self, base: Log, events: Sequence[Event], ids: RecordIds) -> None:
        super().__init__(base.db, base.horizon)
        self._base = Log(base.db, base.horizon)
        self._more = {e.position: LogRow(e.position, e.stream, encode(e)) for e in events}
        self._first, self._last = min(self._more, default=1), max(self._more, default=0)
        self._ids = dict(zip(*ids, strict=True))
        self._by_stream: dict[str, list[int]] = defaultdict(list)
        for event in events:
            self._by_stream[event.stream].append(event.position)
        self._names = sorted(self._by_stream)

    def until(self, position: int) -> Log:
        earlier = copy(self)
        earlier._base, earlier._last = self._base.until(position), min(position, self._last)
        earlier.horizon = earlier._base.horizon
        return earlier

    def select_streams(self, streams: Sequence[str]) -> list[LogRow]:
        return self._base.select_streams(streams) + self._in_streams(streams)

    def select_range(self, first: str, end: str) -> list[LogRow]:
        return self._base.select_range(first, end) + self._in_streams(self._named(first, end))

    def select_positions(self, positions: Sequence[int]) -> list[LogRow]:
        return self._base.select_positions(positions) + self._at(positions)

    def select_between(self, first: int, last: int) -> list[LogRow]:
        return self._base.select_between(first, last) + self._between(first, last)

    def lines_between(self, first: int, last: int) -> list[bytes]:
        return [row.line for row in self.select_between(first, last)]

    def pages_outside_play(self, after: int, last: int) -> Iterator[list[LogRow]]:
        stored = min(last, self._first - 1) if self._more else last
        yield from self._base.pages_outside_play(after, stored)
        yield [row for row in self._between(after + 1, last) if not row.stream.startswith(SHOES)]

    def positions(self, keys: Sequence[bytes]) -> dict[bytes, int]:
        unsaved = {key: at for key in keys if 0 < (at := self._ids.get(key, 0)) <= self._last}
        return self._base.positions(keys) | unsaved

    def last_stream(self, first: str, end: str) -> str | None:
        candidates = self._base.last_stream(first, end), *self._named(first, end)
        return max(filter(None, candidates), default=None)

    def stream_names(self, first: str, end: str) -> list[str]:
        return sorted({*self._base.stream_names(first, end), *self._named(first, end)})

    def streams_between(self, after: int, last: int, starts: Sequence[str]) -> set[str]:
        more = {row.stream for row in self._between(after + 1, last)}
        wanted = {stream for stream in more if stream.startswith(tuple(starts))}
        return self._base.streams_between(after, last, starts) | wanted

    def _at(self, positions: Iterable[int]) -> list[LogRow]:
        return [self._more[at] for at in sorted(set(positions)) if self._first <= at <= self._last]

    def _between(self, first: int, last: int) -> list[LogRow]:
        return self._at(range(max(first, self._first), min(last, self._last) + 1))

    def _in_streams(self, names: Iterable[str]) -> list[LogRow]:
        return self._at(at for name in names for at in self._by_stream.get(name, ()))

    def _named(self, first: str, end: str) -> list[str]:
        names = self._names[bisect_left(self._names, first) : bisect_left(self._names, end)]
        return [name for name in names if self._by_stream[name][0] <= self._last]
