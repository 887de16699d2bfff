"""Keeps what `verify` found, so that the workbench can show it. These rows are not sealed."""

from contextlib import suppress
from typing import NamedTuple

from msgspec import json

from ledger import Ledger, Unavailable
from ledger.days import now
from ledger.signing.notes import b64
from ledger.store.database import Database
from projections import Verdict


class Verification(NamedTuple):
    finished_at: str
    sender: str
    verdict: Verdict
    still_holds: bool
    """Whether the ledger's tree still has the root that was verified."""


def keep_verdict(db: Database, verdict: Verdict, sender: str) -> bool:
    """Returns False if the store is read-only, damaged, or not upgraded."""
    with suppress(Unavailable):
        if db.has_table("verifications"):
            with db.transaction():
                db.insert("verifications", [(now(), sender, json.encode(verdict).decode())])
            return True
    return False


def last_verifications(ledger: Ledger, most: int) -> list[Verification]:
    """The newest comes first."""
    sql = "SELECT finished_at, sender, verdict FROM verifications ORDER BY finished_at DESC LIMIT ?"
    found = []
    for at, sender, text in ledger.database.query(sql, most):
        verdict = json.decode(text, type=Verdict)
        reaches = verdict.position <= ledger.position
        holds = reaches and b64(ledger.reader.root(verdict.position)) == verdict.root
        found.append(Verification(at, sender, verdict, holds))
    return found
