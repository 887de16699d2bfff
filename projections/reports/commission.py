"""Commission assessed, collected, waived and still owed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ledger.aggregates.opening import account_of
from ledger.events import cash, streams
from projections.books.as_of import AsOf
from projections.books.table_days import Books, TableDay, staff_at
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, added, columns, grouped

_FLOWS = ("assessed", "collected", "waived")
_KEYS = {None: "", "dealer": "dealer", "patron": "patron seat"}
# By table, then day, then account.
Changes = dict[str, dict[str, Counter[str]]]


def commission(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books(snapshot, query.period(), query.table)
    changes, keys = _changes(books), _KEYS[query.by].split()
    balances: dict[str, Counter[str]] = defaultdict(Counter)
    rows = []
    for day in books.days:
        owed, pending = balances[day.table], changes[day.table]
        for earlier in [name for name in pending if name <= day.day]:
            owed.update(pending.pop(earlier))
        if day.is_baccarat or day.of(cash.CommissionCleared):
            lines = [*_lines(snapshot, day, owed, query.by)] or [_line(snapshot)] * (not keys)
            place = {"day": day.day, "table": day.table}
            for key, own in grouped(lines, *keys):
                rows.append(place | key | added(own, (*_FLOWS, "outstanding")))
    # What is owed at the period's end, also by tables that did not open in it.
    left = sum(sum(owed.values()) for owed in balances.values()) + sum(
        sum(accounts.values())
        for days in changes.values()
        for name, accounts in days.items()
        if name <= (books.period.last or name)
    )
    if query.by == "dealer":
        rows = [row | {"outstanding": None} for row in rows]
    figures = " ".join(f"{key}:money" for key in (*_FLOWS, "outstanding"))
    spec = f"day:day table {_KEYS[query.by]} {figures}"
    return ReportSheet(
        "Commission", columns(spec), rows, added(rows, _FLOWS) | {"outstanding": left}
    )


def _changes(books: Books) -> Changes:
    changes: Changes = defaultdict(lambda: defaultdict(Counter))
    for table, owed in books.snapshot.owed(books.table):
        for day, accounts in owed.changes.items():
            changes[table][day].update(accounts)
    # A late opener or closer can move a collection off the day on which it was recorded.
    for entry, day, _ in books.booked:
        if isinstance(entry.event, cash.CommissionCleared) and books.table in (None, entry.table):
            changes[entry.table][entry.event.day or ""][account_of(entry)] += entry.value
            changes[entry.table][day][account_of(entry)] -= entry.value
    return changes


def _line(
    snapshot: AsOf, name: str = "unnamed", dealer: str | None = None, **sums: int
) -> ReportRow:
    kind, *who = streams.parts(name)
    return (
        {
            "patron": snapshot.person(who[0]) if kind == "patron" else None,
            "seat": who[0] if kind == "seat" else None,
            "dealer": dealer or None,
        }
        | dict.fromkeys((*_FLOWS, "outstanding"), 0)
        | sums
    )


def _lines(
    snapshot: AsOf, day: TableDay, owed: Counter[str], by: str | None
) -> Iterator[ReportRow]:
    for part in day.parts:
        for name, action in (part.dealers if by == "dealer" else part.accounts).items():
            who = ("unnamed", name) if by == "dealer" else (name, None)
            taken = action.assessed - action.marked
            yield _line(snapshot, *who, assessed=action.assessed, collected=taken)
    for entry, _, opening in day.sums:
        if isinstance(event := entry.event, cash.CommissionCleared):
            dealer = staff_at(opening, event.at)[0]
            yield _line(snapshot, account_of(entry), dealer, **{event.how: entry.amount})
    if by != "dealer":
        yield from (_line(snapshot, name, outstanding=left) for name, left in owed.items() if left)
