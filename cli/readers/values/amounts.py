"""Reads money as spreadsheets and tills write it, into exact decimal text."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from cli.readers.reading import Reading
from cli.readers.values.cells import Cell, is_nothing, plain
from cli.readers.values.conventions import Convention
from ledger.errors import BadRecord, shown

_LONGEST = 64
_UNIT = r"(?:[A-Z]{0,3}\$|[A-Z]{3}|[€£¥₩₱₹₫฿元円])"
_AMOUNT = re.compile(
    rf"(?P<before>[-+( ]*(?P<first>{_UNIT})?[-+( ]*)"
    r"(?:(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<power>E[-+]?\d{1,2})?|(?P<dash>(?<=[$€£¥ ])-))"
    rf"(?P<after>[-) ]*(?P<last>{_UNIT})?[-) ]*)",
    re.ASCII,
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_NUMBERS = {
    # Thousands in threes, or the Indian way: 12,34,567.
    name: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\2)*\d{{3}}"
        rf"|[1-9]\d?[{group}](?:\d\d[{group}])+\d{{3}})"
        rf"(?:[{mark}](\d*))?"
    )
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
_CURRENCIES = {
    "$": "USD CAD AUD NZD HKD SGD TWD MOP BSD MXN ARS CLP COP DOP UYU",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "S$": "SGD",
    "NT$": "TWD",
    "MOP$": "MOP",
    "R$": "BRL",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "円": "JPY",
    "元": "CNY HKD MOP TWD",
    "RMB": "CNY",
    "₩": "KRW",
    "₱": "PHP",
    "₹": "INR",
    "₫": "VND",
    "฿": "THB",
}


def readings(cell: Cell) -> Mapping[str, str]:
    """What a cell's amount would be under each decimal mark, point or comma, that can read it."""
    if isinstance(cell, Decimal):
        return dict.fromkeys(_NUMBERS, _exact(cell))
    return _parse(cell)[0] if isinstance(cell, str) else {}


@lru_cache(maxsize=1024)
def _parse(cell: str) -> tuple[dict[str, str], str]:
    text = plain(cell).upper().translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    found = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    sign = found and _SIGNS.get(re.sub("[^-+()]", "", found["before"] + found["after"]))
    if not found or sign is None or (found["last"] and found["first"] not in (None, "$")):
        return {}, ""
    unit, values = found["last"] or found["first"] or "", {}
    for name, pattern in _NUMBERS.items():
        # Excel's accounting format writes zero as a dash after the currency's sign.
        if number := pattern.fullmatch("0" if found["dash"] else found["digits"]):
            whole = re.sub(r"\D", "", number[1])
            values[name] = _exact(Decimal(f"{sign}0{whole}.{number[3] or 0}{found['power'] or ''}"))
    if len(values) == 2 and "," in text and found["first"] in ("$", "US$", "HK$", "£", "¥"):
        # Where these signs lead, a comma before three digits is never a decimal mark.
        del values["comma"]
    return values, unit


def _exact(number: Decimal) -> str:
    """A number as text, without trailing zeros, which would count as decimal places."""
    if abs(number.adjusted()) > _LONGEST:
        return str(number)
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


class AmountColumns:
    """The money columns of one file. Call `see` on every cell, then `settle`, then `read`."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._columns: dict[str, Convention] = {}
        self._marks: dict[str, str] = {}

    def see(self, line: int, column: str, cell: Cell) -> None:
        if isinstance(cell, str):
            if column not in self._columns:
                self._columns[column] = Convention("--decimal", tuple(_NUMBERS))
            self._columns[column].see(line, cell, readings(cell))

    def settle(self) -> None:
        columns = self._columns
        agreed = [mark for mark in _NUMBERS if all(mark in c.possible for c in columns.values())]
        for name, column in columns.items():
            self._marks[name] = self._reading.options.decimal or column.choice(name, agreed)
        if self._marks:
            self._reading.how["decimal"] = " and ".join(dict.fromkeys(self._marks.values()))

    def read(self, column: str, cell: Cell) -> str | None:
        if is_nothing(cell):
            return None
        mark = self._marks.get(column, "point")
        if (amount := readings(cell).get(mark)) is None:
            raise BadRecord(
                "bad-amount",
                f"{shown(plain(cell))} in column {shown(column)} is not an amount; "
                f"write it like {'1250.50' if mark == 'point' else '1250,50'}",
            )
        if isinstance(cell, str):
            self.require_own(_parse(cell)[1], cell)
        return amount

    def require_own(self, unit: str, cell: Cell) -> None:
        code = self._reading.currency.code
        if unit and code not in _CURRENCIES.get(unit, unit).split():
            raise BadRecord(
                "bad-amount",
                f"{shown(cell)} is not in the ledger's currency, {code}; convert it, or use a "
                "ledger in its own (`init` and `check` take --currency)",
            )
