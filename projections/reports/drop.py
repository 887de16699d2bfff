"""The master game report."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import asdict

from ledger import Refusal
from ledger.days import read_day
from projections.books.as_of import AsOf, Period
from projections.books.table_days import Books, TableDay
from projections.books.takings import STATUSES, shifts, takings
from projections.reports.query import ReportQuery
from projections.reports.sheet import Chart, ReportRow, ReportSheet, added, columns, grouped, ratio

# For each `by`: the keys of a row, and those on which its base and its figures to date match it.
GROUPS = {
    None: ("day table", "table"),
    "day": ("day", ""),
    "shift": ("day table shift", "table shift"),
    "table": ("table", "table"),
    "game": ("game", "game"),
    "month": ("month", ""),
}
_FIGURES = """opener:money fills:money credits:money closer:money ~cash_recorded:money
    ~cash_counted:money ~markers_issued:money ~markers_repaid:money drop:money win:money
    hold:ratio play_win:money variance:money status"""
_TO_DATE = """~mtd_drop:money mtd_win:money mtd_hold:ratio ~ytd_drop:money ytd_win:money
    ytd_hold:ratio"""
_AGAINST_BASE = "base_hold:ratio hold_change:ratio flagged"
_ADDED = """fills credits cash_recorded cash_counted markers_issued markers_repaid drop win play_win
    variance"""
_USUAL_THRESHOLD = Decimal("0.03")


def drop(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    keys, alike = (words.split() for words in GROUPS[query.by])

    def lines_in(period: Period) -> list[ReportRow]:
        days = Books(snapshot, period, query.table).days
        return [line for day in days for line in _lines(day, by_shift=query.by == "shift")]

    lines = lines_in(query.period())
    if query.by in (None, "shift"):
        rows = [line | _combined([line]) for line in lines]
    else:
        rows = [
            key | _combined(own) | {"last": own[-1]["day"]} for key, own in grouped(lines, *keys)
        ]
    spec = " ".join(f"{key}:day" if key == "day" else key for key in keys) + " " + _FIGURES
    spec += " ~game" if "day" in keys and "table" in keys else ""
    if query.to_date and lines:
        _add_to_date(
            rows, lines_in(Period(f"{lines[0]['day'][:4]}-01-01", lines[-1]["day"])), alike
        )
    if query.to_date:
        spec += " " + _TO_DATE
    if query.base_from or query.base_to or query.threshold is not None:
        _add_base(rows, lines_in(_base_period(query)), alike, query.threshold)
        spec += " " + _AGAINST_BASE
    totals = {key: value for key, value in _combined(lines).items() if key != "status"}
    notes = []
    if unknown := sum(line["win"] is None for line in lines):
        notes.append(f"{unknown} of the table days have no win yet; win and hold leave them out.")
    return ReportSheet(
        "Master game report", columns(spec), rows, totals, notes, _charts(lines, query.by)
    )


def _lines(day: TableDay, *, by_shift: bool) -> Iterator[ReportRow]:
    game = next((o.opener.game for o in day.openings if o.opener), None)
    place = {"day": day.day, "month": day.day[:7], "table": day.table, "game": game}
    for shift, part in (shifts(day) if by_shift else {None: day}).items():
        yield place | {"shift": shift, "last": day.day} | asdict(takings(part, day))


def _combined(lines: list[ReportRow]) -> ReportRow:
    """Trays are not added over time: a table counts with its first opener and last closer."""
    trays = [
        {"opener": opened[0]["opener"], "closer": opened[-1]["closer"]}
        for _, own in grouped(lines, "table")
        if (opened := [line for line in own if line["opener"] is not None] or own)
    ]
    row = added(trays, ("opener", "closer")) | added(lines, _ADDED.split())
    known = [line for line in lines if line["win"] is not None]
    row["hold"] = ratio(row["win"], sum(line["drop"] for line in known))
    row["status"] = min((line["status"] for line in lines), key=STATUSES.index, default=None)
    return row


def _by_likeness(
    lines: list[ReportRow], alike: list[str]
) -> dict[tuple[str, ...], list[ReportRow]]:
    return {tuple(key.values()): own for key, own in grouped(lines, *alike)}


def _add_to_date(rows: list[ReportRow], years: list[ReportRow], alike: list[str]) -> None:
    groups = _by_likeness(years, alike)
    for row in rows:
        day = row["last"]
        for name, start in (("mtd", day[:7]), ("ytd", day[:4])):
            own = groups[tuple(row[key] for key in alike)]
            figures = _combined([line for line in own if start <= line["day"] <= day])
            row |= {f"{name}_{key}": figures[key] for key in ("drop", "win", "hold")}


def _base_period(query: ReportQuery) -> Period:
    if not (query.base_from and query.base_to and query.base_from <= query.base_to):
        raise Refusal("bad-record", "a base period needs `base_from`, and a later `base_to`")
    return Period(read_day(query.base_from, "base_from"), read_day(query.base_to, "base_to"))


def _add_base(
    rows: list[ReportRow], base: list[ReportRow], alike: list[str], limit: Decimal | None
) -> None:
    limit = _USUAL_THRESHOLD if limit is None else limit
    if not (limit.is_finite() and 0 <= limit <= 1):
        raise Refusal("bad-record", "`threshold` is a ratio from 0 to 1; three points is 0.03")
    holds = {key: _combined(own)["hold"] for key, own in _by_likeness(base, alike).items()}
    for row in rows:
        usual = row["base_hold"] = holds.get(tuple(row[key] for key in alike))
        change = None if usual is None or row["hold"] is None else row["hold"] - usual
        row |= {"hold_change": change, "flagged": None if change is None else abs(change) > limit}


def _charts(lines: list[ReportRow], by: str | None) -> list[Chart]:
    days = {line["day"] for line in lines}
    axis = by if by in ("table", "game", "month") else "day" if len(days) > 1 else "table"
    groups = [(str(key[axis]), _combined(own)) for key, own in grouped(lines, axis)]
    labels = [label for label, _ in groups]

    def series(*keys: str) -> dict[str, list[int | Decimal | None]]:
        return {key: [figures[key] for _, figures in groups] for key in keys}

    return [
        Chart(f"Drop and win by {axis}", labels, series("drop", "win")),
        Chart(f"Hold by {axis}", labels, series("hold"), "ratio"),
    ]
