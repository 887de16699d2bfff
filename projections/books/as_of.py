"""Reads the log and the index as they stood at one position."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from ledger import Ledger
from ledger.aggregates.office import Links
from ledger.aggregates.shoe_state import ShoeState
from ledger.days import Calendar, read_day
from ledger.errors import BadRecord, shown
from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected, subject
from ledger.store.reader import EventReader
from projections.books.index import NO_DAY, Index, keys_of
from projections.books.moved_openings import Moves
from projections.books.shoe_fold import bookmarked_summary
from projections.books.stakes import Stakes, stakes_in
from projections.play.summary import Summary, summarise
from projections.views.runner import advance, current_view
from projections.views.storage import TemporaryView, View, decode_row


class Period(NamedTuple):
    """Gaming days from `first` to `last`. With neither, it is all days and undated play too.

    A `first` that is "" also takes in undated play.
    """

    first: str | None = None
    last: str | None = None

    def holds(self, day: str | None) -> bool:
        if day is None:
            return self == Period() or (self.first == "" and bool(self.last))
        return (self.first or day) <= day <= (self.last or day)

    def bounds(self, prefix: str) -> tuple[str, str]:
        """The range of the index's keys under `prefix` that the period covers."""
        first = "0" if self.last and self.first is None else self.first or ""
        return prefix + first, streams.end_of(f"{prefix}{self.last}/" if self.last else prefix)


class AsOf:
    """The ledger at one position. Every report is worked out from one of these."""

    def __init__(
        self, ledger: Ledger, view: View, position: int, reader: EventReader | None = None
    ) -> None:
        self.ledger = ledger
        self.view = view
        self.position = position
        self._whole = reader or ledger.reader
        self.reader = self._whole.until(position)
        self.roles: Collection[str] | None = None
        """Those of the user who asks, for a report whose rows depend on them."""
        self.worked_out: dict[object, Any] = {}
        """What one report has worked out, for the next at this position."""

    def earlier(self, position: int) -> "AsOf":
        return AsOf(self.ledger, self.view, position, self._whole)

    @cached_property
    def today(self) -> str:
        """The gaming day of `now`."""
        return self.ledger.calendar.resolve(self.now)[1] if self.now else ""

    @cached_property
    def root(self) -> bytes:
        return self.reader.root(self.position)

    @cached_property
    def now(self) -> str:
        """When the last event was recorded. Reports use this, and never the clock."""
        return self.reader.at([max(self.position, 1)])[0].recorded_at if self.position else ""

    def filed(self, *periods: Period) -> list[Event]:
        """The periods' events outside play, and their cash bets, in order. See `filed_day`.

        An amount or bet that was moved into or out of them comes too, with all its amendments.
        """
        rows = (row for days in periods for row in self.view.scan(*days.bounds("filed/")).values())
        events = self.reader.at(sorted({at for at, _ in rows if at <= self.position}))
        fixes = [e for e in events if isinstance(e, RecordCorrected) and e.needs_its_stream]
        if not fixes:
            return events
        targets, found = {fix.target for fix in fixes}, {e.position: e for e in events}
        for event in self.reader.in_streams({fix.stream for fix in fixes}):
            if subject(event) in targets or not event.stream.startswith(streams.SHOES):
                found[event.position] = event
        return [found[position] for position in sorted(found)]

    def spills(self, period: Period) -> list[str]:
        """The other days under which the index lists events that were booked to this period."""
        return [key.rpartition("/")[2] for key in self.view.keys(*period.bounds("spill/"))]

    def dated_ahead(self, period: Period) -> list[Event]:
        """The events of the streams that hold a record dated ahead, which concerns this period."""
        keys = self.view.keys(*period.bounds("future/"))
        return self.reader.in_streams({key.split("/", 2)[2] for key in keys})

    def tables(self) -> list[str]:
        return [streams.parts(key)[1] for key in self.view.keys("table/", "table0")]

    def days(self, period: Period) -> set[str]:
        """The days of a period under which any event was recorded."""
        return {key.split("/")[1] for key in self.view.keys(*period.bounds("block/"))}

    def sources(self) -> list[str]:
        return [streams.parts(key)[1] for key in self.view.keys("source/", "source0")]

    def blocks(self, period: Period) -> list[int]:
        """The first position of each block that holds events of a period."""
        return [start for start, _ in self.view.scan(*period.bounds("block/")).values()]

    def shoes(self, period: Period, table: str | None = None) -> list[str]:
        """The streams of the shoes that may have been in play, even after this position."""
        if period == Period():
            prefixes = [
                streams.prefix(kind[:-1], table) if table else kind for kind in streams.SHOES
            ]
            bounds = [(f"shoe/{prefix}", streams.end_of(f"shoe/{prefix}")) for prefix in prefixes]
            return [key[5:] for first, end in bounds for key in self.view.keys(first, end)]
        keys = (
            key
            for days in self.sealed_under(period)
            for key in self.view.keys(*days.bounds("played/"))
        )
        names = sorted({key.split("/", 2)[2] for key in keys})
        return [name for name in names if table in (None, streams.table_of(name))]

    def histories(self, day: str | None) -> list[str]:
        """The streams of the imported shoes that have rounds on a day, or rounds with no day."""
        start = f"played/{day or NO_DAY}/"
        keys = self.view.keys(f"{start}history/", f"{start}history0")
        return [key.removeprefix(start) for key in keys]

    def summaries(self, names: list[str]) -> Iterator[tuple[str, Summary]]:
        """The summaries of these shoes, in the order in which they began."""
        rows = self.view.get([f"shoe/{name}" for name in names])
        former = self.moved.former_days()
        for key, (first, data) in sorted(rows.items(), key=lambda row: row[1][0]):
            if first <= self.position:
                stream, summary = key.removeprefix("shoe/"), decode_row(data, Summary)
                if summary.last > self.position:
                    summary = bookmarked_summary(self.reader, self.view, stream) or summary
                if summary.last > self.position or summary.days() & former:
                    events = self.reader.in_streams([stream])
                    summary = summarise(self._shoe_of(stream, events), events[-1].position)
                yield stream, summary

    def stakes(self, names: list[str]) -> Iterator[tuple[str, Stakes]]:
        """The stakes in these shoes, in no set order."""
        former = self.moved.former_days()
        for key, (first, data) in self.view.get([f"stakes/{name}" for name in names]).items():
            if first <= self.position:
                stream, stakes = key.removeprefix("stakes/"), decode_row(data, Stakes)
                if stakes.last > self.position or stakes.by_day.keys() & former:
                    stakes = stakes_in(self.shoe(stream), self.position)
                yield stream, stakes

    def shoe(self, stream: str) -> ShoeState:
        return self._shoe_of(stream, self.reader.in_streams([stream]))

    def _shoe_of(self, stream: str, events: list[Event]) -> ShoeState:
        return ShoeState(stream).replay(self.moved.redated(events))

    def streams_naming(self, start: str) -> Iterator[tuple[str, str, str]]:
        """From the index's keys of patrons that have this start: a patron's part, a day, a stream.

        The stream may name the patron only after this position.
        """
        for key in self.view.keys(start, f"{start}\U0010ffff"):
            _, patron, day, stream = key.split("/", 3)
            yield f"patron/{patron}/", day, stream

    def streams_listed(self, prefix: str) -> set[str]:
        """The streams of the events that the index lists under a prefix."""
        rows = self.view.scan(prefix, streams.end_of(prefix)).values()
        return {event.stream for event in self.reader.at(sorted(at for at, _ in rows))}

    def days_opened(self, table: str, before: str) -> list[str]:
        """The earlier days on which a table may have an opening, the latest first."""
        start = keys_of("opened", table)
        return [key.removeprefix(start) for key in reversed(self.view.keys(start, start + before))]

    def marker_numbers(self, series: str, least: int, most: int) -> set[int]:
        """The numbers in a range that markers of a series have used, void ones too."""
        start = keys_of("numbered", series)
        bounds = (start + streams.ordinal(max(n, 0)) for n in (least, min(most, 10**15 - 1)))
        first, last = bounds
        rows = self.view.scan(first, f"{last}0")
        return {int(key.split("/")[-2]) for key, (at, _) in rows.items() if at <= self.position}

    def corrected_streams(self) -> set[str]:
        return {
            key.removeprefix("corrected/") for key in self.view.keys("corrected/", "corrected0")
        }

    @cached_property
    def moved(self) -> Moves:
        return Moves("").replay(self.reader.under(streams.MOVED))

    def sealed_under(self, period: Period) -> list[Period]:
        """A period, and each day outside it under which one of its openings was first recorded."""
        former = sorted(self.moved.former_days(period.holds))
        return [period, *(Period(day, day) for day in former if not period.holds(day))]

    @cached_property
    def links(self) -> Links:
        return Links(self.reader.under(streams.LINKS))

    def money(self, minor: int) -> str:
        """An amount as it is written in a sentence."""
        return f"{self.ledger.currency.decimal(minor):,}"


def position_at(ledger: Ledger, when: int | str | None) -> int:
    """The position of the last whole record at a position, a time, or the end of a gaming day."""
    size, text = ledger.position, "" if when is None else str(when).strip()
    if when is None:
        return size
    if not re.fullmatch("-?[0-9]{1,30}", text):
        return ledger.reader.recorded_by(_instant(ledger.calendar, text), size)
    if not 0 <= (position := int(text)) <= size:
        raise BadRecord(
            "bad-option", f"there is no position {position}; the ledger holds {size} events"
        )
    while 0 < position < size and not ledger.reader.at([position + 1])[0].starts_record:
        position -= 1
    return position


def _instant(calendar: Calendar, text: str) -> str:
    text = calendar.day_named(text)
    try:
        return calendar.resolve(text)[0] if text[10:] else calendar.end_of(read_day(text))
    except BadRecord as refusal:
        fault = (
            f"`as_of` cannot be {shown(text)}; give a position, a day such as 2026-03-08, or a "
            "time such as 2026-03-08T21:30"
        )
        is_ambiguous = refusal.cause == "ambiguous"
        raise BadRecord("bad-option", refusal.message if is_ambiguous else fault) from None


@contextmanager
def ledger_as_of(ledger: Ledger, when: int | str | None = None) -> Iterator[AsOf]:
    """The ledger at `position_at`; by default, as it is now."""
    position = position_at(ledger, when)
    with current_view(Index, ledger.reader, ledger.database, position) as view:
        yield AsOf(ledger, view, position)


@contextmanager
def imagined(present: AsOf, reader: EventReader, position: int) -> Iterator[AsOf]:
    """The ledger with events that are not stored. `reader` has them, up to `position`.

    They must follow the last event of `present`'s view.
    """
    view = TemporaryView(Index.name, present.view)
    with closing(view.db):
        advance(Index, reader, view, position)
        yield AsOf(present.ledger, view, position, reader)
