"""What is open for compliance: CTRs, alerts and cases."""

from collections.abc import Iterable, Iterator
from typing import cast

from msgspec.structs import asdict

from ledger import Unavailable
from ledger.events import streams
from ledger.identities import Vault
from ledger.identities.case_store import Casebook, CaseStore
from ledger.messages import Message
from projections.books.as_of import AsOf
from projections.compliance.ctr import Ctr
from projections.compliance.day_reader import day_reader
from projections.compliance.thresholds import Thresholds
from projections.reports.compliance.alerts import AlertOptions, AlertRow, alerts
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
    waiting, today = day_reader(as_of, query.period()).waiting, _date(as_of)
    wanted = wanted_ctrs(as_of, PatronOptions(**asdict(query)), waiting)
    return Section.of("ctr", [_ctr_row(ctr, today) for ctr in wanted])


def _ctr_row(ctr: Ctr, today: str) -> TodoRow:
    template, code, id = (
        "The CTR of {patron} " + _STATES[ctr.status],
        str(ctr.status),
        ctr.cash.patron,
    )
    position = None
    unready = {
        p: s.state for p, s in ctr.identities.items() if s.state not in ("on file", "unknown")
    }
    if ctr.has_changed:
        template += ", and has changed since"
    elif not ctr.cash.patron and not ctr.cash.transactions[1:]:
        position = ctr.cash.transactions[0].position
    elif unready and not ctr.batch:
        id, state = next(iter(unready.items()))
        code = "conflicting" if state == "conflicting" else "no identity"
        template += (
            ", and has two identities" if state == "conflicting" else ", and lacks an identity"
        )
        template += "" if id == ctr.cash.patron else " for {other}"
    patron = ctr.cash.patron or Message("an unnamed patron")
    return TodoRow(
        kind="ctr",
        day=ctr.cash.day or None,
        due=ctr.due,
        overdue=ctr.status != "sent" and ctr.due < today,
        message=Message(template, patron=patron, other=id, batch=ctr.batch and ctr.batch.number),
        code=code,
        position=position,
        id=id,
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
        if alert.due or status not in (None, "in review")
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
