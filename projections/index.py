"""The projection that every report stands on.

    filed/DAY/POSITION   an event outside play (or a cash bet) that is filed under a day
    played/DAY/STREAM    a shoe that was in play on a day
    block/DAY/NUMBER     a block of positions that holds events of a day
    shoe/STREAM          a shoe's summary
    owed/STREAM          an opening's changes in marked commission, by day and account

The first three kinds never change, and the last two name the last event in them. So the same
rows answer for any earlier position, by folding again only the streams that have moved since.
"""

from collections.abc import Iterable

from msgspec import Struct, json

from ledger import streams
from ledger.aggregates.history import MOST_ROUNDS
from ledger.aggregates.shoe_state import ShoeState
from ledger.application import Pit, restored
from ledger.events import Event, cash, play
from projections.runner import Fold
from projections.shoes import summarise
from projections.views import Changes, Views

BLOCK = 1024
NO_DAY = "-"
_MOST_SHOES = 1500


class Owed(Struct, array_like=True):
    last: int
    changes: dict[str, dict[str, int]]

    def add(self, events: Iterable[Event]) -> "Owed":
        for event in events:
            if isinstance(event, cash.CommissionOwed):
                accounts = self.changes.setdefault(event.day or NO_DAY, {})
                accounts[event.account] = accounts.get(event.account, 0) + event.change
                self.last = event.position
        return self


class Index(Fold):
    name = "books.1"

    def __init__(self, pit: Pit, views: Views) -> None:
        super().__init__(pit, views)
        self._shoes: dict[str, ShoeState] = {}
        self._moved: dict[str, int] = {}

    def apply(self, events: list[Event]) -> None:
        by_stream: dict[str, list[Event]] = {}
        for event in events:
            by_stream.setdefault(event.stream, []).append(event)
        for stream, own in by_stream.items():
            if stream.startswith(streams.SHOES):
                self._play(stream, own)
            else:
                self._books(stream, own)
        blocks = {(event.day, event.position // BLOCK) for event in events}
        for day, block in blocks:
            self.changes[f"block/{day or NO_DAY}/{streams.ordinal(block)}"] = block * BLOCK, b""
        if len(self._shoes) > _MOST_SHOES:
            self._summarise(list(self._moved))
            self._shoes.clear()

    def finish(self) -> Changes:
        self._summarise(list(self._moved))
        return super().finish()

    def _play(self, stream: str, events: list[Event]) -> None:
        shoe = self._shoes.get(stream)
        if shoe is None:
            shoe = self._shoes[stream] = ShoeState(stream)
            if events[0].version > 1:
                restored(shoe, Pit(self.pit.log.until(events[0].position - 1)).in_streams([stream]))
        restored(shoe, events)
        self._moved[stream] = events[-1].position
        for day, clock_day in {(event.day, event.clock_day) for event in events}:
            for name in (day, clock_day or day):
                self.changes[f"played/{name or NO_DAY}/{stream}"] = shoe.first.position, b""
        for event in events:
            if type(event) is play.BetPlaced:
                if event.tender == "cash":
                    self._file(event.own_day, event)
            elif type(event) is play.BetCancelled and event.cash_day:
                self._file(event.cash_day, event)
        if shoe.ended or len(shoe.rounds) >= MOST_ROUNDS:
            self._summarise([stream])
            del self._shoes[stream]

    def _books(self, stream: str, events: list[Event]) -> None:
        owing = [event for event in events if isinstance(event, cash.CommissionOwed)]
        if owing:
            first, data = self.row(f"owed/{stream}") or (owing[0].position, b"[0,{}]")
            owed = json.decode(data, type=Owed).add(owing)
            self.changes[f"owed/{stream}"] = first, json.encode(owed)
        for event in events:
            if not isinstance(event, cash.CommissionOwed | cash.ShoeChanged):
                self._file(cash.filed_day(event), event)

    def _file(self, day: str | None, event: Event) -> None:
        key = f"filed/{day or NO_DAY}/{streams.ordinal(event.position)}"
        self.changes[key] = event.position, b""

    def _summarise(self, names: list[str]) -> None:
        for stream in names:
            shoe = self._shoes[stream]
            summary = summarise(shoe, self._moved.pop(stream))
            self.changes[f"shoe/{stream}"] = shoe.first.position, json.encode(summary)
