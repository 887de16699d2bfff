"""Notices dates whose day and month a spreadsheet has swapped.

A spreadsheet that expects the month first makes 8 November of `11/08/2026`, and leaves
`13/08/2026` as text. The column then has real dates, none after a 12th, beside texts.
"""

from collections.abc import Iterator, Mapping
from datetime import date

from cli.readers.formats.cells import Cell
from cli.readers.options import Setting
from cli.readers.remarks import Answer, OpenQuestion, Remark, Settled
from cli.readers.values.dates import ORDERS, Written
from ledger.messages import Message


class SwappedDates:
    """Call `see` on every date, then `settle`."""

    def __init__(self, setting: Setting) -> None:
        self._given, self._earlier = setting.options.date_cells, setting.earlier.date_cells
        self._stored: dict[str, tuple[int, Cell, date]] = {}
        self._texts: dict[str, Cell] = {}
        self.sound: set[str] = set()
        """The columns with a real date after a 12th, which no swap can give."""

    def see(self, line: int, column: str, cell: Cell, readings: Mapping[str, Written]) -> None:
        if column in self.sound:
            return
        day = next(iter(readings.values())).day
        if not _is_stored(readings):
            self._texts.setdefault(column, cell)
        elif day.day > 12:
            self.sound.add(column)
        elif day.day != day.month:
            self._stored.setdefault(column, (line, cell, day))

    def settle(self) -> Iterator[Remark]:
        for column, (line, cell, day) in self._stored.items():
            # A layout that was swapped before may be so on a day when no text shows it.
            is_suspect = column in self._texts or self._earlier == "swapped"
            if self._given or column in self.sound or not is_suspect:
                continue
            text = Message(
                "a spreadsheet may have swapped the day and the month of the real dates in "
                "column {column:quoted}",
                column=column,
            )
            meaning = "{cell:quoted} is {day}"
            answers = (
                Answer("date_cells", "swapped", Message(meaning, cell=day, day=_swapped(day))),
                Answer("date_cells", "as-stored", Message(meaning, cell=day, day=day)),
            )
            samples = tuple(str(sample) for sample in (cell, self._texts.get(column)) if sample)
            yield OpenQuestion(line, "swapped-dates", text, answers, samples, column)
        if self._stored.keys() - self.sound:
            yield Settled("date_cells", self._given or "as-stored")

    def mended(self, readings: Mapping[str, Written], written: Written) -> Written:
        if self._given == "swapped" and written.day.day <= 12 and _is_stored(readings):
            return written._replace(day=_swapped(written.day))
        return written


def _is_stored(readings: Mapping[str, Written]) -> bool:
    """Whether a cell is a date as a spreadsheet stores or exports one, in no order of its own."""
    return len(readings) == len(ORDERS) and len({w.day for w in readings.values()}) == 1


def _swapped(day: date) -> date:
    return day.replace(month=day.day, day=day.month)
