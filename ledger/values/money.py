"""Money is a whole number of the currency's minor unit. It is text only in input and output."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

from ledger.errors import BadRecord
from ledger.messages import Joined, Message
from ledger.values.naming import field_name

# ISO 4217 as of 2026-01-01, by decimal places. The last line of those with two holds the codes for
# tests and for no currency, and those withdrawn lately, for old books.
_CODES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BMD BND BOB BOV BRL BSD BTN BWP BYN BZD
        CAD CDF CHE CHF CHW CNY COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP
        GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK
        LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO
        NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS
        SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST
        XAD XCD XCG YER ZAR ZMW ZWG
        XTS XXX ANG BGN CUC HRK SLL ZWL""",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_PLACES = {code: places for places, codes in _CODES.items() for code in codes.split()}
_MAX_DIGITS = 15
_A_CHIP = Message("a chip")
_SUM_OF_CHIPS = Message("the sum of <field chips>")


class Currency:
    """A currency's code and decimal places, with exact conversion to and from its minor unit."""

    def __init__(self, code: str, places: int) -> None:
        self.code = code
        self.places = places
        self._read: dict[str, int] = {}

    @classmethod
    def named(cls, code: str) -> "Currency":
        code = code.upper()
        if code not in _PLACES:
            swapped = [known for known in _PLACES if sorted(known) == sorted(code)]
            raise BadRecord(
                "bad-option",
                "currency {currency:quoted} is not an ISO 4217 code",
                "give one such as {examples}",
                field="currency",
                currency=code,
                examples=Joined(" or ", [*swapped] or ["USD"]),
            )
        return cls(code, _PLACES[code])

    def signed(self, amount: Decimal, field: str = "amount", called: Message | None = None) -> int:
        """Convert to minor units, refusing an amount that cannot be converted exactly.

        A refusal calls the amount by its field's name, unless it is `called` something else.
        """
        text = str(amount)
        if (minor := self._read.get(text)) is not None:
            return minor
        exponent = amount.as_tuple().exponent
        if not isinstance(exponent, int) or amount.adjusted() >= _MAX_DIGITS:
            raise BadRecord(
                "bad-amount",
                "{name} {text:quoted} must be a number below 10^15",
                field=field,
                name=called or field_name(field),
                text=text,
            )
        # Programs that keep yen in floats write 100.0. Three zeros could be a thousands mark.
        if -exponent > self.places and (exponent < -2 or amount % 1):
            raise BadRecord(
                "bad-amount",
                "{name} {text:quoted} has more decimal places than {currency}",
                "give at most {places}",
                field=field,
                name=called or field_name(field),
                text=text,
                currency=self.code,
                places=self.places,
            )
        numerator, denominator = amount.as_integer_ratio()
        if len(self._read) > 10_000:
            self._read.clear()
        minor = self._read[text] = numerator * int(10**self.places) // denominator
        return minor

    def unsigned(
        self,
        amount: Decimal,
        field: str = "amount",
        called: Message | None = None,
        *,
        zero: bool = False,
    ) -> int:
        """Like `signed`, refusing an amount below zero and, without `zero`, zero itself."""
        minor = self.signed(amount, field, called)
        if minor < 0 or (minor == 0 and not zero):
            bound = "zero or more" if zero else "above zero"
            raise BadRecord(
                "bad-amount",
                "{name} is {amount}, and must be {bound}",
                field=field,
                name=called or field_name(field),
                amount=amount,
                bound=bound,
            )
        return minor

    def chips(
        self, amount: Decimal | None, chips: Mapping[str, int] | None, *, zero: bool = False
    ) -> tuple[int, dict[int, int] | None]:
        """The sum that `amount`, `chips` or both state, and the count of each denomination."""
        if chips is None:
            if amount is None:
                raise BadRecord(
                    "missing-field",
                    "<field amount> is missing",
                    "give it, or <field chips>",
                    field="amount",
                )
            return self.unsigned(amount, zero=zero), None
        # One denomination can be written in two ways, as 100 and 100.00.
        counts = Counter[int]()
        for chip, count in chips.items():
            counts[self._denomination(chip)] += count
        worth = sum(chip * count for chip, count in counts.items())
        if amount is not None and self.signed(amount) != worth:
            raise BadRecord(
                "conflicting-values",
                "<field chips> add up to {worth} but <field amount> is {amount}",
                "count again",
                field="chips",
                worth=self.decimal(worth),
                amount=amount,
            )
        self.unsigned(self.decimal(worth), "chips", _SUM_OF_CHIPS, zero=zero)
        return worth, dict(sorted(counts.items()))

    def _denomination(self, text: str) -> int:
        try:
            return self.unsigned(Decimal(text), "chips", _A_CHIP)
        except InvalidOperation:
            fault, remedy = "<field chips> has a chip of {text:quoted}", "write it like 100 or 0.50"
            raise BadRecord("bad-amount", fault, remedy, field="chips", text=text) from None

    def decimal(self, minor: int) -> Decimal:
        return Decimal(f"{minor}E-{self.places}")

    def text(self, minor: int) -> str:
        """Minor units as decimal text, such as `-12.50`."""
        return decimal_text(minor, self.places)


def percent(rate: str) -> str:
    """A rate such as `0.011` as `1.1%`."""
    return f"{(Decimal(rate) * 100).normalize():f}%"


def decimal_text(scaled: int, places: int) -> str:
    digits = str(abs(scaled)).rjust(places + 1, "0")
    number = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return "-" + number if scaled < 0 else number
