"""What the log holds of a period's filings: batches, answers, and orders to amend."""

from collections import defaultdict

from ledger.aggregates.office import not_void, standing_filings
from ledger.events import streams
from ledger.events.compliance import AmendmentOrdered, BatchWritten, CtrFiled
from projections.books.as_of import AsOf
from projections.books.period import Period


class Filings:
    def __init__(self, as_of: AsOf, period: Period) -> None:
        self._as_of, reader, first = as_of, as_of.reader, period.first or ""
        events = reader.in_stream_range(
            streams.FILINGS + first, f"{streams.FILINGS}{period.last or '9'}0"
        )
        self.standing = standing_filings(events)
        self.all = not_void(CtrFiled, events)
        self._by_id = {(filed.for_day, filed.bsa_id): filed for filed in self.all}
        self._orders = defaultdict(list)
        for order in not_void(AmendmentOrdered, events):
            self._orders[order.for_day, order.bsa_id].append(order)
        written = reader.in_stream_range(streams.BATCHES + first, streams.end_of(streams.BATCHES))
        self._sent: dict[tuple[str, str, str | None], list[BatchWritten]] = defaultdict(list)
        self._written_at: dict[tuple[str, str, int], BatchWritten] = {}
        for batch in not_void(BatchWritten, written):
            for ctr in batch.ctrs:
                # An amendment is known by the filing that it amends.
                for who in ("",) if ctr.amends else (ctr.patron, as_of.links.person(ctr.patron)):
                    self._sent[ctr.for_day, who, ctr.amends].append(batch)
                self._written_at[ctr.for_day, ctr.patron, batch.basis] = batch

    def unanswered(self, day: str, patron: str, amends: CtrFiled | None) -> BatchWritten | None:
        """The last batch with this CTR, or with an amendment of this filing, which still stands."""
        own = self._holding(day, patron, amends.bsa_id if amends else None)
        return own[-1] if own else None

    def passed_over(self, filed: CtrFiled) -> BatchWritten | None:
        """The batch that a filing presumably came from, though it states a later position."""
        own = self._holding(filed.for_day, filed.patron, filed.amends)
        last = next((b for b in reversed(own) if b.position < filed.position), None)
        return last if last and last.basis < filed.basis and not self.batch_of(filed) else None

    def _holding(self, day: str, patron: str, amends: str | None) -> list[BatchWritten]:
        """In the order in which they were written."""
        return self._sent[day, "" if amends else patron, amends]

    def batch_of(self, filed: CtrFiled) -> BatchWritten | None:
        return self._written_at.get((filed.for_day, filed.patron, filed.basis))

    def chain(self, filed: CtrFiled) -> list[CtrFiled]:
        """A filing, and then those that it replaces, back to the first."""
        found = [filed]
        while (
            one := self._by_id.get((filed.for_day, found[-1].replaces or ""))
        ) and one not in found:
            found.append(one)
        return found

    def sent_on(self, filed: CtrFiled) -> str:
        """The day that it states, or that its batch does, or else the day of its record."""
        batch = self.batch_of(filed)
        recorded = self._as_of.ledger.calendar.local(filed.at or filed.recorded_at)[:10]
        return filed.sent or (batch.sent if batch else recorded)

    def orders(self, filed: CtrFiled) -> list[AmendmentOrdered]:
        """Those that came after this filing was written."""
        own = (self._orders[one.for_day, one.bsa_id] for one in self.chain(filed))
        return [order for orders in own for order in orders if order.position > filed.basis]
