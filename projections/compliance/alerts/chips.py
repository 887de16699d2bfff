"""Finds patrons who buy chips and hardly play, or who do not bring their chips back."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from msgspec import Struct

from ledger.aggregates.opening import patron_and_seat
from ledger.days import add_days, elapsed
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import BETS, Posting
from projections.books.table_day import TableDay, days_in, table_days
from projections.compliance.alerts.alert import Alert, Code, first_named
from projections.compliance.thresholds import Thresholds

# Percentages of the chips that were taken.
_LITTLE_PLAY, _NEARLY_ALL = 25, 90
_STRAIGHT_BACK = timedelta(hours=1)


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


def chips(as_of: AsOf, period: Period, thresholds: Thresholds) -> Iterator[Alert]:
    wider = Period(period.first, period.last and add_days(period.last, 1))
    days = [own for day in days_in(as_of, wider) for own in table_days(as_of, day)]
    purses = _chips_by_patron(as_of, days)
    cage_days = {p.day for own in days for p in own.postings if p.money and p.money.place == "cage"}
    floors: dict[str, dict[str, TableDay]] = defaultdict(dict)
    for table in (own for own in days if own.is_of_table):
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
        for code, message in found.items():
            if message and positions:
                stated = as_of.amounts(amounts).items()
                named = first_named(((at, one.patron) for at, one in stated), person)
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
        times = [amount.at for amount in purse.taken + purse.redeemed]
        if (stay := elapsed(min(times), max(times))) <= _STRAIGHT_BACK:
            return (
                f"Took {bought} in chips and redeemed {as_of.money(back)} within "
                f"{stay // timedelta(minutes=1)} minutes; not every bet is recorded there"
            )
    return None


def _shows_all_play(table: TableDay) -> bool:
    """Whether every bet of a table's day is recorded."""
    is_whole = all(opening.opener.detail.every_bet for opening in table.openings)
    has_bets = any(part.has_bets for part in table.plays_at_table)
    return bool(table.openings) and is_whole and has_bets and not table.has_unknown_play


def _chips_by_patron(as_of: AsOf, days: list[TableDay]) -> dict[tuple[str, str], PatronChips]:
    purses: dict[tuple[str, str], PatronChips] = defaultdict(PatronChips)

    def at(day: str | None, patron: str, table: str) -> PatronChips:
        purse = purses[day or "", as_of.links.person(patron)]
        purse.tables.update(filter(None, [table]))
        return purse

    for table in days:
        for posting in table.postings:
            kind = posting.money
            if posting.patron and kind and kind.chips and not posting.is_void:
                purse = at(table.day, posting.patron, table.table if kind.place == "table" else "")
                getattr(purse, kind.chips).append(posting)
            elif posting.patron and posting.kind in BETS:
                # The stake was cash, and whatever came back of it was chips.
                at(table.day, posting.patron, table.table).won += posting.amount
        for part in table.plays_at_table:
            for name, bets in part.accounts.items():
                if patron := patron_and_seat(name)[0]:
                    purse = at(table.day, patron, table.table)
                    purse.handle += bets.handle
                    purse.won += bets.paid
    return purses


def _sum(amounts: list[Posting]) -> int:
    return sum(amount.amount for amount in amounts)
