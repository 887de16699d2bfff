"""Patrons' credit: markers, their payments, write-offs and limits."""

from typing import Annotated

from ledger.acts.declaration import Act, Declared, Signing, paperwork
from ledger.acts.foreign_cash import Country, ForeignAmount, ForeignCurrency, Rate, foreign_cash
from ledger.events import Event, cash, credit
from ledger.events.play import Tender
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    AtTable,
    ChipRecord,
    Day,
    Money,
    Name,
    Patron,
    Reason,
    Record,
    Signers,
    TableRecord,
    signed_by,
    signers,
    signers_if_any,
)
from ledger.values.days import read_day
from ledger.values.money import Currency

_Marker = Annotated[Name, Ask(help="The marker's number.")]


class IssueMarker(ChipRecord, Declared, tag="issue_marker"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Marker issued",
        "A marker drawn at a table.",
        "Markers",
        cash.MarkerIssued,
        "Marker {marker} for {amount} was issued to {patron}",
    )
    marker: _Marker
    patron: Patron
    kind: Annotated[cash.MarkerKind, Ask(help="Credit, if it is left out.")] = "credit"
    signed: AtTable = None

    def proposal(self, currency: Currency) -> Event:
        return cash.MarkerIssued(
            *currency.chips(self.amount, self.chips),
            str(self.marker),
            str(self.patron),
            self.kind,
            signers_if_any(self.signed),
        )


class RepayMarker(ChipRecord, Declared, tag="repay_marker"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Marker repaid",
        "A payment of a marker at a table.",
        "Markers",
        cash.MarkerRepaid,
        "{amount} of marker {marker} was repaid in {tender}[, {foreign_cash}]",
    )
    marker: _Marker
    tender: Annotated[Tender, Ask(help="What it was paid in.")]
    signed: AtTable = None
    foreign_currency: ForeignCurrency | None = None
    foreign_amount: ForeignAmount | None = None
    rate: Rate | None = None
    country: Country | None = None

    def proposal(self, currency: Currency) -> Event:
        amount, chips = currency.chips(self.amount, self.chips)
        return cash.MarkerRepaid(
            amount,
            chips,
            str(self.marker),
            self.tender,
            signers_if_any(self.signed),
            foreign_cash(self, amount, currency, is_cash=self.tender == "cash"),
        )


class TransferMarker(TableRecord, Declared, tag="transfer_marker"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Marker to the cage",
        "A marker passed to the cage.",
        "Markers",
        cash.MarkerTransferred,
        "Marker {marker} went to the cage at {balance}",
    )
    marker: _Marker
    signed: Annotated[Signers | None, signed_by("supervisor", "cashier")] = None

    def proposal(self, currency: Currency) -> Event:
        return cash.MarkerTransferred(str(self.marker), signed=signers_if_any(self.signed))


class SetCreditLimit(Record, Declared, tag="set_credit_limit"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Credit limit",
        about="The most that a patron may owe.",
        group="Credit",
        permission=Permission.AUDIT,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=credit.CreditLimitSet,
        sentence="The credit limit of {patron} was set to {limit}[ from {from_day}]",
    )
    patron: Patron
    amount: Annotated[Money, Ask(help="0 allows no more credit.", rank=1)]
    day: Annotated[
        Day | None, Ask(help="It holds from that day's start or, if this is left out, from now.")
    ] = None
    signed: Signers | None = None

    def proposal(self, currency: Currency) -> Event:
        return credit.CreditLimitSet(
            str(self.patron),
            currency.unsigned(self.amount, zero=True),
            None if self.day is None else read_day(self.day),
            signers_if_any(self.signed),
        )


class WriteOff(Record, Declared, tag="write_off"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Write-off",
        about="Debt that is given up, as bad or in a settlement. It needs two people.",
        group="Credit",
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=credit.MarkerWrittenOff,
        sentence="{amount} of marker {marker} was written off as a <choice {kind}>: {reason}",
        envelope=("at",),
    )
    marker: _Marker
    amount: Annotated[
        Money, Ask(help="What is given up. What the patron pays is entered as cage cash.", rank=1)
    ]
    reason: Reason
    signed: Signers
    kind: Annotated[credit.WriteOffKind, Ask(help="A bad debt, if it is left out.")] = "bad_debt"

    def proposal(self, currency: Currency) -> Event:
        amount, signed = currency.unsigned(self.amount), signers(self.signed)
        return credit.MarkerWrittenOff(
            amount, None, str(self.marker), self.kind, self.reason, signed
        )
