"""Answers what an act needs to know of the books, as one reader may see them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from ledger import Ledger, Refusal
from ledger.aggregates.batches import Batch
from ledger.errors import BadRecord
from ledger.events import Event
from ledger.events.accounting import MappedAccount
from ledger.events.base import hold_key, record_key
from ledger.events.compliance import BatchWritten, ThresholdsSet
from ledger.events.office import FindingName
from ledger.messages import ByInterface, Joined, Message, Text, Wording
from ledger.policy import Roles
from projections.acting.case_evidence import CaseEvidence
from projections.acting.cautions import (
    entered_again,
    equal_balances,
    not_heard_from,
    other_debtor,
    unfinished_up_to,
)
from projections.acting.known_patrons import new_patron, require_patrons
from projections.acting.programs import loss_to_settle, not_a_player, other_programs, unaccrued
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.doubts import require_findings
from projections.books.period import Period
from projections.books.postings import standing
from projections.books.table_day import table_days
from projections.books.takings import shift_of
from projections.books.unfinished import left_open
from projections.compliance.filings import Batches, Filings
from projections.compliance.thresholds import Thresholds
from projections.descriptions.sentences import named
from projections.journal.mapping import AccountMapping, whole_chart
from projections.reports import report, report_at
from projections.reports.admin.effect import Effect, effect
from projections.reports.compliance.batches import BatchRow, batch_row
from projections.reports.sheet import ReportRow


class Books:
    def __init__(self, ledger: Ledger, roles: Roles, wording: Wording) -> None:
        self._ledger, self._roles, self._wording = ledger, roles, wording
        self._held: AsOf | None = None

    @contextmanager
    def held(self) -> Iterator[int]:
        """Inside the block every answer is of one position, which it gives. Nothing is written."""
        with ledger_as_of(self._ledger) as present:
            # Events can be imagined only after the last that the index has.
            self._held = present.earlier(present.view.position()).by_the_clock()
            try:
                yield self._held.position
            finally:
                self._held = None

    @contextmanager
    def as_of(self) -> Iterator[AsOf]:
        with nullcontext(self._held) if self._held else ledger_as_of(self._ledger) as as_of:
            as_of.roles, as_of.wording = self._roles, self._wording
            yield as_of

    def effect(self, events: list[Event]) -> Effect:
        """What these events would change. They must follow the position that is `held`."""
        with self.as_of() as before:
            found = effect(before, events, self._wording)
            for note in new_patron(before, events[0]) if events else ():
                found.notes.append(note.worded(self._wording))
            return found

    def rows(self, name: str, **options: object) -> list[ReportRow]:
        """Those of a report."""
        if self._held is None:
            return list(report(self._ledger, name, roles=self._roles, **options).rows)
        with self.as_of() as as_of:
            return list(report_at(as_of, name, **options).rows)

    def events_of(self, day: str) -> list[Event]:
        with self.as_of() as as_of:
            return as_of.events_of_days([day])

    def first_instant(self) -> str | None:
        """The start of the first gaming day that has records, if any has."""
        with self.as_of() as as_of:
            days = as_of.totals.days(Period("0", None), None)
            return as_of.calendar.start_of(days[0]) if days else None

    def equal_balances(self, patron: str, amount: int) -> list[Message]:
        with self.as_of() as as_of:
            return equal_balances(as_of, patron, amount)

    def other_debtor(self, payment: int, marker: str) -> list[Message]:
        with self.as_of() as as_of:
            return other_debtor(as_of, payment, marker)

    def other_programs(self, patron: str) -> list[Message]:
        with self.as_of() as as_of:
            return other_programs(as_of, patron)

    def not_a_player(self, program: str, patron: str | None) -> list[Message]:
        if patron is None:
            return []
        with self.as_of() as as_of:
            return not_a_player(as_of, program, patron)

    def loss_to_settle(self, program: str) -> dict[str, str]:
        with self.as_of() as as_of:
            return loss_to_settle(as_of, program)

    def left_open(self, day: str) -> list[Text]:
        with self.as_of() as as_of:
            return list(left_open(as_of, Period.of_day(day)))

    def require_findings(self, names: list[FindingName]) -> None:
        with self.as_of() as as_of:
            require_findings(as_of, names)

    def shifts_opened(self, table: str, day: str) -> list[str | None]:
        with self.as_of() as as_of:
            days = table_days(as_of, day, [table], open_play=False)
            return [shift_of(opening) for table_day in days for opening in table_day.openings]

    def not_heard_from(self, day: str) -> list[Message]:
        with self.as_of() as as_of:
            return not_heard_from(as_of, day)

    def unfinished_up_to(self, month: str) -> list[Message]:
        with self.as_of() as as_of:
            return [*unfinished_up_to(as_of, month), *unaccrued(as_of, month)]

    def entered_again(self, import_id: int) -> list[Message]:
        with self.as_of() as as_of:
            return entered_again(as_of, import_id)

    def chart(self) -> list[MappedAccount]:
        return whole_chart(self._ledger.reader)

    def read_chart(self, rows: list[MappedAccount]) -> list[MappedAccount]:
        """The same rows, under the journal's own spelling of each account."""
        with self.as_of() as as_of:
            return AccountMapping(rows, as_of.tables()).rows

    def source_of(self, record: str) -> str:
        """The source of the one record that has this id."""
        with self.as_of() as as_of:
            keys = [record_key(source, record) for source in as_of.sources()]
            found = as_of.reader.first_events([*keys, *map(hold_key, keys)]).values()
        sources = sorted({named(event).source for event in found})
        if not sources:
            fault = "there is no record {id:quoted}"
            raise Refusal(
                "unknown-reference", fault, "<command trail> shows records' ids", id=record
            )
        if len(sources) > 1:
            raise BadRecord(
                "ambiguous",
                "{sources:quoted} each have a record {id:quoted}",
                ByInterface("give --source", "give <field source>", "give its `id` and `source`"),
                sources=Joined(" and ", list(sources)),
                id=record,
            )
        return sources[0]

    def require_patrons(self, ids: Mapping[str, str]) -> None:
        with self.as_of() as as_of:
            require_patrons(as_of, ids)

    def patron_of_cash(self, position: int) -> str | None:
        """As it stands after its corrections. None if it is void."""
        with self.as_of() as as_of:
            postings = standing(as_of.postings.of_subjects([position]))
            return next((p.patron for p in postings if p.patron and not p.is_void), None)

    def thresholds(self) -> ThresholdsSet | None:
        """Those in force today."""
        with self.as_of() as as_of:
            return Thresholds(as_of).on(as_of.calendar.today())

    def batches_holding(self, day: str, patron: str) -> list[tuple[BatchWritten, bool]]:
        """Those that have a person's CTR and no answer for it, each with whether it is sent."""
        with self.as_of() as as_of:
            unanswered, ids = (
                Filings(as_of, day, Batches(as_of)).unanswered(),
                as_of.links.aliases(patron),
            )
            return [
                (batch.written, batch.is_sent) for batch, ctr in unanswered if ctr.patron in ids
            ]

    def batch(self, batch: Batch) -> BatchRow:
        with self.as_of() as as_of:
            return batch_row(as_of, batch)

    def evidence(self) -> CaseEvidence:
        return CaseEvidence(self._ledger)
