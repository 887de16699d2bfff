"""Holds any number of rows in little memory, by keeping most of them in a temporary file."""

import heapq
import pickle
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from os import SEEK_END
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

from ledger.batches import batches
from ledger.errors import Unavailable

T = TypeVar("T")
ROWS_IN_MEMORY = 2000
# A merge holds one read of each run.
_ROWS_A_READ = 20


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):
        file.close()


class Spool(Generic[T]):
    """Rows that can be read again and again: as they were added, or as `sorted` by `key` gives.

    The file has no name, so nothing else can read or write it, and it goes when the spool does.
    """

    def __init__(self, rows: Iterable[T] = (), key: Callable[[T], Any] | None = None) -> None:
        self._key, self._count = key, 0
        self._newest: list[T] = []
        self._runs: list[tuple[int, int]] = []
        """Where each begins and ends in the file."""
        self.extend(rows)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        runs = [*(self._read(*run) for run in self._runs), self._in_order()]
        return heapq.merge(*runs, key=self._key) if self._key else chain(*runs)

    def extend(self, rows: Iterable[T]) -> None:
        for row in rows:
            self.append(row)

    def append(self, row: T) -> None:
        self._newest.append(row)
        self._count += 1
        if len(self._newest) >= ROWS_IN_MEMORY:
            try:
                self._write_run()
            except OSError as error:
                raise Unavailable(
                    f"the report's temporary file (see TMPDIR): {error.strerror}; make room "
                    "there, or ask for a shorter period"
                ) from None

    def _write_run(self) -> None:
        start = self._file.seek(0, SEEK_END)
        for batch in batches(self._in_order(), _ROWS_A_READ):
            pickle.dump(batch, self._file)
        self._file.flush()
        self._runs.append((start, self._file.tell()))
        self._newest = []

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, file)
        return file

    def _in_order(self) -> list[T]:
        return sorted(self._newest, key=self._key) if self._key else self._newest

    def _read(self, start: int, end: int) -> Iterator[T]:
        while start < end:
            self._file.seek(start)
            batch = pickle.load(self._file)
            start = self._file.tell()
            yield from batch
