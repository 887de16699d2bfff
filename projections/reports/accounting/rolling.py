"""`report rolling`: each purchase and return of rolling chips."""

from collections.abc import Iterator
from typing import cast

from ledger.aggregates.program import Program
from ledger.events.programs import RollingMoved
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.programs import Term, programs_in
from projections.reports.accounting.programs import ProgramOptions, terms_asked_for
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, growing
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Choice,
    Detail,
    GamingDay,
    Money,
    Patron,
    Position,
    ProgramName,
    Status,
    Time,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet


class RollingFigures(Cells, frozen=True):
    bought: Money | None
    returned: Money | None

    figure_links = (ITS_RECORD,)


class RollingRow(Cells, frozen=True):
    program: ProgramName
    day: GamingDay
    at: Time | None
    patron: Patron | None
    tender: Choice
    figures: RollingFigures
    turnover_to_date: Money
    status: Status | None
    """`corrected` or `void`."""
    record: Detail[str]
    position: Position


def rolling(as_of: AsOf, query: ProgramOptions) -> ReportSheet:
    def rows_of(terms: list[Term]) -> Iterator[RollingRow]:
        for program in programs_in(as_of, (term.stream for term in terms)):
            yield from _rows(program, query.period())

    rows = Listing.of(growing(terms_asked_for(as_of, query), 25, 200), rows_of)
    subtotals = rows.subtotals(lambda batch: added(RollingFigures, (r.figures for r in batch)))
    notes = [] if rows else ["No rolling chips were bought or returned in the period."]
    if query.table and rows:
        notes.append("The cage sells rolling chips for all tables, so none is left out.")
    return ReportSheet(
        columns_of(RollingRow),
        rows,
        lambda: added(RollingFigures, subtotals()),
        notes,
        is_of_books=False,
    )


def _rows(program: Program, period: Period) -> Iterator[RollingRow]:
    amounts = (amount for amount in program.amounts.values() if type(amount.event) is RollingMoved)
    turnover = 0
    for amount in sorted(amounts, key=lambda amount: amount.event.at or ""):
        moved = cast(RollingMoved, amount.event)
        turnover += moved.sign * amount.value
        if period.holds(moved.day):
            sides = (amount.value, None) if moved.sign > 0 else (None, amount.value)
            yield RollingRow(
                *(program.name, moved.day or "", moved.at, amount.patron, moved.tender),
                *(RollingFigures(*sides), turnover),
                "void" if amount.is_void else "corrected" if amount.amendments else None,
                *(moved.record, moved.position),
            )


REPORT = ReportKind(
    name="rolling",
    title="Rolling chips",
    about="Each purchase and return of rolling chips",
    permission=Permission.READ_BOOKS,
    options=ProgramOptions,
    rows=[RollingRow],
    build=rolling,
    rank=67,
)
