"""Reads money as spreadsheets and tills write it, into exact decimal text."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from cli.readers.formats.cells import Cell, Formatted, is_nothing, plain
from cli.readers.options import Setting
from cli.readers.remarks import Fact, Remark, Settled
from cli.readers.spellings import section
from cli.readers.values.conventions import Convention, possible_in_all
from cli.readers.values.unknown_words import Asked, UnknownWords
from ledger.errors import BadRecord, Refusal
from ledger.messages import Message
from ledger.values.money import Currency

_LONGEST = 64
_UNIT = re.compile(r"[A-Z]{0,3}\$|[A-Z]{3}|[€£¥₩₱₹₫฿元円원]")
_DIGITS = re.compile(r"[.,]?[0-9](.*[0-9])?\.?")
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
# For each decimal mark: how to turn a number's marks into those of English.
_MARKS = {"point": str.maketrans("' ", ",,"), "comma": str.maketrans(",.' ", ".,,,")}
# A binary fraction that stands for a whole number of cents is nearer to it than this.
_FLOAT_ERROR = Decimal("1e-6")


def readings(cell: Cell) -> Mapping[str, str]:
    """What a cell's amount would be under each decimal mark, point or comma, that can read it."""
    if isinstance(cell, Decimal):
        return dict.fromkeys(_MARKS, _exact(cell))
    return _parse(cell)[0] if isinstance(cell, str) else {}


def unit(cell: Cell) -> str:
    """The currency's sign or code that a cell shows, if any."""
    if isinstance(cell, Formatted):
        return cell.unit
    return _parse(cell)[1] if isinstance(cell, str) else ""


@lru_cache(maxsize=4096)
def _parse(cell: str) -> tuple[dict[str, str], str]:
    text = plain(cell).upper().translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    # Excel's accounting format writes zero as a dash after the currency's sign.
    text = re.sub(r"(?<=[$€£¥ ])-(?=\D*$)", "0", text) if not _DIGITS.search(text) else text
    if len(text) > _LONGEST or not (digits := _DIGITS.search(text)):
        return {}, ""
    before, after = text[: digits.start()], text[digits.end() :]
    units = _UNIT.findall(f"{before} {after}")
    sign = _SIGNS.get(_UNIT.sub("", f"{before} {after}").replace(" ", ""))
    if sign is None or units[:-1] not in ([], ["$"]):
        return {}, ""
    numbers = {mark: _number(digits[0].translate(table)) for mark, table in _MARKS.items()}
    values = {mark: _exact(n.copy_sign(sign)) for mark, n in numbers.items() if n is not None}
    if (
        len(values) == 2
        and "," in text
        and re.search("(?<!R)[$£¥₩].*#|[元円원]", f"{before}#{after}")
    ):
        # Beside these signs, a comma before three digits is never a decimal mark.
        del values["comma"]
    return values, units[-1] if units else ""


def _number(text: str) -> Decimal | None:
    """A number as English writes it, with thousands in threes or the Indian way."""
    from babel.numbers import parse_decimal

    for locale in ("en_US", "en_IN") if "_" not in text and text.isascii() else ():
        with suppress(ValueError, ArithmeticError):
            number: Decimal = parse_decimal(text.removesuffix("."), locale, strict=True)
            return number if number.is_finite() else None
    return None


def _exact(number: Decimal) -> str:
    """A number as text, without trailing zeros, which would count as decimal places."""
    if abs(number.adjusted()) > _LONGEST:
        return str(number)
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def is_foreign(sign: str, currency: Currency) -> bool:
    return sign not in ("", "¤") and currency.code not in section("currencies").get(sign, [sign])


def in_other_currency(what: Message, currency: Currency) -> Refusal:
    return BadRecord(
        "bad-amount",
        "{what} is not in the ledger's currency, {currency}",
        "convert it, or use a ledger in its own<aside `init` and `check` take --currency>",
        what=what,
        currency=currency.code,
    )


def require_own(sign: str, cell: Cell, currency: Currency, field: str) -> None:
    """Refuse a cell whose sign or code is not that of the ledger's currency."""
    if is_foreign(sign, currency):
        what = Message("{cell:quoted}", cell=str(cell))
        raise in_other_currency(what, currency).about(field)


def require_own_code(cell: Cell, currency: Currency) -> None:
    """Refuse a row whose column of currencies names another than the ledger's."""
    require_own(plain(cell).upper(), cell, currency, "currency")


def unit_in_header(header: str) -> str:
    """The currency that a header such as `Stake (HKD)`, `stake_eur` or `€5` names, if any."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain(header))
    if sign := re.search(r"[A-Z]{0,3}\$|[€£¥₩₱₹₫฿]|(?<=\()[元円원](?=\))", text):
        return sign[0]
    if names := [n for n in section("currencies") if n[1:] and not n.isascii() and n in text]:
        return names[0]
    # Some codes are words too, as in `Top up` and `All bets`, and count only in brackets.
    for bracket, word in re.findall(r"([(\[]?)(?<![a-zA-Z])([a-zA-Z]{3})(?![a-zA-Z])", text):
        code = str(word).upper()
        if any(code in (sign, *codes) for sign, codes in section("currencies").items()):
            return code
        with suppress(Refusal):
            if bracket:
                return Currency.named(code).code
    return ""


def units_in_title(title: str) -> list[str]:
    """The currencies that a title such as `All amounts in HK$` names."""
    known = {code for sign, codes in section("currencies").items() for code in (sign, *codes)}
    signs = re.findall(r"\b[A-Z]{1,3}\$|\b[A-Z]{3}\b|[€£¥₩₱₹₫฿]", title)
    return [sign for sign in signs if sign in known]


class AmountColumns:
    """The money columns of one sheet. Call `see` on every cell, then `settle`, then `read`."""

    def __init__(self, setting: Setting, is_paper: bool = False) -> None:
        self._given, self._currency = setting.options.decimal, setting.currency
        # A sum on paper is read as if its currency's sign stood before it.
        signs = [sign for sign in "$£¥" if is_paper and not is_foreign(sign, self._currency)]
        self._sign = "".join(signs[:1])
        self._columns: dict[str, Convention] = {}
        self._marks: dict[str, str] = {}
        self._earlier, self._formats = setting.earlier.decimal, UnknownWords(setting.options)

    def see(self, line: int, column: str, cell: Cell) -> None:
        if isinstance(cell, str):
            if column not in self._columns:
                self._columns[column] = Convention("decimal", tuple(_MARKS))
            self._columns[column].see(line, cell, readings(self._sign + cell) or readings(cell))
        elif is_foreign(sign := unit(cell), self._currency):
            text = Message(
                "column {column:quoted} is formatted as {unit}; if it holds that currency, "
                "convert it first",
                column=column,
                unit=sign,
            )
            own = self._currency.code
            meaning = Message("the sign is only the cells' format, and they hold {own}", own=own)
            self._formats.meaning(Asked(line, column, "other-currency", text), sign, {own: meaning})

    def settle(self) -> Iterator[Remark]:
        agreed = possible_in_all(_MARKS, self._columns.values())
        for name, column in self._columns.items():
            self._marks[name] = self._given or (
                yield from column.choice(name, agreed, self._earlier)
            )
        if self._marks:
            yield Fact("decimal", " and ".join(dict.fromkeys(self._marks.values())))
        marks = {self._marks[name] for name, column in self._columns.items() if column.matters}
        if len(marks) == 1:
            yield Settled("decimal", marks.pop())
        yield from self._formats.remarks()

    def read(self, field: str, column: str, cell: Cell) -> str | None:
        if is_nothing(cell):
            return None
        mark = self._marks.get(column, "point")
        if (amount := readings(cell).get(mark)) is None:
            raise BadRecord(
                "bad-amount",
                "{cell:quoted} in column {column:quoted} is not an amount",
                "write it like {example}",
                field=field,
                cell=plain(cell),
                column=column,
                example="1250.50" if mark == "point" else "1250,50",
            )
        if isinstance(cell, str):
            require_own(unit(cell), cell, self._currency, field)
        with suppress(ArithmeticError):
            if len(amount.partition(".")[2]) > self._currency.places or "E" in amount:
                whole = round(Decimal(amount), self._currency.places)
                return _exact(whole) if abs(whole - Decimal(amount)) < _FLOAT_ERROR else amount
        return amount
