"""What may happen at a baccarat table, and the sealed record of what did."""

from ledger.api import Ledger
from ledger.application import LedgerApplication
from ledger.errors import Refusal, Unavailable
from ledger.events import Event
from ledger.writer import Receipt

__all__ = ["Event", "Ledger", "LedgerApplication", "Receipt", "Refusal", "Unavailable"]
