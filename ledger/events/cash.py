"""Events that move money: in a table's chip tray, in its drop box and at the cage."""

from typing import ClassVar, Literal

from msgspec import Struct

from ledger.events.base import Chips, Event, EventWithMappings, Minor, Ref, Signed, Total
from ledger.events.chip_sets import SetKind
from ledger.events.play import Tender
from ledger.policy import Permission

SlipKind = Literal["fill", "credit"]
SLIP_ROLES = ("cashier", "security", "dealer", "supervisor")
"""The four people who sign a slip."""
MarkerKind = Literal["credit", "front_money"]
CageTender = Literal["cash", "chips", "check", "wire"]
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
# Chips that these list are what was paid. In a purchase or a redemption they are what was traded.
_PAYMENTS_AND_DEPOSITS = ("marker_payment", "wager_payment", "deposit")
# These change what a patron owes the casino, or has with it.
_ON_ACCOUNT = ("marker_payment", "credit_advance", "deposit", "withdrawal")


class Sum(EventWithMappings, frozen=True):
    """The base of events with an amount that can be voided or corrected. See `money_kinds`."""

    amount: Total
    chips: Chips | None


class ForeignCash(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Cash in another currency than the ledger's. Its numbers are decimal text."""

    currency: str
    amount: str
    rate: str
    """What one unit of it is worth in the ledger's currency."""
    country: str | None = None
    """The one that issued it, for a CTR."""

    def __str__(self) -> str:
        return f"{self.currency} {self.amount} at {self.rate}"


class BoughtIn(Sum, tag="buy_in.taken.1", frozen=True):
    patron: str | None = None
    foreign_cash: ForeignCash | None = None


class GoodwillPaid(Sum, tag="goodwill.paid.1", frozen=True):
    """Chips from a tray that no bet won. They are an expense, and no loss of the table."""

    reason: str
    patron: str | None = None
    signed: Signed | None = None


class ChipsRequested(Sum, tag="chips.requested.1", frozen=True):
    kind: SlipKind
    chip_set: str | None = None
    set_kind: SetKind | None = None


class RequestAnswered(Event, tag="request.answered.1", frozen=True):
    request: int
    filed_day: str


class RequestReplied(Event, tag="request.replied.1", frozen=True):
    """The cage's word on a request, whose position is `target`. A later reply replaces it."""

    derived: ClassVar = ("target", "filed_day")
    request: Ref
    reply: Literal["acknowledged", "declined"]
    reason: str | None = None
    target: int = 0
    filed_day: str = ""


class SlipWritten(Sum, tag="slip.written.1", frozen=True):
    kind: SlipKind
    slip: int
    series: str = ""
    signed: Signed | None = None
    request: Ref | None = None
    chip_set: str | None = None
    set_kind: SetKind | None = None


class SlipSpoiled(EventWithMappings, tag="slip.spoiled.1", frozen=True):
    kind: SlipKind
    slip: int
    reason: str
    signed: Signed
    series: str = ""


class MarkerIssued(Sum, tag="marker.issued.1", frozen=True):
    marker: str
    patron: str
    kind: MarkerKind
    signed: Signed | None = None


class MarkerRepaid(Sum, tag="marker.repaid.1", frozen=True):
    marker: str
    tender: Tender
    signed: Signed | None = None
    foreign_cash: ForeignCash | None = None


class MarkerTransferred(EventWithMappings, tag="marker.transferred.1", frozen=True):
    derived: ClassVar = ("balance", "patron")
    marker: str
    balance: Minor | None = None
    patron: str | None = None
    signed: Signed | None = None


class CommissionCleared(Sum, tag="commission.cleared.1", frozen=True):
    how: Literal["collected", "waived"]
    patron: str | None = None
    seat: str | None = None


class BoxCounted(Sum, tag="box.counted.1", frozen=True):
    """`chips` are the pieces that were counted by denomination. `amount` may hold more.

    `foreign` and `vouchers` are part of `amount`. Coupons and promotional chips are not.
    """

    for_day: str
    shift: str | None = None
    signed: Signed | None = None
    foreign: Total = 0
    currencies: tuple[ForeignCash, ...] = ()
    """What `foreign` is made of, if that is known."""
    vouchers: Total = 0
    coupons: Total = 0
    promotional_chips: Total = 0

    @property
    def box(self) -> str | None:
        """The number that a count sheet gave it. Its id is then `count/TABLE/DAY/[SHIFT/]BOX`."""
        start, _, rest = self.record.partition("#")[0].partition(f"/{self.for_day}/")
        parts = rest.split("/")[bool(self.shift) :]
        return (parts[-1] or None) if parts and start.startswith("count/") else None


class CageCash(Sum, tag="cage.cash.1", frozen=True):
    kind: CashIn | CashOut
    patron: str | None = None
    marker: str | None = None
    tender: CageTender | None = None
    """Stored only where it differs from what `paid_in` would be without it."""
    foreign_cash: ForeignCash | None = None
    booked: bool = False
    """Whether the journal has this deposit, withdrawal or advance on a marker. It has none that an
    earlier release recorded, so that no export of theirs changes. It is in no fingerprint."""

    @property
    def can_be_booked(self) -> bool:
        is_debt = self.kind == "credit_advance" and self.marker is not None
        return is_debt or self.kind in ("deposit", "withdrawal")

    @property
    def is_accounting(self) -> bool:
        """Whether auditors check it. The cage's other cash is for compliance alone."""
        return self.kind in _ON_ACCOUNT

    @property
    def seen_with(self) -> Permission:
        return Permission.READ_ACCOUNTS if self.is_accounting else Permission.READ_CASH

    @property
    def paid_in(self) -> CageTender:
        in_chips = self.chips and self.kind in _PAYMENTS_AND_DEPOSITS
        return self.tender or ("chips" if in_chips else "cash")
