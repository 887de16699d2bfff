"""Currency transaction reports (CTRs): a filing, an order to amend one, and a second person."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, compliance
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import NOT_ASKED, Ask, Field
from ledger.records.base import Day, Name, Patron, Reason, Record, Target, Whole, like
from ledger.values.days import read_day
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

FilingId = Annotated[str, like(r"[A-Za-z0-9]([-\w./ ]*[A-Za-z0-9])?", "31000012345678", 64)]
_BsaId = Annotated[
    FilingId,
    Ask(
        label="BSA ID", help="The 14 digits that FinCEN gave it, or another regulator's reference."
    ),
]
_IN_UNSENT_BATCH = (
    "this CTR is in batch {number}, which is not marked as sent; if it went in that, first use "
    "<command ctr sent>, and if you filed it in another way, that batch must not go, so void it"
)
_IN_SENT_BATCH = "this CTR has since gone in batch {number} too, so it may be filed twice"


def _optional(fields: list[Field], name: str) -> list[Field]:
    """A record must state this field, and a person need not."""
    return [replace(field, required=False) if field.name == name else field for field in fields]


def _due(rows: list[Values]) -> list[Values]:
    return [row for row in rows if row["status"] != "withdrawn"]


def _likely_positions(desk: "Desk", values: Values) -> list[int]:
    """Those from which a typed filing may have been drawn up, the likeliest first."""
    ledger, holding = desk.ledger, desk.books.batches_holding(values["day"], str(values["patron"]))
    positions = [batch.basis for batch, is_sent in holding if is_sent]
    if sent := values.get("sent"):
        positions.append(ledger.reader.recorded_by(ledger.calendar.end_of(sent), ledger.position))
    return [*filter(None, positions), ledger.position]


class FileCtr(Record, Declared, tag="file_ctr"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Record a filing",
        about="Record that the regulator has accepted the CTR of a patron's gaming day.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.CtrFiled,
        sentence="The CTR of {patron} for {for_day} was filed as {bsa_id}[, amending {amends}]"
        "[, a second time after {repeats}]",
        command=CommandLine(
            "ctr filed",
            ("day", "patron", "bsa_id"),
            "BSA_ID is the 14-digit number that FinCEN gave the report when it accepted it, or "
            "another regulator's reference. Under dual control a second officer must approve it.",
            wrong_usage=("bad-option",),
        ),
    )
    day: Day
    patron: Annotated[Patron, Ask(kind="id")]
    bsa_id: _BsaId
    position: Annotated[
        Whole,
        Ask(
            help="Of the ledger when the report was drawn up. If it is left out: that of its "
            "batch, or else the end of the day on which it was sent.",
            is_on_form=False,
        ),
    ]
    amends: Annotated[FilingId | None, Ask(help="The BSA ID of the filing that it replaces.")] = (
        None
    )
    part: (
        Annotated[
            str,
            like("[-a-z0-9]+", "in", 32),
            Ask(help="Only if the register has several reports for the patron's day."),
        ]
        | None
    ) = None
    sent: Annotated[
        Day | None, Ask(label="Sent", help="If it is left out: its batch's date, or else today.")
    ] = None
    repeats: Annotated[FilingId | None, NOT_ASKED] = None
    errors: Annotated[tuple[Reason, ...], Meta(max_length=200), NOT_ASKED] = ()
    to_correct: Annotated[bool, NOT_ASKED] = False

    @classmethod
    def fields(cls) -> list[Field]:
        return _optional(super().fields(), "position")

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        """It is refused unless a CTR was due at its `position`, which also gives its `part`."""
        # The register has moved on since, and the same act must still be a duplicate.
        if isinstance(earlier := desk.sent_before(values), compliance.CtrFiled):
            values.setdefault("position", earlier.basis)
            if earlier.part:
                values.setdefault("part", earlier.part)
            return
        part, amends = values.get("part"), values.get("amends")

        def register(position: int | None) -> list[Values]:
            whose = {"day": values["day"], "patron": values["patron"]}
            rows = desk.books.rows("filings", as_of=position, **whose)
            return [row for row in rows if part in (None, row["part"])]

        if "position" not in values:
            likely = _likely_positions(desk, values)
            values["position"] = next((at for at in likely if _due(register(at))), likely[-1])
        if values["position"] > desk.ledger.position:
            raise BadRecord(
                "bad-option",
                "there is no position {position}",
                "the ledger holds {size} events",
                field="position",
                position=values["position"],
                size=desk.ledger.position,
            )
        if not (due := _due(register(values["position"]))):
            raise Refusal(
                "unknown-reference",
                "no CTR was due for that day, patron and part",
                "check them against <report filings>, or import a <act file_ctr> record if one "
                "was filed all the same",
                field="patron",
            )
        now = register(None) if amends or due[1:] else []
        if amends and amends not in (row["bsa_id"] for row in (*due, *now)):
            raise Refusal(
                "unknown-reference",
                "<field amends> {amends:quoted} is no standing filing of that day, patron and part",
                "take it from their row of <report filings>",
                field="amends",
                amends=amends,
            )
        # Of several, it is the one that has no filing yet, or that has the one which this amends.
        filed = {row["part"]: row["bsa_id"] for row in now}
        meant = [row for row in due if filed.get(row["part"]) == amends] or due
        parts = list(dict.fromkeys(row["part"] for row in meant))
        if parts[1:]:
            fault = "that day has several reports ({parts})"
            raise BadRecord("ambiguous", fault, "give <option part>", field="part", parts=parts)
        if parts[0]:
            values["part"] = parts[0]

    def proposal(self, currency: Currency) -> Event:
        day, sent = read_day(self.day), self.sent and read_day(self.sent, "sent")
        if sent and sent < day:
            fault = "<field sent> {sent} is before the gaming day"
            raise BadRecord("bad-time", fault, "check both", field="sent", sent=sent)
        return compliance.CtrFiled(
            *(day, str(self.patron), self.bsa_id, self.position, self.amends),
            part=self.part or "",
            sent=sent or None,
            repeats=self.repeats,
            errors=self.errors,
            to_correct=self.to_correct,
        )

    def check(self, desk: "Desk") -> list[Message]:
        desk.require_no_cases_id([self.bsa_id])
        return []

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        assert isinstance(act, compliance.CtrFiled)
        return [
            Message(_IN_SENT_BATCH if is_sent else _IN_UNSENT_BATCH, number=batch.number)
            for batch, is_sent in desk.books.batches_holding(act.for_day, act.patron)
            if batch.number
            and batch.basis != act.basis
            and (not is_sent or act.basis < batch.basis)
        ]


class AmendCtr(Record, Declared, tag="amend_ctr"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Order an amendment",
        about="Have the next batch amend a filing.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.AmendmentOrdered,
        sentence="An amendment of filing {bsa_id} for {for_day} was ordered: {reason}",
        command=CommandLine("ctr amend", ("bsa_id",)),
    )
    day: Annotated[Day, Ask(help="That of the filing. It is found if it is left out.")]
    bsa_id: _BsaId
    reason: Reason

    @classmethod
    def fields(cls) -> list[Field]:
        return _optional(super().fields(), "day")

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        if "day" in values:
            return
        if isinstance(earlier := desk.sent_before(values), compliance.AmendmentOrdered):
            values["day"] = earlier.for_day
            return
        for filed in reversed(desk.filings()):
            if filed.bsa_id == values["bsa_id"]:
                values["day"] = filed.for_day
                return
        raise Refusal(
            "unknown-reference",
            "no standing filing has BSA id {id:quoted}",
            "take it from <report filings>",
            field="bsa_id",
            id=values["bsa_id"],
        )

    def proposal(self, currency: Currency) -> Event:
        return compliance.AmendmentOrdered(read_day(self.day), self.bsa_id, self.reason)


class NameParty(Record, Declared, tag="name_party"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Name a second person",
        about="Record that one person handled cash for another. It counts for both, and a CTR "
        "names both.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.PartyNamed,
        sentence="{patron} was named as the {role} in the cash of record {of}",
        command=CommandLine("ctr party", ("of", "patron")),
    )
    of: Target
    patron: Annotated[
        Name,
        Ask(kind="id", label="Second person", help="Their id. Give a new one if they have none."),
    ]
    role: Annotated[
        compliance.PartyRole,
        Ask(
            label="Their part",
            help="An agent handled it for the record's patron. That patron did so for a principal.",
            choices={
                "agent": "Agent: handled it for the record's patron",
                "principal": "Principal: the record's patron handled it for them",
            },
        ),
    ]

    def proposal(self, currency: Currency) -> Event:
        return compliance.PartyNamed(self.ref(self.of), str(self.patron), self.role)

    def check(self, desk: "Desk") -> list[Message]:
        of = self.ref(self.of)
        target = desk.target(of)
        patron = desk.books.patron_of_cash(target.position) if target else None
        if patron is None:
            fault = "record {record} is void, or names no patron"
            remedy = "<act correct> its patron first"
            raise BadRecord("not-amendable", fault, remedy, field="of", record=of)
        if str(self.patron) in desk.links().aliases(patron):
            fault, remedy = "that is the record's own patron", "give the other person"
            raise BadRecord("conflicting-values", fault, remedy, field="patron")
        return []
