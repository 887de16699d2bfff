"""Takes an import back, and undoes a void that was wrong."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ledger.acts.amendments import BY_TWO
from ledger.acts.declaration import Act, CommandLine, Declared, Signing
from ledger.errors import BadRecord
from ledger.events import Event
from ledger.events.taking_back import ImportRestored, ImportVoided, VoidUndone
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask
from ledger.records.base import Reason, Record, Signers, Target, Whole, signers
from ledger.records.commands import MAX_ID
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_MOST_CAUTIONS = 10
ImportId = Annotated[
    Whole, Ask(label="Import", help="Its id in the list of imports.", rank=-4, option="import")
]


class VoidImport(Record, Declared, tag="void_import"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Take an import back",
        about="Take all that a file brought out of the books, so that its mended form can go in. "
        "It stays in the trail.",
        group="Audit",
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=ImportVoided,
        sentence="Import {import_id}[, of {file},] was taken back[ with its {records} record(s)]"
        "[, together with the later {later}]: {reason}",
        command=CommandLine(
            "void-import",
            ("import_id",),
            f"`report imports` gives its id, IMPORT. {BY_TWO}",
            shows_effect=True,
        ),
    )
    import_id: ImportId
    reason: Reason
    signed: Signers
    also: Annotated[
        list[Annotated[str, Meta(max_length=MAX_ID)]],
        Meta(max_length=1000),
        Ask(
            kind="lines",
            label="Later records to take back too",
            help="The id of each that stands in the way, and cannot be voided.",
            rank=5,
        ),
    ] = []  # noqa: RUF012

    def proposal(self, currency: Currency) -> Event:
        also = tuple(dict.fromkeys(self.also))
        return ImportVoided(
            import_id=self.import_id, also=also, reason=self.reason, signed=signers(self.signed)
        )

    def check(self, desk: "Desk") -> list[Message]:
        _require_no_proposal(desk, self)
        return []


class RestoreImport(Record, Declared, tag="restore_import"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Restore an import",
        about="Undo the taking back of an import. Its records are recorded again, as a new import.",
        group="Audit",
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=ImportRestored,
        sentence="Import {import_id}[, of {file},] was restored: {reason}",
        command=CommandLine("restore-import", ("import_id",), BY_TWO, shows_effect=True),
    )
    import_id: ImportId
    reason: Reason
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        return ImportRestored(self.import_id, self.reason, signers(self.signed))

    def check(self, desk: "Desk") -> list[Message]:
        _require_no_proposal(desk, self)
        return []

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        """A mended file can give other ids, as when its dates were read the other way round."""
        assert isinstance(act, ImportRestored)
        later = desk.imports_since(act.import_id)[:_MOST_CAUTIONS]
        return desk.books.entered_again(act.import_id) + [
            Message(
                "import {number}, of {file}, has come since; if that is its mended form, the "
                "papers may count twice",
                number=part.number,
                file=part.file,
            )
            for part in later
        ]


class UndoVoid(Record, Declared, tag="undo_void"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Undo a void",
        about="Let an amount or a transfer that was voided by mistake count again.",
        group="Audit",
        permission=Permission.AUDIT,
        signing=Signing.ALWAYS_TWO,
        event=VoidUndone,
        sentence="The void of record {of} was undone: {reason}",
        command=CommandLine("undo-void", ("of",), BY_TWO),
    )
    of: Target
    reason: Reason
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        return VoidUndone(of=self.ref(self.of), reason=self.reason, signed=signers(self.signed))


def _require_no_proposal(desk: "Desk", act: VoidImport | RestoreImport) -> None:
    for position, proposed in desk.proposals():
        if not isinstance(proposed, ImportVoided | ImportRestored):
            continue
        if proposed.import_id == act.import_id and proposed.record != str(act.id):
            raise BadRecord(
                "already-exists",
                "that is proposed already, as proposal {proposal}",
                "<act approve> or <act reject> that one",
                field="import_id",
                proposal=position,
            )
