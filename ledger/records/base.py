"""The fields that every record has, and the kinds of value that records share."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from ledger.baccarat.cards import read_card
from ledger.baccarat.drawing import Winner
from ledger.baccarat.wagers import Rules, Variant, house_rules
from ledger.errors import BadRecord
from ledger.events.base import Ref, Signed
from ledger.policy import Permission
from ledger.records.asking import NOT_ASKED, Ask
from ledger.records.commands import MAX_ID, MAX_NAME, MAX_REASON, Proposal
from ledger.values.money import Currency

Whole = Annotated[int, Meta(ge=0, lt=10**15), Ask(kind="whole")]
RoundNumber = Annotated[int, Meta(ge=1, lt=10**15), Ask(kind="whole", help="The round's number.")]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)] | Annotated[int, Meta(ge=0)]
Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID)] | Annotated[int, Meta(ge=0)]
Source = Annotated[str, Meta(max_length=MAX_NAME)]
Series = Annotated[Source | Whole | None, Ask(kind="text", help="Only if there are several.")]
Patron = Annotated[Name, Ask(help="Their id, and never a name.")]
Reason = Annotated[
    str,
    Meta(pattern=r"\S", max_length=MAX_REASON),
    Ask(kind="long", help="It stays in the ledger for ever, so name no patron.", rank=4),
]
Time = Annotated[str, Meta(max_length=64, examples=["2026-03-08T21:30:00-07:00"]), Ask(kind="time")]
Day = Annotated[
    str, Meta(max_length=64, examples=["2026-03-08"]), Ask(kind="day", label="Gaming day")
]
Month = Annotated[
    str,
    Meta(pattern="^[0-9]{4}-[0-9]{2}$", max_length=7, examples=["2026-03"]),
    Ask(help="Such as 2026-03."),
]
Money = Annotated[
    Decimal, Meta(description="In the currency's main unit", examples=["19.99"]), Ask(kind="money")
]
Amount = Annotated[
    Money | None, Ask(help="Give the amount, the chips, or both as a check.", rank=1)
]
ChipCounts = Annotated[dict[str, Whole], Meta(max_length=64), Ask(kind="chips", rank=2)]
Card = (
    Annotated[str, Meta(max_length=32, examples=["KH"]), Ask(kind="cards")]
    | Annotated[int, Meta(ge=0, le=13)]
)
Cards = Annotated[list[Card], Meta(max_length=624), Ask(kind="cards")]
Decks = Annotated[int, Meta(ge=1, le=12)]
Signers = Annotated[
    dict[Source, Name],
    Meta(max_length=16),
    Ask(
        kind="signers",
        label="Signed by",
        help="Who signed, in each role.",
        rank=3,
        is_on_form=False,
    ),
]


def signed_by(*roles: str) -> Ask:
    """For the `Signers` of a paper: the roles that a form offers."""
    return Ask(choices=dict.fromkeys(roles, ""), is_on_form=True)


def like(pattern: str, example: str, most: int = 20) -> Meta:
    return Meta(pattern=f"^{pattern}$", max_length=most, examples=[example])


AtTable = Annotated[Signers | None, signed_by("dealer", "supervisor")]
_Table = Annotated[Name, Ask(help="The table's name.", rank=-3)]

_WINNERS: dict[Winner, str] = {
    "player": "p player punto 闲 閒 闲家 閒家 闲赢 閒贏",
    "banker": "b banker bank banco 庄 莊 庄家 莊家 庄赢 莊贏",
    "tie": "t tie draw egalite égalité 和 和局",
}
_WINNER_OF = {word: winner for winner, words in _WINNERS.items() for word in words.split()}


class Reference(Struct, forbid_unknown_fields=True):
    id: Id
    source: Source = ""


RecordId = Annotated[Id | Reference, Ask(kind="reference")]
Target = Annotated[
    RecordId,
    Ask(
        label="Record", help="Its id, as its page or the trail shows it.", rank=-4, option="record"
    ),
]
"""The record that an act is about."""


class Record(Struct, kw_only=True, tag_field="type", forbid_unknown_fields=True, gc=False):
    posted_with: ClassVar[Permission]
    """What a token needs to send this type. Each type states its own: it is not inherited."""

    id: Annotated[Id, NOT_ASKED]
    at: Annotated[
        Time, Ask(label="Time", help="When it happened, on the property's clock.", rank=-2)
    ]
    by: Annotated[Name | None, NOT_ASKED] = None
    source: Annotated[Source | None, NOT_ASKED] = None
    table: _Table | None = None

    def proposal(self, currency: Currency) -> Proposal:
        """What the record asks the ledger to record, with money in minor units."""
        raise NotImplementedError

    def ref(self, to: Id | Reference) -> Ref:
        if isinstance(to, Reference):
            return Ref(str(to.id), to.source)
        return Ref(str(to), self.source or "")


class TableRecord(Record, kw_only=True):
    table: _Table


class ChipRecord(TableRecord, kw_only=True):
    amount: Amount = None
    chips: ChipCounts | None = None


class TableRules(Struct, forbid_unknown_fields=True):
    variant: Variant = "standard"
    tie_pays: Literal[7, 8, 9] = 8
    commission: Annotated[Decimal | None, Ask(help="A rate: 0.05 is 5%.")] = None
    commission_step: Annotated[Money | None, Ask(help="Commission is rounded up to this.")] = None
    commission_due: Literal["at-payout", "marked"] = "at-payout"
    min: Annotated[Money | None, Ask(label="Minimum bet")] = None
    max: Annotated[Money | None, Ask(label="Maximum bet")] = None

    def filled_in(self, currency: Currency) -> Rules:
        step, least, most = (
            None
            if (amount := getattr(self, key)) is None
            else currency.unsigned(amount, key, zero=True) or None
            for key in ("commission_step", "min", "max")
        )
        if least and most and least > most:
            raise BadRecord(
                "conflicting-values",
                "the rules' min {least} is above their max {most}",
                field="rules.min",
                least=self.min,
                most=self.max,
            )
        return house_rules(
            self.variant, self.tie_pays, self._rate(), step, self.commission_due, (least, most)
        )

    def _rate(self) -> str | None:
        rate = self.commission
        if rate is None:
            return None
        if not (rate.is_finite() and 0 <= rate <= 1 and rate == round(rate, 12)):
            raise BadRecord(
                "bad-value",
                "commission {rate:quoted} is not a rate from 0 to 1 of up to 12 places",
                "5% is 0.05",
                field="rules.commission",
                rate=rate,
            )
        return f"{abs(rate).normalize():f}"


def text(name: str | int | None) -> str | None:
    if isinstance(name, int):
        name = str(name)
        if len(name) > MAX_NAME:
            raise BadRecord(
                "bad-value",
                "{name:quoted} is longer than {most} characters",
                name=name,
                most=MAX_NAME,
            )
    return name


def card(spelling: str | int) -> str:
    if known := read_card(str(spelling)):
        return known
    raise BadRecord(
        "not-a-card",
        "{card:quoted} is not a card",
        "write rank and suit (KH), a rank (K), or 0 for a ten or a picture",
        card=spelling,
    )


def cards(spellings: Iterable[str | int] | None) -> tuple[str, ...]:
    return tuple(map(card, spellings or ()))


def winner(spelling: str) -> Winner:
    word = spelling.casefold().strip(" !.\t")
    for ending in ("wins", "win", "won", "game"):
        word = word.removesuffix(ending).rstrip(" _-")
    if word in _WINNER_OF:
        return _WINNER_OF[word]
    raise BadRecord(
        "bad-value",
        "winner {winner:quoted} is not player, banker or tie",
        field="winner",
        winner=spelling,
    )


def signers(signed: Signers) -> Signed:
    return {role: str(signed[role]) for role in sorted(signed)}


def signers_if_any(signed: Signers | None) -> Signed | None:
    return signers(signed) if signed else None
