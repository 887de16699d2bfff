"""An officer's steps in a case. The log gets only the hash of each, so all have one event."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar

from msgspec import Meta

from ledger.acts.declaration import Act, CommandLine, Page, Procedure, Signing, Values
from ledger.acts.outcome import Outcome
from ledger.events.compliance import DAYS_TO_REPORT, CaseSealed, Step
from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission
from ledger.records.asking import Ask, Field
from ledger.records.base import Day

if TYPE_CHECKING:
    from ledger.acting.desk import Desk
    from ledger.identities.cases import Case

_Number = Annotated[int, Meta(ge=1, lt=10**15), Ask(kind="whole", help="The case's number.")]
_Reason = Annotated[str, Ask(kind="long", label="Reason", is_prompted=True)]


def _step(title: str, about: str, command: CommandLine, page: Page) -> Act:
    return Act(
        title=title,
        about=about,
        permission=Permission.COMPLY,
        signing=Signing.ONE_PROVEN,
        event=CaseSealed,
        sentence="An entry in a case was sealed",
        command=command,
        page=page,
    )


def _in_case(title: str, about: str, step: Step, command: str, *arguments: str) -> Act:
    page = Page(f"/case/{step}", "Case {subject}: " + title.lower(), "case")
    return _step(title, about, CommandLine(f"case {command}", ("case", *arguments)), page)


def _outcome(desk: "Desk", case: "Case", *more: Message) -> Outcome:
    template = "case {case} ({patrons}) is {state}"
    if due := case.deadline(desk.casework.is_under_fincen()):
        template += ", by {due}" if case.state == "to report" else "; any report is due by {due}"
    said = Message(template, case=case.number, patrons=case.patrons, state=case.state, due=due)
    return Outcome(details={"case": case.number, "status": case.state}, said=[said, *more])


class TakeAlert(Procedure, tag="take_alert"):
    act = _step(
        "Take an alert up",
        "Take an alert up. The case keeps its evidence as it is now, with your name and the time.",
        CommandLine(
            "case take", ("alert",), "Take it again to add new evidence, or to take it over."
        ),
        Page("/case/take", subject="alert", parameter="alert"),
    )
    alert: Annotated[str, Ask(help="The alert's id.")]
    into: Annotated[
        _Number | None,
        Ask(label="Add it to", help="Leave this out to give the alert a case of its own."),
    ] = None

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        alert, into = cls.fields()
        choices = {
            str(case.number): f"Case {case.number}: {', '.join(case.patrons)}"
            for case in desk.casework.book().cases.values()
            if case.allows("take")
        }
        return [alert, replace(into, kind="choice", choices=choices)] if choices else [alert]

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> Text:
        alert = desk.casework.alert(known["alert"])
        template = "<field {code}> of {patrons}" + (", on {day}" if alert.day else "") + ": {what}"
        return Message(
            template, code=alert.code, patrons=alert.patrons, day=alert.day, what=alert.message
        )

    def perform(self, desk: "Desk") -> Outcome:
        return _outcome(desk, desk.casework.take(self.alert, self.into))


class OpenCase(Procedure, tag="open_case"):
    act = _step(
        "Open a case",
        "Open a case for what no alert has raised, such as a dealer's word.",
        CommandLine("case open", ("patron",), wrong_usage=("bad-option", "bad-time")),
        Page("/case/open"),
    )
    patron: Annotated[str, Ask(kind="id", help="Their id in the records.")]
    text: Annotated[_Reason, Ask(rank=1)]
    since: Annotated[
        Day | None,
        Ask(label="From", option="from", help="The patron's cash in these days is the evidence."),
    ] = None
    until: Annotated[Day | None, Ask(label="To", option="to", help="The last gaming day.")] = None
    detected: Annotated[
        Day | None,
        Ask(label="Detected", help="Any deadline runs from this day. Today, if it is left out."),
    ] = None

    def perform(self, desk: "Desk") -> Outcome:
        case = desk.casework.open(
            self.patron, self.since, self.until, self.text, self.detected or ""
        )
        [evidence] = case.evidence.values()
        return _outcome(desk, case, Message("{about}", about=evidence.message))


class CaseStep(Procedure):
    """A step in a case that is open already."""

    step: ClassVar[Step]
    case: _Number


class _Written(CaseStep):
    text: _Reason

    def perform(self, desk: "Desk") -> Outcome:
        return _outcome(desk, desk.casework.write(self.case, self.step, self.text))


class NoteCase(_Written, tag="note_case"):
    step: ClassVar[Step] = "note"
    act = _in_case(
        "Add a note", "Add a note to a case. It cannot be changed afterwards.", step, "note"
    )
    text: Annotated[_Reason, Ask(label="Note")]


class CloseCase(_Written, tag="close_case"):
    step: ClassVar[Step] = "close"
    act = _in_case(
        "Close with no report",
        "Close a case with no report. Its alerts leave the queue, and return on new evidence.",
        step,
        "close",
    )


class ReportCase(CaseStep, tag="report_case"):
    step: ClassVar[Step] = "report"
    act = _in_case(
        "Decide on a report",
        "Decide on a suspicious activity report. Until it is filed, you can change what you give.",
        step,
        "report",
    )
    text: Annotated[
        _Reason,
        Ask(label="Narrative", help="Who, what, when, where, how, and why it is suspicious."),
    ] = ""
    detected: Annotated[
        Day | None,
        Ask(label="Detected", help="The day on which the case was opened, if it is left out."),
    ] = None
    due: Annotated[
        Day | None,
        Ask(
            label="Deadline",
            help="If it is left out, one that stands is kept. In the US it otherwise falls "
            f"{DAYS_TO_REPORT} days after the detection.",
        ),
    ] = None

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        """Whoever changes only a date of a standing decision need not give its narrative again."""
        if cls.initial(desk, known) and (known.get("detected") or known.get("due")):
            return cls.fields()
        return [replace(one, required=one.required or one.name == "text") for one in cls.fields()]

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        decision = desk.casework.book().case(int(known["case"])).awaited
        return {"text": decision.text, "detected": decision.detected} if decision else {}

    def perform(self, desk: "Desk") -> Outcome:
        case = desk.casework.report(self.case, self.text, self.detected or "", self.due or "")
        onward = ByInterface(
            "`pitledger case summary {case} --output FILE.html` writes what you need to file it",
            "“Save the summary” gives what you need to file it",
        )
        return _outcome(desk, case, Message(onward, case=case.number))


class ReadCase(CaseStep, tag="read_case"):
    step: ClassVar[Step] = "read"
    act = _in_case(
        "Save the summary",
        "Get what a filing needs, with the subjects' details in full. The case records that.",
        step,
        "summary",
    )

    def perform(self, desk: "Desk") -> Outcome:
        case, subjects = desk.casework.read(self.case)
        outcome = _outcome(desk, case)
        narrative = case.decision.text if case.decision else None
        details = {**outcome.details, "narrative": narrative, "subjects": subjects}
        return replace(outcome, details=details)


class FileCase(CaseStep, tag="file_case"):
    step: ClassVar[Step] = "filed"
    act = _in_case(
        "Record its filing",
        "Record a report's BSA id, or another regulator's reference. A later one replaces it.",
        step,
        "filed",
        "bsa_id",
    )
    bsa_id: Annotated[str, Ask(label="BSA ID", help="Or another regulator's reference.")]
    sent: Annotated[Day | None, Ask(label="Sent", help="Today, if it is left out.")] = None

    def perform(self, desk: "Desk") -> Outcome:
        return _outcome(desk, desk.casework.filed(self.case, self.bsa_id, self.sent or ""))


class UnfileCase(_Written, tag="unfile_case"):
    step: ClassVar[Step] = "unfile"
    act = _in_case(
        "Take its filing back", "Take back a filing that was recorded by mistake.", step, "unfile"
    )


class ReopenCase(_Written, tag="reopen_case"):
    step: ClassVar[Step] = "reopen"
    act = _in_case(
        "Reopen",
        "Open a closed or reported case again. Its alerts return to the queue, and all else stays.",
        step,
        "reopen",
    )
