"""What FinCEN would object to in a patron's details, or in the casino's.

The codes are those of Attachment A of the CTR XML Schema User Guide 1.8, and the instructions those
of its Attachment C. No message quotes a patron's details.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from unicodedata import name as name_of_character

from ledger.events.compliance import FilerSet
from ledger.identities.identity import ACCOUNTS, PatronIdentity
from ledger.identities.places import TERRITORIES, WITH_STATES, countries, is_american, states
from ledger.messages import Message, Text

TEST_TCC = "TBSATEST"
# These are never part of a name or an address.
_PLACEHOLDERS = """AKA|A/K/A|DBA|D/B/A|COMPUTER.GENERATED|NOT.APPLICABLE|N/A|NON.?CUSTOMER
    |SAME.AS.ABOVE|SEE.ABOVE|SIGNATURE.CARD|UNKNOWN|XX+"""
# These can be, as in "customer service agent".
_ORDINARY = "CUSTOMER|NONE|OTHER|SAME|VARIOUS"
_VAGUE = "BUSINESS ?(MAN|WOMAN)|MERCHANT|RETAILER|RETIRED|SELF.?EMPLOYED|UNEMPLOYED"
_PATRONS_TEXTS = "last_name first_name middle_name suffix company street city id_kind occupation"
_PATRONS_CODES = "zip", "tax_number", "id_number", *ACCOUNTS
_LONGEST_DOCUMENT = 24


Level = Literal["fatal", "warning", "advice"]


class FilingError(NamedTuple):
    """FinCEN rejects a batch for a `fatal` error, and notes a `warning`. It may pass `advice`."""

    code: str
    message: Text
    level: Level = "warning"
    field: str | None = None
    """The detail that is at fault, if it is one."""

    @property
    def text(self) -> Message:
        return Message("{message} (FinCEN's {code})", message=self.message, code=self.code)

    def __str__(self) -> str:
        return self.text.worded()


def _error(
    code: str, field: str, template: str, level: Level = "warning", /, **values: object
) -> FilingError:
    """An error in one detail, which the template can call `<field {name}>`."""
    return FilingError(code, Message(template, name=field, **values), level, field)


def patron_errors(who: PatronIdentity, day: str) -> Iterator[FilingError]:
    """Those of a CTR for this gaming day. What can be marked unknown is left to `missing`."""
    yield from _place(who.country, who.state, "", ("C29", "C21", "C30"))
    yield from _place(who.id_country, who.issuing_state, "id_", ("C54", "C51", "C55"))
    if is_american(who.country) and who.zip:
        yield from _zip(who.zip, "C26")
    if who.tax_number:
        yield from _number("tax_number", who.tax_number, "C33")
    is_abroad = who.country and not is_american(who.country)
    if is_abroad and who.tax_number and not (who.tax_kind or who.has_foreign_tax_number):
        yield _error(
            "item 16",
            "tax_number",
            "a <field tax_number> of nine digits is filed as an {kind}; "
            "if it is another country's, give <field tax_kind> foreign",
            "advice",
            kind="EIN" if who.company else "SSN",
        )
    if len(who.id_number) > _LONGEST_DOCUMENT:
        yield _error(
            "C57",
            "id_number",
            "<field {name}> is over {most} characters; check it",
            most=_LONGEST_DOCUMENT,
        )
    elif who.id_number:
        yield from _number("id_number", who.id_number, "C57")
    # What is known of a document must be filed (p. 99), so its gaps cannot be marked unknown.
    for name, code in (("id_country", "C53"), ("id_state", "C50")):
        if who.id_kind and who.id_number and name in who.missing():
            yield _error(code, name, "the document has no <field {name}>; add it")
    if who.birth_date > day:
        yield _error("C39", "birth_date", "<field {name}> is after the transaction; check it")
    if len({*who.phone}) == 1:
        yield _error(
            "C42", "phone", "<field {name}> is one digit repeated; give the real one, or clear it"
        )
    for name in (*_PATRONS_TEXTS.split(), *_PATRONS_CODES):
        yield from _words(name, getattr(who, name), "clear it if it is not known")
    if is_latin(who.other_name):
        yield from _words("other_name", who.other_name, "give the name alone")
    else:
        left_out = "<field {name}> is not in Latin letters, so it is kept here and is not filed"
        yield _error("A12", "other_name", left_out, "advice")
    if re.fullmatch(_VAGUE, who.occupation, re.I):
        yield _error(
            "item 9", "occupation", "<field {name}> says too little; add the profession", "advice"
        )
    if "" < who.id_expiry < day:
        yield _error(
            "instruction 5",
            "id_expiry",
            "the document expired on {day}; see a newer one",
            "advice",
            day=who.id_expiry,
        )


def filer_errors(filer: FilerSet) -> Iterator[FilingError]:
    if filer.tcc == TEST_TCC:
        yield _error(
            "H22",
            "tcc",
            "<field {name}> {test} is taken by the test system alone",
            "advice",
            test=TEST_TCC,
        )
    elif not filer.tcc.startswith("P"):
        yield _error(
            "H22",
            "tcc",
            "<field {name}> does not start with P; "
            "give the one that FinCEN issued, or {test} for its test system",
            "fatal",
            test=TEST_TCC,
        )
    yield from _number("ein", filer.ein, "F8, E7, H18")
    yield from _zip(filer.zip, "F18, E18, H14")
    if filer.state not in states("US"):
        yield _error(
            "F15, E15, H11", "state", "<field {name}> is no US state or territory; give one like NV"
        )
    if len(filer.phone) != 10 or len({*filer.phone}) == 1:
        yield _error(
            "G6", "phone", "<field {name}> is no real number of 10 digits; leave out a leading 1"
        )
    for name in ("name", "trade_name", "street", "city", "office"):
        yield from _words(name, getattr(filer, name), "give the real one")
    if filer.office.casefold() in (filer.name.casefold(), "main office", "home office"):
        yield _error(
            "item 55", "office", "<field {name}> should name the office to contact", "advice"
        )


def _place(
    country: str, state: str, prefix: str, codes: tuple[str, str, str]
) -> Iterator[FilingError]:
    """The state of any other country is not filed, so it is not judged."""
    country_field, state_field = f"{prefix}country", f"{prefix}state"
    if country and country not in countries():
        hint = "GB for the United Kingdom" if country == "UK" else "a code such as US"
        yield _error(
            codes[0],
            country_field,
            "<field {name}> is no code that FinCEN takes; give {hint}",
            hint=hint,
        )
    elif state and state != country and (country in TERRITORIES or _is_territory(country, state)):
        yield _error(
            codes[2],
            country_field,
            "a US territory counts as a country; "
            "give its code as both <field {name}> and <field {state}>",
            state=state_field,
        )
    elif state and country in ("", *WITH_STATES):
        known = {code for land in WITH_STATES if country in ("", land) for code in states(land)}
        if state not in known:
            example = {"CA": "ON", "MX": "JAL"}.get(country, "NV")
            yield _error(
                codes[1],
                state_field,
                "<field {name}> is not of that country; give one like {example}",
                example=example,
            )


def _is_territory(country: str, state: str) -> bool:
    return country in ("", "US") and state in TERRITORIES


def _zip(zip: str, code: str) -> Iterator[FilingError]:
    if not re.fullmatch("[0-9]{5}((?!0000|9999)[0-9]{4})?", zip):
        yield _error(
            code, "zip", "<field {name}> must be 5 digits, or 9 that do not end in 0000 or 9999"
        )


def _number(name: str, number: str, code: str) -> Iterator[FilingError]:
    """The guide's example of a run has nine digits. A shorter one can be a real number."""
    if number.isdigit() and len({*number}) == 1:
        yield _error(code, name, "<field {name}> is one digit repeated; give the real one")
    elif len(number) > 4 and any(number in run for run in ("0123456789" * 4, "9876543210" * 4)):
        level: Level = "warning" if len(number) > 8 else "advice"
        yield _error(code, name, "<field {name}> is a run of digits in order; check it", level)


def is_latin(text: str) -> bool:
    """Whether a text has only Latin letters, with or without accents, and plain punctuation.

    The guide rejects a whole batch for "invalid characters", and does not say which those are.
    """
    return all(
        character.isascii()
        or character in "‘’–ºª°"
        or name_of_character(character, "").startswith(("LATIN ", "COMBINING "))
        for character in text
    )


def _words(name: str, text: str, remedy: str) -> Iterator[FilingError]:
    if not is_latin(text):
        yield _error(
            "A12",
            name,
            "<field {name}> is not in Latin letters, for which FinCEN may reject the whole batch; "
            "spell it in them, as a passport does",
        )
    is_code = name in _PATRONS_CODES
    whole = re.fullmatch(rf"\W*({_PLACEHOLDERS}|{_ORDINARY}|UNK)\W*", text, re.I | re.X)
    if whole or (not is_code and re.search(rf"\b({_PLACEHOLDERS})\b", text, re.I | re.X)):
        yield _error(
            "instruction 15",
            name,
            "<field {name}> holds a word such as UNKNOWN; {remedy}",
            remedy=remedy,
        )
    elif re.search(rf"\b({_ORDINARY})\b", text, re.I):
        yield _error("instruction 15", name, "<field {name}> holds a word such as OTHER", "advice")
