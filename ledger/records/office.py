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
