"""The VIP room: chip sets, rebate programmes, and their rolling chips."""

from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, ClassVar

from msgspec import Meta

from ledger.acts.amendments import BY_TWO
from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values, paperwork
from ledger.errors import BadRecord
from ledger.events import Event, chip_sets, programs
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import (
    Amount,
    ChipCounts,
    Day,
    Money,
    Name,
    Patron,
    Record,
    Signers,
    signers,
    signers_if_any,
    text,
)
from ledger.records.chip_sets import other_set
from ledger.values.days import read_day
from ledger.values.money import Currency, percent

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_GROUP = "Rebate programmes"
_MOST_RATES: dict[programs.Basis, Decimal] = {"turnover": Decimal("0.1"), "loss": Decimal("0.9")}
_EXPECTED_ON_TURNOVER = Decimal("0.0237")
_Program = Annotated[Name, Ask(label="Programme", help="Its name or number.", rank=-3)]
_Rate = Annotated[Decimal, Meta(examples=["0.011"]), Ask(kind="rate", help="0.011 is 1.1%.")]


def _rate(rate: Decimal, basis: programs.Basis) -> str:
    """The limit keeps out a percentage that was typed as a rate, such as 0.8 for 0.8%."""
    if not (rate.is_finite() and 0 <= rate <= _MOST_RATES[basis] and rate == round(rate, 12)):
        raise BadRecord(
            "bad-value",
            "{rate:quoted} is not a rate on {basis} from 0 to {most}, of up to 12 places",
            "1.1% is 0.011",
            field="rate",
            rate=rate,
            basis=basis,
            most=str(_MOST_RATES[basis]),
        )
    return f"{abs(rate).normalize():f}"


class DefineChipSet(Record, Declared, tag="define_chip_set"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Other chips",
        about="Name chips that are counted apart from the cash chips, as in a VIP room.",
        group="The floor",
        permission=Permission.AUDIT,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=chip_sets.ChipSetDefined,
        sentence="{name} was defined as a set of {kind} chips",
    )
    name: Annotated[Name, Ask(help="What openers, closers, slips and bets will call the set.")]
    kind: Annotated[
        chip_sets.SetKind,
        Ask(help="Rolling chips are bought, and count in the win. Promotional chips are free."),
    ]
    signed: Signers | None = None

    def proposal(self, currency: Currency) -> Event:
        name = other_set(self.name)
        if not (name and name.strip()):
            fault = "{name:quoted} cannot name a chip set"
            remedy = "cash chips need no definition, so choose another name"
            raise BadRecord("bad-value", fault, remedy, field="name", name=self.name)
        return chip_sets.ChipSetDefined(name, self.kind, signers_if_any(self.signed))


class OpenProgram(Record, Declared, tag="open_program"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Open a programme",
        "The terms on which a patron earns a rebate.",
        _GROUP,
        programs.ProgramOpened,
        "Programme {program} was opened for {patron}, with a rebate of {rate} of {basis}"
        "[, from a turnover of {least_turnover}][; agent {agent}][; other players {players}]",
    )
    program: _Program
    patron: Patron
    basis: Annotated[programs.Basis, Ask(help="What the rebate is a share of.")]
    rate: _Rate
    agent: Annotated[Name | None, Ask(help="The id of whoever brought the patron.")] = None
    least_turnover: Annotated[Money | None, Ask(help="Below it there is no rebate.")] = None
    players: Annotated[
        list[Name],
        Meta(max_length=100),
        Ask(kind="names", label="Other players", help="The ids of others who bet its chips."),
    ] = []  # noqa: RUF012

    def proposal(self, currency: Currency) -> Event:
        least = self.least_turnover and currency.unsigned(self.least_turnover, "least_turnover")
        patron = str(text(self.patron))
        return programs.ProgramOpened(
            str(text(self.program)),
            patron,
            self.basis,
            _rate(self.rate, self.basis),
            text(self.agent),
            int(least) if least else None,
            tuple(sorted({str(text(player)) for player in self.players} - {patron})),
        )

    def check(self, desk: "Desk") -> list[Message]:
        cautions = desk.books.other_programs(str(self.patron))
        if self.basis == "turnover" and self.rate > _EXPECTED_ON_TURNOVER:
            text = "a rebate of {rate} is more than the 2.37% of turnover that Banker bets earn"
            cautions.append(Message(text, rate=percent(str(self.rate))))
        return cautions


class BuyRolling(Record, Declared, tag="buy_rolling"):
    posted_with = Permission.POST_RECORDS
    act = paperwork(
        "Rolling chips bought",
        "Rolling chips that the cage sold to a programme.",
        _GROUP,
        programs.RollingMoved,
        "Rolling chips of {amount} were bought for programme {program}[ by {patron}], "
        "with <choice {tender}>",
        kind="chip_purchase",
    )
    kind: ClassVar[programs.RollingKind] = "chip_purchase"
    program: _Program
    amount: Amount = None
    chips: ChipCounts | None = None
    tender: Annotated[
        programs.RollingTender, Ask(help="What they were exchanged for. Cash, if it is left out.")
    ] = "cash"
    patron: Annotated[
        Name | None, Ask(help="Whose money it was, if not that of the programme's patron.", rank=3)
    ] = None

    def proposal(self, currency: Currency) -> Event:
        amount, chips = currency.chips(self.amount, self.chips)
        return programs.RollingMoved(
            amount, chips, str(text(self.program)), self.kind, self.tender, text(self.patron)
        )

    def check(self, desk: "Desk") -> list[Message]:
        return desk.books.not_a_player(str(self.program), text(self.patron))


class ReturnRolling(BuyRolling, tag="return_rolling"):
    posted_with = Permission.POST_RECORDS
    act = replace(
        BuyRolling.act,
        title="Rolling chips returned",
        about="Rolling chips that a programme did not lose, and brought back to the cage.",
        when={"kind": "chip_redemption"},
        sentence="Rolling chips of {amount} were returned from programme {program}"
        "[ by {patron}], for <choice {tender}>",
    )
    kind: ClassVar[programs.RollingKind] = "chip_redemption"


class SettleProgram(Record, Declared, tag="settle_program"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Settle a programme",
        about="End a programme, and pay its rebate into front money. It needs two people.",
        group=_GROUP,
        permission=Permission.KEEP_ACCOUNTS,
        signing=Signing.ALWAYS_TWO,
        event=programs.ProgramSettled,
        sentence="Programme {program} was settled[ on a turnover of {turnover}]"
        "[, on a loss of {loss}][, with a rebate of {amount}]",
        envelope=("at",),
        command=CommandLine("enter settle_program", more=BY_TWO),
    )
    program: _Program
    signed: Signers
    loss: Annotated[
        Money | None,
        Ask(
            kind="signed money",
            help="For a rebate on loss: the patron's net loss, if the ledger cannot tell it.",
        ),
    ] = None

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        """Both signers then sign for one figure, and the cage is told the rebate."""
        if "loss" not in values and not desk.sent_before(values):
            values |= desk.books.loss_to_settle(str(values["program"]))

    def proposal(self, currency: Currency) -> Event:
        loss = None if self.loss is None else currency.signed(self.loss, "loss")
        return programs.ProgramSettled(0, None, str(text(self.program)), signers(self.signed), loss)


class SetRebateCap(Record, Declared, tag="set_rebate_cap"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Cap the rebate",
        about="The highest rate that a programme may have. It needs two people.",
        group=_GROUP,
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=programs.RebateCapSet,
        sentence="From {from_day}, a rebate may be at most {rate} of {basis}",
        command=CommandLine("enter set_rebate_cap", more=BY_TWO),
    )
    rate: _Rate
    day: Annotated[Day, Ask(help="The first day on which it holds.")]
    signed: Signers
    basis: Annotated[programs.Basis, Ask(help="Turnover, if it is left out.")] = "turnover"

    def proposal(self, currency: Currency) -> Event:
        rate, day = _rate(self.rate, self.basis), read_day(self.day)
        return programs.RebateCapSet(rate, self.basis, day, signers(self.signed))
