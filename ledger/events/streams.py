"""The names of streams. They sort by table, time or number, so one index serves range queries."""

import re
from functools import lru_cache
from hashlib import sha256
from urllib.parse import unquote

PROPERTY, THRESHOLDS, FILER = "property", "thresholds", "filer"
FILINGS, LINKS, MARKERS, MOVED = "ctr/", "link/", "marker/", "moved/"
ACCESS, PROPOSALS, LIMITS = "access", "proposal/", "limit/"
BATCHES, IDENTITIES, MATCHES, CASES = "batch/", "identity/", "matches", "cases"
CHOICES, PARTIES, DISTINCT = "identity-choice/", "party/", "distinct/"
SHOES = ("shoe/", "history/")
MISDRAWS, TOKENS = "misdraw/", "token/"
SETTINGS = "setting/"
REGISTER, TOLERANCES, CLOSINGS = "setting/tables", "setting/tolerances", "setting/closings"
FREE_ITEMS, COPIES = "setting/free_items", "copy/"
CHIP_SETS, PROGRAMS, REBATE_CAPS = "chip_sets", "program/", "setting/rebate_caps"
CHART, EXPORTS = "chart", "exports"
IMPORTS, LAYOUTS, TAKEN_BACK = "import/", "layout/", "taken-back"

# The longest name that is stored whole, and how much is kept of a longer one.
LONGEST, KEPT = 1600, 1000

_ESCAPES = {code: f"%{code:02X}" for code in (*range(32), ord("%"), ord("/"))}
# The day of a date is no serial number.
_NUMBERED = re.compile(r"(?!.*\d{4}-\d\d-\d\d\Z)(.*?)(?<![0-9])([0-9]{1,15})", re.DOTALL)


def name(*parts: str | None) -> str:
    """Join parts into a stream's name, escaping any `/` inside a part."""
    return "/".join((part or "").translate(_ESCAPES) for part in parts)


@lru_cache(maxsize=4096)
def prefix(*parts: str | None) -> str:
    return name(*parts) + "/"


def parts(stream: str) -> list[str]:
    return [unquote(part) for part in stream.split("/")]


def table_of(stream: str) -> str:
    """Of a shoe, a history or an opening."""
    return parts(stream)[1]


def label_of(stream: str) -> str:
    """The name that a shoe's own records give it."""
    return parts(stream)[3]


def began_at(stream: str) -> int:
    """The position of the first event of an opening or a history. 0 for a bare prefix."""
    return int(stream.rpartition("/")[2] or 0)


def end_of(start: str) -> str:
    """The first text that sorts after every name that begins with `start`."""
    return start[:-1] + chr(ord(start[-1]) + 1)


def ordinal(number: int) -> str:
    return f"{number:015}"


def opening(table: str, at: str, position: int) -> str:
    return name("table", table, at, ordinal(position))


def moved(table: str) -> str:
    return name("moved", table)


def shoe(table: str, day: str, label: str) -> str:
    return name("shoe", table, day, label)


def slip(kind: str, series: str, number: int) -> str:
    return name("slip", kind, series, ordinal(number))


def marker(number: str) -> str:
    return name("marker", number)


def marker_serial(number: str) -> str:
    """Where a marker sorts in its series, as `M-0042` does in `M-`. "" if it ends in no number."""
    parts = _NUMBERED.fullmatch(number)
    return f"{short(name('marker', parts[1]))}/{ordinal(int(parts[2]))}" if parts else ""


def copies(kind: str, series: str, number: str) -> str:
    """The stream of the cage's copies of one slip or marker. Leading zeros make no difference."""
    if kind == "marker":
        return COPIES + (marker_serial(number) or marker(number))
    return COPIES + slip(kind, series, int(number))


def program(program: str) -> str:
    return name("program", program)


def limit(patron: str) -> str:
    return name("limit", patron)


def entry(position: int) -> str:
    return f"entry/{position}"


def misdraw(table: str, position: int) -> str:
    return name("misdraw", table, ordinal(position))


def held(table: str, position: int) -> str:
    return name("held", table, ordinal(position))


def act(position: int) -> str:
    return name("act", ordinal(position))


def proposal(position: int) -> str:
    return PROPOSALS + ordinal(position)


def imported(number: int) -> str:
    return IMPORTS + ordinal(number)


def layout(hash: str) -> str:
    return name("layout", hash)


def token(sha256: str) -> str:
    return TOKENS + sha256


def explanation(code: str, position: int, day: str | None = None) -> str:
    stream = name("explained", code, str(position))
    return f"{stream}/{day}" if day else stream


def sign_offs(day: str | None) -> str:
    return name("day", day)


def filings(day: str) -> str:
    return name("ctr", day)


def batch(last_day: str) -> str:
    """Batches are kept under the last gaming day that they hold."""
    return name("batch", last_day)


def link(patron: str) -> str:
    return name("link", patron)


def identity(patron: str) -> str:
    """Readings are kept elsewhere, so the last event here says whether an identity is on file."""
    return name("identity", patron)


def identity_choice(patron: str) -> str:
    return name("identity-choice", patron)


def party(cash: int) -> str:
    """Who else took part in the cash at a position."""
    return PARTIES + ordinal(cash)


def distinct(first: str) -> str:
    """Ids that are different people are kept under the one that sorts first."""
    return name("distinct", first)


def erasure(patron: str) -> str:
    return name("erasure", patron)


def short(stream: str) -> str:
    """A stream's name in a form that PostgreSQL can index, which is under 2,704 bytes.

    Only a name that format 1 let in as a JSON number is too long to be its own short form.
    """
    if len(stream) <= LONGEST:
        return stream
    return f"{stream[:KEPT]}%#{sha256(stream.encode()).hexdigest()}"
