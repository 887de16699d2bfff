"""A table's tray and drop box: openers, closers, counts, buy-ins and goodwill."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ledger.acts.declaration import Declared, Values, paperwork
from ledger.acts.foreign_cash import (
    Country,
    ForeignAmount,
    ForeignCurrency,
    Rate,
    foreign_cash,
    foreign_cash_in,
)
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, cash, tables
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    AtTable,
    ChipCounts,
    ChipRecord,
    Day,
    Money,
    Name,
    Patron,
    Reason,
    Signers,
    TableRecord,
    TableRules,
    signed_by,
    signers_if_any,
    text,
)
from ledger.records.chip_sets import Sets, set_counts
from ledger.values.days import now, read_day
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_GROUP = "Trays and boxes"
NOTES = 1, 5, 10, 20, 50, 100
"""The denominations of cash that a blank count offers."""


class OpenTable(ChipRecord, Declared, tag="open_table"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Opener",
        "An opener: the tray as the table opens.",
        _GROUP,
        tables.TableOpened,
        "{table} opened for {game} with {amount}[, and {sets}][, shift {shift}]",
    )
    game: Annotated[Name, Ask(help="The register's, or else baccarat, if it is left out.")] = (
        "baccarat"
    )
    rules: Annotated[
        TableRules | None, Ask(label="Rules, where they are not the standard ones", rank=3)
    ] = None
    shift: Annotated[Name | None, Ask(help="The shift's name.")] = None
    day: Annotated[Day | None, Ask(help="Only if it is not the gaming day of that time.")] = None
    every_bet: Annotated[
        bool,
        Ask(label="Every bet is recorded", help="Whether the table sends all its bets.", rank=2),
    ] = True
    signed: AtTable = None
    sets: Sets = None

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        # A time that cannot be read is refused later, with the other faults.
        with suppress(Refusal):
            day = values.get("day") or desk.ledger.calendar.resolve(str(values.get("at", now())))[1]
            if entry := desk.register.entry(str(values.get("table")), str(day)):
                values.setdefault("game", entry.game)

    def proposal(self, currency: Currency) -> Event:
        game, rules = str(self.game), None
        if game.lower() in tables.BACCARAT:
            game, rules = game.lower(), (self.rules or TableRules()).filled_in(currency)
        elif self.rules:
            raise BadRecord(
                "conflicting-values",
                "<field rules> are for baccarat, not {game:quoted}",
                "omit them",
                field="game",
                game=game,
            )
        return tables.TableOpened(
            *currency.chips(self.amount, self.chips, zero=True),
            game,
            rules,
            text(self.shift),
            None if self.day is None else read_day(self.day),
            self.every_bet,
            signed=signers_if_any(self.signed),
            sets=set_counts(self.sets, currency),
        )


class CloseTable(ChipRecord, Declared, tag="close_table"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Closer",
        "A closer: the tray as the table closes.",
        _GROUP,
        tables.TableClosed,
        "{table} closed with {amount}[, and {sets}]",
    )
    signed: AtTable = None
    sets: Sets = None

    def proposal(self, currency: Currency) -> Event:
        return tables.TableClosed(
            *currency.chips(self.amount, self.chips, zero=True),
            signers_if_any(self.signed),
            set_counts(self.sets, currency),
        )


class Count(TableRecord, Declared, tag="count"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Count",
        "The count of a drop box.",
        _GROUP,
        cash.BoxCounted,
        "A box of {for_day}[, shift {shift},] held {amount}"
        "[, of which {foreign} in foreign cash][, with {vouchers} in vouchers]"
        "[; besides, {coupons} in coupons][; besides, {promotional_chips} in promotional chips]",
    )
    day: Annotated[Day, Ask(help="That of the box, and not of its count.")]
    amount: Annotated[
        Money, Ask(help="What the box held, but for coupons and promotional chips.", rank=1)
    ]
    shift: Annotated[Name | None, Ask(help="Leave it out if the box is the whole day's.")] = None
    chips: Annotated[
        ChipCounts | None, Ask(label="Notes", choices=dict.fromkeys(map(str, NOTES), ""))
    ] = None
    other: Annotated[
        Money | None, Ask(help="Coins, chips and the like, beside the denominations.", rank=2)
    ] = None
    foreign: Annotated[
        Money | None,
        Ask(label="Foreign cash", help="What it is worth. It is part of the amount.", rank=2),
    ] = None
    currencies: Annotated[
        list[Annotated[str, Meta(max_length=64)]],
        Meta(max_length=32),
        Ask(kind="lines", help="One line for each, such as CAD 400 at 0.73.", rank=2),
    ] = []  # noqa: RUF012
    vouchers: Annotated[
        Money | None, Ask(help="Those that were paid for. They are part of the amount.", rank=2)
    ] = None
    coupons: Annotated[
        Money | None, Ask(help="Match play and free bets, beside the amount.", rank=2)
    ] = None
    promotional_chips: Annotated[Money | None, Ask(help="Beside the amount.", rank=2)] = None
    signed: Annotated[Signers | None, signed_by("verifier")] = None

    def proposal(self, currency: Currency) -> Event:
        amount = currency.unsigned(self.amount, zero=True)
        other, foreign, vouchers, coupons, promotional_chips = (
            currency.unsigned(part, name, zero=True) if part else 0
            for name, part in (
                ("other", self.other),
                ("foreign", self.foreign),
                ("vouchers", self.vouchers),
                ("coupons", self.coupons),
                ("promotional_chips", self.promotional_chips),
            )
        )
        if (notes := amount - other - foreign - vouchers) < 0:
            raise BadRecord(
                "bad-amount",
                "<field amount> is {amount}, which is less than its parts",
                "give the whole box, with its coins, foreign cash and vouchers",
                field="amount",
                amount=self.amount,
            )
        return cash.BoxCounted(
            amount,
            currency.chips(currency.decimal(notes), self.chips, zero=True)[1],
            read_day(self.day),
            text(self.shift),
            signers_if_any(self.signed),
            foreign,
            foreign_cash_in(self.currencies, foreign, currency),
            vouchers,
            coupons,
            promotional_chips,
        )


class BuyIn(ChipRecord, Declared, tag="buy_in"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Buy-in",
        "Cash for chips at a table.",
        _GROUP,
        cash.BoughtIn,
        "Buy-in of {amount}[ by {patron}][, in {foreign_cash}]",
    )
    patron: Patron | None = None
    foreign_currency: ForeignCurrency | None = None
    foreign_amount: ForeignAmount | None = None
    rate: Rate | None = None
    country: Country | None = None

    def proposal(self, currency: Currency) -> Event:
        amount, chips = currency.chips(self.amount, self.chips)
        return cash.BoughtIn(amount, chips, text(self.patron), foreign_cash(self, amount, currency))


class PayGoodwill(ChipRecord, Declared, tag="pay_goodwill"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Goodwill",
        "Chips paid from a tray that no bet won, as to settle a dispute.",
        _GROUP,
        cash.GoodwillPaid,
        "Goodwill of {amount} was paid from the tray[ to {patron}]: {reason}",
    )
    reason: Reason
    patron: Patron | None = None
    signed: AtTable = None

    def proposal(self, currency: Currency) -> Event:
        return cash.GoodwillPaid(
            *currency.chips(self.amount, self.chips),
            self.reason,
            text(self.patron),
            signers_if_any(self.signed),
        )
