"""Voids and corrections of an earlier record, and answers to one that is held."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, get_args

from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values
from ledger.acts.trays import NOTES
from ledger.errors import BadRecord
from ledger.events import Event, amendments, holds
from ledger.events.cash import SLIP_ROLES, BoxCounted, CageTender
from ledger.events.compliance import BatchWritten
from ledger.events.programs import RollingMoved, RollingTender
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask, Field
from ledger.records.base import (
    ChipCounts,
    Day,
    Money,
    Name,
    Reason,
    Record,
    Signers,
    Target,
    Time,
    signed_by,
    signers,
    signers_if_any,
    text,
)
from ledger.records.chip_sets import ChipSet, Sets, set_counts, set_name
from ledger.values.days import read_day
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

BY_TWO = "It needs two people: --user proposes, or --signed states both."


class Void(Record, Declared, tag="void"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Void a record",
        about="Take a record out of the figures. It stays in the trail.",
        group="Audit",
        permission=Permission.AUDIT,
        or_permission=Permission.MEND_COMPLIANCE,
        signing=Signing.ALWAYS_TWO,
        event=amendments.RecordVoided,
        sentence="Record {of} was voided: {reason}",
        command=CommandLine("void", ("of",), BY_TWO),
    )
    of: Target
    reason: Reason
    signed: Signers

    def proposal(self, currency: Currency) -> Event:
        return amendments.RecordVoided(self.ref(self.of), self.reason, signers(self.signed))

    def check(self, desk: "Desk") -> list[Message]:
        for position, act in desk.proposals_about(self.ref(self.of)):
            if type(act) is self.act.event and act.record != str(self.id):
                raise BadRecord(
                    "already-exists",
                    "that is proposed already, as proposal {proposal}",
                    "<act approve> or <act reject> that one",
                    field="of",
                    proposal=position,
                )
        return []

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        assert isinstance(act, amendments.Amendment)
        target = desk.target(act.of)
        if isinstance(target, BatchWritten) and target.number:
            return desk.batchwork.before_void(target.number)
        return []


class Correct(Void, tag="correct"):
    posted_with = Permission.POST_AUDIT
    act = replace(
        Void.act,
        title="Correct a record",
        about="Restate a record's amount, patron, table, time or signers.",
        event=amendments.RecordCorrected,
        sentence="Record {of} was corrected[ to {amount}][, patron {patron}][, table {to_table}]"
        "[, signers {signers}][, tender {tender}][, time {to_time:time}][, day {to_day}]"
        "[, closer's time {closer_time:time}][, {chip_set} chips][, {sets}]: {reason}",
        command=CommandLine("correct", ("of",), BY_TWO),
    )
    amount: Annotated[Money | None, Ask(help="The right amount.", rank=1)] = None
    chips: ChipCounts | None = None
    patron: Annotated[Name | None, Ask(kind="id", help="The right patron's id.")] = None
    unknown: Annotated[
        bool,
        Ask(
            label="Nobody knows who it was",
            help="For cash with no patron. Its CTR is then filed with every detail unknown.",
        ),
    ] = False
    to_table: Annotated[
        Name | None, Ask(label="Right table", help="Where it really was.", rank=3)
    ] = None
    signers: Annotated[
        Signers | None,
        signed_by(*SLIP_ROLES, "verifier"),
        Ask(label="Right signers", help="Who really signed the paper, in each role."),
    ] = None
    tender: Annotated[RollingTender | None, Ask(help="What it was really paid in.")] = None
    to_time: Annotated[
        Time | None, Ask(label="Right time", help="When it really happened.", rank=3)
    ] = None
    to_day: Annotated[
        Day | None,
        Ask(
            label="Right gaming day",
            help="Of an opener or a count; or an opening balance's issue.",
            rank=3,
        ),
    ] = None
    closer_time: Annotated[
        Time | None,
        Ask(label="Right time of the closer", help="Only with the opener's right time.", rank=3),
    ] = None
    chip_set: Annotated[
        ChipSet, Ask(label="Right chip set", help="Of a slip or a bet. It may be cash.")
    ] = None
    sets: Annotated[Sets, Ask(label="Right amounts of other chip sets")] = None

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        target: Event | None = known.get("of")
        fields = super().asked(desk, known)
        if not (target and (correctable := desk.correctable(target))):
            return fields
        if desk.is_unnamed_cash(target):
            correctable.append("unknown")
        fields = [field for field in fields if field.name in ("of", "reason", *correctable)]
        if not isinstance(target, RollingMoved):
            tenders = dict.fromkeys(get_args(CageTender), "")
            fields = [replace(f, choices=tenders) if f.name == "tender" else f for f in fields]
        if isinstance(target, BoxCounted):
            notes = dict.fromkeys(map(str, NOTES), "")
            return [
                replace(f, label="Notes", choices=notes) if f.name == "chips" else f for f in fields
            ]
        return fields

    def proposal(self, currency: Currency) -> Event:
        amount = chips = None
        if self.unknown and self.patron is not None:
            fault = "<field patron> is given, so it is not <field unknown>"
            raise BadRecord("conflicting-values", fault, "give one of the two", field="unknown")
        if self.amount is not None or self.chips is not None:
            amount, chips = currency.chips(self.amount, self.chips, zero=True)
        return amendments.RecordCorrected(
            self.ref(self.of),
            self.reason,
            signers(self.signed),
            amount=amount,
            chips=chips,
            patron=amendments.unknown_patron(self.ref(self.of))
            if self.unknown
            else text(self.patron),
            to_table=text(self.to_table),
            signers=signers_if_any(self.signers),
            tender=self.tender,
            to_time=self.to_time,
            to_day=None if self.to_day is None else read_day(self.to_day, "to_day"),
            closer_time=self.closer_time,
            chip_set=set_name(self.chip_set),
            sets=set_counts(self.sets, currency),
        )

    def check(self, desk: "Desk") -> list[Message]:
        """Two corrections of one record may both wait, since they can differ."""
        of = self.ref(self.of)
        if self.unknown and not desk.is_unnamed_cash(desk.target(of)):
            fault = "record {record} is no cash that came without a patron"
            remedy = "give the right <field patron>"
            raise BadRecord("not-amendable", fault, remedy, field="unknown", record=of)
        return []


class Release(Void, tag="release"):
    posted_with = Permission.POST_AUDIT
    act = replace(
        Void.act,
        title="Release a held record",
        about="Let a held record in. It did happen, and now counts in full.",
        group="Held records",
        event=holds.HoldReleased,
        sentence="Held record {of} was released: {reason}",
        command=CommandLine("release", ("of",), BY_TWO),
    )

    def proposal(self, currency: Currency) -> Event:
        return holds.HoldReleased(self.ref(self.of), self.reason, signers(self.signed))


class Dismiss(Void, tag="dismiss"):
    posted_with = Permission.POST_AUDIT
    act = replace(
        Void.act,
        title="Dismiss a held record",
        about="Set a held record aside. It did not happen, and nor did its cash.",
        group="Held records",
        event=holds.HoldDismissed,
        sentence="Held record {of} was dismissed: {reason}",
        command=CommandLine("dismiss", ("of",), BY_TWO),
    )

    def proposal(self, currency: Currency) -> Event:
        return holds.HoldDismissed(self.ref(self.of), self.reason, signers(self.signed))
