"""Reads dates and times as they are written, before any time zone is applied."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from cli.readers.values.cells import Cell, plain
from ledger.days import FIRST_YEAR, LAST_YEAR

ORDERS = ("dmy", "mdy", "ymd")
_MONTH_NAMES = (
    "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"SEPT": 9}
_LONGEST = 80
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CLOCK = re.compile(
    r"(?:(?P<half>上午|下午) ?)?(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)? ?(?:(?P<noon>[AP])\.?M\b\.?)?"
    r" ?(?P<zone>(?:UTC|GMT)? ?[-+]\d\d?(?::?\d\d)?|[A-Z]{1,5})?"
    r"(?: \([A-Z ]+\)| (?P<year>\d{4}))?$",
    re.ASCII,
)
# The commonest spelling by far, and much quicker to read by itself.
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(Z|[-+]\d\d:\d\d)?", re.ASCII)
_COMPACT = re.compile(r"((?:19|2[01])\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d)(\d\d)(\d\d)(Z|[-+]\d{4})?)?")
_FILLER = re.compile(
    r"\b(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(?<=\d)(ST|ND|RD|TH|T$)|\b(AT|OF)\b", re.ASCII
)


class Written(NamedTuple):
    """The date and time in a cell. `zone` is an offset or a name such as PST, if it has one."""

    day: date
    clock: time | None = None
    zone: str = ""

    def __str__(self) -> str:
        return self.day.isoformat()


def readings(cell: Cell) -> Mapping[str, Written]:
    """What a cell's date and time would be under each order of day and month that can read it."""
    if isinstance(cell, datetime):
        return _in_any_order(Written(cell.date(), cell.time()))
    if isinstance(cell, date):
        return _in_any_order(Written(cell))
    if isinstance(cell, str | Decimal) and len(text := plain(cell).upper()) <= _LONGEST:
        with suppress(ValueError):
            return _parse(text)
    return {}


def clock(cell: Cell) -> tuple[time, str] | None:
    """The time and zone in a cell that has no date."""
    if isinstance(cell, time):
        return cell, ""
    if isinstance(cell, str | Decimal) and len(text := plain(cell).upper()) <= _LONGEST:
        with suppress(ValueError):
            if re.fullmatch(r"0([.,][0-9]+)?", text):
                return _serial(text).time(), ""
            if found := _CLOCK.match(text):
                return _clock(found)
    return None


def is_like_time(cell: Cell) -> bool:
    return bool(readings(cell) or clock(cell))


def is_serial(cell: Cell) -> bool:
    """Whether a spreadsheet stored this as a number, in which midnight looks like no time."""
    return isinstance(cell, date | Decimal) or (isinstance(cell, str) and len(cell) == 5)


def _parse(text: str) -> Mapping[str, Written]:
    if _ISO.fullmatch(text):
        moment = datetime.fromisoformat(text[:19])
        return _in_any_order(Written(moment.date(), moment.time(), text[19:]))
    if found := _COMPACT.fullmatch(text):
        text = "{}-{}-{}".format(*found.groups())
        text += " {}:{}:{}{}".format(*found.groups("")[3:]) if found[4] else ""
    elif re.fullmatch(r"[0-9]{5}([.,][0-9]+)?", text):
        moment = _serial(text)
        return _in_any_order(Written(moment.date(), moment.time() if text[5:] else None))
    elif found := re.fullmatch(r"(1[0-9]{9})(?:\.([0-9]+)|((?:[0-9]{3}){0,3}))", text):
        # Unix time, in seconds or any thousandth of them.
        fraction = int((found[2] or found[3] or "").ljust(6, "0")[:6])
        moment = _UNIX_EPOCH + timedelta(seconds=int(found[1]), microseconds=fraction)
        return _in_any_order(Written(moment.date(), moment.time(), "UTC"))
    if not (found := _CLOCK.search(text)):
        return {order: Written(day) for order, day in _days(text).items()}
    days, when = _days(f"{text[: found.start()]} {found['year'] or ''}".strip()), _clock(found)
    return {order: Written(day, *when) for order, day in days.items()}


def _serial(text: str) -> datetime:
    """Read Excel's count of days, to the nearest second."""
    return _EXCEL_EPOCH + timedelta(seconds=round(Decimal(text.replace(",", ".")) * 86400))


def _clock(found: re.Match[str]) -> tuple[time, str]:
    hour = int(found["hour"])
    if half := found["noon"] or found["half"]:
        if hour > 12:
            raise ValueError("an hour above 12 takes no AM or PM")
        hour = hour % 12 + (12 if half in ("P", "下午") else 0)
    fraction = int((found["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(found["minute"]), int(found["second"] or 0), fraction), found[
        "zone"
    ] or ""


@lru_cache(maxsize=1024)
def _days(text: str) -> dict[str, date]:
    parts = re.findall(r"[0-9]+|[A-Z]+|[^-/., 年月日]", _FILLER.sub("", text))
    if len(parts) != 3:
        return {}
    if len(parts[0]) == 4 and parts[0].isdigit():
        layouts = dict.fromkeys(ORDERS, "ymd")
    elif parts[0] in MONTHS or parts[1] in MONTHS:
        layouts = dict.fromkeys(ORDERS, "mdy" if parts[0] in MONTHS else "dmy")
    else:
        layouts = {order: order for order in ORDERS}
    days = {}
    for order, layout in layouts.items():
        year, month, day = (parts[layout.index(part)] for part in "ymd")
        with suppress(ValueError, OverflowError):
            number = int(year) + (0 if len(year) != 2 else 1900 if year >= "80" else 2000)
            if FIRST_YEAR <= number <= LAST_YEAR:
                days[order] = date(number, MONTHS.get(month) or int(month), int(day))
    return days


def _in_any_order(written: Written) -> Mapping[str, Written]:
    return dict.fromkeys(ORDERS, written) if FIRST_YEAR <= written.day.year <= LAST_YEAR else {}
