"""Reads what was given for an act's fields, and finds everything that is wrong with each."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from msgspec import json

from ledger.acts.declaration import Values
from ledger.api import Ledger
from ledger.errors import BadRecord, Refusal
from ledger.parsing.parser import UNREADABLE, cause_of
from ledger.records.asking import Field
from ledger.records.base import card
from ledger.values.days import read_day

# A comma is taken only where it can be nothing but a thousands mark.
_NUMBER = r"([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]+)"

# These may hold a secret or a person's details, which must not come back in an answer.
_PRIVATE = "password", "long", "text", "id", "date"


def read_fields(
    ledger: Ledger, fields: Sequence[Field], given: Values, *, is_typed: bool
) -> tuple[Values, list[Refusal]]:
    """The values, with these fields as JSON would give them; and a refusal for each that is wrong.

    `is_typed` is for text from a form or the command line, where 1,200 is a number.
    """
    values, faults = dict(given), list[Refusal]()
    for field in fields:
        value = given.get(field.name)
        if value is None or (value == [] and field.kind == "checks" and field.required):
            if field.required:
                fault = "<field {name}> is missing"
                faults.append(
                    BadRecord("missing-field", fault, "add it", field=field.name, name=field.name)
                )
            continue
        if field.members and field.kind == "group" and isinstance(value, Mapping):
            value, inner = read_fields(ledger, field.members, dict(value), is_typed=is_typed)
            faults += [fault.about(f"{field.name}.{fault.field}") for fault in inner]
            values[field.name] = value
            continue
        try:
            values[field.name] = _read(ledger, field, _typed(field, value) if is_typed else value)
        except Refusal as refusal:
            is_of_one_set = (refusal.field or "").startswith("sets.")
            faults.append(refusal if is_of_one_set else refusal.about(field.name))
    return values, faults


def read_typed(kind: str, value: object) -> object:
    """What a person typed in a field of some kind, as JSON would give it."""
    if kind == "chips" and isinstance(value, list):
        return _chips(value)
    if kind == "sets" and isinstance(value, Mapping):
        return {name: _set_count(name, typed) for name, typed in value.items()}
    return _READERS.get(kind, str)(value) if isinstance(value, str) else value


def _typed(field: Field, value: object) -> object:
    is_number = isinstance(value, str) and value.isdecimal()
    if field.kind == "choice" and is_number and value in (field.choices or ()):
        return int(str(value))
    if isinstance(value, str) and field.kind == "text" and field.limits and field.limits.pattern:
        return value.strip()
    return read_typed(field.kind, value)


def _read(ledger: Ledger, field: Field, value: Any) -> object:
    if field.kind == "day" and isinstance(value, str):
        value = ledger.calendar.day_named(value)
    if _has_fraction(value) and field.kind in ("reference", "checks", "lines", "names", *_PRIVATE):
        # JSON would write it as text, and so hide that it was a number.
        raise _mismatch(field, value)
    try:
        parsed = json.decode(json.encode(value), type=field.type)
    except UNREADABLE:
        raise _mismatch(field, value) from None
    match field.kind:
        case "money":
            ledger.currency.unsigned(parsed, field.name, zero=True)
        case "signed money":
            ledger.currency.signed(parsed, field.name)
        case "day":
            read_day(parsed, field.option or field.name)
        case "time":
            ledger.calendar.resolve(parsed, field.name)
        case "checks":
            for choice in parsed:
                if choice not in (field.choices or ()):
                    raise BadRecord(
                        "bad-value",
                        "there is no {what} {choice:quoted}",
                        "use {choices}",
                        what=field.option or "such thing as",
                        choice=choice,
                        choices=list(field.choices or ()),
                    )
        case "cards":
            for spelling in parsed:
                card(spelling)
    return value


def _has_fraction(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    parts = value if isinstance(value, list) else [value]
    return any(isinstance(part, Decimal) for part in parts)


def _mismatch(field: Field, value: object) -> Refusal:
    """For a value that is not of its field's type."""
    limits = field.limits
    fault, remedy = "<field {name}> cannot be {value:quoted}", "mend the value"
    details: dict[str, object] = {"name": field.name, "value": value}
    if field.kind in _PRIVATE and not (limits and limits.examples):
        fault, remedy = "<field {name}> is not the text that is wanted", "give some text"
        del details["value"]
        if limits and limits.max_length:
            remedy, details["most"] = "give 1 to {most:,} characters", limits.max_length
    elif field.kind == "choice":
        remedy, details["choices"] = "use one of {choices}", list(field.choices or ())
    elif limits and limits.examples:
        remedy, details["example"] = "write it like {example}", limits.examples[0]
    elif field.kind == "whole" and limits:
        remedy, details["least"] = "give a whole number from {least} to {most:,}", limits.ge
        details["most"] = limits.le or (limits.lt or 0) - 1
    return BadRecord(cause_of(field), fault, remedy, field=field.name, **details)


def _money(text: str) -> str:
    digits = normalize("NFKC", text).strip().removeprefix("+").removeprefix("$").strip()
    if not re.fullmatch(rf"{_NUMBER}(\.[0-9]*)?|\.[0-9]+", digits):
        fault = "{text:quoted} is not an amount"
        raise BadRecord("bad-amount", fault, "write it like 20,000.50", text=text)
    return digits.replace(",", "")


def _set_count(name: str, typed: object) -> object:
    try:
        return _money(typed) if isinstance(typed, str) else typed
    except Refusal as refusal:
        raise refusal.about(f"sets.{name}") from None


def _rate(text: str) -> str:
    """A rate may be typed as a percentage, with its sign."""
    plain = normalize("NFKC", text).strip()
    number = re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,12}) ?%", plain)
    return f"{Decimal(number[1]) / 100:f}" if number else plain


def _signed_money(text: str) -> str:
    if text.startswith(("-", "\N{MINUS SIGN}")):
        return f"-{_money(text[1:])}"
    return _money(text)


def _whole(text: str) -> int:
    digits = normalize("NFKC", text).strip()
    if not re.fullmatch(_NUMBER, digits) or len(digits) > 19:
        fault = "{text:quoted} is not a whole number"
        raise BadRecord("bad-value", fault, "write it like 120", text=text)
    return int(digits.replace(",", ""))


def _time(text: str) -> str:
    """People leave out the zero of an early hour."""
    return re.sub(r"(?<=\d)\s+(\d:)", r" 0\1", " ".join(text.split()), count=1)


def names_in(text: str) -> list[str]:
    """The names in a list that a person wrote, such as `day, swing`."""
    return [name.strip() for name in re.split("[,;\n]", text) if name.strip()]


def _chips(rows: list[tuple[str, str]]) -> dict[str, int]:
    """Each row is a denomination and its pieces. One that comes twice is added up."""
    counts: dict[str, int] = {}
    for chip, pieces in rows:
        value = _money(chip)
        counts[value] = counts.get(value, 0) + _whole(pieces)
    return counts


_READERS: dict[str, Callable[[str], object]] = {
    "money": _money,
    "signed money": _signed_money,
    "rate": _rate,
    "whole": _whole,
    "time": _time,
    "cards": lambda text: text.replace(",", " ").split(),
    "names": names_in,
    "lines": lambda text: [line.strip() for line in text.splitlines() if line.strip()],
}
