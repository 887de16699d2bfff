"""Marked commission, transactions at the cage, and the cage's copies of the pit's papers."""

import dataclasses
import re
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace

from ledger.acts.declaration import Declared, paperwork
from ledger.acts.foreign_cash import Country, ForeignAmount, ForeignCurrency, Rate, foreign_cash
from ledger.errors import BadRecord
from ledger.events import Event, cage, cash
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import Amount, ChipCounts, ChipRecord, Name, Patron, Record, Series, text
from ledger.records.chip_sets import ChipSet, set_name
from ledger.values.money import Currency

_GROUP = "Commission and the cage"


class CollectCommission(ChipRecord, Declared, tag="collect_commission"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Commission collected",
        "Marked commission that was paid.",
        _GROUP,
        cash.CommissionCleared,
        "Commission of {amount} was {how}[ for {patron}]",
        how="collected",
    )
    how: ClassVar[Literal["collected", "waived"]] = "collected"
    patron: Patron | None = None
    seat: Annotated[Name | None, Ask(help="For a patron with no id.")] = None

    def proposal(self, currency: Currency) -> Event:
        return cash.CommissionCleared(
            *currency.chips(self.amount, self.chips), self.how, text(self.patron), text(self.seat)
        )


class WaiveCommission(CollectCommission, tag="waive_commission"):
    posted_with = Permission.POST_RECORDS
    act = dataclasses.replace(
        CollectCommission.act,
        title="Commission waived",
        about="Marked commission that was let go.",
        when={"how": "waived"},
    )
    how: ClassVar[Literal["collected", "waived"]] = "waived"


class Cage(Record, Declared, tag="cage"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Cage",
        "A transaction at the cage.",
        _GROUP,
        cash.CageCash,
        "Cage <choice {kind}> of {amount}[ for {patron}][, tender {tender}][, marker {marker}]"
        "[, in {foreign_cash}]",
    )
    kind: Annotated[cash.CashIn | cash.CashOut, Ask(help="Which kind of transaction it is.")]
    amount: Amount = None
    chips: ChipCounts | None = None
    patron: Patron | None = None
    marker: Annotated[
        Name | None, Ask(help="The marker that it pays, or that an advance is drawn on.")
    ] = None
    tender: Annotated[cash.CageTender | None, Ask(help="What it was paid in.")] = None
    foreign_currency: ForeignCurrency | None = None
    foreign_amount: ForeignAmount | None = None
    rate: Rate | None = None
    country: Country | None = None

    def proposal(self, currency: Currency) -> Event:
        moved = cash.CageCash(
            *currency.chips(self.amount, self.chips),
            self.kind,
            text(self.patron),
            text(self.marker),
        )
        if self.tender != moved.paid_in:
            moved = replace(moved, tender=self.tender)
        foreign = foreign_cash(self, moved.amount, currency, is_cash=moved.paid_in == "cash")
        return replace(moved, foreign_cash=foreign)


class CageCopy(ChipRecord, Declared, tag="cage_copy"):
    posted_with = Permission.POST_AS_CAGE
    act = paperwork(
        "Cage's copy",
        "The cage's own copy of a fill, a credit or a marker. It is matched with the pit's.",
        _GROUP,
        cage.CopyReceived,
        "The cage's copy of <choice {kind}> {number}[ of series {series}] says {amount}"
        "[ in {chip_set} chips]",
    )
    kind: Annotated[cage.CopyKind, Ask(help="What it is a copy of.")]
    number: Annotated[Name, Ask(help="The slip's or the marker's.")]
    series: Series = None
    chip_set: Annotated[ChipSet, Ask(help="Only if the copy says which.")] = None

    def proposal(self, currency: Currency) -> Event:
        number, series = str(text(self.number)), text(self.series) or ""
        if self.kind == "marker" and series:
            fault, remedy = "a marker has no series", "give its whole <field number>, such as M-42"
            raise BadRecord("conflicting-values", fault, remedy, field="series")
        if self.kind != "marker":
            if not re.fullmatch("[0-9]{1,15}", number):
                raise BadRecord(
                    "bad-value",
                    "{number:quoted} is no slip's number",
                    "give its digits, and any letters as <field series>",
                    field="number",
                    number=number,
                )
            number = str(int(number))
        return cage.CopyReceived(
            *currency.chips(self.amount, self.chips),
            self.kind,
            number,
            series,
            set_name(self.chip_set),
        )
