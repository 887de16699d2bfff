"""`report boxes`: all that each drop box held."""

from collections.abc import Iterator
from typing import Annotated, cast

from ledger.events.cash import BoxCounted
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import COUNT, FREE_IN_DROP, standing
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, in_steps
from projections.reports.marks import Shown
from projections.reports.query import ReportOptions
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Detail,
    GamingDay,
    Money,
    Position,
    Table,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet


class Contents(Cells, frozen=True):
    cash: Money = 0
    """With coins, and whatever else the count did not set apart."""
    foreign: Money = 0
    vouchers: Money = 0
    counted: Money = 0
    coupons: Money = 0
    promotional_chips: Money = 0
    in_drop: Money = 0

    figure_links = (ITS_RECORD,)


class BoxRow(Cells, frozen=True):
    day: GamingDay
    table: Table
    shift: str | None
    contents: Contents
    currencies: Annotated[list[str], Shown.WITH_COMMAS]
    position: Detail[Position]


def boxes(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    days = as_of.totals.days(query.period(), query.table, "cash_counted IS NOT NULL")
    rows = Listing.of(in_steps(days), lambda step: _rows(as_of, step, query.table))
    subtotals = rows.subtotals(lambda batch: added(Contents, (row.contents for row in batch)))
    notes: list[Text] = [
        "Cash + foreign + vouchers = counted. Coupons and promotional chips are beside that.",
        *(
            Message(
                "From {day} they are {where} drop and win (record {record}).",
                day=setting.from_day,
                where="part of" if setting.in_drop else "kept out of",
                record=setting.record,
            )
            for setting in as_of.free_items.settings
        ),
    ]
    if not notes[1:]:
        notes.append("They are kept out of drop and win.")
    return ReportSheet(columns_of(BoxRow), rows, lambda: added(Contents, subtotals()), notes)


def _rows(as_of: AsOf, days: Period, table: str | None) -> Iterator[BoxRow]:
    where = f"kind IN ('{COUNT}', '{FREE_IN_DROP}')"
    postings = [p for p in standing(as_of.postings.in_period(days, table, where)) if not p.is_void]
    free = {posting.subject: posting.amount for posting in postings if posting.kind != COUNT}
    counts = [posting for posting in postings if posting.kind == COUNT]
    events = as_of.events_at({count.subject for count in counts})
    for count in sorted(counts, key=lambda count: (count.day, count.table)):
        box = cast(BoxCounted, events[count.subject])
        contents = Contents(
            *(count.amount - box.foreign - box.vouchers, box.foreign, box.vouchers, count.amount),
            *(box.coupons, box.promotional_chips, count.amount + free.get(count.subject, 0)),
        )
        currencies = list(map(str, box.currencies))
        yield BoxRow(
            count.day, count.table, count.detail.shift, contents, currencies, count.subject
        )


REPORT = ReportKind(
    name="boxes",
    title="Drop boxes",
    about="What each box held: cash, foreign cash, vouchers and free items",
    permission=Permission.READ_BOOKS,
    options=ReportOptions,
    rows=[BoxRow],
    build=boxes,
    rank=75,
)
