"""Marked commission by table and day, read from only the openings around a period.

Each change is recorded in its table's latest opening, and each opener states what was owed before
it. So one opener stands for all the openings before it, unless a correction has reordered them.
"""

from collections import Counter
from collections.abc import Iterator

from ledger.aggregates.opening import Opening
from ledger.days import add_days
from ledger.events import streams
from ledger.events.tables import TableOpened
from projections.books.as_of import AsOf, Period
from projections.books.index import NEAR_DAYS, Owed
from projections.views.storage import ViewRows, decode_row

Change = tuple[str, dict[str, int]]
"""A day, and the change in each account."""


def changes_owed(as_of: AsOf, period: Period, table: str) -> Iterator[Change]:
    """A table's changes up to a period's end, and maybe later ones.

    Those from before the period may come added up, under a day that is "".
    """
    view, prefix = as_of.view, streams.prefix("table", table)
    first, end = f"owed/{prefix}", streams.end_of(f"owed/{prefix}")
    if any(stream.startswith(prefix) for stream in as_of.moved.moves):
        yield from _changes(as_of, view.scan(first, end))
        return
    if period.last:
        end = first + add_days(period.last, NEAR_DAYS + 1)
    if period.first:
        before = first + add_days(period.first, -NEAR_DAYS)
        first = view.last_key(first, before, as_of.position) or first
    strayed = view.keys(f"strayed/{prefix}", streams.end_of(f"strayed/{prefix}"))
    others = view.get([key.replace("strayed/", "owed/", 1) for key in strayed])
    carried = Counter(_carried(as_of, first.removeprefix("owed/")))
    for day, accounts in _changes(as_of, {key: others[key] for key in others if key < first}):
        carried.subtract(accounts)
        yield day, accounts
    yield "", carried
    later = {key: others[key] for key in others if key >= end}
    yield from _changes(as_of, view.scan(first, end) | later)


def _carried(as_of: AsOf, stream: str) -> dict[str, int]:
    openers = (e for e in as_of.reader.in_streams([stream]) if isinstance(e, TableOpened))
    return next((dict(opener.owed or {}) for opener in openers), {})


def _changes(as_of: AsOf, rows: ViewRows) -> Iterator[Change]:
    former = as_of.moved.former_days()
    for key, (first, data) in rows.items():
        if first <= as_of.position:
            stream, owed = key.removeprefix("owed/"), decode_row(data, Owed)
            if owed.last > as_of.position:
                owed = Owed(0, 0, {}).add(as_of.reader.in_streams([stream]))
            for day, accounts in owed.changes.items():
                if day in former:
                    opening = Opening(stream).replay(as_of.reader.in_streams([stream]))
                    yield as_of.moved.day_owed(opening, day), accounts
                else:
                    yield day, accounts
