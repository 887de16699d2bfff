"""An alert: a pattern that a compliance officer should look into."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple

from msgspec import json

Code = Literal[
    "structuring",
    "offsetting-bets",
    "minimal-gaming",
    "chip-walking",
    "same-identity",
    "lookalike-ids",
]


class Alert(NamedTuple):
    day: str
    code: Code
    patrons: list[str]
    positions: list[int]
    tables: set[str]
    message: str
    recorded_as: list[str]
    """Each person's id in their first record here. A link changes it only if it adds records."""
    hides_from: str | None = None
    """The first day that has a CTR if its ids are one person."""

    @property
    def order(self) -> tuple[str, str, list[str]]:
        return self.day, self.code, self.patrons

    @property
    def id(self) -> str:
        """It starts with the day, so that it can be found again. Cases hold it: never change it."""
        day = "" if self.code == "same-identity" else self.day.replace("-", "")
        identity = json.encode([self.code, day, sorted(self.recorded_as)])
        return f"{day or 'same'}-{sha256(identity).hexdigest()[:8]}"


def day_in(id: str) -> str | None:
    """The day that an alert's id starts with, if it has one."""
    return f"{id[:4]}-{id[4:6]}-{id[6:8]}" if id[:8].isdigit() else None


def first_named(records: Iterable[tuple[int, str | None]], person: str) -> str:
    """The patron of the earliest of these positions that names one."""
    return min(((at, patron) for at, patron in records if patron), default=(0, person))[1]
