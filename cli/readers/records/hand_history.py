"""Reads a hand history into the JSON of `HandRow`s: round by round, the oldest first."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import PurePath
from typing import Any, NamedTuple

from cli.readers.columns import history
from cli.readers.columns.history_doubts import HistoryDoubts
from cli.readers.columns.statuses import StatusColumns
from cli.readers.columns.unread import account_for_columns
from cli.readers.formats.cells import Fields, FileRow, FileSheet, encode, tidy
from cli.readers.options import Setting
from cli.readers.phrases import column_for, no_column_for
from cli.readers.records.history_rows import HistoryRows
from cli.readers.records.lines import HistoryLine
from cli.readers.records.row_ids import RowIds
from cli.readers.records.row_questions import RowQuestions
from cli.readers.records.tally import Tally, digest
from cli.readers.remarks import Caution, Fact, OpenQuestion, Remark, Skipped
from cli.readers.values import rounds, words
from cli.readers.values.labels import is_total
from cli.spool import Spool
from ledger.errors import Refusal
from ledger.importing.line import Line
from ledger.messages import Message
from ledger.records.commands import MAX_NAME

_PLACE = ("table", "shoe", "round")
_OF_A_BET = ("patron", "on", "amount", "net")
_NET_UNCHECKED = Message(
    "a row has one net for several bets, so it was not checked against the rules"
)
_CANCELLED_TWIN = Message("a row just like this bet is cancelled, and no id says if they are one")
_REPEATED_ID = Message(
    "a bet repeats an earlier row, id and all, and counts as a duplicate; if the column is no "
    "row id, leave it out with {no_ids}",
    no_ids=no_column_for("id"),
)
Hand = dict[str, Any]


class _Read(NamedTuple):
    """One round, or one bet with its round's cards."""

    line: int
    hand: Hand
    round: bytes | None
    """The same for all rows of one round."""
    day: str | None
    voids: str
    """`bet` or `round`, if the file says that either was cancelled or is pending."""
    is_part: bool = False
    """Whether the row is one of several that a round may have: a bet, or a participant."""
    status: str | None = None
    own_id: str | None = None
    repeats: bool = False
    """Whether it repeats an earlier bet, id and all."""
    variant: str | None = None


def table_of(file: str) -> str:
    """The table of rows that name none: the file's name."""
    name = re.sub(r"\.gz$", "", PurePath(file).name, flags=re.IGNORECASE)
    stem = tidy(PurePath(name).stem)[:MAX_NAME]
    return "stdin" if file == "-" else stem or "table"


def hand_history(sheet: FileSheet, setting: Setting, file: str) -> Iterator[Line | Remark]:
    columns = history.assign(sheet, setting)
    with closing(Tally()) as tally, closing(Spool[_Read | Line]()) as spool:
        reader = _HandHistory(sheet, columns, setting, table_of(file), tally)
        remarks = [*reader.survey()]
        yield from remarks
        if any(isinstance(remark, OpenQuestion) for remark in remarks):
            # The rows are read once there are answers, or likely ones.
            return
        for row in sheet.rows():
            for item in reader.read(row):
                if isinstance(item, _Read | Line):
                    spool.add(item, item.round if isinstance(item, _Read) else None)
                else:
                    yield item
        yield from reader.lines(spool)
        yield from (*reader.rows.words.remarks(), *reader.statuses.words.remarks())
        yield from (*reader.rows.times.questions, *reader.questions.asked())


class _HandHistory:
    def __init__(
        self,
        sheet: FileSheet,
        columns: history.HistoryColumns,
        setting: Setting,
        table: str,
        tally: Tally,
    ) -> None:
        self.sheet, self.columns, self.setting = sheet, columns, setting
        self.table, self.tally = table, tally
        self.rows = HistoryRows(sheet, columns, setting)
        self.row_ids = RowIds(setting.calendar, tally, table)
        ignored = {*map(sheet.named, setting.options.ignore)}
        free = [column for column in sheet.headers if column not in ignored]
        self.statuses = StatusColumns(sheet, free, setting.options, columns.level)
        self.questions = RowQuestions(sheet, setting)
        self.previous = _Read(0, {}, None, None, "")
        # The last time that was read, and whether any rose or fell from the one before.
        self.at, self.rose, self.fell = "", False, False

    def survey(self) -> Iterator[Remark]:
        """Read the whole file once, to decide how each column is written."""
        sheet, rows, options = self.sheet, self.rows, self.setting.options
        for row in sheet.rows():
            sheet.sample_if_new(row)
            cells = rows.fields(row)
            if (hands := rows.see(row, cells)) and "id" in cells:
                for bet in rows.stated_bets(cells):
                    self.row_ids.see(cells["id"], hands, bet)
        rows.settle_payouts()
        statuses = {"status": ", ".join(sheet.headers[c] for c in self.statuses.columns)}
        yield Fact("columns", rows.names | (statuses if self.statuses.columns else {}))
        read = dict.fromkeys(self.statuses.columns, "status")
        for columns in (self.columns.outer, rows.columns):
            read |= {column: field.replace(" ", "_") for field, column in columns.items()}
        doubts = HistoryDoubts(sheet, self.columns, self.setting)
        yield from account_for_columns(sheet, self.setting, read, doubts.of)
        yield from doubts.about_tables()
        if options.decks and "shoe" not in rows.columns:
            text = Message("<option decks> does nothing without a <field shoe> column")
            yield Caution(sheet.line, "no-shoe", text, field="decks")
        if "table" not in rows.columns:
            yield Fact("table", options.table or self.table)
        yield from rows.settle()

    def read(self, row: FileRow) -> Iterator[_Read | Line | Remark]:
        status, column, _ = row_status = self.statuses.of(row)
        cells, voids = self.rows.fields(row), ""
        variant = self.rows.variant(row.line, cells)
        if variant == "skip":
            yield Skipped("another game")
            return
        if status == "cancelled" or (status == "pending" and self.rows.has_bet(cells)):
            is_deeper = self.sheet.level(column) > self.columns.level
            is_rounds = not is_deeper and (row.within[1:] or re.match("round|game", column))
            voids = "round" if is_rounds or not self.rows.has_bet(cells) else "bet"
            yield Skipped(status)
            says = self.statuses.quoted(row_status)
            warning = Message("a {what} was not recorded, for {says}", what=voids, says=says)
            yield Caution(row.line, status, warning, field="status")
        elif self.questions.skips_struck(row.line) or (
            status is None
            and self.questions.skips_remarked(row.line, self.statuses.quoted(row_status))
        ):
            voids = "bet" if self.rows.has_bet(cells) else "round"
            yield Skipped("void")
        try:
            if not (yield from self._hands(row, cells, voids, status, variant)) and not voids:
                yield Skipped("no cards")
        except Refusal as refusal:
            # Quarantine knows a row by this text, so two like rows need their places.
            content = cells or row.cells
            text = encode([self.table, content, self.tally.add("refused", content)])
            line = Line(row.line, text, True, refusal.with_traceback(None))
            line.legible = encode({"table": self.table} | self.rows.legible(row.line, cells))
            if refusal.code == "card-missing":
                with suppress(Refusal):
                    reported = self.rows.reported(row.line, cells)
                    line.reported = encode({"id": "refused", "table": self.table} | reported)
            if not voids:
                yield line

    def _hands(
        self, row: FileRow, cells: Fields, voids: str, status: str | None, variant: str | None
    ) -> Generator[_Read | Remark, None, bool]:
        """Returns whether the row has cards, or a bet that takes them from the row above."""
        if row.fault:
            raise row.fault
        rows = self.rows
        try:
            player, banker = rows.hands(cells)
        except Refusal:
            if rows.is_marker(row):
                return False
            raise
        is_bet = rows.has_bet(cells) and ("amount" in cells or "on" not in cells)
        if not (player or banker or is_bet) or (not player and is_total(row)):
            return False
        hand, last = rows.labels(cells), self.previous.hand
        if not (player or banker):
            if not hand.get("round") or any(hand.get(f) != last.get(f) for f in _PLACE):
                if not voids:
                    text = Message("the bet has no cards, so it cannot be settled; add them")
                    self.questions.skips(row.line, "bet-skipped", text, None)
                return False
            # Sheets often give a round's cards on the row of its first bet only.
            player, banker = last["player"], last["banker"]
        hand["player"], hand["banker"] = player, banker
        winner = cells.get("winner", "")
        hand["winner"] = None if voids and words.status(winner) else words.winner(winner)
        hand["at"], has_clock, caution = rows.times.read(row.line, cells)
        if caution:
            yield caution
        if not voids and self.questions.skips_future(row.line, hand["at"]):
            voids = "round"
            yield Skipped("as answered")
        bets = rows.bets(cells)
        if bets[1:] and cells.keys() & {"net", "returned"}:
            yield Caution(row.line, "net-unchecked", _NET_UNCHECKED, field="net")
        hand = {field: value for field, value in hand.items() if value is not None}
        for bet in bets or [{}]:
            read = self._named(row, hand | bet, has_clock)._replace(
                voids=voids, status=status, variant=variant
            )
            yield from self._repeats(read)
            self.previous = read
            yield read
        return True

    def _named(self, row: FileRow, hand: Hand, has_clock: bool) -> _Read:
        at, day = self.setting.calendar.resolve(hand["at"]) if "at" in hand else ("", None)
        if at and self.at:
            self.rose, self.fell = self.rose or at > self.at, self.fell or at < self.at
        self.at = at or self.at
        place = hand.get("table"), hand.get("shoe"), hand["player"], hand["banker"]
        origin: object = row.within[: self.columns.level + 1] or row.line
        is_part = "on" in hand or bool(row.within[self.columns.level + 1 :])
        if "round" in hand:
            origin = day, hand["round"]
        elif is_part and (has_clock or "id" in hand):
            origin = at if has_clock else hand["id"]
        if "id" in hand and "on" in hand and "round" not in hand:
            # Bets under one id and with the same cards were made on one round.
            hand["round"] = hand["id"][:MAX_NAME]
        own_id, hand["id"] = hand.get("id"), self.row_ids.name(hand, has_clock)
        round = digest(place, origin)
        return _Read(row.line, hand, round, day, "", is_part, None, own_id, self.row_ids.repeats)

    def _repeats(self, read: _Read) -> Iterator[Caution]:
        hand, last = read.hand, self.previous.hand
        same = all(hand.get(field) == last.get(field) for field in ("player", "banker", "table"))
        one_round = read.round == self.previous.round and (read.is_part or self.previous.is_part)
        if same and hand["id"] != last["id"] and not one_round:
            remedy = Message("check that the feed did not send it twice")
            if "on" in hand:
                remedy = Message(
                    "if they are bets on one round, give {column}", column=column_for("round")
                )
            text = Message(
                "a row repeats the cards of the round before, and was kept as a new round; "
                "{remedy}",
                remedy=remedy,
            )
            yield Caution(read.line, "repeated-cards", text)

    def lines(self, spool: Spool[_Read | Line]) -> Iterator[Line | Remark]:
        backwards, restart = self.fell and not self.rose, self.row_ids.rounds_restart
        if self.row_ids.known_by:
            yield Fact("rows_known_by", self.row_ids.known_by)
        if backwards:
            yield Fact("order", "newest first")
        items = spool.items(backwards=backwards, grouped=not restart)
        groups = groupby(items, lambda item: item.round if isinstance(item, _Read) else None)
        for number, (_, group) in enumerate(groups):
            reads = []
            for item in group:
                if isinstance(item, Line):
                    yield item
                else:
                    reads.append(item)
            joins = None
            reads = yield from _last_word(reads, self.questions)
            for read in _of_one_round(reads, is_nested=bool(self.sheet.nesting)):
                yield self._line(read, number, None if read.voids else joins, restart)
                joins = joins if read.voids else read.hand

    def _line(self, read: _Read, round: int, joins: Hand | None, restart: bool) -> HistoryLine:
        hand, options = read.hand, self.setting.options
        rules = options.rules
        if read.variant and read.variant != rules.get("variant", "standard"):
            rules = rules | {"variant": read.variant}
        more: Hand = {"decks": options.decks, "rules": rules or None}
        if joins and "on" in hand and hand.get("round", "") != joins.get("round"):
            more["joins"] = joins["id"]
        assumed = {} if "table" in hand else {"table": self.table, "table_assumed": True}
        return HistoryLine(
            read.line,
            encode(assumed | hand | more),
            True,
            round=round,
            day=read.day,
            table=hand.get("table"),
            label_counts="shoe" in hand or not restart,
            is_void=bool(read.voids),
        )


def _of_one_round(reads: list[_Read], is_nested: bool) -> list[_Read]:
    """A round's rows in the order to record them. A round stays though its bets are cancelled."""
    bets = [read for read in reads if "on" in read.hand]
    bare = [read for read in reads if "on" not in read.hand]
    if is_nested:
        # One element gives a row for each participant, even for those who made no bet.
        lines = {read.line for read in bets}
        bare = [r for r in {r.line: r for r in bare[::-1]}.values() if r.line not in lines][::-1]
    if bets and not bare and all(read.voids == "bet" for read in bets):
        hand = {name: value for name, value in bets[0].hand.items() if name not in _OF_A_BET}
        if rounds.is_lawful(hand["player"], hand["banker"], hand.get("winner")):
            bare = [bets[0]._replace(hand=hand, voids="")]
    # A bet that stands is matched with the ledger's before one like it that does not.
    return bare + sorted(bets, key=lambda read: bool(read.voids))


def _last_word(reads: list[_Read], questions: RowQuestions) -> Generator[Remark, None, list[_Read]]:
    """A bet may have a row for each status that it had. One that was cancelled does not stand."""

    def bet(read: _Read) -> tuple[object, ...]:
        return read.own_id, *map(read.hand.get, ("patron", "on", "amount"))

    cancelled = {bet(read) for read in reads if read.status == "cancelled" and "on" in read.hand}
    void_ids = [read.hand["id"] for read in reads if read.voids]
    settled = []
    for read in reads:
        if read.voids:
            pass
        elif bet(read) in cancelled and read.own_id and read.hand["id"] in void_ids:
            yield Skipped("cancelled")
            read = read._replace(voids="bet")
        elif bet(read) in cancelled:
            keep = Message("it is another bet: record it")
            if questions.skips(read.line, "cancelled-twin", _CANCELLED_TWIN, keep, "keep"):
                yield Skipped("cancelled")
                read = read._replace(voids="bet")
        elif read.repeats and read.hand["id"] not in void_ids:
            yield Caution(read.line, "repeated-id", _REPEATED_ID, field="id")
        settled.append(read)
    return settled
