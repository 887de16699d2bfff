"""Runs the manual's small cage beside a simulated floor."""

from collections.abc import Iterable, Iterator

import msgspec

import projections
from cli.simulator.cage import Cage
from cli.simulator.table import Record
from ledger import Ledger

_KINDS = {"fill": "fill", "credit": "credit", "issue_marker": "marker"}


class DemoCage:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._cage = ledger, Cage(":memory:")
        self._requested: dict[str, str] = {}

    def beside(self, records: Iterable[Record]) -> Iterator[Record]:
        """Pass the floor's records on, while the cashier writes a paper for each that has one."""
        for record in records:
            self.see(record)
            yield record

    def see(self, record: Record) -> None:
        """The cage sends the chips that were asked for, whatever the pit then types."""
        if record["type"] == "request":
            self._requested[record["id"]] = record["amount"]
        elif kind := _KINDS.get(record["type"]):
            number, series = record.get("slip") or record["marker"], record.get("series", "")
            amount = self._requested.pop(record.get("request", ""), record["amount"])
            with self._cage.db as db:
                db.execute(
                    'INSERT INTO papers (kind, series, number, "table", amount, at) '
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    (kind, series, number, record["table"], amount, record["at"]),
                )

    def send_copies(self) -> None:
        self._cage.send_copies(lambda copies: self._ledger.submit(copies, sender="cage"))

    def take_feed(self) -> None:
        while events := projections.feed(self._ledger, self._cage.cursor() or None):
            for event in msgspec.json.decode(msgspec.json.encode(events)):
                self._cage.take(event)
