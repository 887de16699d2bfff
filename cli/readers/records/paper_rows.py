"""Reads the cells of one row of paperwork into records, which lack only their time and id."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from cli.readers.columns.paper import MONEY, PARTS, TENDERS, PaperColumns
from cli.readers.formats.cells import Cell, Fields, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.phrases import column_for
from cli.readers.records.paper_words import PaperWords
from cli.readers.remarks import Caution, Remark
from cli.readers.spellings import section
from cli.readers.values import amounts
from cli.readers.values.denominations import DenominationColumns, larger_reading
from cli.readers.values.labels import label, paper_number
from ledger.errors import BadRecord, Refusal
from ledger.events.cash import SLIP_ROLES
from ledger.events.tables import BACCARAT
from ledger.messages import Message
from projections.compliance.cash_book import side_of

Record = dict[str, Any]
_LABELS = {
    "open_table": ("table", "shift", "game"),
    "count": ("table", "shift"),
    "issue_marker": ("table", "marker", "patron"),
    "repay_marker": ("table", "marker"),
    "transfer_marker": ("table", "marker"),
    "cage": ("patron", "marker"),
}
_DEFAULT_TYPES: dict[Paper, str] = {"count": "count", "markers": "issue_marker"}
_WANTED = {
    "inventory": "Opener or Closer",
    "slips": "Fill or Credit",
    "markers": "Issue, Front money, Payment or Transfer",
    "cage": "a kind such as Chip purchase, Chip redemption, Deposit or Marker payment",
}
# A tender that names what the patron handed in does not say what the cage paid it in.
_HANDED_IN = {"check_cashing": "check", "chip_redemption": "chips"}
_NOT_COUNTED = {
    "markers": Message(
        "markers are left out of the amount, since the marker log has them; import that too"
    ),
    "free": Message("coupons and promotional chips are left out of the count, and are no drop"),
}


class PaperRows:
    """Call `see` on every row, and `settle`, before `records`."""

    def __init__(
        self, sheet: FileSheet, kind: Paper, columns: PaperColumns, setting: Setting
    ) -> None:
        self._kind, self._setting = kind, setting
        self.names = {field: sheet.headers[column] for field, column in columns.fields.items()}
        self._chips = [*map(str, columns.denominations)]
        headers = {chip: sheet.headers[column] for chip, column in columns.denominations.items()}
        self._denominations = DenominationColumns(setting, headers)
        self.words = PaperWords(sheet, kind, columns, setting.options)
        self._amounts = amounts.AmountColumns(setting, is_paper=True)
        self._money = [field for field in self.names if field.partition(".")[0] in MONEY]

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
            if amount := self._sum(cells, "amount"):
                return f"{abs(amount):f}"
        return None

    def see(self, line: int, cells: Fields) -> None:
        for field in self._money:
            if field in cells:
                self._amounts.see(line, self.names[field], cells[field])
        apart = ("other", *_NOT_COUNTED)
        rest = sum(larger_reading(cells[field]) for field in cells if field.startswith(apart))
        total = larger_reading(cells["amount"]) - rest if "amount" in cells else None
        total = larger_reading(cells["cash"]) if "cash" in cells else total
        self._denominations.see(line, self._counted(cells), total)

    def settle(self) -> Iterator[Remark]:
        yield from self._amounts.settle()
        yield from self._denominations.settle() if self._chips else ()

    def _counted(self, cells: Fields) -> dict[Decimal, Cell]:
        return {Decimal(chip): cells[chip] for chip in self._chips if chip in cells}

    def _sum(self, cells: Fields, field: str) -> Decimal | None:
        if field not in cells:
            return None
        # A sheet's second column of other money is `other.coin`.
        name = field.partition(".")[0]
        amount = self._amounts.read(name, self.names[field], cells[field])
        if amount and abs(Decimal(amount).adjusted()) > 20:
            raise BadRecord(
                "bad-amount",
                "{amount:quoted} must be a number below 10^15",
                field=name,
                amount=amount,
            )
        return Decimal(amount) if amount else None

    def records(self, line: int, cells: Fields) -> Iterator[tuple[str, Record] | Caution]:
        """Each record, with the part of the row that it comes from, such as `closer`."""
        if currency := cells.get("currency"):
            amounts.require_own(
                plain(currency).upper(), currency, self._setting.currency, "currency"
            )
        stated_type, parts = self.type_of(line, cells), self._parts(cells)
        is_wide = self._kind == "markers" and stated_type not in ("repay_marker", "transfer_marker")
        if "amount" in cells and is_wide and "issued" not in parts:
            parts = {"": self._sum(cells, "amount")} | parts
        is_whole = len(parts) <= 1 and not parts.keys() & TENDERS
        for part, amount in (parts or {"": self._sum(cells, "amount")}).items():
            type = PARTS[self._kind].get(part) or stated_type
            if self._kind == "cage":
                type = self._cage_kind(line, cells, stated_type, part)
            elif self._kind == "markers" and part == "issued" and is_wide:
                type = stated_type
            if type is None:
                raise BadRecord(
                    "missing-field",
                    "the row does not say what it is",
                    "put {wanted} in a column headed Type, or give {column}",
                    field="type",
                    wanted=_WANTED[self._kind],
                    column=column_for("type"),
                )
            record = self._record(
                line, {**cells, "tender": TENDERS[part]} if part in TENDERS else cells, type
            )
            if self._kind == "markers" and parts and part != next(iter(parts)):
                # The signers of a row that holds a marker's whole life are those of its first step.
                record.pop("signed", None)
            if record["type"] != "transfer_marker":
                is_out = type == "credit" or (self._kind == "cage" and side_of(type) == "out")
                amount = abs(amount) if amount and is_out else amount
                yield from self._add_money(line, record, cells if is_whole else {}, amount)
            yield part, record

    def type_of(self, line: int, cells: Fields) -> str | None:
        return self.words.read(line, cells, "type") or _DEFAULT_TYPES.get(self._kind)

    def _parts(self, cells: Fields) -> dict[str, Decimal | None]:
        """The amounts in columns of their own. A zero is none, except in a tray."""
        parts = {p: self._sum(cells, p) for p in PARTS[self._kind] if p != "transferred"}
        filled = {p: n for p, n in parts.items() if n or (n == 0 and self._kind == "inventory")}
        if self._kind == "cage" and "cash" in self.names:
            # Chips beside another tender are what was traded for it.
            filled = {p: n for p in TENDERS if (n := self._sum(cells, p))}
            return {p: n for p, n in filled.items() if p != "other" or len(filled) == 1}
        transferred = cells.get("transferred", "")
        is_empty = key(plain(transferred)) in ("", "no", "n", "false") or (
            amounts.readings(transferred) and not larger_reading(transferred)
        )
        if not is_empty or cells.keys() & {"transferred_at", "transferred_date"}:
            return {**filled, "transferred": None}
        return {**filled}

    def _cage_kind(self, line: int, cells: Fields, row_type: str | None, part: str) -> str | None:
        side = part if part in PARTS["cage"] else self.words.read(line, cells, "direction")
        kind = row_type or ("other" if side else None)
        if kind in ("other", "exchange", "funds_transfer"):
            if side not in ("in", "out"):
                raise BadRecord(
                    "missing-field",
                    "the row does not say whether cash came in or went out",
                    "add a column headed In/Out",
                    field="direction",
                )
            return f"{kind}_{side}"
        if kind and side and side != side_of(kind):
            raise BadRecord(
                "conflicting-values",
                "{cell:quoted} is cash {side}, and the row has it as {direction:quoted}",
                "mend one of them",
                field="direction",
                cell=plain(cells["type"]),
                side=side_of(kind),
                direction=side,
            )
        return kind

    def _record(self, line: int, cells: Fields, type: str) -> Record:
        record: Record = {"type": type}
        if self._kind == "cage":
            record = {"type": "cage", "kind": type}
        elif self._kind == "markers" and type in ("issue_marker", "credit", "front_money"):
            kind = self.words.read(line, cells, "kind") or type
            record = {"type": "issue_marker", "kind": "credit" if kind == "issue_marker" else kind}
        elif self._kind == "slips":
            record |= _slip(cells)
        for field in (*_LABELS.get(record["type"], ("table",)), "by"):
            if field in cells:
                read = paper_number if field in ("marker", "patron") else label
                record[field] = read(cells[field], field)
        if key(record.get("patron") or "") in section("cells")["nobody"]:
            del record["patron"]
        if "game" in record and re.search("bac|punto", key(record["game"])):
            full_size, mini = BACCARAT
            record["game"] = mini if "mini" in key(record["game"]) else full_size
        if record["type"] in ("cage", "repay_marker") and "tender" in cells:
            record["tender"] = self.words.read(line, cells, "tender")
            if "tender" in self.names and record["tender"] == _HANDED_IN.get(type):
                del record["tender"]
        elif record["type"] == "repay_marker":
            raise BadRecord(
                "missing-field",
                "the row does not say what the marker was paid in",
                "put Cash or Chips in a column headed Tender",
                field="tender",
            )
        signed = {r: label(cells[r], r) for r in (*SLIP_ROLES, "verifier") if r in cells}
        if self._kind == "cage":
            return ({"by": signed["cashier"]} if signed else {}) | record
        return record | ({"signed": signed} if signed else {})

    def _add_money(
        self, line: int, record: Record, cells: Fields, total: Decimal | None
    ) -> Iterator[Caution]:
        counts = self._denominations.pieces(self._counted(cells))
        chips = {chip: count for chip, count in counts.items() if count}
        other, apart = self._added(cells, "other"), {f: self._added(cells, f) for f in _NOT_COUNTED}
        main = "chips" if "chips" in self.names else "cash"
        notes, subtotal = (
            sum(Decimal(chip) * n for chip, n in chips.items()),
            self._sum(cells, main),
        )
        if subtotal is None and main == "chips" and apart["markers"]:
            subtotal = Decimal(0)
        # A subtotal of cash may hold the coin.
        if counts and subtotal is not None and subtotal not in (notes, notes + other):
            raise _miscounted("denominations", notes, subtotal).about(main)
        worth, has_parts = (
            (notes if counts else subtotal or 0) + other,
            counts or subtotal is not None,
        )
        if total is None and not (has_parts or other):
            raise BadRecord("missing-field", "the row has no amount", "fill it in", field="amount")
        left_out = sum(apart.values())
        if total is not None and has_parts and total - worth not in (0, left_out, *apart.values()):
            raise _miscounted("denominations" if counts else "parts that are read", worth, total)
        record["amount"] = f"{worth if has_parts or total is None else total - left_out:f}"
        for field in filter(apart.get, apart):
            yield Caution(line, f"{field}-in-count", _NOT_COUNTED[field], field=field)
        # Only a count can hold more than its denominations.
        if chips and (not other or record["type"] == "count"):
            record |= {"chips": chips} | ({"other": f"{other:f}"} if other else {})
            # Notes that are counted by denomination are still cash.
            if record["type"] == "cage":
                record.setdefault("tender", "cash")

    def _added(self, cells: Fields, name: str) -> Decimal:
        fields = (field for field in self._money if field.partition(".")[0] == name)
        return sum((self._sum(cells, field) or Decimal(0) for field in fields), Decimal(0))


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


def _slip(cells: Fields) -> Record:
    """A slip's number, and its series, which may stand before the number as in `F-1042`."""
    text = paper_number(cells.get("slip", cells.get("serial", "")), "slip") or ""
    if not (match := re.fullmatch(r"#? ?(.*?)[- #/]*([0-9]{1,15})", text)):
        fault = "{cell:quoted} is no slip number" if text else "the row has no slip number"
        raise BadRecord("bad-value", fault, "write it like 1042 or F-1042", field="slip", cell=text)
    series = "-".join(filter(None, [label(cells.get("series", ""), "series"), match[1]]))
    return {"slip": int(match[2])} | ({"series": series} if series else {})
