"""Reads the cells of one row of paperwork into records, which lack only their time and id."""

import re
from collections.abc import Iterator
from decimal import Decimal

from cli.readers.columns.paper import PARTS, TENDERS, PaperColumns
from cli.readers.formats.cells import Fields, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.phrases import column_for
from cli.readers.records.paper_sets import SetColumns
from cli.readers.records.paper_sums import PaperSums, Record
from cli.readers.records.paper_words import PaperWords
from cli.readers.remarks import Caution
from cli.readers.spellings import section
from cli.readers.values import amounts
from cli.readers.values.denominations import larger_reading
from cli.readers.values.labels import label, paper_number
from ledger.errors import BadRecord
from ledger.events.cash import SLIP_ROLES
from ledger.events.tables import BACCARAT
from projections.compliance.cash_book import side_of

_LABELS = {
    "open_table": ("table", "shift", "game"),
    "count": ("table", "shift"),
    "issue_marker": ("table", "marker", "patron"),
    "repay_marker": ("table", "marker"),
    "transfer_marker": ("table", "marker"),
    "cage": ("patron", "marker", "foreign_currency", "country"),
    "pay_goodwill": ("table", "patron", "reason"),
}
_DEFAULT_TYPES: dict[Paper, str] = {"count": "count", "markers": "issue_marker"}
_DEFAULT_TYPES["goodwill"] = "pay_goodwill"
_WANTED = {
    "inventory": "Opener or Closer",
    "slips": "Fill or Credit",
    "copies": "Fill, Credit or Marker",
    "markers": "Issue, Front money, Payment or Transfer",
    "cage": "a kind such as Chip purchase, Chip redemption, Deposit or Marker payment",
}
# A tender that names what the patron handed in does not say what the cage paid it in.
_HANDED_IN = {"check_cashing": "check", "chip_redemption": "chips"}
_FATES = "repay_marker", "transfer_marker", "return_check"


class PaperRows:
    """Its `sums` must be settled before `records` is called."""

    def __init__(
        self, sheet: FileSheet, kind: Paper, columns: PaperColumns, setting: Setting
    ) -> None:
        self._kind, self._setting = kind, setting
        self.names = {field: sheet.headers[column] for field, column in columns.fields.items()}
        self.words = PaperWords(sheet, kind, columns, setting)
        self.sums = PaperSums(sheet, kind, columns, setting)
        self._sets = SetColumns(self.names, self.words, self.sums, setting)

    def records(self, line: int, cells: Fields) -> Iterator[tuple[str, Record] | Caution]:
        """Each record, with the part of the row that it comes from, such as `closer`."""
        if currency := cells.get("currency"):
            amounts.require_own_code(currency, self._setting.currency)
        stated_type, parts = self.type_of(line, cells), self._parts(cells)
        parts |= {
            p: n for p, n in self._sets.parts(line, cells, self._kind).items() if p not in parts
        }
        is_wide = self._kind == "markers" and stated_type not in _FATES
        if "amount" in cells and is_wide and parts.keys().isdisjoint({"issued", "drawn"}):
            parts = {"": self.sums.read(cells, "amount")} | parts
        is_whole = len(parts) <= 1 and not parts.keys() & TENDERS
        for part, amount in (parts or {"": self.sums.read(cells, "amount")}).items():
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
                is_out = type in ("credit", "return_check")
                is_out = is_out or (self._kind == "cage" and side_of(type) == "out")
                amount = abs(amount) if amount and is_out else amount
                if amount and amount < 0:
                    raise _reversal(amount)
                sets = self._sets.amounts(line, cells, part)
                own = cells if is_whole else {}
                yield from self.sums.add_to(line, record, own, amount, {} if part else sets)
                self._sets.add_to(line, record, cells, sets)
                self.sums.add_foreign_cash(record, cells)
            yield part, record

    def type_of(self, line: int, cells: Fields) -> str | None:
        is_marker = self._kind == "copies" and "marker" in cells
        default = "marker" if is_marker else _DEFAULT_TYPES.get(self._kind)
        return self.words.read(line, cells, "type") or default

    def _parts(self, cells: Fields) -> dict[str, Decimal | None]:
        """The amounts in columns of their own. A zero is none, except in a tray."""
        parts = {p: self.sums.read(cells, p) for p in PARTS[self._kind] if p != "transferred"}
        filled = {p: n for p, n in parts.items() if n or (n == 0 and self._kind == "inventory")}
        if self._kind == "cage" and self.names.keys() & {"cash", "check", "wire"}:
            filled = {p: n for p in TENDERS if (n := self.sums.read(cells, p))}
            if "cash" not in self.names and filled:
                rest = (self.sums.read(cells, "amount") or 0) - sum(filled.values())
                filled = ({"cash": Decimal(rest)} if rest and "amount" in cells else {}) | filled
            # Chips beside another tender are what was traded for it.
            return {p: n for p, n in filled.items() if p != "other" or len(filled) == 1}
        transferred = cells.get("transferred", "")
        is_empty = key(plain(transferred)) in ("", "no", "n", "false") or (
            amounts.readings(transferred) and not larger_reading(transferred)
        )
        if not is_empty or cells.keys() & {"transferred_at", "transferred_date"}:
            return {**filled, "transferred": None}
        return {**filled}

    def _cage_kind(self, line: int, cells: Fields, row_type: str | None, part: str) -> str | None:
        if row_type == "return_check":
            return row_type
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
        if type == "return_check":
            if "marker" not in cells:
                fault = "the row of a returned check has no marker's number"
                remedy = "fill it in; for a deposit's check, use <act return_check>"
                raise BadRecord("missing-field", fault, remedy, field="marker")
            return record | {"marker": paper_number(cells["marker"], "marker")}
        if self._kind == "cage":
            record = {"type": "cage", "kind": type}
        elif self._kind == "copies":
            record = {"type": "cage_copy", "kind": type} | _number_of_copy(cells, type)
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


def _reversal(amount: Decimal) -> BadRecord:
    return BadRecord(
        "bad-amount",
        "the amount, {amount}, must be above zero",
        "if the row reverses another, write Void beside both in a column headed Status; if that "
        "one is in the ledger, <act void> it",
        field="amount",
        amount=f"{amount:,f}",
    )


def _number_of_copy(cells: Fields, kind: str) -> Record:
    if kind != "marker":
        slip = _slip({"serial": cells.get("marker", ""), **cells})
        return {"number": str(slip.pop("slip"))} | slip
    cell = cells.get("marker") or cells.get("slip") or cells.get("serial", "")
    if (number := paper_number(cell, "marker")) is None:
        raise BadRecord(
            "missing-field", "the row has no marker's number", "fill it in", field="marker"
        )
    return {"number": number}


def _slip(cells: Fields) -> Record:
    """A slip's number, and its series, which may stand before the number as in `F-1042`."""
    text = paper_number(cells.get("slip", cells.get("serial", "")), "slip") or ""
    if not (match := re.fullmatch(r"#? ?(.*?)[- #/]*([0-9]{1,15})", text)):
        fault = "{cell:quoted} is no slip number" if text else "the row has no slip number"
        raise BadRecord("bad-value", fault, "write it like 1042 or F-1042", field="slip", cell=text)
    series = "-".join(filter(None, [label(cells.get("series", ""), "series"), match[1]]))
    return {"slip": int(match[2])} | ({"series": series} if series else {})
