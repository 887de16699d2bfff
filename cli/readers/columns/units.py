"""Refuses columns of money that are in another currency, or in thousands or cents."""

import re
from collections.abc import Collection

from cli.readers.errors import Unreadable
from cli.readers.formats.cells import FileSheet, plain
from cli.readers.values import amounts
from ledger.messages import Message
from ledger.values.money import Currency

_CENTS = re.compile(r"^\D*(?<!per)(cents|pence|minor)", re.IGNORECASE)
_SCALED = re.compile(r"\bin (thousands|millions)\b|(\(\$?'?|\bin \$?'?)000'?s?\b", re.IGNORECASE)


def is_in_other_currency(sheet: FileSheet, column: str, currency: Currency) -> bool:
    """`CAD (USD equivalent)` has been converted."""
    header, own = sheet.own_name(column), currency.code
    if re.search(rf"(?i)\b{own} equiv|\b(in|converted to) {own}\b", header):
        return False
    return amounts.is_foreign(amounts.unit_in_header(header), currency)


def require_own_currency(sheet: FileSheet, columns: Collection[str], currency: Currency) -> None:
    """Refuse columns of money that their headers, or the sheet's titles, put in another unit."""
    titles = [plain(cell) for row in sheet.titles for cell in row] if columns else []
    signs = {sign: title for title in titles for sign in amounts.units_in_title(title)}
    foreign = [
        Message("column {header:quoted}", header=sheet.headers[column])
        for column in columns
        if is_in_other_currency(sheet, column, currency)
    ]
    if all(amounts.is_foreign(sign, currency) for sign in signs):
        foreign += [
            Message("the sheet, by its title {title:quoted},", title=title)
            for title in signs.values()
        ]
    if foreign:
        raise Unreadable.of(sheet.line, amounts.in_other_currency(foreign[0], currency))
    headers = [sheet.headers[column] for column in columns]
    for text in (*filter(_SCALED.search, [*titles, *headers]), *filter(_CENTS.search, headers)):
        raise Unreadable(
            sheet.line,
            "{text:quoted} says that sums are scaled",
            "write them in full, and take that out",
            text=text,
        )
