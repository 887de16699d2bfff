"""Combines a file's date and time columns into the RFC 3339 times that the ledger reads."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple

from cli.readers.formats.cells import Cell, Fields, is_nothing, plain
from cli.readers.options import Setting
from cli.readers.phrases import column_for, no_column_for
from cli.readers.remarks import Answer, Caution, Fact, OpenQuestion, Remark, Settled
from cli.readers.values import dates
from cli.readers.values.conventions import Convention, possible_in_all
from cli.readers.values.swapped_dates import SwappedDates
from cli.readers.zones import zone_named
from ledger.errors import BadRecord
from ledger.messages import Joined, Message

_ZONE_IN_HEADER = re.compile(r"(UTC|GMT)(?![A-Z])( ?[-+][01]?[0-9](:?[0-5][0-9])?)?")
_YEAR_FIRST = re.compile(r"20\d\d-")
# A step back this long in the repeated hour is the clock's, not a row out of order.
_CLOCK_WENT_BACK = timedelta(minutes=10)
_OWN = ("at", "date", "day")
# The times and the day that a correction gives to another record, and a balance's date of issue.
RESTATED = ("to_time", "closer_time", "to_day", "issued")
_PASSES = {
    "in-order": "the second pass starts where a table's times step back",
    "first": "all such times are before the clocks went back",
    "second": "all such times are after the clocks went back",
}


class RowTime(NamedTuple):
    at: str | None
    has_clock: bool = False
    """Whether the row gave its time of day."""
    caution: Caution | None = None


class TimeColumns:
    """A file's columns of times and days. Call `see` on every row, `settle`, then `read`.

    `questions` then has those that only came up as the rows were read.
    """

    def __init__(self, setting: Setting, headers: Mapping[str, str]) -> None:
        self._options, self._calendar = setting.options, setting.calendar
        self._headers = {name: headers[name] for name in (*_OWN, *RESTATED) if name in headers}
        zone = str(setting.calendar.zone)
        is_american = zone.startswith(("America/", "US/"))
        is_american = is_american or (zone == "UTC" and setting.currency.code == "USD")
        orders = ("mdy", "dmy", "ymd") if is_american else dates.ORDERS
        self._conventions = {name: Convention("dates", orders) for name in self._headers}
        self._earlier, self._swapped = setting.earlier.dates, SwappedDates(setting)
        self._midnight: tuple[int, str, Cell] | None = None
        self.questions: list[OpenQuestion] = []
        self._orders: dict[str, str] = {}
        self._has_clock = False
        self._day_starts = setting.day_starts
        self._repeated: dict[object, tuple[datetime, int]] = {}
        given = setting.options.file_timezone
        if not given and (
            in_header := _ZONE_IN_HEADER.search(" ".join(self._headers.values()).upper())
        ):
            given = in_header[0]
        self._zone = zone_named(given) if given else setting.calendar.zone

    def see(self, line: int, cells: Fields) -> None:
        for name, convention in self._conventions.items():
            if name not in cells or self._tells_nothing(name, cells[name]):
                continue
            if readings := dates.readings(cells[name]):
                convention.see(line, cells[name], readings)
                self._swapped.see(line, self._headers[name], cells[name], readings)
                if name in ("at", "date") and not self._has_clock:
                    self._see_clock(line, name, cells, next(iter(readings.values())))

    def _tells_nothing(self, name: str, cell: Cell) -> bool:
        """Whether it is one more time with its year first. Parsing it twice would be slow."""
        is_settled = self._has_clock and self._headers[name] in self._swapped.sound
        return is_settled and isinstance(cell, str) and bool(_YEAR_FIRST.match(cell))

    def _see_clock(self, line: int, name: str, cells: Fields, written: dates.Written) -> None:
        self._has_clock = written.clock not in (None, time())
        is_timed_apart = name == "date" and "at" in cells
        if written.clock == time() and not (written.zone or is_timed_apart or self._midnight):
            self._midnight = line, name, cells[name]

    def settle(self, timed_by: tuple[str, ...] = ("at", "date")) -> Iterator[Remark]:
        """`timed_by` are the fields in which 00:00 would be read as a time of day."""
        agreed, given = (
            possible_in_all(dates.ORDERS, self._conventions.values()),
            self._options.dates,
        )
        for name, column in self._conventions.items():
            header = self._headers[name]
            self._orders[name] = given or (yield from column.choice(header, agreed, self._earlier))
        if not self._orders:
            return
        orders = {
            self._orders[name] for name, column in self._conventions.items() if column.matters
        }
        is_told = orders and (given or len(agreed) < 2 or self._earlier in agreed)
        if is_told or not orders:
            yield Fact("dates", " and ".join(sorted(orders)) or "unambiguous")
        if is_told and len(orders) == 1:
            yield Settled("dates", orders.pop())
        yield Fact("timezone", str(self._zone))
        yield Settled("file_timezone", str(self._zone))
        yield from self._swapped.settle()
        if self._midnight and not self._has_clock and self._day_starts != time():
            line, name, cell = self._midnight
            if name in timed_by and name not in self._options.columns:
                yield _all_midnight(line, name, self._headers[name], cell)

    def written(self, name: str, cell: Cell) -> dates.Written:
        if written := (readings := dates.readings(cell)).get(self._orders[name]):
            return self._swapped.mended(readings, written)
        if name == "at" and dates.clock(cell):
            raise BadRecord(
                "bad-time",
                "{cell:quoted} is a time with no date",
                "give one, name its column with {date_column}, or leave times out with {no_times}",
                field="at",
                cell=str(cell),
                date_column=column_for("date"),
                no_times=no_column_for("at"),
            )
        raise BadRecord(
            "bad-time",
            "{cell:quoted} in column {column:quoted} is not a date",
            "write it like 2026-03-08 21:30:00",
            field=name,
            cell=plain(cell),
            column=self._headers[name],
        )

    def read(self, line: int, cells: Fields) -> RowTime:
        given = [
            name for name in _OWN if name in self._headers and not is_nothing(cells.get(name, ""))
        ]
        if not given:
            return RowTime(None)
        apart = dates.clock(cells["at"]) if given[0] == "at" and given[1:] else None
        name = given[1 if apart else 0]
        day, clock, zone = self.written(name, cells[name])
        if apart:
            clock, zone = apart
            if name == "day" and clock < self._day_starts:
                day += timedelta(days=1)
        elif clock is None and name != "day" and self._has_clock and dates.is_serial(cells[name]):
            clock = time()
        elif name == "day" or clock is None:
            return self._start_of(line, datetime.combine(day, self._day_starts))
        moment = self.placed(line, datetime.combine(day, clock), zone, cells.get("table"))
        return RowTime(moment.isoformat(), True)

    def read_aside(self, line: int, cells: Fields) -> str | None:
        """The time of a refused row, which has no say in how later rows are read."""
        repeated = dict(self._repeated)
        try:
            return self.read(line, cells).at
        finally:
            self._repeated = repeated

    def restated(self, line: int, name: str, cell: Cell) -> str:
        written = self.written(name, cell)
        day, clock, zone = written
        if name in ("to_day", "issued"):
            return str(written)
        if clock is None and not dates.is_serial(cell):
            raise BadRecord(
                "bad-time",
                "<field {name}> {cell:quoted} has no time of day",
                "add it",
                field=name,
                name=name,
                cell=plain(cell),
            )
        return self.placed(line, datetime.combine(day, clock or time()), zone, name).isoformat()

    def _start_of(self, line: int, start: datetime) -> RowTime:
        # At midnight the row would fall in the gaming day before the one that it names.
        caution = Caution(
            line,
            "no-time",
            Message(
                "a date with no time of day is taken as the gaming day, at {clock}",
                clock=f"{self._day_starts:%H:%M}",
            ),
            field="at",
        )
        return RowTime(start.replace(tzinfo=self._calendar.zone).isoformat(), False, caution)

    def placed(self, line: int, local: datetime, zone: dates.Zone, table: object) -> datetime:
        """`table` names the run of rows in which times rise, for the repeated hour."""
        if isinstance(zone, tzinfo):
            return local.replace(tzinfo=zone)
        first, second = (local.replace(tzinfo=self._zone, fold=fold) for fold in (0, 1))
        if zone:
            for moment in (first, second):
                if moment.tzname() == zone:
                    return moment
            raise BadRecord(
                "bad-time",
                "{name:quoted} is not the time kept in {zone} on {day}",
                "write an offset such as -07:00, or name its zone with <option file_timezone>",
                field="at",
                name=zone,
                zone=str(self._zone),
                day=f"{local:%Y-%m-%d}",
                option="file_timezone",
            )
        if first.utcoffset() == second.utcoffset():
            return first
        offsets = Joined(" or ", [first.isoformat()[-6:], second.isoformat()[-6:]])
        if first.timestamp() > second.timestamp():
            raise BadRecord(
                "bad-time",
                "{at:time} did not exist in {zone}, as the clocks changed",
                "write an offset ({offsets}), or give <option file_timezone> if the file keeps "
                "another clock",
                field="at",
                at=local.isoformat(),
                zone=str(self._zone),
                offsets=offsets,
                option="file_timezone",
            )
        which = self._options.repeated_hour
        if which is None and not self.questions:
            text = Message(
                "{at:time} came twice in {zone}, as the clocks changed",
                at=local.isoformat(),
                zone=str(self._zone),
            )
            answers = tuple(
                Answer("repeated_hour", name, Message(meaning)) for name, meaning in _PASSES.items()
            )
            self.questions.append(OpenQuestion(line, "repeated-hour", text, answers))
        if which in (None, "in-order"):
            night = str(table), local.date()
            last, fold = self._repeated.get(night, (local, 0))
            if last - local >= _CLOCK_WENT_BACK:
                fold = 1
            self._repeated[night] = local, fold
            return second if fold else first
        return first if which == "first" else second


def _all_midnight(line: int, field: str, header: str, cell: Cell) -> OpenQuestion:
    text = Message(
        "every time in column {column:quoted} is 00:00, which is in the gaming day before",
        column=header,
    )
    answers = (
        Answer("column", f"day={header}", Message("these are gaming dates, with no time")),
        Answer("column", f"{field}={header}", Message("it all happened at midnight")),
    )
    return OpenQuestion(line, "midnight", text, answers, (str(cell),), header)
