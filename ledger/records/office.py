"""Records from the audit office."""

from ledger.days import read_day
from ledger.events import Event, cash, office
from ledger.money import Currency
from ledger.records.base import (
    ChipCounts,
    Day,
    Id,
    Money,
    Name,
    Reason,
    Record,
    Reference,
    Signers,
    Whole,
    signers,
    text,
)


class Void(Record, tag="void"):
    of: Id | Reference
    reason: Reason
    signed: Signers

    def command(self, currency: Currency) -> Event:
        return cash.RecordVoided(self.ref(self.of), self.reason, signers(self.signed))


class Correct(Void, tag="correct"):
    amount: Money | None = None
    chips: ChipCounts | None = None
    patron: Name | None = None
    to_table: Name | None = None
    signers: Signers | None = None

    def command(self, currency: Currency) -> Event:
        new = cash.RecordCorrected(self.ref(self.of), self.reason, signers(self.signed))
        if self.amount is not None or self.chips is not None:
            new.amount, new.chips = currency.chips(self.amount, self.chips, zero=True)
        new.patron, new.to_table = text(self.patron), text(self.to_table)
        new.signers = signers(self.signers) if self.signers else None
        return new


class Explain(Record, tag="explain"):
    code: office.ExceptionCode
    position: Whole
    reason: Reason
    signed: Signers

    def command(self, currency: Currency) -> Event:
        signed = signers(self.signed)
        return office.ExceptionExplained(self.code, self.position, self.reason, signed)


class CloseDay(Record, tag="close_day"):
    day: Day
    signed: Signers

    def command(self, currency: Currency) -> Event:
        return office.DayClosed(read_day(self.day), signers(self.signed))
