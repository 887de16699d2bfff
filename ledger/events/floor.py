"""Events that say what the floor owes the audit: its tables, and the differences that may pass."""

from typing import Literal

from ledger.events.base import EventWithMappings, Signed, Total

ToleratedCode = Literal["cash-variance", "win-variance", "opener-mismatch", "mispay"]
"""The kinds of exception that are an amount won or lost."""


class TableSet(EventWithMappings, tag="table.set.1", frozen=True):
    """A table's entry in the register. It holds from `from_day` until the table's next one."""

    from_day: str
    game: str
    pit: str | None = None
    shifts: tuple[str, ...] = ()
    in_use: bool = True
    every_buy_in: bool = False
    signed: Signed | None = None


class TableNotOpened(EventWithMappings, tag="table.not_opened.1", frozen=True):
    """With no `shift`, it is of the whole day."""

    for_day: str
    shift: str | None = None
    signed: Signed | None = None


class ToleranceSet(EventWithMappings, tag="tolerance.set.1", frozen=True):
    """From `from_day`, a difference of this kind raises no exception unless it is over `most`."""

    code: ToleratedCode
    most: Total
    from_day: str
    signed: Signed


class FreeItemsSet(EventWithMappings, tag="free_items.set.1", frozen=True):
    """From `from_day`, whether the coupons and promotional chips in a box are drop and win."""

    in_drop: bool
    from_day: str
    signed: Signed
