"""The times and days by which rows are compared."""

from functools import lru_cache

from cli.actions.known_rows.pairing import Values
from ledger.events import Event
from ledger.values.days import Calendar

_start_of = lru_cache(maxsize=1024)(Calendar.start_of)


def minute_and_second(event: Event, calendar: Calendar) -> Values:
    """Nothing for a row that had only a date, and so was put at the start of its day."""
    at, day = event.at, event.own_day
    if not (at and day) or at == _start_of(calendar, day):
        return {}
    return {"time": at[:16], "second": int(at[17:19]) or None}


def time_values(paper: Event, calendar: Calendar) -> Values:
    """Also the local date and clock. A paper with no time may be put at the end of its shift."""
    values = minute_and_second(paper, calendar)
    local = calendar.local(paper.at) if values and paper.at else ""
    if not local or local[14:19] == "59:59":
        return {}
    date, clock = local[:10], local[11:16]
    night_clock = clock if date != paper.own_day else None
    return values | {"date": date, "clock": clock, "night_clock": night_clock}


def swapped(day: str) -> str:
    """A date with its day and month changed round, if that gives a date."""
    year, month, number = day.split("-")
    return f"{year}-{number}-{month}" if number <= "12" else day


def either_way(day: str) -> str:
    return min(day, swapped(day))
