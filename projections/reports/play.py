"""Rounds, handle and theoretical win: by table, and by patron."""

from collections import Counter
from collections.abc import Iterable

from ledger.baccarat.wagers import half_up
from ledger.events import cash, streams
from projections.books.as_of import AsOf
from projections.books.table_days import Books
from projections.play.summary import BetTotals
from projections.reports.query import ReportQuery
from projections.reports.sheet import Chart, ReportRow, ReportSheet, added, columns, grouped

_ENDS = ("player", "banker", "tie", "void")
_ACTION = ("bets", "handle", "actual_win", "theoretical_win")
_MOST_BARS = 15


def _action(actions: Iterable[BetTotals]) -> ReportRow:
    """Win is the house's, before any commission goes unpaid."""
    rows = [
        dict(zip(_ACTION, (a.bets, a.handle, -a.paid, a.theoretical), strict=True)) for a in actions
    ]
    return added(rows, _ACTION)


def _chart(axis: str, groups: list[ReportRow]) -> Chart:
    series = {key: [group[key] for group in groups] for key in ("actual_win", "theoretical_win")}
    labels = [str(group[axis] or "none") for group in groups]
    return Chart(f"Actual and theoretical win by {axis}", labels, series)


def play(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books(snapshot, query.period(), query.table)
    lines: list[ReportRow] = [{"day": p.day, "table": p.table, "parts": [p]} for p in books.play[0]]
    lines += [{"day": d.day, "table": d.table, "parts": []} for d in books.days if d.is_baccarat]
    rows = []
    for key, own in grouped(lines, "day", "table"):
        parts = [part for line in own for part in line["parts"]]
        ends = sum((Counter(part.ends) for part in parts), Counter[str]())
        counts = {"rounds": sum(ends[end] for end in _ENDS[:3])} | {e: ends[e] for e in _ENDS}
        rows.append(key | counts | _action(a for part in parts for a in part.dealers.values()))
    axis = "day" if len({row["day"] for row in rows}) > 1 else "table"
    groups = [key | added(own, _ACTION) for key, own in grouped(rows, axis)]
    spec = """day:day table rounds:count player:count banker:count tie:count void:count bets:count
        handle:money theoretical_win:money actual_win:money"""
    totals = added(rows, ("rounds", *_ENDS, *_ACTION))
    return ReportSheet("Play", columns(spec), rows, totals, charts=[_chart(axis, groups)])


def patrons(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books(snapshot, query.period(), query.table)
    figures = ("buy_in", "markers", *_ACTION)
    lines: list[ReportRow] = []

    def add(patron: str | None, **sums: int) -> None:
        lines.append(
            {"patron": patron and snapshot.person(patron)} | dict.fromkeys(figures, 0) | sums
        )

    for day in books.days:
        for entry in day.of(cash.BoughtIn):
            add(entry.patron, buy_in=entry.amount)
        for entry in day.of(cash.MarkerIssued):
            add(entry.patron, markers=entry.amount)
        for bet, _ in day.cash_bets:
            add(bet.patron, buy_in=bet.amount)
    for part in books.play[0]:
        for name, action in part.accounts.items():
            kind, *who = streams.parts(name)
            add(who[0] if kind == "patron" else None, **_action([action]))
    if query.patron:
        lines = [line for line in lines if line["patron"] == snapshot.person(query.patron)]

    def combined(own: list[ReportRow]) -> ReportRow:
        row = added(own, figures)
        return row | {"average_bet": half_up(row["handle"], row["bets"]) if row["bets"] else None}

    rows = [key | combined(own) for key, own in grouped(lines, "patron")]
    largest = sorted(rows, key=lambda row: -row["handle"])[:_MOST_BARS]
    spec = """patron buy_in:money markers:money bets:count handle:money average_bet:money
        actual_win:money theoretical_win:money"""
    notes = ["Win is the house's: a negative figure is the patron's gain."]
    return ReportSheet(
        "Patrons", columns(spec), rows, combined(lines), notes, [_chart("patron", largest)]
    )
