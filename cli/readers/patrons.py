"""Reads patrons' details from a workbook or CSV. No error message quotes a cell."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime

from msgspec.structs import replace

from cli.readers.errors import Unreadable
from cli.readers.formats.delimited import delimited
from cli.readers.formats.source import Source, opened
from cli.readers.options import Options
from cli.readers.reading import Reading
from cli.readers.values.cells import Cell, FileRow, FileSheet, is_nothing, key
from ledger import Ledger, Refusal
from ledger.errors import BadRecord
from ledger.identities import PatronIdentity, Vault

FIELDS = ("patron", *PatronIdentity.__struct_fields__)
_ALSO = {
    "patron": "patron_id player_id",
    "last_name": "surname family_name",
    "first_name": "given_name",
    "birth_date": "date_of_birth dob",
    "street": "address street_address",
    "zip": "zip_code postal_code postcode",
    "tax_number": "tax_id ssn tin",
    "id_kind": "id_type",
}
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ORDERS = {"mdy": "%m %d %Y", "dmy": "%d %m %Y"}


class Roster:
    """A whole file of details, read and checked. If it has `faults`, none of it may be stored."""

    def __init__(self, vault: Vault, file: str, options: Options) -> None:
        self.changes: dict[str, dict[str, str]] = {}
        self.faults: list[tuple[int, str]] = []
        self.warnings: list[str] = []
        self._dates = options.dates
        try:
            for row, columns in self._rows(vault.ledger, file, options):
                try:
                    self._add(vault, row, columns)
                except Refusal as refusal:
                    self.faults.append((row.line, refusal.message))
        except Unreadable as fault:
            self.faults.append((fault.line, fault.message))

    def _rows(
        self, ledger: Ledger, file: str, options: Options
    ) -> Iterator[tuple[FileRow, dict[str, str]]]:
        starts = ledger.created.day_starts
        reading = Reading(file, options, ledger.calendar, starts, ledger.currency)
        with opened(reading) as source:
            sheet = _sheet(source, reading, options)
            columns = _columns(sheet, options.columns)
            if unread := [sheet.headers[c] for c in sheet.headers if c not in columns.values()]:
                self.warnings.append(f"not read: {', '.join(unread)} (see --column)")
            yield from ((row, columns) for row in sheet.rows())
        self.warnings += [caution.message for caution in reading.cautions.values()]

    def _add(self, vault: Vault, row: FileRow, columns: Mapping[str, str]) -> None:
        if row.fault:
            raise BadRecord("unreadable-row", row.fault)
        cells = {name: row.cells.get(column, "") for name, column in columns.items()}
        fields = {name: self._text(name, c) for name, c in cells.items() if not is_nothing(c)}
        if not (patron := fields.pop("patron", "")):
            raise BadRecord("missing-field", "`patron` is empty; give the id that the tables send")
        if not fields:
            raise BadRecord("missing-field", "the row holds no details; fill it in, or remove it")
        vault.check(patron, fields)
        if self.changes.setdefault(patron, fields) != fields:
            raise BadRecord(
                "conflicting-values", f"an earlier row gives {patron} other details; keep one"
            )

    def _text(self, name: str, cell: Cell) -> str:
        if name == "birth_date":
            return self._birth_date(cell)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text := str(cell), re.IGNORECASE):
            raise BadRecord("bad-value", f"a spreadsheet rounded `{name}`; export it as text")
        return text[:-2] if re.fullmatch(r"\d+\.0", text) else text

    def _birth_date(self, cell: Cell) -> str:
        if isinstance(cell, date):
            return cell.isoformat()[:10]
        text = re.sub(r"[T ]0?0:00(:00(\.0+)?)?Z?$", "", str(cell))
        words, found = " ".join(re.findall(r"[^-/., ]+", text)), set()
        orders = [_ORDERS[self._dates]] if self._dates in _ORDERS else _ORDERS.values()
        for form in ("%Y %m %d", *_NAMED_MONTHS, *orders):
            with suppress(ValueError):
                found.add(datetime.strptime(words, form).date().isoformat())
        if len(found) > 1:
            raise BadRecord(
                "ambiguous", "`birth_date` can be read two ways; give --dates mdy or --dates dmy"
            )
        return found.pop() if found else text


def _spellings(field: str, given: Mapping[str, str]) -> list[str]:
    return [given[field]] if field in given else [field, *_ALSO.get(field, "").split()]


def _sheet(source: Source, reading: Reading, options: Options) -> FileSheet:
    read = delimited
    if next(source.blocks(), b"").startswith(b"PK\x03\x04"):
        from cli.readers.formats.workbook import workbook

        read = workbook
    for header in _spellings("patron", options.columns):
        # The readers know a table log's header by its `type` and `id`. Here one column is both.
        reading.options = replace(options, columns={"type": header, "id": header})
        reading.how.pop("header_line", None)
        try:
            if (sheet := read(source, reading)) and key(header) in sheet.headers:
                return sheet
        except Unreadable:
            if "header_line" not in reading.how:
                raise
    raise Unreadable(
        0, "no column is headed `patron`; add a header row, or give --column patron=HEADER"
    )


def _columns(sheet: FileSheet, given: Mapping[str, str]) -> dict[str, str]:
    columns = {field: sheet.find(header) for field, header in given.items()}
    free = [column for column in sheet.headers if column not in columns.values()]
    for field in (field for field in FIELDS if field not in given):
        keys = [*map(key, _spellings(field, given))]
        found = [column for column in free if column.partition("#")[0] in keys]
        if len(found) > 1:
            raise Unreadable(
                sheet.line, f"two columns hold `{field}`; choose with --column {field}=HEADER"
            )
        if found:
            columns[field] = found[0]
    return columns
