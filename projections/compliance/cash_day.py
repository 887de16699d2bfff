"""What the notes of the cash reports say of one day, beyond its CTRs."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import (
    SIDES,
    CashBook,
    Side,
    has_cage_data,
    side_of,
)
from projections.compliance.lookalikes import lookalikes_in
from projections.compliance.thresholds import is_close, least_close
from projections.compliance.windows import windows

_EXCHANGES = "exchange_in", "exchange_out"


class Unnamed(Struct, array_like=True, gc=False):
    """A day's cash with no patron, at one table or at the cage."""

    count: int = 0
    cash_in: int = 0
    cash_out: int = 0


class CloseSum(Struct, array_like=True):
    """A person's cash that is just under the CTR threshold."""

    patron: str
    tables: list[str]
    """Those of all the person's cash that day."""
    side: Side
    amount: int


class CashDay(Struct, array_like=True):
    day: str
    is_active: bool
    """Whether a table opened, or there is any cash."""
    has_cage_data: bool
    unnamed: dict[str, Unnamed]
    close: list[CloseSum]
    lookalikes: list[str]
    """Notes on ids that may be one person's, where their cash together would be logged."""
    one_sided: list[str]
    """The people who have only one side of an exchange of currency."""


def cash_day(snapshot: Snapshot, book: CashBook, *, has_opener: bool) -> CashDay:
    return CashDay(
        book.day,
        has_opener or bool(book.transactions),
        has_cage_data(snapshot, book.day),
        _unnamed(book),
        list(_close(snapshot, book)),
        [f"{alike.in_words(snapshot)}." for alike in lookalikes_in(snapshot, book)],
        _one_sided(snapshot, book),
    )


def _unnamed(book: CashBook) -> dict[str, Unnamed]:
    by_table: dict[str, Unnamed] = defaultdict(Unnamed)
    for moved in book.of(None).transactions:
        sums = by_table[moved.table]
        sums.count += 1
        if side_of(moved.kind) == "in":
            sums.cash_in += moved.amount
        else:
            sums.cash_out += moved.amount
    return dict(by_table)


def _close(snapshot: Snapshot, book: CashBook) -> Iterator[CloseSum]:
    if not (limits := book.limits):
        return
    for cash in book.with_at_least(least_close(limits)):
        for window in windows(cash, limits, snapshot.calendar):
            if cash.patron and not window.over(limits.most_unreported):
                for side in SIDES:
                    if is_close(window.total(side), limits):
                        yield CloseSum(cash.patron, cash.tables, side, window.total(side))


def _one_sided(snapshot: Snapshot, book: CashBook) -> list[str]:
    sides: dict[str, set[str]] = defaultdict(set)
    for moved in book.transactions:
        if moved.kind in _EXCHANGES and moved.patron:
            sides[snapshot.links.person(moved.patron)].add(moved.kind)
    return sorted(person for person in sides if len(sides[person]) == 1)
