"""Events that void or correct an earlier record."""

import re
from hashlib import sha256
from typing import ClassVar, TypeVar

from msgspec.structs import replace

from ledger.events.base import Chips, Event, EventWithMappings, Ref, Signed, Total, record_key
from ledger.events.cage import BalanceBroughtForward
from ledger.events.cash import (
    BoxCounted,
    MarkerTransferred,
    RequestAnswered,
    RequestReplied,
    Sum,
)
from ledger.events.chip_sets import CASH_CHIPS, SetCounts, SetKind
from ledger.events.play import BetCancelled, BetPlaced
from ledger.events.programs import RollingTender
from ledger.events.tables import TableClosed, TableOpened
from ledger.values.days import add_days, is_future

E = TypeVar("E", bound=Sum | BetPlaced)


class Amendment(EventWithMappings, frozen=True):
    """A void, a correction or the like. `target` is the position of the event that it amends."""

    derived: ClassVar[tuple[str, ...]] = ("target", "filed_day")
    of: Ref
    reason: str
    signed: Signed
    target: int = 0
    filed_day: str = ""


class RecordVoided(Amendment, tag="record.voided.1", frozen=True):
    pass


class GapFilled(Amendment, tag="gap.filled.1", frozen=True):
    """The round that a closer cut short went on after all, so the closer's gap does not count."""


class RecordCorrected(Amendment, tag="record.corrected.1", frozen=True):
    """`time_day` and `closer_day` are the gaming days of `to_time` and `closer_time`."""

    derived: ClassVar = (*Amendment.derived, "round")
    amount: Total | None = None
    chips: Chips | None = None
    patron: str | None = None
    to_table: str | None = None
    signers: Signed | None = None
    tender: RollingTender | None = None
    to_time: str | None = None
    time_day: str | None = None
    to_day: str | None = None
    closer_time: str | None = None
    closer_day: str | None = None
    round: int = 0
    """The round of a corrected bet, held or not."""
    chip_set: str | None = None
    set_kind: SetKind | None = None
    sets: SetCounts | None = None
    """Those of a tray's sets that change."""

    @property
    def is_only_of_patron(self) -> bool:
        others = self.to_table, self.signers, self.tender, self.to_time, self.to_day, self.chip_set
        return bool(self.patron) and all(
            value is None for value in (*others, self.amount, self.sets)
        )

    @property
    def needs_its_stream(self) -> bool:
        """Whether its target's story may be filed under other days, or, for a bet, under none."""
        return bool(self.to_time or self.to_day or self.round)


def unknown_patron(cash: Ref) -> str:
    """The id that a record's cash is given if nobody knows whose it was."""
    return f"unknown-{sha256(record_key(cash.source, cash.id)).hexdigest()[:10]}"


def is_unknown_patron(patron: str) -> bool:
    return bool(re.fullmatch("unknown-[0-9a-f]{10}", patron))


def subject(event: Event) -> int:
    """The position of the event that this one voids, corrects or cancels; or else its own."""
    if isinstance(event, BetCancelled):
        return event.bet
    return event.target if isinstance(event, Amendment) else event.position


def restated(event: E, fix: RecordCorrected) -> E:
    """An event with the time, day, tender and chip sets that a correction gives it."""
    if fix.to_time and fix.time_day:
        event = retimed(event, fix.to_time, fix.time_day)
    if fix.to_day and isinstance(event, BalanceBroughtForward):
        event = replace(event, issued=fix.to_day)
    elif fix.to_day:
        event = replace(event, for_day=fix.to_day, day=fix.to_day, clock_day=event.own_day)
    if fix.chip_set:
        name = None if fix.chip_set == CASH_CHIPS else fix.chip_set
        event = replace(event, chip_set=name, set_kind=fix.set_kind)
    if fix.sets and isinstance(event, TableOpened | TableClosed):
        event = replace(event, sets=dict(sorted({**(event.sets or {}), **fix.sets}.items())))
    return replace(event, tender=fix.tender) if fix.tender else event


def retimed(event: E, at: str, own_day: str) -> E:
    """An event at another time. A bet, a closer and a count stay in the books of their day."""
    if isinstance(event, BetPlaced | TableClosed | BoxCounted):
        return replace(event, at=at, clock_day=own_day)
    if isinstance(event, TableOpened) and event.for_day:
        # A stated day that is far from the right time was mistyped along with the time.
        if add_days(own_day, -1) <= event.for_day <= add_days(own_day, 1):
            return replace(event, at=at, clock_day=own_day)
        return replace(event, at=at, day=own_day, clock_day=None, for_day=None)
    return replace(event, at=at, day=own_day, clock_day=None)


def filed_day(event: Event) -> str | None:
    """The day under which the index lists an event, so that reports can find it.

    Which opening an amount belongs to can change when a late opener or closer arrives. So money is
    listed under the gaming day of its own time, as that was sealed.
    """
    if isinstance(event, Amendment | RequestAnswered | RequestReplied):
        return event.filed_day
    if isinstance(event, TableOpened | TableClosed | BoxCounted):
        return event.day
    return event.own_day if isinstance(event, Sum | MarkerTransferred | BetPlaced) else event.day


def time_ahead(event: Event) -> str | None:
    """A time or day that a record states, if it is more than a day after its recording."""
    if is_future(event.at, event.recorded_at):
        return event.at
    # An import asks for every record, and `isinstance` is slow to say no of a struct.
    if type(event) is RecordCorrected:
        times, day = [event.to_time, event.closer_time], event.to_day
    elif type(event) is TableOpened or type(event) is BoxCounted:
        times, day = [], event.for_day
    else:
        return None
    times.append(day and f"{day}T00:00:00.000000Z")
    return next((at for at in times if is_future(at, event.recorded_at)), None)


def days_stated(event: Event) -> list[str]:
    """The days to which a correction moves its target."""
    if not isinstance(event, RecordCorrected):
        return []
    return [day for day in (event.time_day, event.to_day, event.closer_day) if day]
