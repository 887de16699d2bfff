"""Knows an aged list of opening balances, and matches its columns to fields."""

import re
from collections.abc import Iterable, Mapping

from cli.readers.columns import looks, paper
from cli.readers.columns.unread import Doubt
from cli.readers.formats.cells import FileSheet, key, plain
from cli.readers.options import Setting
from cli.readers.spellings import meanings, section
from cli.readers.values.words import phrase
from ledger.messages import Message

OWN_COLUMNS = {"front_money": "front_money", "safekeeping": "front_money"}
"""The columns that a list may have for one kind of balance, and that kind."""
OWN_COLUMNS["returned_check"] = "returned_check"
_GROSS = "amount", "total", "markeramount"
_CALLED = r"\bag(ed|e?ing)\b|\bbalances\b|opening balance|brought forward|outstanding markers"
_OF_DEBTS = r"(?i)\bag(ed|e?ing)\b|marker|\bow(ed|ing)\b|outstanding|unpaid"
_NOT_NET = Message("payments would not be taken off; give what is still owed in a column Balance")
_AGES = re.compile(r"(\d+) ?(?:-|–|to) ?\d+|(?:over|>) ?(\d+)|(\d+) ?(?:\+|plus|and over)")
_AS_OF = re.compile(r"\bas (?:of|at)\b:? *(.*)", re.IGNORECASE)


def least_age(header: str) -> int | None:
    """The age, in days, at which a column such as `31-60` or `Over 90` begins."""
    text = re.sub(r" *days?\b.*", "", plain(header).lower())
    if not (ages := _AGES.fullmatch(text)):
        return 0 if text == "current" else None
    if ages[1]:
        return int(ages[1])
    # `90+` follows `61-90`, and `91+` says the same.
    return int(ages[2] or ages[3]) + (int(ages[2] or ages[3]) % 10 == 0 or bool(ages[2]))


def _field_named(header: str) -> str | None:
    if field := phrase(re.sub(r"\(.*", "", header), meanings("balances")):
        return field
    return "patron" if paper.field_named(header) == "patron" else None


def has_headers(headers: Iterable[str]) -> bool:
    """Whether they name a patron, and a balance or several ages."""
    names = list(headers)
    fields = {_field_named(name) for name in names}
    ages = sum(least_age(name) is not None for name in names)
    return "patron" in fields and bool(fields & {"amount", *OWN_COLUMNS} or ages > 1)


def is_aged_list(sheet: FileSheet, setting: Setting, file: str) -> bool:
    """A log of transactions may have a running balance, so the headers alone seldom tell."""
    headers, fields = sheet.headers.values(), paper.named(sheet.headers.values(), setting)
    if not has_headers(headers) or fields & {"at", "in", "out", "direction", "tender"}:
        return False
    titles = re.sub("[-_]", " ", " ".join(paper.titles_of(sheet, file))).lower()
    if re.search(_CALLED, titles) or sum(least_age(name) is not None for name in headers) > 1:
        return True
    is_owed = any(looks.header_words(name) & {"balance", "outstanding", "owed"} for name in headers)
    return is_owed and fields.isdisjoint({"table", "day", *paper.MONEY})


def assign(sheet: FileSheet, setting: Setting, file: str) -> paper.PaperColumns:
    """A column of ages has the field `amount.DAYS`, and one of `OWN_COLUMNS` has `amount.KIND`."""
    given = setting.options.columns
    columns = {field: sheet.find(header) for field, header in given.items() if header}
    taken = {*columns.values(), *map(sheet.named, setting.options.ignore)}
    free = {column: header for column, header in sheet.headers.items() if column not in taken}
    for field in (field for field in paper.fields_of("balances") if field not in given):
        names = section("balances").get(field, [])
        named = [column for column in free if _field_named(free[column]) == field]
        if field == "amount" or field in OWN_COLUMNS:
            named = [c for c in named if paper.fits(sheet, c, "amount", "balances")]
        named.sort(key=lambda c: (c not in sheet.samples, [*names, c].index(c)))
        if named:
            columns[field] = named[0]
    columns = {f"amount.{f}" if f in OWN_COLUMNS else f: column for f, column in columns.items()}
    if "issued_on" not in columns or "amount" not in columns:
        ages = {column: least_age(header) for column, header in free.items()}
        columns |= {f"amount.{age}": column for column, age in ages.items() if age is not None}
    constants = {}
    for row in sheet.titles:
        if as_of := _AS_OF.search(" ".join(plain(cell) for cell in row).strip()):
            constants["as_of"] = as_of[1].removesuffix(" 00:00:00")
    titles = paper.titles_of(sheet, file)
    kinds = {kind for title in titles for kind in _kinds_in(title)}
    if not kinds and re.search(
        _OF_DEBTS, " ".join([*titles, free.get(columns.get("amount", ""), "")])
    ):
        kinds = {"marker"}
    has_rest = any(
        field.partition(".")[2] not in OWN_COLUMNS for field in columns if "amount" in field
    )
    if len(kinds) == 1 and has_rest and "type" not in columns:
        constants["type"] = kinds.pop()
    return paper.PaperColumns(columns, {}, {**constants})


def _kinds_in(title: str) -> set[str]:
    return {
        kind for word, kind in paper.types_of("balances").items() if word[5:] and word in key(title)
    }


def doubt_of(sheet: FileSheet, column: str, read: Mapping[str, str]) -> Doubt | None:
    header, cells = sheet.headers[column], sheet.samples[column]
    unfilled = [field for field in paper.fields_of("balances") if field not in read]
    if any(paper.type_named(cell, "balances") for cell in cells) and "type" in unfilled:
        return Doubt("type")
    is_gross = read.get("amount") in _GROSS
    if _field_named(header) == "amount" and "amount" in read and key(header) not in _GROSS:
        return Doubt("amount")
    if is_gross and looks.are_numbers(cells) and looks.header_words(header) & {"paid", "payment"}:
        return Doubt(None, is_unclear=True, note=_NOT_NET)
    if looks.are_times(cells):
        is_due = looks.header_words(header) & {"due", "last"}
        return None if is_due or "issued_on" in read else Doubt("issued_on", unfilled)
    is_beside = any(looks.has_word(header, name) for name in ("remarks", "staff", "places"))
    is_beside = is_beside or looks.has_word(header, "of_a_balance")
    if (is_beside or least_age(header) is not None or _field_named(header) == "amount") and (
        "patron" in read and any(field.startswith("amount") for field in read)
    ):
        return None
    return Doubt(None, unfilled, is_unclear=looks.are_numbers(cells) or "patron" in unfilled)
