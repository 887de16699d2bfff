"""Runs the tests of bets over one day, and its look-back, and keeps what is rare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import log
from typing import NamedTuple

from ledger.events import streams
from projections.protection import dealers, patrons
from projections.protection.floor import BET_DAYS, Floor, IndexedShoe, days_ending
from projections.protection.lead import Code, Lead, counted, is_rare
from projections.protection.patrons import Observed, Test
from projections.protection.shoes import OpenShoe
from projections.protection.sittings import (
    Bettor,
    Seated,
    Sitting,
    WatchedShoe,
    hands_of,
    seated_at,
)

_Window = tuple[str, Sequence[Sitting]]
"""Words for some play, and that play."""
# Overpayments, voids, and luck over the day and over the look-back.
_PAIR_TESTS = 4
_LEAST_REPEATS, _MOST_KEPT = 3, 500


class _About(NamedTuple):
    """Words for a lead's play, its bettors and all who were watched; then that play and bettors."""

    when: str
    who: str
    watched: str
    sittings: Sequence[Sitting]
    bettors: Sequence[Bettor]


class BetWatch:
    """Takes each of a day's shoes in turn, and then gives the day's leads."""

    def __init__(self, floor: Floor, day: str | None, kept: dict[str, Seated]) -> None:
        """`kept` carries the shoes that have been read over to the next day."""
        self._as_of, self._day, self._days = floor.as_of, day, days_ending(day, BET_DAYS)
        self._week = list({s.stream: s for on in self._days for s in floor.shoes(on)}.values())
        self._today: list[Seated] = []
        self._opened = kept
        for stream in list(kept)[:-_MOST_KEPT]:
            del kept[stream]
        # Counting only the day so far would make each early look at it a cheap one.
        counts = [_watched(floor.shoes(on), on) for on in self._days]
        self._shoes, self._bettors, self._pairs = (max(1, *n) for n in zip(*counts, strict=True))
        self._on_day = f"on {day}" if day else "in the undated rounds"
        self._in_week = f"in the {BET_DAYS} days to {day}"

    def add(self, stream: str, shoe: OpenShoe) -> None:
        self._opened[stream] = seated_at(shoe, self._as_of.links.person)
        self._today.append(self._opened[stream].on([self._day]))

    def leads(self) -> Iterator[Lead]:
        by_bettor: dict[Bettor, list[Sitting]] = defaultdict(list)
        for _, sittings in self._today:
            for who, sitting in sittings.items():
                by_bettor[who].append(sitting)
        winning: set[int] = set()
        for who, today in by_bettor.items():
            for test in patrons.TESTS:
                for lead in self._of_bettor(test, who, today):
                    winning.update(lead.positions if test is patrons.WIN else ())
                    yield lead
            for dealer in sorted({hand.deal.dealer or "" for s in today for hand in s.hands}):
                yield from self._of_pair(who, dealer, today) if dealer else ()
        for shoe, sittings in self._today:
            leads = self._of_table(shoe, sittings) if len(sittings) > 1 else ()
            yield from (lead for lead in leads if winning.isdisjoint(lead.positions))

    def _of_bettor(self, test: Test, who: Bettor, today: list[Sitting]) -> Iterator[Lead]:
        """The strongest of each shoe, the day, and the look-back."""
        windows: list[_Window] = [(f"in {one.shoe.name}", [one]) for one in today]
        windows += [(self._on_day, today)] * (len(today) > 1)
        looks = self._bettors * (len(windows) + bool(self._day)) / test.share
        windows = [window for window in windows if test.stands_out(window[1])]
        if self._day and test.stands_out(today) and len(week := self._earlier(who)) > len(today):
            windows.append((self._in_week, week))
        found = [(test.observe(own, self._as_of.money), when, own) for when, own in windows]
        if found:
            observed, when, own = max(found, key=lambda one: one[0].evidence)
            watched = f"the {counted(self._bettors, 'bettor')} watched"
            about = _About(when, str(who), watched, own, [who])
            yield from self._lead(test.code, observed, looks, about)

    def _of_table(self, shoe: WatchedShoe, sittings: dict[Bettor, Sitting]) -> Iterator[Lead]:
        """A team can share a win out, so that none of them stands out."""
        own = [Sitting(shoe, list(patrons.together(list(sittings.values()))))]
        if sum(hand.net for hand in own[0].hands) > 0 and patrons.is_lucky(own):
            winners = [w for w, one in sittings.items() if sum(h.net for h in hands_of([one])) > 0]
            watched = f"the {counted(self._shoes, 'shoe')} watched"
            about = _About("taken together", f"the bettors of {shoe.name}", watched, own, winners)
            won, looks = patrons.win(own, self._as_of.money), self._shoes / (1 - patrons.WIN.share)
            yield from self._lead("improbable-win", won, looks, about)

    def _of_pair(self, who: Bettor, dealer: str, today: list[Sitting]) -> Iterator[Lead]:
        own = _dealt_by(dealer, today)
        watched = f"the {counted(self._pairs, 'pair')} of dealer and patron watched"
        for when, observed in (*self._errors(who, dealer, own), *self._luck(who, dealer, own)):
            about = _About(when, f"with dealer {dealer}, {who}", watched, self._earlier(who), [who])
            yield from self._lead("dealer-patron", observed, self._pairs * _PAIR_TESTS, about)

    def _errors(
        self, who: Bettor, dealer: str, today: list[Sitting]
    ) -> Iterator[tuple[str, Observed]]:
        """Overpayments and voids are added up over the look-back, on a day that has one."""
        for is_error, observe in dealers.TESTS:
            if any(is_error(hand) for sitting in today for hand in sitting.hands):
                own = [hand for one in _dealt_by(dealer, self._earlier(who)) for hand in one.hands]
                if sum(map(is_error, own)) >= _LEAST_REPEATS:
                    shoes = (self._open(shoe) for shoe in self._week if dealer in _dealers(shoe))
                    rates = dealers.dealer_rates(dealer, shoes), self._floor_rates
                    yield self._in_week, observe(own, *rates, self._as_of.money)

    def _luck(
        self, who: Bettor, dealer: str, today: list[Sitting]
    ) -> Iterator[tuple[str, Observed]]:
        """Luck gathers on a pair only if the patron has had ordinary luck with other dealers."""
        if not patrons.is_lucky(today):
            return
        money, week = self._as_of.money, self._earlier(who)
        others = patrons.result_of(hand for hand in hands_of(week) if hand.deal.dealer != dealer)
        if others.points and others.z < patrons.LUCKY:
            windows = (self._on_day, today), (self._in_week, _dealt_by(dealer, week))
            wins = [(when, patrons.win(own, money)) for when, own in windows]
            when, won = max(wins, key=lambda one: one[1].evidence)
            words = (
                f"{won.words}. With other dealers the result was {money(others.net)} in "
                f"{counted(len(others.points), 'round')}"
            )
            yield when, won._replace(words=words)

    def _lead(self, code: Code, observed: Observed, looks: float, about: _About) -> Iterator[Lead]:
        when, who, watched, sittings, bettors = about
        if is_rare(log_chance := log(looks) - observed.evidence) and observed.hands:
            deals = {id(hand.deal) for hand in observed.hands}
            yield Lead(
                code,
                self._day,
                f"{who} {observed.series.title}",
                log_chance,
                f"{when[0].upper()}{when[1:]}, {who} {observed.words}.",
                watched,
                {s.shoe.table for s in sittings if any(id(h.deal) in deals for h in s.hands)},
                {bettor.patron for bettor in bettors if bettor.patron},
                {hand.deal.dealer for hand in observed.hands if hand.deal.dealer},
                [position for hand in observed.hands for position in hand.positions],
                series=observed.series,
            )

    def _earlier(self, who: Bettor) -> list[Sitting]:
        """A bettor's sittings in the whole look-back. Only the shoes that hold one are opened."""
        seated = (self._open(shoe).sittings for shoe in self._shoes_of.get(who, ()))
        return [sittings[who] for sittings in seated if who in sittings]

    @cached_property
    def _shoes_of(self) -> dict[Bettor, list[IndexedShoe]]:
        found: dict[Bettor, list[IndexedShoe]] = defaultdict(list)
        for shoe in self._week:
            accounts = {name for part in shoe.summary.parts for name in part.accounts}
            for who in {self._bettor(name, shoe.table) for name in accounts}:
                found[who].append(shoe)
        return found

    def _bettor(self, account: str, table: str) -> Bettor:
        kind, *name = streams.parts(account)
        if kind == "patron":
            return Bettor(self._as_of.links.person(name[0]))
        return Bettor(None, table, *name)

    @cached_property
    def _floor_rates(self) -> dealers.Rates:
        return dealers.floor_rates(self._week, self._days)

    def _open(self, shoe: IndexedShoe) -> Seated:
        if shoe.stream not in self._opened:
            opened = OpenShoe.of(self._as_of.shoe(shoe.stream))
            self._opened[shoe.stream] = seated_at(opened, self._as_of.links.person)
        return self._opened[shoe.stream].on(self._days)


def _watched(shoes: Sequence[IndexedShoe], day: str | None) -> tuple[int, int, int]:
    """How many shoes, bettors, and pairs of dealer and bettor a day has."""
    pairs = {
        (dealer, (name, "" if name.startswith("patron/") else part.table))
        for shoe in shoes
        for part in shoe.summary.parts
        if part.day == day
        for dealer, accounts in part.by_dealer().items()
        for name in accounts
    }
    return len(shoes), len({who for _, who in pairs}), sum(bool(dealer) for dealer, _ in pairs)


def _dealers(shoe: IndexedShoe) -> set[str]:
    return {dealer for part in shoe.summary.parts for dealer in part.dealers}


def _dealt_by(dealer: str, sittings: Sequence[Sitting]) -> list[Sitting]:
    return [Sitting(s.shoe, [h for h in s.hands if h.deal.dealer == dealer]) for s in sittings]
