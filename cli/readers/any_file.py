"""Reads any file: hands each of its sheets to the reader for its kind."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, starmap
from pathlib import PurePath
from typing import IO, cast

from msgspec.structs import replace

from cli.readers.columns import history, log, paper, vocabulary
from cli.readers.columns.summaries import PAPERS_TO_BRING
from cli.readers.errors import Unreadable
from cli.readers.formats.cells import FileSheet, key, plain
from cli.readers.formats.contents import Json, as_sheets, contents
from cli.readers.formats.source import Progress, name_as_text, opened
from cli.readers.kinds import (
    ask_about_sheet,
    is_log,
    is_some_paper,
    kind_of,
    sheets_to_read,
    which_paper,
)
from cli.readers.layouts import Layout
from cli.readers.options import Kind, Paper, Setting
from cli.readers.records.balances import opening_balances
from cli.readers.records.hand_history import hand_history
from cli.readers.records.log_order import oldest_first
from cli.readers.records.paper_order import in_order_of_time
from cli.readers.records.paperwork import paperwork
from cli.readers.records.table_log import table_log
from cli.readers.remarks import Caution, Fact, OpenQuestion, Preview, Remark
from ledger.importing.line import Line
from ledger.messages import Message, shown

_ROWS_SHOWN = 6
Items = Iterator[Line | Remark]


def read(
    file: str,
    setting: Setting,
    progress: Progress = lambda done, total: None,
    stream: IO[bytes] | None = None,
) -> Items:
    """A file's lines, with remarks on how it was read among them. Raises `Unreadable`.

    `stream` has the file's bytes, if it is open already.
    """
    name = name_as_text(file)
    judge, shape = partial(vocabulary.judge, setting), vocabulary.shape(setting)
    with opened(stream or file, progress) as source:
        yield Fact("sha256", source.sha256())
        content = yield from contents(source, setting.options, judge, shape)
        if isinstance(content, Json) and is_log(content, setting):
            yield Fact("kind", "log")
            yield from oldest_first(starmap(Line, content.texts()), setting.calendar)
            return
        every = [*as_sheets(content)]
        sheets = [sheet for sheet in every if next(sheet.rows(), None)]
        for sheet in () if sheets else every:
            _require_no_rows_above(sheet)
        yield from _sheets([Layout(sheet, setting) for sheet in sheets], setting, name)


def _require_no_rows_above(sheet: FileSheet) -> None:
    """A file is not empty just because its last row was taken for its header."""
    if sum(sum(cell != "" for cell in row) > 2 for row in sheet.titles) > 1:
        raise Unreadable(
            sheet.line,
            "this last row looks most like a header, so no row would be read",
            "name the columns in a row above the others, such as Gaming date, Table and Amount",
        )


def _sheets(layouts: list[Layout], setting: Setting, file: str) -> Items:
    options, kinds = setting.options, {layout: kind_of(layout, file) for layout in layouts}
    skipped = [
        layout for layout in layouts if key(layout.sheet.name) in map(key, options.skip_sheet)
    ]
    yield from (layout.skipped() for layout in skipped if kinds[layout] is None)
    offered = [layout for layout in layouts if layout not in skipped]
    chosen = sheets_to_read({layout: kinds[layout] for layout in offered}, options.kind)
    if not chosen and (papers := [layout for layout in offered if is_some_paper(layout)]):
        yield _preview(papers[0].sheet, None)
        yield which_paper(papers[0])
        return
    if others := [layout.sheet.name for layout in layouts if layout not in chosen and layouts[1:]]:
        yield Fact("other_sheets", ", ".join(map(shown, others)))
    for layout in offered:
        if layout.detected == "summary" and not chosen:
            yield _preview(layout.sheet, None)
            fault = "this is a summary, such as a master game report, and no paper"
            raise Unreadable(layout.sheet.line, fault, "{papers}", papers=PAPERS_TO_BRING)
        if layout not in chosen and not (kinds[layout] is None and layout.was_skipped):
            yield from ask_about_sheet(layout, kinds[layout], options.kind)
    if not chosen:
        return
    for layout, kind in chosen.items():
        layout.sheet.label = layout.sheet.name if len(chosen) > 1 else ""
        yield _preview(layout.sheet, kind)
    (first, kind), *more = chosen.items()
    for header in filter(None, options.columns.values()):
        if not any(layout.sheet.named(header) for layout in chosen):
            first.sheet.find(header)
    if kind in ("log", "history"):
        yield from _sheet(first, kind, file)
    else:
        paper.require_fields(cast(list[Paper], [*chosen.values()]), first.sheet.line, setting)
        items = _together(chosen, file) if more else _sheet(first, kind, file)
        yield from in_order_of_time(items, setting.calendar)


def _preview(sheet: FileSheet, kind: Kind | None) -> Preview:
    rows = [
        (row.line, {column: plain(cell) for column, cell in row.cells.items()})
        for row in islice(sheet.rows(), _ROWS_SHOWN)
    ]
    fields: tuple[str, ...] = ()
    if kind == "history":
        fields = history.FIELDS
    elif kind:
        fields = log.fields() if kind == "log" else (*paper.fields_of(kind), "status")
    return Preview(sheet.label, sheet.headers, rows, fields)


def _sheet(layout: Layout, kind: Kind, file: str) -> Items:
    sheet, setting = layout.sheet, layout.setting
    for field, number in (name.split("#", 1) for name in setting.options.columns if "#" in name):
        if field not in paper.SEVERAL:
            fault = "<field {name}> is given {number} columns"
            raise Unreadable(
                sheet.line, fault, "choose one", field="column", name=field, number=number
            )
    yield Fact("kind", kind)
    if sheet.name:
        yield Fact("sheet", sheet.name)
    if not sheet.nesting:
        yield Fact("header_line", sheet.line)
    if kind == "history":
        items = hand_history(sheet, setting, file)
    elif kind == "log":
        items = oldest_first(table_log(sheet, setting), setting.calendar)
    elif kind == "balances":
        items = opening_balances(sheet, setting, PurePath(file).stem)
    else:
        items = paperwork(sheet, kind, setting, PurePath(file).stem)
    yield from layout.noted(kind, items)


def _together(chosen: dict[Layout, Kind], file: str) -> Items:
    """The lines of several sheets. Whatever is said of one names it."""
    facts: dict[str, dict[str, object]] = {}
    yield Fact("kind", "paperwork")
    for layout, kind in chosen.items():
        name = layout.sheet.name
        try:
            for item in _sheet(layout, kind, file):
                if isinstance(item, Fact):
                    facts.setdefault(name, {})[item.name] = item.value
                elif isinstance(item, Line):
                    yield replace(item, sheet=name)
                else:
                    yield (
                        item._replace(sheet=name)
                        if isinstance(item, Caution | OpenQuestion)
                        else item
                    )
        except Unreadable as fault:
            raise fault.within(Message("sheet {name:quoted}", name=name)) from None
    yield Fact("sheets", facts)
