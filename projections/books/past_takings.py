"""A day's takings as they stood at each of many positions, without new books for each."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts
from ledger.events.tables import TableClosed, TableOpened
from projections.books.as_of import AsOf, Period
from projections.books.table_days import Booked, Books, TableDay
from projections.books.takings import Takings, takings

Figures = dict[str, Takings]
"""By table."""


def takings_at(as_of: AsOf, day: str, positions: Iterable[int]) -> dict[int, Figures]:
    """The books at one position also serve for the earlier ones, back to their `settled_at`."""
    found, left = {}, sorted(set(positions))
    while left:
        last = left.pop()
        books = Books(as_of.earlier(last), Period(day, day))
        found[last] = {table.table: takings(table) for table in books.days}
        start = bisect_left(left, books.settled_at())
        found.update(_replayed(books, day, left[start:]))
        del left[start:]
    return found


def _replayed(books: Books, day: str, positions: list[int]) -> Iterator[tuple[int, Figures]]:
    """Book the amounts again one by one, under the openings and play that the books have."""
    state, events, sums = Amounts(""), deque(books.events), _Sums(books, day)
    for position in positions:
        while events and events[0].position <= position:
            event = events.popleft()
            named = event.position, getattr(event, "target", 0)
            sums.add(map(state.amounts.get, named), -1)
            state.apply(event)
            sums.add(map(state.amounts.get, named), 1)
        yield position, sums.figures()


class _Sums:
    """A day's amounts, with those that `takings` cannot tell apart added into one."""

    def __init__(self, books: Books, day: str) -> None:
        self._books, self._day = books, day
        self._tables = {
            table.table: table
            for table in books.days
            if table.openings or table.cash_bets or table.plays or table.gaps
        }
        self._sums: dict[str, dict[Hashable, Booked]] = defaultdict(dict)
        self._members: Counter[Hashable] = Counter()
        self._figures: Figures = {}
        self._changed = set(self._tables)

    def add(self, amounts: Iterable[Amount | None], sign: int) -> None:
        for amount in filter(None, amounts):
            is_tray = isinstance(amount.event, TableOpened | TableClosed)
            if is_tray or amount.is_void or amount.kind.place != "table":
                continue
            _, day, opening = self._books.book(amount)
            if day == self._day:
                shift = getattr(amount.event, "shift", None)
                key = amount.table, id(amount.kind), opening, shift
                own = self._sums[amount.table]
                if key not in own:
                    own[key] = Booked(replace(amount, stated=0, amendments=[]), day, opening)
                own[key].amount.stated += sign * amount.value
                self._members[key] += sign
                if not self._members[key]:
                    del own[key]
                self._changed.add(amount.table)

    def figures(self) -> Figures:
        while self._changed:
            name = self._changed.pop()
            table, booked = self._tables.get(name), list(self._sums[name].values())
            self._figures.pop(name, None)
            if table or booked:
                is_signed = self._day in self._books.signings
                table = table or TableDay(self._day, name, is_signed=is_signed)
                self._figures[name] = takings(replace(table, booked=booked))
        return dict(self._figures)
