"""The rules of baccarat and of table money, and the signed log of what happened under them."""

from ledger.api import Ledger
from ledger.application import LedgerApplication
from ledger.errors import Refusal, Unavailable
from ledger.events import Event
from ledger.writer import Receipt

__all__ = ["Event", "Ledger", "LedgerApplication", "Receipt", "Refusal", "Unavailable"]
