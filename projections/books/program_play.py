"""What the tables say of a programme: the rolling chips that it lost, and the house's win.

A rebate on a loss that nobody stated is worked out from this, and has been paid. So a change here
must not change the `win` of a programme as it stood at its settlement.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import Literal, NamedTuple

from msgspec import Struct

from ledger.aggregates.opening import patron_and_seat
from ledger.aggregates.program import Program
from ledger.runtime.batches import batches
from ledger.values.days import add_days, time_after
from projections.books.chip_sets import rolling_takings
from projections.books.period import Period
from projections.books.postings import CLOSER, OPENER, standing
from projections.books.programs import days_of, players_of, programs_in, span_of, terms_of_programs
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay, table_days
from projections.books.takings import takings
from projections.play.summary import SetBets, ShoePlay, play_in

_QUARTER = timedelta(minutes=15)
_SHOES_A_READ = 50


class ProgramPlay(NamedTuple):
    turnover: int
    lost: int | None
    """The rolling chips that its players lost, by their bets. None if no table sent any bet."""
    unseen: int | None
    """The most that it can have lost besides: in bets that could be another's, or at tables that
    send no bets. None while such a table is open."""
    win: int | None = None
    expected_win: int | None = None
    source: Literal["bets", "trays"] | None = None
    last_play: int = 0
    """The position of the last event of play that these figures rest on."""


class _Bets(Struct):
    lost: int = 0
    win: int = 0
    expected: int = 0
    last_play: int = 0

    def add(self, bets: SetBets, part: ShoePlay) -> None:
        self.lost += bets.lost
        self.win += bets.lost - bets.won
        self.expected += bets.expected
        self.rest_on(part)

    def rest_on(self, part: ShoePlay) -> None:
        self.last_play = max(self.last_play, part.last_play, *part.restatements)


def play_of(snapshot: Snapshot, program: Program, last_day: str | None = None) -> ProgramPlay:
    """Its whole term, or its term up to the end of a day."""
    turnover = sum(n for day, n in program.turnover_by_day.items() if day <= (last_day or day))
    trip = _Trip(snapshot, program, last_day)
    own, others = trip.bets()
    is_open = program.settlement is None or last_day is not None
    if own.last_play and own.lost == turnover:
        return ProgramPlay(turnover, own.lost, 0, own.win, own.expected, "bets", own.last_play)
    on_paper = [day for day in trip.days_without_bets() if day.is_open or _unrecorded(day)]
    last_play = max(own.last_play, others.last_play)
    play = ProgramPlay(
        turnover,
        own.lost if last_play or trip.has_any_bet() else None,
        others.lost + sum(map(_unrecorded, on_paper)),
        last_play=last_play,
    )
    if any(day.is_open for day in on_paper):
        play = play._replace(unseen=None)
    elif play.unseen and own.lost + play.unseen == turnover:
        # The chips that nobody accounts for are just those that this programme lacks.
        wins = list(map(_win_of_private_table, on_paper))
        if None not in wins:
            win = own.win + others.win + sum(filter(None, wins))
            if on_paper:
                return play._replace(win=win, source="trays")
            return play._replace(
                win=win, expected_win=own.expected + others.expected, source="bets"
            )
    if own.last_play and (is_open or play.unseen == 0):
        return play._replace(win=own.win, expected_win=own.expected, source="bets")
    return play


def _unrecorded(day: TableDay) -> int:
    """The rolling chips that a closed table gained, and that no recorded bet lost."""
    rolling = rolling_takings(day)
    return max(rolling.gain - rolling.lost, 0)


def _win_of_private_table(day: TableDay) -> int | None:
    """A table's win is one programme's only if nothing shows that others played there."""
    figures = takings(day)
    return None if figures.statistical_drop or day.has_bets else figures.win


class _Trip:
    def __init__(self, snapshot: Snapshot, program: Program, last_day: str | None) -> None:
        self._snapshot, self._program = snapshot, program
        self._since, self._until = span_of(program)
        first, last = days_of(program)
        if last_day:
            last, self._until = last_day, min(self._until, snapshot.calendar.end_of(last_day))
        # An opener may give its table the day before its time, or the day after.
        self._days = Period(first and add_days(first, -1), last and add_days(last, 1))

    def bets(self) -> tuple[_Bets, _Bets]:
        """Its players' bets, and the rolling bets that are no one programme's."""
        snapshot, terms = self._snapshot, self._program.terms
        players, rivals = players_of(snapshot, self._program), self._players_of_others()
        shoes, own, others = set(snapshot.rolling_shoes(self._days)), _Bets(), _Bets()
        counts_all_bets = terms is not None and terms.basis == "loss"
        if counts_all_bets:
            ids = (id for person in players for id in snapshot.links.aliases(person))
            shoes.update(snapshot.shoes_of(ids, self._days))
        for part in self._parts(sorted(shoes)):
            for bets in (bets for bets in part.sets if bets.kind == "rolling"):
                person = bets.patron and snapshot.links.person(bets.patron)
                if person not in rivals:
                    (own if person in players else others).add(bets, part)
                elif person in players:
                    others.add(bets, part)
            if counts_all_bets:
                self._add_other_chips(own, part, players - rivals)
        return own, others

    def _add_other_chips(self, own: _Bets, part: ShoePlay, persons: set[str]) -> None:
        """A net loss is of all bets, or cash chips could win back what rolling chips had lost."""
        for account, totals in part.accounts.items():
            patron = patron_and_seat(account)[0]
            if patron and self._snapshot.links.person(patron) in persons:
                rolling = [s for s in part.sets if (s.kind, s.patron) == ("rolling", patron)]
                own.win -= totals.paid + sum(bets.lost - bets.won for bets in rolling)
                own.expected += totals.theoretical - sum(bets.theoretical for bets in rolling)
                own.rest_on(part)

    def _players_of_others(self) -> set[str]:
        snapshot = self._snapshot
        terms = (term for term in terms_of_programs(snapshot) if term.meets(self._days))
        players: set[str] = set()
        for other in programs_in(snapshot, (term.stream for term in terms)):
            since, until = span_of(other)
            if other.id != self._program.id and since < self._until and self._since < until:
                players |= players_of(snapshot, other)
        return players

    def _parts(self, shoes: list[str]) -> Iterator[ShoePlay]:
        """Only a shoe in which the programme began or ended is replayed."""
        for stream, summary in self._snapshot.summaries(shoes):
            quarters = sorted(q for part in summary.parts if part.opening for q in part.quarters)
            if not quarters:
                continue
            first, end = f"{quarters[0]}:00.000000Z", time_after(f"{quarters[-1]}Z", _QUARTER)
            if self._since <= first and end <= self._until:
                yield from summary.parts
            elif self._since < end and first <= self._until:
                yield from play_in(self._snapshot.shoe(stream), self._since, self._until)

    def days_without_bets(self) -> Iterator[TableDay]:
        """The table days with rolling chips in their trays, of which not every bet is known."""
        snapshot, tables = self._snapshot, dict[str, set[str]]()
        where = f"kind IN ('{OPENER}', '{CLOSER}', 'fill', 'credit')"
        for paper in standing(snapshot.postings.in_period(self._days, None, where)):
            if "rolling" in (paper.detail.set_kind, *(kind for _, kind, _ in paper.detail.sets)):
                tables.setdefault(paper.day, set()).add(paper.table)
        for gaming_day in sorted(tables):
            for day in table_days(snapshot, gaming_day, tables[gaming_day]):
                is_in_term = any(
                    opening.opener.at <= self._until
                    and self._since <= (opening.closer.at if opening.closer else "9")
                    for opening in day.openings
                )
                if is_in_term and takings(day).play_win is None:
                    yield day

    def has_any_bet(self) -> bool:
        """Whether any table sent a bet on the programme's own days."""
        period = days_of(self._program)
        for shoes in batches(self._snapshot.shoes(period), _SHOES_A_READ):
            parts = (p for _, summary in self._snapshot.summaries(shoes) for p in summary.parts)
            if any(part.opening and part.has_bets and period.holds(part.day) for part in parts):
                return True
        return False
