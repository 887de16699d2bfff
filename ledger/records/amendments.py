"""Records that void or correct an earlier record."""

from ledger.events import Event, amendments
from ledger.money import Currency
from ledger.records.base import (
    ChipCounts,
    Id,
    Money,
    Name,
    Reason,
    Record,
    Reference,
    Signers,
    signers,
    text,
)


class Void(Record, tag="void"):
    scope = "audit"
    of: Id | Reference
    reason: Reason
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        return amendments.RecordVoided(self.ref(self.of), self.reason, signers(self.signed))


class Correct(Void, tag="correct"):
    scope = "audit"
    amount: Money | None = None
    chips: ChipCounts | None = None
    patron: Name | None = None
    to_table: Name | None = None
    signers: Signers | None = None

    def proposal(self, currency: Currency) -> Event:
        amount = chips = None
        if self.amount is not None or self.chips is not None:
            amount, chips = currency.chips(self.amount, self.chips, zero=True)
        return amendments.RecordCorrected(
            self.ref(self.of),
            self.reason,
            signers(self.signed),
            amount=amount,
            chips=chips,
            patron=text(self.patron),
            to_table=text(self.to_table),
            signers=signers(self.signers) if self.signers else None,
        )
