"""Patrons' personal details. They are kept outside the log, so that they can be erased."""

from ledger.identities.identity import PatronIdentity
from ledger.identities.vault import Vault

__all__ = ["PatronIdentity", "Vault"]
