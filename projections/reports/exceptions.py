"""`report exceptions`: every finding of a period, the costliest kinds first, with any answer."""

from collections.abc import Sequence
from typing import Annotated, get_args

from ledger.errors import BadRecord
from ledger.events import Event, office, streams
from ledger.events.holds import RecordHeld
from projections.books.as_of import AsOf
from projections.books.checks import findings
from projections.books.slices import Slices
from projections.books.table_days import Books
from projections.finding import Finding
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Money,
    columns_of,
)
from projections.reports.sheet import ReportSheet
from projections.reports.visibility import may_see
from projections.spool import Spool
from projections.wording import named, signers

_CODES = get_args(office.ExceptionCode)
MoneyOrWords = Annotated[int | str | None, "money"]


class ExceptionRow(Cells, frozen=True):
    code: str
    day: Day | None
    table: str | None
    amount: Money | None
    expected: MoneyOrWords
    actual: MoneyOrWords
    difference: Detail[Money | None]
    position: Count
    message: str
    staff: list[str]
    positions: Detail[list[int]]
    explained: Detail[bool]
    explanation: str | None
    signers: str | None
    """Whether the signers of the explanation are proven or stated."""
    record: Detail[str]
    source: Detail[str]
    shoe: Detail[str | None]
    round: Detail[Count | None]


def require_code(code: str | None, codes: Sequence[str] = _CODES) -> None:
    if code not in (None, *codes):
        raise BadRecord("bad-option", f"`code` must be one of {', '.join(codes)}")


def exceptions(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    require_code(query.code)
    slices = Slices.of(as_of, query.period(), query.table)
    rows = Spool(row for books in slices for row in exception_rows(books, query.code))
    explained = sum(row.explained for row in rows)
    notes = [
        f"{len(rows)} exception(s), {explained} explained. A negative amount is the house's loss."
    ]
    if not (rows or slices.has_records()):
        notes = []
    # Amounts are not added: one short box is both a cash variance and a win variance.
    return ReportSheet("Exceptions", columns_of(ExceptionRow), rows, notes=notes)


def exception_rows(books: Books, code: str | None = None) -> list[ExceptionRow]:
    as_of = books.as_of
    found = [finding for finding in findings(books) if code in (None, finding.code)]
    found.sort(
        key=lambda f: (f.day or "", _CODES.index(f.code), f.table or "", f.position, f.positions)
    )
    names = [streams.explanation(finding.code, finding.position) for finding in found]
    answers = {event.stream: event for event in as_of.reader.in_streams(set(names))}
    events = {e.position: e for e in as_of.reader.at(list({f.position for f in found}))}
    for position, event in events.items():
        if isinstance(event, RecordHeld) and not may_see(as_of.reader, event, as_of.roles):
            # The id of a row of the cage's log names its patron.
            events[position] = Event(stream=event.stream)
    return [
        _row(finding, events[finding.position], answers.get(name))
        for finding, name in zip(found, names, strict=True)
    ]


def _row(finding: Finding, event: Event, answer: Event | None) -> ExceptionRow:
    expected, actual = finding.expected, finding.actual
    positions = finding.positions or [finding.position]
    explained, explanation = False, None
    in_shoe = event.stream.startswith("shoe/")
    if isinstance(answer, office.ExceptionExplained):
        # An answer to one figure does not cover what later records made of it.
        explained = answer.position > max(positions)
        stale = "" if explained else "; the finding has changed since"
        explanation = f"{answer.reason} ({', '.join(answer.signed.values())}{stale})"
    return ExceptionRow(
        code=finding.code,
        day=finding.day,
        table=finding.table,
        amount=finding.amount,
        expected=expected,
        actual=actual,
        difference=actual - expected
        if isinstance(expected, int) and isinstance(actual, int)
        else None,
        position=finding.position,
        message=finding.message,
        staff=finding.staff,
        positions=positions,
        explained=explained,
        explanation=explanation,
        signers=signers(answer) if answer and explanation else None,
        record=named(event).id,
        source=named(event).source,
        shoe=streams.label_of(event.stream) if in_shoe else None,
        round=getattr(event, "round", None) if in_shoe else None,
    )
