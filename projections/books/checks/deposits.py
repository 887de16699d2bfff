"""Finds the draws and withdrawals that take more front money than a patron has."""

from collections import defaultdict
from collections.abc import Iterator

from ledger.events.money_kinds import MONEY_KINDS
from projections.books.movements import OF_DEPOSITS, marker_name, on_deposit
from projections.books.postings import Posting, standing
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding, people

TAKING = frozenset(
    {"front money drawn", "deposit returned"}
    | {name for name, kind in MONEY_KINDS.items() if kind.when.get("kind") == "withdrawal"}
    | {"rolling chip_purchase in front_money"}
)
"""The kinds of posting that can overdraw a deposit."""
_TAKINGS = {"returned": "A returned check", "rolled": "A purchase of rolling chips"}


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    takings = [
        (day, taken)
        for day in days
        for taken in day.of_kinds(TAKING)
        if taken.amount and taken.patron and taken.nature in ("deposit", "front_money")
    ]
    balances = _balances(snapshot, {snapshot.links.person(taken.patron) for _, taken in takings})
    for day, taken in takings:
        if (there := balances.get(taken.subject)) is not None and there < taken.amount:
            what = _TAKINGS.get(taken.movement, "A withdrawal")
            what = f"Marker {marker_name(taken)}" if taken.marker else what
            message = f"{what} took more than {snapshot.links.person(taken.patron)} had on deposit"
            staff = people(*day.staff_at(taken.opening, taken.at))
            place, sides = (day.day, day.table or None, taken.subject), (there, taken.amount)
            yield day, Finding("overdrawn", *place, message, *sides, staff, taken.positions)


def _balances(snapshot: Snapshot, persons: set[str]) -> dict[int, int]:
    """What was on deposit before each taking, by its subject.

    A taking is left out if the ledger has no deposit of its patron up to that day, unless it buys
    rolling chips. An opening balance was there before anything that the ledger holds, whatever its
    date.
    """
    known: tuple[set[str], dict[int, int]] = snapshot.worked_out.setdefault(_balances, (set(), {}))
    read, balances = known
    ids = {id for person in persons - read for id in snapshot.links.aliases(person)}
    read |= persons
    by_person: dict[str, list[Posting]] = defaultdict(list)
    for moved in standing(snapshot.postings.of_patrons(ids, OF_DEPOSITS)):
        if moved.amount:
            by_person[snapshot.links.person(moved.patron)].append(moved)
    for movements in by_person.values():
        there = sum(m.amount for m in movements if m.movement == "brought_forward")
        deposited = (m.own_day for m in movements if m.movement == "deposited")
        known_from = "" if there else min(deposited, default="9")
        # Papers with no time share one, and then money comes in before it goes out.
        for moved in sorted(movements, key=lambda m: (m.at, on_deposit(m) < 0, m.subject)):
            if moved.kind in TAKING and (moved.own_day >= known_from or moved.movement == "rolled"):
                balances[moved.subject] = there
            there += 0 if moved.movement == "brought_forward" else on_deposit(moved)
    return balances
