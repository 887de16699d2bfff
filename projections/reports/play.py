"""`report play` and `report patrons`: handle, and actual and theoretical win."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.aggregates.opening import Opening, patron_and_seat
from ledger.baccarat.wagers import half_up
from ledger.events.money_kinds import kind_of
from projections.books.as_of import AsOf
from projections.books.openings import staff_at
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay
from projections.books.takings import omits_bets, takings
from projections.play.summary import BetTotals, ShoePlay, luck_margin
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Money,
    added,
    columns_of,
)
from projections.reports.sheet import Chart, ReportSheet
from projections.spool import Spool

_MOST_BARS = 15
_WHOSE_WIN = (
    "Win is the house's: a negative figure is the patron's gain. Luck puts it between the low and "
    "the high about 19 times in 20, so some lines fall outside for no reason; more of them where "
    "bets are few or at long odds. `report protection` allows for that."
)
_UNKNOWN_WIN = (
    "Not every bet is recorded, so these figures are of the recorded bets alone. The actual win "
    "is unknown if it would include a table that sends no bets, or only some."
)
_Place = tuple[str | None, str]
"""A day and a table."""
_Line = tuple[str | None, str | None, str | None]
"""A person, a day and a dealer."""


class PlayFigures(Cells, frozen=True):
    """Win is the house's, before any commission goes unpaid. See `PatronFigures` for the nulls."""

    rounds: Count
    player: Count
    banker: Count
    tie: Count
    void: Count
    bets: Count
    handle: Money | None
    theoretical_win: Money | None
    actual_win: Money | None
    recorded_win: Money | None
    every_bet: bool


class PlayRow(Cells, frozen=True):
    day: Day | None
    table: str
    figures: PlayFigures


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


def play(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    slices = Slices.of(as_of, query.period(), query.table)
    rows = Spool(row for books in slices for row in _play_rows(books))
    if len({row.day for row in rows}) > 1:
        axis, days = "day", groupby(rows, lambda row: row.day)
        bars = [(day, _play_totals([row.figures for row in own])) for day, own in days]
    else:
        axis, bars = "table", [(row.table, row.figures) for row in rows]
    totals = _play_totals([figures for _, figures in bars])
    notes = [] if totals.every_bet else [_UNKNOWN_WIN]
    return ReportSheet("Play", columns_of(PlayRow), rows, totals, notes, [_chart(axis, bars)])


def _play_totals(figures: list[PlayFigures]) -> PlayFigures:
    totals = added(PlayFigures, figures)
    if any(one.actual_win is None for one in figures):
        totals = replace(totals, actual_win=None)
    return replace(totals, every_bet=all(one.every_bet for one in figures))


def _play_rows(books: Books) -> list[PlayRow]:
    plays: dict[_Place, list[ShoePlay]] = defaultdict(list)
    plays |= {(day.day, day.table): [] for day in books.days if day.is_baccarat}
    for one in books.play.parts:
        plays[one.day, one.table].append(one)
    lacking, gaps = _lacking_bets(books), _with_gaps(books)
    return [
        PlayRow(
            *place, play_figures(plays[place], lacks_bets=place in lacking, has_gap=place in gaps)
        )
        for place in sorted(plays, key=lambda place: (place[0] or "", place[1]))
    ]


def _lacking_bets(books: Books) -> set[_Place]:
    """The table days that sent no bets, or only some. Nobody has played on a day to come."""
    begun = (day for day in books.days if day.day <= books.as_of.today)
    return {(day.day, day.table) for day in begun if omits_bets(day) or _is_on_paper(day)}


def _with_gaps(books: Books) -> set[_Place]:
    return {(day.day, day.table) for day in books.days if day.has_unknown_play}


def _is_on_paper(day: TableDay) -> bool:
    """Whether a table recorded no bet, although its money shows that people played."""
    if any(part.has_bets for part in day.plays):
        return False
    figures = takings(day)
    return bool(figures.cash_recorded or figures.markers_issued or figures.drop or figures.win)


def play_figures(
    plays: list[ShoePlay], *, lacks_bets: bool = False, has_gap: bool = False
) -> PlayFigures:
    ends = sum((Counter(one.ends) for one in plays), Counter[str]())
    winners = ends["player"], ends["banker"], ends["tie"]
    bets = sum((totals for one in plays for totals in one.dealers.values()), BetTotals())
    is_known = not lacks_bets or bets != BetTotals()
    return PlayFigures(
        sum(winners),
        *winners,
        void=ends["void"],
        bets=bets.bets,
        handle=bets.handle if is_known else None,
        theoretical_win=bets.theoretical if is_known else None,
        actual_win=None if lacks_bets else -bets.paid,
        recorded_win=-bets.paid if is_known else None,
        every_bet=not (lacks_bets or has_gap),
    )


def patrons(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    wanted, variance = query.patron and as_of.links.person(query.patron), 0
    parts = Spool[tuple[_Line, _Sums]](key=lambda one: [part or "" for part in one[0]])
    for books in Slices.of(as_of, query.period(), query.table):
        parts.extend(one for one in _sums(books, query.by).items() if wanted in (None, one[0][0]))
        variance += sum(one.variance for one in books.play.parts)
    axis = query.by or "patron"
    place = ("patron", "day", "dealer").index(axis)
    rows = Spool[PatronRow]()
    labelled: dict[str | None, _Sums] = defaultdict(_Sums)
    for line, own in groupby(parts, itemgetter(0)):
        sums = sum(map(itemgetter(1), own), _Sums())
        rows.append(PatronRow(line[0], sums.figures(), *line[1:]))
        labelled[line[place]] += sums
    bars = [(one, labelled[one].figures()) for one in sorted(labelled, key=lambda one: one or "")]
    if axis != "day":
        bars = sorted(bars, key=lambda bar: -(bar[1].handle or 0))[:_MOST_BARS]
    together = sum(labelled.values(), _Sums())
    notes = [_WHOSE_WIN] if together.figures().every_bet else [_UNKNOWN_WIN, _WHOSE_WIN]
    if query.patron:
        totals = together.figures()
    else:
        # The total has the bets that name nobody, whoever placed them. And patrons at one table
        # win and lose together, which their own variances leave out.
        totals = replace(together, may_be_unnamed=False).figures(variance)
    first, *rest = columns_of(PatronRow, without={"day", "dealer"} - {axis})
    columns = [first, *sorted(rest, key=lambda column: column.key != axis)]
    return ReportSheet("Patrons", columns, rows, totals, notes, [_chart(axis, bars)])


def _sums(books: Books, by: str | None) -> dict[_Line, _Sums]:
    lines: dict[_Line, _Sums] = defaultdict(_Sums)
    lacking, gaps = _lacking_bets(books), _with_gaps(books)
    bettors: dict[_Place, set[str | None]] = defaultdict(set)

    def person_of(patron: str | None) -> str | None:
        return patron and books.as_of.links.person(patron)

    def line(person: str | None, place: _Place, dealer: str | None) -> _Sums:
        sums = lines[person, place[0] if by == "day" else None, dealer if by == "dealer" else None]
        sums.lacks_bets |= place in lacking
        sums.has_gap |= place in gaps
        sums.may_be_unnamed |= None in bettors[place] and person not in bettors[place]
        return sums

    def dealer_at(opening: Opening | None, at: str | None) -> str | None:
        return staff_at(opening, at)[0] if by == "dealer" else None

    for part in books.play.parts:
        for dealer, accounts in part.by_dealer().items():
            for account, totals in accounts.items():
                person, place = person_of(patron_and_seat(account)[0]), (part.day, part.table)
                bettors[place].add(person)
                line(person, place, dealer or None).bets += totals
    for day in books.days:
        place = day.day, day.table
        for amount, _, opening in day.booked:
            if amount.kind.figure in ("buy_in", "markers_issued"):
                sums = line(person_of(amount.patron), place, dealer_at(opening, amount.event.at))
                sums.add(amount.kind.figure, amount.value)
        for (bet, _), opening in day.cash_bets:
            sums = line(person_of(bet.patron), place, dealer_at(opening, bet.at))
            sums.add(kind_of(bet).figure, bet.amount)
    return lines


def _chart(axis: str, bars: Sequence[tuple[str | None, PlayFigures | PatronFigures]]) -> Chart:
    return Chart(
        f"Actual and theoretical win of the recorded bets, by {axis}",
        [label or "none" for label, _ in bars],
        {
            "actual_win": [figures.recorded_win for _, figures in bars],
            "theoretical_win": [figures.theoretical_win for _, figures in bars],
        },
    )
