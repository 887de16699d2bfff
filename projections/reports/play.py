"""`report play` and `report patrons`: handle, and actual and theoretical win."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.aggregates.opening import patron_and_seat
from ledger.baccarat.wagers import half_up
from ledger.events.money_kinds import MONEY_KINDS
from projections.books.as_of import AsOf
from projections.books.table_day import TableDay, on_day, table_days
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
_FIGURES = {n: k.figure for n, k in MONEY_KINDS.items() if k.figure in ("buy_in", "markers_issued")}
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
    days = as_of.totals.days(query.period(), query.table)
    rows = [row for day in days for row in _play_rows(as_of, on_day(as_of, day, query.table))]
    if len({row.day for row in rows}) > 1:
        axis, by_day = "day", groupby(rows, lambda row: row.day)
        bars = [(day, _play_totals([row.figures for row in own])) for day, own in by_day]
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


def _play_rows(as_of: AsOf, days: list[TableDay]) -> list[PlayRow]:
    return [
        PlayRow(
            day.day or None,
            day.table,
            play_figures(
                day.plays, lacks_bets=_lacks_bets(as_of, day), has_gap=day.has_unknown_play
            ),
        )
        for day in days
        if day.plays or day.is_baccarat
    ]


def _lacks_bets(as_of: AsOf, day: TableDay) -> bool:
    """Whether a table sent no bets, or only some. Nobody has played on a day to come."""
    return day.is_of_table and day.day <= as_of.today and (omits_bets(day) or _is_on_paper(day))


def _is_on_paper(day: TableDay) -> bool:
    """Whether a table recorded no bet, although its money shows that people played."""
    if any(part.has_bets for part in day.plays_at_table):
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
    lines: dict[_Line, _Sums] = defaultdict(_Sums)
    for day in _days_of(as_of, query):
        variance += sum(part.variance for part in day.plays)
        _add_day(lines, as_of, day, query.by)
    axis = query.by or "patron"
    place = ("patron", "day", "dealer").index(axis)
    rows = []
    labelled: dict[str | None, _Sums] = defaultdict(_Sums)
    for line in sorted(lines, key=lambda line: [part or "" for part in line]):
        if wanted in (None, line[0]):
            rows.append(PatronRow(line[0], lines[line].figures(), *line[1:]))
            labelled[line[place]] += lines[line]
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


def _days_of(as_of: AsOf, query: ReportQuery) -> Iterator[TableDay]:
    """The period's table days. For one patron, only those at which that person may have been."""
    period, table = query.period(), query.table
    if not query.patron:
        for day in as_of.totals.days(period, table):
            yield from on_day(as_of, day, table)
        return
    ids, tables = as_of.links.aliases(query.patron), defaultdict(set)
    places = [(posting.day, posting.table) for posting in as_of.postings.of_patrons(ids)]
    for _, summary in as_of.summaries(as_of.shoes_of(ids, period)):
        places += [(part.day or "", part.table) for part in summary.parts]
    for day, name in places:
        if period.holds(day) and table in (None, name):
            tables[day].add(name)
    for day in sorted(tables):
        yield from table_days(as_of, day, tables[day])


def _add_day(lines: dict[_Line, _Sums], as_of: AsOf, day: TableDay, by: str | None) -> None:
    lacks_bets, has_gap, bettors = _lacks_bets(as_of, day), day.has_unknown_play, set[str | None]()

    def line(patron: str | None, dealer: str | None, *, has_bet: bool = False) -> _Sums:
        person = as_of.links.person(patron) if patron else None
        bettors.update([person] if has_bet else [])
        sums = lines[
            person, day.day or None if by == "day" else None, dealer if by == "dealer" else None
        ]
        sums.lacks_bets |= lacks_bets
        sums.has_gap |= has_gap
        sums.may_be_unnamed |= None in bettors and person not in bettors
        return sums

    for part in day.plays:
        for dealer, accounts in part.by_dealer().items():
            for account, totals in accounts.items():
                line(patron_and_seat(account)[0], dealer or None, has_bet=True).bets += totals
    for posting in day.of_kinds(_FIGURES):
        if not posting.is_void:
            dealer_then = day.staff_at(posting.opening, posting.at)[0] if by == "dealer" else None
            line(posting.patron, dealer_then).add(_FIGURES[posting.kind], posting.amount)


def _chart(axis: str, bars: Sequence[tuple[str | None, PlayFigures | PatronFigures]]) -> Chart:
    return Chart(
        f"Actual and theoretical win of the recorded bets, by {axis}",
        [label or "none" for label, _ in bars],
        {
            "actual_win": [figures.recorded_win for _, figures in bars],
            "theoretical_win": [figures.theoretical_win for _, figures in bars],
        },
    )
