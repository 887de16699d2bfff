"""Follows a day's takings through the log, and books again only what each event touches.

What `takings` cannot tell apart is added into one figure. So a new input to it needs a `_Share`.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from ledger.aggregates.amounts import TRAYS, Amount, Amounts
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import Bet, Round, StandingBet, bets_in
from ledger.aggregates.shoe_state import ShoeState
from ledger.events import Event
from ledger.events.amendments import subject
from ledger.events.money_kinds import is_cash_bet, kind_of
from ledger.events.office import DayClosed
from ledger.events.play import BetPlaced, CardDealt
from ledger.events.tables import GapReported
from projections.books.marker_terms import days_stated
from projections.books.openings import Booked, Openings
from projections.books.table_days import Books, TableDay
from projections.books.takings import Takings, paid_from_tray, takings
from projections.play.summary import BetTotals, ShoePlay, play_in


class _Share(NamedTuple):
    """What one amount, cash bet, gap or piece of play adds to a table's day."""

    day: str | None
    kind: Hashable
    cents: int
    enter: Callable[[TableDay, int], None]
    """Puts the sum of all the shares of this kind into a day."""


_Booking = Callable[[Openings], _Share | None]


class _Table:
    """A table's day so far. A booking gives a share, under the openings as they then stand."""

    def __init__(self) -> None:
        self.openings: dict[str, Opening] = {}
        self.bookings: dict[Hashable, _Booking | None] = {}
        self.touched: set[Hashable] = set()
        self.placed: Openings | None = None
        """None when an opening has come, ended or been given another time."""
        self._shares: dict[Hashable, _Share] = {}
        self._kinds: dict[Hashable, _Share] = {}
        self._cents, self._members = Counter[Hashable](), Counter[Hashable]()

    def takings(self, books: Books, day: TableDay) -> Takings | None:
        """Fills in the empty `day`. None if nothing belongs to it."""
        if self.placed is None:
            in_order = sorted(self.openings.values(), key=lambda opening: opening.place)
            self.placed = Openings({day.table: in_order}, books.as_of.moved)
            self.touched = set(self.bookings)
        while self.touched:
            if was := self._shares.pop(name := self.touched.pop(), None):
                self._add(was, -1)
            booking = self.bookings[name]
            if booking and (share := booking(self.placed)) and share.day == day.day:
                self._shares[name] = share
                self._add(share, 1)
        day.openings = [one for one in self.placed.openings[day.table] if one.day == day.day]
        for kind, share in self._kinds.items():
            share.enter(day, self._cents[kind])
        return takings(day) if day.openings or self._kinds else None

    def _add(self, share: _Share, sign: int) -> None:
        self._kinds[share.kind] = share
        self._cents[share.kind] += sign * share.cents
        self._members[share.kind] += sign
        if not self._members[share.kind]:
            del self._kinds[share.kind]


class RunningDay:
    """It holds from the books' `since` to their position, if no opening has moved in between."""

    def __init__(self, books: Books, day: str) -> None:
        self._books, self._day, self._is_signed = books, day, False
        self._tables: dict[str, _Table] = defaultdict(_Table)
        self._changed: set[str] = set()
        self._amounts = Amounts("")
        self._bets: dict[int, Event] = {}
        self._gaps: dict[int, Event] = {}
        self._steps = deque(sorted(self._all_steps(), key=lambda step: step[0].position))

    def advance(self, position: int) -> dict[str, Takings | None]:
        """Go on to a position. Gives the takings of each table that may have changed."""
        while self._steps and self._steps[0][0].position <= position:
            event, apply = self._steps.popleft()
            apply(event)
        changed, self._changed = self._changed, set()
        days = (TableDay(self._day, table, is_signed=self._is_signed) for table in changed)
        return {day.table: self._tables[day.table].takings(self._books, day) for day in days}

    def _all_steps(self) -> Iterator[tuple[Event, Callable[[Event], None]]]:
        books, as_of = self._books, self._books.as_of
        yield from ((event, self._filed) for event in books.events)
        for stream, events in books.opening_streams.items():
            apply = partial(self._of_opening, Opening(stream))
            yield from ((event, apply) for event in events)
        for stream, summary in as_of.summaries(as_of.shoes(books.period)):
            if summary.last <= books.since:
                for place, part in enumerate(summary.parts):
                    self._book(part.table, (stream, place), partial(_play, part))
            else:
                apply = partial(self._of_shoe, ShoeState(stream))
                events = list(as_of.moved.redated(as_of.reader.in_streams([stream])))
                yield from ((event, apply) for event in events)

    def _book(self, table: str, name: Hashable, booking: _Booking | None) -> None:
        self._tables[table].bookings[name] = booking
        self._tables[table].touched.add(name)
        self._changed.add(table)

    def _filed(self, event: Event) -> None:
        name, amounts = subject(event), self._amounts.amounts
        if amount := amounts.get(name):
            self._book(amount.table, name, None)
        self._amounts.apply(event)
        if amount := amounts.get(name):
            self._book(amount.table, name, partial(_amount, amount))
        elif isinstance(event, GapReported):
            self._gaps[name] = event
            self._book(event.table, name, partial(_gap, event))
        elif isinstance(event, DayClosed) and event.for_day == self._day and not self._is_signed:
            self._is_signed = True
            self._changed.update(self._tables)
        else:
            # What amends a gap takes it away.
            if was := self._bets.pop(name, None) or self._gaps.pop(name, None):
                self._book(was.table, name, None)
            for bet in bets_in([was, event] if was else [event]):
                self._bets[name] = bet.placed
                self._book(bet.placed.table, name, partial(_cash_bet, bet))

    def _of_opening(self, opening: Opening, event: Event) -> None:
        opening.apply(event)
        if opening.opener:
            self._changed.add(opening.opener.table)
            table = self._tables[opening.opener.table]
            table.openings[opening.id] = opening
            if isinstance(event, TRAYS) or days_stated(event):
                table.placed = None

    def _of_shoe(self, shoe: ShoeState, event: Event) -> None:
        shoe.apply(event)
        if not (round := shoe.rounds.get(getattr(event, "round", -1), shoe.round)):
            return
        table, booking = shoe.first.table, partial(_round, shoe, round)
        self._book(table, (shoe.id, round.number), partial(booking, []))
        # A round's bets go with it to another opening, or into a misdeal.
        bets = [] if isinstance(event, CardDealt) else round.bets
        if isinstance(event, BetPlaced) or hasattr(event, "bet"):
            bets = [round.bet(getattr(event, "bet", event.position))]
        for bet in bets:
            self._book(table, ("bet", bet.placed.position), partial(booking, [bet]))


def _amount(amount: Amount, openings: Openings) -> _Share | None:
    if isinstance(amount.event, TRAYS) or amount.is_void or amount.kind.place != "table":
        return None
    _, day, opening = openings.book(amount)
    like = replace(amount, amendments=[])

    def enter(table: TableDay, cents: int) -> None:
        table.booked.append(Booked(replace(like, stated=cents), day, opening))

    kind = "amount", id(amount.kind), opening, getattr(amount.event, "shift", None)
    return _Share(day, kind, amount.value, enter)


def _cash_bet(bet: StandingBet, openings: Openings) -> _Share | None:
    placed = bet.placed
    if not is_cash_bet(placed):
        return None
    opening = openings.took_cash(placed)

    def enter(table: TableDay, cents: int) -> None:
        table.cash_bets.append((StandingBet(replace(placed, amount=cents), []), opening))

    kind = "bet", id(kind_of(placed)), opening
    return _Share(openings.day_taken(placed), kind, placed.amount, enter)


def _gap(gap: GapReported, openings: Openings) -> _Share:
    return _Share(openings.day_taken(gap), "gap", 0, lambda table, _: table.gaps.append(gap))


def _round(shoe: ShoeState, round: Round, bets: list[Bet], openings: Openings) -> _Share | None:
    return _play(play_in(shoe, round, bets), openings)


def _play(part: ShoePlay, _: Openings) -> _Share | None:
    def enter(table: TableDay, cents: int) -> None:
        table.plays.append(replace(part, dealers={"": BetTotals(paid=cents)}))

    kind = "play", part.has_bets, part.is_win_unknown
    return _Share(part.day, kind, paid_from_tray(part), enter) if part.opening else None
