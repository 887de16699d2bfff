"""Saying that two patron ids are one person, or that ids which look alike are not."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values
from ledger.errors import BadRecord
from ledger.events import Event, compliance
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Ask, Field
from ledger.records.base import Name, Reason, Record, text
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_Id = Annotated[
    Name, Ask(kind="id", help="If it has spaces or hidden characters, copy it with its quotes.")
]


class LinkPatron(Record, Declared, tag="link_patron"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Link two patrons",
        about="Report two ids as one person.",
        group="Compliance",
        permission=Permission.MEND_COMPLIANCE,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=compliance.PatronLinked,
        sentence="{patron} is the same person as {same_as}[, with the identity of {keep}]",
        command=CommandLine("link", ("patron", "same_as"), "Both are then reported as SAME_AS."),
    )
    patron: _Id
    same_as: Annotated[
        Name, Ask(kind="id", label="Same person as", help="The id under which both are reported.")
    ]
    keep: Annotated[
        Name | None,
        Ask(
            kind="id",
            label="Identity to keep",
            help="Where their details differ: the id whose details are right.",
        ),
    ] = None

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        *ids, keep = cls.fields()
        if comparison := desk.linking.comparison(known.get("patron"), known.get("same_as")):
            choices = {id: f"That of {id}" for id in comparison.ids}
            return [*ids, replace(keep, kind="choice", choices=choices, required=True)]
        return ids

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        """The id to keep may have its identity from an earlier link."""
        if "keep" in values and not desk.sent_before(values):
            values["keep"] = desk.linking.row_of(str(values["keep"]))

    def proposal(self, currency: Currency) -> Event:
        return compliance.PatronLinked(str(self.patron), str(self.same_as), text(self.keep))

    def check(self, desk: "Desk") -> list[Message]:
        desk.books.require_patrons({"patron": str(self.patron), "same_as": str(self.same_as)})
        desk.linking.require_choice(str(self.patron), str(self.same_as), text(self.keep))
        return []


class DistinguishPatrons(Record, Declared, tag="distinguish_patrons"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Say that two ids differ",
        about="Record that two ids which look alike are different people. That ends their alert.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=compliance.PatronsDistinguished,
        sentence="The ids {patrons} are different people: {reason}",
        command=CommandLine("patron differs", ("patron", "other")),
    )
    patron: _Id
    other: Annotated[_Id, Ask(label="Another person than")]
    reason: Reason

    def proposal(self, currency: Currency) -> Event:
        patrons = sorted({str(self.patron), str(self.other)})
        if len(patrons) < 2:
            fault, remedy = "the two ids are the same", "give each just as it was recorded"
            raise BadRecord("conflicting-values", fault, remedy, field="other")
        return compliance.PatronsDistinguished(tuple(patrons), self.reason)

    def check(self, desk: "Desk") -> list[Message]:
        patron, other = str(self.patron), str(self.other)
        desk.books.require_patrons({"patron": patron, "other": other})
        if other in desk.links().aliases(patron):
            fault, remedy = "these ids are linked", "<act void> the link first, if it is wrong"
            raise BadRecord("conflicting-values", fault, remedy, field="other")
        return []
