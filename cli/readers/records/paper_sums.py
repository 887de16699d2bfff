"""Reads the money in a row of paperwork, and checks its parts against its total."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from cli.readers.columns.paper import MONEY, PARTS, PaperColumns
from cli.readers.formats.cells import Cell, Fields, FileSheet, plain
from cli.readers.options import Paper, Setting
from cli.readers.remarks import Caution, Remark
from cli.readers.values import amounts
from cli.readers.values.denominations import DenominationColumns, larger_reading
from ledger.errors import BadRecord, Refusal
from ledger.messages import Message

Record = dict[str, Any]
_NO_MARKERS = Message(
    "markers are left out of the amount, since the marker log has them; import that too"
)
# What stands beside the notes or the chips, and is part of the amount or is not.
_INCLUDED, _FREE = ("other", "foreign", "vouchers"), ("free", "promotional_chips")


class PaperSums:
    """Call `see` on every row, and `settle`, before `read` or `add_to`."""

    def __init__(
        self, sheet: FileSheet, kind: Paper, columns: PaperColumns, setting: Setting
    ) -> None:
        self._kind, self._places, self._sets = kind, setting.currency.places, setting.chip_sets
        self._names = {field: sheet.headers[column] for field, column in columns.fields.items()}
        self._chips = [*map(str, columns.denominations)]
        headers = {chip: sheet.headers[column] for chip, column in columns.denominations.items()}
        self._denominations = DenominationColumns(setting, headers)
        self._amounts = amounts.AmountColumns(setting, is_paper=True)
        self._money = [field for field in self._names if field.partition(".")[0] in MONEY]
        # Where no cash is given to check it by, a total is of the columns before it.
        places = {field: [*sheet.headers].index(column) for field, column in columns.fields.items()}
        self._is_free_in_total = any(
            places.get(field, len(sheet.headers)) < places.get("amount", 0) for field in _FREE
        )

    def has_money(self, cells: Fields) -> bool:
        return any(field in cells for field in (*self._money, *self._chips))

    def with_any_amount(self, cells: Fields) -> Fields:
        """A row's cells, with its money replaced by amounts that are sure to be read."""
        parts = [part for part in PARTS[self._kind] if part in cells and part in self._money]
        money = {*self._money, *self._chips, "currency"}
        stand_ins = parts or (["amount"] if "amount" in self._money else self._chips[:1])
        return {f: cells[f] for f in cells if f not in money} | dict.fromkeys(stand_ins, "1")

    def amount_if_legible(self, cells: Fields) -> str | None:
        with suppress(Refusal):
            if amount := self.read(cells, "amount"):
                return f"{abs(amount):f}"
        return None

    def see(self, line: int, cells: Fields) -> None:
        for field in (*self._money, "foreign_amount"):
            if field in cells:
                self._amounts.see(line, self._names[field], cells[field])
        apart = [f for f in cells if f.partition(".")[0] in (*_INCLUDED, *_FREE, "markers", "sets")]
        rest = sum(larger_reading(cells[field]) for field in apart)
        total = larger_reading(cells["amount"]) - rest if "amount" in cells else None
        total = larger_reading(cells["cash"]) if "cash" in cells else total
        self._denominations.see(line, self._counted(cells), total)

    def settle(self) -> Iterator[Remark]:
        yield from self._amounts.settle()
        yield from self._denominations.settle() if self._chips else ()

    def _counted(self, cells: Fields) -> dict[Decimal, Cell]:
        return {Decimal(chip): cells[chip] for chip in self._chips if chip in cells}

    def read(self, cells: Fields, field: str) -> Decimal | None:
        if field not in cells:
            return None
        # A sheet's second column of other money is `other.coin`.
        name = field.partition(".")[0]
        amount = self._amounts.read(name, self._names[field], cells[field])
        if amount and abs(Decimal(amount).adjusted()) > 20:
            raise BadRecord(
                "bad-amount",
                "{amount:quoted} must be a number below 10^15",
                field=name,
                amount=amount,
            )
        return Decimal(amount) if amount else None

    def add_to(
        self,
        line: int,
        record: Record,
        cells: Fields,
        total: Decimal | None,
        sets: Mapping[str, Decimal],
    ) -> Iterator[Caution]:
        """`sets` are the other chip sets that stand beside `total`, and may be part of it."""
        counts = self._denominations.pieces(self._counted(cells))
        chips = {chip: count for chip, count in counts.items() if count}
        beside = {name: self._added(cells, name) for name in (*_INCLUDED, *_FREE)}
        if record["type"] == "count" and not beside["foreign"]:
            beside["foreign"] = self._converted(cells)
        other, markers = sum(beside[name] for name in _INCLUDED), self._added(cells, "markers")
        free = sum(beside[name] for name in _FREE)
        main = "chips" if "chips" in self._names else "cash"
        notes = sum(Decimal(chip) * n for chip, n in chips.items())
        subtotal = self.read(cells, main)
        # A tray's empty cell is no count of its cash chips.
        is_in_sets = bool(sets) and (total is not None or self._kind != "inventory")
        if subtotal is None and main == "chips" and (markers or is_in_sets):
            subtotal = Decimal(0)
        # A subtotal of cash may hold the coin.
        if counts and subtotal is not None and subtotal - notes not in (0, other, beside["other"]):
            raise _miscounted("denominations", notes, subtotal).about(main)
        worth = (notes if counts else subtotal or 0) + other
        has_parts = bool(counts) or subtotal is not None
        if total is None and not (has_parts or other or is_in_sets):
            raise BadRecord("missing-field", "the row has no amount", "fill it in", field="amount")
        in_sets = sum(sets.values())
        rolling = sum(amount for name, amount in sets.items() if self._sets.get(name) == "rolling")
        beyond = {a + b for a in (0, markers + free, markers, free) for b in (0, in_sets, rolling)}
        if total is not None and has_parts and total - worth not in beyond:
            worth += in_sets
            raise _miscounted("denominations" if counts else "parts that are read", worth, total)
        if not (has_parts or total is None):
            worth = total - markers - in_sets - (free if self._is_free_in_total else 0)
        record["amount"] = f"{worth:f}"
        if markers:
            yield Caution(line, "markers-in-count", _NO_MARKERS, field="markers")
        if record["type"] == "count":
            beside["coupons"] = beside.pop("free")
            if not chips:
                del beside["other"]
            record |= {name: f"{amount:f}" for name, amount in beside.items() if amount}
        # Only a count can hold more than its denominations.
        if chips and (not other or record["type"] == "count"):
            record["chips"] = chips
            # Notes that are counted by denomination are still cash.
            if record["type"] == "cage":
                record.setdefault("tender", "cash")

    def add_foreign_cash(self, record: Record, cells: Fields) -> None:
        amount = self.read(cells, "foreign_amount")
        if not amount:
            return
        rate = _rate(cells)
        if record["type"] == "cage":
            record |= {"foreign_amount": f"{amount:f}"} | ({"rate": rate} if rate else {})
        elif rate:
            record["currencies"] = [f"{cells.get('foreign_currency', '')} {amount:f} at {rate}"]

    def _converted(self, cells: Fields) -> Decimal:
        """What a box's foreign cash is worth, where the row gives only its amount and its rate."""
        if not (amount := self.read(cells, "foreign_amount")):
            return Decimal(0)
        if not re.fullmatch(r"\d{0,9}\.?\d{1,10}", rate := _rate(cells)):
            fault, remedy = "the foreign cash has no rate", "write it like 0.73, or give its worth"
            raise BadRecord("missing-field", fault, remedy, field="rate")
        return (amount * Decimal(rate)).quantize(Decimal(10) ** -self._places, ROUND_HALF_UP)

    def _added(self, cells: Fields, name: str) -> Decimal:
        fields = (field for field in self._money if field.partition(".")[0] == name)
        return sum((self.read(cells, field) or Decimal(0) for field in fields), Decimal(0))


def _rate(cells: Fields) -> str:
    """A rate has no mark between thousands."""
    return plain(cells.get("rate", "")).replace(",", ".")


def _miscounted(parts: str, worth: Decimal | int, total: Decimal) -> BadRecord:
    return BadRecord(
        "conflicting-values",
        "the {parts} add up to {worth}, and the total is {total}",
        "count again, or leave out with <option ignore> a total that holds more than was counted",
        field="amount",
        parts=parts,
        worth=f"{Decimal(worth):,f}",
        total=f"{total:,f}",
        option="ignore",
    )
