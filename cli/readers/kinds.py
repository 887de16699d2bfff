"""Tells what kind each sheet is, chooses the sheets to read, and asks about the others."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import get_args

from cli.readers.columns import history, log, looks, paper, paper_kinds
from cli.readers.columns.summaries import PAPERS_TO_BRING, is_summary
from cli.readers.formats import json_rows, json_values
from cli.readers.formats.cells import Fields, FileSheet, key
from cli.readers.formats.contents import Json
from cli.readers.layouts import Layout
from cli.readers.options import KINDS, Kind, Paper, Setting
from cli.readers.remarks import Answer, OpenQuestion
from ledger.messages import Message

_ROWS_THAT_TELL, _HEADERS_SHOWN = 200, 6
_EITHER = "the pit's or the cage's"
_RECORDS_WITH_CARDS = ("deal", "correct_round", "burn", "irregularity", "void_round")


def is_log(file: Json, setting: Setting) -> bool:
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
    records = set(filter(None, map(log.record_type, types)))
    # A cage's log may call its sales buy-ins, but has no table.
    has_table = "table" in paper.named(sheet.headers.values(), setting) or setting.options.table
    if not has_table and "buy_in" not in types:
        records.discard("buy_in")
    if majority == "history" or (majority == "log" and has_ids and records):
        return majority
    return paper_kinds.kind_of(sheet, setting, PurePath(file).stem) or majority


def kind_of(layout: Layout, file: str) -> Kind | None:
    """A remembered kind holds unless the sheet now seems to be another than it did then."""
    kind = _kind(layout.sheet, layout.setting, file)
    is_summed = kind not in ("log", "history", "balances") and is_summary(
        layout.sheet, layout.setting
    )
    layout.detected = "summary" if is_summed else kind
    if not is_summed and kind in (None, "slips", "markers", "cage"):
        kind = _whose(layout, kind, PurePath(file).stem)
        if kind == "copies":
            layout.take_for_copies()
        if kind == "copies" or (kind is None and layout.detected):
            return kind
    if layout.remembered.options.kind and layout.detected in (None, layout.remembered.detected):
        return layout.remembered.options.kind
    return None if is_summed else kind


def _whose(layout: Layout, kind: Kind | None, file: str) -> Kind | None:
    """Only its name tells the cage's list of papers from the pit's. None if that leaves it open."""
    given = layout.setting.options.kind
    if paper_kinds.is_called_copies(layout.sheet, file):
        layout.detected = "copies"
        return kind if given and given == kind else "copies"
    if kind == "slips" and paper_kinds.is_called_the_cages(layout.sheet, file):
        layout.detected = _EITHER
    if given:
        return "copies" if given == "copies" and kind in ("slips", "markers") else kind
    as_copies, as_pits = layout.as_copies, layout.remembered
    was_copies = bool(as_copies.options.kind) and as_copies.detected == layout.detected
    was_pits = bool(as_pits.settled) and (as_pits.detected == _EITHER) == (
        layout.detected == _EITHER
    )
    if was_copies and not was_pits:
        return "copies"
    if was_copies or (layout.detected == _EITHER and not was_pits):
        layout.detected = _EITHER
        return None
    return kind


def sheets_to_read(kinds: dict[Layout, Kind | None], given: Kind | None) -> dict[Layout, Kind]:
    """All of a workbook's paperwork is read together. A log or a history is read alone."""
    readable = [layout for layout in kinds if layout.detected != "summary"]
    chosen = {layout: kind for layout, kind in kinds.items() if kind and given in (None, kind)}
    if not chosen and (
        given or (len(readable) == len(kinds) and not any(map(is_some_paper, kinds)))
    ):
        # With no kind, the reader of histories says which column is wanting.
        unknown = [layout for layout in readable if kinds[layout] is None] or readable
        widest = max(unknown, key=lambda layout: len(layout.sheet.headers), default=None)
        alike = [layout for layout in unknown if widest and layout.hash == widest.hash]
        chosen = dict.fromkeys(alike, given or "history")
    if given == "copies":
        for layout in chosen:
            layout.take_for_copies()
    alone = [(layout, kind) for layout, kind in chosen.items() if kind in ("log", "history")]
    return dict(alone[:1]) or chosen


def is_some_paper(layout: Layout) -> bool:
    """Whether a sheet of no known kind has the headers of paperwork."""
    fields = paper.named(layout.sheet.headers.values(), layout.setting)
    unknown = [c for c, header in layout.sheet.headers.items() if not paper.field_named(header)]
    has_cards = any("card" in column or "hand" in column for column in unknown)
    is_like = paper.is_whole(fields) or {"day", "table"} <= fields
    return layout.detected == _EITHER or (layout.detected is None and is_like and not has_cards)


def which_paper(layout: Layout) -> OpenQuestion:
    sheet, kinds = layout.sheet, get_args(Paper)
    text = Message("the sheet seems to be paperwork, but nothing in it says of which kind")
    if layout.detected == _EITHER:
        text = Message(
            "the sheet could be the pit's papers, or the cage's copies of them; a title or a file "
            "name such as “Cage copies” would tell"
        )
        has_markers = "marker" in paper.named(sheet.headers.values(), layout.setting)
        kinds = "copies", "markers" if has_markers else "slips"
    answers = tuple(Answer("kind", kind, Message(KINDS[kind])) for kind in kinds)
    headers = (*islice(sheet.headers.values(), _HEADERS_SHOWN),)
    return OpenQuestion(sheet.line, "kind", text, answers, headers, has_likely=False)


def ask_about_sheet(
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
    headers = (*islice(sheet.headers.values(), _HEADERS_SHOWN),)
    yield OpenQuestion(
        sheet.line,
        "unread-sheet",
        text,
        (*answers,),
        headers,
        sheet=sheet.name,
        has_likely=kind is None and not is_some_paper(layout),
    )
