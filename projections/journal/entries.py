"""A period's counted table days, and patrons' accounts at the cage, in double entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from msgspec.structs import astuple

from ledger.events.chip_sets import SetKind
from projections.books.as_of import AsOf
from projections.books.movements import AT_A_TABLE, Moved, moved_by, movements_at
from projections.books.period import Period
from projections.books.postings import CLOSER, Posting, standing
from projections.books.table_day import TableDay
from projections.books.unfinished import unfinished
from projections.journal.accounts import of_table
from projections.journal.lines import line_of
from projections.journal.trays import TABLE_LINES, Closer, PostedDay, PostedDays

_TRAY_KINDS = "kind IN ('opener', 'closer', 'fill', 'credit', 'count')"


class Subject(NamedTuple):
    """What a pair of lines is about. With no table, they are in the cage's entry of the day."""

    day: str
    table: str | None
    memo: str
    debit: str
    credit: str
    of_day: str = ""
    """For a change to a closed month: the day that changed. `day` is then the first open one."""


class Pair(NamedTuple):
    """A debit and a credit of one amount. Below zero, they change sides."""

    subject: Subject
    amount: int
    positions: list[int]


class Journal:
    def __init__(self, as_of: AsOf, period: Period, table: str | None) -> None:
        self._as_of, self._period, self._table = as_of, period, table
        self.left_out = unfinished(as_of, period, table)
        self.posted = PostedDays(as_of, period, table)
        self._closers_on = lru_cache(maxsize=8)(self._read_closers)

    def days(self) -> list[str]:
        """Those that may have an entry, in order."""
        return sorted(filter(None, self._as_of.postings.days(self._period)))

    def on(self, day: str) -> list[Pair]:
        where = f"(movement <> '' OR {_TRAY_KINDS})"
        by_table: dict[str, list[Posting]] = defaultdict(list)
        movements = []
        for posting in standing(self._as_of.postings.in_period(Period.of_day(day), None, where)):
            if not posting.movement:
                by_table[posting.table].append(posting)
            elif posting.amount and self._is_posted(posting):
                movements.append(posting)
        began = self._as_of.postings.first_positions(
            {movement.marker for movement in movements} - {""}, self._as_of.taken_back
        )
        movements.sort(key=lambda movement: (began.get(movement.marker, 0), movement.order))
        pairs = [p for m in movements for p in _of_movement(day, m.marker_table, m, m.positions)]
        of_trays = [
            pair
            for table, posted in self.posted.on(day).items()
            for pair in self._of_table_day(TableDay(day, table, by_table[table]), posted)
        ]
        return merged([*of_trays, *pairs])

    def net(self) -> Iterator[Pair]:
        """Pairs with no day or positions, which come to the same as all of the period's."""
        by_table: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        for tables in self.posted.all().values():
            for table, posted in tables.items():
                by_table[table].append(astuple(posted.flows))
        for table, flows in by_table.items():
            for line, amounts in zip(TABLE_LINES, zip(*flows, strict=True), strict=True):
                yield Pair(_subject("", table, table, line), sum(amounts), [])
        for moved in moved_by(self._as_of, "marker_table", self._period, self._table):
            yield from _of_movement("", moved.key, moved, [])
        for unposted in movements_at(self._as_of, self.left_out):
            for pair in _of_movement("", unposted.marker_table, unposted, []):
                yield pair._replace(amount=-pair.amount)

    def state(self, day: str) -> object:
        """What a day's entries rest on, other than its movements."""
        return self.posted.all().get(day), {table for on, table in self.left_out if on == day}

    def _is_posted(self, movement: Posting) -> bool:
        waits = movement.kind in AT_A_TABLE and (movement.day, movement.table) in self.left_out
        return not waits and self._table in (None, movement.marker_table)

    def _read_closers(self, day: str) -> dict[str, Posting]:
        """The closer of each table's last opening that has one."""
        closers = self._as_of.postings.in_period(
            Period.of_day(day), self._table, f"kind = '{CLOSER}'"
        )
        return {
            closer.table: closer
            for closer in sorted(standing(closers), key=lambda posting: posting.serial)
        }

    def _of_table_day(self, day: TableDay, posted_day: PostedDay) -> Iterator[Pair]:
        opener, closer = day.openings[0].opener, cast(Posting, day.openings[-1].closer)

        def closer_of(earlier: Closer | None) -> Posting:
            return self._closers_on(earlier.day)[day.table] if earlier else opener

        def behind_tray(
            kind: SetKind | None, first: int, left_out: int, short: int
        ) -> list[list[Posting]]:
            fills, credits = (
                [slip for slip in day.of_kind(name) if slip.detail.set_kind == kind]
                for name in ("fill", "credit")
            )
            last = [closer_of(posted_day.last)] if first or left_out or short else []
            posted = [closer_of(posted_day.posted)] if left_out else []
            trays = [opener, closer, *fills, *credits]
            return [last, posted + last, [*last, opener], fills, credits, trays]

        flows = posted_day.flows
        *before, trays = behind_tray(None, flows.first_inventory, flows.left_out, flows.short)
        of_rolling = behind_tray(
            "rolling", flows.rolling_first_inventory, flows.rolling_left_out, flows.rolling_short
        )
        behind = *before, day.counts, trays, *of_rolling
        for line, amount, postings in zip(TABLE_LINES, astuple(flows), behind, strict=True):
            if amount:
                positions = [
                    at for posting in postings if not posting.is_void for at in posting.positions
                ]
                yield Pair(_subject(day.day, day.table, day.table, line), amount, positions)


def _subject(day: str, entry: str | None, table: str, line: tuple[str, str, str]) -> Subject:
    memo, debit, credit = line
    return Subject(day, entry, memo, of_table(debit, table), of_table(credit, table))


def _of_movement(day: str, table: str, moved: Posting | Moved, positions: list[int]) -> list[Pair]:
    line = line_of(moved.kind, moved.nature, moved.movement, moved.holder)
    entry = table if moved.kind in AT_A_TABLE else None
    return [Pair(_subject(day, entry, table, line), moved.amount, positions)] if line else []


def days_moved(as_of: AsOf, since: int) -> set[str]:
    """The days of the movements that were posted after a position."""
    return {day for (day,) in as_of.postings.since(since, "DISTINCT day", "movement <> ''")}


def changes(earlier: list[Pair], now: list[Pair]) -> list[Pair]:
    """The pairs that, added to a day's earlier ones, give its present ones."""
    then = {pair.subject: set(pair.positions) for pair in earlier}
    present = {pair.subject: set(pair.positions) for pair in now}
    reversals = (pair._replace(amount=-pair.amount) for pair in earlier)
    return [
        Pair(
            subject,
            amount,
            sorted(then.get(subject, set()) ^ present.get(subject, set())) or positions,
        )
        for subject, amount, positions in merged([*now, *reversals])
    ]


def merged(pairs: Iterable[Pair]) -> list[Pair]:
    """One for each subject that does not come to nothing, by day and table, the cage's last."""
    groups: dict[Subject, list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.subject].append(pair)
    return [
        Pair(subject, amount, sorted({at for pair in groups[subject] for at in pair.positions}))
        for subject in sorted(
            groups,
            key=lambda key: (key.day, not key.of_day, key.of_day, key.table is None, key.table),
        )
        if (amount := sum(pair.amount for pair in groups[subject]))
    ]
