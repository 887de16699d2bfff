"""The postings by which markers and deposits move. Each of their figures is a sum of these."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, Protocol

from ledger.events import streams
from ledger.events.money_kinds import MONEY_KINDS
from projections.books.period import Period
from projections.books.postings import BEGINNINGS, BOX_PARTS, GOODWILL, TRANSFER, Posting, standing
from projections.books.snapshot import Snapshot

Holder = Literal["pit", "cage", "returned"]
"""`returned` holds the checks that the bank has sent back."""
AT_A_TABLE = frozenset(
    {TRANSFER, GOODWILL, *BOX_PARTS}
    | {n for n, kind in MONEY_KINDS.items() if kind.figure in ("markers_issued", "markers_repaid")}
)
"""The kinds of movement that belong to a table's day, and so wait for that day's count."""
OF_DEPOSITS = "movement <> '' AND nature IN ('deposit', 'front_money')"
"""What selects the movements of front money, at the cage and at the tables."""
_INTO_DEPOSITS = "deposited", "brought_forward", "unrolled", "rebated"
# How each changes what is owed to its holder.
_SIGNS = {
    **dict.fromkeys(("issued", "brought_forward", "recovered", "returned"), 1),
    **dict.fromkeys(("paid", "transferred", "written_off"), -1),
    **dict.fromkeys(("applied", "cleared"), 1),
}
# These change another holder's balance the other way.
_OTHER_HOLDERS = {"transferred": "cage", "cleared": "returned"}


class Movement(Protocol):
    """A posting of a marker, or a sum of such postings."""

    @property
    def movement(self) -> str: ...

    @property
    def nature(self) -> str: ...

    @property
    def holder(self) -> str: ...

    @property
    def amount(self) -> int: ...


def change(moved: Movement, holder: Holder | None = None) -> int:
    """What a movement adds to the balance that one holder has, or that all have together."""
    added, other = _SIGNS[moved.movement] * moved.amount, _OTHER_HOLDERS.get(moved.movement)
    if holder is None:
        return 0 if other else added
    return added if holder == moved.holder else -added if holder == other else 0


def at_cage(moved: Movement) -> int:
    """What a movement adds to what is owed at the cage, returned checks included."""
    return change(moved) - change(moved, "pit")


def on_deposit(moved: Movement) -> int:
    """What one of `OF_DEPOSITS` adds to a patron's front money."""
    if moved.nature == "front_money":
        return -change(moved)
    return moved.amount if moved.movement in _INTO_DEPOSITS else -moved.amount


def beginning(life: list[Posting]) -> Posting | None:
    """A marker's issue or opening balance. A void one may have been followed by another."""
    return next((posting for posting in life[::-1] if posting.movement in BEGINNINGS), None)


def marker_name(movement: Posting) -> str:
    return streams.parts(movement.marker)[1]


def by_marker(postings: Iterable[Posting]) -> dict[str, list[Posting]]:
    """The standing movements among these postings, by marker and in the order of the log."""
    movements: dict[str, list[Posting]] = defaultdict(list)
    for posting in standing(postings):
        if posting.movement:
            movements[posting.marker].append(posting)
    return movements


def lives(snapshot: Snapshot, markers: Collection[str]) -> dict[str, list[Posting]]:
    """All the movements of these markers. A void one is of 0."""
    return by_marker(snapshot.postings.of_markers(markers))


class Moved(NamedTuple):
    """The sum of some movements that are alike."""

    key: str
    """The value of the column that they were grouped by."""
    nature: str
    movement: str
    holder: str
    kind: str
    amount: int


def moved_by(
    snapshot: Snapshot,
    column: Literal["day", "marker_table"],
    period: Period,
    table: str | None,
    where: str = "true",
) -> list[Moved]:
    """A period's movements, added up in the database. `table` is the one where they moved."""
    where, parameters = f"movement <> '' AND day BETWEEN ? AND ? AND {where}", [*period.ends]
    if table is not None:
        where, parameters = f"{where} AND marker_table = ?", [*parameters, table]
    groups = f"{column}, nature, movement, holder, kind"
    sums: Counter[tuple[str, str, str, str, str]] = Counter()
    for *key, amount in snapshot.postings.query(
        f"{groups}, SUM(amount)", where, *parameters, then=f"GROUP BY {groups}"
    ):
        sums[tuple(key)] += amount
    return [Moved(*key, amount) for key, amount in sorted(sums.items()) if amount]


def has_moved(snapshot: Snapshot, period: Period, where: str) -> bool:
    """Whether a period has a movement that meets a condition on its indexed columns."""
    where = f"movement <> '' AND day BETWEEN ? AND ? AND {where}"
    return bool(sum(n or 0 for (n,) in snapshot.postings.query("SUM(amount)", where, *period.ends)))


def movements_at(snapshot: Snapshot, places: Iterable[tuple[str, str]]) -> list[Posting]:
    """The movements that belong to these table days, each given by its day and table."""
    tables: dict[str, set[str]] = defaultdict(set)
    for day, table in places:
        tables[day].add(table)
    return [
        posting
        for day in sorted(tables)
        for posting in standing(
            snapshot.postings.in_period(Period.of_day(day), None, "movement <> ''")
        )
        if posting.amount and posting.kind in AT_A_TABLE and posting.table in tables[day]
    ]


def of_person(snapshot: Snapshot, patron: str) -> list[Posting]:
    """The movements of the markers and the deposits of a patron, or of an id linked to it."""
    ids = snapshot.links.aliases(patron)
    where = "movement <> '' AND nature IN ('credit', 'front_money', 'deposit')"
    return standing(snapshot.postings.of_patrons(ids, where))
