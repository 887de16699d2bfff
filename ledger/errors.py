"""The two ways an operation fails: its input is refused, or the store cannot be used."""

from typing import Literal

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

    A program should look at `code`, or at the finer `cause`: `message` is for people, and may be
    reworded. `index` counts from 0 among the records that were submitted together.
    """

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.cause: Cause = code
        self.message = message
        self.index: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    @property
    def rule(self) -> str:
        """The message without its advice to the sender, which follows a semicolon."""
        return self.message.partition("; ")[0]

    def __reduce__(self) -> tuple[object, ...]:
        """Copy and pickle it without `__init__`, whose arguments differ between subclasses."""
        return Exception.__new__, (type(self), *self.args), vars(self)

    def within(self, place: str) -> "Refusal":
        """The same refusal, with a message that first says where the fault is."""
        placed = Refusal(self.code, f"{place}, {self.message}")
        placed.cause = self.cause
        return placed


class BadRecord(Refusal):
    """A refusal with the code `bad-record`, which covers many causes."""

    def __init__(self, cause: BadRecordCause, message: str) -> None:
        super().__init__("bad-record", message)
        self.cause = cause


class OutsideAppend(BadRecord):
    """An attempt to add an event in a way that would pass by the rules or the seal."""

    def __init__(self) -> None:
        super().__init__(
            "not-sendable",
            "events are saved only in the ledger's append transaction, which applies the rules "
            "and signs the log; send a record with `Ledger.submit`",
        )


class Unavailable(Exception):
    """The store or the key cannot be used. A write may have landed: send the same ids again."""


class ReadOnly(Unavailable):
    """The store can be read, but not written by this user or at this moment."""


class Damaged(Unavailable):
    """The store holds something that this release did not write."""

    def __str__(self) -> str:
        return f"{self.args[0]}; run `pitledger verify`, and restore a backup if it fails"


def shown(value: object) -> str:
    """Quote a user's input in a message, shortened if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
