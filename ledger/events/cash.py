"""Events of the tray, the drop box and the cage."""

from typing import ClassVar, Literal

from ledger.baccarat.wagers import Rules
from ledger.events.base import Chips, Event, Minor, Ref, Signed, Total
from ledger.events.play import Tender

SlipKind = Literal["fill", "credit"]
MarkerKind = Literal["credit", "front_money"]
CashIn = Literal[
    "chip_purchase",
    "deposit",
    "marker_payment",
    "other_in",
    "wager",
    "instrument_purchase",
    "exchange_in",
    "funds_transfer_in",
    "gaming_device",
    "prepaid_in",
]
CashOut = Literal[
    "chip_redemption",
    "withdrawal",
    "check_cashing",
    "other_out",
    "credit_advance",
    "wager_payment",
    "exchange_out",
    "funds_transfer_out",
    "complimentary",
    "tournament",
    "prepaid_out",
]
BACCARAT = ("baccarat", "mini-baccarat")


class Sum(Event):
    """An event with an amount that can be corrected."""

    amount: Total
    chips: Chips | None


class TableOpened(Sum, tag="table.opened.1"):
    """The opener. It carries forward the live shoe, the staff and marked commission."""

    derived: ClassVar = ("shoe", "dealer", "supervisor", "owed")
    game: str
    rules: Rules | None = None
    shift: str | None = None
    for_day: str | None = None
    every_bet: bool = True
    shoe: str | None = None
    dealer: str | None = None
    supervisor: str | None = None
    owed: dict[str, Minor] | None = None


class TableClosed(Sum, tag="table.closed.1"):
    pass


class StaffChanged(Event, tag="staff.changed.1"):
    dealer: str | None = None
    supervisor: str | None = None


class ShoeChanged(Event, tag="shoe.changed.1"):
    """The stream of the table's live shoe, if it has one."""

    shoe: str | None = None


class GapReported(Event, tag="gap.reported.1"):
    reason: str


class CommissionOwed(Event, tag="commission.owed.1"):
    """A change in the marked commission that `patron/ID`, `seat/ID` or `unnamed` owes."""

    account: str
    change: Minor


class BoughtIn(Sum, tag="buy_in.taken.1"):
    patron: str | None = None


class ChipsRequested(Sum, tag="chips.requested.1"):
    kind: SlipKind


class RequestAnswered(Event, tag="request.answered.1"):
    request: int
    filed_day: str


class SlipWritten(Sum, tag="slip.written.1"):
    kind: SlipKind
    slip: int
    series: str = ""
    signed: Signed | None = None
    request: Ref | None = None


class SlipSpoiled(Event, tag="slip.spoiled.1"):
    kind: SlipKind
    slip: int
    reason: str
    signed: Signed
    series: str = ""


class MarkerIssued(Sum, tag="marker.issued.1"):
    marker: str
    patron: str
    kind: MarkerKind


class MarkerRepaid(Sum, tag="marker.repaid.1"):
    marker: str
    tender: Tender


class MarkerTransferred(Event, tag="marker.transferred.1"):
    derived: ClassVar = ("balance", "patron")
    marker: str
    balance: Minor | None = None
    patron: str | None = None


class CommissionCleared(Sum, tag="commission.cleared.1"):
    how: Literal["collected", "waived"]
    patron: str | None = None
    seat: str | None = None


class BoxCounted(Sum, tag="box.counted.1"):
    for_day: str
    shift: str | None = None


class CageCash(Sum, tag="cage.cash.1"):
    kind: CashIn | CashOut
    patron: str | None = None
    marker: str | None = None


class Amendment(Event):
    """`target` is the position of the event amended, and `filed_day` the day it is filed under."""

    derived: ClassVar = ("target", "filed_day")
    of: Ref
    reason: str
    signed: Signed
    target: int = 0
    filed_day: str = ""


class RecordVoided(Amendment, tag="record.voided.1"):
    pass


class RecordCorrected(Amendment, tag="record.corrected.1"):
    amount: Total | None = None
    chips: Chips | None = None
    patron: str | None = None
    to_table: str | None = None
    signers: Signed | None = None


def filed_day(event: Event) -> str | None:
    """The day under which an event is looked for.

    Which opening a sum of money belongs to can change when a late opener or closer arrives, so
    money is filed under the day of its own time, which cannot.
    """
    if isinstance(event, Amendment | RequestAnswered):
        return event.filed_day
    if isinstance(event, TableOpened | TableClosed | BoxCounted):
        return event.day
    return event.own_day if isinstance(event, Sum | MarkerTransferred) else event.day
