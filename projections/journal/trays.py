"""What went into and out of each table's tray, from one counted day to the next."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from ledger.values.days import add_days
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.totals import DAY_TOTALS
from projections.journal import accounts


class Flows(Struct, gc=False):
    """What went into and out of a table's tray and box: one field for each of `TABLE_LINES`."""

    first_inventory: int
    left_out: int
    short: int
    fills: int
    credits: int
    count: int
    closer: int
    rolling_first_inventory: int = 0
    rolling_left_out: int = 0
    rolling_short: int = 0
    rolling_fills: int = 0
    rolling_credits: int = 0
    rolling_closer: int = 0


TABLE_LINES = (
    ("First inventory", accounts.TRAY, accounts.OPENING),
    ("Days left out", accounts.UNCOUNTED, accounts.TRAY),
    ("Opener over or short", accounts.OVER_AND_SHORT, accounts.TRAY),
    ("Fills", accounts.TRAY, accounts.CHIPS),
    ("Credits", accounts.CHIPS, accounts.TRAY),
    ("Count", accounts.CASH, accounts.WIN),
    ("Closer", accounts.TRAY, accounts.WIN),
    ("First inventory, rolling chips", accounts.ROLLING_TRAY, accounts.OPENING),
    ("Days left out, rolling chips", accounts.UNCOUNTED, accounts.ROLLING_TRAY),
    ("Opener over or short, rolling chips", accounts.OVER_AND_SHORT, accounts.ROLLING_TRAY),
    ("Fills, rolling chips", accounts.ROLLING_TRAY, accounts.ROLLING_CHIPS),
    ("Credits, rolling chips", accounts.ROLLING_CHIPS, accounts.ROLLING_TRAY),
    ("Closer, rolling chips", accounts.ROLLING_TRAY, accounts.WIN),
)
"""The memo, the debit and the credit of each line of a table's day, other than its markers'."""
_CLOSERS = "last_closer, rolling_closer"
_OTHER_FIGURES = (
    "cash_counted, opener, fills, credits, rolling_opener, rolling_fills, rolling_credits"
)
_DAYS_BACK = 2, 40, None
"""How far back each look for an earlier closer goes. Most tables were open the day before."""


class Closer(NamedTuple):
    day: str
    cash: int
    rolling: int

    @classmethod
    def of(cls, day: str, amount: int, rolling: int) -> "Closer":
        """`amount` has the rolling chips in it."""
        return cls(day, amount - rolling, rolling)

    def by_account(self, table: str) -> dict[str, int]:
        balances = {accounts.of_table(accounts.TRAY, table): self.cash}
        if self.rolling:
            balances[accounts.of_table(accounts.ROLLING_TRAY, table)] = self.rolling
        return balances


def _flows_of_tray(
    opener: int, fills: int, credits: int, closer: int, last: int | None, posted: int | None
) -> tuple[int, int, int, int, int, int]:
    """The `Flows` of one kind of chips, but for the count. `last` and `posted` are closers."""
    in_tray = opener if last is None else last
    first, left_out = (in_tray, 0) if posted is None else (0, posted - in_tray)
    return first, left_out, in_tray - opener, fills, credits, closer - opener - fills + credits


def balances(closers: Mapping[str, Closer]) -> dict[str, int]:
    """By account, from each table's closer."""
    by_table = (closer.by_account(table) for table, closer in closers.items())
    return {account: amount for accounts in by_table for account, amount in accounts.items()}


class PostedDay(Struct, gc=False):
    """A table's day that is counted, and so is in the journal."""

    flows: Flows
    closer: Closer
    last: Closer | None
    """The closer of the table's day before."""
    posted: Closer | None
    """That of its last posted day."""


class PostedDays:
    """A period's counted table days. Each needs the one before, so they are read in order."""

    def __init__(self, as_of: AsOf, period: Period, table: str | None) -> None:
        self._as_of, self._table = as_of, table
        self._unread: Period | None = period
        self._by_day: dict[str, dict[str, PostedDay]] = defaultdict(dict)
        self._last_closers: dict[str, Closer | None] = {}
        self._posted_closers: dict[str, Closer] = {}
        self._earlier_days = self._days_before(period.first)
        self._posted_before: dict[str, Closer] = {}

    def on(self, day: str) -> dict[str, PostedDay]:
        """By table. It reads no later day."""
        unread = self._unread
        if unread and unread.holds(day):
            self._read(Period(unread.first, day))
            self._unread = Period(add_days(day, 1), unread.last)
        return self._by_day.get(day, {})

    def all(self) -> dict[str, dict[str, PostedDay]]:
        """By day and table."""
        if self._unread:
            self._read(self._unread)
            self._unread = None
        return self._by_day

    def brought_forward(self, tables: set[str]) -> dict[str, int]:
        """What earlier days left in these tables' trays, by account. Call it before `on`."""
        self._look_back_for(tables)
        return balances({t: closer for t, closer in self._posted_before.items() if t in tables})

    def _read(self, days: Period) -> None:
        rows = self._opened(days, f"{_CLOSERS}, {_OTHER_FIGURES}")
        self._look_back_for({table for _, table, unfinished, *_ in rows if not unfinished})
        last_closers, posted_closers = self._last_closers, self._posted_closers
        for day, table, unfinished, amount, rolling, counted, *figures in rows:
            if unfinished:
                last_closers[table] = None if amount is None else Closer.of(day, amount, rolling)
                continue
            closer = Closer.of(day, amount, rolling)
            last, posted = last_closers.get(table), posted_closers.get(table)
            opener, fills, credits, rolling_opener, rolling_fills, rolling_credits = figures
            of_cash = _flows_of_tray(
                *(opener - rolling_opener, fills - rolling_fills, credits - rolling_credits),
                *(closer.cash, last.cash if last else None, posted.cash if posted else None),
            )
            of_rolling = _flows_of_tray(
                *(rolling_opener, rolling_fills, rolling_credits, closer.rolling),
                *(last.rolling if last else None, posted.rolling if posted else None),
            )
            flows = Flows(*of_cash[:5], counted, of_cash[5], *of_rolling)
            self._by_day[day][table] = PostedDay(flows, closer, last, posted)
            last_closers[table] = posted_closers[table] = closer

    def _look_back_for(self, tables: set[str]) -> None:
        """Find these tables' last closers, and last posted ones, from before the period."""
        while not tables <= self._posted_closers.keys():
            days = next(self._earlier_days, None)
            if days is None:
                return
            for day, table, unfinished, amount, rolling in reversed(self._opened(days, _CLOSERS)):
                closer = None if amount is None else Closer.of(day, amount, rolling)
                self._last_closers.setdefault(table, closer)
                if closer and not unfinished:
                    self._posted_before.setdefault(table, closer)
                    self._posted_closers.setdefault(table, closer)

    @staticmethod
    def _days_before(end: str | None) -> Iterator[Period]:
        """The days before one, in runs that go back in time."""
        for length in _DAYS_BACK:
            if not end:
                return
            start = add_days(end, -length) if length else None
            yield Period(start, add_days(end, -1))
            end = start

    def _opened(self, days: Period, columns: str) -> list[tuple[Any, ...]]:
        """Of each day with an opener: its day, its table, why it is not counted, and more."""
        select, where = f"day, table_name, unfinished, {columns}", "is_day AND opener IS NOT NULL"
        return sorted(self._as_of.totals.query(DAY_TOTALS, select, days, self._table, where))
