"""Read-only access to the log, as decoded events. Projections read through nothing else."""

import re
from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ledger.aggregates.batches import Batch, batches_in
from ledger.aggregates.office import Links
from ledger.aggregates.taken_back import TakenBack
from ledger.errors import Damaged
from ledger.events import Event, decode, encode, streams
from ledger.events.base import record_key, successor_key
from ledger.events.streams import SHOES
from ledger.events.taking_back import standing
from ledger.runtime.batches import FEW_EVENTS, batches
from ledger.signing.merkle import leaf_hashes
from ledger.store.batch import RecordIds
from ledger.store.extended import ExtendedLog
from ledger.store.log import PAGE, Log, LogRow


class EventReader:
    """Finds events by position, by stream or by record. They come in order of position.

    Streams and records are given as they stand, without what was taken back. Positions give every
    event.
    """

    def __init__(self, log: Log, *, as_stored: bool = False) -> None:
        self._log, self._as_stored = log, as_stored

    def as_stored(self) -> "EventReader":
        """A reader whose streams keep the events that were taken back."""
        return EventReader(self._log, as_stored=True)

    def links(self) -> Links:
        return Links(self.under(streams.LINKS))

    def ctr_batches(self) -> list[Batch]:
        """In the order in which they were written."""
        return batches_in(self.under(streams.BATCHES))

    def taken_back(self) -> TakenBack:
        return TakenBack(streams.TAKEN_BACK).replay(self.in_streams([streams.TAKEN_BACK]))

    def until(self, position: int) -> "EventReader":
        """A reader that sees no event after `position`."""
        return EventReader(self._log.until(position), as_stored=self._as_stored)

    def followed_by(self, events: Sequence[Event]) -> "EventReader":
        """A reader that also sees these events, which are not stored and follow its own."""
        ids = self.record_ids(event for event in events if event.starts_record)
        return EventReader(ExtendedLog(self._log, events, ids))

    def pages(self, after: int, last: int, *, play: bool = True) -> Iterator[list[Event]]:
        """The events after one position and up to another, with or without those of shoes."""
        if not play:
            return map(_decoded, self._log.pages_outside_play(after, last))
        lines = chain.from_iterable(self._log.pages(after, last))
        return batches(map(decode, lines), FEW_EVENTS)

    def at(self, positions: Sequence[int]) -> list[Event]:
        return _decoded(self._log.select_positions(positions))

    def in_streams(self, names: Iterable[str]) -> list[Event]:
        return self._of_streams(self._log.select_streams(sorted(names)))

    def under(self, prefix: str) -> list[Event]:
        """The events of every stream whose name starts with `prefix`."""
        return self.in_stream_range(prefix, streams.end_of(prefix))

    def first_under(self, prefix: str) -> Event | None:
        events = self.at([self._log.first_position(prefix, streams.end_of(prefix))])
        return events[0] if events else None

    def in_stream_range(self, first: str, end: str) -> list[Event]:
        """The events of the streams named from `first` up to, but not including, `end`."""
        return self._of_streams(self._log.select_range(first, end))

    def _of_streams(self, rows: list[LogRow]) -> list[Event]:
        return _decoded(rows) if self._as_stored else standing(_decoded(rows))

    def stream_names(self, first: str, end: str) -> list[str]:
        return self._log.stream_names(first, end)

    def streams_between(self, after: int, last: int, starts: Sequence[str]) -> set[str]:
        """The streams with one of these starts that have an event in a range of positions."""
        return self._log.streams_between(after, last, starts)

    def last_stream(self, first: str, end: str) -> str | None:
        return self._log.last_stream(first, end)

    def has_table(self, table: str) -> bool:
        """Whether a table of this name has ever been opened, staffed or played at."""
        starts = (streams.prefix(kind, table) for kind in ("table", "shoe", "history"))
        return any(self.has_stream(start) for start in starts)

    def has_stream(self, start: str) -> bool:
        """Whether any stream whose name has this start has an event that stands."""
        end = streams.end_of(start)
        while name := self.last_stream(start, end):
            if self.in_streams([name]):
                return True
            end = name
        return False

    def first_events(self, keys: Sequence[bytes]) -> dict[bytes, Event]:
        """The first event of each of these records that the log holds, by `record_key`."""
        positions = self._log.positions(keys)
        if positions and (taken_back := self.taken_back()).causes:
            gone = {key: at for key, at in positions.items() if at in taken_back}
            positions |= {key: holders[-1] for key, holders in self._holders(gone).items()}
            positions = {key: at for key, at in positions.items() if at not in taken_back}
        if not positions:
            return {}
        events = {event.position: event for event in self.at(list(positions.values()))}
        if missing := set(positions.values()) - events.keys():
            raise Damaged(f"{self._log.db.name}: event {min(missing)} is missing")
        return {key: events[position] for key, position in positions.items()}

    def every_first_event(self, keys: Sequence[bytes]) -> list[Event]:
        """Like `first_events`, with the records that had these ids before they were taken back."""
        holders = self._holders(self._log.positions(keys)).values()
        return self.at(sorted(chain.from_iterable(holders)))

    def firsts_of(self, events: Iterable[Event]) -> dict[int, Event]:
        """For the position of each event, the first event of its record."""
        keys = {event.position: record_key(event.source, event.record) for event in events}
        holders = self._holders(self._log.positions(list(set(keys.values()))))
        starts = {at: holders[key][bisect(holders[key], at) - 1] for at, key in keys.items()}
        firsts = {event.position: event for event in self.at(sorted(set(starts.values())))}
        return {at: firsts[start] for at, start in starts.items()}

    def _holders(self, firsts: dict[bytes, int]) -> dict[bytes, list[int]]:
        """The positions of all the records that have had each id, given that of the first."""
        holders, lasts = {key: [position] for key, position in firsts.items()}, firsts
        while lasts:
            keys = {successor_key(position): key for key, position in lasts.items()}
            lasts = {keys[found]: at for found, at in self._log.positions(list(keys)).items()}
            for key, position in lasts.items():
                holders[key].append(position)
        return holders

    def record_ids(self, firsts: Iterable[Event]) -> RecordIds:
        """The rows that the index of ids needs for new records, whose ids others may have had."""
        waiting = [(record_key(first.source, first.record), first.position) for first in firsts]
        ids: dict[bytes, int] = {}
        while waiting:
            taken, wanted, waiting = self._log.positions([k for k, _ in waiting]), waiting, []
            for key, position in wanted:
                if (holder := taken.get(key) or ids.setdefault(key, position)) != position:
                    waiting.append((successor_key(holder), position))
        return RecordIds.of(ids)

    def naming_patron(self, patron: str, after: int, last: int) -> Iterator[Event]:
        """The events in a range with this `patron`. It searches the whole range."""
        return self._containing(b'"patron":' + encode(patron), after, last)

    def sent_by(self, sender: str, after: int, last: int) -> Iterator[Event]:
        """The events in a range with this `sender`. It searches the whole range."""
        return self._containing(b'"sender":' + encode(sender), after, last)

    def _containing(self, text: bytes, after: int, last: int) -> Iterator[Event]:
        return (decode(row.line) for row in self._log.select_containing(text, after, last))

    def recorded_by(self, at: str, last: int) -> int:
        """How many of the events up to `last` had been recorded by an instant."""
        # The writer never lets the time of recording go back.
        return bisect(range(1, last + 1), at, key=lambda n: self.at([n])[0].recorded_at)

    def positions_in(self, names: Iterable[str], patrons: Iterable[str] | None = None) -> list[int]:
        """Those of the events in these streams, which are not decoded.

        With `patrons`, only of the events that name one of them or amend another event.
        """
        rows = self._log.select_streams(sorted(names))
        if patrons is not None:
            texts = [
                b'"target":',
                b'"versions":',
                *(b'"patron":' + encode(patron) for patron in patrons),
            ]
            is_wanted = re.compile(b"|".join(map(re.escape, texts))).search
            return [row.position for row in rows if is_wanted(row.line)]
        return [row.position for row in rows]

    def leaf_hashes(self, positions: Sequence[int]) -> list[bytes]:
        """The Merkle leaf hash of each of these events."""
        return leaf_hashes(row.line for row in self._log.select_positions(positions))

    def root(self, size: int) -> bytes:
        """The Merkle root of the first `size` events."""
        return self._log.range_hash(0, size)


class NotingReader(EventReader):
    """Notes the events outside play as it gives pages, so a later pass for them need not search."""

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._after = self._last = 0
        self._noted = array("Q")

    def pages(self, after: int, last: int, *, play: bool = True) -> Iterator[list[Event]]:
        if play:
            if after != self._last:
                self._after, self._last, self._noted = after, after, array("Q")
            for events in super().pages(after, last):
                self._noted.extend([e.position for e in events if not e.stream.startswith(SHOES)])
                self._last = events[-1].position
                yield events
        elif self._after <= after and last <= self._last:
            wanted = self._noted[bisect(self._noted, after) : bisect(self._noted, last)]
            yield from map(self.at, batches(wanted, PAGE))
        else:
            yield from super().pages(after, last, play=False)


def _decoded(rows: list[LogRow]) -> list[Event]:
    return [decode(row.line) for row in rows]
