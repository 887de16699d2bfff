"""Rows that are read from the books only as they are needed, so a page costs only its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from projections.books.period import Period

R = TypeVar("R")
T = TypeVar("T")
_MOST_DAYS = 16


class Listing(Generic[R]):
    """It can be read again and again, while the ledger is held at one position."""

    def __init__(self, batches: Callable[[], Iterable[list[R]]]) -> None:
        self._batches = batches
        self._subtotals: dict[Callable[[list[R]], Any], list[Any] | None] = {}
        self._begun: Iterator[list[R]] | None = None
        self._first: list[R] | None = None

    @classmethod
    def of(cls, steps: Iterable[T], rows: Callable[[T], Iterable[R]]) -> "Listing[R]":
        """The rows of each step in turn, such as a day."""
        each = list(steps)
        return cls(lambda: (list(rows(step)) for step in each))

    def __bool__(self) -> bool:
        return bool(self._first_batch())

    def __iter__(self) -> Iterator[R]:
        subtotals: dict[Callable[[list[R]], Any], list[Any]] = {add: [] for add in self._subtotals}
        batch: list[R] | None = self._first_batch()
        # The first pass goes on from where `_first_batch` stopped.
        rest, self._begun = self._begun or self._after_first(), None
        while batch:
            for add_up, found in subtotals.items():
                found.append(add_up(batch))
            yield from batch
            batch = next(rest, None)
        self._subtotals |= subtotals

    def subtotals(self, add_up: Callable[[list[R]], T]) -> Callable[[], list[T]]:
        """What gives each batch's subtotal. Once all rows have been read, that costs nothing."""
        self._subtotals[add_up] = None

        def found() -> list[T]:
            for _ in self if self._subtotals[add_up] is None else ():
                pass
            return self._subtotals[add_up] or []

        return found

    def _first_batch(self) -> list[R]:
        if self._first is None:
            self._begun = filter(None, self._batches())
            self._first = next(self._begun, [])
        return self._first

    def _after_first(self) -> Iterator[list[R]]:
        batches = filter(None, self._batches())
        next(batches, None)
        yield from batches


def growing(items: Sequence[T], first: int, most: int) -> Iterator[Sequence[T]]:
    """Batches that double in size, so that the first rows come soon and the rest in few queries."""
    start, size = 0, first
    while start < len(items):
        yield items[start : start + size]
        start, size = start + size, min(2 * size, most)


def by_days(days: Sequence[str], rows: Callable[[Sequence[str]], Iterable[R]]) -> Listing[R]:
    """The rows of these days, which are read a few days at a time."""
    return Listing.of(growing(days, 1, _MOST_DAYS), rows)


def in_steps(days: Sequence[str]) -> Iterator[Period]:
    """Some days in order, a few at a time."""
    for some in growing(days, 1, _MOST_DAYS):
        yield Period(min(some), Period.of_day(max(some)).last)
