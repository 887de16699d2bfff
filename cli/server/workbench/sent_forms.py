"""Remembers each form that acts, so that one sent twice acts once, on whichever server."""

import time
from datetime import UTC, datetime, timedelta

from msgspec import json

from ledger.admin.sessions import LONGEST
from ledger.days import instant, now
from ledger.store.database import Database

_WAIT = timedelta(seconds=30)


class SentForm:
    def __init__(self, db: Database, user: str, form_id: str) -> None:
        self._db, self._key = db, f"{user} {form_id}"

    def claim(self) -> bool:
        """Whether this sending is the one to act. Another waits a while to see how that ends."""
        sql = "INSERT INTO sent_forms VALUES (?, ?, '') ON CONFLICT DO NOTHING RETURNING 1"
        deadline = datetime.now(UTC) + _WAIT
        while not self.outcome() and datetime.now(UTC) < deadline:
            with self._db.transaction():
                # No form outlives the session that it was made in.
                old = instant(datetime.now(UTC) - LONGEST)
                self._db.query("DELETE FROM sent_forms WHERE sent_at < ?", old)
                if self._db.query(sql, self._key, now()):
                    return True
            time.sleep(0.2)
        return False

    def settle(self, outcome: tuple[str, str] | None) -> None:
        """Keep where the form led and what was said there. With None, it may be sent again."""
        with self._db.transaction():
            if outcome:
                sql = "UPDATE sent_forms SET outcome = ? WHERE hash = ?"
                self._db.query(sql, json.encode(outcome).decode(), self._key)
            else:
                self._db.query("DELETE FROM sent_forms WHERE hash = ?", self._key)

    def outcome(self) -> tuple[str, str] | None:
        rows = self._db.query("SELECT outcome FROM sent_forms WHERE hash = ?", self._key)
        return json.decode(rows[0][0], type=tuple[str, str]) if rows and rows[0][0] else None
