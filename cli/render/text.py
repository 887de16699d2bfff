"""Formats values as text, with control characters escaped so that they cannot affect a terminal."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

import msgspec

from projections import Report
from projections.protection.lead import one_in
from projections.reports.rows import Column

# Control characters, and those that reorder or hide the text around them.
_UNSAFE = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_ACTIVE = re.compile(f"[\x00-\x1f{_UNSAFE}]")
_ACTIVE_IN_JSON = re.compile(f"[{_UNSAFE}]")


def inert(text: str) -> str:
    """The text with each control character escaped, as in `\\x1b`."""
    if text.isprintable():
        return text
    return _ACTIVE.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def json_bytes(value: object) -> bytes:
    encoded = msgspec.json.encode(value)
    if encoded.isascii() and b"\x7f" not in encoded:
        return encoded
    return _ACTIVE_IN_JSON.sub(
        lambda control: f"\\u{ord(control[0]):04x}", encoded.decode()
    ).encode()


def plain(value: object) -> str:
    """Format a cell for programs, with no thousands separators."""
    # Nearly every cell is one of these, and asking whether a value is a `Mapping` is slow.
    if type(value) is str:
        return inert(value)
    if value is None:
        return ""
    if type(value) in (Decimal, int):
        return str(value)
    if isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        if any(isinstance(item, Mapping | list | tuple) for item in items):
            return json_bytes(value).decode()
        if isinstance(value, Mapping):
            return ", ".join(
                f"{inert(str(k))}: {plain(v)}" for k, v in value.items() if v is not None
            )
        return " ".join(map(plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return inert(str(value))


def readable(value: object, kind: str = "text") -> str:
    """Format a cell for people."""
    return _FORMATTERS.get(kind, _readable_amount)(value)


def readable_column(rows: Iterable[Mapping[str, object]], column: Column) -> list[str]:
    """Format one column of each row for people."""
    key, formatter = column.key, _FORMATTERS.get(column.kind, _readable_amount)
    return [formatter(row.get(key)) for row in rows]


def _readable_amount(value: object) -> str:
    return f"{value:,}" if isinstance(value, Decimal) else plain(value)


def _readable_ratio(value: object) -> str:
    return f"{value:.2%}" if isinstance(value, Decimal) else plain(value)


def _readable_chance(value: object) -> str:
    return f"1 in {one_in(value)}" if isinstance(value, Decimal) else plain(value)


def _readable_time(value: object) -> str:
    return f"{value[:10]} {value[11:19]}" if isinstance(value, str) else _readable_amount(value)


_FORMATTERS: dict[str, Callable[[object], str]] = {
    "ratio": _readable_ratio,
    "chance": _readable_chance,
    "time": _readable_time,
}


_ABBREVIATIONS = {word: word.upper() for word in ("mtd", "ytd", "id", "bsa", "ctr")} | {
    "ctrs": "CTRs"
}


def heading(key: str) -> str:
    words = [
        _ABBREVIATIONS.get(word, word)
        for word in re.sub(r"(?<=[0-9])_(?=[0-9])", "–", key).split("_")
    ]
    return " ".join([words[0][:1].upper() + words[0][1:], *words[1:]])


def provenance(report: Report) -> dict[str, str]:
    """The facts that every format states about a report, so that it can be reproduced."""
    first, last = report.period["from"], report.period["to"]
    period = first if first == last else f"{first or 'the start'} to {last or 'the end'}"
    return {
        "property": inert(report.property),
        "period": inert(period or "all days"),
        "filters": plain(report.filters) or "none",
        "currency": report.currency,
        "position": str(report.position),
        "root": report.root,
    } | ({"as_signed": inert(report.as_signed)} if report.as_signed else {})
