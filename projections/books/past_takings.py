"""A day's takings as they stood at each of many positions, without new books for each."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import itemgetter

from projections.books.as_of import AsOf, Period
from projections.books.running_day import RunningDay
from projections.books.table_days import Books
from projections.books.takings import Takings

_position = itemgetter(0)


class PastTakings:
    """Each table's takings on a day. Ask only about the positions that it was made for."""

    def __init__(self, as_of: AsOf, day: str, positions: Iterable[int]) -> None:
        self._takings: dict[str, list[tuple[int, Takings | None]]] = defaultdict(list)
        self._touched: list[tuple[int, str]] = []
        # An opening that moves can take its play to another day, so the books then start afresh.
        moves = sorted(move.position for own in as_of.moved.moves.values() for move in own)
        for _, group in groupby(sorted(set(positions)), partial(bisect, moves)):
            stops = list(group)
            books = Books(as_of.earlier(stops[-1]), Period(day, day), since=stops[0])
            running = RunningDay(books, day)
            for stop in stops:
                for table, takings in running.advance(stop).items():
                    self._takings[table].append((stop, takings))
                    self._touched.append((stop, table))

    def at(self, table: str, position: int) -> Takings | None:
        own = self._takings.get(table, [])
        place = bisect(own, position, key=_position)
        return own[place - 1][1] if place else None

    def changed(self, one: int, other: int) -> list[str]:
        """The tables whose takings differ between two positions, in order."""
        start, end = sorted(bisect(self._touched, at, key=_position) for at in (one, other))
        tables = {table for _, table in self._touched[start:end]}
        return sorted(table for table in tables if self.at(table, one) != self.at(table, other))
