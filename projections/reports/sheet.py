"""The one shape of every answer, from which every format is rendered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct

from ledger import Ledger
from ledger.baccarat.wagers import half_up
from ledger.money import decimal_text
from ledger.signing.notes import b64
from projections.books.as_of import AsOf
from projections.reports.query import Query

ReportRow = dict[str, Any]
Kind = Literal["text", "day", "time", "count", "money", "ratio"]


class Column(NamedTuple):
    key: str
    kind: Kind = "text"
    minor: bool = False
    """Left out on a terminal, where space is short."""


def columns(spec: str) -> list[Column]:
    """Columns from words such as `table win:money ~fills:money`, where `~` marks a minor one."""
    words = [(word.lstrip("~").partition(":"), word.startswith("~")) for word in spec.split()]
    kinds: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
    return [Column(key, kinds[kind or "text"], minor) for (key, _, kind), minor in words]


class Chart(NamedTuple):
    title: str
    labels: list[str]
    series: dict[str, list[int | Decimal | None]]
    """Integers are money; decimals are ratios."""
    kind: Kind = "money"


class ReportSheet(Struct):
    """What a report works out. Money is in minor units, and times are instants."""

    title: str
    columns: list[Column]
    rows: Iterable[ReportRow]
    totals: ReportRow = {}
    notes: list[str] = []
    charts: list[Chart] = []


class Report(Struct):
    """An answer. Money and ratios are exact decimals, and times are on the property's clock.

    `rows` is a list, except from `replay` and `trail`: theirs are read as they are iterated, once.
    """

    report: str
    title: str
    property: str
    currency: str
    period: dict[str, str | None]
    filters: dict[str, Any]
    position: int
    root: str
    notes: list[str]
    columns: list[Column]
    rows: Iterable[ReportRow]
    totals: ReportRow
    charts: list[Chart]


def ratio(numerator: int | None, denominator: int | None) -> Decimal | None:
    """To four places, and only of something above zero."""
    if numerator is None or not denominator or denominator < 0:
        return None
    return Decimal(decimal_text(half_up(numerator * 10_000, denominator), 4))


def added(rows: Sequence[Mapping[str, Any]], keys: Iterable[str]) -> ReportRow:
    """The sum of what is known under each key; null if there are rows and nothing is."""
    known = {key: [row[key] for row in rows if row[key] is not None] for key in keys}
    return {key: sum(values) if values or not rows else None for key, values in known.items()}


def grouped(rows: Iterable[ReportRow], *keys: str) -> Iterator[tuple[ReportRow, list[ReportRow]]]:
    """Each distinct value of `keys`, in order, with the rows that have it."""
    groups: dict[tuple[Any, ...], list[ReportRow]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    for values in sorted(groups, key=lambda values: [value or "" for value in values]):
        yield dict(zip(keys, values, strict=True)), groups[values]


def money(ledger: Ledger, minor: Any) -> Any:
    """Minor units as an exact decimal. Anything else, such as null, passes through."""
    return ledger.currency.decimal(minor) if type(minor) is int else minor


def publish(name: str, sheet: ReportSheet, snapshot: AsOf, query: Query) -> Report:
    ledger = snapshot.ledger

    def shown(row: ReportRow) -> ReportRow:
        cells = {}
        for key, kind, _ in sheet.columns:
            if key in row:
                value = row[key]
                if kind == "time" and value:
                    value = ledger.calendar.local(value)
                cells[key] = money(ledger, value) if kind == "money" else value
        return cells

    rows = map(shown, sheet.rows)
    filters = query.filters()
    day, first, last = (filters.pop(key, None) for key in ("day", "from", "to"))
    return Report(
        name,
        sheet.title,
        ledger.created.name or ledger.created.origin,
        ledger.currency.code,
        {"from": day or first, "to": day or last},
        filters,
        snapshot.position,
        b64(snapshot.root),
        sheet.notes,
        sheet.columns,
        list(rows) if isinstance(sheet.rows, list) else rows,
        shown(sheet.totals),
        [
            chart._replace(
                series={key: [money(ledger, v) for v in chart.series[key]] for key in chart.series}
            )
            for chart in sheet.charts
        ],
    )
