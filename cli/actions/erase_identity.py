"""Erases a patron's identity."""

from typing import NamedTuple

from ledger import Actor, Outcome, Refusal
from ledger.aggregates.office import Links
from ledger.events import streams
from ledger.events.compliance import ErasureAllowed
from ledger.identities import Vault

_COPY_REMAINS = {
    "sqlite": "An encrypted copy is still in the ledger's files, since another program is reading "
    "or writing them. It goes as later records overwrite it, or once every program has closed "
    "the ledger.",
    "postgres": "An encrypted copy stays in PostgreSQL's files until its owner runs `VACUUM FULL "
    "identities`, and in its WAL until that is recycled.",
}


class Erasure(NamedTuple):
    other_ids: list[str]
    """The same person's ids that still have an identity on file."""
    copies: str
    """Where the identity can still be found, in words."""


def erase_identity(
    actor: Actor, vault: Vault, patron: str, reason: str, *, override_retention: bool = False
) -> Erasure | Outcome:
    """One that is early, and so takes a second officer, is only proposed until they approve."""
    aliases = Links(vault.ledger.reader.under(streams.LINKS)).aliases(patron)
    copies = "Backups made before now still hold it."
    try:
        is_wiped = vault.erase(patron, reason, override=override_retention)
    except Refusal as refusal:
        if refusal.code != "approval-required" or not actor.user:
            raise
        return actor.issue(ErasureAllowed(patron, reason))
    if not is_wiped:
        copies += f" {_COPY_REMAINS[vault.db.dialect]}"
    return Erasure(sorted(aliases & {*vault.patrons()}), copies)
