"""Reads the totals as of any position.

A stored row is used where it holds at that position. Any other is worked out from the postings,
into a temporary file that has the same tables, so that each query is written once.
"""

import weakref
from collections import Counter, defaultdict
from functools import cached_property
from itertools import starmap
from typing import Any, TypeVar

from msgspec import Struct

from ledger.store.database import Database, Rows
from ledger.values.days import add_days
from projections.books.period import Period
from projections.books.snapshot import Snapshot
from projections.books.table_day import Place, days_in, registered_days
from projections.books.totals import (
    DAY_TOTALS,
    FINDINGS,
    MARKER_TERMS,
    DayTotals,
    StoredFinding,
    totals_of_day,
)
from projections.books.touched import Touched, touched
from projections.views.tables import Table, distinct, scratch_tables

R = TypeVar("R", bound=Struct)
# Beyond these, it is quicker to work a period out than to find what has changed in it.
MOST_EVENTS_BETWEEN, MOST_PLACES = 20_000, 10_000


class TotalsReader:
    def __init__(self, snapshot: Snapshot, db: Database, stored_at: int) -> None:
        """`stored_at` is the position that the totals in `db` have reached."""
        self._snapshot, self._db, self._stored_at = snapshot, db, stored_at
        self._scratch: Database | None = None
        self._worked_out: dict[Place, tuple[list[DayTotals], list[StoredFinding]]] = {}
        self._whole_days: dict[str, list[Place]] = {}
        self._in_scratch: dict[str, set[Place]] = defaultdict(set)
        self._conditions: dict[tuple[str, Period], tuple[str, list[object]]] = {}

    def query(
        self,
        table: Table[Any],
        select: str,
        period: Period,
        table_name: str | None,
        where: str,
        *parameters: object,
        then: str = "",
    ) -> Rows:
        """Stored rows, and then the others. So with GROUP BY in `then`, a group may come twice."""
        holds, values = self._condition(table, period)
        where, given = f"day BETWEEN ? AND ? AND {where}", [*period.ends, *parameters]
        if table_name is not None:
            where, given = f"{where} AND table_name = ?", [*given, table_name]
        sql = f"SELECT {select} FROM {table.name} WHERE {where}"
        rows = self._db.query_values(f"{sql} AND {holds} {then}", *given, *values)
        if self._scratch and self._in_scratch[table.name]:
            rows += self._scratch.query_values(f"{sql} {then}", *given)
        return rows

    def rows(
        self,
        table: Table[R],
        period: Period,
        table_name: str | None,
        where: str,
        *parameters: object,
    ) -> list[R]:
        """In order of day and table."""
        cells = self.query(table, table.columns, period, table_name, where, *parameters)
        return list(starmap(table.row, sorted(cells)))

    def days(self, period: Period, table_name: str | None, where: str = "has_records") -> list[str]:
        """The days that have such a table day, in order."""
        holds, values = self._condition(DAY_TOTALS, period)
        given = [] if table_name is None else [table_name]
        if given:
            where = f"{where} AND table_name = ?"
        name, ends = DAY_TOTALS.name, period.ends
        days = set(distinct(self._db, name, "day", ends, f"{where} AND {holds}", *given, *values))
        if self._scratch:
            days.update(distinct(self._scratch, name, "day", ends, where, *given))
        return sorted(days)

    def counts(
        self,
        table: Table[Any],
        period: Period,
        table_name: str | None,
        where: str,
        *parameters: object,
    ) -> Counter[str]:
        """How many such rows each day has."""
        counts: Counter[str] = Counter()
        for day, count in self.query(
            table, "day, count(*)", period, table_name, where, *parameters, then="GROUP BY day"
        ):
            counts[day] += count
        return counts

    def markers(
        self, first: str, last: str, *, ending: str = "last_day", or_unpaid: bool = False
    ) -> list[str]:
        """The markers whose term may have a day in a range, in the order of the log.

        With the `ending` "last_moved", one that is only owed is left out. `or_unpaid` adds those
        that were settled before then in any other way than by payment.
        """
        position, stored_at = self._snapshot.position, self._stored_at
        conditions: dict[str, tuple[object, ...]] = {
            f"last_day >= ? AND {ending} >= ? AND first_day <= ?": (first, first, last),
            "last_position > ?": (position,),
        }
        if or_unpaid:
            conditions["is_unpaid AND first_day <= ?"] = (last,)
        newer = self._snapshot.postings.since(stored_at, "DISTINCT marker", "marker <> ''")
        rows: Rows = []
        for where, parameters in conditions.items() if stored_at else ():
            sql = (
                f"SELECT first_position, marker FROM {MARKER_TERMS.name} WHERE first_position <= ?"
            )
            rows += self._db.query_values(f"{sql} AND {where}", position, *parameters)
        gone, began = self._snapshot.taken_back, {marker: at for at, marker in rows}
        unsure = {marker for (marker,) in newer} | {m for m, at in began.items() if at in gone}
        began |= self._snapshot.postings.first_positions(unsure, gone)
        return sorted(began, key=began.__getitem__)

    def _condition(self, table: Table[Any], period: Period) -> tuple[str, list[object]]:
        """What selects the stored rows that hold. The others are put in the temporary file."""
        if (table.name, period) not in self._conditions:
            self._conditions[table.name, period] = self._prepare(table, period)
        return self._conditions[table.name, period]

    def _prepare(self, table: Table[Any], period: Period) -> tuple[str, list[object]]:
        position, stored_at = self._snapshot.position, self._stored_at
        conditions, values = ["true"], list[object]()
        stale = self._stored_places("is_live", period)
        if table is DAY_TOTALS:
            conditions, values = ["NOT is_live AND last_position + 0 <= ?"], [position]
        days: list[str] = []
        places: set[Place] = set()
        if table is FINDINGS and self._snapshot.clock != self._snapshot.now:
            # Days have begun since the last event, and tables owe papers for them.
            since = add_days(self._snapshot.today, 1), add_days(self._snapshot.clock_day, -1)
            days += filter(period.holds, registered_days(self._snapshot, Period(*since)))
        # A row of figures says from when it holds. A finding can also rest on other days.
        if stored_at > position and table is DAY_TOTALS and not self._is_any_taken_back_since:
            stale |= self._stored_places(f"last_position > {position}", period)
        elif stored_at != position:
            if self._touched is None:
                self._work_out(table, self._places_on(days_in(self._snapshot, period)))
                return "false", []
            days += filter(period.holds, self._touched.whole_days)
            places = {place for place in self._touched.places if period.holds(place[0])}
        stale |= places | self._places_on(days)
        for column, names in (
            ("day", days),
            ("day || '/' || table_name", [*map("/".join, places)]),
        ):
            if names:
                conditions.append(f"{column} NOT IN ({','.join('?' * len(names))})")
                values += names
        self._work_out(table, stale)
        return " AND ".join(conditions), values

    def _stored_places(self, where: str, period: Period) -> set[Place]:
        sql = f"SELECT day, table_name FROM {DAY_TOTALS.name} WHERE {where} AND day BETWEEN ? AND ?"
        return set(self._db.query_values(sql, *period.ends)) if self._stored_at else set()

    @cached_property
    def _is_any_taken_back_since(self) -> bool:
        """A day whose only play was taken back has no stored row."""
        causes = self._snapshot.known.reader.taken_back().causes
        return any(cause.position + cause.events - 1 > self._snapshot.position for cause in causes)

    @cached_property
    def _touched(self) -> Touched | None:
        """What differs between the stored position and this one. None if that may be anything."""
        earlier, later = sorted((self._snapshot.position, self._stored_at))
        # Totals that lag far behind are worth the search, which costs only the events since.
        is_far_back = later - earlier > MOST_EVENTS_BETWEEN and later == self._stored_at
        if is_far_back or not earlier:
            return None
        changed = touched(Snapshot(self._snapshot.known, later), earlier, self._db)
        return changed if len(changed.places) + len(changed.whole_days) <= MOST_PLACES else None

    def _places_on(self, days: list[str]) -> set[Place]:
        """All that some days have at this position."""
        for day in days:
            if day not in self._whole_days:
                self._whole_days[day] = self._compute(day, None)
        return {place for day in days for place in self._whole_days[day]}

    def _compute(self, day: str, tables: set[str] | None) -> list[Place]:
        totals, findings = totals_of_day(self._snapshot, day, tables, to_store=False)
        names = {row.table for row in totals}.union(tables or ())
        self._worked_out |= {(day, name): ([], []) for name in names}
        for row in totals:
            self._worked_out[day, row.table][0].append(row)
        for finding in findings:
            self._worked_out[day, finding.table][1].append(finding)
        return [(day, name) for name in names]

    def _work_out(self, table: Table[Any], places: set[Place]) -> None:
        unknown = Touched(set(), places - self._worked_out.keys(), set())
        for day, tables in unknown.tables_by_day().items():
            self._compute(day, tables)
        new = sorted(places - self._in_scratch[table.name])
        rows: list[DayTotals | StoredFinding] = []
        for place in new:
            totals, findings = self._worked_out[place]
            rows += findings if table is FINDINGS else totals
        if rows:
            if self._scratch is None:
                self._scratch = scratch_tables()
                weakref.finalize(self, self._scratch.close)
            table.insert(self._scratch, rows)
            self._in_scratch[table.name].update(new)
