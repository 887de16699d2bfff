"""Gives each row of a hand history an id.

An id depends only on its own row and those above it, and on their values rather than their
spelling. So it stays the same when the file grows at its end, or is saved in another format.
Ledgers hold these ids, so the way to make them must not change. A row that moved is known again by
its values: see `cli/actions/known_rows/`.
"""

from collections.abc import Mapping
from typing import Any

from cli.readers.records.tally import Tally, digest
from ledger.values.days import Calendar


class RowIds:
    """Call `see` for every row that has an id and a bet, and then `name` for every row."""

    def __init__(self, calendar: Calendar, tally: Tally, table: str) -> None:
        self._calendar, self._tally, self._file_table = calendar, tally, table
        self._bets_share_ids = False
        self.rounds_restart = False
        self.known_by = ""
        self.repeats = False
        """Whether the row that was named last repeats an earlier bet, id and all."""
        self._content = b""

    def see(self, id: object, cards: object, bet: object) -> None:
        if not self._bets_share_ids:
            rows, alike = (
                self._tally.add("round", id, cards),
                self._tally.add("bet", id, cards, bet),
            )
            self._bets_share_ids = rows > alike

    def name(self, row: Mapping[str, Any], has_clock: bool) -> str:
        """The id of a row. `row` has a table only if the file or the user gave one."""
        cards = row["player"], row["banker"]
        table, at = row.get("table"), row.get("at")
        instant, day = self._calendar.resolve(at) if at else (None, None)
        self.repeats = False
        if "id" in row:
            if "round" in row and "shoe" not in row:
                self._restarted(table, day, row["round"], cards)
            return self._own(row, cards)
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
            self.known_by = "content"
            return f"row-{self._content.hex()}"
        self.known_by = self.known_by or how
        return f"row-{digest(place, self._tally.add(place)).hex()}"

    def _own(self, row: Mapping[str, Any], cards: object) -> str:
        self.known_by = self.known_by or "id"
        place = self._tally.add("id", row["id"], cards) if "on" in row else 1
        if place == 1:
            return str(row["id"])
        if not self._bets_share_ids:
            self.repeats = True
            return str(row["id"])
        self.known_by = "id and place"
        return f"{row['id']}#{place}"

    def _restarted(self, table: object, day: object, round: object, cards: object) -> bool:
        """Whether a round number has come again with other cards, and so identifies no round."""
        if not self.rounds_restart:
            rows = self._tally.add("label", table, day, round)
            self.rounds_restart = rows > self._tally.add("deal", table, day, round, cards)
        return self.rounds_restart
