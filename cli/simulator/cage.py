"""A small cage: it takes the ledger's feed, and sends back its own copy of each paper."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]
SCHEMA = """
CREATE TABLE IF NOT EXISTS taken (sequence INTEGER PRIMARY KEY, id, kind, day, data);
CREATE TABLE IF NOT EXISTS papers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, series TEXT DEFAULT '', number TEXT,
    "table" TEXT, amount TEXT, at TEXT DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')), is_sent DEFAULT 0
);
"""
PAPER = "kind", "series", "number", "table", "amount", "at"


class Cage:
    def __init__(self, file: str) -> None:
        self.db = sqlite3.connect(file, check_same_thread=False)
        self.db.executescript(SCHEMA)

    def cursor(self) -> str:
        """It is the last row stored, so it cannot get ahead of the data, or fall behind."""
        last = self.db.execute("SELECT id FROM taken ORDER BY sequence DESC LIMIT 1").fetchone()
        return last[0] if last else ""

    def take(self, event: Json) -> str | None:
        """Store an event of the feed. Returns the day, if it closes one whose totals agree."""
        kind, data = event["type"].split(".")[1], event["data"]
        with self.db:  # Post the types that you know to the cage's books, in this same transaction.
            if kind == "close_day":
                self._check(data["day"], data["control_totals"])
            row = int(event["sequence"]), event["id"], kind, data["day"], json.dumps(data)
            self.db.execute("INSERT INTO taken VALUES (?, ?, ?, ?, ?)", row)
        return data["day"] if kind == "close_day" else None

    def _check(self, day: str, totals: Json) -> None:
        rows = self.db.execute("SELECT kind, data FROM taken WHERE day = ?", [day])
        taken = [(kind, json.loads(data)) for kind, data in rows]
        for kind, total in totals.items():
            amounts = [Decimal(data.get("amount", 0)) for own, data in taken if own == kind]
            change = sum(Decimal(d["change"]) for _, d in taken if d.get("of_type") == kind)
            stated = total["count"], Decimal(total["amount"]), Decimal(total["change"])
            if (len(amounts), sum(amounts), change) != stated:
                sys.exit(f"{day}: {kind} does not agree with the control total {total}")

    def send_copies(self, post: Callable[[list[Json]], object]) -> None:
        """Send what the cashier wrote. A copy that was made from the feed would prove nothing."""
        columns = ", ".join(f'"{name}"' for name in PAPER)
        unsent = f"SELECT id, {columns} FROM papers WHERE NOT is_sent ORDER BY id LIMIT 500"
        while rows := self.db.execute(unsent).fetchall():
            # A copy that is sent again, after a crash, has the same id, and is recorded once.
            named = {"type": "cage_copy", "source": "cage"}
            post([named | dict(zip(("id", *PAPER), row, strict=True)) for row in rows])
            with self.db:
                self.db.execute("UPDATE papers SET is_sent = 1 WHERE id <= ?", [rows[-1][0]])


def run(url: str, cage: Cage) -> None:
    def ask(path: str, body: object = None) -> Any:
        token = os.environ["CAGE_TOKEN"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        with urlopen(Request(url + path, data, headers), timeout=40) as response:
            return json.load(response)

    while True:
        try:
            cage.send_copies(lambda copies: ask("/v1/records", copies))
            for event in ask(f"/v2/feeds/cage?timeout=2000&lastEventId={cage.cursor()}"):
                if day := cage.take(event):
                    print(day, "agrees", flush=True)
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code < 500:
                sys.exit(error.read().decode())
            time.sleep(1)


if __name__ == "__main__":
    run(sys.argv[1], Cage(sys.argv[2]))
