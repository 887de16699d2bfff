"""Patrons' accounts at the cage: opening balances, returned checks, and applying a payment."""

from typing import TYPE_CHECKING, Annotated

from ledger.acts.amendments import BY_TWO
from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values
from ledger.errors import BadRecord
from ledger.events import Event, cage
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    Day,
    Money,
    Name,
    Patron,
    Reason,
    Record,
    RecordId,
    Signers,
    signers,
    text,
)
from ledger.values.days import read_day
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_GROUP = "Credit"


class OpeningBalance(Record, Declared, tag="opening_balance"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Opening balance",
        about="A debt or a deposit from before the ledger began. It needs two people.",
        group=_GROUP,
        permission=Permission.KEEP_ACCOUNTS,
        signing=Signing.ALWAYS_TWO,
        event=cage.BalanceBroughtForward,
        sentence="An opening balance of {amount} was brought forward for {patron}: "
        "<choice {kind}>[ {marker}][, issued on {issued}]",
        envelope=("at",),
        command=CommandLine(
            "enter opening_balance",
            more="Give the start of the ledger's first day as --at. That is the default once the "
            f"ledger has records. {BY_TWO}",
        ),
    )
    kind: Annotated[cage.BalanceKind, Ask(help="What the patron owes, or has on deposit.")]
    patron: Patron
    amount: Annotated[Money, Ask(help="What was still owed, or still on deposit.", rank=1)]
    signed: Signers
    marker: Annotated[
        Name | None, Ask(help="For a debt: the number that its payments will name.")
    ] = None
    issued: Annotated[
        Day | None, Ask(label="Issued on", help="For a debt: the day from which it ages.")
    ] = None

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        start = desk.books.first_instant()
        return {"at": desk.ledger.calendar.local(start)[:19].replace("T", " ")} if start else {}

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        if "at" not in values and (start := desk.books.first_instant()):
            values["at"] = start

    def check(self, desk: "Desk") -> list[Message]:
        amount = desk.ledger.currency.unsigned(self.amount)
        return [] if self.marker else desk.books.equal_balances(str(self.patron), amount)

    def proposal(self, currency: Currency) -> Event:
        if self.kind == "front_money" and self.marker is not None:
            fault, remedy = "front money is on deposit, and is no marker", "leave the number out"
            raise BadRecord("conflicting-values", fault, remedy, field="marker")
        return cage.BalanceBroughtForward(
            currency.unsigned(self.amount),
            None,
            self.kind,
            str(self.patron),
            signers(self.signed),
            text(self.marker),
            None if self.issued is None else read_day(self.issued, "issued"),
        )


class ReturnCheck(Record, Declared, tag="return_check"):
    posted_with = Permission.POST_RECORDS
    act = Act(
        title="Returned check",
        about="A check that the bank sent back. From then on, what it paid is owed again.",
        group=_GROUP,
        permission=Permission.KEEP_ACCOUNTS,
        signing=Signing.PAPERWORK,
        event=cage.CheckReturned,
        sentence="A check[ of {amount}][ for marker {marker}][, paid in as {of},] was returned"
        "[: {reason}]",
        envelope=("at",),
    )
    of: Annotated[
        RecordId | None,
        Ask(label="Payment", help="The record id of the payment or the deposit.", rank=-1),
    ] = None
    marker: Annotated[Name | None, Ask(help="Or else the marker that the check paid.")] = None
    amount: Annotated[Money | None, Ask(help="Only if it is not the whole payment.", rank=1)] = None
    reason: Reason | None = None

    def proposal(self, currency: Currency) -> Event:
        if self.of is None and self.marker is None:
            fault, remedy = "this names no payment", "give <field of> or <field marker>"
            raise BadRecord("missing-field", fault, remedy, field="of")
        return cage.CheckReturned(
            0 if self.amount is None else currency.unsigned(self.amount),
            None,
            None if self.of is None else self.ref(self.of),
            text(self.marker),
            self.reason,
        )


class ApplyPayment(Record, Declared, tag="apply_payment"):
    posted_with = Permission.POST_RECORDS
    act = Act(
        title="Apply a payment",
        about="Let a payment that named no marker pay one. It can be split among several.",
        group=_GROUP,
        permission=Permission.KEEP_ACCOUNTS,
        signing=Signing.PAPERWORK,
        event=cage.PaymentApplied,
        sentence="Payment {of} was applied to marker {marker}[, with {amount}]",
        envelope=("at",),
    )
    of: Annotated[RecordId, Ask(label="Payment", help="The payment's record id.", rank=-1)]
    marker: Annotated[Name, Ask(help="The marker that it pays.")]
    amount: Annotated[
        Money | None, Ask(help="As much as the marker can take, if it is left out.", rank=1)
    ] = None

    def check(self, desk: "Desk") -> list[Message]:
        of = self.ref(self.of)
        payment = desk.target(of)
        return desk.books.other_debtor(payment.position, str(self.marker)) if payment else []

    def proposal(self, currency: Currency) -> Event:
        amount = 0 if self.amount is None else currency.unsigned(self.amount)
        return cage.PaymentApplied(amount, None, self.ref(self.of), str(self.marker))
