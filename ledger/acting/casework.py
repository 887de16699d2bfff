"""An officer's work on cases. Only the hash of each step reaches the log."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ledger.decisions.guards import require_bsa_id
from ledger.errors import BadRecord
from ledger.events.compliance import DAYS_TO_REPORT, Step
from ledger.identities import PatronIdentity
from ledger.identities.case_store import Casebook, CaseStore
from ledger.identities.cases import Case, Entry, Evidence
from ledger.values.days import add_days

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_LONGEST = 20_000


class Casework:
    """The days that its methods take have been read already."""

    def __init__(self, desk: "Desk") -> None:
        self._desk, self._store, self._evidence = desk, CaseStore(desk.vault), desk.books.evidence()

    def book(self) -> Casebook:
        return self._store.read()

    def is_under_fincen(self) -> bool:
        return self._evidence.is_under_fincen()

    def alert(self, id: str) -> Evidence:
        return self._evidence.of_alert(id.strip().lower())

    def take(self, alert: str, into: int | None = None) -> Case:
        """Take an alert up as it stands: into a case, or into its own, which is reopened or new."""
        evidence = self.alert(alert)
        person, today = self._desk.links().person, self._desk.today

        def decide(book: Casebook) -> list[Entry]:
            case = book.case(into) if into else book.case_of(evidence, person)
            has_returned = case and not into and case.lacks(evidence)
            if not case or (case.state == "reported" and has_returned):
                return [Entry(book.next_number, "take", evidence=evidence)]
            taken = Entry(case.number, "take", evidence=evidence)
            if case.state == "closed" and has_returned:
                return [Entry(case.number, "reopen", "New evidence", detected=today), taken]
            case.require("take")
            return [taken]

        return self._store.add(self._desk.actor, decide)

    def open(
        self, patron: str, since: str | None, until: str | None, text: str, detected: str = ""
    ) -> Case:
        """Open a case that no alert raised, on a patron's cash in a period."""
        if not patron.strip():
            fault = "give the <field patron>, by their id in the records"
            raise BadRecord("missing-field", fault, field="patron")
        if since and until and since > until:
            fault = "<field from> {since} is after <field to> {until}"
            raise BadRecord(
                "bad-option", fault, "swap them", field="since", since=since, until=until
            )
        self._require_past(detected)
        self._desk.books.require_patrons({"patron": patron})
        text, evidence = _required(text, "a reason"), self._evidence.of_cash(patron, since, until)
        return self._store.add(
            self._desk.actor,
            lambda book: [Entry(book.next_number, "take", text, evidence, detected)],
        )

    def _require_past(self, detected: str) -> None:
        if detected > self._desk.today:
            fault = "<field detected> is in the future"
            raise BadRecord("bad-time", fault, "give the day of detection", field="detected")

    def write(self, number: int, step: Step, text: str) -> Case:
        """Add a note; or, with a reason, close or reopen a case, or take back its filing."""
        text = _required(text, "a note" if step == "note" else "a reason")
        return self._step(number, step, lambda _: Entry(number, step, text))

    def report(self, number: int, text: str = "", detected: str = "", due: str = "") -> Case:
        """Decide on a suspicious activity report. Given again, it changes only what is given."""
        self._require_past(detected)
        today, is_us = self._desk.today, self.is_under_fincen()

        def entry(case: Case) -> Entry:
            first = Entry(number, "report", detected=today if case.filing else case.opened_on)
            was = case.awaited or first
            since = detected or was.detected
            usual = add_days(since, DAYS_TO_REPORT) if is_us else ""
            kept = was.due if since == was.detected else ""
            if not (deadline := due or kept or usual):
                fault = "<field due> is needed outside the US"
                raise BadRecord(
                    "missing-field", fault, "give your regulator's deadline", field="due"
                )
            if deadline < since:
                fault = "<field due> is before the detection, on {since}"
                raise BadRecord("bad-time", fault, "check it", field="due", since=since)
            narrative = _required(text or was.text, "a narrative")
            return Entry(number, "report", narrative, None, since, deadline)

        return self._step(number, "report", entry)

    def filed(self, number: int, reference: str, sent: str = "") -> Case:
        """Record the report's BSA id, or another regulator's reference. A later one replaces it."""
        today, reference = self._desk.today, _required(reference, "the BSA id", "bsa_id")
        if self.is_under_fincen():
            require_bsa_id(reference)
        if sent > add_days(today, 1):
            fault = "<field sent> is in the future"
            raise BadRecord("bad-time", fault, "give the day of filing", field="sent")
        subjects, sent = self._subjects(self.book().case(number)), sent or today

        def entry(case: Case) -> Entry:
            self.book().require_free([reference], but_for=number)
            for filed in (filed for filed in self._desk.filings() if filed.bsa_id == reference):
                fault = "BSA id {bsa_id} is that of a CTR for {day}"
                remedy = "each report has its own, so check it"
                raise BadRecord(
                    "already-exists",
                    fault,
                    remedy,
                    field="bsa_id",
                    bsa_id=reference,
                    day=filed.for_day,
                )
            if case.decision and sent < case.decision.detected:
                fault = "<field sent> is before the detection, on {detected}"
                detected = case.decision.detected
                raise BadRecord("bad-time", fault, "check both", field="sent", detected=detected)
            return Entry(number, "filed", reference=reference, sent=sent, subjects=subjects)

        return self._step(number, "filed", entry)

    def read(self, number: int) -> tuple[Case, dict[str, PatronIdentity]]:
        """The case records that its subjects' details were read. The log would name them."""
        subjects = self._subjects(self.book().case(number))
        return self._step(number, "read", lambda _: Entry(number, "read")), subjects

    def _subjects(self, case: Case) -> dict[str, PatronIdentity]:
        """As they were reported, or else as they are on file."""
        if case.filing and not case.awaited:
            return case.filing.subjects
        statuses = self._desk.vault.statuses(case.patrons)
        for id in (id for id in statuses if statuses[id].state in ("conflicting", "unconfirmed")):
            fault = "a link has left the identity of {patron} in doubt"
            raise BadRecord("ambiguous", fault, "first use <command patron choose>", patron=id)
        under = {id: status.under for id, status in statuses.items()}
        on_file = self._desk.vault.unlogged(list(under.values()))
        return {id: on_file.get(under[id], PatronIdentity()) for id in case.patrons}

    def _step(self, number: int, step: Step, entry: Callable[[Case], Entry]) -> Case:
        def decide(book: Casebook) -> list[Entry]:
            book.case(number).require(step)
            return [entry(book.case(number))]

        return self._store.add(self._desk.actor, decide)


def _required(text: str, what: str, field: str = "text") -> str:
    if not 0 < len(text := text.strip()) <= _LONGEST:
        fault = "give {what}, of at most {most:,} characters"
        raise BadRecord("missing-field", fault, field=field, what=what, most=_LONGEST)
    return text
