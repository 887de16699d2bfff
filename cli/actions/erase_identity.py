"""Erases a patron's identity."""

from ledger.aggregates.office import Links
from ledger.events import streams
from ledger.identities import Vault


def erase_identity(
    vault: Vault, patron: str, reason: str, *, override_retention: bool = False
) -> list[str]:
    """Returns the same person's other ids that still have an identity on file."""
    aliases = Links(vault.ledger.reader.under(streams.LINKS)).aliases(patron)
    vault.erase(patron, reason, override=override_retention)
    return sorted(aliases & {*vault.patrons()})
