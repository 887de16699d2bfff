"""Totals currency in and out, by person and by the gaming day of each record's own time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.aggregates.marker import markers_in
from ledger.aggregates.office import matching_ids
from ledger.aggregates.rounds import cash_bets_in
from ledger.events import Event, cash, streams
from ledger.events.compliance import ThresholdsSet
from ledger.events.money_kinds import kind_of
from ledger.events.tables import TableOpened
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.compliance.thresholds import Thresholds

Side = Literal["in", "out"]
SIDES: tuple[Side, ...] = ("in", "out")
_IN = frozenset(get_args(cash.CashIn))


def side_of(kind: str) -> Side:
    return "in" if kind in _IN else "out"


class Transaction(NamedTuple):
    """One movement of currency, or a payout by check or wire.

    `kind` is its kind in a CTR; `patron` is the id as recorded.
    """

    event: Event
    kind: str
    amount: int
    patron: str | None
    table: str
    positions: list[int]
    """Its own, and those of its corrections."""
    is_cash: bool = True

    def counts_under(self, limits: ThresholdsSet | None) -> bool:
        return self.is_cash or bool(limits and limits.counts == "all_payouts")


class PatronDay(Struct):
    """One person's transactions in a gaming day. Cash with no patron is under None."""

    day: str
    patron: str | None
    transactions: list[Transaction] = []
    part: str = ""
    """Which of the day's reports these make, where it can have several."""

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
        """Only the transactions over a threshold. Cash with no patron must not be added up."""
        large = [moved for moved in self.transactions if moved.amount > threshold]
        return PatronDay(self.day, self.patron, large)


def positions_of(transactions: Iterable[Transaction]) -> list[int]:
    return sorted(position for moved in transactions for position in moved.positions)


def in_order(transactions: Iterable[Transaction]) -> list[Transaction]:
    return sorted(transactions, key=lambda moved: (moved.event.at, moved.event.position))


class CashBook:
    def __init__(self, as_of: AsOf, period: Period) -> None:
        self.thresholds, events = Thresholds(as_of), as_of.filed(period)
        amounts = amounts_in(events)
        # A repayment is the money of its marker's patron, so the whole marker is needed.
        markers = {a.event.stream for a in amounts if _is_payment_of_marker(a)}
        self.events = [e for e in events if e.stream not in markers] + as_of.reader.in_streams(
            markers
        )
        cage_days = {a.event.own_day or "" for a in amounts if a.kind.place == "cage"}
        self.cage_days = set(filter(period.holds, cage_days))
        self.days: dict[tuple[str, str | None], PatronDay] = {}
        moves = (
            moved
            for moved in transactions_in(self.events)
            if period.holds(day := moved.event.own_day)
            and (moved.is_cash or moved.counts_under(self.thresholds.on(day or "")))
        )
        for moved in in_order(moves):
            key = moved.event.own_day or "", moved.patron and as_of.links.person(moved.patron)
            self.days.setdefault(key, PatronDay(*key)).transactions.append(moved)
        opened = {a.event.day or "" for a in amounts if isinstance(a.event, TableOpened)}
        self.active_days = {*filter(period.holds, opened), *(day for day, _ in self.days)}

    def __iter__(self) -> Iterator[PatronDay]:
        return iter(sorted(self.days.values(), key=lambda own: (own.day, own.patron or "")))

    @cached_property
    def by_position(self) -> dict[str, dict[int, Transaction]]:
        """Each day's transactions, whoever made them."""
        found: dict[str, dict[int, Transaction]] = {}
        for own in self.days.values():
            found.setdefault(own.day, {}).update((t.event.position, t) for t in own.transactions)
        return found

    def of(self, day: str, patron: str | None) -> PatronDay:
        return self.days.get((day, patron)) or PatronDay(day, patron)


class CashDigest:
    """What is kept of the cash books of a period's slices, for what is said of the whole period."""

    def __init__(self, as_of: AsOf) -> None:
        self.thresholds = Thresholds(as_of)
        self.active_days: set[str] = set()
        self.cage_days: set[str] = set()
        self.matches = list(matching_ids(as_of.reader.in_streams([streams.MATCHES])).values())
        self.of_matched: dict[str | None, list[PatronDay]] = {
            as_of.links.person(id): [] for match in self.matches for id in match.patrons
        }
        """The days of each person who has an identity's number in common with another."""

    def add(self, book: CashBook, period: Period) -> None:
        """Take in a slice. Its book may also hold the days before it."""
        self.active_days.update(filter(period.holds, book.active_days))
        self.cage_days.update(filter(period.holds, book.cage_days))
        for own in book.days.values():
            if own.patron in self.of_matched and period.holds(own.day):
                self.of_matched[own.patron].append(own)


def patrons_of(as_of: AsOf, amounts: Iterable[Amount]) -> dict[int, str | None]:
    """Each amount's patron, by position. What repays a marker is the money of its patron."""
    amounts = list(amounts)
    names = {a.event.stream for a in amounts if a.event.stream.startswith(streams.MARKERS)}
    markers = markers_in(as_of.reader.in_streams(names))
    return {
        amount.event.position: marker.patron_of(amount)
        if (marker := markers.get(amount.event.stream))
        else amount.patron
        for amount in amounts
    }


def _is_payment_of_marker(amount: Amount) -> bool:
    event = amount.event
    is_payment = isinstance(event, cash.MarkerRepaid | cash.CageCash)
    return is_payment and event.stream.startswith(streams.MARKERS)


def transactions_in(events: list[Event]) -> Iterator[Transaction]:
    """As the events void and correct them. The stream of a marker that is paid must be whole."""
    live = [amount for amount in amounts_in(events) if not amount.is_void]
    paid = {amount.event.stream for amount in live if _is_payment_of_marker(amount)}
    markers = markers_in(event for event in events if event.stream in paid)
    for amount in live:
        event, marker = amount.event, markers.get(amount.event.stream)
        if kind := amount.kind.reported_as or _payout(event):
            patron, is_cash = (
                marker.patron_of(amount) if marker else amount.patron,
                bool(amount.kind.reported_as),
            )
            yield Transaction(
                event, kind, amount.value, patron, amount.table, amount.positions, is_cash
            )
    for bet, positions in cash_bets_in(events):
        if wager := kind_of(bet).reported_as:
            yield Transaction(bet, wager, bet.amount, bet.patron, bet.table, positions)


def _payout(event: Event) -> str | None:
    """The kind of a payout by check or wire. Chips that are paid out never count."""
    if isinstance(event, cash.CageCash) and event.paid_in != "chips":
        return event.kind if side_of(event.kind) == "out" else None
    return None
