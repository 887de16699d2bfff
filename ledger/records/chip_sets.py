"""The fields by which a record names chip sets."""

from typing import Annotated

from msgspec import Meta

from ledger.errors import BadRecord, Refusal
from ledger.events.chip_sets import CASH_CHIPS, SetCount, SetCounts
from ledger.records.asking import Ask
from ledger.records.base import ChipCounts, Money, Name, text
from ledger.records.commands import MAX_NAME
from ledger.values.money import Currency

ChipSet = Annotated[Name | None, Ask(kind="chip set", help="Leave it out for cash chips.", rank=2)]
Sets = Annotated[
    Annotated[
        dict[Annotated[str, Meta(min_length=1, max_length=MAX_NAME)], Money | ChipCounts],
        Meta(max_length=32, examples=[{"rolling": "250000"}]),
    ]
    | None,
    Ask(kind="sets", label="Other chip sets", help="They are not part of the amount.", rank=3),
]


def set_name(name: str | int | None) -> str | None:
    """The name that a record states. Cash chips are in no set."""
    stated = text(name)
    return CASH_CHIPS if stated and stated.strip().casefold() == CASH_CHIPS else stated


def other_set(name: str | int | None) -> str | None:
    """Like `set_name`, but None for cash chips."""
    stated = set_name(name)
    return None if stated == CASH_CHIPS else stated


def set_counts(sets: Sets, currency: Currency) -> SetCounts | None:
    counts = {}
    for name, stated in sorted((sets or {}).items()):
        if set_name(name) == CASH_CHIPS:
            fault, remedy = "cash chips are in no set", "give them as <field amount>"
            raise BadRecord("conflicting-values", fault, remedy, field="sets")
        amount, chips = (None, stated) if isinstance(stated, dict) else (stated, None)
        try:
            counts[name] = SetCount(*currency.chips(amount, chips, zero=True))
        except Refusal as refusal:
            raise refusal.about(f"sets.{name}") from None
    return counts or None
