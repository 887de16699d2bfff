"""Events of the credit office: patrons' limits, and debts that are given up."""

from typing import Literal

from ledger.events.base import EventWithMappings, Signed, Total
from ledger.events.cash import Sum

WriteOffKind = Literal["bad_debt", "settlement"]


class CreditLimitSet(EventWithMappings, tag="credit.limit_set.1", frozen=True):
    """In force from the start of `from_day` or, with none, from the record's own time."""

    patron: str
    limit: Total
    from_day: str | None = None
    signed: Signed | None = None


class MarkerWrittenOff(Sum, tag="marker.written_off.1", frozen=True):
    """`amount` is what the house gives up. What the patron pays in a settlement is cage cash."""

    marker: str
    kind: WriteOffKind
    reason: str
    signed: Signed
