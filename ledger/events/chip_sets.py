"""Chip sets: the rolling and the promotional chips that are counted apart from the cash chips."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr

from ledger.events.base import Chips, EventWithMappings, Signed, Total
from ledger.values.frozen import FrozenDict

SetKind = Literal["rolling", "promotional"]
CASH_CHIPS = "cash"
"""What a record may call the chips that are in no set."""


class ChipSetDefined(EventWithMappings, tag="chip_set.defined.1", frozen=True):
    """The rules copy `kind` into each event that names the set, so that a shoe replays alone."""

    name: str
    kind: SetKind
    signed: Signed | None = None


class SetCount(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The chips of one set in an opener or a closer. The rules fill in `kind`."""

    amount: Total
    chips: Chips | None = None
    kind: SetKind | None = None

    def __post_init__(self) -> None:
        if type(self.chips) is dict:
            force_setattr(self, "chips", FrozenDict(self.chips))


SetCounts = Mapping[str, SetCount]
