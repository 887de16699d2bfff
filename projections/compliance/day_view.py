"""The projection that stores each day's CTRs and alerts.

    cash/DAY        what the notes of the cash reports say of a day
    waiting/DAY     its CTRs that are due, in a batch or to be amended
    filed/DAY       those that are filed, and still hold
    withdrawn/DAY   those that were due and ceased to be
    alerts/DAY      its alerts, decided or not: nothing about a case is ever stored here
    open/DAY        a day that has an open table
    proposed        the cash of any day that was proposed, and not approved

A key is there only if it has something to list. A day is worked out whole, whenever an event
touches it. While it or the next day has an open table it would change with every record, so it is
not stored, and readers work it out.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from msgspec import json

from ledger.values.days import add_days
from projections.books.index import NO_DAY, Index
from projections.books.posting_view import Postings
from projections.books.postings import CLOSER, OPENER
from projections.books.snapshot import Snapshot
from projections.books.totals_view import EVENTS_A_COMMIT, stored_sources
from projections.compliance.alerts.search import alerts_on
from projections.compliance.cash_book import CashBooks, kind_among
from projections.compliance.cash_day import cash_day
from projections.compliance.ctr import Ctr
from projections.compliance.filings import Batches
from projections.compliance.proposed_cash import ProposedCash, proposed_cash
from projections.compliance.register import Register
from projections.compliance.touched_days import TouchedDays, touched_days
from projections.views.runner import Projection
from projections.views.storage import DELETED, View, ViewRows, decode_row

CASH, WAITING, FILED, WITHDRAWN = "cash", "waiting", "filed", "withdrawn"
ALERTS, OPEN, PROPOSED = "alerts", "open", "proposed"
CTRS = WAITING, FILED, WITHDRAWN
SECTIONS = CASH, *CTRS, ALERTS, OPEN
MOST_WITHDRAWN = 5000
"""Amounts in a day's withdrawn CTRs. In a chain of links each has the cash of all before it."""
TOO_LONG = 0, b""
"""Stands for a day's withdrawn CTRs beyond that. Only a reader that lists them works them out."""


def key_of(section: str, day: str) -> str:
    return f"{section}/{day or NO_DAY}"


def day_of(key: str) -> str:
    day = key.partition("/")[2]
    return "" if day == NO_DAY else day


class DayRows:
    """Works out the rows of any day at one position. A row with nothing to list is `DELETED`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._books, self._batches = CashBooks(snapshot), Batches(snapshot)
        self._trays = cache(self._count_trays)

    def of_cash(self, day: str, *, in_full: bool = False) -> ViewRows:
        ctrs: list[Ctr] = []
        withdrawn: list[Ctr] | None = []
        summaries = []
        if day:
            register = Register(self._books, day, self._batches)
            ctrs = register.ctrs()
            withdrawn = register.withdrawn(ctrs, None if in_full else MOST_WITHDRAWN)
            has_opener = self._trays(day)[OPENER] > 0
            summary = cash_day(self._snapshot, self._books.on(day), has_opener=has_opener)
            if summary.is_active:
                summaries.append(summary)
        return {
            key_of(CASH, day): row_of(summaries),
            key_of(WAITING, day): row_of([ctr for ctr in ctrs if ctr.status != FILED]),
            key_of(FILED, day): row_of([ctr for ctr in ctrs if ctr.status == FILED]),
            key_of(WITHDRAWN, day): TOO_LONG if withdrawn is None else row_of(withdrawn),
        }

    def of_alerts(self, day: str) -> ViewRows:
        alerts = alerts_on(self._books, day)
        data = json.encode(alerts, order="deterministic")
        return {key_of(ALERTS, day): (0, data) if alerts else DELETED}

    def to_store(self, day: str, touched: TouchedDays) -> ViewRows:
        """The rows of a day that may have changed."""
        if day and (self._is_open(day) or self._is_open(add_days(day, 1))):
            rows = {key_of(section, day): DELETED for section in SECTIONS}
            return rows | {key_of(OPEN, day): (0, b"") if self._is_open(day) else DELETED}
        rows = {key_of(OPEN, day): DELETED}
        if day in touched.cash:
            rows |= self.of_cash(day)
        if day in touched.alerts:
            rows |= self.of_alerts(day)
        return rows

    def _is_open(self, day: str) -> bool:
        return self._trays(day)[OPENER] > self._trays(day)[CLOSER]

    def _count_trays(self, day: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        where, then = f"day = ? AND {kind_among([OPENER, CLOSER])}", "GROUP BY kind"
        for kind, count in self._snapshot.postings.query("kind, SUM(sign)", where, day, then=then):
            counts[kind] += count
        return counts


def row_of(items: Sequence[object]) -> tuple[int, bytes]:
    return (0, json.encode(items)) if items else DELETED


def stored_proposals(view: View) -> list[ProposedCash]:
    row = view.get([PROPOSED]).get(PROPOSED)
    return decode_row(row[1], list[ProposedCash]) if row else []


class ComplianceDays(Projection):
    name = "compliance.4"
    reads_play = False
    follows = Index, Postings

    def step_from(self, position: int) -> int:
        return position + EVENTS_A_COMMIT

    def fold(self, after: int, last: int) -> None:
        snapshot = Snapshot(stored_sources(self.reader, self.view.db), last)
        rows, touched = DayRows(snapshot), touched_days(snapshot, after)
        for day in sorted(touched.cash | touched.alerts):
            self.changes |= rows.to_store(day, touched)
        self.changes[PROPOSED] = row_of(proposed_cash(snapshot, stored_proposals(self.view), after))
