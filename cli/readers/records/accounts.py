"""Reads a mapping of the journal's accounts to a property's own, one account a row."""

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
from cli.readers.phrases import verbatim
from cli.readers.remarks import Remark
from cli.readers.spellings import meanings
from cli.readers.values.labels import label
from ledger.errors import Refusal


class AccountRow(NamedTuple):
    line: int
    account: str
    maps_to: str
    tax_rate: str


def read_accounts(file: str) -> Generator[AccountRow | Remark, None, None]:
    """Raises `Unreadable`."""
    with opened(file) as source:
        content = yield from contents(source, Options(), _judge, FLAT)
        sheets = as_sheets(content)
        whole = [sheet for sheet in sheets if _judge([*sheet.headers.values()]).is_whole]
        if not whole:
            raise Unreadable(
                sheets[0].line if sheets else 0,
                "the headers {account} and {maps_to} are not both there",
                "put them above the journal's accounts and your own, or start from "
                "<command template accounts>",
                account=verbatim("Account"),
                maps_to=verbatim("Maps to"),
            )
        if whole[1:]:
            raise Unreadable(0, "several sheets map accounts", "keep only one")
        yield from _rows(whole[0])


def _judge(names: Sequence[str]) -> Fit:
    fields = {meanings("accounts").get(key(name)) for name in names if name} - {None}
    return Fit({"account", "maps_to"} <= fields, len(fields))


def _rows(sheet: FileSheet) -> Iterator[AccountRow]:
    columns: dict[str, str] = {}
    for column in sheet.headers:
        field = meanings("accounts").get(column.partition("#")[0])
        if field and columns.setdefault(field, column) != column:
            raise Unreadable(
                sheet.line,
                "{first} and {second} mean the same",
                "rename the one that is not meant",
                first=verbatim(sheet.headers[columns[field]]),
                second=verbatim(sheet.headers[column]),
            )
    return (_row(row, columns) for row in sheet.rows())


def _row(row: FileRow, columns: dict[str, str]) -> AccountRow:
    if row.fault:
        raise Unreadable.of(row.line, row.fault)
    cells = row.fields(columns)
    if isinstance(code := cells.get("maps_to"), Decimal) and code != code.to_integral_value():
        raise Unreadable(
            row.line,
            "{cell} is stored as a number, and may have lost a zero at its end",
            "format the column as text, and type it again",
            cell=str(code),
        )
    try:
        return AccountRow(
            row.line, *(label(cells.get(name, ""), name) or "" for name in AccountRow._fields[1:])
        )
    except Refusal as refusal:
        raise Unreadable.of(row.line, refusal) from None
