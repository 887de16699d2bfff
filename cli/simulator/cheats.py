"""A floor with system players and careless dealers, on which cheats can be planted."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import cycle
from random import Random
from typing import NamedTuple

from cli.simulator import players
from cli.simulator.guests import Visit
from cli.simulator.players import Sight, Style
from cli.simulator.table import Hands, Placed, Record, Records, Table
from ledger.baccarat.cards import RANKS
from ledger.baccarat.drawing import RoundOutcome, due, outcome
from ledger.baccarat.wagers import settle

CHEATS = {
    "slug": "repeated-run",
    "new-decks": "unshuffled",
    "sorter": "card-knowledge",
    "counter": "side-bet-counting",
    "peeker": "improbable-win",
    "overpayer": "dealer-patron",
    "voider": "dealer-patron",
}
"""Each cheat, and the code of the lead that should find it."""
_STYLES: dict[str, Style] = {
    "sorter": players.sorter,
    "counter": players.counter,
    "peeker": players.peeker,
    "overpayer": players.flat,
    "voider": players.flat,
}
_FOR_ONE_SHOE = "slug", "new-decks", "sorter", "peeker"
_SLUG, _DEALT = 12, range(12, 390)
# How often losing bets are paid and rounds voided: by mistake, and for a partner who is losing.
_MISPAID, _VOIDED, _PARTNER_PAID, _PARTNER_VOIDED = 0.001, 0.001, 0.1, 0.2
_NEW_DECK = [r + s for s in "HC" for r in RANKS] + [r + s for s in "DS" for r in RANKS[::-1]]


class Cheat(NamedTuple):
    kind: str
    day: str
    table: str
    patron: str | None


class Cheats:
    """`planted` is the truth against which leads are measured. With no `kinds`, all are honest."""

    def __init__(
        self,
        tables: int,
        days: int,
        seed: int,
        start: date,
        kinds: Sequence[str] = tuple(CHEATS),
        a_day: int = 1,
    ) -> None:
        random, self.shoes = Random(f"{seed}/cheats"), list[list[str]]()
        places = [
            (str(start + timedelta(day)), f"B{table + 1}")
            for day in range(days)
            for table in random.sample(range(tables), a_day)
        ]
        self.planted = [
            Cheat(kind, *place, f"C{number}" if kind in _STYLES else None)
            for number, (kind, place) in enumerate(zip(cycle(kinds), places), 1)
        ]


class WatchedTable(Table):
    """A cheat of one shoe takes the day's last. The others stay all day."""

    def __init__(
        self,
        name: str,
        rules: Record,
        random: Random,
        slips: Mapping[str, Iterator[int]],
        cheats: Cheats,
        shoes: int,
    ) -> None:
        super().__init__(name, rules, random, slips)
        self._cheats, self._last_shoe = cheats, str(shoes)
        self._planted = {cheat.day: cheat for cheat in cheats.planted if cheat.table == name}
        self._cheat: Cheat | None = None
        self._styles: dict[str, Style] = {}
        self._results: list[RoundOutcome] = []
        self._shown: list[str] = []
        self._coming: list[str] = []

    def _shoe(self, name: str, visits: Sequence[Visit]) -> Records:
        cheat = self._planted.get(self.today)
        is_on = cheat and (cheat.kind not in _FOR_ONE_SHOE or name == self._last_shoe)
        self._cheat = cheat = cheat if is_on else None
        guests = self.random.sample(list(enumerate(players.HONEST, 1)), 3)
        self._styles = {f"H{self.name[1:]}-{number}": style for number, style in guests}
        if cheat and cheat.patron:
            self._styles[cheat.patron] = _STYLES[cheat.kind]
        yield from super()._shoe(name, visits)
        for patron in self._styles:
            yield from self._redeem(patron)

    def _shuffled(self) -> list[str]:
        order, random, earlier = super()._shuffled(), self.random, self._cheats.shoes
        if self._is("slug") and earlier:
            start, place = (random.choice(_DEALT[:-_SLUG]) for _ in range(2))
            slug = random.choice(earlier[-100:])[start : start + _SLUG][:: random.choice((1, -1))]
            order = with_slug(order, slug, place, random)
        elif self._is("new-decks"):
            order = [
                card for _ in range(8) for card in _riffled(_riffled(_NEW_DECK, random), random)
            ]
        earlier.append(order)
        self._results, self._shown = [], order[:1]
        return order

    def _round(self, number: int, left: list[str], visits: Sequence[Visit]) -> Records:
        hands: Hands = {"player": [], "banker": []}
        self._coming = []
        while hand := due(hands["player"], hands["banker"]):
            self._coming.append(left[-1 - len(self._coming)])
            hands[hand].append(self._coming[-1])
        self._result = outcome(hands["player"], hands["banker"])
        yield from super()._round(number, left, visits)
        self._results.append(self._result)
        self._shown += self._coming

    def _regulars(self, round: int, bets: list[Placed]) -> Records:
        yield from super()._regulars(round, bets)
        sight = Sight(self._results, self._shown, self._coming[0], self._result)
        for patron, style in self._styles.items():
            wagers = style(sight, self.random)
            yield from self._afford(patron, sum(stake for _, stake in wagers))
            for on, stake in wagers:
                yield self._bet(round, patron, on, stake, bets)

    def _overpays(self, patron: str) -> bool:
        rate = _PARTNER_PAID if self._is_partner("overpayer", patron) else _MISPAID
        return super()._overpays(patron) or self.random.random() < rate

    def _voids(self, bets: list[Placed]) -> bool:
        is_losing = any(
            self._is_partner("voider", patron)
            and settle(self.rules, on, stake, self._result.facts)[0] == "lost"
            for _, patron, on, stake in bets
        )
        return self.random.random() < (_PARTNER_VOIDED if is_losing else _VOIDED)

    def _is(self, kind: str) -> bool:
        return self._cheat is not None and self._cheat.kind == kind

    def _is_partner(self, kind: str, patron: str) -> bool:
        """Of the table's two dealers, the one who starts the day is crooked."""
        cheat = self._cheat
        return (
            bool(cheat and (cheat.kind, cheat.patron) == (kind, patron)) and self.dealer[-1] == "2"
        )


def with_slug(order: list[str], slug: list[str], place: int, random: Random) -> list[str]:
    """The same cards, with those of the slug taken out and put back together at one place."""
    rest = order[:]
    for card in slug:
        rest.pop(random.choice([n for n, other in enumerate(rest) if other == card]))
    return rest[:place] + slug + rest[place:]


def _riffled(cards: list[str], random: Random) -> list[str]:
    """One shuffle of the Gilbert-Shannon-Reeds model."""
    sides = [random.getrandbits(1) for _ in cards]
    halves = iter(cards[: sides.count(0)]), iter(cards[sides.count(0) :])
    return [next(halves[side]) for side in sides]
