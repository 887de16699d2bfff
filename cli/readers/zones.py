"""Time zones, as options and headers name them."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

# People write UTC+8 for a zone ahead of UTC, and `dateutil` would take it for one behind.
BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[-+]\d)")


def zone_named(name: str) -> tzinfo:
    """Raises `KeyError`, `ValueError` or `OSError` for a name that is no zone and no offset."""
    offset = BEFORE_OFFSET.sub("", name.upper())
    if offset.startswith(("+", "-")) or offset in ("Z", "UTC", "GMT"):
        moment = parser.parse(f"2000-01-01 00:00 {offset}")
        return timezone(moment.utcoffset() or timedelta())
    return ZoneInfo(name)
