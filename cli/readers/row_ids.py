"""Gives each row of a hand history an id, so that importing it again writes nothing.

An id depends only on its own row and those above it, and on their values rather than their
spelling. So it stays the same when the file grows, or is saved in another format.
"""

import sqlite3
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from cli.readers.reading import Reading
from cli.readers.values.cells import encode


def digest(*values: object) -> bytes:
    return sha256(encode(values)).digest()[:12]


class Tally:
    """Counts values in a temporary database, since a file may have more than fit in memory."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (thing BLOB PRIMARY KEY, times INT) WITHOUT ROWID")

    def add(self, *values: object) -> int:
        """Count these values once more, and return their count."""
        thing = digest(*values)
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (thing,)).rowcount:
            return 1
        self._db.execute("UPDATE seen SET times = times + 1 WHERE thing = ?", (thing,))
        found = self._db.execute("SELECT times FROM seen WHERE thing = ?", (thing,)).fetchone()
        return int(found[0])

    def close(self) -> None:
        self._db.close()


class RowIds:
    """Call `see` for every row that has an id and a bet, and then `name` for every row."""

    def __init__(self, reading: Reading, tally: Tally, table: str) -> None:
        self._reading, self._tally, self._file_table = reading, tally, table
        self._bets_share_ids = False
        self._rounds_restart = False
        self._content = b""

    def see(self, id: object, cards: object, bet: object) -> None:
        if not self._bets_share_ids:
            rows, alike = (
                self._tally.add("round", id, cards),
                self._tally.add("bet", id, cards, bet),
            )
            self._bets_share_ids = rows > alike

    def name(self, line: int, row: Mapping[str, Any], has_clock: bool) -> str:
        """The id of a row. `row` has a table only if the file or the user gave one."""
        cards = row["player"], row["banker"]
        if "id" in row:
            return self._own(line, row, cards)
        table, at = row.get("table"), row.get("at")
        instant, day = self._reading.calendar.resolve(at) if at else (None, None)
        place: tuple[object, ...]
        if "shoe" in row and "round" in row:
            how, place = (
                "shoe and round",
                (table or self._file_table, day, row["shoe"], row["round"]),
            )
        elif has_clock:
            how, place = "time and cards", (table, instant, row.get("round"), cards)
        elif "round" in row and not self._restarted(table, day, row["round"], cards):
            how, place = "round and cards", (table, day, row["round"], cards)
        else:
            # Without the winner, which the cards give, so that mending one renames no later row.
            stated = {name: row[name] for name in sorted(row) if name != "winner"}
            self._content = digest(self._content, stated | {"at": instant})
            self._reading.how["rows_known_by"] = "content"
            return f"row-{self._content.hex()}"
        self._reading.how.setdefault("rows_known_by", how)
        return f"row-{digest(place, self._tally.add(place)).hex()}"

    def _own(self, line: int, row: Mapping[str, Any], cards: object) -> str:
        self._reading.how.setdefault("rows_known_by", "id")
        place = self._tally.add("id", row["id"], cards) if "on" in row else 1
        if place == 1:
            return str(row["id"])
        if not self._bets_share_ids:
            self._reading.warn(
                line,
                "repeated-id",
                "a bet repeats an earlier row, id and all, and counts as a duplicate; "
                "if the column is no row id, leave it out with --column id=",
            )
            return str(row["id"])
        self._reading.how["rows_known_by"] = "id and place"
        return f"{row['id']}#{place}"

    def _restarted(self, table: object, day: object, round: object, cards: object) -> bool:
        """Whether a round number has come again with other cards, and so identifies no round."""
        if not self._rounds_restart:
            rows = self._tally.add("label", table, day, round)
            self._rounds_restart = rows > self._tally.add("deal", table, day, round, cards)
        return self._rounds_restart
