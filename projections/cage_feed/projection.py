"""The projection that builds the cage feed. Its rows are:

event/SEQUENCE   a CloudEvent, as it is served
totals/DAY       the day's control totals so far, in minor units
last             the last sequence given out
"""

from collections import defaultdict
from functools import cached_property
from typing import Any, cast

from msgspec import convert, json

from ledger.events import Event, cash, office
from ledger.events.amendments import Amendment, RecordCorrected
from ledger.events.base import Ref
from ledger.events.programs import ProgramSettled
from ledger.events.taking_back import EventsTakenBack
from ledger.values.money import Currency
from projections.cage_feed.losses import news_of_losses
from projections.cage_feed.schema import ALWAYS_TOTALLED, SHAPES, CloudEvent, type_name
from projections.descriptions.restatements import Restatement, restatements
from projections.descriptions.sentences import data, record_type
from projections.views.runner import Projection
from projections.views.storage import decode_row

# For each record type: the count, the amount and the change.
Totals = dict[str, list[int]]


def padded(sequence: int) -> str:
    return f"{sequence:020}"


class Feed(Projection):
    name = "cage-v2.1"
    reads_play = False

    def apply(self, events: list[Event]) -> None:
        carried = [e for e in events if type(e) is EventsTakenBack or record_type(e) in SHAPES]
        if not carried:
            return
        leaves = self.reader.leaf_hashes([event.position for event in carried])
        sequence, restated = self.last(), restatements(self.reader, carried)
        instead = news_of_losses(self.reader, carried)
        days: dict[str | None, Totals] = {}
        last_of_day: dict[str | None, int] = {}
        each = (
            (news, leaf)
            for event, leaf in zip(carried, leaves, strict=True)
            for news in instead.get(event.position, [(event, restated.get(event.position))])
        )
        for (event, restatement), leaf in each:
            if (kind := record_type(event)) not in SHAPES:
                continue
            totals = days.get(event.day) or days.setdefault(event.day, self._totals(event.day))
            if payload := self._payload(event, kind, totals, restatement):
                sequence, last_of_day[event.day] = sequence + 1, event.position
                published = CloudEvent(
                    "1.0",
                    f"{sequence}-{leaf[16:].hex()}",
                    self._created.origin,
                    type_name(kind),
                    event.recorded_at,
                    padded(sequence),
                    "application/json",
                    convert(payload, SHAPES[kind]),
                )
                self.changes[f"event/{padded(sequence)}"] = event.position, json.encode(published)
        for day, position in last_of_day.items():
            self.changes[f"totals/{day}"] = position, json.encode(days[day])
        if last_of_day:
            self.changes["last"] = max(last_of_day.values()), json.encode(sequence)

    def last(self) -> int:
        row = self.row("last")
        return decode_row(row[1], int) if row else 0

    @cached_property
    def _created(self) -> office.LedgerCreated:
        return cast(office.LedgerCreated, self.reader.at([1])[0])

    @cached_property
    def _currency(self) -> Currency:
        return Currency(self._created.currency, self._created.places)

    def _totals(self, day: str | None) -> Totals:
        row = self.row(f"totals/{day}")
        totals: Totals = defaultdict(lambda: [0, 0, 0])
        totals |= (
            decode_row(row[1], Totals) if row else {kind: [0, 0, 0] for kind in ALWAYS_TOTALLED}
        )
        return totals

    def _payload(
        self, event: Event, kind: str, totals: Totals, restated: Restatement | None
    ) -> dict[str, Any] | None:
        """Add an event to its day's totals, and return its `data`. None leaves it out."""
        text, fields = self._currency.text, data(event, self._currency)
        amount = event.amount if isinstance(event, cash.Sum | RecordCorrected) else None
        if restated:
            target, change = restated.target, _change(restated)
            if target is None or record_type(target) not in SHAPES:
                return None
            fields |= {"of_type": record_type(target), "change": text(change)}
            totals[fields["of_type"]][2] += change
        elif isinstance(event, cash.MarkerTransferred):
            amount, fields["amount"] = event.balance, fields["balance"]
        elif isinstance(event, cash.BoxCounted):
            fields = {name: value for name, value in fields.items() if value or name == "amount"}
        elif isinstance(event, ProgramSettled) and event.by_the_books:
            del fields["amount"]
        elif isinstance(event, office.DayClosed):
            fields["control_totals"] = {
                name: {"count": count, "amount": text(total), "change": text(change)}
                for name, (count, total, change) in totals.items()
            }
        totals[kind][0] += 1
        totals[kind][1] += amount or 0
        if isinstance(event, Amendment):
            fields["of"] = _reference(event.of, event)
        if isinstance(event, cash.SlipWritten | cash.RequestReplied) and event.request:
            fields["request"] = _reference(event.request, event)
        return fields | {
            "record": event.record,
            "day": event.day,
            "at": event.at,
            "position": event.position,
            "source": event.source,
            "by": event.by,
            "table": event.table or None,
        }


def _reference(ref: Ref, event: Event) -> str | dict[str, str]:
    """The record that an event names: its id alone, unless another system sent it."""
    if ref.source == event.source:
        return ref.id
    return {"source": ref.source, "id": ref.id}


def _change(restated: Restatement) -> int:
    """What a void or correction adds to the amount of its target."""
    if isinstance(restated.target, cash.MarkerTransferred):
        return -(restated.target.balance or 0)
    return (restated.after or 0) - (restated.before or 0)
