"""Records from the audit office."""

from ledger.days import read_day
from ledger.events import Event, office
from ledger.money import Currency
from ledger.records.base import (
    Day,
    Reason,
    Record,
    Signers,
    Whole,
    signers,
)


class Explain(Record, tag="explain"):
    scope = "audit"
    code: office.ExceptionCode
    position: Whole
    reason: Reason
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        signed = signers(self.signed)
        return office.ExceptionExplained(self.code, self.position, self.reason, signed)


class CloseDay(Record, tag="close_day"):
    scope = "audit"
    day: Day
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        return office.DayClosed(read_day(self.day), signers(self.signed))
