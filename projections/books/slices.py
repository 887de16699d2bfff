"""Reads a long period a few days at a time, so that a year takes no more memory than a month."""

from collections.abc import Iterator
from typing import cast

from ledger.days import add_days
from projections.books.as_of import AsOf, Period
from projections.books.table_days import Books
from projections.books.unfinished import caution_about, holding_later_money, unfinished

MOST_DAYS = 31
"""A period whose records span no more days than this is read whole."""
# A loop still holds one slice while it reads the next.
SLICE_DAYS = 10


def sliced(as_of: AsOf, period: Period) -> list[Period]:
    """Periods that follow one another and make up this one. The first has any undated play."""

    def recorded_from(day: str) -> str | None:
        keys = as_of.view.scan(*Period(day, period.last).bounds("block/"), limit=1)
        return next((key.split("/")[1] for key in keys), None)

    day = recorded_from(period.first or "0")
    if not (day and recorded_from(add_days(day, MOST_DAYS))):
        return [period]
    starts = []
    while day := recorded_from(add_days(day, SLICE_DAYS)):
        starts.append(day)
    firsts = ["" if period == Period() else period.first, *starts]
    return list(map(Period, firsts, [*(add_days(day, -1) for day in starts), period.last]))


class Slices:
    """A period's books, slice by slice. Every pass over them reads them again."""

    def __init__(self, as_of: AsOf, period: Period, table: str | None = None) -> None:
        self.as_of, self.period, self.table = as_of, period, table
        self.periods = sliced(as_of, period)
        self._unfinished: dict[tuple[str, str], str] = {}
        self._holding: set[tuple[str, str]] = set()
        self._is_counted = False

    @classmethod
    def of(cls, as_of: AsOf, period: Period, table: str | None = None) -> "Slices":
        """Like the constructor, but they are shared, and so is what `counting` has found."""
        if (key := (cls, period, table)) not in as_of.worked_out:
            as_of.worked_out[key] = cls(as_of, period, table)
        return cast(Slices, as_of.worked_out[key])

    def books(self, period: Period) -> Books:
        """Those of one of `periods`."""
        if period == self.period:
            return Books.of(self.as_of, period, self.table)
        return Books(self.as_of, period, self.table, self.period)

    def __iter__(self) -> Iterator[Books]:
        return map(self.books, self.periods)

    def counting(self) -> Iterator[Books]:
        """A pass that notes what is uncounted, which saves `unfinished` a pass of its own."""
        for books in self:
            self._unfinished |= unfinished(books)
            self._holding |= holding_later_money(books)
            yield books
        self._is_counted = True

    def unfinished(self) -> dict[tuple[str, str], str]:
        """Why each table day that is not counted is not, by day and table."""
        for _ in () if self._is_counted else self.counting():
            pass
        return self._unfinished

    def caution(self) -> str | None:
        return caution_about(self.unfinished(), self._holding)

    def has_records(self) -> bool:
        return any(books.has_records() for books in self)
