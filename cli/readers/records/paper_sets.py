"""Reads the chip sets of an opener, a closer or a slip, from a column or a row for each."""

from collections.abc import Mapping
from decimal import Decimal

from cli.readers.columns import chip_sets
from cli.readers.columns.paper import PARTS, field_named
from cli.readers.formats.cells import Fields, plain
from cli.readers.options import Paper, Setting
from cli.readers.records.paper_ids import TRAYS
from cli.readers.records.paper_sums import PaperSums, Record
from cli.readers.records.paper_words import PaperWords
from ledger.errors import BadRecord
from ledger.events.chip_sets import CASH_CHIPS

_PARTS = *PARTS["inventory"], *PARTS["slips"]


class SetColumns:
    def __init__(
        self, headers: Mapping[str, str], words: PaperWords, sums: PaperSums, setting: Setting
    ) -> None:
        self._headers, self._words, self._sums = headers, words, sums
        self._columns: dict[str, tuple[str, str]] = {}
        """Each column's word for its set, and the part of the row that it is of, if it says."""
        for field, header in headers.items():
            if field.partition(".")[0] == "sets":
                word, rest = chip_sets.in_header(header, setting.chip_sets) or (header, header)
                part = field_named(rest) or _part_in(rest)
                self._columns[field] = word, part if part in _PARTS else ""

    def parts(self, line: int, cells: Fields, kind: Paper) -> dict[str, Decimal | None]:
        """The parts of a row that have chips of a set, each with its cash chips if it is empty."""
        parts = {part for _, part in self._columns.values() if part}
        filled = [part for part in sorted(parts) if any(self.amounts(line, cells, part).values())]
        return dict.fromkeys(filled, None if kind == "inventory" else Decimal(0))

    def amounts(self, line: int, cells: Fields, part: str) -> dict[str, Decimal]:
        amounts: dict[str, Decimal] = {}
        for field, (word, of_part) in self._columns.items():
            if (amount := self._sums.read(cells, field)) is None:
                continue
            if bool(of_part) != bool(part) and amount:
                raise self._unplaced(field)
            if of_part == part:
                name = self._words.chip_set(line, field, word)
                amounts[name] = amounts.get(name, Decimal(0)) + amount
        return amounts

    def _unplaced(self, field: str) -> BadRecord:
        return BadRecord(
            "conflicting-values",
            "it is not clear of which record the chips under {header:quoted} are",
            "head every column like Opener rolling, or give each record its own row",
            field="sets",
            header=self._headers[field],
        )

    def add_to(self, line: int, record: Record, cells: Fields, sets: dict[str, Decimal]) -> None:
        """A tray that gets a `chip_set` is only part of a record. See `join_set`."""
        if "chip_set" in cells:
            name = self._words.chip_set(line, "chip_set", plain(cells["chip_set"]))
            record |= {} if name == CASH_CHIPS else {"chip_set": name}
        filled = {name: abs(amount) for name, amount in sets.items() if amount}
        is_whole = record["type"] in TRAYS and "chip_set" not in record
        if is_whole and sets:
            record["sets"] = {name: f"{amount:f}" for name, amount in sets.items()}
        elif filled:
            if Decimal(record["amount"]) or len(filled) > 1 or "chip_set" in record:
                raise BadRecord(
                    "conflicting-values",
                    "the row has chips of more than one set, under {headers:quoted}",
                    "give each set its own row, and each such slip its own series; or if that "
                    "column is of no set, leave it out with <option ignore>",
                    field="sets",
                    headers=[self._headers[field] for field in self._columns if field in cells],
                    option="ignore",
                )
            [(record["chip_set"], amount)] = filled.items()
            record["amount"] = f"{amount:f}"
        # A copy that names no set is not compared by it.
        is_copy = record["type"] == "cage_copy" and record["kind"] != "marker"
        if is_copy and ("chip_set" in cells or self._columns):
            record.setdefault("chip_set", CASH_CHIPS)


def _part_in(header: str) -> str | None:
    return next((part for word in header.split() if (part := field_named(word)) in _PARTS), None)


def join_set(row: Record, trays: list[Record]) -> None:
    """Put the row of a set into its opener or closer, which is the only one of `trays`."""
    name, what = row["chip_set"], TRAYS[row["type"]]
    if len(trays) != 1:
        raise BadRecord(
            "missing-field",
            "the {what} of {name:quoted} has no row of cash chips with its table, day and shift",
            "add one, at the same time, with 0 if there were none",
            field="chip_set",
            what=what,
            name=name,
        )
    sets = trays[0].setdefault("sets", {})
    if name in sets:
        fault, remedy = "the {what} has {name:quoted} twice", "make one row of them"
        raise BadRecord("conflicting-values", fault, remedy, field="chip_set", what=what, name=name)
    sets[name] = row.get("chips") or row["amount"]
