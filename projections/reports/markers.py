"""`report markers`, the marker roll-forward: opening + issued - repaid - transferred = closing."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import astuple

from ledger.aggregates.marker import Marker, markers_in
from ledger.days import add_days
from ledger.events import Event, cash, streams
from projections.books.as_of import AsOf, Period
from projections.books.index import BLOCK, days_stated
from projections.books.table_days import Books
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Day,
    Detail,
    Money,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet

# How each movement changes the balance that the pit holds, and the balance at the cage.
_AT_THE_PIT = {"issued": 1, "repaid": -1, "transferred": -1, "paid_at_cage": 0}
_AT_THE_CAGE = {"issued": 0, "repaid": 0, "transferred": 1, "paid_at_cage": -1}


class MarkerFigures(Cells, frozen=True):
    opening: Money = 0
    issued: Money = 0
    repaid: Money = 0
    transferred: Money = 0
    closing: Money = 0
    paid_at_cage: Money = 0
    at_cage: Money = 0


class MarkerRow(Cells, frozen=True):
    marker: str
    patron: str | None
    kind: Detail[str | None]
    table: str | None
    day: Detail[Day | None]
    figures: MarkerFigures
    holder: str | None
    positions: Detail[list[int]]


def markers(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books.of(as_of, query.period())
    days = _days_booked(books)
    wanted = query.patron and as_of.links.person(query.patron)
    rows = []
    for marker in markers_in(_events(books, only_moved=query.moved)).values():
        row = _row(marker, books, days)
        if query.moved and not any(getattr(row.figures, movement) for movement in _AT_THE_PIT):
            continue
        tables = {None, *(amount.table for amount in marker.amounts.values())}
        if any(astuple(row.figures)) and query.table in tables and wanted in (None, row.patron):
            rows.append(row)
    notes = ["Closing is what the pit holds. After a transfer, the balance is at the cage."]
    notes += ["Markers that did not move are left out, even if they are owed."] * query.moved
    totals = added(MarkerFigures, (row.figures for row in rows))
    return ReportSheet("Markers", columns_of(MarkerRow), rows, totals, notes)


def _events(books: Books, *, only_moved: bool) -> list[Event]:
    """The events of each marker that may have a row: none that was first seen after the period."""
    as_of, last = books.as_of, books.period.last
    names = {event.stream for event in books.events}
    if not only_moved:
        if not last or as_of.moved.moves or _runs_on(books, last):
            return as_of.reader.under(streams.MARKERS)
        end = max(as_of.blocks(Period(None, add_days(last, 1))), default=0) + BLOCK
        earlier = as_of.reader.until(end)
        names.update(earlier.stream_names(streams.MARKERS, streams.end_of(streams.MARKERS)))
        names |= as_of.corrected_streams()
    return as_of.reader.in_streams(name for name in names if name.startswith(streams.MARKERS))


def _runs_on(books: Books, last: str) -> bool:
    """Whether an opening up to the last day could take in a marker of a much later one."""
    return any(
        (opening.closer.own_day or "") > add_days(last, 1) if opening.closer else True
        for openings in books.openings.values()
        for opening in openings
        if (opening.day or "") <= last
    )


def whole_life(as_of: AsOf, events: list[Event]) -> MarkerRow:
    """The row of one marker, given its events, from its first day to its last."""
    days = [day for event in events for day in (event.day, *days_stated(event)) if day]
    books = Books(as_of, Period(add_days(min(days), -1), add_days(max(days), 1)))
    [marker] = markers_in(events).values()
    return _row(marker, books, _days_booked(books))


def _days_booked(books: Books) -> dict[int, str]:
    transfers = (event for event in books.events if type(event) is cash.MarkerTransferred)
    days = {booked.amount.event.position: booked.day for booked in books.booked}
    return days | {event.position: books.day_of(event) for event in transfers}


def _movements(marker: Marker) -> Iterator[tuple[Event, str, int]]:
    if marker.issue:
        yield marker.issue.event, "issued", marker.issue.value
    for payment in marker.payments():
        movement = "paid_at_cage" if marker.paid_after_transfer(payment) else "repaid"
        yield payment.event, movement, payment.value
    if marker.transfer:
        yield marker.transfer, "transferred", marker.transferable() or 0


def _day(event: Event, books: Books, days: dict[int, str]) -> str:
    """Outside the period, it is the day that was sealed, unless the opening has moved since."""
    opening = None if isinstance(event, cash.CageCash) else books.opening_of(event, event.table)
    return days.get(event.position) or (opening.day if opening else event.day) or ""


def _row(marker: Marker, books: Books, days: dict[int, str]) -> MarkerRow:
    sums: Counter[str] = Counter()
    positions = []
    for event, movement, value in _movements(marker):
        day = _day(event, books, days)
        if day <= (books.period.last or day):
            positions.append(event.position)
            sums["closing"] += _AT_THE_PIT[movement] * value
            sums["at_cage"] += _AT_THE_CAGE[movement] * value
            if books.period.holds(day):
                sums[movement] += value
            else:
                sums["opening"] += _AT_THE_PIT[movement] * value
    figures, issue = MarkerFigures(**sums), marker.issue
    holder = "pit" if figures.closing else "cage" if figures.at_cage else None
    return MarkerRow(
        marker=streams.parts(marker.id)[1],
        patron=marker.patron and books.as_of.links.person(marker.patron),
        kind=issue.event.kind if issue and isinstance(issue.event, cash.MarkerIssued) else None,
        table=issue.table if issue else None,
        day=_day(issue.event, books, days) if issue else None,
        figures=figures,
        holder=holder if issue else "not issued",
        positions=sorted(positions),
    )
