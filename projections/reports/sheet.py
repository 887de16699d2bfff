"""A report's typed rows, and the published form of them from which every format is rendered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from ledger import Ledger
from ledger.messages import PLAIN, Message, Text, Wording
from ledger.signing.notes import b64
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.reports.empty import why_empty
from projections.reports.listing import Listing
from projections.reports.marks import Shown, Trait
from projections.reports.query import Query
from projections.reports.rows import Cells, Column, ColumnKind, flattened

T = TypeVar("T")
_AMOUNTS_KEPT = 1024
ReportRow = dict[str, Any]
"""A published row: each value under its column's key."""


class Chart(NamedTuple):
    title: str
    labels: list[str]
    series: dict[str, list[int | Decimal | None]]
    """Integers are money; decimals are ratios."""
    kind: ColumnKind = "money"
    shape: Literal["bars", "waterfall", "week"] = "bars"
    """A waterfall's first and last values are totals, and the rest are the steps between them.
    A week has a series for each of its days."""


class Trays(NamedTuple):
    """What a journal's file needs beside its rows, for another program to check each tray."""

    brought_forward: Mapping[str, Decimal]
    """What each tray's account held before the period; with `changed_since`, the change in it."""
    closers: Iterable[tuple[str, str, Decimal]]
    """A day, an account, and what was counted in that tray at the day's end."""
    open_from: str = ""
    """With `changed_since`: the first day after those of the earlier export."""


class ReportSheet(Struct):
    """What a report's function returns. Totals and charts that take every row can be put off."""

    columns: list[Column]
    rows: Iterable[Cells]
    totals: Cells | Callable[[], Cells] = Cells()
    notes: Sequence[Text] = ()
    charts: list[Chart] | Callable[[], list[Chart]] = []
    is_of_books: bool = True
    """If not, its own notes must say why it is empty."""
    trays: Trays | None = None
    has_cage_cash: bool = False
    """Whether it lists the cage's cash, so that its notes may name the cage's patrons."""
    title: str = ""
    """Only if it is not the one that its report declares."""


class Report(Struct):
    """A published report. Money and ratios are exact decimals, and times are the property's.

    `rows` is a list, except from `replay` and `trail`: theirs are read as they are iterated, once.
    Those of `open_report` are too, and can be iterated again while that is open.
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
    totals: Mapping[str, Any]
    charts: Iterable[Chart]
    as_signed: str | None = None
    """For a report as of a sign-off: which day was signed, by whom and when."""
    is_empty: bool = False
    """Whether it has no rows. Its notes then say why."""
    caution: str | None = None
    """That the period has uncounted days. It is among the notes, and heads each printed page."""
    trays: Trays | None = None

    def other_notes(self) -> list[str]:
        """The notes without the caution, for where that stands apart."""
        return [note for note in self.notes if note != self.caution]

    def warn(self, caution: str | None) -> None:
        if caution and not self.caution:
            self.caution, self.notes = caution, [*self.notes, caution]


class Later(Generic[T]):
    """Items that are worked out each time that they are read."""

    def __init__(self, items: Callable[[], Iterable[T]]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[T]:
        return iter(self._items())


class LaterMapping(Mapping[str, T]):
    """A mapping that is worked out when it is first read."""

    def __init__(self, mapping: Callable[[], Mapping[str, T]]) -> None:
        self._mapping = cache(mapping)

    def __getitem__(self, key: str) -> T:
        return self._mapping()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._mapping())

    def __len__(self) -> int:
        return len(self._mapping())


class ListedRows:
    """A listing's rows, each published as it is read."""

    def __init__(self, listing: Listing[Cells], publish_row: Callable[[Cells], ReportRow]) -> None:
        self._listing, self._publish_row, self.count = listing, publish_row, listing.count

    def __iter__(self) -> Iterator[ReportRow]:
        return map(self._publish_row, self._listing)

    def page(self, start: int, stop: int) -> list[ReportRow]:
        return list(map(self._publish_row, self._listing.page(start, stop)))


def _in_main_unit(ledger: Ledger, minor: Any) -> Any:
    """Minor units as an exact decimal. Anything else, such as null, passes through."""
    return ledger.currency.decimal(minor) if type(minor) is int else minor


def published(
    ledger: Ledger, columns: list[Column], typed: Cells, wording: Wording = PLAIN
) -> ReportRow:
    """A row with decimal money, local times and worded sentences."""
    return publisher(ledger, columns, wording)(typed)


def publisher(
    ledger: Ledger, columns: list[Column], wording: Wording
) -> Callable[[Cells], ReportRow]:
    """`published`, for any number of rows with the same columns."""
    keys = [column.key for column in columns]
    money_keys = [column.key for column in columns if column.kind == "money"]
    time_keys = [column.key for column in columns if column.kind == "time"]
    sentence_keys = [column.key for column in columns if column.marks.shown is Shown.SENTENCE]
    # Zero and round amounts come again and again.
    decimal, local = lru_cache(_AMOUNTS_KEPT)(ledger.currency.decimal), ledger.calendar.local

    def publish_row(typed: Cells) -> ReportRow:
        values = flattened(typed)
        row = {key: values[key] for key in keys if key in values}
        for key in money_keys:
            if type(amount := row.get(key)) is int:
                row[key] = decimal(amount)
        for key in time_keys:
            if time := row.get(key):
                row[key] = local(time)
        for key in sentence_keys:
            if isinstance(sentence := row.get(key), Message):
                row[key] = sentence.worded(wording)
        return row

    return publish_row


def _published_chart(ledger: Ledger, chart: Chart) -> Chart:
    series = {
        key: [_in_main_unit(ledger, v) for v in values] for key, values in chart.series.items()
    }
    return chart._replace(series=series)


def as_note(text: Text, wording: Wording) -> str:
    return text.as_sentence(wording) if isinstance(text, Message) else text


def publish(name: str, sheet: ReportSheet, as_of: AsOf, query: Query, period: Period) -> Report:
    """Turn typed rows into a `Report`, in the words of whoever asks."""
    ledger = as_of.ledger
    sheet.columns = [
        column
        for column in sheet.columns
        if Trait.OF_CHIP_SETS not in column.marks.traits or as_of.has_chip_sets
    ]
    shown = publisher(ledger, sheet.columns, as_of.wording)
    typed, totals, charts = sheet.rows, sheet.totals, sheet.charts
    rows: Iterable[ReportRow]
    if isinstance(typed, Listing):
        rows, has_rows = ListedRows(typed, shown), bool(typed)
    elif isinstance(typed, list):
        rows, has_rows = list(map(shown, typed)), bool(typed)
    else:
        first_row = list(islice(rest := iter(typed), 1))
        rows, has_rows = map(shown, chain(first_row, rest)), bool(first_row)
    drawn = partial(map, partial(_published_chart, ledger))
    filters = query.filters()
    day, first, last = (filters.pop(key, None) for key in ("day", "from", "to"))
    notes = sheet.notes
    if not has_rows:
        notes = [*why_empty(as_of, query, period, sheet.is_of_books, sheet.has_cage_cash), *notes]
    return Report(
        name,
        sheet.title,
        ledger.created.name or ledger.created.origin,
        ledger.currency.code,
        {"from": day or first, "to": day or last},
        filters,
        as_of.position,
        b64(as_of.root),
        [as_note(note, as_of.wording) for note in notes],
        sheet.columns,
        rows,
        LaterMapping(lambda: shown(totals())) if callable(totals) else shown(totals),
        Later(lambda: drawn(charts())) if callable(charts) else list(drawn(charts)),
        is_empty=not has_rows,
        trays=sheet.trays,
    )
