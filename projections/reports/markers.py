"""The marker roll-forward: opening + issued - repaid - transferred = closing."""

from collections import Counter
from collections.abc import Iterator

from ledger.aggregates.marker import Marker
from ledger.events import Event, cash, streams
from projections.books.as_of import AsOf
from projections.books.table_days import Books, markers_in
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, added, columns

_FIGURES = ("opening", "issued", "repaid", "transferred", "closing", "paid_at_cage", "at_cage")
_AT_THE_PIT = {"issued": 1, "repaid": -1, "transferred": -1, "paid_at_cage": 0}
_AT_THE_CAGE = {"issued": 0, "repaid": 0, "transferred": 1, "paid_at_cage": -1}


def markers(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books(snapshot, query.period())
    days = {booked.entry.event.position: booked.day for booked in books.booked}
    days |= {e.position: books.day_of(e) for e in books.events if type(e) is cash.MarkerTransferred}
    wanted = query.patron and snapshot.person(query.patron)
    rows = []
    for marker in markers_in(snapshot.pit.under("marker/")).values():
        row = _row(snapshot, marker, books, days)
        tables = {None, *(entry.table for entry in marker.entries.values())}
        if (
            any(row[key] for key in _FIGURES)
            and query.table in tables
            and wanted in (None, row["patron"])
        ):
            rows.append(row)
    figures = " ".join(f"{key}:money" for key in _FIGURES)
    spec = f"marker patron ~kind table ~day:day {figures} holder ~positions"
    notes = ["Closing is what the pit holds. After a transfer, the balance is at the cage."]
    return ReportSheet("Markers", columns(spec), rows, added(rows, _FIGURES), notes)


def _flows(marker: Marker) -> Iterator[tuple[Event, str, int]]:
    if marker.issue:
        yield marker.issue.event, "issued", marker.issue.value
    for payment in marker.payments():
        flow = "paid_at_cage" if marker.paid_after_transfer(payment) else "repaid"
        yield payment.event, flow, payment.value
    if marker.transfer:
        yield marker.transfer, "transferred", marker.transferable() or 0


def _row(snapshot: AsOf, marker: Marker, books: Books, days: dict[int, str]) -> ReportRow:
    sums: Counter[str] = Counter()
    positions = []
    for event, flow, amount in _flows(marker):
        day = days.get(event.position) or event.day or ""
        if day <= (books.period.last or day):
            positions.append(event.position)
            sums["closing"] += _AT_THE_PIT[flow] * amount
            sums["at_cage"] += _AT_THE_CAGE[flow] * amount
            if books.period.holds(day):
                sums[flow] += amount
            else:
                sums["opening"] += _AT_THE_PIT[flow] * amount
    issue = marker.issue
    holder = "pit" if sums["closing"] else "cage" if sums["at_cage"] else None
    return {
        "marker": streams.parts(marker.id)[1],
        "patron": marker.patron and snapshot.person(marker.patron),
        "kind": getattr(issue and issue.event, "kind", None),
        "table": issue and issue.table,
        "day": issue and days.get(issue.event.position, issue.event.day),
        "holder": holder if issue else "not issued",
        "positions": sorted(positions),
    } | {key: sums[key] for key in _FIGURES}
