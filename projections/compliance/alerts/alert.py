"""What every kind of alert gives."""

from typing import Literal, NamedTuple

from projections.books.as_of import AsOf

Code = Literal["structuring", "offsetting-bets", "minimal-gaming", "chip-walking"]


class Alert(NamedTuple):
    day: str
    code: Code
    patrons: list[str]
    positions: list[int]
    tables: set[str]
    message: str


def amount(snapshot: AsOf, minor: int) -> str:
    """Money within a sentence."""
    return f"{snapshot.ledger.currency.decimal(minor):,}"
