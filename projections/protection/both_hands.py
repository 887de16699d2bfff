"""Finds a programme's players who back both hands, to turn rolling chips over at little risk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import comb, log
from typing import NamedTuple

from ledger.aggregates.rounds import Bet
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.programs import players_of, programs_in, terms_of_programs
from projections.play.drawn import deals
from projections.protection.lead import Lead, counted, is_rare
from projections.protection.shoe_cards import ShoeCards

_ROUNDS = 5
# Percentages: the lesser stake of the greater, and the offset rounds of those in which both bet.
_LIKE, _STEADY = 80, 75


class _Round(NamedTuple):
    table: str
    dealer: str | None
    bets: dict[str, list[Bet]]
    """Each person's bets on Player and on Banker. Those that name nobody are under ""."""

    def offsets(self, persons: Iterable[str]) -> bool:
        """Whether these persons staked like sums on the two hands, some of it in rolling chips."""
        placed = [bet.placed for person in persons for bet in self.bets.get(person, ())]
        stakes = (sum(bet.amount for bet in placed if bet.on == on) for on in ("player", "banker"))
        less, more = sorted(stakes)
        return 100 * less >= _LIKE * more and any(bet.set_kind == "rolling" for bet in placed)


class BothHandsWatch:
    """Takes each of a day's shoes in turn, and then gives the day's leads."""

    def __init__(self, as_of: AsOf, day: str | None) -> None:
        self._as_of, self._day = as_of, day
        self._shoes = set(as_of.rolling_shoes(Period(day, day))) if day else set()
        self._rounds: list[_Round] = []

    def add(self, stream: str, shoe: ShoeCards) -> None:
        for round, *_ in deals(shoe.state) if stream in self._shoes else ():
            bets: dict[str, list[Bet]] = defaultdict(list)
            for bet in round.live_bets() if round.is_decided else ():
                if bet.placed.on in ("player", "banker"):
                    bets[self._as_of.links.person(bet.placed.patron or "")].append(bet)
            if bets and round.context.day == self._day:
                self._rounds.append(_Round(round.first.table, round.context.dealer, dict(bets)))

    def leads(self) -> Iterator[Lead]:
        """One person, then those whom the programmes tie together, and then any two."""
        if not self._rounds:
            return
        named: list[set[str]] = []
        for person in sorted({person for round in self._rounds for person in round.bets} - {""}):
            rounds = [r for r in self._rounds if person in r.bets and r.offsets([person])]
            if len(rounds) >= _ROUNDS:
                named.append({person})
                yield self._lead({person}, rounds, f"{person} backed both hands", "")
        for tie, party in self._parties().items():
            together = [round for round in self._rounds if len(party & round.bets.keys()) > 1]
            present = {person for round in together for person in party & round.bets.keys()}
            is_named = any(present <= earlier for earlier in named)
            if not is_named and (rounds := _steadily_offset(party, together)):
                named.append(party)
                yield self._lead(party, rounds, f"{tie} backed both hands", _of(together))
        yield from self._of_pairs(named)

    def _parties(self) -> dict[str, set[str]]:
        """The players of each programme, and those of all the programmes of each agent."""
        as_of, parties = self._as_of, defaultdict[str, set[str]](set)
        day = Period(self._day, self._day)
        open_then = (term.stream for term in terms_of_programs(as_of, day))
        for program in programs_in(as_of, open_then):
            players = players_of(as_of, program)
            parties[f"The players of programme {program.name}"] = players
            if program.terms and (agent := program.terms.agent):
                parties[f"The players of agent {agent}"] |= {as_of.links.person(agent), *players}
        distinct = {frozenset(party): tie for tie, party in reversed(parties.items())}
        return {tie: set(party) for party, tie in reversed(distinct.items())}

    def _of_pairs(self, named: list[set[str]]) -> Iterator[Lead]:
        """Strangers oppose each other in half of their rounds, so a pair must do it far more."""
        shared: dict[tuple[str, str], list[_Round]] = defaultdict(list)
        for round in self._rounds:
            for pair in combinations(sorted(round.bets), 2):
                shared[pair].append(round)
        for pair, together in sorted(shared.items(), key=lambda item: item[0]):
            is_named = any(party >= {*pair} or party <= {*pair} for party in named)
            if not is_named and (rounds := _steadily_offset({*pair}, together)):
                ways = sum(comb(len(together), n) for n in range(len(rounds), len(together) + 1))
                if is_rare(chance := log(len(shared) * ways) - len(together) * log(2)):
                    who = " and ".join(person or "bettors with no id" for person in pair)
                    lead = self._lead(
                        {*pair}, rounds, f"{who} backed opposite hands", _of(together)
                    )
                    watched = f"pairs watched beside rolling chips ({len(shared):,} that day)"
                    yield lead._replace(log_chance=chance, watched=watched)

    def _lead(self, persons: set[str], rounds: list[_Round], what: str, out_of: str) -> Lead:
        bets = [bet for round in rounds for person in persons for bet in round.bets.get(person, ())]
        lost = sum(max(-bet.paid, 0) for bet in bets if bet.placed.set_kind == "rolling")
        money, cost = self._as_of.money, -sum(bet.paid for bet in bets)
        return Lead(
            "both-hands",
            self._day,
            " ".join(sorted(persons)),
            None,
            f"{what} with like stakes in {counted(len(rounds), 'round')}{out_of}. That turned "
            f"over {money(lost)} in rolling chips, and the house won {money(cost)}.",
            "",
            {round.table for round in rounds},
            {person for person in persons if person and any(person in r.bets for r in rounds)},
            {round.dealer for round in rounds if round.dealer},
            [bet.placed.position for bet in bets],
        )


def _steadily_offset(persons: set[str], together: list[_Round]) -> list[_Round]:
    rounds = [round for round in together if round.offsets(persons)]
    is_steady = len(rounds) >= _ROUNDS and 100 * len(rounds) >= _STEADY * len(together)
    return rounds if is_steady else []


def _of(together: list[_Round]) -> str:
    return f" of the {len(together):,} in which they bet together"
