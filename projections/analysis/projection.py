"""The projection that stores the rows behind the analysts' views."""

from ledger.runtime.batches import batches
from ledger.store.reader import EventReader
from projections.analysis.rows import (
    JOURNAL_LINES,
    REACH,
    SHOE_HOURS,
    JournalLine,
    Reach,
    ShoeHour,
    changed_shoes,
    journal_lines,
    reach,
    shoe_hours,
)
from projections.books.index import Index
from projections.books.posting_view import Postings
from projections.books.snapshot import Snapshot
from projections.books.totals_view import EVENTS_A_COMMIT, Totals, stored_sources
from projections.views.runner import Projection
from projections.views.storage import View
from projections.views.tables import one_of

SHOES_A_READ = 500


class Analysis(Projection):
    """Only upkeep advances it, so pages do not pay for it.

    It follows every view that the analysts' views read, so they all have reached its position.
    """

    name = "analysis.4"
    """`ledger/store/analysis/analysis_status.sql` has this name too."""
    reads_play = False
    follows = Index, Postings, Totals
    tables = SHOE_HOURS, JOURNAL_LINES, REACH

    def __init__(self, reader: EventReader, view: View) -> None:
        super().__init__(reader, view)
        self._shoes: list[str] = []
        self._hours: list[ShoeHour] = []
        self._lines: list[JournalLine] = []
        self._reach: list[Reach] = []

    def step_from(self, position: int) -> int:
        return position + EVENTS_A_COMMIT

    def fold(self, after: int, last: int) -> None:
        snapshot = Snapshot(stored_sources(self.reader, self.view.db), last)
        self._shoes, self._hours = changed_shoes(snapshot, after), []
        for shoes in self.with_progress(list(batches(self._shoes, SHOES_A_READ)), after, last):
            self._hours += shoe_hours(snapshot, shoes)
        self._lines, self._reach = journal_lines(snapshot, after), [reach(snapshot)]

    def store_tables(self) -> None:
        db = self.view.db
        for where, shoes in one_of("shoe", self._shoes):
            db.query_values(f"DELETE FROM {SHOE_HOURS.name} WHERE {where}", *shoes)
        SHOE_HOURS.insert(db, self._hours)
        stored = set()
        for where, tables in one_of("table_name", {line.table for line in self._lines}):
            sql = f"SELECT table_name, line FROM {JOURNAL_LINES.name} WHERE {where}"
            stored.update(db.query_values(sql, *tables))
        new_lines = [line for line in self._lines if (line.table, line.line) not in stored]
        JOURNAL_LINES.insert(db, new_lines)
        db.query(f"DELETE FROM {REACH.name}")
        REACH.insert(db, self._reach)
