"""The two ways an operation fails: its input is refused, or the store cannot be used."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Literal, Self

from ledger.messages import PLAIN, Message, Template, Text, Wording

Code = Literal[
    "bad-record",
    "id-reused",
    "table-not-open",
    "table-already-open",
    "no-shoe",
    "shoe-reused",
    "betting-closed",
    "card-not-due",
    "card-missing",
    "card-exhausted",
    "wrong-winner",
    "unknown-reference",
    "already-voided",
    "slip-reused",
    "marker-reused",
    "over-repayment",
    "two-signers",
    "approval-required",
    "wrong-password",
    "wrong-code",
    "locked-out",
    "too-many-attempts",
    "password-expired",
    "user-disabled",
    "missing-role",
    "own-act",
    "stale-proposal",
    "bad-signature",
]
# The codes of a deal that the game forbids. Their messages hold only numbers, cards and our words.
UNLAWFUL_DEAL: tuple[Code, ...] = ("card-not-due", "card-missing", "card-exhausted", "wrong-winner")


# Why input was a `bad-record`. Every other code is specific enough to be its own cause.
BadRecordCause = Literal[
    "not-json",
    "unreadable-file",
    "unreadable-row",
    "unknown-type",
    "unknown-field",
    "unknown-table",
    "unknown-shift",
    "missing-field",
    "bad-value",
    "bad-amount",
    "bad-time",
    "not-a-card",
    "bad-option",
    "ambiguous",
    "conflicting-values",
    "already-exists",
    "not-amendable",
    "in-the-way",
    "not-baccarat",
    "not-settled",
    "wager-not-offered",
    "reveals-identity",
    "still-retained",
    "not-ready-to-file",
    "not-sendable",
    "weak-password",
    "too-few-approvers",
    "not-ready-to-sign",
]
Cause = Code | BadRecordCause


class Refusal(Exception):
    """Input that is impossible or against the rules. Nothing of it was stored.

        Refusal("slip-reused", "slip {slip} is used", "check the number", field="slip", slip=7)

    The fault and the remedy are templates, as in `ledger.messages`, and the other keywords are
    their values. A program should look at `code`, the finer `cause`, and `field`: the words may
    change. `index` counts from 0 among the records that were submitted together.
    """

    def __init__(
        self,
        code: Code,
        fault: Template,
        remedy: Template = "",
        /,
        *,
        field: str | None = None,
        **values: object,
    ) -> None:
        super().__init__(code, fault)
        self.code: Code = code
        self.cause: Cause = code
        self.field = field
        """The field or option that is at fault, if it is one. A dot leads into a mapping."""
        self.values: Mapping[str, object] = values
        self.fault = Message(fault, **values)
        self.remedy = Message(remedy, **values) if remedy else None
        self.index: int | None = None
        self.others: list[Refusal] = []
        """What else is wrong with the same input."""

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    @property
    def text(self) -> Message:
        """The fault, and then the remedy."""
        if self.remedy is None:
            return self.fault
        return Message("{fault}; {remedy}", fault=self.fault, remedy=self.remedy)

    @property
    def message(self) -> str:
        """`text`, in the words of the command line."""
        return self.text.worded()

    @property
    def rule(self) -> str:
        """The fault alone, as it is sealed with a held record."""
        return self.fault.worded()

    def __reduce__(self) -> tuple[object, ...]:
        """Copy and pickle it without `__init__`, whose arguments differ between subclasses."""
        return Exception.__new__, (type(self), *self.args), vars(self)

    def published(self, wording: Wording = PLAIN) -> dict[str, object]:
        """As JSON gives it. `others` has the same for each further fault."""
        answer: dict[str, object] = {"code": self.code, "cause": self.cause, "field": self.field}
        answer["message"] = self.text.worded(wording)
        if self.others:
            answer["others"] = [other.published(wording) for other in self.others]
        return answer

    def within(self, place: Text) -> Self:
        """The same refusal, with a fault that first says where it is."""
        placed = copy(self)
        placed.fault = Message("{place}, {fault}", place=place, fault=self.fault)
        return placed

    def about(self, field: str | None) -> Self:
        """The same refusal, as one of this field."""
        same = copy(self)
        same.field = field
        return same


class BadRecord(Refusal):
    """A refusal with the code `bad-record`, which covers many causes."""

    def __init__(
        self,
        cause: BadRecordCause,
        fault: Template,
        remedy: Template = "",
        /,
        *,
        field: str | None = None,
        **values: object,
    ) -> None:
        super().__init__("bad-record", fault, remedy, field=field, **values)
        self.cause = cause


def raise_all(refusals: Sequence[Refusal]) -> None:
    """Raise the first of these, if there is one, with the rest as its `others`."""
    if refusals:
        refusals[0].others = list(refusals[1:])
        raise refusals[0]


class OutsideAppend(BadRecord):
    """An attempt to add an event in a way that would pass by the rules or the seal."""

    def __init__(self) -> None:
        super().__init__(
            "not-sendable",
            "events are saved only in the ledger's append transaction, which applies the rules "
            "and signs the log",
            "send a record with `Ledger.submit`",
        )


class Unavailable(Exception):
    """The store or the key cannot be used. A write may have landed: send the same ids again."""

    @property
    def for_log(self) -> str:
        """Its words with no patron's id, for a server's log."""
        said = self.args[0] if self.args else ""
        if isinstance(said, Message) and "patron" in said.values:
            return str(Message(said.template, **{**said.values, "patron": "a patron"}))
        return str(self)


class ReadOnly(Unavailable):
    """The store can be read, but not written by this user or at this moment."""


class Damaged(Unavailable):
    """The store holds something that this release did not write."""

    def __str__(self) -> str:
        return f"{self.args[0]}; run `pitledger verify`, and restore a backup if it fails"
