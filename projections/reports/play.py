"""`report play` and `report patrons`: handle, and actual and theoretical win."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ledger.aggregates.opening import Opening
from ledger.baccarat.wagers import half_up
from ledger.events import streams
from ledger.events.money_kinds import kind_of
from projections.books.as_of import AsOf
from projections.books.table_days import Books, staff_at
from projections.play.summary import BetTotals, ShoePlay, luck_margin
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Money,
    added,
    columns_of,
    grouped,
)
from projections.reports.sheet import Chart, ReportSheet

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


def play(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period(), query.table)
    plays: dict[tuple[str | None, str], list[ShoePlay]] = defaultdict(list)
    plays |= {(day.day, day.table): [] for day in books.days if day.is_baccarat}
    for one in books.play.parts:
        plays[one.day, one.table].append(one)
    places = sorted(plays, key=lambda place: (place[0] or "", place[1]))
    rows = [PlayRow(*place, play_figures(plays[place])) for place in places]
    by_day = len({row.day for row in rows}) > 1
    bars = [
        (own[0].day if by_day else own[0].table, added(PlayFigures, (row.figures for row in own)))
        for own in grouped(rows, lambda row: (row.day if by_day else row.table,))
    ]
    totals = added(PlayFigures, (row.figures for row in rows))
    chart = _chart("day" if by_day else "table", bars)
    return ReportSheet("Play", columns_of(PlayRow), rows, totals, charts=[chart])


def play_figures(plays: list[ShoePlay]) -> PlayFigures:
    ends = sum((Counter(one.ends) for one in plays), Counter[str]())
    winners = ends["player"], ends["banker"], ends["tie"]
    bets = sum((totals for one in plays for totals in one.dealers.values()), BetTotals())
    return PlayFigures(
        sum(winners), *winners, ends["void"], bets.bets, bets.handle, bets.theoretical, -bets.paid
    )


def patrons(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period(), query.table)
    money: dict[_Line, Counter[str | None]] = defaultdict(Counter)
    bets: dict[_Line, BetTotals] = defaultdict(BetTotals)

    def line(patron: str | None, day: str | None = None, dealer: str | None = None) -> _Line:
        person = patron and as_of.links.person(patron)
        return person, day if query.by == "day" else None, dealer if query.by == "dealer" else None

    def dealer_at(opening: Opening | None, at: str | None) -> str | None:
        return staff_at(opening, at)[0] if query.by == "dealer" else None

    def figures(lines: list[_Line], variance: int | None = None) -> PatronFigures:
        own = sum((bets[one] for one in lines), BetTotals())
        margin = luck_margin(own.variance if variance is None else variance)
        return PatronFigures(
            buy_in=sum(money[one]["buy_in"] for one in lines),
            markers=sum(money[one]["markers_issued"] for one in lines),
            bets=own.bets,
            handle=own.handle,
            average_bet=half_up(own.handle, own.bets) if own.bets else None,
            actual_win=-own.paid,
            theoretical_win=own.theoretical,
            win_low=own.theoretical - margin if own.bets else None,
            win_high=min(own.theoretical + margin, own.handle) if own.bets else None,
        )

    for day in books.days:
        for amount, _, opening in day.booked:
            if amount.kind.figure in ("buy_in", "markers_issued"):
                dealer = dealer_at(opening, amount.event.at)
                money[line(amount.patron, day.day, dealer)][amount.kind.figure] += amount.value
        for (bet, _), opening in day.cash_bets:
            dealer = dealer_at(opening, bet.at)
            money[line(bet.patron, day.day, dealer)][kind_of(bet).figure] += bet.amount
    for one in books.play.parts:
        for dealer, accounts in one.by_dealer().items():
            for account, totals in accounts.items():
                kind, *who = streams.parts(account)
                bets[line(who[0] if kind == "patron" else None, one.day, dealer or None)] += totals
    lines = sorted({*money, *bets}, key=lambda one: [part or "" for part in one])
    if query.patron:
        lines = [one for one in lines if one[0] == line(query.patron)[0]]
    rows = [PatronRow(one[0], figures([one]), *one[1:]) for one in lines]
    axis = query.by or "patron"
    place = ("patron", "day", "dealer").index(axis)
    bars = [(own[0][place], figures(own)) for own in grouped(lines, lambda one: (one[place],))]
    if axis != "day":
        bars = sorted(bars, key=lambda bar: -bar[1].handle)[:_MOST_BARS]
    # Patrons at one table win and lose together, which their own variances leave out.
    variance = None if query.patron else sum(one.variance for one in books.play.parts)
    first, *rest = columns_of(PatronRow, without={"day", "dealer"} - {axis})
    columns = [first, *sorted(rest, key=lambda column: column.key != axis)]
    return ReportSheet(
        "Patrons", columns, rows, figures(lines, variance), [_WHOSE_WIN], [_chart(axis, bars)]
    )


def _chart(axis: str, bars: Sequence[tuple[str | None, PlayFigures | PatronFigures]]) -> Chart:
    return Chart(
        f"Actual and theoretical win by {axis}",
        [label or "none" for label, _ in bars],
        {
            "actual_win": [figures.actual_win for _, figures in bars],
            "theoretical_win": [figures.theoretical_win for _, figures in bars],
        },
    )
