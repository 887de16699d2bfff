"""Reads any file: tells what kind each of its sheets is, and hands it to the reader for that."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, starmap
from pathlib import PurePath
from typing import IO, cast, get_args

from msgspec.structs import replace

from cli.readers.columns import history, log, looks, paper, vocabulary
from cli.readers.columns.summaries import PAPERS_TO_BRING, is_summary
from cli.readers.errors import Unreadable
from cli.readers.formats import json_rows, json_values
from cli.readers.formats.cells import Fields, FileSheet, key, plain
from cli.readers.formats.contents import Json, as_sheets, contents
from cli.readers.formats.source import Progress, name_as_text, opened
from cli.readers.layouts import Layout
from cli.readers.options import KINDS, Kind, Paper, Setting
from cli.readers.records.hand_history import hand_history
from cli.readers.records.log_order import oldest_first
from cli.readers.records.paper_order import in_order_of_time
from cli.readers.records.paperwork import paperwork
from cli.readers.records.table_log import table_log
from cli.readers.remarks import Answer, Caution, Fact, OpenQuestion, Preview, Remark
from ledger.importing.line import Line
from ledger.messages import Message, shown

_ROWS_THAT_TELL, _ROWS_SHOWN = 200, 6
_RECORDS_WITH_CARDS = ("deal", "correct_round", "burn", "irregularity", "void_round")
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
        if isinstance(content, Json) and _is_log(content, setting):
            yield Fact("kind", "log")
            yield from oldest_first(starmap(Line, content.texts()), setting.calendar)
            return
        sheets = [sheet for sheet in as_sheets(content) if next(sheet.rows(), None)]
        yield from _sheets([Layout(sheet, setting) for sheet in sheets], setting, name)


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


def _kind_of(layout: Layout, file: str) -> Kind | None:
    """A remembered kind holds unless the sheet now seems to be another than it did then."""
    kind = _kind(layout.sheet, layout.setting, file)
    is_summed = kind not in ("log", "history") and is_summary(layout.sheet, layout.setting)
    layout.detected = "summary" if is_summed else kind
    if layout.remembered.options.kind and layout.detected in (None, layout.remembered.detected):
        return layout.remembered.options.kind
    return None if is_summed else kind


def _sheets(layouts: list[Layout], setting: Setting, file: str) -> Items:
    """All of a workbook's paperwork is read together. A log or a history is read alone."""
    options, kinds = setting.options, {layout: _kind_of(layout, file) for layout in layouts}
    skipped = [
        layout for layout in layouts if key(layout.sheet.name) in map(key, options.skip_sheet)
    ]
    yield from (layout.skipped() for layout in skipped if kinds[layout] is None)
    offered = [layout for layout in layouts if layout not in skipped]
    chosen = _chosen({layout: kinds[layout] for layout in offered}, options.kind)
    if not chosen and (papers := [layout for layout in offered if _is_some_paper(layout)]):
        yield _preview(papers[0].sheet, None)
        yield _which_paper(papers[0].sheet)
        return
    if others := [layout.sheet.name for layout in layouts if layout not in chosen and layouts[1:]]:
        yield Fact("other_sheets", ", ".join(map(shown, others)))
    for layout in offered:
        if layout.detected == "summary" and not chosen:
            yield _preview(layout.sheet, None)
            fault = "this is a summary, such as a master game report, and no paper"
            raise Unreadable(layout.sheet.line, fault, "{papers}", papers=PAPERS_TO_BRING)
        if layout not in chosen and not (kinds[layout] is None and layout.was_skipped):
            yield from _ask_about_sheet(layout, kinds[layout], options.kind)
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


def _chosen(kinds: dict[Layout, Kind | None], given: Kind | None) -> dict[Layout, Kind]:
    readable = [layout for layout in kinds if layout.detected != "summary"]
    chosen = {layout: kind for layout, kind in kinds.items() if kind and given in (None, kind)}
    if not chosen and (
        given or (len(readable) == len(kinds) and not any(map(_is_some_paper, kinds)))
    ):
        # With no kind, the reader of histories says which column is wanting.
        unknown = [layout for layout in readable if kinds[layout] is None] or readable
        widest = max(unknown, key=lambda layout: len(layout.sheet.headers), default=None)
        alike = [layout for layout in unknown if widest and layout.hash == widest.hash]
        chosen = dict.fromkeys(alike, given or "history")
    alone = [(layout, kind) for layout, kind in chosen.items() if kind in ("log", "history")]
    return dict(alone[:1]) or chosen


def _is_some_paper(layout: Layout) -> bool:
    fields = paper.named(layout.sheet.headers.values(), layout.setting)
    has_cards = any("card" in column or "hand" in column for column in layout.sheet.headers)
    return layout.detected is None and paper.is_whole(fields) and not has_cards


def _which_paper(sheet: FileSheet) -> OpenQuestion:
    text = Message("the sheet seems to be paperwork, but nothing in it says of which kind")
    answers = tuple(Answer("kind", kind, Message(KINDS[kind])) for kind in get_args(Paper))
    headers = (*islice(sheet.headers.values(), _ROWS_SHOWN),)
    return OpenQuestion(sheet.line, "kind", text, answers, headers, has_likely=False)


def _ask_about_sheet(
    layout: Layout, kind: Kind | None, given: Kind | None
) -> Iterator[OpenQuestion]:
    """Ask about a sheet that is not read, unless it holds only words, as a page of notes does."""
    sheet, samples = layout.sheet, [*layout.sheet.samples.values()]
    has_figures = any(looks.are_numbers(cells) or looks.are_times(cells) for cells in samples)
    if (given and kind and kind != given) or not (kind or has_figures):
        return
    text = Message("it has rows that are not read; to import them, choose it with <option sheet>")
    if layout.detected == "summary":
        text = Message("it is a summary, and is not read; {papers}", papers=PAPERS_TO_BRING)
    answers = [Answer("skip_sheet", sheet.name, Message("leave this sheet out"))]
    if layout.detected != "summary":
        answers.append(Answer("sheet", sheet.name, Message("read only this sheet")))
    headers = (*islice(sheet.headers.values(), _ROWS_SHOWN),)
    yield OpenQuestion(
        sheet.line,
        "unread-sheet",
        text,
        (*answers,),
        headers,
        sheet=sheet.name,
        has_likely=kind is None and not _is_some_paper(layout),
    )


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
