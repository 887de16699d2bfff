"""Reads a mapping of the journal's accounts to a property's own, one account a row."""

import re
from collections.abc import Generator, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from cli.readers.errors import Unreadable
from cli.readers.formats.cells import FileRow, FileSheet, key
from cli.readers.formats.contents import as_sheets, contents
from cli.readers.formats.header_row import Fit
from cli.readers.formats.json_values import FLAT
from cli.readers.formats.source import opened
from cli.readers.options import Options
from cli.readers.remarks import Remark
from cli.readers.spellings import meanings
from cli.readers.values.labels import label
from ledger.errors import Refusal

_FORMULA_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")


class AccountRow(NamedTuple):
    line: int
    account: str
    maps_to: str
    tax_rate: str


def read_accounts(file: str) -> Generator[AccountRow | Remark, None, None]:
    """Raises `Unreadable`."""
    with opened(file) as source:
        found = yield from contents(source, Options(), _judge, FLAT)
        sheets = as_sheets(found)
        whole = [sheet for sheet in sheets if _judge([*sheet.headers.values()]).is_whole]
        if not whole:
            raise Unreadable(
                sheets[0].line if sheets else 0,
                "the headers `Account` and `Maps to` are not both there; put them above the "
                "journal's accounts and your own, or start from `pitledger template accounts`",
            )
        if whole[1:]:
            raise Unreadable(0, "several sheets map accounts; keep only one")
        yield from _rows(whole[0])


def _judge(names: Sequence[str]) -> Fit:
    fields = {meanings("accounts").get(key(name)) for name in names if name} - {None}
    return Fit({"account", "maps_to"} <= fields, len(fields))


def _rows(sheet: FileSheet) -> Iterator[AccountRow]:
    columns: dict[str, str] = {}
    for column in sheet.headers:
        field = meanings("accounts").get(column.partition("#")[0])
        if field and columns.setdefault(field, column) != column:
            both = " and ".join(f"`{sheet.headers[one]}`" for one in (columns[field], column))
            raise Unreadable(sheet.line, f"{both} mean the same; rename the one that is not meant")
    return (_row(row, columns) for row in sheet.rows())


def _row(row: FileRow, columns: dict[str, str]) -> AccountRow:
    if row.fault:
        raise Unreadable(row.line, row.fault)
    cells = row.fields(columns)
    if isinstance(code := cells.get("maps_to"), Decimal) and code != code.to_integral_value():
        fault = f"{code} is stored as a number, and may have lost a zero at its end"
        raise Unreadable(row.line, f"{fault}; format the column as text, and type it again")
    if isinstance(code, str) and _FORMULA_ERROR.fullmatch(code):
        raise Unreadable(row.line, f"{code} is a formula's error; mend or clear the cell")
    try:
        return AccountRow(
            row.line, *(label(cells.get(name, ""), name) or "" for name in AccountRow._fields[1:])
        )
    except Refusal as refusal:
        raise Unreadable(row.line, refusal.message) from None
