"""The filings of CTRs for one gaming day."""

from collections import defaultdict

from ledger.aggregates.amounts import record_amendment
from ledger.aggregates.base import Aggregate
from ledger.errors import BadRecord, Refusal
from ledger.events import Event
from ledger.events.amendments import Amendment, RecordVoided
from ledger.events.compliance import AmendmentOrdered, CtrFiled
from ledger.records.commands import Command


class DayFilings(Aggregate):
    """A filing stands until it is void, or one that is not void replaces it."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self._by_id: dict[str, list[CtrFiled]] = defaultdict(list)
        self._by_replaced: dict[str | None, list[CtrFiled]] = defaultdict(list)
        self._by_report: dict[tuple[str, str], list[CtrFiled]] = defaultdict(list)
        self._void: set[int] = set()

    @property
    def is_active(self) -> bool:
        """FinCEN's answer files the CTRs of a day one after another."""
        return True

    def apply(self, event: Event) -> None:
        if isinstance(event, CtrFiled):
            self._by_id[event.bsa_id].append(event)
            self._by_replaced[event.replaces].append(event)
            self._by_report[event.patron, event.part].append(event)
        elif isinstance(event, RecordVoided):
            self._void.add(event.target)

    def file(self, filed: CtrFiled) -> None:
        if filed.replaces:
            self._require_standing(filed.for_day, filed.replaces, "amends")
        if any(map(self._stands, (*self._by_id[filed.bsa_id], *self._by_replaced[filed.bsa_id]))):
            raise BadRecord(
                "already-exists",
                "BSA id {bsa_id} is recorded already",
                "give this filing's own, or void the other record",
                field="bsa_id",
                bsa_id=filed.bsa_id,
            )
        for other in self._by_report[filed.patron, filed.part]:
            if not filed.replaces and self._stands(other):
                raise BadRecord(
                    "already-exists",
                    "{patron} has a filing for {day} already",
                    "give <field amends> {bsa_id}, or void record {record} if it is wrong",
                    field="patron",
                    patron=filed.patron,
                    day=filed.for_day,
                    bsa_id=other.bsa_id,
                    record=other.record,
                )
        self.record(filed)

    def order_amendment(self, order: AmendmentOrdered) -> None:
        self._require_standing(order.for_day, order.bsa_id, "bsa_id")
        self.record(order)

    def void(self, command: Command[Amendment], target: CtrFiled) -> None:
        if target.position in self._void or self._is_replaced(target):
            raise Refusal(
                "already-voided",
                "filing {record} is void or amended",
                "void the latest one first",
                field="of",
                record=command.proposal.of,
            )
        record_amendment(self, command, target)

    def _require_standing(self, day: str, bsa_id: str, field: str) -> None:
        if not any(map(self._stands, self._by_id[bsa_id])):
            raise Refusal(
                "unknown-reference",
                "no standing filing for {day} has BSA id {bsa_id}",
                "take it from <report filings>",
                field=field,
                day=day,
                bsa_id=bsa_id,
            )

    def _stands(self, filed: CtrFiled) -> bool:
        """Whether a filing is in force. If voids leave two with one BSA id, the later is."""
        live = [other for other in self._by_id[filed.bsa_id] if other.position not in self._void]
        return bool(live) and live[-1] is filed and not self._is_replaced(filed)

    def _is_replaced(self, filed: CtrFiled) -> bool:
        return any(later.position not in self._void for later in self._by_replaced[filed.bsa_id])
