"""The floor: the register of its tables, those that stay shut, their limits, and its settings."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from ledger.acts.amendments import BY_TWO
from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values, paperwork
from ledger.errors import BadRecord
from ledger.events import Event, floor, tables
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    AtTable,
    Day,
    Money,
    Name,
    Record,
    Signers,
    TableRecord,
    signers,
    signers_if_any,
    text,
)
from ledger.values.days import read_day
from ledger.values.lookalikes import appearance, lookalikes, told_apart
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_GROUP = "The floor"
_FromDay = Annotated[Day, Ask(help="The first day on which it holds.", rank=-1)]


class SetTable(TableRecord, Declared, tag="set_table"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Register a table",
        about="Say that a table is on the floor, so that its papers are owed for every day.",
        group=_GROUP,
        permission=Permission.AUDIT,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=floor.TableSet,
        sentence="From {from_day}, {table} is {in_use} for {game}[, in pit {pit}]"
        "[, on the shifts {shifts}][, {every_buy_in}]",
    )
    day: _FromDay
    game: Annotated[Name, Ask(help="Such as baccarat.")]
    pit: Annotated[Name | None, Ask(help="Reports can total by it.")] = None
    shifts: Annotated[
        list[Name],
        Meta(max_length=24),
        Ask(kind="names", help="Such as day, swing, grave. With none, it owes one opening a day."),
    ] = []  # noqa: RUF012
    in_use: Annotated[bool, Ask(help="A table that is not in use owes nothing.")] = True
    every_buy_in: Annotated[
        bool,
        Ask(
            label="Every buy-in is logged",
            help="If so, a box with more than the logged cash is an exception too.",
        ),
    ] = False
    signed: Signers | None = None

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        entry = desk.register.entry(known.get("table", ""), desk.today)
        if entry is None:
            return {"day": desk.today, "game": tables.BACCARAT[0]}
        stated = {"game": entry.game, "pit": entry.pit or "", "shifts": ", ".join(entry.shifts)}
        flags = {"in_use": entry.in_use, "every_buy_in": entry.every_buy_in}
        return {"day": desk.today} | stated | flags

    def proposal(self, currency: Currency) -> Event:
        shifts, game = tuple(str(text(shift)) for shift in self.shifts), str(self.game)
        if len({*map(appearance, shifts)}) < len(shifts):
            fault = "<field shifts> names one shift twice"
            raise BadRecord("conflicting-values", fault, "name each once", field="shifts")
        return floor.TableSet(
            read_day(self.day),
            game.lower() if game.lower() in tables.BACCARAT else game,
            text(self.pit),
            shifts,
            self.in_use,
            self.every_buy_in,
            signers_if_any(self.signed),
        )

    def check(self, desk: "Desk") -> list[Message]:
        table = str(self.table)
        if table in desk.register.tables or not self.in_use:
            return []
        return [
            Message("the names {names} look alike, and are two tables", names=told_apart(group))
            for group in lookalikes([table, *desk.register.tables])
            if table in group
        ]


class NotOpened(TableRecord, Declared, tag="not_opened"):
    posted_with = Permission.POST_RECORDS
    act = Act(
        title="Not opened",
        about="A table that stayed shut for a shift or a day, and so owes no papers.",
        group="Trays and boxes",
        permission=Permission.ENTER_PAPERWORK,
        signing=Signing.PAPERWORK,
        event=floor.TableNotOpened,
        sentence="{table} was marked as not opened on {for_day}[, shift {shift}]",
    )
    day: Day
    shift: Annotated[Name | None, Ask(help="Leave it out for the whole day.")] = None
    signed: AtTable = None

    def proposal(self, currency: Currency) -> Event:
        signed = signers_if_any(self.signed)
        return floor.TableNotOpened(read_day(self.day), text(self.shift), signed)

    def check(self, desk: "Desk") -> list[Message]:
        opened = desk.books.shifts_opened(str(self.table), self.day)
        if opened and (self.shift is None or str(self.shift) in opened):
            raise BadRecord(
                "conflicting-values",
                "{table} has an opener for that time on {day}",
                "name the <field shift> that stayed shut, or check the day",
                field="shift",
                table=self.table,
                day=self.day,
            )
        return []


class Limits(Struct, forbid_unknown_fields=True):
    min: Annotated[Money | None, Ask(label="Minimum bet", help="0 takes it away.")] = None
    max: Annotated[Money | None, Ask(label="Maximum bet", help="0 takes it away.")] = None


class ChangeRules(TableRecord, Declared, tag="change_rules"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "New limits",
        "Other limits at a table that stays open.",
        "Trays and boxes",
        tables.RulesChanged,
        "The limits of {table} were changed[; minimum {min}][; maximum {max}]",
    )
    rules: Annotated[Limits, Ask(label="Limits that change")]

    def proposal(self, currency: Currency) -> Event:
        least, most = (
            None if amount is None else currency.unsigned(amount, f"rules.{name}", zero=True)
            for name, amount in (("min", self.rules.min), ("max", self.rules.max))
        )
        if least is None and most is None:
            fault, remedy = "this changes no limit", "give <field min> or <field max>"
            raise BadRecord("missing-field", fault, remedy, field="rules.min")
        return tables.RulesChanged(least, most)


class SetTolerance(Record, Declared, tag="set_tolerance"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Set a tolerance",
        about="Let small differences of one kind pass. They are still totalled.",
        group=_GROUP,
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=floor.ToleranceSet,
        sentence="From {from_day}, a <choice {code}> of up to {most} raises no exception",
        command=CommandLine("enter set_tolerance", more=BY_TWO),
    )
    code: Annotated[floor.ToleratedCode, Ask(label="Kind")]
    amount: Annotated[Money, Ask(help="The most that passes, over or short. 0 lets none pass.")]
    day: _FromDay
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        most = currency.unsigned(self.amount, zero=True)
        return floor.ToleranceSet(self.code, most, read_day(self.day), signers(self.signed))


class SetFreeItems(Record, Declared, tag="set_free_items"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Free items in the drop",
        about="Say whether coupons and promotional chips are drop and win. At first they are not.",
        group=_GROUP,
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=floor.FreeItemsSet,
        sentence="From {from_day}, coupons and promotional chips are {in_drop} drop and win",
        command=CommandLine("enter set_free_items", more=BY_TWO),
    )
    day: _FromDay
    signed: Signers
    in_drop: Annotated[
        bool, Ask(label="They count in drop and win", help="As in Singapore, and not in Nevada.")
    ] = False

    def proposal(self, currency: Currency) -> Event:
        return floor.FreeItemsSet(self.in_drop, read_day(self.day), signers(self.signed))
