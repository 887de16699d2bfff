"""Everything that is wrong with a period, the costliest kinds first, with audit's answers."""

from typing import get_args

from msgspec.structs import asdict

from ledger import Refusal
from ledger.events import office, streams
from projections.books.as_of import AsOf
from projections.books.checks import findings
from projections.books.table_days import Books
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, columns

_CODES = get_args(office.ExceptionCode)
_SHOWN = """code day:day table amount:money expected:money actual:money ~difference:money
    position:count message staff ~positions ~explained explanation"""


def exceptions(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    if query.code not in (None, *_CODES):
        raise Refusal("bad-record", f"`code` must be one of {', '.join(_CODES)}")
    found = [
        finding
        for finding in findings(Books(snapshot, query.period(), query.table))
        if query.code in (None, finding.code)
    ]
    found.sort(
        key=lambda f: (f.day or "", _CODES.index(f.code), f.table or "", f.position, f.positions)
    )
    names = [streams.explanation(finding.code, finding.position) for finding in found]
    answers = {event.stream: event for event in snapshot.pit.in_streams(set(names))}
    rows: list[ReportRow] = []
    for finding, name in zip(found, names, strict=True):
        row: ReportRow = asdict(finding) | {
            "difference": None,
            "explained": False,
            "explanation": None,
        }
        row["positions"] = finding.positions or [finding.position]
        if isinstance(finding.expected, int) and isinstance(finding.actual, int):
            row["difference"] = finding.actual - finding.expected
        if isinstance(answer := answers.get(name), office.ExceptionExplained):
            # An answer to one figure does not cover what later records made of it.
            row["explained"] = answer.position > max(row["positions"])
            stale = "" if row["explained"] else "; the finding has changed since"
            row["explanation"] = f"{answer.reason} ({', '.join(answer.signed.values())}{stale})"
        rows.append(row)
    explained = sum(row["explained"] for row in rows)
    notes = [
        f"{len(rows)} exception(s), {explained} explained. A negative amount is the house's loss."
    ]
    # Amounts are not added: one short box is both a cash variance and a win variance.
    return ReportSheet("Exceptions", columns(_SHOWN), rows, notes=notes)
