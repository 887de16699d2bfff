"""Saving the file of a batch of CTRs, and saying that it was sent."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ledger.acts.declaration import Act, CommandLine, Page, Procedure, Signing, Values
from ledger.acts.outcome import Outcome
from ledger.events import compliance
from ledger.policy import Permission
from ledger.records.asking import Ask

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_Number = Annotated[int, Meta(ge=1, lt=10**15), Ask(kind="whole", help="The batch's number.")]
_Date = Annotated[str | None, Ask(kind="date")]


class SaveBatch(Procedure, tag="save_batch"):
    act = Act(
        title="Save a batch",
        about="Get the file of a batch again. It holds identities, so the ledger records who did.",
        permission=Permission.COMPLY,
        signing=Signing.NONE,
        event=compliance.BatchSaved,
        sentence="The file of batch {number} was saved, with the filing date {sent}",
        command=CommandLine("ctr save", ("batch",), wrong_usage=("bad-option",)),
        page=Page("/batch/save", "Save batch {subject}", "batch"),
    )
    batch: _Number
    send_on: Annotated[
        _Date,
        Ask(
            label="Day of sending",
            help="A new filing date, for a batch that has not left. FinCEN wants the true day.",
        ),
    ] = None

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        return {"send_on": desk.batchwork.find(int(known["batch"])).filing_date}

    def perform(self, desk: "Desk") -> Outcome:
        return desk.batchwork.save(self.batch, self.send_on)


class MarkSent(Procedure, tag="mark_sent"):
    act = Act(
        title="Mark as sent",
        about="Record that a batch has gone to FinCEN. Its CTRs then await the answer.",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.BatchSent,
        sentence="Batch {number} was sent to FinCEN on {sent}",
        command=CommandLine("ctr sent", ("batch",)),
        page=Page("/batch/sent", "Mark batch {subject} as sent", "batch"),
    )
    batch: _Number
    sent: Annotated[
        _Date, Ask(label="Sent", help="The filing date of its file, if it is left out.")
    ] = None

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        return {"sent": desk.batchwork.day_sent(desk.batchwork.find(int(known["batch"])))}

    def perform(self, desk: "Desk") -> Outcome:
        return desk.batchwork.mark_sent(self.batch, self.sent)
