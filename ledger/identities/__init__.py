"""Who patrons are. This is kept outside the log, so that it can be erased."""

from ledger.identities.identity import PatronIdentity
from ledger.identities.vault import Vault

__all__ = ["PatronIdentity", "Vault"]
