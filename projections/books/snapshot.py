"""The log, the index and the postings as they stood at one position."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, cast

from ledger.aggregates.act import waiting_in
from ledger.aggregates.amounts import Amount, amounts_in
from ledger.aggregates.office import Links
from ledger.aggregates.settings import (
    Closings,
    Exports,
    FreeItems,
    RebateCaps,
    Register,
    Tolerances,
)
from ledger.aggregates.shoe_state import ShoeState
from ledger.aggregates.taken_back import TakenBack
from ledger.events import Event, streams, taking_back
from ledger.events.access import ActProposed
from ledger.events.office import DayClosed, LedgerCreated
from ledger.store.reader import EventReader
from ledger.values.days import Calendar
from ledger.values.money import Currency
from projections.books.entries import COPIES_BY_DAY
from projections.books.index import NO_DAY, keys_of
from projections.books.moved_openings import Moves
from projections.books.period import Period
from projections.books.postings import COUNT, Posting, PostingReader, standing
from projections.books.shoe_fold import bookmarked_summary
from projections.books.stakes import Stakes, stakes_in
from projections.play.summary import Summary, summarise
from projections.views.storage import View, decode_row


class Sources(NamedTuple):
    """All that is known. Each may have gone beyond the position that is asked about."""

    reader: EventReader
    view: View
    """The index."""
    postings: PostingReader


def has_chip_sets(reader: EventReader) -> bool:
    """Whether a chip set was ever defined, or a programme opened. If not, nothing of them shows."""
    return bool(reader.in_streams([streams.CHIP_SETS])) or reader.has_stream(streams.PROGRAMS)


class Snapshot:
    def __init__(self, known: Sources, position: int) -> None:
        self.known, self.position, self.view = known, position, known.view
        self.reader, self.postings = known.reader.until(position), known.postings.until(position)
        self.worked_out: dict[object, Any] = {}
        """What one report or check has worked out, for the next at this position."""
        self._real_time = ""

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self._created.timezone, self._created.day_starts)

    @cached_property
    def currency(self) -> Currency:
        return Currency(self._created.currency, self._created.places)

    @cached_property
    def _created(self) -> LedgerCreated:
        return cast(LedgerCreated, self.known.reader.at([1])[0])

    @cached_property
    def today(self) -> str:
        """The gaming day of `now`."""
        return self.calendar.resolve(self.now)[1] if self.now else ""

    @cached_property
    def root(self) -> bytes:
        return self.reader.root(self.position)

    @cached_property
    def now(self) -> str:
        """When the last event was recorded."""
        return self.reader.at([max(self.position, 1)])[0].recorded_at if self.position else ""

    @cached_property
    def clock(self) -> str:
        """The instant by which deadlines go. It is `now`, but in an answer about the present."""
        return max(self._real_time, self.now)

    @property
    def clock_day(self) -> str:
        return self.calendar.resolve(self.clock)[1] if self.clock else ""

    @cached_property
    def settings(self) -> list[Event]:
        """The events of the register, the tolerances, the free items, the caps and the closings."""
        return self.reader.under(streams.SETTINGS)

    @cached_property
    def proposals(self) -> list[ActProposed]:
        """Those that wait for a second person."""
        return waiting_in(self.reader.under(streams.PROPOSALS))

    @cached_property
    def register(self) -> Register:
        return Register(self.settings)

    @cached_property
    def tolerances(self) -> Tolerances:
        return Tolerances(self.settings)

    @cached_property
    def free_items(self) -> FreeItems:
        return FreeItems(self.settings)

    @cached_property
    def rebate_caps(self) -> RebateCaps:
        return RebateCaps(self.settings)

    @cached_property
    def has_chip_sets(self) -> bool:
        return has_chip_sets(self.reader)

    @cached_property
    def closings(self) -> Closings:
        return Closings(self.settings)

    @cached_property
    def exports(self) -> Exports:
        return Exports(self.reader.in_streams([streams.EXPORTS]))

    @cached_property
    def cage_seen_from(self) -> str | None:
        """The day of the cage's first copy. None if it has sent none."""
        serial: str | None = COPIES_BY_DAY
        while serial := self.postings.serial_after(COPIES_BY_DAY, serial or ""):
            if self._any_stands("serial <> '' AND serial = ?", serial):
                return serial.removeprefix(COPIES_BY_DAY)
        return None

    @cached_property
    def last_counted_day(self) -> str:
        """The last day on which any box has a count, or ""."""
        day, where = "9", f"day < ? AND kind = '{COUNT}'"
        while rows := self.postings.query("day", where, day, then="ORDER BY day DESC LIMIT 1"):
            [day] = max(rows)
            if self._any_stands(f"day = ? AND kind = '{COUNT}'", day):
                return str(day)
        return ""

    def _any_stands(self, where: str, value: str) -> bool:
        rows = self.postings.query("sign", f"{where} AND NOT is_void", value)
        return sum(sign for (sign,) in rows) > 0

    def events_at(self, positions: set[int]) -> dict[int, Event]:
        return {event.position: event for event in self.reader.at(sorted(positions))}

    def place_of(self, event: Event) -> tuple[str | None, str]:
        """The day and the table at which a record now counts, which may not be those it has."""
        own = (p for p in standing(self.postings.of_subjects([event.position])) if not p.part)
        posting = next(own, None)
        return (posting.day or None, posting.table) if posting else (event.day, event.table)

    def events_of_days(self, days: Iterable[str]) -> list[Event]:
        """The subjects of all the postings that ever counted, or were timed, on some days."""
        where = "(day = ? OR (own_day = ? AND own_day <> day))"
        subjects = (self.postings.query("subject", where, day, day) for day in days)
        return self.reader.at(sorted({subject for rows in subjects for (subject,) in rows}))

    def serial_beside(self, serial: str, step: int) -> str | None:
        """The slip's or marker's number that is used before (-1) or after (1) one of its series."""
        nearest = self.postings.nearest(serial, step, self.taken_back)
        return nearest[0] if nearest else None

    def amounts(self, postings: list[Posting]) -> dict[int, Amount]:
        """The amounts that these postings book, with their events, by subject."""
        events = self.reader.at(sorted({at for posting in postings for at in posting.positions}))
        return {amount.event.position: amount for amount in amounts_in(events)}

    def signings(self, period: Period) -> dict[str, list[DayClosed]]:
        """Each day's sign-offs, in order."""
        first, last = map(streams.sign_offs, period.ends)
        by_day: dict[str, list[DayClosed]] = {}
        for signing in cast(list[DayClosed], self.reader.in_stream_range(first, last + "0")):
            by_day.setdefault(signing.for_day, []).append(signing)
        return by_day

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

    def rolling_shoes(self, period: Period) -> list[str]:
        """Those of `shoes` that may have a bet in rolling chips."""
        bounds = (days.bounds("rolling/") for days in self.sealed_under(period))
        return sorted({key.split("/", 2)[2] for ends in bounds for key in self.view.keys(*ends)})

    def shoes_on(self, day: str) -> list[str]:
        """Like `shoes`, for one day. The day "" stands for play that has no date."""
        return self.shoes(Period(day or NO_DAY, day or NO_DAY))

    def days_played(self, period: Period) -> set[str]:
        """The days of a period under which the index lists a shoe."""
        days = (key.split("/")[1] for key in self.view.keys(*period.bounds("played/")))
        return {"" if day == NO_DAY else day for day in days}

    def histories(self, day: str | None) -> list[str]:
        """The streams of the imported shoes that have rounds on a day, or rounds with no day."""
        start = f"played/{day or NO_DAY}/"
        keys = self.view.keys(f"{start}history/", f"{start}history0")
        return [key.removeprefix(start) for key in keys]

    def summaries(self, names: list[str]) -> Iterator[tuple[str, Summary]]:
        """The summaries of these shoes, in the order in which they began."""
        rows = self.view.get([f"shoe/{name}" for name in names])
        former = self.moved.former_days()
        began = {key: first for key, (first, _) in rows.items()}
        lost = [f"again/{key[5:]}" for key, first in began.items() if first in self.taken_back]
        began |= {f"shoe/{key[6:]}": at for key, (at, _) in self.view.get(lost).items()}
        for key, (first, data) in sorted(rows.items(), key=lambda row: began[row[0]]):
            if first <= self.position:
                stream, summary = key.removeprefix("shoe/"), decode_row(data, Summary)
                if summary.last > self.position:
                    summary = bookmarked_summary(self.reader, self.view, stream) or summary
                if summary.last > self.position or summary.days() & former:
                    events = self.reader.as_stored().in_streams([stream])
                    summary = summarise(
                        self._shoe_of(stream, taking_back.standing(events)), events[-1].position
                    )
                if summary.parts or summary.findings or not self._is_taken_back(stream, first):
                    yield stream, summary

    def _is_taken_back(self, stream: str, began: int) -> bool:
        return began in self.taken_back and not self.reader.in_streams([stream])

    @cached_property
    def taken_back(self) -> TakenBack:
        return self.reader.taken_back()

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

    def shoes_of(self, patrons: Iterable[str], period: Period) -> list[str]:
        """The streams of the shoes in which these ids may have bet in a period."""
        periods, corrected = self.sealed_under(period), self.corrected_streams()
        return sorted(
            {
                stream
                for patron in patrons
                for _, day, stream in self.streams_naming(keys_of("patron", patron))
                if stream.startswith(streams.SHOES)
                if stream in corrected
                or any(p.holds(None if day == NO_DAY else day) for p in periods)
            }
        )

    def corrected_streams(self) -> set[str]:
        return {
            key.removeprefix("corrected/") for key in self.view.keys("corrected/", "corrected0")
        }

    @cached_property
    def moved(self) -> Moves:
        return Moves("").replay(self.reader.under(streams.MOVED))

    @cached_property
    def ever_moved(self) -> Moves:
        """Like `moved`, with the openings that were taken back since."""
        return Moves("").replay(self.reader.as_stored().under(streams.MOVED))

    def sealed_under(self, period: Period) -> list[Period]:
        """A period, and each day outside it under which one of its openings was first recorded."""
        former = sorted(self.moved.former_days(period.holds))
        return [period, *(Period(day, day) for day in former if not period.holds(day))]

    @cached_property
    def links(self) -> Links:
        return self.reader.links()

    def money(self, minor: int) -> str:
        """An amount as it is written in a sentence."""
        return f"{self.currency.decimal(minor):,}"
