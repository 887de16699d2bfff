"""The dated settings of the audit, as their events leave them. A void one counts for nothing."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TypeVar

from ledger.aggregates.office import not_void
from ledger.events import Event
from ledger.events.accounting import JournalExported, JournalPosted, MonthClosed
from ledger.events.amendments import RecordVoided
from ledger.events.floor import FreeItemsSet, TableSet, ToleranceSet
from ledger.events.programs import ProgramOpened, RebateCapSet
from ledger.values.days import add_days, days_of_month

E = TypeVar("E", bound=Event)


def changes_of(kind: type[E], events: Sequence[Event]) -> Iterator[tuple[E, int]]:
    """Each setting of one kind with its position, and again with that of its void."""
    settings: dict[int, E] = {}
    for event in events:
        if isinstance(event, kind):
            settings[event.position] = event
            yield event, event.position
        elif isinstance(event, RecordVoided) and event.target in settings:
            yield settings[event.target], event.position


class Register:
    """The tables of the floor on any gaming day."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._by_table: dict[str, list[TableSet]] = defaultdict(list)
        settings = sorted(not_void(TableSet, events), key=lambda setting: setting.from_day)
        for setting in settings:
            self._by_table[setting.table].append(setting)
        self._changes: dict[str, list[tuple[TableSet, int]]] = defaultdict(list)
        for setting, position in changes_of(TableSet, events):
            self._changes[setting.table].append((setting, position))
        self.first_day = settings[0].from_day if settings else None
        """Before it there is no register, so no table is owed and none is unknown."""

    def covers(self, day: str) -> bool:
        return self.first_day is not None and self.first_day <= day

    @property
    def tables(self) -> list[str]:
        """Those that it has on any day."""
        return sorted(self._by_table)

    def entry(self, table: str, day: str) -> TableSet | None:
        for setting in reversed(self._by_table.get(table, ())):
            if setting.from_day <= day:
                return setting
        return None

    def last_changed(self, table: str, day: str) -> int:
        """The position of the last setting, or void of one, that bears on a table's day, or 0."""
        changes = self._changes.get(table, ())
        return max((at for setting, at in changes if setting.from_day <= day), default=0)

    def loosenings(self, day: str, since: int) -> Iterator[tuple[int, str]]:
        """The position and table of each later change by which a table owes less on a day."""
        for table, changes in self._changes.items():
            if changes[-1][1] <= since:
                continue
            standing: list[TableSet] = []
            for setting, position in (one for one in changes if one[0].from_day <= day):
                was = standing[-1] if standing else None
                if position == setting.position:
                    insort(standing, setting, key=lambda one: one.from_day)
                else:
                    standing.remove(setting)
                if position > since and _owes_less(standing[-1] if standing else None, was):
                    yield position, table

    def entries_of(self, table: str) -> list[TableSet]:
        """In order of day."""
        return self._by_table.get(table, [])

    def in_use(self, day: str) -> dict[str, TableSet]:
        entries = (self.entry(table, day) for table in self._by_table)
        return {entry.table: entry for entry in entries if entry and entry.in_use}


def _owes_less(now: TableSet | None, was: TableSet | None) -> bool:
    if not (was and was.in_use):
        return False
    if not (now and now.in_use):
        return True
    return was.every_buy_in > now.every_buy_in or not {*was.shifts} <= {*now.shifts}


class Tolerances:
    def __init__(self, events: Sequence[Event]) -> None:
        self.settings = sorted(not_void(ToleranceSet, events), key=lambda one: one.from_day)

    def on(self, day: str) -> dict[str, int]:
        """The most that passes on a day, for each kind that has been given a tolerance."""
        return {one.code: one.most for one in self.settings if one.from_day <= day}


class FreeItems:
    def __init__(self, events: Sequence[Event]) -> None:
        self.settings = sorted(not_void(FreeItemsSet, events), key=lambda one: one.from_day)

    def are_drop_on(self, day: str) -> bool:
        return next((one.in_drop for one in self.settings[::-1] if one.from_day <= day), False)


class RebateCaps:
    def __init__(self, events: Sequence[Event]) -> None:
        self.settings = sorted(not_void(RebateCapSet, events), key=lambda cap: cap.from_day)

    def exceeded_by(self, terms: ProgramOpened, day: str) -> RebateCapSet | None:
        """The cap that holds on a day, if these terms pay more."""
        in_force = (c for c in self.settings[::-1] if c.basis == terms.basis and c.from_day <= day)
        cap = next(in_force, None)
        return cap if cap and Decimal(terms.rate) > Decimal(cap.rate) else None


class Closings:
    def __init__(self, events: Sequence[Event]) -> None:
        self.standing = not_void(MonthClosed, events)
        """In order, of month and of position alike."""

    @property
    def last_month(self) -> str:
        """The latest month that is closed, or ""."""
        return self.standing[-1].month if self.standing else ""

    @property
    def first_open_day(self) -> str | None:
        """None if no month is closed."""
        return add_days(days_of_month(self.last_month)[1], 1) if self.standing else None

    def of(self, day: str) -> MonthClosed | None:
        """The closing that closed a day, or a month."""
        return next((one for one in self.standing if day and day[:7] <= one.month), None)


class Exports:
    """How far each month's journal has reached the general ledger."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.saved = not_void(JournalExported, events)
        self.posted = not_void(JournalPosted, events)

    def posted_up_to(self, month: str) -> int:
        """The position of the month's last export that is marked as posted, or 0."""
        return max((mark.basis for mark in self.posted if mark.month == month), default=0)

    def unmarked(self, month: str) -> JournalExported | None:
        """The export that was saved after that one, and may or may not have been posted."""
        since = self.posted_up_to(month)
        later = (one for one in self.saved if one.month == month and one.since == since)
        return next(later, None)

    @property
    def months(self) -> set[str]:
        return {export.month for export in self.saved} | {mark.month for mark in self.posted}
