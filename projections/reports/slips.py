"""The register of fill and credit slips, with its voids and gaps."""

from collections.abc import Iterator
from typing import NamedTuple

from ledger import streams
from ledger.events import cash
from projections.books import Books
from projections.query import ReportQuery
from projections.sheet import Row, Sheet, columns
from projections.snapshot import Snapshot

Numbered = cash.SlipWritten | cash.SlipSpoiled


class SlipGap(NamedTuple):
    """Unused numbers. They count for the day of the slip that follows them."""

    first: int
    before: Numbered
    day: str


def _numbered(books: Books) -> Iterator[tuple[Numbered, str]]:
    for entry, day, _ in books.booked:
        if isinstance(entry.event, cash.SlipWritten):
            yield entry.event, day
    yield from ((e, e.day or "") for e in books.events if isinstance(e, cash.SlipSpoiled))


def slip_gaps(books: Books) -> Iterator[SlipGap]:
    numbered = list(_numbered(books))
    used = {(slip.kind, slip.series, slip.slip) for slip, _ in numbered}
    for slip, day in numbered:
        if books.wants(day, None) and (slip.kind, slip.series, slip.slip - 1) not in used:
            series = streams.prefix("slip", slip.kind, slip.series)
            previous = books.snapshot.pit.log.last_stream(series, slip.stream)
            if previous and (first := int(streams.parts(previous)[-1]) + 1) < slip.slip:
                yield SlipGap(first, slip, day)


def slips(snapshot: Snapshot, query: ReportQuery) -> Sheet:
    books = Books(snapshot, query.period(), query.table)
    spec = columns("""kind series slip:count through:count day:day ~at:time table amount:money
        status signed ~request reason position:count""")

    def row(slip: Numbered, day: str, status: str, /, **cells: object) -> Row:
        known = {key: getattr(slip, key, None) for key, *_ in spec}
        return known | {"day": day, "status": status, "table": slip.table or None} | cells

    rows = [
        row(slip, day, "spoiled")
        for slip, day in _numbered(books)
        if isinstance(slip, cash.SlipSpoiled) and books.wants(day, slip.table)
    ]
    for entry, day, _ in books.booked:
        if isinstance(slip := entry.event, cash.SlipWritten) and books.wants(day, entry.table):
            status = "void" if entry.is_void else "corrected" if entry.amendments else "written"
            reason = "; ".join(amendment.reason for amendment in entry.amendments) or None
            request = slip.request and str(slip.request)
            now = {"table": entry.table, "amount": entry.amount, "signed": entry.signed}
            rows.append(row(slip, day, status, reason=reason, request=request, **now))
    for first, before, day in slip_gaps(books):
        blank = dict.fromkeys(("at", "table", "amount", "signed", "request", "reason"))
        rows.append(row(before, day, "missing", slip=first, through=before.slip - 1, **blank))
    rows.sort(key=lambda row: (row["kind"] != "fill", row["series"], row["slip"]))
    live = [row for row in rows if row["status"] in ("written", "corrected")]
    fills, credits = (sum(r["amount"] for r in live if r["kind"] == k) for k in ("fill", "credit"))
    text = snapshot.ledger.currency.text
    notes = [f"Fills {text(fills)} and credits {text(credits)}; void slips are not added."]
    return Sheet("Slip register", spec, rows, {"amount": fills + credits}, notes)
