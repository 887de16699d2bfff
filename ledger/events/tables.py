"""Events in the stream of a table's opening, from its opener to its closer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from ledger.baccarat.wagers import Rules
from ledger.events.base import Event, EventWithMappings, Minor, Signed, Total
from ledger.events.cash import Sum
from ledger.events.chip_sets import SetCounts

BACCARAT = ("baccarat", "mini-baccarat")


class TableOpened(Sum, tag="table.opened.1", frozen=True):
    """The opener. It carries forward the live shoe, the staff and marked commission."""

    derived: ClassVar = ("shoe", "dealer", "supervisor", "owed")
    game: str
    rules: Rules | None = None
    shift: str | None = None
    for_day: str | None = None
    every_bet: bool = True
    shoe: str | None = None
    dealer: str | None = None
    supervisor: str | None = None
    owed: Mapping[str, Minor] | None = None
    signed: Signed | None = None
    sets: SetCounts | None = None
    """Its other chip sets, beside the cash chips in `amount`."""


class TableClosed(Sum, tag="table.closed.1", frozen=True):
    signed: Signed | None = None
    sets: SetCounts | None = None


class StaffChanged(Event, tag="staff.changed.1", frozen=True):
    dealer: str | None = None
    supervisor: str | None = None


class RulesChanged(Event, tag="rules.changed.1", frozen=True):
    """New limits for the rest of an opening. None keeps a limit, and 0 takes it away."""

    min: Total | None = None
    max: Total | None = None

    def applied_to(self, rules: Rules) -> Rules:
        least = rules.min if self.min is None else self.min or None
        most = rules.max if self.max is None else self.max or None
        return replace(rules, min=least, max=most)


class ShoeChanged(Event, tag="shoe.changed.1", frozen=True):
    """The stream of the table's live shoe, if it has one."""

    shoe: str | None = None


class ShoeAdded(Event, tag="shoe.added.1", frozen=True):
    """The stream of a shoe that began at this time, and that is not this opening's live one."""

    shoe: str


class OpeningSuperseded(Event, tag="opening.superseded.1", frozen=True):
    """The table's next opener came while this opening had no closer, or one with a later time."""


class GapReported(Event, tag="gap.reported.1", frozen=True):
    reason: str


class CommissionOwed(Event, tag="commission.owed.1", frozen=True):
    """A change in the marked commission that `patron/ID`, `seat/ID` or `unnamed` owes."""

    account: str
    change: Minor


class CommissionCarried(EventWithMappings, tag="commission.carried.1", frozen=True):
    """The table's marked commission, passed to the opening that a correction made its latest."""

    owed: Mapping[str, Minor]


class OpeningMoved(Event, tag="opening.moved.1", frozen=True):
    """An opener's time or day was corrected, so its stream's name no longer says where it sorts.

    `opening` is the position of the opener, and `of_stream` the name of its stream.
    """

    opening: int
    of_stream: str
    to_time: str
    from_day: str
    to_day: str
