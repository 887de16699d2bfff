"""Tells the cage of records that are taken back, in the types of event that it already knows."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.amounts import TRAYS, Amount, amounts_in
from ledger.events import Event
from ledger.events.amendments import Amendment, RecordCorrected, RecordVoided
from ledger.events.base import Ref
from ledger.events.cage import BalanceBroughtForward
from ledger.events.cash import ChipsRequested, MarkerRepaid, SlipWritten
from ledger.events.chip_sets import CASH_CHIPS, SetCount, SetCounts
from ledger.events.programs import RollingMoved
from ledger.events.taking_back import EventsTakenBack, TakingBack
from ledger.store.reader import EventReader
from projections.descriptions.losses import Loss, losses_in
from projections.descriptions.restatements import Restatement

News = tuple[Event, Restatement | None]
"""An event that is published though it is not stored, and what it does if it is an amendment."""


def news_of_losses(reader: EventReader, events: list[Event]) -> dict[int, list[News]]:
    """What to publish for each `EventsTakenBack` among these, by its position."""
    wanted = [event for event in events if type(event) is EventsTakenBack]
    losses = losses_in(reader, wanted)
    causes = {e.position: e for e in reader.at(sorted({event.cause for event in wanted}))}
    return {
        e.position: list(_news(e, cast(TakingBack, causes[e.cause]), losses[e.position]))
        for e in wanted
    }


def _news(now: EventsTakenBack, cause: TakingBack, loss: Loss) -> Iterator[News]:
    """The latest record comes first, so that a marker's payments are void before its issue."""
    before = sorted([*loss.going, *loss.remaining], key=lambda event: event.position)
    was, stands = (
        {amount.event.position: amount for amount in amounts_in(events)}
        for events in (before, loss.remaining)
    )
    voided = {event.target for event in before if isinstance(event, RecordVoided)}
    unvoided = {event.target for event in loss.going if isinstance(event, RecordVoided)}
    for record in reversed([e for e in before if e.starts_record and not isinstance(e, Amendment)]):
        at, of = record.position, Ref(record.record, record.source)
        value = was[at].value if at in was else None
        if now.takes(record):
            if at not in voided:
                void = RecordVoided(of, cause.reason, cause.signed)
                yield _sent_with(void, now, record), Restatement(record, value, 0)
        elif at in unvoided:
            again = stands[at].as_it_stands if at in stands else record
            yield (
                replace(again, position=now.position, recorded_at=now.recorded_at, day=record.day),
                None,
            )
        elif at in was and was[at].amendments != stands[at].amendments and at not in voided:
            fix = _corrected_back(
                RecordCorrected(of, cause.reason, cause.signed), was[at], stands[at]
            )
            yield _sent_with(fix, now, record), Restatement(record, value, stands[at].value)


def _corrected_back(fix: RecordCorrected, was: Amount, now: Amount) -> RecordCorrected:
    return replace(
        fix,
        amount=now.stated if now.stated != was.stated else None,
        patron=now.patron if now.patron != was.patron else None,
        to_table=now.table if now.table != was.table else None,
        signers=now.signed if now.signed != was.signed else None,
        to_time=now.event.at if now.event.at != was.event.at else None,
        to_day=_stated_day(now.event) if _stated_day(now.event) != _stated_day(was.event) else None,
        tender=now.event.tender
        if isinstance(now.event, MarkerRepaid | RollingMoved) and now.kind != was.kind
        else None,
        chip_set=_chip_set(now.event) if _chip_set(now.event) != _chip_set(was.event) else None,
        sets=_sets_restored(was.event, now.event),
    )


def _chip_set(event: Event) -> str | None:
    return (
        (event.chip_set or CASH_CHIPS) if isinstance(event, SlipWritten | ChipsRequested) else None
    )


def _sets_restored(was: Event, now: Event) -> SetCounts | None:
    """A set that only the correction had named goes back to nothing."""
    if not (isinstance(was, TRAYS) and isinstance(now, TRAYS) and was.sets != now.sets):
        return None
    emptied = {name: SetCount(0, None, count.kind) for name, count in (was.sets or {}).items()}
    return emptied | dict(now.sets or {})


def _stated_day(event: Event) -> str | None:
    return event.issued if isinstance(event, BalanceBroughtForward) else event.day


def _sent_with(amendment: Amendment, now: EventsTakenBack, target: Event) -> Event:
    """An amendment with the envelope of the loss, in its target's day."""
    names = "position", "at", "recorded_at", "record", "source", "by"
    envelope = {name: getattr(now, name) for name in names}
    return replace(amendment, **envelope, day=target.day, table=target.table, events=1)
