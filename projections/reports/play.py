"""`report play` and `report patrons`: handle, and actual and theoretical win."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from msgspec import Struct, field

from ledger.aggregates.opening import Opening, patron_and_seat
from ledger.baccarat.wagers import half_up
from ledger.events.money_kinds import kind_of
from projections.books.as_of import AsOf
from projections.books.openings import staff_at
from projections.books.slices import Slices
from projections.books.table_days import Books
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
_Line = tuple[str | None, str | None, str | None]
"""A person, a day and a dealer."""


class PlayFigures(Cells, frozen=True):
    """Win is the house's, before any commission goes unpaid."""

    rounds: Count
    player: Count
    banker: Count
    tie: Count
    void: Count
    bets: Count
    handle: Money
    theoretical_win: Money
    actual_win: Money


class PlayRow(Cells, frozen=True):
    day: Day | None
    table: str
    figures: PlayFigures


class PatronFigures(Cells, frozen=True):
    buy_in: Money
    markers: Money
    bets: Count
    handle: Money
    average_bet: Money | None
    actual_win: Money
    theoretical_win: Money
    win_low: Money | None = None
    win_high: Money | None = None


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

    def add(self, figure: str | None, value: int) -> None:
        self.buy_in += value * (figure == "buy_in")
        self.markers += value * (figure == "markers_issued")

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.buy_in + other.buy_in, self.markers + other.markers, self.bets + other.bets
        )

    def figures(self, variance: int | None = None) -> PatronFigures:
        own = self.bets
        margin = luck_margin(own.variance if variance is None else variance)
        return PatronFigures(
            buy_in=self.buy_in,
            markers=self.markers,
            bets=own.bets,
            handle=own.handle,
            average_bet=half_up(own.handle, own.bets) if own.bets else None,
            actual_win=-own.paid,
            theoretical_win=own.theoretical,
            win_low=own.theoretical - margin if own.bets else None,
            win_high=min(own.theoretical + margin, own.handle) if own.bets else None,
        )


def play(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    slices = Slices.of(as_of, query.period(), query.table)
    rows = Spool(row for books in slices for row in _play_rows(books))
    if len({row.day for row in rows}) > 1:
        axis, days = "day", groupby(rows, lambda row: row.day)
        bars = [(day, added(PlayFigures, (row.figures for row in own))) for day, own in days]
    else:
        axis, bars = "table", [(row.table, row.figures) for row in rows]
    totals = added(PlayFigures, (figures for _, figures in bars))
    return ReportSheet("Play", columns_of(PlayRow), rows, totals, charts=[_chart(axis, bars)])


def _play_rows(books: Books) -> list[PlayRow]:
    plays: dict[tuple[str | None, str], list[ShoePlay]] = defaultdict(list)
    plays |= {(day.day, day.table): [] for day in books.days if day.is_baccarat}
    for one in books.play.parts:
        plays[one.day, one.table].append(one)
    places = sorted(plays, key=lambda place: (place[0] or "", place[1]))
    return [PlayRow(*place, play_figures(plays[place])) for place in places]


def play_figures(plays: list[ShoePlay]) -> PlayFigures:
    ends = sum((Counter(one.ends) for one in plays), Counter[str]())
    winners = ends["player"], ends["banker"], ends["tie"]
    bets = sum((totals for one in plays for totals in one.dealers.values()), BetTotals())
    return PlayFigures(
        sum(winners), *winners, ends["void"], bets.bets, bets.handle, bets.theoretical, -bets.paid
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
        bars = sorted(bars, key=lambda bar: -bar[1].handle)[:_MOST_BARS]
    # Patrons at one table win and lose together, which their own variances leave out.
    totals = sum(labelled.values(), _Sums()).figures(None if query.patron else variance)
    first, *rest = columns_of(PatronRow, without={"day", "dealer"} - {axis})
    columns = [first, *sorted(rest, key=lambda column: column.key != axis)]
    return ReportSheet("Patrons", columns, rows, totals, [_WHOSE_WIN], [_chart(axis, bars)])


def _sums(books: Books, by: str | None) -> dict[_Line, _Sums]:
    lines: dict[_Line, _Sums] = defaultdict(_Sums)

    def line(patron: str | None, day: str | None, dealer: str | None) -> _Sums:
        person = patron and books.as_of.links.person(patron)
        return lines[person, day if by == "day" else None, dealer if by == "dealer" else None]

    def dealer_at(opening: Opening | None, at: str | None) -> str | None:
        return staff_at(opening, at)[0] if by == "dealer" else None

    for day in books.days:
        for amount, _, opening in day.booked:
            if amount.kind.figure in ("buy_in", "markers_issued"):
                dealer = dealer_at(opening, amount.event.at)
                line(amount.patron, day.day, dealer).add(amount.kind.figure, amount.value)
        for (bet, _), opening in day.cash_bets:
            dealer = dealer_at(opening, bet.at)
            line(bet.patron, day.day, dealer).add(kind_of(bet).figure, bet.amount)
    for one in books.play.parts:
        for dealer, accounts in one.by_dealer().items():
            for account, totals in accounts.items():
                line(patron_and_seat(account)[0], one.day, dealer or None).bets += totals
    return lines


def _chart(axis: str, bars: Sequence[tuple[str | None, PlayFigures | PatronFigures]]) -> Chart:
    return Chart(
        f"Actual and theoretical win by {axis}",
        [label or "none" for label, _ in bars],
        {
            "actual_win": [figures.actual_win for _, figures in bars],
            "theoretical_win": [figures.theoretical_win for _, figures in bars],
        },
    )
