"""Gathers the bets and trays that may be a programme's. Read `program_play.py` before a change."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ledger.aggregates.opening import patron_and_seat
from ledger.aggregates.program import Program
from ledger.events.money_kinds import MONEY_KINDS
from ledger.runtime.batches import batches
from ledger.values.days import add_days, time_after
from projections.books.chip_sets import rolling_takings
from projections.books.period import Period
from projections.books.postings import CLOSER, COUNT, OPENER, standing
from projections.books.programs import days_of, players_of, programs_in, span_of, terms_of_programs
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay, table_days
from projections.books.takings import sends_every_bet, takings
from projections.play.summary import SetBets, ShoePlay, Summary, play_in

_QUARTER = timedelta(minutes=15)
_SHOES_A_READ = 50
_AT_TABLES = {name for name, kind in MONEY_KINDS.items() if kind.place == "table" and kind.chips}


class Bets(Struct):
    lost: int = 0
    win: int = 0
    expected: int = 0
    last_play: int = 0
    sources: dict[tuple[str, str], int] = {}

    def add(self, bets: SetBets, part: ShoePlay) -> None:
        self.lost += bets.lost
        self.win += bets.lost - bets.won
        self.expected += bets.expected
        self.rest_on(part)

    def rest_on(self, part: ShoePlay) -> None:
        self.last_play = max(self.last_play, part.last_play, *part.restatements)


class PaperDay(NamedTuple):
    """A table's day with rolling chips in its tray, of which not every bet is known."""

    place: tuple[str, str]
    spans: list[tuple[str, str]]
    is_open: bool
    unrecorded: int
    """The rolling chips that it gained, and that no recorded bet lost."""
    win: int | None
    is_public: bool
    """Whether there is a drop or a bet to show that others played there."""


class Trip:
    """A programme's whole term, or its term up to the end of a day."""

    @classmethod
    def of(cls, snapshot: Snapshot, program: Program, last_day: str | None) -> "Trip":
        trips: dict[tuple[str, str | None], Trip] = snapshot.worked_out.setdefault(cls, {})
        if program.settled and (program.settled.day or "") <= (last_day or ""):
            last_day = None
        if (program.id, last_day) not in trips:
            trips[program.id, last_day] = cls(snapshot, program, last_day)
        return trips[program.id, last_day]

    def __init__(self, snapshot: Snapshot, program: Program, last_day: str | None) -> None:
        self._snapshot, self.program = snapshot, program
        self._since, self._until = span_of(program)
        first, last = days_of(program)
        if last_day:
            last, self._until = last_day, min(self._until, snapshot.calendar.end_of(last_day))
        # An opener may give its table the day before its time, or the day after.
        self._days = Period(first and add_days(first, -1), last and add_days(last, 1))
        by_day = program.turnover_by_day
        self._days_rolled = [day for day in by_day if by_day[day] and day <= (last_day or day)]
        self.turnover = sum(by_day[day] for day in self._days_rolled)
        self.is_on_loss = program.terms is not None and program.terms.basis == "loss"
        self.own = self._own_bets()

    @property
    def lacking(self) -> int:
        """The turnover that its players' bets do not account for."""
        return self.turnover - self.own.lost

    @property
    def unclaimed(self) -> int:
        """The rolling chips that tables took in its term, and that no bet gives to a programme."""
        return self.others.lost + sum(day.unrecorded for day in self.paper_days)

    @cached_property
    def sources(self) -> dict[tuple[str, str], int]:
        """The shoes and table days of `unclaimed`, each with all that it took, at any time."""
        on_paper = {day.place: day.unrecorded for day in self.paper_days if day.unrecorded}
        return self.others.sources | on_paper

    def neighbours(self) -> Iterator[Program]:
        """The other programmes of its days."""
        terms = terms_of_programs(self._snapshot, self._days)
        programs = programs_in(self._snapshot, (term.stream for term in terms))
        return (other for other in programs if other.id != self.program.id)

    def open_with_it(self) -> Iterator[tuple[Program, set[str]]]:
        """The programmes that were open at the same time, each with its players."""
        known: dict[str, tuple[str, str, set[str]]]
        known = self._snapshot.worked_out.setdefault(span_of, {})
        for other in self.neighbours():
            if other.id not in known:
                known[other.id] = *span_of(other), players_of(self._snapshot, other)
            since, until, players = known[other.id]
            if since < self._until and self._since < until:
                yield other, players

    @cached_property
    def _rivals(self) -> set[str]:
        return {person for _, players in self.open_with_it() for person in players}

    def _own_bets(self) -> Bets:
        snapshot, own = self._snapshot, Bets()
        persons = players_of(snapshot, self.program) - self._rivals
        shoes = snapshot.shoes_of(self._ids, self._days) if persons else []
        for stream, summary in snapshot.summaries(shoes):
            for part in self._parts(stream, summary):
                for bets in _rolling(part):
                    if snapshot.links.person(bets.patron or "") in persons:
                        own.add(bets, part)
                if self.is_on_loss:
                    self._add_other_chips(own, part, persons)
        return own

    @cached_property
    def others(self) -> Bets:
        """The rolling bets that are no one programme's, and may be this one's."""
        snapshot, others = self._snapshot, Bets()
        claimed = players_of(snapshot, self.program) ^ self._rivals

        def unclaimed(part: ShoePlay) -> list[SetBets]:
            person = snapshot.links.person
            return [bets for bets in _rolling(part) if person(bets.patron or "") not in claimed]

        for stream, summary in snapshot.summaries(snapshot.rolling_shoes(self._days)):
            for part in self._parts(stream, summary) if any(map(unclaimed, summary.parts)) else ():
                for bets in unclaimed(part):
                    others.add(bets, part)
                    others.sources[stream, bets.patron or ""] = _lost_by(bets.patron, summary)
        return others

    @cached_property
    def _ids(self) -> list[str]:
        links = self._snapshot.links
        return [id for one in players_of(self._snapshot, self.program) for id in links.aliases(one)]

    def _add_other_chips(self, own: Bets, part: ShoePlay, persons: set[str]) -> None:
        """A net loss is of all bets, or cash chips could win back what rolling chips had lost."""
        for account, totals in part.accounts.items():
            patron = patron_and_seat(account)[0]
            if patron and self._snapshot.links.person(patron) in persons:
                rolling = [bets for bets in _rolling(part) if bets.patron == patron]
                own.win -= totals.paid + sum(bets.lost - bets.won for bets in rolling)
                own.expected += totals.theoretical - sum(bets.theoretical for bets in rolling)
                own.rest_on(part)

    def _parts(self, stream: str, summary: Summary) -> list[ShoePlay]:
        """Only a shoe in which the programme began or ended is replayed.

        The index finds play of other days only by chance, through later events, so it is left out.
        """
        quarters = sorted(q for part in summary.parts if part.opening for q in part.quarters)
        if not quarters:
            return []
        first, end = f"{quarters[0]}:00.000000Z", time_after(f"{quarters[-1]}Z", _QUARTER)
        if end <= self._since or self._until < first:
            return []
        parts = summary.parts
        if first < self._since or self._until < end:
            parts = play_in(self._snapshot.shoe(stream), self._since, self._until)
        return [part for part in parts if self._days.holds(part.day)]

    @cached_property
    def paper_days(self) -> list[PaperDay]:
        days = (day for on in self._days_opened() for day in self._paper_days_on(on))
        return list(filter(self._was_open, days))

    def _days_opened(self) -> list[str]:
        known: dict[Period, list[str]] = self._snapshot.worked_out.setdefault(Trip._days_opened, {})
        if self._days not in known:
            where = f"day BETWEEN ? AND ? AND kind = '{OPENER}'"
            found = self._snapshot.postings.query("DISTINCT day", where, *self._days.ends)
            known[self._days] = sorted({day for (day,) in found})
        return known[self._days]

    def _paper_days_on(self, gaming_day: str) -> list[PaperDay]:
        snapshot = self._snapshot
        known: dict[str, list[PaperDay]] = snapshot.worked_out.setdefault(PaperDay, {})
        if gaming_day not in known:
            where = f"day = ? AND kind IN ('{OPENER}', '{CLOSER}', 'fill', 'credit')"
            tables = {
                paper.table
                for paper in standing(snapshot.postings.select(where, gaming_day))
                if "rolling" in (paper.detail.set_kind, *(kind for _, kind, _ in paper.detail.sets))
            }
            days = table_days(snapshot, gaming_day, tables) if tables else []
            known[gaming_day] = [_on_paper(day) for day in days if takings(day).play_win is None]
        return known[gaming_day]

    def has_unrecorded_play(self) -> bool:
        """Whether its players may have won or lost at a table that does not send every bet."""
        return self._has_bought_in() or any(map(self._has_paid_out, self._days_opened()))

    def _has_paid_out(self, gaming_day: str) -> bool:
        """A table that lost, with an empty box, paid chips that came from elsewhere."""
        snapshot, empty = self._snapshot, dict[str, bool]()
        for count in standing(
            snapshot.postings.select(f"day = ? AND kind = '{COUNT}'", gaming_day)
        ):
            empty[count.table] = empty.get(count.table, True) and not count.amount
        tables = {table for table in empty if empty[table]}
        days = table_days(snapshot, gaming_day, tables) if tables else []
        return any(
            (day.win or 0) < 0 and not (day.is_public or day.unrecorded) and self._was_open(day)
            for day in map(_on_paper, days)
        )

    def _was_open(self, day: PaperDay) -> bool:
        return any(opened <= self._until and self._since <= closed for opened, closed in day.spans)

    def _has_bought_in(self) -> bool:
        snapshot, tables = self._snapshot, dict[str, set[str]]()
        postings = snapshot.postings.of_patrons(self._ids, "day BETWEEN ? AND ?", *self._days.ends)
        for paid in standing(postings):
            if paid.kind in _AT_TABLES and paid.amount and self._since <= paid.at <= self._until:
                tables.setdefault(paid.day, set()).add(paid.table)
        days = (day for on, names in tables.items() for day in table_days(snapshot, on, names))
        return any(day.is_of_table and not sends_every_bet(day) for day in days)

    def has_closers(self) -> bool:
        """Whether the tables' papers have come for the last day on which it bought chips."""
        since = Period(max(self._days_rolled, default=self._days.first), self._days.last)
        closers = self._snapshot.postings.in_period(since, None, f"kind = '{CLOSER}'")
        return bool(standing(closers))

    def has_any_bet(self) -> bool:
        """Whether any table sent a bet on the programme's own days."""
        period = days_of(self.program)
        for shoes in batches(self._snapshot.shoes(period), _SHOES_A_READ):
            parts = (p for _, summary in self._snapshot.summaries(shoes) for p in summary.parts)
            if any(part.opening and part.has_bets and period.holds(part.day) for part in parts):
                return True
        return False


def _rolling(part: ShoePlay) -> list[SetBets]:
    return [bets for bets in part.sets if bets.kind == "rolling"]


def _lost_by(patron: str | None, summary: Summary) -> int:
    every = (bets for part in summary.parts for bets in _rolling(part))
    return sum(bets.lost for bets in every if bets.patron == patron)


def _on_paper(day: TableDay) -> PaperDay:
    rolling, figures = rolling_takings(day), takings(day)
    return PaperDay(
        (day.day, day.table),
        [(one.opener.at, one.closer.at if one.closer else "9") for one in day.openings],
        day.is_open,
        0 if day.is_open else max(rolling.gain - rolling.lost, 0),
        figures.win,
        bool(figures.statistical_drop or day.has_bets),
    )
