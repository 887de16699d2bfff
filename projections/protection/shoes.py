"""Leads from the cards alone: `repeated-run` and `unshuffled`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from math import log
from posixpath import dirname
from typing import NamedTuple

from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.cards import VALUE
from projections.books.as_of import Period
from projections.play.drawn import Drawn, drawn
from projections.play.summary import DECKS_IF_UNKNOWN
from projections.protection.deck_order import PATTERNS, most_ordered
from projections.protection.floor import LONG_DAYS, Floor, IndexedShoe, days_ending, shoe_name
from projections.protection.lead import LIMIT, Code, Lead, Stretch, is_rare
from projections.protection.runs import Cards, RunFinder

# A table alternates two packs, so a pack comes back after two shoes.
_PACKS = 2
_MOST_IN_A_ROUND = 6
_BATCH, _MOST_QUOTED = 1000, 12
# Half of the chance that is allowed goes to the table's own last shoes, and half to all shoes.
_SEARCHES = 2
_DIRECTIONS = {frozenset([1]): "in the same order", frozenset([-1]): "in reverse"}
_PICK_UPS = ("dealt", "player", "banker")
_DISCARD_ORDERS = [(first, flipped) for first in _PICK_UPS for flipped in (False, True)]


class OpenShoe(NamedTuple):
    state: ShoeState
    drawn: list[Drawn]

    @classmethod
    def of(cls, state: ShoeState) -> "OpenShoe":
        return cls(state, drawn(state))

    def cards(self, order: int = 0) -> Cards:
        return Cards([one.card for one in self.drawn], order, self.state.decks or DECKS_IF_UNKNOWN)


class _Match(NamedTuple):
    log_chance: float
    places: range
    earlier: str
    earlier_places: Sequence[int]


class CardWatch:
    """Takes each of a day's shoes in turn, and then gives the day's leads."""

    def __init__(self, floor: Floor, day: str | None) -> None:
        self._floor, self._day = floor, day
        # Rounds with no date may be from any time.
        days = days_ending(day, LONG_DAYS) if day else floor.days(Period())
        self._all = list({s.stream: s for on in days for s in floor.shoes(on)}.values())
        self._order = {shoe.stream: number for number, shoe in enumerate(self._all)}
        self._today = floor.shoes(day)
        self._last: dict[str, list[IndexedShoe]] = {}
        at_table: dict[str, list[IndexedShoe]] = defaultdict(list)
        for shoe in self._all:
            self._last[shoe.stream] = at_table[shoe.table][-_PACKS:]
            at_table[shoe.table].append(shoe)
        near = sum(_size(s) * sum(map(_size, self._last[s.stream])) for s in self._today)
        self._cards = sum(map(_size, self._today))
        self._log_near = _log_looks(near * len(_DISCARD_ORDERS))
        self._compared = sum(map(_size, self._all))
        self._log_far = _log_looks(self._cards * self._compared)
        self._kept: dict[str, OpenShoe] = {}
        self._later: dict[str, Cards] = {}
        self._matches: dict[str, list[_Match]] = defaultdict(list)
        self._unshuffled: dict[str, Lead] = {}

    def add(self, stream: str, shoe: OpenShoe) -> None:
        cards = self._later[stream] = shoe.cards(self._order[stream])
        self._test_order(stream, shoe, cards)
        finder, last = RunFinder([cards], self._log_near - log(LIMIT)), self._last[stream]
        for earlier in reversed(last):
            opened = self._open(earlier.stream)
            for places in _discard_orders(opened):
                for run in finder.runs_from(Cards([opened.drawn[n].card for n in places], -1)):
                    there = [places[n] for n in run.earlier_places]
                    match = _Match(self._log_near - run.score, run.places, earlier.stream, there)
                    self._matches[stream].append(match)
        self._kept[stream] = shoe
        for earlier in last[: len(last) + 1 - _PACKS]:
            self._kept.pop(earlier.stream, None)
        if len(self._later) >= _BATCH:
            self._compare_with_all()

    def leads(self) -> Iterator[Lead]:
        self._compare_with_all()
        yield from self._unshuffled.values()
        for stream, matches in self._matches.items():
            told: set[int] = set()
            for match in sorted(matches, key=lambda one: (-len(one.places), one.log_chance)):
                is_told = match.earlier == stream and stream in self._unshuffled
                if told.isdisjoint(match.places) and not (is_told or _is_one_deal(stream, match)):
                    told.update(match.places)
                    yield self._repeat(stream, match)

    def _compare_with_all(self) -> None:
        later, self._later = self._later, {}
        names, finder = list(later), RunFinder(list(later.values()), self._log_far - log(LIMIT))
        for order, shoe in enumerate(self._all if later else ()):
            for run in finder.runs_from(Cards(shoe.summary.cards.split(), order)):
                match = _Match(
                    self._log_far - run.score, run.places, shoe.stream, run.earlier_places
                )
                self._matches[names[run.later]].append(match)

    def _test_order(self, stream: str, shoe: OpenShoe, cards: Cards) -> None:
        found = most_ordered(cards.cards)
        log_chance = log(max(self._cards, 1) * len(PATTERNS)) - found.score
        if is_rare(log_chance):
            seen = (
                f"In {_where(shoe, found.places)}, {len(found.following)} of {len(found.places)} "
                f"cards {found.pattern.words}: {_quoted(shoe, found.places)}."
            )
            watched = f"cards watched ({self._cards:,} that day)"
            lead = self._lead("unshuffled", shoe, found.places, log_chance, seen, watched)
            self._unshuffled[stream] = lead._replace(stretches=[Stretch(stream, found.following)])

    def _repeat(self, stream: str, match: _Match) -> Lead:
        shoe, earlier, there = self._open(stream), self._open(match.earlier), match.earlier_places
        steps = frozenset(after - before for before, after in pairwise(there))
        how = _DIRECTIONS.get(steps, "in an order in which they may have been discarded")
        if (day := _day_of(earlier, there)) not in (None, self._day):
            how = f"on {day}, {how}"
        seen = (
            f"{len(there)} cards in {_where(shoe, match.places)} ({_quoted(shoe, match.places)}) "
            f"were also dealt in {_where(earlier, there)}, {how}."
        )
        watched = f"cards watched ({self._cards:,} that day, {self._compared:,} with the look-back)"
        # A hand history that names no shoe may run on through several.
        code: Code = (
            "unshuffled" if match.earlier == stream and shoe.state.label else "repeated-run"
        )
        lead = self._lead(code, shoe, match.places, match.log_chance, seen, watched)
        source = self._lead(code, earlier, there, 0, "", "")
        return lead._replace(
            tables=lead.tables | source.tables,
            dealers=lead.dealers | source.dealers,
            positions=lead.positions + source.positions,
            stretches=[Stretch(stream, match.places), Stretch(match.earlier, there)],
        )

    def _lead(
        self,
        code: Code,
        shoe: OpenShoe,
        places: Sequence[int],
        log_chance: float,
        seen: str,
        watched: str,
    ) -> Lead:
        """It names those who dealt these cards, and those who bet on them."""
        rounds = [shoe.state.rounds[number] for number in _rounds(shoe, places)]
        bettors = {bet.placed.patron for round in rounds for bet in round.live_bets()}
        return Lead(
            code,
            _day_of(shoe, places) or self._day,
            f"{shoe.state.first.position} {places[0]}",
            log_chance,
            seen,
            watched,
            {shoe.state.first.table},
            {self._floor.as_of.links.person(patron) for patron in bettors if patron},
            {round.context.dealer for round in rounds if round.context.dealer},
            [shoe.drawn[place].position for place in places],
        )

    def _open(self, stream: str) -> OpenShoe:
        if stream not in self._kept:
            self._kept[stream] = OpenShoe.of(self._floor.as_of.shoe(stream))
        return self._kept[stream]


def _is_one_deal(stream: str, match: _Match) -> bool:
    """A long hand history goes on in a new stream, which may start among one deal's rows."""
    goes_on = stream.startswith("history/") and dirname(stream) == dirname(match.earlier)
    return goes_on and match.places.stop <= _MOST_IN_A_ROUND


def _size(shoe: IndexedShoe) -> int:
    return shoe.summary.cards.count(" ") + 1


def _log_looks(pairs_of_places: int) -> float:
    """Each pair of places is compared forwards and back."""
    return log(max(1, pairs_of_places) * 2 * _SEARCHES)


def _discard_orders(shoe: OpenShoe) -> Iterator[list[int]]:
    """The places of the cards, as each way of picking up a round would stack them."""
    rounds = []
    for number, own in groupby(enumerate(shoe.drawn), lambda one: one[1].round):
        dealt = player = banker = [place for place, _ in own]
        if number is not None and len(dealt) >= 4:
            third = 4 + (len(shoe.state.rounds[number].player) == 3)
            hands = dealt[0:4:2] + dealt[4:third], dealt[1:4:2] + dealt[third:]
            player, banker = hands[0] + hands[1], hands[1] + hands[0]
        rounds.append(dict(zip(_PICK_UPS, (dealt, player, banker), strict=True)))
    for first, flipped in _DISCARD_ORDERS:
        yield list(chain.from_iterable(own[first][:: -1 if flipped else 1] for own in rounds))


def _rounds(shoe: OpenShoe, places: Sequence[int]) -> list[int]:
    numbers = dict.fromkeys(shoe.drawn[place].round for place in sorted(places))
    return [number for number in numbers if number is not None]


def _day_of(shoe: OpenShoe, places: Sequence[int]) -> str | None:
    rounds = _rounds(shoe, places)
    return (shoe.state.rounds[rounds[-1]].context if rounds else shoe.state.context).day


def _where(shoe: OpenShoe, places: Sequence[int]) -> str:
    names = [shoe.state.rounds[n].label or str(n) for n in _rounds(shoe, places)]
    if not names:
        return f"the cards set aside from {shoe_name(shoe.state)}"
    rounds = f"rounds {names[0]} to {names[-1]}" if names[1:] else f"round {names[0]}"
    return f"{rounds} of {shoe_name(shoe.state)}"


def _quoted(shoe: OpenShoe, places: Sequence[int]) -> str:
    cards = [card for place in places if (card := shoe.drawn[place].card) in VALUE]
    return " ".join(cards[:_MOST_QUOTED]) + " …" * (len(cards) > _MOST_QUOTED)
