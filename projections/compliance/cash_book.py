"""Currency in and out, by person and by the gaming day of each record's own time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from ledger.aggregates.amounts import Amount
from ledger.events import Event, cash
from ledger.events.tables import TableOpened
from projections.books.as_of import AsOf, Period
from projections.books.table_days import cash_bets_in, markers_in, sums_in

Side = Literal["in", "out"]
SIDES: tuple[Side, ...] = ("in", "out")
_IN = frozenset(get_args(cash.CashIn))


def side_of(kind: str) -> Side:
    return "in" if kind in _IN else "out"


class Transaction(NamedTuple):
    """`kind` is one of the cage's kinds, wherever the cash moved; `patron` is before any link."""

    event: Event
    kind: str
    amount: int
    patron: str | None
    table: str
    positions: list[int]
    """Its own, and those of its corrections."""


class PatronDay(Struct):
    """`patron` is None for all of a day's cash that names nobody."""

    day: str
    patron: str | None
    transactions: list[Transaction] = []

    def on(self, side: Side) -> list[Transaction]:
        return [moved for moved in self.transactions if side_of(moved.kind) == side]

    def total(self, side: Side) -> int:
        return sum(moved.amount for moved in self.on(side))

    def over(self, threshold: int) -> list[Side]:
        return [side for side in SIDES if self.total(side) > threshold]

    def by_kind(self, sides: Iterable[Side]) -> dict[str, int]:
        sums: Counter[str] = Counter()
        for side in sides:
            for moved in self.on(side):
                sums[moved.kind] += moved.amount
        return dict(sums)

    def singly_over(self, threshold: int) -> "PatronDay":
        """Unnamed cash may be many people's, so only one transaction can cross a threshold."""
        large = [moved for moved in self.transactions if moved.amount > threshold]
        return PatronDay(self.day, self.patron, large)


def positions_of(transactions: Iterable[Transaction]) -> list[int]:
    return sorted(position for moved in transactions for position in moved.positions)


def owners(snapshot: AsOf, entries: Iterable[Amount]) -> dict[int, str | None]:
    """Each sum's patron, by position. What repays a marker is the marker's patron's."""
    entries = list(entries)
    names = {entry.event.stream for entry in entries if entry.event.stream.startswith("marker/")}
    debtors = {name: m.patron for name, m in markers_in(snapshot.pit.in_streams(names)).items()}
    return {e.event.position: debtors.get(e.event.stream) or e.patron for e in entries}


class CashBook:
    def __init__(self, snapshot: AsOf, period: Period) -> None:
        events = snapshot.filed(period)
        self.cage_days = {e.own_day or "" for e in events if isinstance(e, cash.CageCash)}
        self.days: dict[tuple[str, str | None], PatronDay] = {}
        moves = _transactions(snapshot, events)
        for moved in sorted(moves, key=lambda moved: (moved.event.at, moved.event.position)):
            key = moved.event.own_day or "", moved.patron and snapshot.person(moved.patron)
            self.days.setdefault(key, PatronDay(*key)).transactions.append(moved)
        self.active_days = {e.day or "" for e in events if isinstance(e, TableOpened)}
        self.active_days |= {day for day, _ in self.days}

    def __iter__(self) -> Iterator[PatronDay]:
        return iter(sorted(self.days.values(), key=lambda own: (own.day, own.patron or "")))

    def of(self, day: str, patron: str | None) -> PatronDay:
        return self.days.get((day, patron)) or PatronDay(day, patron)


def _transactions(snapshot: AsOf, events: list[Event]) -> Iterator[Transaction]:
    sums = [(entry, kind) for entry in sums_in(events) if (kind := _kind(entry))]
    patrons = owners(snapshot, (entry for entry, _ in sums))
    for entry, kind in sums:
        patron = patrons[entry.event.position]
        yield Transaction(entry.event, kind, entry.amount, patron, entry.table, entry.positions)
    for bet in cash_bets_in(events):
        yield Transaction(bet, "wager", bet.amount, bet.patron, bet.table, [bet.position])


def _kind(entry: Amount) -> str | None:
    match None if entry.is_void else entry.event:
        case cash.BoughtIn():
            return "chip_purchase"
        case cash.MarkerRepaid(tender="cash"):
            return "marker_payment"
        case cash.CageCash(kind=kind):
            return kind
    return None
