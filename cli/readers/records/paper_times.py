"""Works out when each record of paperwork happened, from a date that is usually a gaming date."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from cli.readers.formats.cells import Cell, Fields, key, plain
from cli.readers.options import Setting
from cli.readers.phrases import column_for
from cli.readers.remarks import Answer, Caution, OpenQuestion, Remark
from cli.readers.spellings import meanings
from cli.readers.values import dates
from cli.readers.values.time_columns import TimeColumns
from ledger.errors import BadRecord
from ledger.messages import Message

_DAY, _SHIFT = timedelta(days=1), timedelta(hours=8)
_PARTS = ("opener", "closer", "repaid", "transferred")


class When(NamedTuple):
    """A record's time as its row gives it."""

    day: date
    is_gaming_day: bool
    clock: time | None
    zone: dates.Zone

    def local(self, day_starts: time) -> datetime:
        """A gaming date with a time before the day's start is on the next calendar date."""
        moment = datetime.combine(self.day, day_starts if self.clock is None else self.clock)
        return moment + _DAY if self.is_gaming_day and moment.time() < day_starts else moment


class PaperTimes:
    """Call `see` on every row, and `settle`, before `when`."""

    def __init__(self, setting: Setting, headers: Mapping[str, str]) -> None:
        self._starts = setting.day_starts
        self._parts = [
            "",
            *(part for part in _PARTS if {f"{part}_at", f"{part}_date"} & {*headers}),
        ]
        self._has_dates = not headers.keys().isdisjoint({"day", "date"})
        is_open = "day" not in headers and "date" not in setting.options.columns
        self._plain_dates = headers.get("date") if is_open else None
        # The times of repayments and closers follow the convention of the rows' own.
        time_headers = {name: headers.get(name, name) for name in ("at", "date", "day")}
        self._columns = TimeColumns(setting, time_headers)
        self.placed, self.questions = self._columns.placed, self._columns.questions

    def see(self, line: int, cells: Fields) -> None:
        for part in self._parts:
            self._columns.see(line, _of_part(cells, part))

    def settle(self) -> Iterator[Remark]:
        return self._columns.settle(timed_by=("at",))

    def when(self, cells: Fields, part: str) -> When:
        timing = _of_part(cells, part)
        clock = _clock(timing["at"]) if "at" in timing else None
        name = "at" if "at" in timing and not clock else "date" if "date" in timing else "day"
        if name not in timing:
            raise BadRecord(
                "missing-field",
                "the row has no date",
                "fill it in" if self._has_dates else "fill it in, or give {column}",
                field="day",
                column=column_for("day"),
            )
        if name == "at" and not dates.readings(timing["at"]):
            raise BadRecord(
                "bad-time",
                "{cell:quoted} is not a time",
                "write it like 21:30",
                field="at",
                cell=plain(timing["at"]),
            )
        day, written, zone = self._columns.written(name, timing[name])
        # Spreadsheets write a date alone as midnight.
        written = None if name == "day" or (name == "date" and written == time()) else written
        moment, zone = clock or (written, zone)
        return When(day, name == "day" or moment is None, moment, zone)

    def gaming_day(self, cells: Fields) -> date | None:
        """The gaming day that a row states."""
        return self._columns.written("day", cells["day"]).day if "day" in cells else None

    def untimed(self, when: When, type: str, shift: str | None) -> datetime:
        """An inventory with no times spans its shift of eight hours, or else its day."""
        start, span = when.local(self._starts), _DAY
        if shift and type in ("open_table", "close_table"):
            if not (rank := meanings("shifts").get(key(shift).removesuffix("shift"))):
                raise BadRecord(
                    "missing-field",
                    "the hours of shift {shift:quoted} are not known",
                    "add a column of times",
                    field="shift",
                    shift=shift,
                )
            start, span = start + _SHIFT * (int(rank) - 1), _SHIFT
        # A marker is settled after its issue, and while its table is open.
        is_last = type in (
            "close_table",
            "count",
            "repay_marker",
            "transfer_marker",
            "return_check",
        )
        return start + span - timedelta(seconds=1) if is_last else start

    def span(self, opener: When | None, closer: When) -> tuple[datetime | None, datetime]:
        """A closer follows its opener, though either is a little outside their gaming day."""
        opened = opener.local(self._starts) if opener else None
        closed = closer.local(self._starts)
        if closer.is_gaming_day and closer.clock == self._starts:
            closed += _DAY
        if opened and closed <= opened and closer.is_gaming_day:
            start = datetime.combine(closer.day, self._starts)
            if opened - start > _DAY / 2 and start + _DAY - opened < closed - start:
                return opened - _DAY, closed
            closed += _DAY
        return opened, closed

    def doubt(self, line: int, when: When) -> Iterator[Caution]:
        if when.clock is None:
            text = Message(
                "a row has no time of day, and was given one within its gaming day or shift"
            )
            yield Caution(line, "no-time", text, field="at")

    def is_in_doubt(self, when: When, cells: Fields) -> bool:
        """Whether a time before the day's start stands beside a date that is of either kind."""
        if not self._plain_dates or "calendar" in key(self._plain_dates) or when.is_gaming_day:
            return False
        is_apart = any(_clock(cells[field]) for field in cells if re.search("(^|_)at$", field))
        return is_apart and when.clock is not None and when.clock < self._starts

    def which_dates(self, line: int, when: When, column: str, likely: str) -> OpenQuestion:
        """`column` is as an option names it, and `likely` is `day` or `date`."""
        text = Message(
            "{clock} on {day} is before the gaming day starts, and column {column:quoted} could "
            "hold gaming dates or calendar dates",
            clock=f"{when.clock:%H:%M}",
            day=when.day,
            column=self._plain_dates,
        )
        gaming = Message("gaming dates: the row is of the gaming day {day}", day=when.day)
        calendar = Message(
            "calendar dates: the row is of the gaming day {day}", day=when.day - _DAY
        )
        answers = (
            Answer("column", f"day={column}", gaming),
            Answer("column", f"date={column}", calendar),
        )
        answers = answers if likely == "day" else answers[::-1]
        return OpenQuestion(line, "calendar-date", text, answers, column=self._plain_dates)


def _of_part(cells: Fields, part: str) -> dict[str, Cell]:
    """The cells that time one part of a row, such as its closer, under the usual names."""
    timing = {name: cells[name] for name in ("at", "date", "day") if name in cells}
    if part == "transferred" and "repaid" in cells:
        # With no time of its own, a transfer follows the payment.
        timing = _of_part(cells, "repaid")
    if f"{part}_date" in cells:
        timing = {"day" if "day" in timing else "date": cells[f"{part}_date"]}
    return timing | ({"at": cells[f"{part}_at"]} if f"{part}_at" in cells else {})


def _clock(cell: Cell) -> tuple[time, dates.Zone] | None:
    """Forms often have a time as `2130`."""
    digits = re.fullmatch(r"([01]?\d|2[0-3])([0-5]\d)", plain(cell), re.ASCII)
    return (time(int(digits[1]), int(digits[2])), None) if digits else dates.clock(cell)
