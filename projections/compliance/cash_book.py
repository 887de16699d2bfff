"""Totals currency in and out, by person and by the gaming day of each record's own time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from math import ceil
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from ledger.aggregates.office import Links
from ledger.events import cash
from ledger.events.compliance import PartyNamed, PartyRole, ThresholdsSet
from ledger.events.money_kinds import MONEY_KINDS
from ledger.events.programs import RollingMoved
from ledger.store.database import Rows
from projections.books.period import Period
from projections.books.postings import detail_in
from projections.books.snapshot import Snapshot
from projections.compliance.families import Families
from projections.compliance.parties import Parties
from projections.compliance.thresholds import Thresholds
from projections.views.tables import one_of

Side = Literal["in", "out"]
SIDES: tuple[Side, ...] = ("in", "out")
_IN = frozenset(get_args(cash.CashIn))


def side_of(kind: str) -> Side:
    return "in" if kind in _IN else "out"


def kind_among(names: Iterable[str]) -> str:
    """The SQL condition that a posting is of one of these kinds of money."""
    quoted = (f"'{name}'" for name in names)
    return f"kind IN ({', '.join(quoted)})"


# For each kind of posting that can be reported, its kind in a CTR. Chips paid out never count.
_CURRENCY = {name: kind.reported_as for name, kind in MONEY_KINDS.items() if kind.reported_as}
_REPORTED_AS: dict[str, str] = _CURRENCY | {
    name: str(kind.when["kind"])
    for name, kind in MONEY_KINDS.items()
    if kind.when.get("paid_in") in ("check", "wire") and kind.when["kind"] not in _IN
}
_IS_REPORTED = f"{kind_among(_REPORTED_AS)} AND NOT is_void"
_COLUMNS = """position, n, sign, own_day, subject, at, kind, amount, patron, table_name, amendments,
    detail"""
# Rolling chips have a window of their own, and do not show that the cage's log has come.
_AT_THE_CAGE = kind_among(
    name
    for name, kind in MONEY_KINDS.items()
    if kind.place == "cage" and kind.event is not RollingMoved
)
_BOOKS_KEPT = 8


class Transaction(Struct, frozen=True, array_like=True, gc=False):
    """One movement of currency, or a payout by check or wire.

    `kind` is its kind in a CTR; `patron` is the id as recorded.
    """

    position: int
    at: str
    kind: str
    amount: int
    patron: str | None
    table: str
    amendments: str
    is_cash: bool
    foreign_cash: cash.ForeignCash | None
    other: str | None = None
    """A second person who took part in it."""
    other_role: PartyRole | None = None

    @property
    def positions(self) -> list[int]:
        """Its own, and those of its corrections."""
        return [self.position, *map(int, self.amendments.split())]

    def counts_under(self, limits: ThresholdsSet | None) -> bool:
        return self.is_cash or bool(limits and limits.counts == "all_payouts")


class ForeignSum(NamedTuple):
    side: Side
    currency: str
    country: str
    amount: int
    """In whole units of that currency, rounded up, as FinCEN's guide has it (p. 101)."""


class PatronDay(Struct, array_like=True):
    """One person's transactions in a gaming day. Cash with no patron is under None."""

    day: str
    patron: str | None
    transactions: list[Transaction] = []
    part: str = ""
    """Which of the day's reports these make, where it can have several."""

    @property
    def tables(self) -> list[str]:
        return sorted({moved.table for moved in self.transactions})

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

    def foreign_in(self, kinds: Iterable[str]) -> list[ForeignSum]:
        """Each foreign currency's total on the sides of these kinds of cash, in order."""
        sums: dict[tuple[Side, str, str], Decimal] = defaultdict(Decimal)
        for side in set(map(side_of, kinds)):
            for paid in filter(None, (moved.foreign_cash for moved in self.on(side))):
                sums[side, paid.currency, paid.country or ""] += Decimal(paid.amount)
        return [ForeignSum(*key, ceil(sums[key])) for key in sorted(sums)]

    def singly_over(self, threshold: int) -> "PatronDay":
        """Only the transactions over a threshold. Cash with no patron must not be added up."""
        large = [moved for moved in self.transactions if moved.amount > threshold]
        return PatronDay(self.day, self.patron, large)


def positions_of(transactions: Iterable[Transaction]) -> list[int]:
    return sorted(position for moved in transactions for position in moved.positions)


def in_order(transactions: Iterable[Transaction]) -> list[Transaction]:
    return sorted(transactions, key=attrgetter("at", "position"))


def with_parties(
    moves: Iterable[Transaction], named: Mapping[int, PartyNamed]
) -> Iterator[Transaction]:
    for moved in moves:
        party = named.get(moved.position) if moved.patron else None
        yield replace(moved, other=party.patron, other_role=party.role) if party else moved


class Version(Struct, gc=False):
    """A transaction as it stood from one position on, until another."""

    day: str
    moved: Transaction
    since: int
    until: int = 0
    """0 if it still stands."""

    def stood_at(self, position: int) -> bool:
        return self.since <= position and not 0 < self.until <= position


def _versions(postings: Rows) -> list[Version]:
    """Each posting starts a version, and its reversal ends it."""
    versions, latest = [], {}
    for position, _, sign, day, subject, at, kind, amount, *rest in sorted(postings):
        if sign > 0:
            (patron, table, fixes, detail), is_cash = rest, kind in _CURRENCY
            stated = subject, at, _REPORTED_AS[kind], amount, patron or None, table, fixes
            moved = Transaction(
                *stated, is_cash, detail_in(detail).foreign_cash if is_cash else None
            )
            latest[subject] = version = Version(day, moved, position)
            versions.append(version)
        else:
            latest[subject].until = position
    return versions


def _timed_on(snapshot: Snapshot, day: str, select: str, where: str) -> Rows:
    """Some columns of the postings whose own time is in a day, whichever day they count on."""
    query = snapshot.postings.query
    return [
        *query(select, f"day = ? AND own_day = day AND {where}", day),
        *query(select, f"own_day = ? AND own_day <> day AND {where}", day),
    ]


def has_cage_data(snapshot: Snapshot, day: str) -> bool:
    """Whether the cage has any record of a day, even a void one."""
    return sum(sign for (sign,) in _timed_on(snapshot, day, "sign", _AT_THE_CAGE)) > 0


class CashBook:
    """One day's transactions by person, under the links and thresholds of one position."""

    def __init__(
        self, day: str, moves: Iterable[Transaction], links: Links, limits: ThresholdsSet | None
    ) -> None:
        self.day, self.limits = day, limits
        self.transactions = in_order(t for t in moves if t.is_cash or t.counts_under(limits))
        self.sums: dict[str | None, int] = defaultdict(int)
        """Each person's cash in and out together. Most are too small to need a closer look."""
        self._by_person: dict[str | None, list[Transaction]] = defaultdict(list)
        for moved in self.transactions:
            person = moved.patron and links.person(moved.patron)
            self._by_person[person].append(moved)
            self.sums[person] += moved.amount
        shared: dict[tuple[str, Side], list[Transaction]] = defaultdict(list)
        for moved in self.transactions:
            if moved.other and links.person(moved.other) != links.person(moved.patron or ""):
                shared[links.person(moved.other), side_of(moved.kind)].append(moved)
        for (other, side), theirs in shared.items():
            # What is all one patron's is reported once, on that patron's CTR.
            moves = [*self.of(other).on(side), *theirs]
            if len({links.person(moved.patron or "") for moved in moves}) > 1:
                self._by_person[other] = in_order([*self._by_person[other], *theirs])
                self.sums[other] += sum(moved.amount for moved in theirs)

    def of(self, person: str | None) -> PatronDay:
        return PatronDay(self.day, person, self._by_person.get(person, []))

    def with_at_least(self, least: int) -> list[PatronDay]:
        """The people whose cash in and out together comes to this much, in order."""
        people = (person for person, total in self.sums.items() if total >= least)
        return [self.of(person) for person in sorted(people, key=lambda person: person or "")]


class CashBooks:
    """Reads the cash of any day at one position. It keeps the last few days that it read."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.thresholds, self.families = Thresholds(snapshot), Families(snapshot)
        self.parties = Parties(snapshot)
        self.versions = lru_cache(_BOOKS_KEPT)(self._read_versions)
        self.on = lru_cache(_BOOKS_KEPT)(self._read_book)

    def _read_versions(self, day: str) -> list[Version]:
        return _versions(_timed_on(self.snapshot, day, _COLUMNS, _IS_REPORTED))

    def _read_book(self, day: str) -> CashBook:
        moves = (version.moved for version in self.versions(day) if not version.until)
        named = self.parties.at(self.snapshot.position)
        return CashBook(
            day, with_parties(moves, named), self.snapshot.links, self.thresholds.on(day)
        )


def cash_of(snapshot: Snapshot, people: Collection[str], period: Period) -> list[PatronDay]:
    """The days on which these people have cash, in order. It reads nobody else's postings."""
    ids = {id for person in people for id in snapshot.links.aliases(person)}
    where = f"patron <> '' AND own_day BETWEEN ? AND ? AND {_IS_REPORTED}"
    postings = [
        row
        for condition, batch in one_of("patron", ids)
        for row in snapshot.postings.query(
            _COLUMNS, f"{where} AND {condition}", *period.ends, *batch
        )
    ]
    by_day = defaultdict(list)
    for version in _versions(postings):
        if not version.until:
            by_day[version.day].append(version.moved)
    thresholds = Thresholds(snapshot)
    books = (
        CashBook(day, by_day[day], snapshot.links, thresholds.on(day)) for day in sorted(by_day)
    )
    return [patron_day for book in books for patron_day in book.with_at_least(0)]
