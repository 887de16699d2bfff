"""Finds the columns that can say that a row was cancelled, and reads them."""

import re
from collections.abc import Collection
from typing import NamedTuple, cast, get_args

from cli.readers.formats.cells import Cell, FileRow, FileSheet, is_nothing, key, plain
from cli.readers.options import Options
from cli.readers.spellings import meanings, section
from cli.readers.values import words
from cli.readers.values.unknown_words import UnknownWords, unknown
from ledger.messages import Message

_NO_TIME = re.compile(r"000[01]-|1970-01-01|1900-01-0|1899-12-3|none$", re.IGNORECASE)
_MEANINGS = {
    "settled": Message("such rows stand: record them"),
    "cancelled": Message("such rows do not count: leave them out"),
}


class RowStatus(NamedTuple):
    status: words.Status | None
    """None if a remark speaks of voiding, and may not mean its own row."""
    column: str = ""
    cell: Cell = ""


class StatusColumns:
    def __init__(
        self,
        sheet: FileSheet,
        free: Collection[str],
        options: Options,
        level: int = 0,
        settled: Collection[str] = (),
    ) -> None:
        """Only the columns that are `free`, and no further out than `level`, are looked at.

        `settled` has the keys of more words that leave a row standing.
        """
        self.words, self._settled = UnknownWords(options), settled
        self._has_answers = bool(options.means)
        names = {
            column: key(sheet.own_name(column).rpartition(".")[2])
            for column in free
            if sheet.level(column) >= level
        }
        self._headers, known = sheet.headers, section("status")
        # These hold other things too, so only a word that stands alone, or leads, counts.
        others = {*section("cells")["remarks"], *section("history")["winner"], "betresult"}
        self._stated = [
            column
            for column, name in names.items()
            if name in known["columns"]
            or (name not in others and _are_statuses(sheet.samples.get(column, [])))
        ]
        if "status" in options.columns:
            given = options.columns["status"]
            self._stated = [*filter(None, [given and sheet.named(given)])]
        self._flags = [column for column in names if names[column] in known["flags"]]
        self._stamps = [column for column in names if names[column] in known["stamps"]]
        self._stated = [c for c in self._stated if c not in (*self._flags, *self._stamps)]
        self._others = [c for c in names if names[c] in others and c not in self._stated]
        self.columns = [*self._stated, *self._flags, *self._stamps]

    def of(self, row: FileRow) -> RowStatus:
        """The worst that any of the columns says."""
        cells, worst = row.cells, RowStatus("settled")
        for column in (*self.columns, *self._others):
            if is_nothing(cell := cells.get(column, "")):
                continue
            status = words.status(cell)
            if column in self._others:
                if status != "cancelled":
                    continue
                lead = key(re.split(r" [-–—]|[:,;(]", plain(cell))[0])
                status = status if lead in section("status")["cancelled"] else None
            elif column in self._stamps:
                # Databases write an empty time as zeros, or as the first day that they know.
                is_empty = words.truth(cell) is False or _NO_TIME.match(plain(cell))
                status = "settled" if is_empty else "cancelled"
            elif column in self._flags and (flag := words.truth(cell)) is not None:
                status = "cancelled" if flag else "settled"
            elif status is None or self._has_answers:
                status = self._meaning(row.line, column, plain(cell), status)
            if status == "cancelled":
                return RowStatus(status, column, cell)
            if status != "settled" and worst.status != "pending":
                worst = RowStatus(status, column, cell)
        return worst

    def _meaning(self, line: int, column: str, word: str, usual: str | None) -> words.Status:
        usual = usual or ("settled" if key(word) in self._settled else None)
        asked = unknown(line, self._headers[column], "status")
        meaning = self.words.meaning(asked, word, _MEANINGS, usual, meanings("status"))
        return cast(words.Status, meaning)

    def quoted(self, status: RowStatus) -> Message:
        """The cell that gave a status, and its column, for a message."""
        return Message(
            "{cell:quoted} in column {column:quoted}",
            cell=plain(status.cell),
            column=self._headers.get(status.column),
        )


def _are_statuses(cells: list[Cell]) -> bool:
    """Whether each cell is one word for a status, and some cancel their rows."""
    known, cell_words = section("status"), {key(plain(cell)) for cell in cells}
    every = {word for status in get_args(words.Status) for word in known[status]}
    return cell_words <= every and bool(cell_words.intersection(known["cancelled"]))
