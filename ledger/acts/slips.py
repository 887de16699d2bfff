"""Fills and credits: the chips that move between a table and the cage."""

from dataclasses import replace
from typing import Annotated, ClassVar

from ledger.acts.declaration import Act, Declared, Signing, paperwork
from ledger.events import Event, cash
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    ChipRecord,
    Reason,
    Record,
    RecordId,
    Series,
    Signers,
    Whole,
    signed_by,
    signers,
    signers_if_any,
    text,
)
from ledger.records.chip_sets import ChipSet, other_set
from ledger.values.money import Currency

_GROUP = "Fills and credits"
_Slip = Annotated[Whole, Ask(help="The slip's number.")]
_Request = Annotated[RecordId, Ask(help="The record id of the request that it answers.")]
_Kind = Annotated[cash.SlipKind, Ask(help="A fill goes to the table, and a credit to the cage.")]


class Request(ChipRecord, Declared, tag="request"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Request",
        "A table's request for a fill or a credit.",
        _GROUP,
        cash.ChipsRequested,
        "A {kind} of {amount}[ in {chip_set} chips] was requested",
    )
    kind: _Kind
    chip_set: ChipSet = None

    def proposal(self, currency: Currency) -> Event:
        amount, chips = currency.chips(self.amount, self.chips)
        return cash.ChipsRequested(amount, chips, self.kind, other_set(self.chip_set))


class Fill(ChipRecord, Declared, tag="fill"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Fill",
        "Chips brought from the cage to a table.",
        _GROUP,
        cash.SlipWritten,
        "A {kind} of {amount}[ in {chip_set} chips] on slip {slip}[ of series {series}]",
        kind="fill",
    )
    kind: ClassVar[cash.SlipKind] = "fill"
    slip: _Slip
    signed: Annotated[Signers | None, signed_by(*cash.SLIP_ROLES)] = None
    series: Series = None
    request: _Request | None = None
    chip_set: ChipSet = None

    def proposal(self, currency: Currency) -> Event:
        return cash.SlipWritten(
            *currency.chips(self.amount, self.chips),
            self.kind,
            self.slip,
            text(self.series) or "",
            signers_if_any(self.signed),
            None if self.request is None else self.ref(self.request),
            other_set(self.chip_set),
        )


class Credit(Fill, tag="credit"):
    posted_with = Permission.POST_RECORDS
    act = replace(
        Fill.act,
        title="Credit",
        about="Chips taken from a table to the cage.",
        when={"kind": "credit"},
    )
    kind: ClassVar[cash.SlipKind] = "credit"


class AcknowledgeRequest(Record, Declared, tag="acknowledge_request"):
    posted_with = Permission.POST_AS_CAGE
    act = paperwork(
        "Request acknowledged",
        "The cage's word that it has a request.",
        _GROUP,
        cash.RequestReplied,
        "Request {request} was acknowledged",
        reply="acknowledged",
    )
    request: _Request

    def proposal(self, currency: Currency) -> Event:
        return cash.RequestReplied(self.ref(self.request), "acknowledged")


class DeclineRequest(Record, Declared, tag="decline_request"):
    posted_with = Permission.POST_AS_CAGE
    act = paperwork(
        "Request declined",
        "The cage's word that it will send no slip for a request.",
        _GROUP,
        cash.RequestReplied,
        "Request {request} was declined[: {reason}]",
        reply="declined",
    )
    request: _Request
    reason: Reason

    def proposal(self, currency: Currency) -> Event:
        return cash.RequestReplied(self.ref(self.request), "declined", self.reason)


class SpoilSlip(Record, Declared, tag="spoil_slip"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Spoiled slip",
        about="A slip's number that was never used. It needs two people.",
        group="Audit",
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=cash.SlipSpoiled,
        sentence="{kind} slip {slip} was spoiled: {reason}",
        envelope=("table",),
    )
    kind: _Kind
    slip: _Slip
    reason: Reason
    signed: Signers
    series: Series = None

    def proposal(self, currency: Currency) -> Event:
        return cash.SlipSpoiled(
            self.kind, self.slip, self.reason, signers(self.signed), text(self.series) or ""
        )
