"""Finds patrons who buy chips and hardly play, or who do not bring their chips back."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from msgspec import Struct

from ledger.aggregates.amounts import Amount
from ledger.aggregates.opening import patron_and_seat
from ledger.days import add_days, elapsed
from projections.books.as_of import AsOf, Period
from projections.books.table_days import Books, TableDay
from projections.compliance.alerts.alert import Alert, Code, first_named
from projections.compliance.cash_book import patrons_of
from projections.compliance.thresholds import Thresholds

# Percentages of the chips that were taken.
_LITTLE_PLAY, _NEARLY_ALL = 25, 90
_STRAIGHT_BACK = timedelta(hours=1)


class PatronChips(Struct):
    """One person's chips on one day."""

    taken: list[Amount] = []
    repaid: list[Amount] = []
    redeemed: list[Amount] = []
    handle: int = 0
    won: int = 0
    tables: set[str] = set()

    @property
    def bought(self) -> int:
        return _sum(self.taken) - _sum(self.repaid)

    @property
    def left(self) -> int:
        return self.bought + self.won - _sum(self.redeemed)


def chips(as_of: AsOf, period: Period, thresholds: Thresholds) -> Iterator[Alert]:
    books = Books(as_of, Period(period.first, period.last and add_days(period.last, 1)))
    purses = _chips_by_patron(books)
    cage_days = {day for amount, day, _ in books.booked if amount.kind.place == "cage"}
    floors: dict[str, dict[str, TableDay]] = defaultdict(dict)
    for table in books.days:
        floors[table.day][table.table] = table
    for (day, person), purse in purses.items():
        if not (limits := thresholds.on(day)):
            continue
        # Chips from the cage could have been played anywhere.
        tables = [floors[day].get(name) for name in purse.tables or floors[day]]
        is_seen = bool(tables) and all(table and _shows_all_play(table) for table in tables)
        is_over = is_seen and all(table and table.openings[-1].closer for table in tables)
        found: dict[Code, str | None] = {}
        if purse.bought >= limits.suspicious and 100 * purse.handle < _LITTLE_PLAY * purse.bought:
            has_left = is_over or (is_seen and bool(purse.redeemed))
            found["minimal-gaming"] = _little_play(as_of, purse, has_left=has_left)
        next_day = purses.get((add_days(day, 1), person), PatronChips())
        left = purse.left + min(next_day.left, 0)
        if is_over and day in cage_days and left >= limits.suspicious:
            found["chip-walking"] = (
                f"Chips worth {as_of.money(left)} did not come back that day or the next: "
                f"{as_of.money(purse.bought)} taken, {as_of.money(abs(purse.won))} "
                f"{'lost' if purse.won < 0 else 'won'}, "
                f"{as_of.money(purse.bought + purse.won - left)} returned"
            )
        amounts = purse.taken + purse.repaid + purse.redeemed
        positions = sorted(position for amount in amounts for position in amount.positions)
        named = first_named(((one.event.position, one.patron) for one in amounts), person)
        for code, message in found.items():
            if message and positions:
                yield Alert(day, code, [person], positions, purse.tables, message, [named])


def _little_play(as_of: AsOf, purse: PatronChips, *, has_left: bool) -> str | None:
    bought, back = as_of.money(purse.bought), _sum(purse.redeemed)
    if has_left:
        return (
            f"Took {bought} in chips, bet only {as_of.money(purse.handle)}, "
            f"and redeemed {as_of.money(back)}"
        )
    # Where bets are not all recorded, only the clock can show that there was little play.
    if 100 * back >= _NEARLY_ALL * purse.bought:
        times = [amount.event.at or "" for amount in purse.taken + purse.redeemed]
        if (stay := elapsed(min(times), max(times))) <= _STRAIGHT_BACK:
            return (
                f"Took {bought} in chips and redeemed {as_of.money(back)} within "
                f"{stay // timedelta(minutes=1)} minutes; not every bet is recorded there"
            )
    return None


def _shows_all_play(table: TableDay) -> bool:
    """Whether every bet of a table's day is recorded."""
    is_whole = all(opening.opener and opening.opener.every_bet for opening in table.openings)
    has_bets = any(part.has_bets for part in table.plays)
    return bool(table.openings) and is_whole and has_bets and not table.has_unknown_play


def _chips_by_patron(books: Books) -> dict[tuple[str, str], PatronChips]:
    purses: dict[tuple[str, str], PatronChips] = defaultdict(PatronChips)

    def at(day: str | None, patron: str, table: str) -> PatronChips:
        purse = purses[day or "", books.as_of.links.person(patron)]
        purse.tables.update(filter(None, [table]))
        return purse

    patrons = patrons_of(books.as_of, (booked.amount for booked in books.booked))
    for amount, day, _ in books.booked:
        patron, move = patrons[amount.event.position], amount.kind.chips
        if patron and move and not amount.is_void:
            purse = at(day, patron, amount.table if amount.kind.place == "table" else "")
            {"taken": purse.taken, "repaid": purse.repaid, "redeemed": purse.redeemed}[move].append(
                amount
            )
    for table in books.days:
        for (bet, _), _ in table.cash_bets:
            if bet.patron:
                # The stake was cash, and whatever came back of it was chips.
                at(table.day, bet.patron, table.table).won += bet.amount
        for part in table.plays:
            for name, bets in part.accounts.items():
                if patron := patron_and_seat(name)[0]:
                    purse = at(table.day, patron, table.table)
                    purse.handle += bets.handle
                    purse.won += bets.paid
    return purses


def _sum(amounts: list[Amount]) -> int:
    return sum(amount.value for amount in amounts)
