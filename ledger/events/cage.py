"""Events of the cage's side: its copies of papers, balances from before the ledger, and checks."""

from typing import ClassVar, Literal

from ledger.events.base import Event, Ref, Signed
from ledger.events.cash import CageCash, MarkerIssued, MarkerRepaid, Sum
from ledger.policy import Permission

CopyKind = Literal["fill", "credit", "marker"]
BalanceKind = Literal["marker", "front_money", "returned_check"]


class CopyReceived(Sum, tag="cage.copy_received.1", frozen=True):
    """What the cage's own copy of a slip or a marker says. It is in no figure."""

    kind: CopyKind
    number: str
    series: str = ""
    chip_set: str | None = None
    """As the cage states it, which may be `cash`. If it states none, sets are not compared."""


class BalanceBroughtForward(Sum, tag="balance.brought_forward.1", frozen=True):
    """A debt or a deposit from before the ledger began. A debt always has a `marker`."""

    kind: BalanceKind
    patron: str
    signed: Signed
    marker: str | None = None
    issued: str | None = None
    """The day from which a debt ages."""


class AboutPayment(Sum, frozen=True):
    """What became of a payment or a deposit, which is at position `target`."""

    @property
    def seen_with(self) -> Permission:
        return Permission.READ_ACCOUNTS


class CheckReturned(AboutPayment, tag="check.returned.1", frozen=True):
    """A proposal whose `amount` is 0 is of the whole check."""

    derived: ClassVar = ("target", "kind", "patron")
    of: Ref | None = None
    marker: str | None = None
    reason: str | None = None
    target: int = 0
    """For a payment that was applied to the marker later, it is that of the application."""
    kind: Literal["marker_payment", "deposit"] = "marker_payment"
    patron: str | None = None


class PaymentApplied(AboutPayment, tag="payment.applied.1", frozen=True):
    """A payment that named no marker now pays one. A proposal of 0 is of as much as can be."""

    derived: ClassVar = ("target", "patron")
    of: Ref
    marker: str
    target: int = 0
    patron: str | None = None
    """Who paid."""


class PaymentLinked(Event, tag="payment.linked.1", frozen=True):
    """It follows each `PaymentApplied`, in the payment's own stream."""

    marker: str
    target: int

    @property
    def seen_with(self) -> Permission:
        return Permission.READ_ACCOUNTS


def is_issue(event: Event) -> bool:
    """Whether it begins a marker: at a table, at the cage, or before the ledger."""
    if type(event) is CageCash:
        return event.kind == "credit_advance" and event.booked
    return type(event) is MarkerIssued or (
        type(event) is BalanceBroughtForward and event.kind != "front_money"
    )


def is_payment(event: Event) -> bool:
    """Whether it pays a marker, be that named or not."""
    if type(event) is CageCash:
        return event.kind == "marker_payment"
    return type(event) is MarkerRepaid or type(event) is PaymentApplied
