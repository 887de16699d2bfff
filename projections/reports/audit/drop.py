"""`report drop`, the master game report: each table's drop, win and hold."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache, partial
from typing import Annotated, Literal, NamedTuple

from msgspec.structs import replace

from ledger.errors import BadRecord, Refusal, raise_all
from ledger.messages import Text
from ledger.policy import Permission
from ledger.values.days import add_days
from projections.books.as_of import AsOf
from projections.books.movements import has_moved
from projections.books.period import Period
from projections.books.postings import FREE_IN_DROP, GOODWILL
from projections.books.sums import Grouped, Grouper, Key, Sums
from projections.books.totals import DAY_TOTALS, NOT_SIGNED
from projections.books.unfinished import MOST_NAMED, listed, unfinished
from projections.reports.audit.drop_changes import changes_since_signed
from projections.reports.audit.drop_rows import (
    AgainstBase,
    DropRow,
    DropTotals,
    drop_row,
    figures_of,
)
from projections.reports.audit.drop_segments import SegmentRow, by_segment
from projections.reports.audit.drop_to_date import ToDates
from projections.reports.declaration import ReportKind
from projections.reports.listing import CountedListing, Listing
from projections.reports.query import BaseFrom, BaseTo, Option, ReportOptions, base_period
from projections.reports.rows import Column, columns_of, promoted
from projections.reports.sheet import Chart, ReportSheet


class DropOptions(ReportOptions, kw_only=True):
    by: Annotated[
        Literal["day", "shift", "shift-total", "table", "pit", "game", "month", "segment"] | None,
        Option(
            "Group by day, shift (of each table), shift-total, table, pit, game, month, or "
            "segment (premium and mass play).",
            label="Group by",
        ),
    ] = None
    to_date: Annotated[bool, Option("Add month and year to date.")] = False
    base_from: BaseFrom = None
    base_to: BaseTo = None
    threshold: Annotated[
        Decimal | None,
        Option(
            "Flag a hold this far from the base [0.03].",
            "RATIO",
            label="Flag a hold off by",
            hint="0.03 is 3 points",
        ),
    ] = None

    @property
    def is_by_shift(self) -> bool:
        return self.by in ("shift", "shift-total")


class Grouping(NamedTuple):
    keys: tuple[str, ...]
    """What a row stands for."""
    compared_on: tuple[str, ...]
    """What a table's day must share with a row to count in its base, or its figures to date."""


GROUPINGS = {
    None: Grouping(("day", "table"), ("table",)),
    "day": Grouping(("day",), ()),
    "shift": Grouping(("day", "table", "line", "shift"), ("table", "shift")),
    "table": Grouping(("table",), ("table",)),
    "shift-total": Grouping(("shift",), ("shift",)),
    "pit": Grouping(("pit",), ("pit",)),
    "game": Grouping(("game",), ("game",)),
    "month": Grouping(("month",), ()),
}
_USUAL_THRESHOLD = Decimal("0.03")
_UNUSUAL = "An unusual win is outside the 95% interval of its own bets, as 1 honest one in 20 is."
_WHICH_DROP = (
    "Drop deducts all markers repaid at the table, and gives the win. Statistical drop, which "
    "regulators ask for, deducts only those repaid in cash. Each hold is win over its drop."
)


def drop(as_of: AsOf, query: DropOptions) -> ReportSheet:
    if query.by == "segment":
        return by_segment(as_of, query)
    (keys, compared_on), period = GROUPINGS[query.by], query.period()
    grouped = partial(Grouped, table=query.table, by_shift=query.is_by_shift)
    whole = cache(partial(grouped, as_of, period, keys=("table",) if "day" in keys else keys))
    changes = [
        changes_since_signed(as_of, day, grouped, query.is_by_shift)
        for day in as_of.totals.days(period, query.table, f"{NOT_SIGNED} AND is_changed")
    ]
    changed = {tuple(line[key] for key in keys) for of_day in changes for line in of_day.lines}
    days = as_of.totals.days(period, query.table, "status <> ''")
    to_date = ToDates(as_of, grouped, days, compared_on) if query.to_date and days else None
    base = _base_holds(as_of, query, grouped, compared_on)

    def rows_of(step: Period) -> Iterator[DropRow]:
        groups = grouped(as_of, step, keys=keys) if "day" in keys else whole()
        for key, sums in groups.sums().items():
            named = dict(zip(keys, key, strict=True))
            row, compared = (
                drop_row(named, sums, key in changed),
                tuple(map(named.get, compared_on)),
            )
            if to_date:
                row = replace(row, to_date=to_date.of(compared, row.day))
            yield row if base is None else _against_base(row, base.get(compared), query.threshold)

    def totals() -> DropTotals:
        return DropTotals(
            figures_of(whole().total()), to_date.of_floor(days[-1]) if to_date else None
        )

    def charts() -> list[Chart]:
        axis = "day" if days[1:] else "table"
        if "day" not in keys:
            [axis] = keys
        groups = grouped(as_of, period, keys=[axis]) if axis == "day" else whole()
        return _charts(axis, groups.sums())

    rows: Listing[DropRow]
    if "table" in keys and "day" in keys:
        where = f"status <> '' AND {'is_shift' if query.by == 'shift' else 'is_day'}"
        rows = CountedListing(as_of.totals.counts(DAY_TOTALS, period, query.table, where), rows_of)
    elif "day" in keys:
        rows = CountedListing(dict.fromkeys(days, 1), rows_of)
    else:
        rows = Listing.of([period], rows_of)
    notes: list[Text] = [note for of_day in changes for note in of_day.notes]
    notes += _notes(as_of, query, days, rows, has_base=base is not None)
    kinds = {"goodwill": GOODWILL, "free_items": FREE_IN_DROP}
    used = [key for key, kind in kinds.items() if has_moved(as_of, period, f"kind = '{kind}'")]
    return ReportSheet(
        promoted(_columns(query, has_base=base is not None), used),
        rows,
        totals,
        notes,
        charts,
    )


def _columns(query: DropOptions, *, has_base: bool) -> list[Column]:
    hidden = {"day", "month", "pit", "table", "shift"} - {*GROUPINGS[query.by].keys}
    if query.by not in (None, "shift"):
        hidden.add("game")
    if not query.to_date:
        hidden.add("to_date")
    if not has_base:
        hidden.add("against_base")
    columns = columns_of(DropRow, without=hidden)
    return [Column("game"), *columns] if query.by == "game" else columns


def _notes(
    as_of: AsOf, query: DropOptions, days: list[str], rows: Listing[DropRow], *, has_base: bool
) -> Iterator[str]:
    def lines(where: str, then: str = "") -> int:
        where += " AND is_shift" if query.is_by_shift else " AND is_day"
        return len(
            as_of.totals.query(DAY_TOTALS, "1", query.period(), query.table, where, then=then)
        )

    if unknown := lines("status <> '' AND win IS NULL"):
        yield f"{unknown} of the table days have no win yet; win and hold leave them out."
    if query.to_date and days:
        before = Period(f"{days[0][:4]}-01-01", add_days(days[0], -1))
        if earlier := unfinished(as_of, before, query.table):
            yield f"The figures to date are not final, for {listed(earlier, MOST_NAMED)}."
    if lines("variance IS NOT NULL", "LIMIT 1") and any(row.against_bets.unusual for row in rows):
        yield _UNUSUAL
    if query.is_by_shift:
        yield from _against_whole_days(as_of, query)
    if query.by == "pit" and lines("status <> '' AND pit IS NULL", "LIMIT 1"):
        yield "The row with no pit is of the table days for which the register names none."
    if has_base:
        yield "The base hold, the hold change and the flag are of statistical hold."
    if lines("markers_repaid <> 0", "LIMIT 1"):
        yield _WHICH_DROP


def _against_whole_days(as_of: AsOf, query: DropOptions) -> Iterator[str]:
    of_shifts, of_days = (
        Grouped(as_of, query.period(), query.table, ["game"], by_shift=by_shift).total().amounts.win
        for by_shift in (True, False)
    )
    if of_shifts is not None and of_days is not None and of_shifts != of_days:
        yield (
            f"The shifts won {as_of.money(of_shifts)}, and their days {as_of.money(of_days)}. "
            "A day's win also has any difference between one shift's closer and the next one's "
            "opener, and is unknown until its last shift has closed."
        )


def _base_holds(
    as_of: AsOf, query: DropOptions, grouped: Grouper, compared_on: tuple[str, ...]
) -> dict[Key, Decimal | None] | None:
    """The statistical holds of the base period, if the query asks for one."""
    if not (query.base_from or query.base_to or query.threshold is not None):
        return None
    refusals, period = list[Refusal](), Period()
    try:
        period = base_period(query.base_from, query.base_to)
    except Refusal as refusal:
        refusals.append(refusal)
    if query.threshold is not None and not (
        query.threshold.is_finite() and 0 <= query.threshold <= 1
    ):
        refusals.append(
            BadRecord(
                "bad-option",
                "<field threshold> is a ratio from 0 to 1",
                "three points is 0.03",
                field="threshold",
            )
        )
    raise_all(refusals)
    base = grouped(as_of, period, keys=compared_on).sums()
    return {key: figures_of(sums).statistical_hold for key, sums in base.items()}


def _against_base(row: DropRow, usual: Decimal | None, limit: Decimal | None) -> DropRow:
    hold = row.figures.statistical_hold
    change = None if usual is None or hold is None else hold - usual
    flagged = (
        None if change is None else abs(change) > (_USUAL_THRESHOLD if limit is None else limit)
    )
    return replace(row, against_base=AgainstBase(usual, change, flagged))


def _charts(axis: str, groups: dict[Key, Sums]) -> list[Chart]:
    labels, figures = (
        [label or "None" for (label,) in groups],
        list(map(figures_of, groups.values())),
    )
    return [
        Chart(
            f"Statistical drop and win by {axis}",
            labels,
            {
                "statistical_drop": [f.statistical_drop for f in figures],
                "win": [f.win for f in figures],
            },
        ),
        Chart(
            f"Statistical hold by {axis}",
            labels,
            {"statistical_hold": [f.statistical_hold for f in figures]},
            "ratio",
        ),
    ]


REPORT = ReportKind(
    name="drop",
    title="Master game report",
    about="Drop, win and hold: the master game report",
    permission=Permission.READ_BOOKS,
    options=DropOptions,
    rows=[DropRow, SegmentRow],
    build=drop,
    rank=10,
    is_final_once_counted=True,
)
