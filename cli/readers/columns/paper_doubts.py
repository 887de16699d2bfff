"""Judges a column of paperwork that is not read: whether it is harmless, or what it could hold."""

import re
from collections.abc import Sequence

from cli.readers.columns import chip_sets, looks, paper
from cli.readers.columns.unread import Doubt
from cli.readers.formats.cells import FileSheet, is_nothing, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.spellings import section
from cli.readers.values import dates, words
from cli.readers.values.denominations import denomination, larger_reading
from ledger.messages import Message

# What no kind of paper needs for its money, its patron or its day.
_BESIDE_THE_BOOKS = ("game", "window", "shift", "by", "series", "box", "table", *paper.SIGNERS)
_IDS = ("patron", "table", "serial", "slip", "marker", "box", "by", "shift", "window")
_MOST_IDS = 4
_NAME = r"\D+[ ,]\D+"
_NEEDED = {
    "inventory": ("table",),
    "slips": ("slip", "table"),
    "count": ("table",),
    "markers": ("marker", "patron", "table"),
    "cage": ("patron",),
    "goodwill": ("table",),
    "copies": ("table",),
}
_NO_BUY_INS = Message(
    "the rows would be recorded at the cage; a table's buy-ins go in as a table log, with the "
    "columns id, type (buy_in), at, table, amount and patron"
)
_NO_SET = Message(
    "if these are a set of chips, an auditor first names it with <act define_chip_set>"
)
_BY_ROW = Message("give each chip set its own row, and its name in a column headed Chip set")
_WITH_SETS = Message("as the amount it includes the other chip sets, and as the chips it does not")
_TIMES = (
    *("at", "day", "date", "opener_at", "closer_at"),
    *("repaid_at", "repaid_date", "transferred_at", "transferred_date"),
)


class PaperDoubts:
    def __init__(
        self, sheet: FileSheet, kind: Paper, columns: paper.PaperColumns, setting: Setting
    ) -> None:
        self._sheet, self._kind, self._columns = sheet, kind, columns
        self._given, self._sets = setting.options.columns, setting.chip_sets
        filled = {*columns.fields, *columns.constants, *self._given}
        filled |= {"table"} if setting.options.table else set()
        # A slip's number may be called a serial, and a receipt's a slip.
        filled |= {"slip", "serial"} if filled & {"slip", "serial"} else set()
        filled |= set() if self._sets else {"chip_set", "sets"}
        filled.add("slip" if kind == "cage" else "serial")
        self._unfilled = [field for field in paper.fields_of(kind) if field not in filled]

    def _free(self, fields: Sequence[str]) -> list[str]:
        return [field for field in fields if field in self._unfilled]

    def of(self, column: str) -> Doubt | None:
        header, cells = self._sheet.headers[column], self._sheet.samples[column]
        named, hints = paper.field_of(self._sheet, column), looks.hints(header)
        if self._is_displaced(column, named) or denomination(header) in self._columns.denominations:
            return None
        if self._kind in paper.BY_SET and (doubt := self._of_chip_sets(column, named)):
            return doubt
        for field in self._free(paper.WORDED):
            if any(plain(cell)[1:] and paper.word_for(field, cell, self._kind) for cell in cells):
                return Doubt(field)
        if key(header) in section("cells")["remarks"] or looks.has_word(header, "remarks"):
            is_type = "type" in self._unfilled and self._kind not in ("count", "goodwill")
            return Doubt("type") if is_type and paper.last_resort(header) == "type" else None
        if "status" in hints or any(words.status(cell) == "cancelled" for cell in cells):
            return Doubt("status")
        if looks.are_times(cells):
            return self._of_times(column, named)
        # A column under a field's own header is unread only because its cells do not fit.
        if named not in self._unfilled and self._is_harmless(column, named):
            return None
        if named == "table" and self._kind == "cage":
            return Doubt(None, is_unclear=True, note=_NO_BUY_INS)
        if named in self._columns.fields and named not in ("type", "by", *paper.SEVERAL):
            return Doubt(named, self._free(_IDS)[:_MOST_IDS] if named not in paper.MONEY else ())
        is_money = looks.are_money(cells) or looks.are_round(cells)
        is_id = "patron" in hints or looks.header_words(header) & {"id", "no", "number", "code"}
        if looks.are_numbers(cells) and (is_money or "money" in hints) and not is_id:
            return self._of_money(header)
        likely = self._free([*sorted(hints), *_NEEDED[self._kind]])
        if looks.header_words(header) & {"badge", "emp", "employee", "operator", "teller"}:
            others = [*likely, *self._free(_IDS)[:_MOST_IDS]]
            likely = self._free(["cashier" if self._kind == "cage" else "by"])
            # A badge may be a patron's card, unless another column gives the patron.
            if "patron" in others and looks.header_words(header) == {"badge"}:
                return Doubt(None, [*likely, *others], is_unclear=True)
            return Doubt(next(iter(likely), None), others)
        others = self._free(_IDS)[:_MOST_IDS]
        if looks.are_numbers(cells):
            others += self._of_money(header).others
        elif not any(re.search(r"\d\D*\d|\D\d", plain(cell)) for cell in cells):
            others += [*self._free(paper.WORDED), "status"]
        if named == "type" and not likely:
            return Doubt(None, ["type", *others], is_unclear=True)
        if likely[:1] == ["patron"] and all(re.fullmatch(_NAME, plain(cell)) for cell in cells):
            return Doubt(None, [*likely, *others], is_unclear=True)
        # A yes or a no, or a word about money, may change what the row's sum is.
        is_flag = all(words.truth(cell) is not None for cell in cells)
        about_money = "money" in hints or looks.header_words(header) & {*paper.TENDERS, "behalf"}
        names_money = any(paper.field_named(plain(cell)) in paper.MONEY for cell in cells)
        if is_flag or ((about_money or names_money) and not likely):
            return Doubt(None, [*likely, *others], is_unclear=True)
        return Doubt(next(iter(likely), None), others)

    def _of_chip_sets(self, column: str, named: str | None) -> Doubt | None:
        header, cells = self._sheet.headers[column], self._sheet.samples[column]
        texts = [plain(cell) for cell in cells]
        kinds = {self._sets.get(chip_sets.set_named(t, self._sets) or "") for t in texts}
        is_of_sets = kinds - {None} or "rolling" in map(chip_sets.kind_named, texts)
        # A remark is asked about in its own row.
        is_aside = any(looks.has_word(header, words) for words in ("staff", "places", "remarks"))
        if is_of_sets and not is_aside and "chip_set" not in self._columns.fields:
            return Doubt(None, ["chip_set"], is_unclear=True, note=None if self._sets else _NO_SET)
        if named == "amount" and "sets" in self._columns.fields and "amount" in self._unfilled:
            return Doubt(None, self._free(("amount", "chips")), is_unclear=True, note=_WITH_SETS)
        if chip_sets.names_other_set(header, self._sets) and not looks.has_word(header, "staff"):
            fields = ["sets"] if looks.are_numbers(cells) and not re.search(r"\d", header) else []
            return Doubt(None, fields, is_unclear=True, note=None if fields else _BY_ROW)
        if not self._sets and chip_sets.kind_named(header) in ("rolling", "promotional"):
            return Doubt(None, self._of_money(header).others, is_unclear=True, note=_NO_SET)
        return None

    def _is_displaced(self, column: str, named: str | None) -> bool:
        """Whether the user has given its field another column, or none."""
        if named is None or named not in self._given:
            return False
        is_rival = named not in paper.SEVERAL and paper.fits(self._sheet, column, named, self._kind)
        return is_rival or not self._given[named]

    def _of_times(self, column: str, named: str | None) -> Doubt | None:
        header, cells = self._sheet.headers[column], self._sheet.samples[column]
        is_dated = len(self._free(("day", "date"))) < 2
        is_timed = "at" not in self._unfilled or self._kind == "count"
        if is_dated and (looks.has_word(header, "dates") or named in ("shift", "date", "at")):
            has_clock = any(":" in plain(cell) for cell in cells)
            if is_timed or not has_clock:
                return None
        likely = "day"
        if any(dates.clock(cell) or ":" in plain(cell) for cell in cells):
            likely = "at"
        return Doubt(likely if likely in self._unfilled else None, self._free(_TIMES))

    def _has_money(self) -> bool:
        return bool(self._columns.denominations or self._columns.fields.keys() & {*paper.MONEY})

    def _of_money(self, header: str) -> Doubt:
        fields = [f for f in paper.fields_of(self._kind) if f in paper.MONEY]
        others = [f for f in fields if f in self._unfilled or f in paper.SEVERAL]
        others = [field for field in others if field != "sets" or self._sets]
        if not self._has_money():
            return Doubt("amount", others)
        # Only cash and a total can show whether it is part of the count.
        read = self._columns.fields
        has_parts = self._columns.denominations or "cash" in read
        if self._kind != "count" or "amount" not in read or not has_parts:
            return Doubt(None, others, is_unclear=True)
        parts = looks.header_words(header)
        if parts & {*section("summaries")["slips"]}:
            return Doubt(None, others, is_unclear=True)
        return Doubt("markers" if parts & {"marker", "iou"} else "other", others, is_unclear=True)

    def _is_harmless(self, column: str, named: str | None) -> bool:
        header, cells = self._sheet.headers[column], self._sheet.samples[column]
        texts, hints = [plain(cell) for cell in cells], looks.hints(header)
        is_staff = looks.has_word(header, "staff")
        if ("patron" in hints or "name" in looks.header_words(header)) and not is_staff:
            is_name = "name" in key(header) or all(re.fullmatch(_NAME, t) for t in texts)
            if "patron" in paper.fields_of(self._kind):
                return is_name and self._restates(column, "patron")
            if self._kind == "copies":
                return True
        if looks.has_word(header, "balances"):
            return self._has_money() and not self._shows_payments(column)
        if looks.are_money(cells) or (looks.are_round(cells) and "money" in hints):
            return False
        if named == "type":
            return self._kind == "count" and all(paper.type_named(cell, "count") for cell in cells)
        if named in ("serial", "slip"):
            return not self._free(("slip", "marker"))
        if named == "table" and self._kind != "cage":
            return self._restates(column, "table")
        if named == "table" and self._is_log_of_buy_ins(column):
            return False
        if self._free(_NEEDED[self._kind]):
            # Cash may have no patron, but only a plain header shows that this is not the patron.
            is_place = self._kind == "cage" and looks.has_word(header, "places")
            return is_staff or is_place or named in _BESIDE_THE_BOOKS
        if [*map(larger_reading, cells)] == [*range(1, len(cells) + 1)] and (
            looks.has_word(header, "row_numbers") or column.startswith("#")
        ):
            return True
        if "by" in looks.header_words(header) and not is_staff and named is None:
            # Under `Paid by` stands an employee's number, or else a tender.
            return "tender" not in self._unfilled or all(re.search(r"\d", text) for text in texts)
        return is_staff or named in _BESIDE_THE_BOOKS or looks.has_word(header, "places")

    def _is_log_of_buy_ins(self, table: str) -> bool:
        """Whether every row of what seems to be a cage log has a table, and buys chips."""
        types = self._sheet.samples.get(self._columns.fields.get("type", ""), [])
        has_tables = all(table in row.cells for row in self._sheet.rows())
        return has_tables and {paper.type_named(t, "cage") for t in types} == {"chip_purchase"}

    def _shows_payments(self, column: str) -> bool:
        """Whether a marker's balance is below its amount, where no other column says why."""
        read = self._columns.fields
        is_owed = looks.header_words(self._sheet.headers[column]) & {"balance", "outstanding"}
        if self._kind != "markers" or not is_owed or read.keys() & {"type", "repaid"}:
            return False
        issued = read.get("amount") or read.get("issued", "")
        return any(
            larger_reading(row.cells[column]) < larger_reading(row.cells.get(issued, ""))
            for row in self._sheet.rows()
            if column in row.cells
        )

    def _restates(self, column: str, field: str) -> bool:
        """Whether every row that has this column has the field too, as a name has its id."""
        read = self._columns.fields.get(field)
        return read is not None and not any(
            column in row.cells and is_nothing(row.cells.get(read, ""))
            for row in self._sheet.rows()
        )
