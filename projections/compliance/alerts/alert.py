"""An alert: a pattern that a compliance officer should look into."""

from typing import Literal, NamedTuple

Code = Literal["structuring", "offsetting-bets", "minimal-gaming", "chip-walking"]


class Alert(NamedTuple):
    day: str
    code: Code
    patrons: list[str]
    positions: list[int]
    tables: set[str]
    message: str
