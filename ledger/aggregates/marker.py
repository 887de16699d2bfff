"""A marker: issued once, repaid in parts anywhere, and passed to the cage at most once."""

from ledger.aggregates.amounts import Amount, Amounts
from ledger.errors import Refusal
from ledger.events import Event, amendments, cash


class Marker(Amounts):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.issue: Amount | None = None
        self.transfer: cash.MarkerTransferred | None = None

    def apply(self, event: Event) -> None:
        super().apply(event)
        if isinstance(event, cash.MarkerIssued):
            self.issue = self.entries[event.position]
        elif isinstance(event, cash.MarkerTransferred):
            self.transfer = event

    @property
    def is_active(self) -> bool:
        return self.transfer is None and bool(self.transferable())

    @property
    def patron(self) -> str | None:
        return self.issue.patron if self.issue else None

    def payments(self) -> list[Amount]:
        return [entry for entry in self.entries.values() if entry is not self.issue]

    def paid_after_transfer(self, payment: Amount) -> bool:
        event, transfer = payment.event, self.transfer
        if transfer is None or not isinstance(event, cash.CageCash):
            return False
        return (event.at or "", event.position) > (transfer.at or "", transfer.position)

    def transferable(self) -> int | None:
        """What was issued, less what was paid while the pit held it."""
        paid = sum(p.value for p in self.payments() if not self.paid_after_transfer(p))
        return self.issue.value - paid if self.issue else None

    def issue_to(self, issued: cash.MarkerIssued) -> None:
        if self.issue:
            raise Refusal(
                "marker-reused",
                f"marker {issued.marker} was issued by record {self.issue.event.record}; "
                "give the new marker its own number",
            )
        self.record(issued)
        self._require_covered()

    def repay(self, payment: cash.MarkerRepaid | cash.CageCash) -> None:
        passed = self.transfer if isinstance(payment, cash.MarkerRepaid) else None
        if passed and (payment.at or "") >= (passed.at or ""):
            raise Refusal(
                "over-repayment",
                f"marker {passed.marker} has passed to the cage, so nothing is owed at a table; "
                "send a `cage` record of kind marker_payment",
            )
        self.record(payment)
        self._require_covered()

    def pass_to_cage(self, transfer: cash.MarkerTransferred) -> None:
        if self.issue is None:
            raise Refusal(
                "unknown-reference", f"marker {transfer.marker} is not issued; enter that first"
            )
        if self.issue.is_void:
            raise Refusal("already-voided", f"marker {transfer.marker} is void; drop this record")
        if self.transfer:
            raise Refusal(
                "bad-record", f"marker {transfer.marker} is at the cage already; drop this record"
            )
        transfer.balance, transfer.patron = self.transferable(), self.patron
        self.record(transfer)

    def amend(self, amendment: amendments.Amendment, target: Event) -> None:
        super().amend(amendment, target)
        if self.transfer and self.issue and self.issue.is_void:
            raise Refusal(
                "over-repayment",
                f"marker {self.transfer.marker} has passed to the cage, so a void would take it "
                "below zero; `correct` it, or settle it at the cage",
            )
        self._require_covered()

    def _require_covered(self) -> None:
        paid = sum(payment.value for payment in self.payments())
        if self.issue and paid > self.issue.value:
            text = self.pending_events.currency.text
            raise Refusal(
                "over-repayment",
                f"repayments would come to {text(paid)} on a marker of {text(self.issue.value)}; "
                "check the amount, or void or correct the repayments first",
            )
