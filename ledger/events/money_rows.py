"""What each kind of money is. To add one, add its row here."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from ledger.events import cage, cash, credit, play, programs, tables

MoneyEvent = cash.Sum | play.BetPlaced
Figure = Literal[
    "buy_in", "fills", "credits", "markers_issued", "markers_repaid", "commission_collected",
    "goodwill", "free_items",
]  # fmt: skip
ChipMove = Literal["taken", "repaid", "redeemed"]


class MoneyKind(NamedTuple):
    """One row of the table. No column has a default, so a new row must answer each."""

    event: type[MoneyEvent]
    when: Mapping[str, object]
    """The values of the event's fields that select this row."""
    place: Literal["table", "cage", "office"]
    """Only money at a table belongs to that table's day."""
    figure: Figure | None
    """The total of a table's day that it adds to."""
    in_drop_box: bool
    """Whether it is currency that goes into the drop box, and so is drop."""
    reported_as: cash.CashIn | cash.CashOut | None
    """The kind of currency transaction that it is in a CTR. None if no currency changes hands."""
    chips: ChipMove | None
    """What the patron did with chips of this value, for the alerts that follow chips."""


def _cage(kind: cash.CashIn | cash.CashOut, tender: cash.CageTender) -> MoneyKind:
    moves: dict[str, ChipMove] = (
        {"marker_payment": "repaid", "deposit": "redeemed"}
        if tender == "chips"
        else {"chip_purchase": "taken", "chip_redemption": "redeemed"}
    )
    when, reported_as = {"kind": kind, "paid_in": tender}, kind if tender == "cash" else None
    return MoneyKind(cash.CageCash, when, "cage", None, False, reported_as, moves.get(kind))


def _rolling(kind: programs.RollingKind, tender: programs.RollingTender) -> MoneyKind:
    """For cash chips, rolling chips are only an exchange."""
    move: ChipMove = "taken" if kind == "chip_purchase" else "redeemed"
    when, reported_as = {"kind": kind, "paid_in": tender}, kind if tender == "cash" else None
    chips = None if tender == "chips" else move
    return MoneyKind(programs.RollingMoved, when, "cage", None, False, reported_as, chips)


# fmt: off
MONEY_KINDS = {
    # Each kind's name, event and selecting fields, and under them:
    #   place    figure                  in_drop_box  reported_as        chips
    "opener": MoneyKind(tables.TableOpened, {},
        "table", None,                   False,       None,              None),
    "closer": MoneyKind(tables.TableClosed, {},
        "table", None,                   False,       None,              None),
    "count": MoneyKind(cash.BoxCounted, {},
        "table", None,                   False,       None,              None),
    "buy-in": MoneyKind(cash.BoughtIn, {},
        "table", "buy_in",               True,        "chip_purchase",   "taken"),
    "cash bet": MoneyKind(play.BetPlaced, {"tender": "cash"},
        "table", "buy_in",               True,        "wager",           None),
    "chip bet": MoneyKind(play.BetPlaced, {"tender": "chips"},
        "table", None,                   False,       None,              None),
    "request": MoneyKind(cash.ChipsRequested, {},
        "table", None,                   False,       None,              None),
    "fill": MoneyKind(cash.SlipWritten, {"kind": "fill"},
        "table", "fills",                False,       None,              None),
    "credit": MoneyKind(cash.SlipWritten, {"kind": "credit"},
        "table", "credits",              False,       None,              None),
    "marker issued": MoneyKind(cash.MarkerIssued, {"kind": "credit"},
        "table", "markers_issued",       False,       None,              "taken"),
    "front money drawn": MoneyKind(cash.MarkerIssued, {"kind": "front_money"},
        "table", "markers_issued",       False,       None,              "taken"),
    "marker repaid in cash": MoneyKind(cash.MarkerRepaid, {"tender": "cash"},
        "table", "markers_repaid",       True,        "marker_payment",  None),
    "marker repaid in chips": MoneyKind(cash.MarkerRepaid, {"tender": "chips"},
        "table", "markers_repaid",       False,       None,              "repaid"),
    "commission collected": MoneyKind(cash.CommissionCleared, {"how": "collected"},
        "table", "commission_collected", False,       None,              None),
    "commission waived": MoneyKind(cash.CommissionCleared, {"how": "waived"},
        "table", None,                   False,       None,              None),
    "goodwill": MoneyKind(cash.GoodwillPaid, {},
        "table", "goodwill",             False,       None,              None),
    "cage copy": MoneyKind(cage.CopyReceived, {},
        "office", None,                  False,       None,              None),
    "opening marker": MoneyKind(cage.BalanceBroughtForward, {"kind": "marker"},
        "office", None,                  False,       None,              None),
    "opening check": MoneyKind(cage.BalanceBroughtForward, {"kind": "returned_check"},
        "office", None,                  False,       None,              None),
    "opening deposit": MoneyKind(cage.BalanceBroughtForward, {"kind": "front_money"},
        "office", None,                  False,       None,              None),
    "payment returned": MoneyKind(cage.CheckReturned, {"kind": "marker_payment"},
        "office", None,                  False,       None,              None),
    "deposit returned": MoneyKind(cage.CheckReturned, {"kind": "deposit"},
        "office", None,                  False,       None,              None),
    "payment applied": MoneyKind(cage.PaymentApplied, {},
        "office", None,                  False,       None,              None),
    "write-off": MoneyKind(credit.MarkerWrittenOff, {"kind": "bad_debt"},
        "office", None,                  False,       None,              None),
    "settlement": MoneyKind(credit.MarkerWrittenOff, {"kind": "settlement"},
        "office", None,                  False,       None,              None),
    "rebate settled": MoneyKind(programs.ProgramSettled, {},
        "office", None,                  False,       None,              None),
} | {
    f"rolling {kind} in {tender}": _rolling(kind, tender)
    for tender in get_args(programs.RollingTender)
    for kind in get_args(programs.RollingKind)
} | {
    f"cage {kind} in {tender}": _cage(kind, tender)
    for tender in get_args(cash.CageTender)
    for kind in (*get_args(cash.CashIn), *get_args(cash.CashOut))
}
# fmt: on
