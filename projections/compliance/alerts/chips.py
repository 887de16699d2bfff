"""Finds patrons who buy chips and hardly play, or who do not bring their chips back."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from msgspec import Struct

from ledger.aggregates.opening import patron_and_seat
from ledger.events.compliance import ThresholdsSet
from ledger.events.money_kinds import MONEY_KINDS
from ledger.values.days import add_days, elapsed
from projections.books.period import Period
from projections.books.postings import BETS, Posting, standing
from projections.books.programs import players_of, programs_in, terms_of_programs
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay, table_days
from projections.books.takings import sends_every_bet
from projections.compliance.alerts.alert import Alert, Code, first_named
from projections.compliance.cash_book import has_cage_data, kind_among
from projections.play.summary import BetTotals

# Percentages of the chips that were taken.
_LITTLE_PLAY, _NEARLY_ALL = 25, 90
_STRAIGHT_BACK = timedelta(hours=1)
_MOVES_CHIPS = kind_among([*BETS, *(name for name, kind in MONEY_KINDS.items() if kind.chips)])
_GIVES_CHIPS = kind_among(
    [*BETS, *(name for name, kind in MONEY_KINDS.items() if kind.chips == "taken")]
)


class PatronChips(Struct):
    """One person's chips on one day."""

    taken: list[Posting] = []
    repaid: list[Posting] = []
    redeemed: list[Posting] = []
    handle: int = 0
    won: int = 0
    tables: set[str] = set()

    @property
    def bought(self) -> int:
        return _sum(self.taken) - _sum(self.repaid)

    @property
    def left(self) -> int:
        return self.bought + self.won - _sum(self.redeemed)


class _Trip(NamedTuple):
    """A programme's players share their chips, and keep them until it is settled."""

    first: str
    last: str
    players: set[str]


def chips(snapshot: Snapshot, day: str, limits: ThresholdsSet) -> Iterator[Alert]:
    floor, trips = _floor(snapshot, day), _trips(snapshot, day)
    people = {
        person: person for person in _with_many_chips(snapshot, day, floor, limits.suspicious)
    }
    people |= {player: patron for patron, trip in trips.items() for player in trip.players}
    has_cage = bool(floor or trips) and has_cage_data(snapshot, day)
    next_days: dict[str, PatronChips] | None = None
    for person, purse in _chips_of(snapshot, day, floor, people).items():
        is_seen, is_over = _is_seen_and_over(purse, floor)
        messages: dict[Code, str | None] = {}
        if purse.bought >= limits.suspicious and 100 * purse.handle < _LITTLE_PLAY * purse.bought:
            has_left = is_over or (is_seen and bool(purse.redeemed))
            # What a party brings back at once may be chips of its earlier days.
            if has_left or person not in trips or trips[person].first == day:
                messages["minimal-gaming"] = _little_play(snapshot, purse, has_left=has_left)
        if trip := trips.get(person):
            # On the day of leaving, a party may only settle.
            is_over = trip.last == day and (is_over or not (purse.taken or purse.tables))
            is_over = is_over and _add_earlier_days(snapshot, person, purse, trip)
        if is_over and has_cage and purse.left >= limits.suspicious:
            if next_days is None:
                next_day = add_days(day, 1)
                next_days = _chips_of(snapshot, next_day, _floor(snapshot, next_day), people)
            left = purse.left + min(next_days[person].left, 0)
            if left >= limits.suspicious:
                messages["chip-walking"] = (
                    f"Chips worth {snapshot.money(left)} did not come back that day or the next: "
                    f"{snapshot.money(purse.bought)} taken, {snapshot.money(abs(purse.won))} "
                    f"{'lost' if purse.won < 0 else 'won'}, "
                    f"{snapshot.money(purse.bought + purse.won - left)} returned"
                )
        amounts = purse.taken + purse.repaid + purse.redeemed
        positions = sorted(position for amount in amounts for position in amount.positions)
        for code, message in messages.items():
            if message and positions:
                recorded = snapshot.amounts(amounts).items()
                named = first_named(((at, amount.patron) for at, amount in recorded), person)
                yield Alert(day, code, [person], positions, purse.tables, message, [named])


def _trips(snapshot: Snapshot, day: str) -> dict[str, _Trip]:
    """Those of the programmes that are open on a day, by their patrons."""
    terms = terms_of_programs(snapshot, Period(day, day)) if snapshot.has_chip_sets else []
    trips: dict[str, _Trip] = {}
    programs = programs_in(snapshot, (term.stream for term in terms))
    for term, program in zip(terms, programs, strict=True):
        if program.terms:
            patron = snapshot.links.person(program.terms.patron)
            first, last, players = trips.get(patron) or _Trip(term.opening.day, "", set())
            players |= players_of(snapshot, program)
            trips[patron] = _Trip(first, max(last, term.last_day), players)
    return trips


def _add_earlier_days(snapshot: Snapshot, patron: str, purse: PatronChips, trip: _Trip) -> bool:
    """Returns whether all of the party's play on those days is recorded."""
    for day in sorted(snapshot.days(Period(trip.first, add_days(trip.last, -1)))):
        floor = _floor(snapshot, day)
        earlier = _chips_of(snapshot, day, floor, dict.fromkeys(trip.players, patron))[patron]
        if earlier != PatronChips() and not all(_is_seen_and_over(earlier, floor)):
            return False
        purse.taken += earlier.taken
        purse.repaid += earlier.repaid
        purse.redeemed += earlier.redeemed
        purse.won += earlier.won
    return True


def _is_seen_and_over(purse: PatronChips, floor: dict[str, TableDay]) -> tuple[bool, bool]:
    """Whether its tables send every bet, and whether they have closed too."""
    # Chips from the cage could have been played anywhere.
    tables = [floor.get(name) for name in purse.tables or floor]
    is_seen = bool(tables) and all(table and _shows_all_play(table) for table in tables)
    return is_seen, is_seen and all(table and table.openings[-1].closer for table in tables)


def _little_play(snapshot: Snapshot, purse: PatronChips, *, has_left: bool) -> str | None:
    bought, back = snapshot.money(purse.bought), _sum(purse.redeemed)
    if has_left:
        return (
            f"Took {bought} in chips, bet only {snapshot.money(purse.handle)}, "
            f"and redeemed {snapshot.money(back)}"
        )
    # Where bets are not all recorded, only the clock can show that there was little play.
    if 100 * back >= _NEARLY_ALL * purse.bought:
        times = [amount.at for amount in purse.taken + purse.redeemed]
        if (stay := elapsed(min(times), max(times))) <= _STRAIGHT_BACK:
            return (
                f"Took {bought} in chips and redeemed {snapshot.money(back)} within "
                f"{stay // timedelta(minutes=1)} minutes; not every bet is recorded there"
            )
    return None


def _shows_all_play(table: TableDay) -> bool:
    """Whether every bet of a table's day is recorded."""
    return bool(table.openings) and sends_every_bet(table) and not table.has_unknown_play


def _floor(snapshot: Snapshot, day: str) -> dict[str, TableDay]:
    """A day's tables, by name. On a day with no play they show nothing, and are not read."""
    tables = table_days(snapshot, day) if snapshot.shoes_on(day) else []
    return {table.table: table for table in tables if table.is_of_table}


def _bets(snapshot: Snapshot, floor: dict[str, TableDay]) -> Iterator[tuple[str, str, BetTotals]]:
    """Each person's bets, with their table."""
    for table in floor.values():
        for part in table.plays_at_table:
            for name, bets in part.accounts.items():
                if patron := patron_and_seat(name)[0]:
                    yield snapshot.links.person(patron), table.table, bets


def _with_many_chips(
    snapshot: Snapshot, day: str, floor: dict[str, TableDay], least: int
) -> set[str]:
    """The people who took and won at least this much. Nobody else can have an alert."""
    totals: dict[str, int] = defaultdict(int)
    where, then = f"day = ? AND {_GIVES_CHIPS}", "GROUP BY patron"
    for patron, amount in snapshot.postings.query("patron, SUM(amount)", where, day, then=then):
        totals[snapshot.links.person(patron)] += amount
    for person, _, bets in _bets(snapshot, floor):
        totals[person] += max(bets.paid, 0)
    return {person for person, total in totals.items() if person and total >= least}


def _chips_of(
    snapshot: Snapshot, day: str, floor: dict[str, TableDay], people: dict[str, str]
) -> dict[str, PatronChips]:
    """`people` has, for each person, the one whose purse they share: mostly themselves."""
    purses = {holder: PatronChips() for holder in people.values()}
    ids = {id for person in people for id in snapshot.links.aliases(person)}
    where = f"day = ? AND {_MOVES_CHIPS} AND NOT is_void"
    # Not `of_patrons`, which would go through all of each patron's days.
    for posting in standing(snapshot.postings.among("patron", ids, where, day)):
        purse = purses[people[snapshot.links.person(posting.patron)]]
        kind = MONEY_KINDS[posting.kind]
        if kind.place == "table" and posting.table:
            purse.tables.add(posting.table)
        if kind.chips == "taken":
            purse.taken.append(posting)
        elif kind.chips == "repaid":
            purse.repaid.append(posting)
        elif kind.chips == "redeemed":
            purse.redeemed.append(posting)
        else:
            # The stake was cash, and whatever came back of it was chips.
            purse.won += posting.amount
    for person, table, bets in _bets(snapshot, floor):
        if person in people:
            purse = purses[people[person]]
            purse.tables.add(table)
            purse.handle += bets.handle
            purse.won += bets.paid
    return purses


def _sum(amounts: list[Posting]) -> int:
    return sum(amount.amount for amount in amounts)
