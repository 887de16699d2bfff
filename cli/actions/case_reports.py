"""The queue of alerts, the list of cases, and who did what in them.

These open the cases, so they are not among the reports that a token can ask for.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, cast

from msgspec.structs import asdict

from ledger.aggregates.office import not_void
from ledger.events import streams
from ledger.events.compliance import CtrFiled
from ledger.identities.case_store import Casebook
from ledger.identities.cases import Case, Entry, SealedEntry
from ledger.messages import Text, worded
from projections import Report
from projections.books.as_of import AsOf
from projections.compliance.thresholds import Thresholds
from projections.reports.compliance import alerts
from projections.reports.compliance.queue import CONFIDENTIAL, queued
from projections.reports.marks import Names, Shown, Trait
from projections.reports.query import PatronOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Count,
    Day,
    Detail,
    GamingDay,
    PatronsFile,
    Position,
    RecordSentence,
    Sender,
    Sentence,
    Status,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet, publish

_Case = Annotated[Count, Names("case"), Shown.CASE]
_FIRST = {"overdue": 0, "to report": 1, "open": 2}


class QueueRow(Cells, frozen=True):
    id: str
    day: GamingDay | None
    code: Choice
    patrons: list[PatronsFile]
    status: Annotated[Status, Trait.STEPS_OF_ALERT]
    due: Day | None
    case: _Case | None
    officer: Sender | None
    message: Sentence
    positions: Detail[list[Position]]


class CaseRow(Cells, frozen=True):
    case: _Case
    status: Status
    patrons: list[PatronsFile]
    alerts: list[Choice]
    opened: Day
    officer: Sender
    due: Day | None
    bsa_id: str | None
    late: Annotated[bool | None, Shown.WARNING]


class EntryRow(Cells, frozen=True):
    at: Time
    case: _Case
    patrons: list[PatronsFile]
    who: Sender
    signers: str
    what: RecordSentence
    position: Position
    sha256: Detail[str]


def queue(as_of: AsOf, book: Casebook, query: PatronOptions) -> Report:
    """The alerts that nobody has decided, and the decided ones that have new evidence."""
    sheet, rows, decided = alerts.alerts(as_of, alerts.AlertOptions(**asdict(query))), [], 0
    for alert, case, status in queued(as_of, book, cast(Iterable[alerts.AlertRow], sheet.rows)):
        if status:
            number, officer = (case.number, officer_of(case)) if case else (None, None)
            about = (
                alert.id,
                alert.day,
                alert.code,
                alert.patrons,
                status,
                alert.due,
                number,
                officer,
            )
            rows.append(QueueRow(*about, alert.message, alert.positions))
        else:
            decided += 1
    notes: list[Text] = []
    if decided:
        notes.append(f"{decided} decided alert(s) are left out.")
    notes += [
        f"Case {case.number} is to be reported by {case.awaited.due}."
        for case in book.cases.values()
        if case.awaited
    ]
    notes += [note for note in sheet.notes if note != alerts.DECIDED_TOO]
    waiting = ReportSheet(
        columns_of(QueueRow), rows, notes=notes, is_of_books=not decided, title="Alerts to decide"
    )
    return _published("queue", waiting, as_of, book, query)


def case_list(as_of: AsOf, book: Casebook, patron: str | None = None) -> Report:
    """Those that need work come first."""
    today, person = as_of.ledger.calendar.today(), as_of.links.person
    is_us = Thresholds(as_of).is_under_fincen(today)
    rows = [
        case_row(case, today, is_us)
        for case in book.cases.values()
        if not patron or person(patron) in map(person, case.patrons)
    ]
    rows.sort(key=lambda row: (_FIRST.get(row.status, len(_FIRST)), -row.case))
    notes = list(_shared_ids(as_of, rows)) if rows else ["There is no case."]
    sheet = ReportSheet(columns_of(CaseRow), rows, notes=notes, is_of_books=False, title="Cases")
    return _published("cases", sheet, as_of, book, PatronOptions(patron=patron))


def _shared_ids(as_of: AsOf, rows: list[CaseRow]) -> Iterator[str]:
    """A filing that a program posts cannot be refused for a case's id, which must stay secret."""
    if cases := {row.bsa_id: row.case for row in rows if row.bsa_id}:
        for filed in not_void(CtrFiled, as_of.reader.under(streams.FILINGS)):
            if filed.bsa_id in cases:
                yield (
                    f"Case {cases[filed.bsa_id]} has the BSA id of the CTR of {filed.patron} for "
                    f"{filed.for_day}. Mend the one that is mistyped."
                )


def case_row(case: Case, today: str, is_under_fincen: bool) -> CaseRow:
    deadline, filing = case.deadline(is_under_fincen), case.filing
    return CaseRow(
        case=case.number,
        status="overdue" if deadline and today > deadline else case.state,
        patrons=case.patrons,
        alerts=sorted({alert.code for alert in case.evidence.values()}),
        opened=case.entries[0].seal.day or "",
        officer=officer_of(case),
        due=deadline or (case.decision.due if case.decision else None),
        bsa_id=filing.reference if filing else None,
        late=case.is_late,
    )


def review_log(
    as_of: AsOf, book: Casebook, query: PatronOptions, number: int | None = None
) -> Report:
    """Every entry of one case, or of all, that was made in a period."""
    rows = [
        EntryRow(
            at=sealed.seal.recorded_at,
            case=case.number,
            patrons=case.patrons,
            who=who(sealed),
            signers="proven" if sealed.seal.proof else "stated",
            what=" ".join(f"{told(sealed.entry)}. {sealed.entry.text}".split()),
            position=sealed.seal.position,
            sha256=sealed.seal.sha256,
        )
        for case in ([book.case(number)] if number else book.cases.values())
        for sealed in case.entries
        if query.period().holds(sealed.seal.day)
    ]
    rows.sort(key=lambda row: row.position)
    notes = ["Each entry was checked against its hash in the log, at the position given."]
    title = f"Case {number}" if number else "Reviews of alerts"
    sheet = ReportSheet(columns_of(EntryRow), rows, notes=notes, is_of_books=False, title=title)
    return _published("reviews", sheet, as_of, book, query)


def told(entry: Entry) -> str:
    """An entry's step in a sentence, without its text."""
    if alert := entry.evidence:
        if alert.code == "referral":
            return alert.message
        return f"Took up {alert.code} {alert.id}: {alert.message}"
    return {
        "note": "Added a note",
        "close": "Closed the case, with no new report",
        "report": f"Decided to report it by {entry.due}, as detected on {entry.detected}",
        "filed": f"Recorded the report as filed on {entry.sent}, with the id {entry.reference}",
        "unfile": "Took back the record of its filing",
        "reopen": "Reopened the case",
        "read": "Read the summary, with its subjects' details",
    }[entry.step]


def who(sealed: SealedEntry) -> str:
    return sealed.seal.sender.removeprefix("user:")


def officer_of(case: Case) -> str:
    """Whoever last took it up or reopened it."""
    takings = [sealed for sealed in case.entries if sealed.entry.step in ("take", "reopen")]
    return who((takings or case.entries)[-1])


def _published(
    name: str, sheet: ReportSheet, as_of: AsOf, book: Casebook, query: PatronOptions
) -> Report:
    report = publish(name, sheet, as_of, query, query.period())
    report.warn(" ".join(f"{worded(warning, as_of.wording)}." for warning in book.warnings))
    report.notes.append(CONFIDENTIAL)
    return report
