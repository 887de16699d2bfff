"""Reads a day's paperwork as it is kept, such as an inventory, a count or the cage's log."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import pairwise

from cli.readers.columns import paper
from cli.readers.columns.paper_doubts import PaperDoubts
from cli.readers.columns.paper_matching import assign
from cli.readers.columns.statuses import StatusColumns
from cli.readers.columns.units import require_own_currency
from cli.readers.columns.unread import account_for_columns
from cli.readers.formats.cells import Fields, FileRow, FileSheet, encode, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.records.lines import SheetLine
from cli.readers.records.paper_ids import ID_NEEDS, TRAYS, paper_id
from cli.readers.records.paper_remarks import remark_on, unread_set, unshown_payment
from cli.readers.records.paper_rows import PaperRows
from cli.readers.records.paper_sets import join_set
from cli.readers.records.paper_sheet import PaperRow, ask_about_names, paper_rows
from cli.readers.records.paper_sums import Record
from cli.readers.records.paper_times import PaperTimes, When
from cli.readers.records.row_questions import RowQuestions
from cli.readers.remarks import Caution, Fact, OpenQuestion, Remark, Skipped
from cli.readers.spellings import section
from cli.readers.values.labels import label
from ledger.errors import Refusal
from ledger.importing.line import Line
from ledger.messages import Message

_OF_THE_ROWS_DAY = ("fill", "credit", "issue_marker", "cage", "pay_goodwill")
_IDENTIFIERS = ("slip", "serial", "marker", "type")


@dataclass
class _Entry:
    line: int
    part: str
    record: Record
    cells: Fields
    when: When
    is_void: bool
    local: datetime | None = None
    doubt: Message | None = None
    """What in the row may mean that it does not count."""

    def opening(self) -> tuple[object, ...]:
        return self.record.get("table"), self.when.day, key(plain(self.cells.get("shift", "")))


def paperwork(
    sheet: FileSheet, kind: Paper, setting: Setting, file: str
) -> Iterator[Line | Remark]:
    """The lines are in the sheet's order."""
    reader = _Paperwork(sheet, kind, setting, file)
    rows = [*paper_rows(sheet, kind, reader.columns, setting, reader.questions)]
    yield from reader.survey([row for row in rows if isinstance(row, PaperRow)])
    entries: list[_Entry] = []
    for row in rows:
        for item in reader.read(*row) if isinstance(row, PaperRow) else [row]:
            if isinstance(item, _Entry):
                entries.append(item)
            else:
                yield item
    if kind == "inventory":
        yield from reader.join_sets(entries)
        yield from reader.pair(entries)
    yield from reader.ask_about_dates(entries)
    yield from reader.lines(entries)
    yield from (*reader.rows.words.remarks(), *reader.statuses.words.remarks())
    yield from (*reader.times.questions, *reader.questions.asked())


class _Paperwork:
    def __init__(self, sheet: FileSheet, kind: Paper, setting: Setting, file: str) -> None:
        self.sheet, self.kind, self.setting = sheet, kind, setting
        self.columns = assign(sheet, kind, setting, file)
        self.rows = PaperRows(sheet, kind, self.columns, setting)
        self.times = PaperTimes(setting, self.rows.names)
        self.questions = RowQuestions(sheet, setting)
        self.read_as = {
            column: f"pieces of {chip}" for chip, column in self.columns.denominations.items()
        }
        self.read_as |= {c: field.partition(".")[0] for field, c in self.columns.fields.items()}
        taken = {*self.read_as, *map(sheet.named, setting.options.ignore)}
        free = [column for column in sheet.headers if column not in taken]
        fates = paper.types_of("markers") if kind == "markers" else {}
        self.statuses = StatusColumns(sheet, free, setting.options, settled=fates)
        self.read_as |= dict.fromkeys(self.statuses.columns, "status")

    def survey(self, rows: list[PaperRow]) -> Iterator[Remark]:
        sheet, (fields, chips, constants) = self.sheet, self.columns
        headers: dict[str, list[str]] = defaultdict(list)
        for field, column in (*fields.items(), *(("denominations", c) for c in chips.values())):
            headers[field.partition(".")[0]].append(sheet.headers[column])
        joints = {field: " " if field == "denominations" else " + " for field in headers}
        yield Fact("columns", {field: joints[field].join(own) for field, own in headers.items()})
        if constants:
            yield Fact("titles", {field: plain(cell) for field, cell in constants.items()})
        money = [column for field, column in fields.items() if field in paper.MONEY]
        require_own_currency(sheet, [*money, *chips.values()], self.setting.currency)
        # Titles and totals between the papers are no values of their columns.
        sheet.samples.clear()
        sheet.sample(row.cells for row, _ in rows if not row.fault)
        doubts = PaperDoubts(sheet, self.kind, self.columns, self.setting)
        yield from account_for_columns(sheet, self.setting, self.read_as, doubts.of)
        yield from ask_about_names(sheet, self.columns, self.setting.options)
        for row, cells in rows:
            if not row.fault:
                self.rows.sums.see(row.line, cells)
                self.times.see(row.line, cells)
        yield from self.rows.sums.settle()
        yield from self.times.settle()

    def read(self, row: FileRow, cells: Fields) -> Iterator[_Entry | Line | Remark]:
        if "type" in cells and self.rows.words.is_skipped(cells["type"]):
            yield Skipped("as answered")
            return
        row_status = self.statuses.of(row)
        status, says = row_status.status, self.statuses.quoted(row_status)
        for field in {"amount", "type", "table"} & cells.keys():
            if key(plain(cells[field])) in section("status")["cancelled"]:
                status, says = "cancelled", Message("{cell:quoted}", cell=str(cells[field]))
        if is_void := status == "cancelled":
            text = Message("a row was not recorded, for {says}", says=says)
            if self.kind == "slips":
                text = Message("{void}; account for its number with <act spoil_slip>", void=text)
            yield Skipped("void")
            yield Caution(row.line, "cancelled", text, apart=True, field="status")
        elif is_void := self.questions.skips_struck(row.line):
            yield Skipped("void")
        doubt = self._doubt(row, cells, status, says)
        try:
            if row.fault:
                raise row.fault
            if not (
                self.rows.sums.has_money(cells)
                or cells.keys() & {*_IDENTIFIERS} - {*self.columns.constants}
                or cells.get("at")
            ):
                yield Skipped("no amount")
                yield Caution(
                    row.line,
                    "no-amount",
                    Message("a row has no amount, and was skipped"),
                    field="amount",
                )
                return
            items = [*self.rows.records(row.line, cells)]
            yield from [
                item
                if isinstance(item, Caution)
                else _Entry(
                    row.line, *item, cells, self.times.when(cells, item[0]), is_void, None, doubt
                )
                for item in items
            ]
        except Refusal as refusal:
            if not is_void:
                yield self._refused(row.line, cells, refusal)

    def _refused(self, line: int, cells: Fields, refusal: Refusal) -> Line:
        """The row, with as much as can be read of its id, its table, its time and its amount."""
        known: Record = {"type": self.kind}
        part, is_named, has_clock = "", False, False
        with suppress(Refusal):
            known["table"] = label(cells.get("table", ""), "table")
        with suppress(Refusal):
            if self.kind in ("slips", "inventory"):
                known["type"] = self.rows.type_of(line, cells) or self.kind
        with suppress(Refusal):
            items = self.rows.records(line, self.rows.sums.with_any_amount(cells))
            part, known = next(item for item in items if not isinstance(item, Caution))
            is_named = True
        known["amount"] = self.rows.sums.amount_if_legible(cells)
        with suppress(Refusal):
            known["day"] = str(self.times.when(_without_times(cells), part).day)
            when = self.times.when(cells, part)
            has_clock = when.clock is not None
            known["day"] = self._time(_Entry(line, part, known, cells, when, False))[1]
        with suppress(Refusal):
            # The id of a tray is that of the row with its cash chips.
            is_named = is_named and not (known["type"] in TRAYS and "chip_set" in known)
            if is_named and ID_NEEDS.get(known["type"], "day") in known:
                known["id"] = paper_id(known, cells, part, known.get("day", ""), has_clock)
        return Line(line, encode(cells), False, refusal.with_traceback(None), legible=encode(known))

    def _doubt(
        self, row: FileRow, cells: Fields, status: str | None, says: Message
    ) -> Message | None:
        """A remark on voiding; a paper that is pending; a marker that is paid, with no payment."""
        if status is None or (status == "pending" and self.kind not in ("markers", "inventory")):
            return Message("{says} may mean that the row does not count", says=says)
        remark = remark_on(self.sheet, self.kind, row, cells, self.read_as)
        if self.kind in paper.BY_SET and "chip_set" not in self.columns.fields:
            sets = self.setting.chip_sets
            remark = remark or unread_set(self.sheet, row, cells, self.read_as, sets)
        if remark or self.kind != "markers":
            return remark
        return unshown_payment(row, cells, self.statuses.columns)

    def ask_about_dates(self, entries: list[_Entry]) -> Iterator[OpenQuestion]:
        """Ask whether plain dates are gaming dates, unless a closer's date shows otherwise."""
        early = [e for e in entries if not e.is_void and self.times.is_in_doubt(e.when, e.cells)]
        if not early or _has_calendar_dates(entries):
            return
        # Under gaming dates, the clock goes past midnight while the date stays.
        is_gaming = any(
            after is early[0] and before.when.day == after.when.day
            for before, after in pairwise(entries)
        )
        column = self.sheet.option_name(self.columns.fields["date"])
        yield self.times.which_dates(
            early[0].line, early[0].when, column, "day" if is_gaming else "date"
        )

    def join_sets(self, entries: list[_Entry]) -> Iterator[Line | Remark]:
        """Move each row of another chip set into the opener or closer that has the cash chips."""
        of_sets = [entry for entry in entries if "chip_set" in entry.record]
        entries[:] = [entry for entry in entries if "chip_set" not in entry.record]
        trays: dict[tuple[object, ...], list[_Entry]] = defaultdict(list)
        for entry in entries if of_sets else ():
            trays[entry.opening(), entry.record["type"], entry.is_void].append(entry)
        for entry in (entry for entry in of_sets if not entry.is_void):
            cash = trays[entry.opening(), entry.record["type"], False]
            cash = [e for e in cash if e.when.clock == entry.when.clock] if cash[1:] else cash
            try:
                join_set(entry.record, [tray.record for tray in cash])
                cash[0].doubt = cash[0].doubt or entry.doubt
                yield Skipped("part of another row")
            except Refusal as refusal:
                yield self._refused(entry.line, entry.cells, refusal)

    def pair(self, entries: list[_Entry]) -> Iterator[Remark]:
        """Give each closer a time after its opener's."""
        if _has_gaming_dates(entries):
            yield Fact("date_column", "gaming dates, since a closer's time is before its opener's")
            for entry in entries:
                entry.when = entry.when._replace(is_gaming_day=True)
        openings: dict[tuple[object, ...], dict[str, list[_Entry]]] = {}
        timed = [entry for entry in entries if entry.when.clock is not None and not entry.is_void]
        for entry in timed:
            by_type = openings.setdefault(entry.opening(), {type: [] for type in TRAYS})
            by_type[entry.record["type"]].append(entry)
        for by_type in openings.values():
            openers, closers = by_type.values()
            opener = openers[0] if len(openers) == len(closers) == 1 else None
            for closer in closers:
                opened, closer.local = self.times.span(opener.when if opener else None, closer.when)
                if opener:
                    opener.local = opened

    def lines(self, entries: list[_Entry]) -> Iterator[Line | Remark]:
        timed = []
        for entry in entries:
            try:
                at, day = self._time(entry)
                id = paper_id(
                    entry.record, entry.cells, entry.part, day, entry.when.clock is not None
                )
                timed.append((at, day, id, entry))
                if not entry.is_void and (entry.when.clock or entry.record["type"] != "count"):
                    yield from self.times.doubt(entry.line, entry.when)
            except Refusal as refusal:
                yield self._refused(entry.line, entry.cells, refusal)
        twins: dict[str, list[_Entry]] = defaultdict(list)
        for _, day, id, entry in sorted(timed, key=lambda paper: (paper[0], paper[3].is_void)):
            record = entry.record
            earlier = twins[id]
            # A slip or a marker has one number for ever. Other papers may come twice.
            if earlier and record["type"] not in ("fill", "credit", "issue_marker"):
                id += f"#{len(earlier) + 1}"
            if not entry.is_void and self._skips(entry, id, day, earlier):
                yield Skipped("as answered")
                continue
            earlier.append(entry)
            if record["type"] in ("fill", "credit") and _is_of_markers_alone(entry):
                yield Skipped("only markers")
                continue
            text = encode({"id": id} | record)
            yield SheetLine(entry.line, text, is_void=entry.is_void)

    def _skips(self, entry: _Entry, id: str, day: str, earlier: list[_Entry]) -> bool:
        """Ask about a paper that is in doubt. Returns whether the user leaves it out."""
        line, ask = entry.line, self.questions.skips
        if entry.doubt and ask(line, "unsure-status", entry.doubt, Message("record it"), None, id):
            return True
        if "#" in id and (twin := next((e for e in earlier if _is_copy(entry, e)), None)):
            text = Message("the row is much like the one on line {line}", line=twin.line)
            is_equal = twin.record.get("amount") == entry.record.get("amount")
            keep = Message("it is another paper: record both")
            if ask(line, "same-paper", text, keep, "skip" if is_equal else None, id):
                return True
        stated = self.times.gaming_day(entry.cells)
        if stated and str(stated) != day and entry.record["type"] in _OF_THE_ROWS_DAY:
            text = Message(
                "the row's gaming date is {stated}, but its time is in the gaming day {booked}",
                stated=stated,
                booked=day,
            )
            if ask(line, "other-day", text, Message("record it on {day}", day=day), "keep", id):
                return True
        return self.questions.skips_future(line, day, id)

    def _time(self, entry: _Entry) -> tuple[str, str]:
        """Add the record's time and day to it. Returns its instant and its gaming day."""
        record, when, calendar = entry.record, entry.when, self.setting.calendar
        if when.clock is None:
            shift = label(entry.cells.get("shift", ""), "shift")
            moment = self.times.untimed(when, record["type"], shift).replace(tzinfo=calendar.zone)
        else:
            local = entry.local or when.local(self.setting.day_starts)
            moment = self.times.placed(entry.line, local, when.zone, record.get("table"))
        record["at"] = moment.isoformat()
        at, day = calendar.resolve(record["at"])
        stated = self.times.gaming_day(entry.cells) or (when.day if when.is_gaming_day else None)
        if record["type"] == "count":
            # A box is counted after its day, so a plain date is the day that it belongs to.
            day = record["day"] = str(stated or (when.day if "date" in entry.cells else day))
        elif record["type"] in TRAYS and stated:
            record |= {"day": str(stated)} if record["type"] == "open_table" else {}
            day = str(stated)
        return at, day


def _without_times(cells: Fields) -> Fields:
    """A row's cells, but for its times of day if it has a date beside them."""
    if cells.keys().isdisjoint({"date", "day"}):
        return cells
    return {field: cells[field] for field in cells if field != "at" and not field.endswith("_at")}


def _is_copy(entry: _Entry, twin: _Entry) -> bool:
    """Whether a row with another's id may be the same paper, written twice or written again."""
    new, old = entry.record, twin.record
    if twin.is_void or new.get("tender") != old.get("tender"):
        return False
    is_numbered = entry.cells.keys() & {"serial", "slip", "box"}
    sums = [Decimal(record.get("amount", 0)) for record in (new, old)]
    # A second count that differs by little is a recount, and otherwise another box.
    is_near = max(sums) - min(sums) <= (max(sums) / 20 if new["type"] == "count" else 0)
    return bool(is_numbered) or (new["at"] == old["at"] and is_near)


def _is_of_markers_alone(entry: _Entry) -> bool:
    return "markers" in entry.cells and not Decimal(entry.record["amount"])


def _has_calendar_dates(entries: list[_Entry]) -> bool:
    """Whether plain dates must be the calendar's: a table closes on the date after it opened."""
    by_table: dict[object, list[_Entry]] = defaultdict(list)
    for entry in entries:
        by_table[entry.record.get("table")].append(entry)
    return any(
        (first.record["type"], second.record["type"]) == tuple(TRAYS)
        and (second.when.day - first.when.day).days == 1
        for first, second, *_ in (of_table for of_table in by_table.values() if of_table[1:])
    )


def _has_gaming_dates(entries: list[_Entry]) -> bool:
    """Whether plain dates must be gaming dates: a table's first closer is before its opener."""
    days = [entry.when.day for entry in entries]
    firsts: dict[object, list[_Entry]] = {}
    for entry in entries:
        if not entry.when.is_gaming_day and "date" in entry.cells and "day" not in entry.cells:
            firsts.setdefault(entry.record.get("table"), []).append(entry)
    return days[:1] <= days[-1:] and any(
        (first.record["type"], second.record["type"]) == tuple(TRAYS)
        and first.opening() == second.opening()
        and str(second.when.clock) <= str(first.when.clock)
        for first, second, *_ in (of_table for of_table in firsts.values() if of_table[1:])
    )
