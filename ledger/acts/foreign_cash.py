"""The fields of cash in another currency, which buy-ins, payments and counts share."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Protocol

from msgspec import Meta

from ledger.errors import BadRecord
from ledger.events.cash import ForeignCash
from ledger.records.asking import Ask
from ledger.records.base import like
from ledger.values.money import Currency

_RATE_PLACES = 10
_LINE = re.compile(r"([A-Za-z]{3}) +([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(\.[0-9]+)? *(?:at|@) *(\S+)")

ForeignCurrency = Annotated[
    str,
    like("[A-Za-z]{3}", "CAD", 3),
    Ask(help="Only if the cash was foreign: its code, such as CAD.", rank=5),
]
ForeignAmount = Annotated[
    Decimal, Meta(examples=["4000"]), Ask(help="How much of that currency.", rank=5)
]
Rate = Annotated[
    Decimal, Meta(examples=["0.73"]), Ask(help="What one unit of it was taken for.", rank=5)
]
Country = Annotated[
    str,
    like("[A-Za-z]{2}", "FR", 2),
    Ask(help="For a currency of several countries, such as the euro: which issued it.", rank=5),
]


class MayBeForeign(Protocol):
    foreign_currency: str | None
    foreign_amount: Decimal | None
    rate: Decimal | None
    country: str | None


def foreign_cash(
    record: MayBeForeign, worth: int, own: Currency, *, is_cash: bool = True
) -> ForeignCash | None:
    """`worth` is the record's amount, in the ledger's `own` currency."""
    code, amount = record.foreign_currency, record.foreign_amount
    if (code, amount, record.rate, record.country) == (None,) * 4:
        return None
    if not is_cash:
        fault, remedy = "only cash can be foreign", "leave the foreign currency out"
        raise BadRecord("conflicting-values", fault, remedy, field="foreign_currency")
    if code is None or amount is None:
        name = "foreign_currency" if code is None else "foreign_amount"
        fault, remedy = "<field {name}> is missing", "foreign cash needs its currency and amount"
        raise BadRecord("missing-field", fault, remedy, field=name, name=name)
    currency = _foreign(code, own, "foreign_currency")
    amount = currency.decimal(currency.unsigned(amount, "foreign_amount"))
    rate = record.rate
    if rate is None:
        rate = Decimal(f"{own.decimal(worth) / amount:.{_RATE_PLACES}f}")
    else:
        _require_worth([(amount, _checked(rate, "rate"))], own.decimal(worth), "amount")
    country = record.country.upper() if record.country else country_of(currency.code)
    return ForeignCash(currency.code, f"{amount:f}", f"{rate.normalize():f}", country)


def foreign_cash_in(lines: Sequence[str], worth: int, own: Currency) -> tuple[ForeignCash, ...]:
    """Each line is like `CAD 4,000 at 0.73`. Together they must come to `worth`."""
    currencies = []
    for line in lines:
        parts = _LINE.fullmatch(line.strip())
        if not (parts and re.fullmatch(r"[0-9]*\.?[0-9]+", parts[4])):
            fault, remedy = "{line:quoted} is no currency and rate", "write it like CAD 400 at 0.73"
            raise BadRecord("bad-value", fault, remedy, field="currencies", line=line)
        currency, rate = _foreign(parts[1], own, "currencies"), Decimal(parts[4])
        amount = currency.unsigned(
            Decimal(parts[2].replace(",", "") + (parts[3] or "")), "currencies"
        )
        rate_text = f"{_checked(rate, 'currencies').normalize():f}"
        currencies.append(ForeignCash(currency.code, currency.text(amount), rate_text))
    if currencies:
        sums = [(Decimal(cash.amount), Decimal(cash.rate)) for cash in currencies]
        _require_worth(sums, own.decimal(worth), "foreign")
    return tuple(currencies)


def country_of(code: str) -> str | None:
    """An ISO 4217 code starts with that of its country, unless several countries share it."""
    return None if code == "EUR" or code[0] == "X" or code == "ANG" else code[:2]


def _foreign(code: str, own: Currency, field: str) -> Currency:
    try:
        currency = Currency.named(code)
    except BadRecord:
        fault, remedy = "{code:quoted} is no currency's code", "give one such as CAD"
        raise BadRecord("bad-value", fault, remedy, field=field, code=code) from None
    if currency.code == own.code:
        fault, remedy = "{code} is the ledger's own currency", "leave it out"
        raise BadRecord("conflicting-values", fault, remedy, field=field, code=own.code)
    return currency


def _checked(rate: Decimal, field: str) -> Decimal:
    if not (rate.is_finite() and 0 < rate < 10**9 and rate == round(rate, _RATE_PLACES)):
        fault = "{rate:quoted} is no rate above zero with up to {places} decimal places"
        raise BadRecord(
            "bad-value", fault, "write it like 0.73", field=field, rate=rate, places=_RATE_PLACES
        )
    return rate


def _require_worth(sums: list[tuple[Decimal, Decimal]], worth: Decimal, field: str) -> None:
    """A house may round each conversion to a whole unit."""
    converted = sum(amount * rate for amount, rate in sums)
    if abs(converted - worth) >= len(sums):
        raise BadRecord(
            "conflicting-values",
            "at that rate the foreign cash is worth {converted}, and <field {name}> is {worth}",
            "give its worth in the ledger's currency, and the rate for one foreign unit",
            field=field,
            name=field,
            converted=f"{converted:,.2f}",
            worth=worth,
        )
