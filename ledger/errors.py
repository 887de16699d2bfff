"""The two ways an operation ends badly: its input is refused, or the store is out of reach."""

from typing import Literal

Code = Literal[
    "bad-record",
    "id-reused",
    "table-not-open",
    "table-already-open",
    "no-shoe",
    "shoe-reused",
    "betting-closed",
    "card-not-due",
    "card-missing",
    "card-exhausted",
    "wrong-winner",
    "unknown-reference",
    "already-voided",
    "slip-reused",
    "marker-reused",
    "over-repayment",
    "two-signers",
]


class Refusal(Exception):
    """Input that is impossible or against the rules. Nothing of it was stored.

    `index` counts from 0 among the records that were submitted together.
    """

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message
        self.index: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Unavailable(Exception):
    """The store or the key cannot be used. A write may have landed: send the same ids again."""


class ReadOnly(Unavailable):
    """The store can be read, but not written by this user or at this moment."""


class Damaged(Unavailable):
    """The store holds something that this release did not write."""

    def __str__(self) -> str:
        return f"{self.args[0]}; run `pitledger verify`, and restore a backup if it fails"


def shown(value: object) -> str:
    """Quote someone's input in a message, at a length that stays readable."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
