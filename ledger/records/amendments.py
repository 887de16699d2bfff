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
    of: Id | Reference
    reason: Reason
    signed: Signers

    def command(self, currency: Currency) -> Event:
        return amendments.RecordVoided(self.ref(self.of), self.reason, signers(self.signed))


class Correct(Void, tag="correct"):
    amount: Money | None = None
    chips: ChipCounts | None = None
    patron: Name | None = None
    to_table: Name | None = None
    signers: Signers | None = None

    def command(self, currency: Currency) -> Event:
        new = amendments.RecordCorrected(self.ref(self.of), self.reason, signers(self.signed))
        if self.amount is not None or self.chips is not None:
            new.amount, new.chips = currency.chips(self.amount, self.chips, zero=True)
        new.patron, new.to_table = text(self.patron), text(self.to_table)
        new.signers = signers(self.signers) if self.signers else None
        return new
