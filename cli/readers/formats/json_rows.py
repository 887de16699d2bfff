"""Reads JSON: one object a line, an array of objects, or such an array inside an object."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from cli.readers import columns
from cli.readers.errors import Unreadable
from cli.readers.formats.source import MAX_LINE, Source, not_text, too_long
from cli.readers.reading import Reading
from cli.readers.values.cells import MAX_COLUMNS, Cell, FileRow, FileSheet, key, tidy
from ledger.importing.line import Line

MAX_NESTING = 32
_FLATTENED = 3
_NOT_DATA = (b"//", b"#", b"```")
_SPACE = re.compile(r"(?:\s+|(?://|#|```).*)*+")
_ROWS_START = re.compile(r"\[\s*\{")
_decoder = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, parse_constant=str)
_NOT_JSON = (ValueError, ArithmeticError, RecursionError)


def json_format(head: bytes, reading: Reading) -> str | None:
    """`jsonl`, `json`, or None for a file that starts as neither does."""
    lines = [line for line in head.splitlines() if _is_data(line)][:20]
    if re.match(rb"\s*\[\s*([]{]|$)", b"".join(lines[:2])):
        return "json"
    if not any(re.match(rb'\s*\{\s*("|\}?\s*$)', line) for line in lines):
        return None
    if any(line.startswith(b"{") and isinstance(parse(line), dict) for line in lines[1:]):
        return "jsonl"
    if not lines[0].lstrip().startswith(b"{"):
        return None
    first = parse(lines[0])
    if isinstance(first, dict):
        return "json" if not lines[1:] and _wraps_rows(first, reading) else "jsonl"
    return "json" if lines[1:] or _ROWS_START.search(lines[0].decode("latin-1")) else "jsonl"


def _wraps_rows(members: dict[str, Any], reading: Reading) -> bool:
    return (
        "type" not in members
        and any(
            _may_hold_rows(name, reading)
            and isinstance(value, list)
            and value
            and isinstance(value[0], dict)
            for name, value in members.items()
        )
        and not columns.layout(columns.named(cells_of(members), reading))
    )


def _may_hold_rows(name: str, reading: Reading) -> bool:
    return (
        not columns.named([key(name)], reading) & {"player", "banker", "cards"} and name != "bets"
    )


def _is_data(line: bytes) -> bool:
    return bool(text := line.strip()) and not text.startswith(_NOT_DATA)


def json_lines(source: Source) -> Iterator[Line]:
    """The lines of a JSON Lines file, as unparsed bytes. Large imports take this path."""
    for first, lines in source.lines():
        yield from [
            Line(number, line)
            for number, line in enumerate(lines, first)
            if line[0] == 123 or _is_data(line)  # 123 is `{`.
        ]


def json_document(source: Source, reading: Reading) -> Iterator[Line]:
    """The text of each element of a JSON array, numbered from 1, read as a stream."""
    for number, text in enumerate(_Document(source, reading).elements(), 1):
        yield Line(number, text.encode())


class _Document:
    def __init__(self, source: Source, reading: Reading) -> None:
        self._blocks = codecs.iterdecode(source.utf8(), "utf-8")
        self._reading = reading
        self._text, self._at, self._count = "", 0, 0

    def elements(self) -> Iterator[str]:
        while start := self._peek():
            if start == "[":
                yield from self._array()
            else:
                yield from self._object()

    def _array(self) -> Iterator[str]:
        self._take("[")
        while self._peek() != "]":
            text = self._value()
            self._count += 1
            yield text
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _object(self) -> Iterator[str]:
        """The rows that an object wraps, or else the object itself as one row."""
        members, size, before = [], 0, self._count
        self._take("{")
        while self._peek() != "}":
            name = self._value()
            self._take(":")
            if (
                self._peek() == "["
                and _ROWS_START.match(self._text, self._at)
                and _may_hold_rows(name, self._reading)
            ):
                yield from self._array()
            else:
                members.append(f"{name}:{self._value()}")
                if (size := size + len(members[-1])) > MAX_LINE:
                    raise too_long(self._count + 1)
            if self._peek() != "}":
                self._take(",")
        self._take("}")
        if self._count == before:
            self._count += 1
            yield "{" + ",".join(members) + "}"

    def _peek(self) -> str:
        """The next character that is not a space. It also buffers enough for a whole record."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if len(self._text) - self._at > MAX_LINE:
                return self._text[self._at]
            try:
                block = next(self._blocks, None)
            except UnicodeDecodeError:
                raise not_text(0) from None
            if block is None:
                return self._text[self._at : self._at + 1]
            self._text, self._at = self._text[self._at :] + block, 0

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._broken(f"expecting {mark!r}")
        self._at += 1

    def _value(self) -> str:
        self._peek()
        start = self._at
        try:
            _, self._at = _decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            cut = error.pos - start > MAX_LINE or error.msg.startswith("Unterminated")
            if cut and len(self._text) - start > MAX_LINE:
                raise too_long(self._count + 1) from None
            raise self._broken(error.msg) from None
        except _NOT_JSON:
            raise self._broken("nested too deeply, or a number is too large") from None
        if self._at - start > MAX_LINE:
            raise too_long(self._count + 1)
        return self._text[start : self._at]

    def _broken(self, why: str) -> Unreadable:
        return Unreadable(
            self._count + 1, f"not JSON ({why}); mend this element, or copy the file again"
        )


def parse(text: bytes) -> object:
    """The value with its numbers exact, or None if it is not JSON."""
    try:
        value = _decoder.decode(text.decode())
        if b"\\ud" in text.lower():
            # Half of a surrogate pair is JSON, but no text.
            json.dumps(value, ensure_ascii=False, default=str).encode()
    except _NOT_JSON:
        return None
    return None if text.count(b"[") + text.count(b"{") > MAX_NESTING and _too_deep(value) else value


def _too_deep(value: object, room: int = MAX_NESTING) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(item, room - 1) for item in inner)


def _members(
    fields: dict[str, Any], prefix: str = "", depth: int = 1
) -> Iterator[tuple[str, Cell]]:
    """Every value under its dotted path, and every nested object too, since one may be a card."""
    for name, value in fields.items():
        if value is not None and value != "":
            path = prefix + name
            yield path, tidy(str(value)) if isinstance(value, str | bool) else value
            if isinstance(value, dict) and depth < _FLATTENED:
                yield from _members(value, f"{path}.", depth + 1)


def cells_of(fields: dict[str, Any]) -> dict[str, Cell]:
    return {key(path): cell for path, cell in _members(fields)}


def sheet_of(lines: Callable[[], Iterator[Line]]) -> FileSheet:
    """JSON objects as rows. All are scanned for keys, since one may first appear in the last."""

    def rows() -> Iterator[FileRow]:
        for line in lines():
            if isinstance(fields := parse(line.json), dict):
                yield FileRow(line.number, cells_of(fields))
            else:
                fault = f"not a JSON object, or nested over {MAX_NESTING} deep; mend or remove it"
                yield FileRow(line.number, {"": line.json.decode(errors="replace").strip()}, fault)

    sheet = FileSheet(rows)
    for line in lines():
        if isinstance(fields := parse(line.json), dict):
            for name in fields:
                sheet.headers.setdefault(key(name), name)
            members = list(_members(fields))
            for path, _ in members:
                sheet.headers.setdefault(key(path), path)
            if len(sheet.headers) > MAX_COLUMNS:
                raise Unreadable(line.number, f"the rows have over {MAX_COLUMNS} keys; remove some")
            sheet.sample([FileRow(line.number, {key(path): cell for path, cell in members})])
    return sheet
