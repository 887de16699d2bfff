"""Each country's rules for reporting cash."""

from collections.abc import Container
from decimal import Decimal
from functools import cache
from typing import Any

from ledger.errors import BadRecord
from ledger.events.compliance import Regime

US_DUE_DAYS, US_RETENTION_YEARS = 15, 5
CURRENCY_OF: dict[Regime, str] = {
    "us": "USD",
    "canada": "CAD",
    "australia": "AUD",
    "singapore": "SGD",
}
COUNTRY_OF: dict[Regime, str] = {"us": "US", "canada": "CA", "australia": "AU", "singapore": "SG"}
_AMOUNTS = {"ctr": Decimal(10_000), "mtl": Decimal(3_000)}
# What each regime has in place of the defaults. A record's fingerprint depends on these.
REGIMES: dict[Regime, dict[str, Any]] = {
    "us": _AMOUNTS,
    "canada": _AMOUNTS | {"comparator": "at_least", "window": "24_hours", "counts": "all_payouts"},
    "australia": _AMOUNTS
    | {
        "comparator": "at_least",
        "window": "transaction",
        "due_days": 10,
        "due_in": "business_days",
    },
    "singapore": _AMOUNTS | {"comparator": "at_least"},
}


@cache
def public_holidays(place: str) -> Container[object]:
    """The dates of a country, such as `AU`, or of one of its states, such as `AU-NSW`."""
    from holidays import country_holidays

    country, _, state = place.partition("-")
    try:
        return country_holidays(country, subdiv=state or None)
    except NotImplementedError:
        raise BadRecord(
            "bad-value",
            "the public holidays of {place:quoted} are not known",
            "give a country's code, or a state's, such as AU or AU-NSW",
            field="holidays",
            place=place,
        ) from None
