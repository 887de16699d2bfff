"""The register of fill and credit slips, with its voids and gaps."""

from ledger.events import cash
from projections.books.as_of import AsOf
from projections.books.slip_gaps import Numbered, numbered_slips, slip_gaps
from projections.books.table_days import Books
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, columns


def slips(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    books = Books(snapshot, query.period(), query.table)
    spec = columns("""kind series slip:count through:count day:day ~at:time table amount:money
        status signed ~request reason position:count""")

    def row(slip: Numbered, day: str, status: str, /, **cells: object) -> ReportRow:
        known = {key: getattr(slip, key, None) for key, *_ in spec}
        return known | {"day": day, "status": status, "table": slip.table or None} | cells

    rows = [
        row(slip, day, "spoiled")
        for slip, day in numbered_slips(books)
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
    return ReportSheet("Slip register", spec, rows, {"amount": fills + credits}, notes)
