"""A lead: something in the cards or the bets that chance seldom gives."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from hashlib import sha256
from math import exp, log
from typing import Literal, NamedTuple

from msgspec import json

Code = Literal[
    "repeated-run",
    "unshuffled",
    "card-knowledge",
    "side-bet-counting",
    "improbable-win",
    "dealer-patron",
    "both-hands",
]
LIMIT = 0.001
"""The greatest chance that makes a lead. For each code, that is one in 1,000 honest days."""
_LEAST = Decimal("1E-12")
_MOST_POSITIONS = 500


class Stretch(NamedTuple):
    """Some of a shoe's cards, by their places among those that were `drawn`."""

    stream: str
    places: Sequence[int]


class Point(NamedTuple):
    """One round: what came of it, and the mean and variance of that under chance."""

    value: float
    mean: float
    variance: float


class Series(NamedTuple):
    """A running total that can be drawn inside its band of luck."""

    title: str
    points: list[Point]
    is_money: bool = False


class Lead(NamedTuple):
    code: Code
    day: str | None
    subject: str
    """What tells it from the day's other leads of its code."""
    log_chance: float | None
    """The logarithm of a bound on the chance that an honest day would give as strong a lead.
    None for a way of betting that people choose together, and that is no matter of chance."""
    seen: str
    watched: str
    """All that was tested in the same way, such as `bettors watched (up to 40 a day)`."""
    tables: set[str]
    patrons: set[str]
    dealers: set[str]
    positions: list[int]
    stretches: Sequence[Stretch] = ()
    series: Series | None = None

    @property
    def chance(self) -> Decimal | None:
        """Rounded up to two figures. The methods are not trusted below one in a trillion."""
        if self.log_chance is None:
            return None
        return max(_LEAST, Context(2, ROUND_CEILING).create_decimal(exp(self.log_chance)))

    @property
    def message(self) -> str:
        if self.chance is None:
            return self.seen
        return (
            f"{self.seen} Among all the {self.watched}, chance would give this "
            f"at most once in {one_in(self.chance)} days."
        )

    @property
    def listed(self) -> list[int]:
        """The latest positions, no more than a spreadsheet's cell holds."""
        return sorted(set(self.positions))[-_MOST_POSITIONS:]

    @property
    def id(self) -> str:
        """It stays the same while the evidence grows."""
        return sha256(json.encode([self.code, self.day, self.subject])).hexdigest()[:10]


def one_in(chance: Decimal) -> str:
    """The inverse of a chance, rounded down to two figures."""
    return "a trillion" if chance == _LEAST else f"{Context(2, ROUND_FLOOR).divide(1, chance):,f}"


def is_rare(log_chance: float) -> bool:
    return log_chance <= log(LIMIT)


def log_mean(logs: Sequence[float]) -> float:
    """The logarithm of the mean of some numbers, from their logarithms."""
    top = max(logs)
    return top + log(sum(exp(value - top) for value in logs) / len(logs))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
