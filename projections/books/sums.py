"""Adds up the takings of table days, in the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.takings import STATUSES
from projections.books.totals import DAY_TOTALS

Key = tuple[str | None, ...]


class LineSums(Struct, gc=False):
    """A line is a table's day or shift. A sum is None if it is unknown on all of its lines."""

    lines: int = 0
    lines_with_win: int = 0
    lines_with_variance: int = 0
    fills: int = 0
    credits: int = 0
    cash_recorded: int = 0
    cash_counted: int | None = 0
    markers_issued: int = 0
    markers_repaid: int = 0
    repaid_in_chips: int = 0
    drop: int = 0
    win: int | None = 0
    play_win: int | None = 0
    variance: int | None = 0
    commission: int = 0
    goodwill: int = 0
    free_items: int = 0
    turnover: int = 0
    premium_win: int = 0
    premium_drop: int = 0
    compared_win: int | None = 0
    """The win of the lines that have a variance."""
    drop_with_win: int = 0
    """This and the rest are of the lines that have a win."""
    repaid_in_chips_with_win: int = 0
    expected_win: int = 0
    win_variance: int = 0


class Sums(NamedTuple):
    """Trays do not add over time: each table has its first opener and its last closer."""

    last_day: str = ""
    status: str = ""
    """That of the line which has got least far."""
    signers: str | None = None
    game: str | None = None
    opener: int | None = 0
    closer: int | None = 0
    amounts: LineSums = LineSums()


_KEYS = {
    "day": "day",
    "month": "substr(day, 1, 7)",
    "table": "table_name",
    "line": "CAST(1000000 + n AS text)",
    "shift": "shift",
    "game": "game",
    "pit": "pit",
}
_STAGES = " ".join(f"WHEN '{status}' THEN {stage}" for stage, status in enumerate(STATUSES))
_STATE = f"max(day), min(CASE status {_STAGES} END), max(signers), max(game)"
# The least and the greatest of these texts are of the first and the last line that has an opener.
_LINE = f"day || {_KEYS['line']} || ':'"
_TRAYS = (
    f"min({_LINE} || CAST(opener AS text)), "
    f"max(CASE WHEN opener IS NOT NULL THEN {_LINE} || coalesce(CAST(closer AS text), '') END)"
)
_OF_EACH = """fills credits cash_recorded cash_counted markers_issued markers_repaid repaid_in_chips
    table_drop win play_win variance commission goodwill free_items
    turnover premium_win premium_drop"""
_WITH_WIN = "table_drop repaid_in_chips expected_win win_variance"
_AMOUNTS = ", ".join(
    [
        "count(*), count(win), count(variance)",
        *(f"SUM({column})" for column in _OF_EACH.split()),
        "SUM(CASE WHEN variance IS NULL THEN NULL ELSE win END)",
        *(f"SUM(CASE WHEN win IS NULL THEN 0 ELSE {column} END)" for column in _WITH_WIN.split()),
    ]
)


class _Part(NamedTuple):
    """The sums of one table's lines, or of tables that have one line each."""

    key: Key
    table: str
    state: tuple[str, int, str | None, str | None]
    trays: tuple[Any, Any]
    amounts: tuple[Any, ...]


class Grouped:
    """A period's lines, added up by some of the `_KEYS`.

    A `line` is the place of a shift in its table's day.
    """

    def __init__(
        self,
        as_of: AsOf,
        period: Period,
        table: str | None,
        keys: Sequence[str],
        *,
        by_shift: bool = False,
    ) -> None:
        self._keys = keys
        is_one_line_a_table = "day" in keys and (not by_shift or "shift" in keys)
        groups = [_KEYS[key] for key in keys] + ([] if is_one_line_a_table else ["table_name"])
        trays, width = "SUM(opener), SUM(closer)" if is_one_line_a_table else _TRAYS, len(groups)
        rows = as_of.totals.query(
            DAY_TOTALS,
            f"{', '.join(groups)}, {_STATE}, {trays}, {_AMOUNTS}",
            *(period, table, f"status <> '' AND {'is_shift' if by_shift else 'is_day'}"),
            then=f"GROUP BY {', '.join(groups)}",
        )
        self._parts = [
            _Part(
                row[: len(keys)],
                row[width - 1],
                row[width : width + 4],
                row[width + 4 : width + 6],
                row[width + 6 :],
            )
            for row in rows
        ]

    def sums(self) -> dict[Key, Sums]:
        """In the order of their keys."""
        groups: dict[Key, list[_Part]] = defaultdict(list)
        for part in self._parts:
            groups[part.key].append(part)
        in_order = sorted(groups, key=lambda key: [value or "" for value in key])
        return {key: _added(groups[key]) for key in in_order}

    def total(self) -> Sums:
        """It needs keys that leave the day out."""
        return _added(self._parts) if self._parts else Sums()


Grouper = Callable[..., Grouped]
"""`Grouped`, for the table and the kind of line that a report is of."""


def _added(parts: list[_Part]) -> Sums:
    if len(parts) == 1 and not isinstance(parts[0].trays[0], str):
        _, _, (day, stage, signers, game), trays, amounts = parts[0]
        return Sums(day, STATUSES[stage], signers, game, *trays, LineSums(*amounts))
    days, stages, signed, games = zip(*(part.state for part in parts), strict=True)
    columns = zip(*(part.amounts for part in parts), strict=True)
    return Sums(
        max(days),
        STATUSES[min(stages)],
        max(filter(None, signed), default=None),
        max(filter(None, games), default=None),
        *_trays(parts),
        LineSums(*map(_known_sum, columns)),
    )


def _trays(parts: list[_Part]) -> tuple[int | None, int | None]:
    openers, closers = list[int | None](), list[int | None]()
    by_table: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for part in parts:
        first, last = part.trays
        if isinstance(first, str) and isinstance(last, str):
            by_table[part.table].append((first, last))
        elif not (isinstance(first, str) or isinstance(last, str)):
            openers.append(first)
            closers.append(last)
    for ends in by_table.values():
        firsts, lasts = zip(*ends, strict=True)
        for amounts, line in ((openers, min(firsts)), (closers, max(lasts))):
            amount = line.partition(":")[2]
            amounts.append(int(amount) if amount else None)
    return _known_sum(openers), _known_sum(closers)


def _known_sum(values: Iterable[int | None]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
