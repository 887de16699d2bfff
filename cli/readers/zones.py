"""Time zones, as files and options name them."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_OFFSET = re.compile(r"Z|UTC|GMT|(?:UTC|GMT)? ?([-+])([01]?\d)(?::?([0-5]\d))?", re.ASCII)


def fixed_zone(name: str) -> tzinfo | None:
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    return None


def zone_named(name: str) -> tzinfo:
    """Raises `KeyError`, `ValueError` or `OSError` for a name that is no zone and no offset."""
    return fixed_zone(name.upper()) or ZoneInfo(name)
