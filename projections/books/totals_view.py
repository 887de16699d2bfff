"""The projection that stores the totals of the books."""

from ledger.runtime.batches import batches
from ledger.store.database import Database
from ledger.store.reader import EventReader
from projections.books.index import Index
from projections.books.posting_view import Postings
from projections.books.postings import PostingReader
from projections.books.snapshot import Snapshot, Sources
from projections.books.totals import (
    DAY_TOTALS,
    FINDINGS,
    MARKER_TERMS,
    DayTotals,
    MarkerTerm,
    StoredFinding,
    terms_of,
    totals_of_day,
)
from projections.books.touched import Touched, touched
from projections.views.runner import Projection
from projections.views.storage import View
from projections.views.tables import one_of

EVENTS_A_COMMIT = 2_000_000
MARKERS_A_READ = 2000


def stored_sources(reader: EventReader, db: Database) -> Sources:
    postings = PostingReader([(db, View(db, Postings.name).position())])
    return Sources(reader, View(db, Index.name), postings)


class Totals(Projection):
    name = "totals.4"
    reads_play = False
    follows = Index, Postings
    tables = DAY_TOTALS, FINDINGS, MARKER_TERMS

    def __init__(self, reader: EventReader, view: View) -> None:
        super().__init__(reader, view)
        self._touched = Touched(set(), set(), set())
        self._days: list[DayTotals] = []
        self._findings: list[StoredFinding] = []
        self._terms: list[MarkerTerm] = []

    def step_from(self, position: int) -> int:
        return position + EVENTS_A_COMMIT

    def fold(self, after: int, last: int) -> None:
        snapshot = Snapshot(stored_sources(self.reader, self.view.db), last)
        self._touched, self._days, self._findings = touched(snapshot, after, self.view.db), [], []
        for day, tables in self.with_progress(self._touched.tables_by_day().items(), after, last):
            totals, findings = totals_of_day(snapshot, day, tables, to_store=True)
            self._days += totals
            self._findings += findings
        markers = batches(sorted(self._touched.markers), MARKERS_A_READ)
        self._terms = [term for batch in markers for term in terms_of(snapshot, batch)]

    def store_tables(self) -> None:
        db = self.view.db
        for day, tables in self._touched.tables_by_day().items():
            for where, names in [("true", [])] if tables is None else one_of("table_name", tables):
                for table in (DAY_TOTALS, FINDINGS):
                    db.query_values(
                        f"DELETE FROM {table.name} WHERE day = ? AND {where}", day, *names
                    )
        for where, names in one_of("marker", self._touched.markers):
            db.query_values(f"DELETE FROM {MARKER_TERMS.name} WHERE {where}", *names)
        DAY_TOTALS.insert(db, self._days)
        FINDINGS.insert(db, self._findings)
        MARKER_TERMS.insert(db, self._terms)
