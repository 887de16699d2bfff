"""A marker (a patron's IOU): issued once, repaid in parts, passed to the cage, written off."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts, record_amendment
from ledger.aggregates.base import require_signers
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, amendments, cash
from ledger.events.cage import (
    BalanceBroughtForward,
    CheckReturned,
    PaymentApplied,
    is_issue,
    is_payment,
)
from ledger.events.credit import MarkerWrittenOff
from ledger.records.commands import Command


class Marker(Amounts):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.issue: Amount | None = None
        self.transfer: cash.MarkerTransferred | None = None
        self.paid = 0
        """The sum of its payments, less the checks that were returned."""
        self._returned_checks: list[Amount] = []
        self._write_offs: list[Amount] = []

    def apply(self, event: Event) -> None:
        changed = event.target if isinstance(event, amendments.Amendment) else event.position
        self.paid -= self._paid_by(changed)
        super().apply(event)
        self.paid += self._paid_by(changed)
        if is_issue(event):
            self.issue = self.amounts[event.position]
        elif isinstance(event, CheckReturned):
            self._returned_checks.append(self.amounts[event.position])
        elif isinstance(event, MarkerWrittenOff):
            self._write_offs.append(self.amounts[event.position])
        elif isinstance(event, cash.MarkerTransferred):
            self.transfer = event
        elif isinstance(event, amendments.RecordVoided) and event.target not in self.amounts:
            self.transfer = None

    def _paid_by(self, position: int) -> int:
        amount = self.amounts.get(position)
        if amount and isinstance(amount.event, CheckReturned):
            return -amount.value
        return amount.value if amount and is_payment(amount.event) else 0

    @property
    def is_active(self) -> bool:
        return not self.is_at_cage and bool(self.transferable())

    @property
    def patron(self) -> str | None:
        return self.issue.patron if self.issue else None

    def patron_of(self, amount: Amount) -> str | None:
        """A repayment is the money of the marker's patron, whoever hands it in."""
        return self.patron or amount.patron

    def payments(self) -> list[Amount]:
        return [amount for amount in self.amounts.values() if is_payment(amount.event)]

    def write_offs(self) -> list[Amount]:
        """Those that are not void."""
        return [write_off for write_off in self._write_offs if write_off.value]

    @property
    def is_front_money(self) -> bool:
        issued = self.issue.event if self.issue else None
        return isinstance(issued, cash.MarkerIssued) and issued.kind == "front_money"

    @property
    def began_at_cage(self) -> bool:
        """Whether it is the cage's own credit, or is from before the ledger."""
        return self.issue is not None and not isinstance(self.issue.event, cash.MarkerIssued)

    @property
    def is_at_cage(self) -> bool:
        return self.transfer is not None or self.began_at_cage

    @property
    def began_as_check(self) -> bool:
        issued = self.issue.event if self.issue else None
        return isinstance(issued, BalanceBroughtForward) and issued.kind == "returned_check"

    def was_at_cage_for(self, amount: Amount) -> bool:
        """Whether the cage held the marker at the time of a payment, or of a check's return."""
        event, transfer = amount.event, self.transfer
        if transfer is None or isinstance(event, cash.MarkerRepaid):
            return self.began_at_cage
        return (event.at or "", event.position) > (transfer.at or "", transfer.position)

    def transferable(self) -> int | None:
        """The balance to pass to the cage: the amount issued, less what was paid before that."""
        paid = sum(p.value for p in self.payments() if not self.was_at_cage_for(p))
        paid -= sum(part for _, part, is_at_cage in self.clearings() if not is_at_cage)
        if self.is_front_money:
            paid -= sum(c.value for c in self._returned_checks if not self.was_at_cage_for(c))
        return self.issue.value - paid if self.issue else None

    def clearings(self) -> Iterator[tuple[Amount, int, bool]]:
        """A payment or a write-off clears any returned check first.

        Gives each that does, with the part that goes to the check, and whether the rest is of a
        marker at the cage. A return clears itself as far as later payments were dated before it.
        """
        if not (self.issue and (self._returned_checks or self.began_as_check)):
            return
        returned = self.issue.value if self.began_as_check else 0
        rest = self.issue.value - returned
        for amount in sorted(self.amounts.values(), key=lambda a: (a.event.at, a.event.position)):
            event, part = amount.event, 0
            if isinstance(event, CheckReturned):
                part = min(amount.value, max(-rest, 0))
                returned, rest = returned + amount.value, rest + part
            elif is_payment(event):
                part = min(amount.value, returned)
                rest -= amount.value - part
            elif isinstance(event, MarkerWrittenOff):
                part = min(amount.value, returned)
            returned -= part
            if part and not self.is_front_money:
                yield (
                    amount,
                    part,
                    isinstance(event, MarkerWrittenOff) or self.was_at_cage_for(amount),
                )

    def issue_to(self, issued: cash.MarkerIssued | cash.CageCash | BalanceBroughtForward) -> None:
        """A number is used once. Only an opening balance can take, or give up, a void one."""
        is_balance = BalanceBroughtForward in (type(issued), self.issue and type(self.issue.event))
        if self.issue and not (self.issue.is_void and is_balance):
            raise Refusal(
                "marker-reused",
                "marker {marker} was issued by record {record}",
                "give the new marker its own number",
                field="marker",
                marker=issued.marker,
                record=self.issue.event.record,
            )
        self.record(issued)
        self._require_covered()

    def repay(self, command: Command[cash.MarkerRepaid | cash.CageCash]) -> None:
        payment = command.proposal
        passed = self.transfer if isinstance(payment, cash.MarkerRepaid) else None
        if passed and (command.at or "") >= (passed.at or ""):
            raise Refusal(
                "over-repayment",
                "marker {marker} has passed to the cage, so nothing is owed at a table",
                "send a <act cage> record of kind <choice marker_payment>",
                field="marker",
                marker=passed.marker,
            )
        self.record(payment)
        self._require_covered()

    def take_payment(self, applied: PaymentApplied) -> None:
        self._require_debt(applied.marker)
        self.record(applied)
        self._require_covered()

    def pass_to_cage(self, command: Command[cash.MarkerTransferred]) -> None:
        transfer = command.proposal
        self._require_issued(transfer.marker)
        if self.began_at_cage:
            fault = "marker {marker} was issued at the cage, or brought forward there"
            raise BadRecord(
                "already-exists", fault, "drop this record", field="marker", marker=transfer.marker
            )
        if self.transfer:
            raise BadRecord(
                "already-exists",
                "marker {marker} is at the cage already",
                "drop this record, or void record {record} if that one is wrong",
                field="marker",
                marker=transfer.marker,
                record=self.transfer.record,
            )
        self.record(replace(transfer, balance=self.transferable(), patron=self.patron))

    def write_off(self, command: Command[MarkerWrittenOff]) -> None:
        given_up = command.proposal
        require_signers({role: who.casefold() for role, who in given_up.signed.items()})
        self._require_debt(given_up.marker)
        self.record(given_up)
        self._require_owed()
        self._require_write_offs_at_cage("marker")

    def void_transfer(self, command: Command[amendments.Amendment], target: Event) -> None:
        if self.transfer is None or self.transfer.position != target.position:
            raise Refusal(
                "already-voided",
                "transfer {record} is void already",
                field="of",
                record=command.proposal.of,
            )
        record_amendment(self, command, target)
        self._require_write_offs_at_cage("of")

    def amend(self, command: Command[amendments.Amendment], target: Event) -> None:
        before = self.owed()
        super().amend(command, target)
        if self.transfer and self.issue and self.issue.is_void:
            raise Refusal(
                "over-repayment",
                "marker {marker} has passed to the cage, so a void would take it below zero",
                "void its transfer first, <act correct> it, or settle it at the cage",
                field="of",
                marker=self.transfer.marker,
            )
        field = "amount" if isinstance(command.proposal, amendments.RecordCorrected) else "of"
        self._require_covered(field)
        self._require_write_offs_at_cage("to_time")
        # A payment beyond the balance recovers what was written off. Nothing else may exceed it.
        if self.owed() < before and not is_payment(target):
            self._require_owed(field)

    def _require_debt(self, number: str) -> None:
        self._require_issued(number)
        if self.is_front_money:
            raise BadRecord(
                "conflicting-values",
                "marker {marker} drew front money, which is no debt",
                "check the number",
                field="marker",
                marker=number,
            )

    def _require_issued(self, number: str) -> None:
        if self.issue is None:
            raise Refusal(
                "unknown-reference",
                "marker {marker} is not issued",
                "enter that first",
                field="marker",
                marker=number,
            )
        if self.issue.is_void:
            raise Refusal(
                "already-voided",
                "marker {marker} is void",
                "drop this record",
                field="marker",
                marker=number,
            )

    def unpaid(self) -> int:
        """What payments can still come to. They may recover what was written off."""
        return self.issue.value - self.paid if self.issue else 0

    def owed(self) -> int:
        """What is neither paid nor written off. Below zero, that much has been recovered."""
        cleared = self.paid + sum(amount.value for amount in self._write_offs)
        return self.issue.value - cleared if self.issue else 0

    def _require_owed(self, field: str = "amount") -> None:
        if (excess := -self.owed()) > 0:
            raise Refusal(
                "over-repayment",
                "{excess} more would be written off than is owed on the marker",
                "check the amount, or void or correct an earlier write-off",
                field=field,
                excess=self.pending.currency.decimal(excess),
            )

    def _require_write_offs_at_cage(self, field: str) -> None:
        of_checks = {a.event.position for a, part, _ in self.clearings() if part == a.value}
        for written in () if self.began_at_cage else self.write_offs():
            if written.event.position in of_checks:
                continue
            if self.transfer is None or (written.event.at or "") < (self.transfer.at or ""):
                raise BadRecord(
                    "conflicting-values",
                    "only a marker that is at the cage can be written off, and this one would not "
                    "be at that time",
                    "enter its transfer first or, to void a transfer, first void the write-off",
                    field=field,
                )

    def _require_covered(self, field: str = "amount") -> None:
        if self.issue and self.paid > self.issue.value:
            money = self.pending.currency.decimal
            raise Refusal(
                "over-repayment",
                "repayments would come to {paid} on a marker of {issued}",
                "check the amount, or void or correct the repayments first",
                field=field,
                paid=money(self.paid),
                issued=money(self.issue.value),
            )


def markers_in(events: Iterable[Event]) -> dict[str, Marker]:
    """Replay whole streams of markers. Returns each marker under its stream's name."""
    markers: dict[str, Marker] = {}
    for event in events:
        markers.setdefault(event.stream, Marker(event.stream)).replay((event,))
    return markers
