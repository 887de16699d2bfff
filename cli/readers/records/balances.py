"""Reads an aged list: the debts and the deposits that a casino has when it starts its ledger."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from cli.readers.columns import balances
from cli.readers.columns import paper as paper_columns
from cli.readers.columns.units import require_own_currency
from cli.readers.columns.unread import account_for_columns
from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Fields, FileSheet, encode, key, plain
from cli.readers.options import Setting
from cli.readers.records.lines import SheetLine
from cli.readers.records.paper_sheet import PaperRow, ask_about_names, paper_rows
from cli.readers.records.paper_sums import Record
from cli.readers.records.paper_words import PaperWords
from cli.readers.records.row_questions import RowQuestions
from cli.readers.remarks import Answer, Caution, Fact, OpenQuestion, Remark, Skipped
from cli.readers.spellings import section
from cli.readers.values import amounts
from cli.readers.values.labels import label, paper_number
from cli.readers.values.time_columns import TimeColumns
from ledger.errors import BadRecord, Refusal
from ledger.events.streams import name
from ledger.importing.line import Line
from ledger.messages import Message

_SIGNERS = "prepared", "approved"
_DATES = {"issued_on": "date", "as_of": "day"}
_NO_DATES = Message(
    "the list gives no date of issue, so each debt is dated by the least age of its column"
)


def opening_balances(sheet: FileSheet, setting: Setting, file: str) -> Iterator[Line | Remark]:
    reader = _AgedList(sheet, setting, file)
    rows = [*paper_rows(sheet, "balances", reader.columns, setting, reader.questions)]
    yield from reader.survey([row for row in rows if isinstance(row, PaperRow)])
    for item in rows:
        if not isinstance(item, PaperRow):
            yield item
        elif reader.is_left_out(item):
            yield Skipped("as answered")
        else:
            try:
                yield from [*reader.lines(item)]
            except Refusal as refusal:
                yield Line(item.row.line, encode(item.cells), False, refusal.with_traceback(None))
    yield from (*reader.words.remarks(), *reader.questions.asked())


class _AgedList:
    def __init__(self, sheet: FileSheet, setting: Setting, file: str) -> None:
        self._sheet, self._setting = sheet, setting
        self.columns = balances.assign(sheet, setting, file)
        self.words = PaperWords(sheet, "balances", self.columns, setting)
        self.questions = RowQuestions(sheet, setting)
        self._names = {f: sheet.headers[column] for f, column in self.columns.fields.items()}
        self._money = [field for field in self._names if field.startswith("amount")]
        self._amounts = amounts.AmountColumns(setting, is_paper=True)
        self._dates = TimeColumns(setting, {_DATES[f]: self._names.get(f, "As of") for f in _DATES})
        titles = paper_columns.titles_of(sheet, file)
        self._called = next(filter(paper_columns.WRITTEN_OFF.search, titles), "")
        self._ids: Counter[str] = Counter()

    def survey(self, rows: list[PaperRow]) -> Iterator[Remark]:
        sheet, setting, (fields, _, constants) = self._sheet, self._setting, self.columns
        headers = defaultdict(list)
        for field, header in self._names.items():
            part = field.partition(".")[2]
            headers["ages" if part.isdigit() else part or field].append(header)
        yield Fact("columns", {field: " + ".join(own) for field, own in headers.items()})
        yield Fact("titles", {field: plain(cell) for field, cell in constants.items()})
        require_own_currency(sheet, [fields[field] for field in self._money], setting.currency)
        sheet.samples.clear()
        sheet.sample(row.cells for row, _ in rows if not row.fault)
        read = {column: field.rpartition(".")[2] for field, column in fields.items()}
        read = {column: "amount" if field.isdigit() else field for column, field in read.items()}
        yield from account_for_columns(
            sheet, setting, read, lambda column: balances.doubt_of(sheet, column, fields)
        )
        yield from ask_about_names(sheet, self.columns, setting.options)
        for row, cells in rows:
            self._dates.see(row.line, {_DATES[f]: cells[f] for f in _DATES if f in cells})
            for field in cells.keys() & self._money:
                self._amounts.see(row.line, self._names[field], cells[field])
        yield from self._amounts.settle()
        yield from self._dates.settle(timed_by=())
        if not (setting.options.day or "as_of" in {*fields, *constants}):
            text = Message(
                "nothing says on which day these were the balances; write “As of” and the date "
                "above the headers, or give it with <option day>"
            )
            answer = Answer("day", setting.today, Message("they are today's balances"))
            yield OpenQuestion(sheet.line, "as-of", text, (answer,), has_likely=False)
        if not (setting.is_of_user or setting.options.signed or fields.keys() >= {*_SIGNERS}):
            raise Unreadable(
                sheet.line,
                "opening balances take two people",
                "import them with <option user>, give <option signed> for each of the two, or "
                "add the columns Prepared by and Approved by",
                field="signed",
            )

    def is_left_out(self, paper: PaperRow) -> bool:
        is_skipped = "type" in paper.cells and self.words.is_skipped(paper.cells["type"])
        line, status = paper.row.line, plain(paper.cells.get("status", self._called))
        if status and key(status) not in section("cells")["owed"] and not is_skipped:
            text = Message("{cell:quoted} may mean that this is no longer owed", cell=status)
            keep = Message("it is owed: bring it forward")
            is_skipped = self.questions.skips(line, "unsure-status", text, keep, None)
        return is_skipped or self.questions.skips_struck(line)

    def lines(self, paper: PaperRow) -> Iterator[Line | Remark]:
        row, cells = paper
        if row.fault:
            raise row.fault
        if not (parts := self._parts(cells)):
            # An accountant writes zero as a dash.
            written = [plain(row.cells.get(self.columns.fields[f], "")) for f in self._money]
            if not any(re.search("[-–—0]", text) for text in written):
                fault, remedy = "the row has no balance", "fill it in, with 0 if nothing is owed"
                raise BadRecord("missing-field", fault, remedy, field="amount")
            yield Skipped("no amount")
        for part, amount in parts.items():
            record = self._record(row.line, cells, part) | {"amount": f"{amount:f}"}
            if part.isdigit() and "issued_on" not in cells:
                yield Caution(row.line, "no-issue-date", _NO_DATES, field="issued_on")
            marks = record.get("patron"), record.get("issued")
            marks = (record["marker"], None) if "marker" in record else marks
            id = name("balance", record["kind"], *filter(None, marks))
            self._ids[id] += 1
            if self._ids[id] > 1 and "marker" not in record:
                id += f"#{self._ids[id]}"
                text = Message("an earlier row has a balance of this kind for this patron too")
                keep = Message("it is another balance: record both")
                if self.questions.skips(row.line, "same-paper", text, keep, None, id):
                    continue
            yield SheetLine(row.line, encode({"id": id} | record))

    def _parts(self, cells: Fields) -> dict[str, Decimal]:
        """The sums that are not zero, each under its kind or its least age, or else under ""."""
        sums = {
            field.partition(".")[2]: Decimal(amount)
            for field in self._money
            if (amount := self._amounts.read("amount", self._names[field], cells.get(field, "")))
        }
        if "safekeeping" in sums:
            sums["front_money"] = sums.get("front_money", 0) + sums.pop("safekeeping")
        aged = [sums[part] for part in sums if part.isdigit()]
        if aged and (total := sums.pop("", sum(aged))) != sum(aged):
            raise BadRecord(
                "conflicting-values",
                "the ages add up to {aged}, and the balance is {total}",
                "mend one of them",
                field="amount",
                aged=f"{sum(aged):,f}",
                total=f"{total:,f}",
            )
        return {part: amount for part, amount in sums.items() if amount}

    def _record(self, line: int, cells: Fields, part: str) -> Record:
        if currency := cells.get("currency"):
            amounts.require_own_code(currency, self._setting.currency)
        kind = balances.OWN_COLUMNS.get(part) or self.words.read(line, cells, "type")
        if kind is None and "type" not in self._names and ("marker" in cells or part.isdigit()):
            kind = "marker"
        if kind is None:
            fault = "the row does not say what kind of balance it is"
            remedy = "put Marker, Front money or Returned check in a column headed Type"
            raise BadRecord("missing-field", fault, remedy, field="type")
        day = self._day(cells)
        at = self._setting.calendar.start_of(str(day))
        record: Record = {"type": "opening_balance", "at": at, "kind": kind}
        if "patron" in cells:
            record["patron"] = paper_number(cells["patron"], "patron")
        if kind != "front_money":
            # A row's number is that of its main debt.
            if "marker" in cells and not (part == "returned_check" and "amount" in cells):
                record["marker"] = paper_number(cells["marker"], "marker")
            if "issued_on" in cells:
                record["issued"] = str(self._dates.written("date", cells["issued_on"]).day)
            elif part.isdigit():
                record["issued"] = str(day - timedelta(days=int(part)))
        signed = {role: label(cells[role], role) for role in _SIGNERS if role in cells}
        signed = {**self._setting.options.signed} or signed
        return record | {"signed": {} if self._setting.is_of_user else signed}

    def _day(self, cells: Fields) -> date:
        """The day of the balances."""
        if self._setting.options.day or "as_of" not in {*self._names, *cells}:
            return date.fromisoformat(self._setting.options.day or self._setting.today)
        return self._dates.written("day", cells.get("as_of", "")).day
