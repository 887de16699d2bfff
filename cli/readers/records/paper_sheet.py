"""Gives each row of paperwork with its fields, as someone who reads down the page takes them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from cli.readers.columns import chip_sets, paper
from cli.readers.formats.cells import Cell, Fields, FileRow, FileSheet, is_nothing, key, plain
from cli.readers.options import Options, Paper, Setting
from cli.readers.phrases import verbatim
from cli.readers.records.row_questions import RowQuestions
from cli.readers.remarks import Answer, OpenQuestion, Remark, Skipped
from cli.readers.spellings import section
from cli.readers.values import amounts, dates
from cli.readers.values.denominations import larger_reading
from cli.readers.values.labels import is_total, says_all, says_total
from ledger.events.chip_sets import CASH_CHIPS
from ledger.messages import Message

_MARKS = {
    "day",
    "date",
    "at",
    "table",
    "shift",
    "box",
    "type",
    "slip",
    "serial",
    "marker",
    "patron",
}


# The field that a heading between the rows can give.
_HEADED: dict[Paper, str] = {"markers": "kind", "cage": "tender"}
_HEADED |= {"inventory": "type", "slips": "type", "copies": "type", "balances": "type"}


class PaperRow(NamedTuple):
    row: FileRow
    cells: Fields
    """By field, or by denomination. They include what the titles above the row say."""


def paper_rows(
    sheet: FileSheet,
    kind: Paper,
    columns: paper.PaperColumns,
    setting: Setting,
    questions: RowQuestions,
) -> Iterator[PaperRow | Remark]:
    """Totals are passed over, a title holds until the next, and a ditto is the cell above it."""
    named = columns.fields | {str(chip): column for chip, column in columns.denominations.items()}
    table = None if kind == "balances" else setting.options.table
    sets = setting.chip_sets if kind in paper.BY_SET else {}
    titles = ({"table": table} if table else {}) | columns.constants
    above: Fields = {}
    # Where titles say all that identifies a paper, its row has only sums.
    is_marked = bool(columns.fields.keys() & _MARKS)
    totals, heading, unnamed = _RunningTotals(), dict[str, Cell](), list[int]()
    patron, odd_total, is_set_of_title = "", 0, False
    for row in sheet.rows():
        cells = {field: cell for field, cell in row.fields(named).items() if not is_nothing(cell)}
        cells = {f: above.get(f, "") if _is_ditto(cell) else cell for f, cell in cells.items()}
        if sets and not row.fault and (said := _heading_of_set(row, kind, sets)):
            # A set that is named with a type ends with it.
            title = _title_beside_set(row, titles)
            titles |= title | ({} if "type" in said else said)
            is_set_of_title = bool(title)
            heading = said if "type" in said or "chip_set" in heading else heading
        elif not row.fault and (title := _title(row, titles)):
            if is_set_of_title and _is_in_set(titles, sets):
                titles["chip_set"] = " ".join(map(plain, row.cells.values()))
            titles |= title
        elif not row.fault and (said := _heading(row, kind)):
            # Whether the set of the last heading goes on is asked, by the words of this one.
            heading = said | ({"chip_set": said["type"]} if _is_in_set(heading, sets) else {})
        elif not row.fault and _is_in_set(titles | heading, sets) and _is_other_heading(row):
            titles["chip_set"] = _lone_words(row)
            heading.pop("chip_set", None)
        elif not row.fault and _is_no_paper(row, cells, titles, is_marked, totals, questions):
            if kind == "balances":
                odd_total = 0 if totals.are_in(cells) else row.line
            totals.end_block()
            if (
                kind != "balances"
                and patron
                and any(patron in plain(cell).split() for cell in row.cells.values())
            ):
                _ask_whose(unnamed, patron, questions)
            patron = ""
            yield Skipped("totals")
        else:
            above = {field: cell for field, cell in cells.items() if cell != ""}
            totals.add(above)
            if "patron" in above:
                patron, unnamed = plain(above["patron"]), []
            else:
                unnamed.append(row.line)
            yield PaperRow(row, {**titles, **heading, **_set_in_type(above, kind, sets)})
    if odd_total:
        text = Message("the list's total is not that of its rows, so a row may be missing")
        questions.skips(odd_total, "bare-total", text, None, None)


def _heading(row: FileRow, kind: Paper) -> dict[str, Cell]:
    """What a lone cell such as `Wire transfers` or `Front money markers` says of the rows below."""
    if not (text := _lone_words(row)):
        return {}
    if kind == "balances" and paper.WRITTEN_OFF.search(text):
        return {"status": text}
    field = _HEADED.get(kind, "")
    gist = re.sub(r"(?i)\b(transactions?|items?|balances?|slips?|outstanding)\b", "", text)
    for words in (text, gist, re.sub(r"(?i)\bmarkers?\b", "", gist)) if field else ():
        if key(words)[3:] and paper.word_for(field, words, kind):
            return {field: words.strip()}
    return {}


def _heading_of_set(row: FileRow, kind: Paper, sets: chip_sets.Sets) -> dict[str, Cell]:
    """What a row such as `Rolling chips`, `Chip set: NN` or `NN credits` says of those below."""
    texts = [*dict.fromkeys(map(plain, row.cells.values()))]
    is_labelled = texts[0].endswith(":") and not texts[2:]
    if (texts[1:] and not is_labelled) or is_total(row):
        return {}
    if not chip_sets.in_header(text := " ".join(texts), sets):
        return {}
    word, type = paper.set_in(text, kind, sets)
    return {"chip_set": word, "type": type} if type else {"chip_set": word}


def _title_beside_set(row: FileRow, titles: Fields) -> dict[str, Cell]:
    """In `Table: V1 - NN chips`, the table is V1."""
    title = _title(row, titles)
    if table := re.search(r"[\w-]*\d\w*", plain(title.get("table", ""))):
        title["table"] = table[0]
    return title


def _is_in_set(said: Fields, sets: chip_sets.Sets) -> bool:
    """Whether titles or a heading give a set that is not cash."""
    return "chip_set" in said and chip_sets.set_named(plain(said["chip_set"]), sets) != CASH_CHIPS


def _is_other_heading(row: FileRow) -> bool:
    return bool(_lone_words(row)) and not is_total(row)


def _lone_words(row: FileRow) -> str:
    """The text of a row that has no figure and only one cell, as a heading has."""
    texts = map(plain, row.cells.values())
    text = next(texts, "")
    return "" if re.search(r"\d", text) or any(other != text for other in texts) else text


def _set_in_type(cells: Fields, kind: Paper, sets: chip_sets.Sets) -> Fields:
    """A type such as `NN Credit` is two cells in one."""
    if sets and "chip_set" not in cells and chip_sets.in_header(plain(cells.get("type", "")), sets):
        word, type = paper.set_in(plain(cells["type"]), kind, sets)
        return {**cells, "chip_set": word, "type": type or cells["type"]}
    return cells


def _ask_whose(lines: list[int], patron: str, questions: RowQuestions) -> None:
    text = Message(
        "the row has no patron, but stands in the total of {patron:quoted}; if it is theirs, "
        "write the id in every row",
        patron=patron,
    )
    for line in lines:
        questions.skips(line, "no-patron", text, Message("record it with no patron"), None)


def ask_about_names(
    sheet: FileSheet, columns: paper.PaperColumns, options: Options
) -> Iterator[OpenQuestion]:
    column = columns.fields.get("patron", "")
    cells = [plain(cell) for cell in sheet.samples.get(column, ())]
    names = [cell for cell in cells if re.search(r"^\D+[ ,]\D+$", cell)]
    names = [name for name in names if key(name) not in section("cells")["nobody"]]
    if names and "patron" not in options.columns:
        header = sheet.headers[column]
        text = Message(
            "column {column:quoted} seems to give patrons by name. The log can never erase a "
            "name, and cash under a name does not add up with cash under an id; write ids",
            column=header,
        )
        meaning = Message("record these as the patrons' ids, for ever")
        answer = Answer("column", f"patron={sheet.option_name(column)}", meaning)
        yield OpenQuestion(
            sheet.line,
            "patron-name",
            text,
            (answer,),
            (*names[:3],),
            header,
            has_likely=False,
        )


class _RunningTotals:
    """The sum of each column of money, from the top and since the last row of totals."""

    def __init__(self) -> None:
        self._whole: dict[str, Decimal] = defaultdict(Decimal)
        self._before: dict[str, Decimal] = {}

    def add(self, cells: Fields) -> None:
        for field in filter(_is_sum, cells):
            self._whole[field] += larger_reading(cells[field])

    def end_block(self) -> None:
        self._before = dict(self._whole)

    def are_in(self, cells: Fields) -> bool:
        return all(
            self._whole[field] - larger_reading(cells[field]) in (0, self._before.get(field))
            for field in filter(_is_sum, cells)
        )


def _is_sum(field: str) -> bool:
    return field.partition(".")[0] in paper.MONEY or field[0].isdigit()


def _is_ditto(cell: Cell) -> bool:
    return isinstance(cell, str) and key(cell) in section("cells")["ditto"]


def _title(row: FileRow, titles: Fields) -> dict[str, Cell]:
    """What a row that heads the next block says. Nothing, if it is no such row."""
    cells = [*row.cells.values()]
    is_date = isinstance(cells[0], date) or re.search(r"\d[-/]\w+[-/]\d", plain(cells[0]))
    if not cells[1:] and is_date and dates.readings(cells[0]):
        return {"date" if "date" in titles else "day": cells[0]}
    by_field = paper.in_title(cells)
    # Alone, `Day` is the name of a shift.
    is_labelled = any(isinstance(c, str) and re.match(r"[^\d:]+:", c) for c in cells[:1])
    is_only = len(cells) <= 2 * len(by_field) and key(plain(cells[0])) != "day"
    if not (is_labelled or is_only):
        return {}
    # A block may call its date by the other name, and the earlier date must not stay.
    dated = [by_field[field] for field in ("day", "date") if field in by_field]
    return {field: dated[0] for field in ("day", "date") if dated and field in titles} | by_field


def _is_subtotal(cells: Fields, totals: _RunningTotals) -> bool:
    """Whether it has a pit or an area in place of a table, and the sums of the rows above."""
    is_place = re.fullmatch(
        r"(?i)(\w+ )?(pit|area|zone|room)\b.{0,4}", plain(cells.get("table", ""))
    )
    has_sums = bool(is_place) and any(larger_reading(cells[f]) for f in filter(_is_sum, cells))
    return has_sums and totals.are_in(cells)


def _is_no_paper(
    row: FileRow,
    cells: Fields,
    titles: Fields,
    is_marked: bool,
    totals: _RunningTotals,
    questions: RowQuestions,
) -> bool:
    """A row of totals says so, or else has only sums, which are those of the rows above."""
    labels = [cell for field, cell in cells.items() if not _is_sum(field)]
    is_numbered = cells.keys() & {"slip", "marker"}
    is_all = any(says_all(cells[field]) for field in cells.keys() & {"table", "day", "date"})
    is_named = is_total(row) or is_all or (any(map(says_total, labels)) and not is_numbered)
    has_sums = any(map(amounts.readings, cells.values())) if not labels else False
    if not is_named and _is_subtotal(cells, totals):
        text = Message("the row's sums are the totals of the rows above, and its table is a place")
        keep = Message("it is a paper: read it like the others")
        return questions.skips(row.line, "bare-total", text, keep) or questions.is_open(row.line)
    if (labels or (has_sums and not is_marked)) and not is_named:
        return False
    if is_named or any(map(says_total, row.cells.values())):
        return True
    if has_sums and not totals.are_in(cells):
        text = Message("the row has only sums, and they are not the totals of the rows above")
        keep = Message("it is a paper: read it like the others")
        return questions.skips(row.line, "bare-total", text, keep) or questions.is_open(row.line)
    if not has_sums and titles.keys() & {"table", "day", "date"}:
        cell = plain(next(iter(row.cells.values())))
        text = Message(
            "{cell:quoted} stands alone; if it heads the rows below, write it like {title}",
            cell=cell,
            title=verbatim("Table: B2"),
        )
        # A table and a date both have a digit.
        if re.search(r"\d", cell):
            questions.skips(row.line, "lone-cell", text, None)
    return True
