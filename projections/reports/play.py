"""`report play` and `report patrons`: handle, and actual and theoretical win."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ledger.baccarat.wagers import half_up
from ledger.events import streams
from ledger.events.money_kinds import kind_of
from projections.books.as_of import AsOf
from projections.books.table_days import Books
from projections.play.summary import BetTotals, ShoePlay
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


class PatronRow(Cells, frozen=True):
    patron: str | None
    figures: PatronFigures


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
    money: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    bets: dict[str | None, BetTotals] = defaultdict(BetTotals)

    def person(patron: str | None) -> str | None:
        return patron and as_of.links.person(patron)

    def figures(people: list[str | None]) -> PatronFigures:
        own = sum((bets[who] for who in people), BetTotals())
        return PatronFigures(
            buy_in=sum(money[who]["buy_in"] for who in people),
            markers=sum(money[who]["markers_issued"] for who in people),
            bets=own.bets,
            handle=own.handle,
            average_bet=half_up(own.handle, own.bets) if own.bets else None,
            actual_win=-own.paid,
            theoretical_win=own.theoretical,
        )

    for day in books.days:
        for amount, *_ in day.booked:
            if amount.kind.figure in ("buy_in", "markers_issued"):
                money[person(amount.patron)][amount.kind.figure] += amount.value
        for (bet, _), _ in day.cash_bets:
            money[person(bet.patron)][kind_of(bet).figure] += bet.amount
    for one in books.play.parts:
        for account, totals in one.accounts.items():
            kind, *who = streams.parts(account)
            bets[person(who[0] if kind == "patron" else None)] += totals
    people = sorted({*money, *bets}, key=lambda who: who or "")
    if query.patron:
        people = [who for who in people if who == person(query.patron)]
    rows = [PatronRow(who, figures([who])) for who in people]
    largest = sorted(rows, key=lambda row: -row.figures.handle)[:_MOST_BARS]
    chart = _chart("patron", [(row.patron, row.figures) for row in largest])
    notes = ["Win is the house's: a negative figure is the patron's gain."]
    return ReportSheet("Patrons", columns_of(PatronRow), rows, figures(people), notes, [chart])


def _chart(axis: str, bars: Sequence[tuple[str | None, PlayFigures | PatronFigures]]) -> Chart:
    return Chart(
        f"Actual and theoretical win by {axis}",
        [label or "none" for label, _ in bars],
        {
            "actual_win": [figures.actual_win for _, figures in bars],
            "theoretical_win": [figures.theoretical_win for _, figures in bars],
        },
    )
