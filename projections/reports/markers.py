"""`report markers`: each marker's roll-forward, in the pit and at the cage."""

from collections import Counter
from operator import itemgetter

from msgspec.structs import astuple

from ledger.aggregates.marker import Marker, markers_in
from ledger.days import add_days
from ledger.events import Event, streams
from projections.books.as_of import AsOf, Period
from projections.books.marker_terms import days_stated
from projections.books.movements import Markers, first_position
from projections.books.slices import Slices
from projections.books.table_days import Books
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Day, Detail, Money, added, columns_of
from projections.reports.sheet import ReportSheet
from projections.spool import Spool


class MarkerFigures(Cells, frozen=True):
    opening: Money = 0
    issued: Money = 0
    repaid: Money = 0
    transferred: Money = 0
    closing: Money = 0
    paid_at_cage: Money = 0
    at_cage: Money = 0


class CageFigures(Cells, frozen=True):
    """cage_opening + transferred - paid_at_cage - written_off - from_deposit = at_cage."""

    cage_opening: Money = 0
    written_off: Money = 0
    """Less what was recovered."""
    from_deposit: Money = 0
    """Front money is no debt: the cage takes it from the patron's deposit as it arrives."""


class MarkerRow(Cells, frozen=True):
    marker: str
    patron: str | None
    kind: Detail[str | None]
    table: str | None
    day: Detail[Day | None]
    figures: MarkerFigures
    holder: str | None
    positions: Detail[list[int]]
    cage: CageFigures


class MarkerTotals(Cells, frozen=True):
    figures: MarkerFigures
    cage: CageFigures


def markers(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    period = query.period()
    found = Markers(as_of, period, Slices.of(as_of, period))
    wanted = query.patron and as_of.links.person(query.patron)
    listed = Spool[tuple[int, MarkerRow]](key=itemgetter(0))
    for marker in found.moved() if query.moved else found.outstanding(period):
        if not marker.id.startswith(streams.MARKERS):
            continue
        row = _row(marker, found)
        own = row.figures
        has_moved = own.issued or own.repaid or own.transferred or own.paid_at_cage
        is_listed = has_moved or row.cage.written_off or (any(astuple(own)) and not query.moved)
        tables = {None, *(amount.table for amount in marker.amounts.values())}
        if is_listed and query.table in tables and wanted in (None, row.patron):
            listed.append((first_position(marker), row))
    rows = Spool(row for _, row in listed)
    notes = [
        "Closing is what the pit holds. After a transfer, credit is owed at the cage, and front "
        "money is taken from the patron's deposit."
    ]
    notes += ["Markers that did not move are left out, even if they are owed."] * query.moved
    totals = MarkerTotals(
        added(MarkerFigures, (row.figures for row in rows)),
        added(CageFigures, (row.cage for row in rows)),
    )
    return ReportSheet("Markers", columns_of(MarkerRow), rows, totals, notes)


def whole_life(as_of: AsOf, events: list[Event]) -> MarkerRow:
    """The row of one marker, given its events, from its first day to its last."""
    days = [day for event in events for day in (event.day, *days_stated(event)) if day]
    books = Books(as_of, Period(add_days(min(days), -1), add_days(max(days), 1)))
    [marker] = markers_in(events).values()
    return _row(marker, Markers.of(books))


def _row(marker: Marker, found: Markers) -> MarkerRow:
    sums: Counter[str] = Counter()
    cage: Counter[str] = Counter()
    movements = list(found.movements([marker]))
    for movement in movements:
        in_pit, at_cage = movement.change("pit"), movement.change("cage")
        from_deposit = at_cage * marker.is_front_money
        sums.update(closing=in_pit, at_cage=at_cage - from_deposit)
        if not found.period.holds(movement.day):
            sums["opening"] += in_pit
            cage["cage_opening"] += at_cage - from_deposit
            continue
        cage["from_deposit"] += from_deposit
        if movement.what == "paid":
            sums["repaid" if movement.holder == "pit" else "paid_at_cage"] += movement.value
        elif movement.what in ("written_off", "recovered"):
            cage["written_off"] -= at_cage
        else:
            sums[movement.what] += movement.value
    figures, issue = MarkerFigures(**sums), marker.issue
    holder = "pit" if figures.closing else "cage" if figures.at_cage else None
    return MarkerRow(
        marker=streams.parts(marker.id)[1],
        patron=marker.patron and found.as_of.links.person(marker.patron),
        kind=getattr(issue.event, "kind", None) if issue else None,
        table=issue.table if issue else None,
        day=next((one.day for one in found.life_of(marker) if one.what == "issued"), None),
        figures=figures,
        holder=holder if issue else "not issued",
        positions=sorted({movement.event.position for movement in movements}),
        cage=CageFigures(**cage),
    )
