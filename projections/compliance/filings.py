"""What the log holds of a day's filings: batches, answers, and orders to amend."""

from collections import defaultdict
from typing import NamedTuple

from ledger.aggregates.batches import Batch, batches_in
from ledger.aggregates.office import not_void, standing_filings
from ledger.events import streams
from ledger.events.compliance import AmendmentOrdered, BatchedCtr, CtrFiled
from projections.books.snapshot import Snapshot


class Batched(NamedTuple):
    batch: Batch
    ctr: BatchedCtr


class Batches:
    """The batches that are not void, by the days of their CTRs."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._reader = snapshot.reader
        self._read_from = streams.end_of(streams.BATCHES)
        self._by_day: dict[str, list[Batched]] = defaultdict(list)

    def on(self, day: str) -> list[Batched]:
        """In the order in which they were written."""
        # A batch is kept under its last day, so any later one may hold this day too.
        if (first := streams.batch(day)) < self._read_from:
            events = self._reader.in_stream_range(first, self._read_from)
            self._read_from = first
            for batch in batches_in(events):
                for ctr in () if batch.is_void else batch.written.ctrs:
                    self._by_day[ctr.for_day].append(Batched(batch, ctr))
        return sorted(self._by_day[day], key=lambda batched: batched.batch.written.position)


class Filings:
    def __init__(self, snapshot: Snapshot, day: str, batches: Batches) -> None:
        self._calendar, self._person = snapshot.calendar, snapshot.links.person
        events = snapshot.reader.in_streams([streams.filings(day)])
        self.standing = standing_filings(events)
        self.all = not_void(CtrFiled, events)
        self._by_id = {filed.bsa_id: filed for filed in self.all}
        self._by_person, self._by_replaced = defaultdict(list), {}
        for filed in self.all:
            self._by_person[self._person(filed.patron)].append(filed)
            self._by_replaced[filed.replaces] = filed
        self._orders = defaultdict(list)
        for order in not_void(AmendmentOrdered, events):
            self._orders[order.bsa_id].append(order)
        self._batched = batches.on(day)
        self._holding: dict[tuple[str, str | None], list[Batch]] = defaultdict(list)
        self._written_at: dict[tuple[str, int], Batch] = {}
        for batch, ctr in self._batched:
            # An amendment is known by the filing that it amends.
            for who in ("",) if ctr.amends else (ctr.patron, self._person(ctr.patron)):
                self._holding[who, ctr.amends].append(batch)
            self._written_at[ctr.patron, batch.written.basis] = batch

    def unanswered(self) -> list[Batched]:
        """The CTRs that are in a batch and have no filing yet, each with its last batch."""
        last = {
            (ctr.amends, "" if ctr.amends else ctr.patron): Batched(batch, ctr)
            for batch, ctr in self._batched
        }
        return [
            batched
            for batched in last.values()
            if batched.ctr.amends in (None, *self._by_id) and not self.answer_to(batched)
        ]

    def answer_to(self, batched: Batched) -> CtrFiled | None:
        """The filing of a batch's CTR, whether it came from that batch or in another way."""
        batch, ctr = batched
        if ctr.amends:
            return self._by_replaced.get(ctr.amends)
        for filed in self._by_person[self._person(ctr.patron)]:
            # After a link, it may be typed under the person's other id.
            is_typed_since = filed.position > batch.written.position and not (
                filed.replaces or filed.acknowledged or self.batch_of(filed)
            )
            if filed.patron == ctr.patron or is_typed_since:
                return filed
        return None

    def passed_over(self, filed: CtrFiled) -> Batch | None:
        """The batch that a filing presumably came from, though it states a later position."""
        batches = self._holding["" if filed.amends else filed.patron, filed.amends]
        last = next((b for b in reversed(batches) if b.written.position < filed.position), None)
        is_earlier = last and last.written.basis < filed.basis
        return last if is_earlier and not self.batch_of(filed) else None

    def batch_of(self, filed: CtrFiled) -> Batch | None:
        return self._written_at.get((filed.patron, filed.basis))

    def chain(self, filed: CtrFiled) -> list[CtrFiled]:
        """A filing, and then those that it replaces, back to the first."""
        filings = [filed]
        while (earlier := self._by_id.get(filings[-1].replaces or "")) and earlier not in filings:
            filings.append(earlier)
        return filings

    def sent_on(self, filed: CtrFiled) -> str:
        """The day that it states, or that its batch does, or else the day of its record."""
        batch = self.batch_of(filed)
        recorded = self._calendar.local(filed.at or filed.recorded_at)[:10]
        return filed.sent or (batch.filing_date if batch else recorded)

    def orders(self, filed: CtrFiled) -> list[AmendmentOrdered]:
        """The orders to amend a filing or any that it replaces, given since it was written."""
        by_filing = (self._orders[filing.bsa_id] for filing in self.chain(filed))
        return [order for orders in by_filing for order in orders if order.position > filed.basis]
