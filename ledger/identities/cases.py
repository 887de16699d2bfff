"""A case: an officer's review of alerts, as a list of entries, and what may be added to it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from ledger.errors import BadRecord
from ledger.events.compliance import DAYS_TO_REPORT, CaseSealed, Step
from ledger.identities.identity import PatronIdentity
from ledger.values.days import add_days

State = Literal["open", "closed", "to report", "reported"]

# The states in which each step may be taken, and the state that it leads to.
_STEPS: dict[Step, tuple[tuple[State, ...], State | None]] = {
    "take": (("open", "to report"), None),
    "note": (("open", "closed", "to report", "reported"), None),
    "close": (("open", "to report"), "closed"),
    "report": (("open", "to report"), "to report"),
    "filed": (("to report", "reported"), "reported"),
    "unfile": (("reported",), "to report"),
    "reopen": (("closed", "reported"), "open"),
    "read": (("to report", "reported"), None),
}
# The fault and the remedy, when a case's state does not allow a step.
_REFUSALS: dict[State, tuple[str, str]] = {
    "open": ("case {case} is still open", "first decide on a report"),
    "closed": ("case {case} is closed", "reopen it first"),
    "to report": ("case {case} is still waiting for its report", "record that, or close the case"),
    "reported": ("case {case} has been reported", "reopen it first"),
}


class Evidence(Struct, frozen=True):
    """An alert as it stood when it was taken up."""

    id: str
    code: str
    day: str
    patrons: list[str]
    positions: list[int]
    message: str


class Entry(Struct, frozen=True, omit_defaults=True):
    """The log holds the SHA-256 hash of an entry's JSON, which `salt` keeps from being guessed."""

    case: int
    step: Step
    text: str = ""
    """A note, a reason, or a report's narrative."""
    evidence: Evidence | None = None
    detected: str = ""
    due: str = ""
    reference: str = ""
    sent: str = ""
    subjects: dict[str, PatronIdentity] = {}
    """As they were reported. They outlast the erasure of an identity."""
    salt: str = ""


class SealedEntry(Struct, frozen=True):
    """`seal` says who made the entry, and when. `json` is the text whose hash it holds."""

    entry: Entry
    seal: CaseSealed
    json: str


class FiledReport(NamedTuple):
    decision: Entry | None
    """None only if its entry has been lost."""
    filing: Entry


class Case:
    def __init__(self, number: int) -> None:
        self.number = number
        self.state: State = "open"
        self.entries: list[SealedEntry] = []
        self.evidence: dict[str, Evidence] = {}
        self.reports: list[FiledReport] = []
        self._decision: Entry | None = None
        self.opened_on = ""
        """The day of detection: by default, when it was opened or reopened on new evidence."""

    def apply(self, sealed: SealedEntry) -> None:
        entry = sealed.entry
        if not self.entries or (entry.step == "reopen" and entry.detected):
            self.opened_on = entry.detected or sealed.seal.day or ""
            self._decision = None
        if entry.step == "report":
            self._decision = entry
        # An id that is recorded again replaces the last. One after a new decision adds a report.
        if entry.step in ("filed", "unfile") and self.state == "reported" and self.reports:
            self._decision = self.reports.pop().decision
        if entry.step == "filed":
            self.reports.append(FiledReport(self._decision, entry))
        if entry.evidence:
            self.evidence[entry.evidence.id] = entry.evidence
        self.state = _STEPS[entry.step][1] or self.state
        if self.state == "closed" and self.reports:
            self.state, self._decision = "reported", self.reports[-1].decision
        self.entries.append(sealed)

    def allows(self, step: Step) -> bool:
        return self.state in _STEPS[step][0]

    def require(self, step: Step) -> None:
        if not self.allows(step):
            raise BadRecord(
                "conflicting-values", *_REFUSALS[self.state], field="case", case=self.number
            )

    @property
    def patrons(self) -> list[str]:
        return sorted({patron for alert in self.evidence.values() for patron in alert.patrons})

    @property
    def decision(self) -> Entry | None:
        """The standing decision to report, with its narrative and deadline."""
        return None if self.state == "closed" else self._decision

    @property
    def awaited(self) -> Entry | None:
        """The decision, if its report has yet to be filed."""
        return self.decision if self.state == "to report" or not self.filing else None

    def deadline(self, is_under_fincen: bool) -> str | None:
        """The day by which it must be reported, or closed, if that is still to be done."""
        if self.awaited:
            return self.awaited.due
        if self.state == "open" and is_under_fincen and not self.filing:
            return add_days(self.opened_on, DAYS_TO_REPORT)
        return None

    @property
    def filing(self) -> Entry | None:
        return self.reports[-1].filing if self.reports else None

    @property
    def is_late(self) -> bool | None:
        """Whether any report was filed after its deadline. None while that is open."""
        if any(decision and filing.sent > decision.due for decision, filing in self.reports):
            return True
        return False if self.reports and not self.awaited else None

    @property
    def positions(self) -> set[int]:
        """The records that the case has seen."""
        return {at for alert in self.evidence.values() for at in alert.positions}

    def lacks(self, alert: Evidence) -> bool:
        return not self.positions.issuperset(alert.positions)


def cases_in(entries: Iterable[SealedEntry]) -> dict[int, Case]:
    cases: dict[int, Case] = {}
    for sealed in entries:
        cases.setdefault(sealed.entry.case, Case(sealed.entry.case)).apply(sealed)
    return cases
