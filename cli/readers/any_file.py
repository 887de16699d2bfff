"""Reads any file: tells what kind each of its sheets is, and hands it to the reader for that."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, starmap
from pathlib import PurePath
from typing import cast

from msgspec.structs import replace

from cli.readers.columns import history, log, paper, vocabulary
from cli.readers.errors import Unreadable, several_sheets
from cli.readers.formats import json_rows, json_values
from cli.readers.formats.cells import Fields, FileSheet, key
from cli.readers.formats.contents import Json, as_sheets, contents
from cli.readers.formats.source import Progress, name_as_text, opened
from cli.readers.options import Kind, Paper, Setting
from cli.readers.questions import Question
from cli.readers.records.hand_history import hand_history
from cli.readers.records.log_order import oldest_first
from cli.readers.records.paper_order import in_order_of_time
from cli.readers.records.paperwork import paperwork
from cli.readers.records.table_log import table_log
from cli.readers.remarks import Caution, Choices, Fact, Remark
from ledger.importing.line import Line
from ledger.messages import Message, shown

_ROWS_THAT_TELL = 200
_RECORDS_WITH_CARDS = ("deal", "correct_round", "burn", "irregularity", "void_round")
Items = Iterator[Line | Remark]


def read(file: str, setting: Setting, progress: Progress = lambda done, total: None) -> Items:
    """A file's lines, with remarks on how it was read among them. Raises `Unreadable`."""
    name = name_as_text(file)
    judge, shape = partial(vocabulary.judge, setting), vocabulary.shape(setting)
    with opened(file, progress) as source:
        yield Fact("sha256", source.sha256())
        content = yield from contents(source, setting.options, judge, shape)
        if isinstance(content, Json) and _is_log(content, setting):
            yield Fact("kind", "log")
            yield from oldest_first(starmap(Line, content.texts()), setting.calendar)
            return
        sheets = as_sheets(content)
        yield Choices("headers", [*dict.fromkeys(h for s in sheets for h in s.headers.values())])
        yield from _sheets([s for s in sheets if next(s.rows(), None)], setting, name)


def _is_log(file: Json, setting: Setting) -> bool:
    texts = (text.decode(errors="replace") for _, text in islice(file.texts(), _ROWS_THAT_TELL))
    objects = (row for row in map(json_values.parse, texts) if isinstance(row, dict))
    rows = ({key(path): value for path, value in json_rows.paths(row)} for row in objects)
    return (setting.options.kind or _by_majority(rows, setting)) == "log"


def _by_majority(rows: Iterable[Fields], setting: Setting) -> Kind | None:
    """Whether most of a file's first rows are records or rounds."""
    records = rounds = unknown = 0
    typed = log.type_column(setting)
    for cells in rows:
        name = log.record_type(cells.get(typed, ""))
        has_hands = history.layout(history.named(cells, setting)) is not None
        is_named = "id" in cells or "at" in cells or "id" in setting.options.columns
        if has_hands and not (is_named and name in _RECORDS_WITH_CARDS):
            rounds += 1
        elif typed in cells or ("id" in cells and "at" in cells):
            records += bool(name and is_named)
        elif any(map(history.holds_both_hands, cells.values())):
            rounds += 1
        else:
            unknown += 1
    if records >= rounds and (records or not (rounds or unknown)):
        return "log"
    return "history" if rounds else None


def _kind(sheet: FileSheet, setting: Setting, file: str) -> Kind | None:
    majority = _by_majority((row.cells for row in islice(sheet.rows(), _ROWS_THAT_TELL)), setting)
    if majority is None and history.layout(history.named(sheet.headers.values(), setting)):
        return "history"
    types = sheet.samples.get(log.type_column(setting), [])
    has_ids = "id" in sheet.headers or setting.options.columns.get("id")
    if majority == "history" or (
        majority == "log" and has_ids and any(map(log.record_type, types))
    ):
        return majority
    return paper.kind_of(sheet, setting, PurePath(file).stem) or majority


def _sheets(sheets: list[FileSheet], setting: Setting, file: str) -> Items:
    """All of a workbook's paperwork is read together. A log or a history is read alone."""
    kinds = [(sheet, _kind(sheet, setting, file)) for sheet in sheets]
    if given := setting.options.kind:
        alike = [sheet for sheet, kind in kinds if kind == given]
        kinds = [(s, given) for s in alike or [s for s, k in kinds if k is None] or sheets]
    chosen = [(sheet, kind) for sheet, kind in kinds if kind]
    alone: list[tuple[FileSheet, Kind]] = [
        (sheet, kind) for sheet, kind in chosen if kind in ("log", "history")
    ]
    if alone[1:] or (given and kinds[1:] and not alike):
        raise several_sheets([sheet.name for sheet, _ in alone or kinds])
    if sheets and not chosen:
        # Its reader says which column is wanting.
        alone = [(max(sheets, key=lambda sheet: len(sheet.headers)), "history")]
    chosen = alone or chosen
    if others := [s.name for s in sheets if not any(s is sheet for sheet, _ in chosen)]:
        yield Fact("other_sheets", ", ".join(map(shown, others)))
        if not alone or any(kind for sheet, kind in kinds if sheet is not alone[0][0]):
            text = Message(
                "not read: sheet {names:quoted}; to read one, give <option sheet> and "
                "<option kind>",
                names=others,
                asks=[Question("sheet", tuple(others)), Question("kind")],
            )
            yield Caution(0, "sheet-left-out", text, field="sheet")
    if alone:
        yield from _sheet(*alone[0], setting, file)
    elif chosen:
        paper.require_columns([(s, cast(Paper, kind)) for s, kind in chosen], setting)
        items = (
            _together(chosen, setting, file) if chosen[1:] else _sheet(*chosen[0], setting, file)
        )
        yield from in_order_of_time(items, setting.calendar)


def _sheet(sheet: FileSheet, kind: Kind, setting: Setting, file: str) -> Items:
    yield Fact("kind", kind)
    if sheet.name:
        yield Fact("sheet", sheet.name)
    if not sheet.nesting:
        yield Fact("header_line", sheet.line)
    if kind == "history":
        yield from hand_history(sheet, setting, file)
    elif kind == "log":
        yield from oldest_first(table_log(sheet, setting), setting.calendar)
    else:
        yield from paperwork(sheet, kind, setting, PurePath(file).stem)


def _together(chosen: list[tuple[FileSheet, Kind]], setting: Setting, file: str) -> Items:
    """The lines of several sheets. Whatever is said of one names it."""
    facts: dict[str, dict[str, object]] = {}
    yield Fact("kind", "paperwork")
    for sheet, kind in chosen:
        try:
            for item in _sheet(sheet, kind, setting, file):
                if isinstance(item, Fact):
                    facts.setdefault(sheet.name, {})[item.name] = item.value
                elif isinstance(item, Line):
                    yield replace(item, sheet=sheet.name)
                else:
                    yield item._replace(sheet=sheet.name) if isinstance(item, Caution) else item
        except Unreadable as fault:
            raise fault.within(Message("sheet {name:quoted}", name=sheet.name)) from None
    yield Fact("sheets", facts)
