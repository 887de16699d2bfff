"""Reads the CTRs and alerts of a period, as of any position.

A stored day is used where it holds at that position. Any other is worked out when it is read.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from ledger.values.days import add_days
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.snapshot import Snapshot
from projections.books.totals_reader import MOST_EVENTS_BETWEEN
from projections.compliance.alerts.alert import Alert
from projections.compliance.cash_day import CashDay
from projections.compliance.ctr import Ctr, bring_up_to_date
from projections.compliance.day_view import (
    ALERTS,
    CASH,
    OPEN,
    TOO_LONG,
    WAITING,
    ComplianceDays,
    DayRows,
    day_of,
    key_of,
    stored_proposals,
)
from projections.compliance.proposed_cash import ProposedCash, proposed_cash
from projections.compliance.touched_days import TouchedDays, all_days, touched_days
from projections.views.storage import DELETED, View, ViewRows, decode_row

T = TypeVar("T")


class DayReader:
    def __init__(self, as_of: AsOf, period: Period) -> None:
        self.as_of, self.period = as_of, period
        self._view = View(as_of.ledger.database, ComplianceDays.name)
        self._worked_out: ViewRows = {}

    def days(self, *sections: str) -> list[str]:
        """The days that may have something in one of these sections, in order."""
        days: set[str] = set()
        for section in sections:
            days.update(map(day_of, self._view.keys(*self.period.bounds(f"{section}/"))))
            days.update(self._stale_in(section))
        return sorted(filter(self.period.holds, days))

    @cached_property
    def cash_days(self) -> list[CashDay]:
        """One for each day on which a table opened, or there is any cash."""
        return self._read(CASH, self.days(CASH), list[CashDay])

    def ctrs(self, days: Sequence[str], sections: Iterable[str]) -> list[Ctr]:
        """In order."""
        ctrs = [ctr for section in sections for ctr in self._read(section, days, list[Ctr])]
        bring_up_to_date(self.as_of, ctrs)
        return sorted(ctrs, key=lambda ctr: ctr.order)

    @cached_property
    def waiting(self) -> list[Ctr]:
        """The CTRs that are due, overdue, in a batch or to be amended."""
        return self.ctrs(self.days(WAITING), [WAITING])

    def alerts(self, days: Sequence[str]) -> list[Alert]:
        return self._read(ALERTS, days, list[Alert])

    def proposed(self) -> list[ProposedCash]:
        stored_at = self._view.position()
        if stored_at <= self.as_of.position:
            every = proposed_cash(self.as_of, stored_proposals(self._view), stored_at)
        else:
            every = proposed_cash(self.as_of, [], 0)
        return [cash for cash in every if self.period.holds(cash.day)]

    def _read(self, section: str, days: Sequence[str], kind: type[list[T]]) -> list[T]:
        keys, stale = [key_of(section, day) for day in days], self._stale_in(section)
        rows = self._view.get(keys)
        for day, key in zip(days, keys, strict=True):
            if day in stale:
                if key not in self._worked_out:
                    work_out = self._rows.of_alerts if section == ALERTS else self._rows.of_cash
                    self._worked_out |= work_out(day)
                rows[key] = self._worked_out[key]
            if rows.get(key) == TOO_LONG:
                rows[key] = self._rows.of_cash(day, in_full=True)[key]
        encoded = (rows[key][1] for key in keys if rows.get(key, DELETED) != DELETED)
        return [item for data in encoded for item in decode_row(data, kind)]

    @cached_property
    def _rows(self) -> DayRows:
        return DayRows(self.as_of)

    def _stale_in(self, section: str) -> set[str]:
        return self._stale.alerts if section == ALERTS else self._stale.cash

    @cached_property
    def _stale(self) -> TouchedDays:
        """The days that are not stored, or whose stored rows may not hold at this position."""
        as_of, stored_at = self.as_of, self._view.position()
        earlier, later = sorted((as_of.position, stored_at))
        if not earlier or stored_at - as_of.position > MOST_EVENTS_BETWEEN:
            days = all_days(Snapshot(as_of.known, later), self.period)
            return TouchedDays(days, days)
        opened = set(map(day_of, self._view.keys(*Period().bounds(f"{OPEN}/"))))
        live = opened | {add_days(day, -1) for day in opened}
        if earlier == later:
            return TouchedDays(live, live)
        touched = touched_days(Snapshot(as_of.known, later), earlier)
        return TouchedDays(touched.cash | live, touched.alerts | live)


def day_reader(as_of: AsOf, period: Period) -> DayReader:
    """One for all the reports of a period at this position, so that they share their work."""
    reader: DayReader = as_of.worked_out.setdefault((DayReader, period), DayReader(as_of, period))
    return reader
