"""One patron's personal details. No error message quotes one, since messages end up in logs."""

import re
from collections.abc import Mapping
from datetime import date

from msgspec import Struct
from msgspec.structs import asdict

from ledger.errors import BadRecord, Refusal

# The lengths that a filing has room for.
_LONGEST = {"last_name": 150, "first_name": 35, "middle_name": 35, "street": 100}
_LONGEST_OTHER = 50
_COUNTRY = "[A-Z]{2}", "a two-letter country code such as US"
_STATE = "[A-Z]{2,3}", "a code such as NV"
_CODES = {
    "country": _COUNTRY,
    "id_country": _COUNTRY,
    "state": _STATE,
    "id_state": _STATE,
    "zip": ("[A-Z0-9]{3,9}", "3 to 9 letters and digits"),
    "tax_number": ("[A-Z0-9]{1,25}", "up to 25 letters and digits"),
    "id_number": ("[A-Z0-9]{1,25}", "up to 25 letters and digits"),
}
_ID_KINDS = {
    "license": "licen[sc]e|driv(er|ers|ing)licen[sc]e|dl|stateid",
    "passport": "passport",
    "alien_registration": "alienregistration|greencard",
}
_ALWAYS = ("last_name", "first_name", "birth_date", "street", "city", "country")
_DOCUMENT = ("id_kind", "id_number", "id_country")
_WITH_STATES = ("US", "CA", "MX")


class PatronIdentity(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Make one with `PatronIdentity().updated(...)`, which checks it. Unknown fields are empty."""

    last_name: str = ""
    first_name: str = ""
    middle_name: str = ""
    birth_date: str = ""
    street: str = ""
    city: str = ""
    state: str = ""
    zip: str = ""
    country: str = ""
    tax_number: str = ""
    tax_kind: str = ""
    id_kind: str = ""
    id_number: str = ""
    id_country: str = ""
    id_state: str = ""
    occupation: str = ""

    def __repr__(self) -> str:
        return "PatronIdentity(...)"

    def updated(self, fields: Mapping[str, str]) -> "PatronIdentity":
        new, faults = self.checked(fields)
        if faults:
            raise faults[0]
        return new

    def checked(self, fields: Mapping[str, str]) -> tuple["PatronIdentity", list[Refusal]]:
        """The identity with those of these fields that can be read, and every fault in them."""
        values, faults = asdict(self), []
        for name, value in fields.items():
            try:
                values[name] = _tidied(name, value)
            except Refusal as refusal:
                faults.append(refusal)
        new = PatronIdentity(**values)
        if new.tax_kind not in ("", "ssn", "itin", "foreign"):
            faults.append(_wrong("tax_kind", "ssn, itin or foreign"))
        zeros = "; a spreadsheet may have dropped a leading zero"
        if new.tax_kind != "foreign" and not re.fullmatch("([0-9]{9})?", new.tax_number):
            wanted = f"nine digits, unless `tax_kind` is foreign{zeros}"
            faults.append(_wrong("tax_number", wanted))
        if new.country == "US" and not re.fullmatch("([0-9]{5}|[0-9]{9})?", new.zip):
            faults.append(_wrong("zip", f"five or nine digits in the US{zeros}"))
        return new, faults

    def missing(self) -> list[str]:
        """The fields that a filing asks for, and that are empty."""
        wanted = [*_ALWAYS, *_DOCUMENT]
        wanted += ["state", "zip"] * (self.country in _WITH_STATES)
        wanted += ["tax_number"] * (self.country in ("US", ""))
        wanted += ["id_state"] * (self.id_kind == "license" and self.id_country in _WITH_STATES)
        return [name for name in wanted if not getattr(self, name)]

    def masked(self) -> dict[str, str]:
        """The fields, masked so that they tell patrons apart but identify nobody."""
        shown = {name: value and "***" for name, value in asdict(self).items()}
        for name in ("last_name", "first_name", "middle_name"):
            shown[name] = getattr(self, name)[:1] + shown[name]
        for name in ("tax_number", "id_number"):
            shown[name] += getattr(self, name)[4:][-4:]
        plain = ("state", "country", "tax_kind", "id_kind", "id_country", "id_state")
        return shown | {name: getattr(self, name) for name in plain}

    def is_named_in(self, text: str, *, by_name: bool = True) -> bool:
        """Whether a text holds this person's tax or document number, or their last name."""
        squeezed = re.sub(r"[\W_]", "", text).upper()
        if any(len(code) > 5 and code in squeezed for code in (self.tax_number, self.id_number)):
            return True
        name = re.escape(self.last_name)
        return by_name and bool(name and re.search(rf"(?<![\w-]){name}(?![\w-])", text, re.I))


def _tidied(name: str, value: str) -> str:
    if name not in PatronIdentity.__struct_fields__:
        known = ", ".join(PatronIdentity.__struct_fields__)
        raise BadRecord("unknown-field", f"an identity has no `{name}`; use {known}")
    text = " ".join(value.split())
    if not text.isprintable():
        raise _wrong(name, "text with no control or hidden characters")
    if not text:
        return ""
    if name in _CODES:
        text = re.sub("[-. /]", "", text).upper()
        text = "US" if text in ("USA", "UNITEDSTATES") and name.endswith("country") else text
        if not re.fullmatch(_CODES[name][0], text):
            raise _wrong(name, _CODES[name][1])
    elif len(text) > (most := _LONGEST.get(name, _LONGEST_OTHER)):
        raise _wrong(name, f"at most {most} characters, which is all that a filing takes")
    elif name == "birth_date":
        return _birth_date(text)
    elif name == "id_kind":
        word = re.sub("[^a-z]", "", text.lower())
        return next((kind for kind in _ID_KINDS if re.fullmatch(_ID_KINDS[kind], word)), text)
    return text.lower() if name == "tax_kind" else text


def _birth_date(text: str) -> str:
    try:
        born = date.fromisoformat(text)
    except ValueError:
        born = date.min
    if not date(1900, 1, 1) <= born <= date.today():
        raise _wrong("birth_date", "a past date, written like 1970-12-31")
    return born.isoformat()


def _wrong(name: str, wanted: str) -> Refusal:
    return BadRecord("bad-value", f"`{name}` must be {wanted}")
