"""One patron's personal details. No error message quotes one, since messages end up in logs."""

import re
from collections.abc import Mapping
from datetime import date
from hashlib import sha256
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import asdict

from ledger.errors import BadRecord, Refusal, raise_all
from ledger.identities.places import WITH_STATES, is_american
from ledger.messages import ByInterface, Message, Text

# The lengths that a filing has room for.
_LONGEST = {
    **dict.fromkeys(("last_name", "company", "other_name"), 150),
    **dict.fromkeys(("first_name", "middle_name", "suffix"), 35),
    "street": 100,
    "email": 517,
}
ACCOUNTS = "player_account", "deposit_account", "credit_account"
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
    "phone": ("[0-9]{1,16}", "up to 16 digits, with no extension"),
    "naics": ("[0-9]{3,6}", "3 to 6 digits"),
    **dict.fromkeys(ACCOUNTS, ("[A-Z0-9]{1,40}", "one number, of up to 40 letters and digits")),
}
_GENDERS = {"male": "m|male|man", "female": "f|female|woman", "": "u|x|unknown"}
_ID_KINDS = {
    "license": "licen[sc]e|driv(er|ers|ing)licen[sc]e|dl|stateid",
    "passport": "passport",
    "alien_registration": "alienregistration|greencard",
}
_NAMES = ("last_name", "first_name", "middle_name", "company", "other_name")
_ONLY_OF_PEOPLE = ("last_name", "first_name", "middle_name", "suffix", "birth_date", "gender")
_ADDRESS = ("street", "city", "country")
_DOCUMENT = ("id_kind", "id_number", "id_country")


class PatronIdentity(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Make one with `PatronIdentity().updated(...)`, which checks it. Unknown fields are empty."""

    last_name: str = ""
    first_name: str = ""
    middle_name: str = ""
    suffix: str = ""
    company: str = ""
    """Its legal name, if the patron is no individual."""
    other_name: str = ""
    birth_date: str = ""
    gender: str = ""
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
    id_expiry: str = ""
    phone: str = ""
    email: str = ""
    naics: str = ""
    player_account: str = ""
    deposit_account: str = ""
    credit_account: str = ""

    def __repr__(self) -> str:
        return "PatronIdentity(...)"

    @property
    def has_foreign_tax_number(self) -> bool:
        """Unless it is stated, a number is foreign if the address is, and it is not nine digits."""
        is_abroad = bool(self.country) and not is_american(self.country)
        is_odd = not re.fullmatch("[0-9]{9}", self.tax_number)
        return self.tax_kind == "foreign" or (not self.tax_kind and is_abroad and is_odd)

    @property
    def issuing_state(self) -> str:
        """A passport or an alien registration is no state's."""
        return "" if self.id_kind in ("passport", "alien_registration") else self.id_state

    @property
    def particulars(self) -> str:
        """A hash of what a filing knows a person by. One that gives others must be amended."""
        details = (
            self.last_name,
            self.first_name,
            self.middle_name,
            self.birth_date,
            self.tax_number,
            # The hash is stored, so it must stay the same for an identity that has neither.
            *filter(None, (self.suffix, self.company)),
        )
        return sha256("\n".join(details).casefold().encode()).hexdigest()[:24]

    def updated(self, fields: Mapping[str, str]) -> "PatronIdentity":
        new, faults = self.checked(fields)
        raise_all(faults)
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
        if new.tax_kind not in ("", "ssn", "itin", "ein", "foreign"):
            faults.append(_wrong("tax_kind", "ssn, itin, ein or foreign"))
        for name in _ONLY_OF_PEOPLE if new.company else ():
            if getattr(new, name):
                remedy = "give the person who acts for it an id of their own"
                faults.append(_wrong(name, "empty for a company", remedy))
        zeros = "a spreadsheet may have dropped a leading zero"
        if not new.has_foreign_tax_number and not re.fullmatch("([0-9]{9})?", new.tax_number):
            wanted = Message("nine digits, unless <field tax_kind> is foreign")
            faults.append(_wrong("tax_number", wanted, zeros))
        if new.country == "US" and not re.fullmatch("([0-9]{5}|[0-9]{9})?", new.zip):
            faults.append(_wrong("zip", "five or nine digits in the US", zeros))
        return new, faults

    def missing(self) -> list[str]:
        """The fields that a filing asks for, and that are empty."""
        wanted = ["last_name", "first_name", "birth_date", *_ADDRESS, *_DOCUMENT]
        if self.company:
            wanted = [*_ADDRESS, *(_DOCUMENT if self.id_kind or self.id_number else ())]
        if self.country in WITH_STATES:
            wanted += ["state", "zip"]
        if self.country in ("US", ""):
            wanted.append("tax_number")
        if self.id_kind == "license" and self.id_country in WITH_STATES:
            wanted.append("id_state")
        return [name for name in wanted if not getattr(self, name)]

    def masked(self) -> dict[str, str]:
        """The fields, masked so that they tell patrons apart but identify nobody."""
        shown = {name: value and "***" for name, value in asdict(self).items()}
        for name in _NAMES:
            shown[name] = getattr(self, name)[:1] + shown[name]
        for name in ("tax_number", "id_number", "phone", *ACCOUNTS):
            shown[name] += getattr(self, name)[4:][-4:]
        plain = ("state", "country", "tax_kind", "id_kind", "id_country", "id_state", "id_expiry")
        return shown | {name: getattr(self, name) for name in (*plain, "suffix")}

    def differences(self, other: "PatronIdentity") -> list[str]:
        """The fields in which the two differ by more than letter case."""
        theirs = asdict(other)
        return [n for n, value in asdict(self).items() if value.casefold() != theirs[n].casefold()]

    def is_found_by(self, text: str) -> bool:
        """Whether each word starts one of the names, or the text ends one of the numbers."""
        names = _words(" ".join(getattr(self, name) for name in (*_NAMES, "suffix")))
        # Chinese names are written with no space, and the family name first.
        whole = self.first_name, self.last_name + self.first_name
        names += ["".join(_words(name)) for name in whole]
        phone = self.phone and f"1{self.phone}"
        words, numbers = _words(text), (self.tax_number, self.id_number, phone)
        code = "".join(words).upper()
        if len(code) > 3 and any(number.endswith(code) for number in numbers):
            return True
        return bool(words) and all(any(name.startswith(w) for name in names) for w in words)

    def is_named_in(self, text: str, *, by_name: bool = True) -> bool:
        """Whether a text holds this person's tax or document number, or their last name."""
        squeezed = re.sub(r"[\W_]", "", text).upper()
        if any(len(code) > 5 and code in squeezed for code in (self.tax_number, self.id_number)):
            return True
        name = re.escape(self.last_name or self.company)
        return by_name and bool(name and re.search(rf"(?<![\w-]){name}(?![\w-])", text, re.I))


def _words(text: str) -> list[str]:
    """In lower case, and with no accents."""
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", normalize("NFKD", text)).casefold())


def _tidied(name: str, value: str) -> str:
    if name not in PatronIdentity.__struct_fields__:
        known = [
            Message("<choice {name}>", name=detail) for detail in PatronIdentity.__struct_fields__
        ]
        raise BadRecord(
            "unknown-field",
            ByInterface(
                command="an identity has no `{name}`", page="an identity has no {name:quoted}"
            ),
            "use {known}",
            field=name,
            name=name,
            known=known,
        )
    text = " ".join(value.split())
    if not text.isprintable():
        raise _wrong(name, "text with no control or hidden characters")
    if not text:
        return ""
    if name in _CODES:
        text = normalize("NFKC", text)
        if name == "phone":
            # A North American number is filed without its country code.
            text = re.sub(r"^(\+ ?1|1(?=[-. (]+\d{3}[-. )]+\d{3}[-. ]\d{4}$)|\+)", "", text)
        text = re.sub("[-. /()]", "", text).upper()
        text = "US" if text in ("USA", "UNITEDSTATES") and name.endswith("country") else text
        if not re.fullmatch(_CODES[name][0], text):
            raise _wrong(name, _CODES[name][1])
    elif len(text) > (most := _LONGEST.get(name, _LONGEST_OTHER)):
        raise _wrong(
            name, Message("at most {most} characters, which is all that a filing takes", most=most)
        )
    elif name == "birth_date":
        return _date(name, text, date.today(), "a past date, written like 1970-12-31")
    elif name == "id_expiry":
        return _date(name, text, date.max, "a date, written like 2031-12-31")
    elif name == "gender":
        for gender, spellings in _GENDERS.items():
            if re.fullmatch(spellings, text, re.I):
                return gender
        raise _wrong(name, "male or female", "leave it empty if it is neither, or is not known")
    elif name == "email" and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", text):
        raise _wrong(name, "one address, written like name@example.com")
    elif name == "id_kind":
        word = re.sub("[^a-z]", "", text.lower())
        return next((kind for kind in _ID_KINDS if re.fullmatch(_ID_KINDS[kind], word)), text)
    return text.lower() if name == "tax_kind" else text


def _date(name: str, text: str, latest: date, wanted: str) -> str:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if not date(1900, 1, 1) <= day <= latest:
        raise _wrong(name, wanted)
    return day.isoformat()


def _wrong(name: str, wanted: Text, remedy: str = "") -> Refusal:
    return BadRecord(
        "bad-value", "<field {name}> must be {wanted}", remedy, field=name, name=name, wanted=wanted
    )
