"""`report trays`: each chip set of a table's day, from opener to closer and against the cards."""

from collections.abc import Iterator

from ledger.events.chip_sets import CASH_CHIPS
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.chip_sets import rolling_takings, with_boxes
from projections.books.table_day import TableDay, on_day
from projections.books.takings import takings
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import PartOf
from projections.reports.query import ReportOptions
from projections.reports.rows import Cells, Choice, GamingDay, Money, Table, columns_of
from projections.reports.sheet import ReportSheet

_NOTE = (
    "A set's win is its closer, credits and drop, less its opener and fills. Rolling chips pile up "
    "while cash chips drain, so only the two together are the table's win. Promotional chips are "
    "in no win, and their drop is those in the box."
)


class TrayRow(Cells, frozen=True):
    day: GamingDay
    table: Table
    chip_set: str
    kind: Choice
    opener: Money | None
    fills: Money
    credits: Money
    closer: Money | None
    drop: Money
    """For cash chips it has any goodwill too."""
    win: Money | None
    play_win: Money | None
    variance: Money | None

    figure_links = (PartOf("worksheet"),)


def trays(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    def rows_of(day: str) -> Iterator[TrayRow]:
        for table_day in on_day(as_of, day, query.table):
            if table_day.is_of_table:
                yield from _rows(as_of, table_day)

    where = "status <> ''"
    days = as_of.totals.days(query.period(), query.table, where) if as_of.has_chip_sets else []
    rows = Listing.of(days, rows_of)
    return ReportSheet(columns_of(TrayRow), rows, notes=[_NOTE] if rows else [])


def _rows(as_of: AsOf, day: TableDay) -> Iterator[TrayRow]:
    """A table that had only cash chips has no row."""
    if not (sets := with_boxes(as_of, day)):
        return
    whole, rolling = takings(day), rolling_takings(day)

    def row(name: str, kind: str, *amounts: int) -> TrayRow:
        """The figures that the whole table lacks, each of its sets lacks too."""
        opener, fills, credits, closer, drop, win, play_win = amounts
        return TrayRow(
            *(day.day, day.table, name, kind),
            *(None if whole.opener is None else opener, fills, credits),
            *(None if whole.closer is None else closer, drop),
            None if whole.win is None else win,
            None if whole.play_win is None else play_win,
            None if whole.variance is None else win - play_win,
        )

    yield row(
        *(CASH_CHIPS, CASH_CHIPS),
        (whole.opener or 0) - rolling.opener,
        whole.fills - rolling.fills,
        whole.credits - rolling.credits,
        (whole.closer or 0) - rolling.closer,
        whole.drop + whole.goodwill,
        (whole.win or 0) - rolling.gain,
        (whole.play_win or 0) - rolling.lost,
    )
    for of_set in sets:
        papers = of_set.opener, of_set.fills, of_set.credits, of_set.closer, of_set.in_box
        yield row(of_set.name, of_set.kind, *papers, of_set.gain, of_set.lost)


REPORT = ReportKind(
    name="trays",
    title="Trays by chip set",
    about="Each chip set in a table's tray, and its variance against the cards",
    permission=Permission.READ_BOOKS,
    options=ReportOptions,
    rows=[TrayRow],
    build=trays,
    rank=71,
)
