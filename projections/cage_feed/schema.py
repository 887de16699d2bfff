"""The record types that the cage feed carries, and their fields.

Consumers and their cursors depend on all of it, so the form of a published event never changes.
Fields are listed, not borrowed from the events, so that a new one cannot leak into the feed.

Add a record type to `SHAPES` in the release that first accepts it. One that ledgers already hold
would renumber their feeds.
"""

from decimal import Decimal
from typing import Annotated, Generic, Literal, TypeVar

from msgspec import Meta, Struct

Money = Annotated[Decimal, Meta(description="In the currency's main unit", examples=["-12.50"])]
Signed = dict[str, str]
D = TypeVar("D")


class OtherSource(Struct):
    source: str
    id: str


class Data(Struct, kw_only=True, omit_defaults=True):
    record: str
    day: Annotated[str, Meta(description="The gaming day whose control totals count this event")]
    at: Annotated[str, Meta(description="When it happened, in UTC")]
    position: Annotated[int, Meta(description="The event's place in the ledger")]
    source: str
    table: str | None = None
    by: str | None = None


class SumData(Data, kw_only=True):
    amount: Money
    chips: dict[str, int] | None = None


class SetData(Struct, omit_defaults=True):
    kind: str
    amount: Money
    chips: dict[str, int] | None = None


class OpenerRules(Struct):
    variant: str
    tie_pays: int
    commission: str
    commission_step: Money | None
    commission_due: str
    min: Money | None
    max: Money | None


class OpenerData(SumData, kw_only=True):
    game: str
    every_bet: bool
    rules: OpenerRules | None = None
    shift: str | None = None
    signed: Signed | None = None
    sets: dict[str, SetData] | None = None


class CloserData(SumData, kw_only=True):
    signed: Signed | None = None
    sets: dict[str, SetData] | None = None


class RequestData(SumData, kw_only=True):
    kind: str
    chip_set: str | None = None


class SlipData(SumData, kw_only=True):
    slip: int
    series: str
    signed: Signed | None = None
    request: str | OtherSource | None = None
    chip_set: str | None = None


class SpoiledSlipData(Data, kw_only=True):
    kind: str
    slip: int
    series: str
    reason: str
    signed: Signed


class IssueData(SumData, kw_only=True):
    marker: str
    patron: str
    kind: str
    signed: Signed | None = None


class RepaymentData(SumData, kw_only=True):
    marker: str
    tender: str
    signed: Signed | None = None


class TransferData(Data, kw_only=True):
    marker: str
    patron: str
    amount: Annotated[Decimal, Meta(description="The balance that passed to the cage")]
    signed: Signed | None = None


class CurrencyData(Struct):
    currency: str
    amount: Money
    rate: str


class CountData(Data, kw_only=True):
    amount: Money
    shift: str | None = None
    signed: Signed | None = None
    foreign: Money | None = None
    currencies: list[CurrencyData] | None = None
    vouchers: Money | None = None
    coupons: Money | None = None
    promotional_chips: Money | None = None


class GoodwillData(SumData, kw_only=True):
    reason: str
    patron: str | None = None
    signed: Signed | None = None


class BalanceData(Data, kw_only=True):
    kind: str
    patron: str
    amount: Money
    signed: Signed
    marker: str | None = None
    issued: str | None = None


class ReturnData(Data, kw_only=True):
    kind: str
    amount: Money
    patron: str | None = None
    marker: str | None = None


class ApplicationData(Data, kw_only=True):
    marker: str
    amount: Money
    patron: str | None = None


class ChipSetData(Data, kw_only=True):
    name: str
    kind: str
    signed: Signed | None = None


class ProgramData(Data, kw_only=True):
    program: str
    patron: str
    basis: str
    rate: str
    agent: str | None = None
    least_turnover: Money | None = None
    players: list[str] = []


class RollingData(SumData, kw_only=True):
    program: str
    patron: str
    tender: str


class SettlementData(Data, kw_only=True):
    program: str
    patron: str
    turnover: Money
    signed: Signed
    amount: (
        Annotated[
            Decimal, Meta(description="The rebate, unless it is on a loss that is not stated")
        ]
        | None
    ) = None
    loss: Money | None = None


class CapData(Data, kw_only=True):
    rate: str
    basis: str
    from_day: str
    signed: Signed


class ReplyData(Data, kw_only=True):
    request: str | OtherSource
    reason: str | None = None


class LimitData(Data, kw_only=True):
    patron: str
    limit: Money
    from_day: str | None = None
    signed: Signed | None = None


class WriteOffData(Data, kw_only=True):
    marker: str
    amount: Money
    kind: str
    reason: str
    signed: Signed


class VoidData(Data, kw_only=True):
    of: str | OtherSource
    of_type: str
    change: Annotated[Decimal, Meta(description="What this adds to the amount of record `of`")]
    reason: str
    signed: Signed


class CorrectionData(VoidData, kw_only=True):
    amount: Money | None = None
    chips: dict[str, int] | None = None
    patron: str | None = None
    to_table: str | None = None
    signers: Signed | None = None
    tender: str | None = None
    to_time: Annotated[str, Meta(description="When record `of` happened, in UTC")] | None = None
    to_day: str | None = None
    closer_time: str | None = None
    chip_set: str | None = None
    sets: dict[str, SetData] | None = None


class ControlTotal(Struct):
    """The feed's earlier events of one type and day: how many, their `amount`, and the `change`
    that voids and corrections made to them."""

    count: int
    amount: Money
    change: Money


class DayCloseData(Data, kw_only=True):
    signed: Signed
    control_totals: dict[str, ControlTotal]


SHAPES: dict[str, type[Data]] = {
    "open_table": OpenerData,
    "close_table": CloserData,
    "request": RequestData,
    "fill": SlipData,
    "credit": SlipData,
    "spoil_slip": SpoiledSlipData,
    "issue_marker": IssueData,
    "repay_marker": RepaymentData,
    "transfer_marker": TransferData,
    "count": CountData,
    "void": VoidData,
    "correct": CorrectionData,
    "close_day": DayCloseData,
    "acknowledge_request": ReplyData,
    "decline_request": ReplyData,
    "set_credit_limit": LimitData,
    "write_off": WriteOffData,
    "pay_goodwill": GoodwillData,
    "opening_balance": BalanceData,
    "return_check": ReturnData,
    "apply_payment": ApplicationData,
    "define_chip_set": ChipSetData,
    "open_program": ProgramData,
    "buy_rolling": RollingData,
    "return_rolling": RollingData,
    "settle_program": SettlementData,
    "set_rebate_cap": CapData,
}
ALWAYS_TOTALLED = (
    *("open_table", "close_table", "request", "fill", "credit", "spoil_slip", "issue_marker"),
    *("repay_marker", "transfer_marker", "count", "void", "correct", "close_day"),
    *("acknowledge_request", "decline_request", "set_credit_limit", "write_off"),
)
"""Never add to these. A later type has a control total only on a day that has such a record, so
that the day closes which were published before it stay as they are."""


class CloudEvent(Struct, Generic[D]):
    specversion: Literal["1.0"]
    id: Annotated[str, Meta(description="Opaque. Send it back as `lastEventId`")]
    source: Annotated[str, Meta(description="The ledger's origin")]
    type: str
    time: Annotated[str, Meta(description="When the ledger recorded it")]
    sequence: Annotated[str, Meta(pattern="^[0-9]{20}$")]
    datacontenttype: Literal["application/json"]
    data: D


def type_name(record_type: str) -> str:
    return f"pitledger.{record_type}.v2"
