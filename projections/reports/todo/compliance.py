"""What is open for compliance: CTRs, alerts and cases."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, cast

from msgspec.structs import asdict

from ledger import Unavailable
from ledger.events import streams
from ledger.identities import Vault
from ledger.identities.case_store import Casebook, CaseStore
from ledger.messages import Joined, Message
from projections.books.as_of import AsOf
from projections.compliance.ctr import Ctr
from projections.compliance.day_reader import day_reader
from projections.compliance.proposed_answers import ProposedAnswers
from projections.compliance.register import correction_deadline
from projections.compliance.thresholds import Thresholds
from projections.reports.compliance.alerts import AlertOptions, AlertRow, alerts
from projections.reports.compliance.batches import superseded_batches
from projections.reports.compliance.cash_reporting import wanted_ctrs
from projections.reports.compliance.queue import queued
from projections.reports.query import PatronOptions, ReportOptions
from projections.reports.todo.items import Section, TodoRow

_STATES = {
    "due": "is due",
    "overdue": "is overdue",
    "amend": "must be amended",
    "written": "is in batch {batch}, which is not marked as sent",
    "sent": "awaits FinCEN's answer",
}


def ctrs(as_of: AsOf, query: ReportOptions) -> Section:
    """The CTRs that wait, and the batches that must not be sent."""
    waiting = day_reader(as_of, query.period()).waiting
    wanted = wanted_ctrs(as_of, PatronOptions(**asdict(query)), waiting)
    superseded = {row.position: row for row in superseded_batches(as_of, query.period())}
    rows = [
        TodoRow(
            kind="ctr",
            day=batch.last_day,
            due=_date(as_of),
            message=f"Batch {batch.batch} must not be sent: {batch.why}",
            code="superseded",
            position=batch.position,
        )
        for batch in superseded.values()
    ]
    if wanted:
        proposed = ProposedAnswers(as_of)
        rows += [_ctr_row(as_of, ctr, proposed.to(ctr), superseded) for ctr in wanted]
    return Section.of("ctr", rows)


class _Next(NamedTuple):
    """What a CTR waits for."""

    code: str
    more: str = ""
    """What its message adds to its status."""
    position: int | None = None
    whose: str | None = None
    """The person whose identity is wanted."""


def _next(ctr: Ctr, proposal: int | None, superseded: Container[int]) -> _Next:
    if ctr.batch and ctr.batch.position in superseded:
        return _Next("superseded", " and must not go", ctr.batch.position)
    if proposal:
        return _Next("proposed", ", and proposal {position} would settle it", proposal)
    if ctr.batch:
        return _Next(ctr.status, ", and has changed since" if ctr.has_changed else "")
    if not ctr.cash.patron:
        first, *others = ctr.cash.transactions
        return _Next(ctr.status, position=None if others else first.position)
    for person, status in ctr.identities.items():
        whose = "" if person == ctr.cash.patron else " for {whose}"
        if status.state == "conflicting":
            return _Next("conflicting", ", and has two identities" + whose, whose=person)
        if status.state == "unconfirmed":
            return _Next("unconfirmed", ", and needs its identity confirmed" + whose, whose=person)
        if status.state not in ("on file", "unknown"):
            return _Next("no identity", ", and lacks an identity" + whose, whose=person)
    if ctr.filing and ctr.filing.to_correct:
        return _Next("faulted", ", since FinCEN found errors: {errors}")
    return _Next(ctr.status)


def _ctr_row(as_of: AsOf, ctr: Ctr, proposal: int | None, superseded: Container[int]) -> TodoRow:
    next, filing, due = _next(ctr, proposal, superseded), ctr.filing, ctr.due
    if filing and filing.to_correct:
        due = correction_deadline(as_of.calendar, filing)
    message = Message(
        "The CTR of {patron} " + _STATES[ctr.status] + next.more,
        patron=ctr.cash.patron or Message("an unnamed patron"),
        batch=ctr.batch and ctr.batch.number,
        errors=Joined("; ", [*filing.errors] if filing else []),
        **next._asdict(),
    )
    return TodoRow(
        kind="ctr",
        day=ctr.cash.day or None,
        due=due,
        overdue=ctr.status != "sent" and due < _date(as_of),
        message=message,
        code=next.code,
        position=next.position,
        id=next.whose or ctr.cash.patron,
    )


def casework(as_of: AsOf, query: ReportOptions) -> Iterator[Section]:
    """The cases that are not finished, and the alerts that are in none."""
    book = _casebook(as_of)
    cases = [TodoRow(kind="case", message=fault, code="damaged") for fault in book.warnings]
    is_us, today = Thresholds(as_of).is_under_fincen(as_of.clock_day), _date(as_of)
    for case in book.cases.values():
        due = case.deadline(is_us)
        if due or case.state == "open":
            cases.append(
                TodoRow(
                    kind="case",
                    day=case.entries[0].seal.day,
                    due=due,
                    overdue=bool(due and due < as_of.clock_day),
                    message=f"Case {case.number} is {'to be reported' if case.awaited else 'open'}",
                    code=case.state,
                    id=str(case.number),
                )
            )
    yield Section.of("case", cases)
    raised = cast(Iterable[AlertRow], alerts(as_of, AlertOptions(**asdict(query))).rows)
    rows = [
        TodoRow(
            kind="alert",
            day=alert.day,
            due=alert.due,
            overdue=bool(alert.due and alert.due < today),
            message=alert.message,
            code=alert.code,
            id=alert.id,
            patrons=alert.patrons,
        )
        for alert, _, status in queued(as_of, book, raised)
        if alert.code == "lookalike-ids" or status not in (None, "in review")
    ]
    yield Section.of("alert", rows)


def _casebook(as_of: AsOf) -> Casebook:
    if not as_of.reader.last_stream(streams.CASES, streams.CASES + "/"):
        return Casebook({}, {}, 0, [])
    try:
        return CaseStore(Vault(as_of.ledger, as_of.identity_key)).read(as_of.position)
    except Unavailable:
        shut = "The cases cannot be opened with this key, so every alert is listed as new"
        return Casebook({}, {}, 0, [shut])


def _date(as_of: AsOf) -> str:
    """A deadline is a date on the calendar, and no gaming day."""
    return as_of.calendar.local(as_of.clock)[:10] if as_of.clock else ""
