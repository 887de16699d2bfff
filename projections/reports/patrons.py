"""`report patrons`: each patron's buy-in, stakes, and actual and theoretical win."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.aggregates.opening import patron_and_seat
from ledger.baccarat.wagers import half_up
from ledger.batches import batches as batches_of
from ledger.events import streams
from ledger.events.money_kinds import MONEY_KINDS
from projections.books.as_of import AsOf
from projections.books.postings import CLOSER, OPENER, STAFF, Posting, standing
from projections.books.table_day import Place, TableDay
from projections.books.totals import DAY_TOTALS
from projections.play.summary import BetTotals, ShoePlay, luck_margin
from projections.reports.listing import Listing, growing
from projections.reports.play import UNKNOWN_WIN, chart_of_wins
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Count, Day, Money, columns_of
from projections.reports.sheet import Chart, ReportSheet

_MOST_BARS = 15
_WHOSE_WIN = (
    "Win is the house's: a negative figure is the patron's gain. Luck puts it between the low and "
    "the high about 19 times in 20, so some lines fall outside for no reason; more of them where "
    "bets are few or at long odds. `report protection` allows for that."
)
_FIGURES = {n: k.figure for n, k in MONEY_KINDS.items() if k.figure in ("buy_in", "markers_issued")}
_Line = tuple[str | None, str | None, str | None]
"""A person, a day and a dealer."""
_OF_MONEY = f"kind IN ({', '.join(map(repr, _FIGURES))})"
_ANY_DAY = "day || ''"
"""The day, in a form that keeps the planner from choosing the index of days."""
_FEW_DAYS, _SHOES_A_READ = 31, 500


class PatronFigures(Cells, frozen=True):
    """The figures of bets are of those recorded, and null if there was play with none recorded."""

    buy_in: Money
    markers: Money
    bets: Count
    handle: Money | None
    average_bet: Money | None
    actual_win: Money | None
    """Null if it would include a table that sends no bets, or only some."""
    theoretical_win: Money | None
    win_low: Money | None
    win_high: Money | None
    recorded_win: Money | None
    every_bet: bool
    """Whether all the bets and their results are recorded. A gap in play also makes it false."""


class PatronRow(Cells, frozen=True):
    patron: str | None
    figures: PatronFigures
    day: Day | None = None
    dealer: str | None = None


class _Sums(Struct):
    """The money and the bets of a line of `report patrons`."""

    buy_in: int = 0
    markers: int = 0
    bets: BetTotals = field(default_factory=BetTotals)
    lacks_bets: bool = False
    """Whether the person was at a table that sent no bets on that day, or only some."""
    has_gap: bool = False
    """Whether the person was at a table that lost rounds, or a bet's result, on that day."""
    may_be_unnamed: bool = False
    """Whether the person has money and no bet at a table where some bets name nobody."""

    def add(self, figure: str | None, value: int) -> None:
        self.buy_in += value * (figure == "buy_in")
        self.markers += value * (figure == "markers_issued")

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.buy_in + other.buy_in,
            self.markers + other.markers,
            self.bets + other.bets,
            self.lacks_bets or other.lacks_bets,
            self.has_gap or other.has_gap,
            self.may_be_unnamed or other.may_be_unnamed,
        )

    def figures(self, variance: int | None = None) -> PatronFigures:
        bets, is_partial = self.bets, self.lacks_bets or self.may_be_unnamed
        every_bet = not (is_partial or self.has_gap)
        margin = luck_margin(bets.variance if variance is None else variance)
        is_known = every_bet or bets != BetTotals()
        return PatronFigures(
            buy_in=self.buy_in,
            markers=self.markers,
            bets=bets.bets,
            handle=bets.handle if is_known else None,
            average_bet=half_up(bets.handle, bets.bets) if bets.bets else None,
            actual_win=-bets.paid if is_known and not is_partial else None,
            theoretical_win=bets.theoretical if is_known else None,
            win_low=bets.theoretical - margin if bets.bets else None,
            win_high=min(bets.theoretical + margin, bets.handle) if bets.bets else None,
            recorded_win=-bets.paid if is_known else None,
            every_bet=every_bet,
        )


def patrons(as_of: AsOf, query: ReportQuery, *, by_handle: bool = False) -> ReportSheet:
    """The rows are in order of id or, if asked, with the largest handle first."""
    floor, axis = _Floor(as_of, query), query.by or "patron"
    persons = floor.persons()
    if by_handle:
        persons.sort(key=floor.handle, reverse=True)
    batches = list(growing(persons, 250, 4000))
    lines_of = cache(lambda number: floor.lines(batches[number]))

    def rows_of(number: int) -> list[PatronRow]:
        lines = lines_of(number).items()
        return [PatronRow(line[0], sums.figures(), *line[1:]) for line, sums in lines]

    @cache
    def by_label() -> dict[str | None, _Sums]:
        place = ("patron", "day", "dealer").index(axis)
        labelled: dict[str | None, _Sums] = defaultdict(_Sums)
        for number in range(len(batches)):
            for line, sums in lines_of(number).items():
                labelled[line[place]] += sums
        return labelled

    def totals() -> PatronFigures:
        together = sum(by_label().values(), _Sums())
        if query.patron:
            return together.figures()
        # The total has the bets that name nobody, whoever placed them. And patrons at one table
        # win and lose together, which their own variances leave out.
        return replace(together, may_be_unnamed=False).figures(floor.variance)

    def charts() -> list[Chart]:
        labels = sorted(by_label(), key=lambda label: label or "")
        if axis != "day":
            labels = sorted(labels, key=lambda label: -by_label()[label].bets.handle)[:_MOST_BARS]
        figures = [by_label()[label].figures() for label in labels]
        return [chart_of_wins(axis, labels, figures)]

    rows = Listing.of(range(len(batches)), rows_of)
    notes = (
        [_WHOSE_WIN] if all(row.figures.every_bet for row in rows) else [UNKNOWN_WIN, _WHOSE_WIN]
    )
    first, *rest = columns_of(PatronRow, without={"day", "dealer"} - {axis})
    columns = [first, *sorted(rest, key=lambda column: column.key != axis)]
    return ReportSheet("Patrons", columns, rows, totals, notes, charts)


class _Floor:
    """A period's bets, which are read at once, and its money, which is read person by person."""

    def __init__(self, as_of: AsOf, query: ReportQuery) -> None:
        self._as_of, self._query, self._period = as_of, query, query.period()
        self._bets: dict[str | None, dict[_Line, _Sums]] = defaultdict(lambda: defaultdict(_Sums))
        self._bettors: dict[Place, set[str | None]] = defaultdict(set)
        self.variance = 0
        if query.patron:
            shoes = as_of.shoes_of(as_of.links.aliases(query.patron), self._period)
            # Other shoes at the same tables may have bets that name nobody.
            places = {
                (p.day or "", p.table) for _, one in as_of.summaries(shoes) for p in one.parts
            }
            places.update((p.day, p.table) for p in self._money([as_of.links.person(query.patron)]))
            days = {day for day, _ in places if self._period.holds(day)}
            shoes = sorted(
                {
                    s
                    for day in days
                    for s in as_of.shoes_on(day)
                    if (day, streams.table_of(s)) in places
                }
            )
        else:
            shoes = as_of.shoes(self._period, query.table)
        for some in batches_of(shoes, _SHOES_A_READ):
            for _, summary in as_of.summaries(some):
                for part in summary.parts:
                    if self._period.holds(part.day) and query.table in (None, part.table):
                        self._add_bets(part)

    def persons(self) -> list[str | None]:
        """In order of id. None stands for whatever names no patron."""
        person = self._as_of.links.person
        if self._query.patron:
            return [person(self._query.patron)]
        # Over many days the index of patrons is the quicker, and over few that of days.
        is_short = len(self._as_of.totals.days(self._period, None)) <= _FEW_DAYS
        where = (
            f"patron <> '' AND {'day' if is_short else _ANY_DAY} BETWEEN ? AND ? AND {_OF_MONEY}"
        )
        named = self._as_of.postings.query("DISTINCT patron", where, *self._period.ends)
        found = {person(patron) for (patron,) in named}.union(filter(None, self._bets))
        return [None, *sorted(found)]

    def handle(self, person: str | None) -> int:
        own = self._bets.get(person)
        return sum(sums.bets.handle for sums in own.values()) if own else 0

    def lines(self, persons: Sequence[str | None]) -> dict[_Line, _Sums]:
        """Those of some persons, in the order given."""
        lines: dict[str | None, dict[_Line, _Sums]] = {}
        for person in persons:
            own = self._bets.get(person, {})
            lines[person] = defaultdict(_Sums, {line: replace(sums) for line, sums in own.items()})
        for posting in self._money(persons):
            person, place = self._person(posting.patron), (posting.day, posting.table)
            sums = self._sums(lines[person], person, place, self._dealer(posting))
            sums.add(_FIGURES[posting.kind], posting.amount)
            bettors = self._bettors.get(place, ())
            sums.may_be_unnamed |= None in bettors and person not in bettors
        return {
            line: own[line]
            for own in lines.values()
            for line in sorted(own, key=lambda line: [part or "" for part in line])
        }

    def _add_bets(self, part: ShoePlay) -> None:
        self.variance += part.variance
        place = part.day or "", part.table
        for dealer, accounts in part.by_dealer().items():
            for account, totals in accounts.items():
                person = self._person(patron_and_seat(account)[0])
                self._bettors[place].add(person)
                self._sums(self._bets[person], person, place, dealer or None).bets += totals

    def _money(self, persons: Sequence[str | None]) -> list[Posting]:
        as_of, period, table = self._as_of, self._period, self._query.table
        ids = {id for person in filter(None, persons) for id in as_of.links.aliases(person)}
        found = as_of.postings.of_patrons(
            ids, f"{_OF_MONEY} AND {_ANY_DAY} BETWEEN ? AND ?", *period.ends
        )
        if None in persons:
            found += as_of.postings.in_period(period, table, f"patron = '' AND {_OF_MONEY}")
        return [one for one in standing(found) if not one.is_void and table in (None, one.table)]

    def _person(self, patron: str | None) -> str | None:
        return self._as_of.links.person(patron) if patron else None

    def _sums(
        self, lines: dict[_Line, _Sums], person: str | None, place: Place, dealer: str | None
    ) -> _Sums:
        by, day = self._query.by, place[0]
        sums = lines[
            person, day or None if by == "day" else None, dealer if by == "dealer" else None
        ]
        has_every_bet, has_gap = self._completeness.get(place, (False, False))
        # Nobody has played on a day to come.
        sums.lacks_bets |= not has_every_bet and day <= self._as_of.today
        sums.has_gap |= has_gap
        return sums

    @cached_property
    def _completeness(self) -> dict[Place, tuple[bool, bool]]:
        """Whether a table day has every bet, and any unknown play. Most on paper have neither."""
        select = "day, table_name, has_every_bet, has_unknown_play"
        where = "is_day AND (has_every_bet OR has_unknown_play)"
        rows = self._as_of.totals.query(DAY_TOTALS, select, self._period, self._query.table, where)
        return {(day, table): (bool(every), bool(unknown)) for day, table, every, unknown in rows}

    def _dealer(self, posting: Posting) -> str | None:
        day = (
            self._staffed.get((posting.day, posting.table)) if self._query.by == "dealer" else None
        )
        return day.staff_at(posting.opening, posting.at)[0] if day else None

    @cached_property
    def _staffed(self) -> dict[Place, TableDay]:
        """The period's table days, with only their openings and their staff."""
        days: dict[Place, TableDay] = {}
        where = f"kind IN {OPENER, CLOSER, STAFF}"
        for posting in standing(
            self._as_of.postings.in_period(self._period, self._query.table, where)
        ):
            place = posting.day, posting.table
            (days.get(place) or days.setdefault(place, TableDay(*place))).add([posting])
        return days
