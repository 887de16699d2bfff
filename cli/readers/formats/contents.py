"""Tells a file's format by its content, never its name, and gives its sheets of rows."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from cli.readers.formats import header_row, json_rows, json_values
from cli.readers.formats.cells import FileSheet
from cli.readers.formats.delimited import delimited
from cli.readers.formats.header_row import Judge
from cli.readers.formats.json_values import Document, Element, Shape
from cli.readers.formats.source import MAX_LINE, Source, Text, too_long
from cli.readers.options import Options
from cli.readers.remarks import Fact, Remark
from ledger.messages import shown

_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_encode = msgspec.json.Encoder(decimal_format="number").encode


class Json(NamedTuple):
    """A JSON file, which can be read in two ways."""

    texts: Callable[[], Iterator[tuple[int, bytes]]]
    """Each line or element, with its number."""
    sheet: Callable[[], FileSheet]


def contents(
    source: Source, options: Options, judge: Judge, shape: Shape
) -> Generator[Remark, None, list[FileSheet] | Json]:
    """Returns the JSON, or else the sheets that have anything in them."""
    if source.is_packed:
        yield Fact("packed", "gzip")
    if source.open().read(4) in _WORKBOOKS:
        return (yield from _workbook(source, options.sheet, judge))
    text = Text(source, options.encoding)
    yield Fact("encoding", text.encoding)
    if text.guess:
        yield text.guess
    form = json_values.json_format(text, shape)
    yield Fact("format", form or "csv")
    if form == "jsonl":
        texts = partial(json_values.json_lines, text)
        return Json(texts, partial(json_rows.sheet_of, lambda: map(_element, texts()), shape))
    if form == "json":
        elements = Document(text, shape).elements
        return Json(lambda: map(_text, elements()), partial(json_rows.sheet_of, elements, shape))
    if not (split := delimited(text, options.separator, judge)):
        return []
    sheet, separator = split
    yield Fact("separator", separator)
    return [sheet]


def as_sheets(content: list[FileSheet] | Json) -> list[FileSheet]:
    """What `contents` returned, with JSON as one sheet."""
    return [content.sheet()] if isinstance(content, Json) else content


def _element(line: tuple[int, bytes]) -> Element:
    value = json_values.parse(line[1].decode(errors="surrogateescape"))
    unparsed = line[1].decode(errors="replace").strip()
    return Element(line[0], value if isinstance(value, dict) else unparsed, {})


def _text(element: Element) -> tuple[int, bytes]:
    if len(text := _encode(element.value)) > MAX_LINE:
        raise too_long(element.number)
    return element.number, text


def _workbook(
    source: Source, wanted: str | None, judge: Judge
) -> Generator[Remark, None, list[FileSheet]]:
    from cli.readers.formats.workbook import Workbook

    book, sheets = Workbook(source), []
    yield Fact("format", book.format)
    if book.hidden:
        yield Fact("hidden_sheets", ", ".join(map(shown, book.hidden)))
    for name, grid, marks in book.sheets(wanted):
        if header := header_row.find_header(grid, judge):
            sheets.append(header_row.sheet_of(grid, header, name))
            sheets[-1].struck = {row + 1 for row in marks.struck}
    return sheets
