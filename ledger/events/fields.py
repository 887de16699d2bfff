"""Reads the fields that a score of unrelated events have, each with the same name and meaning.

These look for the field by its name. A list of the types would miss the next one that is added,
and a patron or a signer would then drop out of a search in silence.
"""

from typing import cast

from ledger.events.base import Event, Signed
from ledger.events.cash import ForeignCash


def patron_of(event: Event) -> str | None:
    return cast("str | None", getattr(event, "patron", None))


def patrons_of(event: Event) -> list[str]:
    """Its patron, or the ids that it links or tells apart."""
    ids = patron_of(event), getattr(event, "same_as", None), *getattr(event, "patrons", ())
    return [id for id in ids if id]


def round_of(event: Event) -> int | None:
    return cast("int | None", getattr(event, "round", None))


def reason_of(event: Event) -> str | None:
    return cast("str | None", getattr(event, "reason", None))


def marker_of(event: Event) -> str | None:
    return cast("str | None", getattr(event, "marker", None))


def foreign_cash_of(event: Event) -> ForeignCash | None:
    return cast("ForeignCash | None", getattr(event, "foreign_cash", None))


def signed_of(event: Event) -> Signed:
    """Who signed it, in each role. It is empty if nobody did."""
    return cast(Signed, getattr(event, "signed", None) or {})
