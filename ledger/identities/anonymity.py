"""Keeps a person's name and numbers out of the ids and reasons that stay in the log for ever."""

from ledger.errors import BadRecord
from ledger.identities.identity import PatronIdentity
from ledger.records.commands import MAX_NAME, MAX_REASON


def require_opaque(patron: str, identity: PatronIdentity) -> None:
    if not 0 < len(patron) <= MAX_NAME or not patron.isprintable():
        raise BadRecord(
            "bad-value",
            "a patron id is 1 to {most} printable characters",
            field="patron",
            most=MAX_NAME,
        )
    if identity.is_named_in(patron, by_name=False):
        raise BadRecord(
            "reveals-identity",
            "the patron id holds the tax or document number, and ids stay in the log for ever",
            "use an id that says nothing about the person",
            field="patron",
        )


def require_anonymous(reason: str, identity: PatronIdentity | None) -> None:
    if not reason.strip() or len(reason) > MAX_REASON:
        raise BadRecord(
            "missing-field",
            "give a reason, of at most {most} characters",
            field="reason",
            most=MAX_REASON,
        )
    if identity and identity.is_named_in(reason):
        raise BadRecord(
            "reveals-identity",
            "the reason holds the patron's name or number, and would stay in the log for ever",
            "word it without them",
            field="reason",
        )
