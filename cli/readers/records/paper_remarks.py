"""Finds remarks on paperwork that would change a row's record if they were read."""

import re
from collections.abc import Collection
from typing import NamedTuple

from cli.readers.columns import chip_sets, looks, paper
from cli.readers.formats.cells import Fields, FileRow, FileSheet, plain
from cli.readers.options import Paper
from ledger.messages import Message


class _Sign(NamedTuple):
    """Words that put a row in doubt, in a cell that is not read."""

    kind: Paper
    pattern: str
    settled_by: Collection[str]
    """The fields, any of which makes the words harmless."""
    doubt: str
    type: str | None = None
    """The one type of row that it is about, if it is not about all."""


_SIGNS = (
    _Sign(
        "markers",
        rf"{paper.FRONT_MONEY}|\bdeposit\b",
        ["kind"],
        "{cell:quoted} may mean front money, and the row would be recorded as a debt; if so, "
        "write Front money in a column headed Kind",
        "issue_marker",
    ),
    _Sign(
        "slips",
        r"\b(markers?|mr?krs?)\b",
        ["markers", "fill"],
        "{cell:quoted} may mean that the slip is for a marker, which the marker log has; if "
        "so, give its chips and its markers in columns headed Chips and Markers",
        "credit",
    ),
    _Sign(
        "cage",
        r"\b(by|via|in|with) (a )?(wire|check|cheque)\b|\bwired?\b",
        ["tender", *paper.TENDERS],
        "{cell:quoted} may mean that no cash moved, and the row would be recorded as cash; if "
        "so, write Check or Wire in a column headed Tender",
    ),
    _Sign(
        "cage",
        r"\b(patron|player|member|customer|acct|account)\b\W*(id|no)?\W*\w*\d",
        ["patron"],
        "{cell:quoted} may name the patron, and the cash would count toward nobody's CTR; if "
        "so, write the id in a column headed Patron",
    ),
)
_OF_ITS_FATE = "type", "repaid", "transferred", "transferred_date"
_STAYS_OWED = Message("but the row shows only its issue, so it would stay owed at the table")


def unread_set(
    sheet: FileSheet, row: FileRow, cells: Fields, read: Collection[str], sets: chip_sets.Sets
) -> Message | None:
    """A chip set in a remark or in a slip's number, where the row is read as cash chips."""
    if not sets or "chip_set" in cells or any(field.startswith("sets") for field in cells):
        return None
    remarks = [
        c for c in row.cells if c not in read and looks.has_word(sheet.headers[c], "remarks")
    ]
    numbers = [cells[field] for field in ("slip", "series", "serial") if field in cells]
    for cell in map(plain, (*numbers, *(row.cells[column] for column in remarks))):
        if chip_sets.names_other_set(cell, sets):
            return Message(
                "{cell:quoted} may name a chip set, and the row would be recorded as cash chips; "
                "if so, write the set in a column headed Chip set",
                cell=cell,
            )
    return None


def remark_on(
    sheet: FileSheet, kind: Paper, row: FileRow, cells: Fields, read: Collection[str]
) -> Message | None:
    """`read` are the columns that give the row's `cells`, or its status."""
    signs = [s for s in _SIGNS if s.kind == kind and cells.keys().isdisjoint(s.settled_by)]
    if not signs:
        return None
    unread = [plain(cell) for column, cell in row.cells.items() if column not in read]
    if kind == "markers" and "type" not in cells:
        unread += paper.titles_of(sheet)
    type = paper.type_named(cells.get("type", ""), kind) if unread else None
    for sign in signs:
        if None in (sign.type, type) or sign.type == type:
            for text in unread:
                if re.search(sign.pattern, text, re.IGNORECASE):
                    return Message(sign.doubt, cell=text)
    return None


def unshown_payment(row: FileRow, cells: Fields, statuses: Collection[str]) -> Message | None:
    """For a row of a marker log that says that its marker is settled, and does not say how."""
    if not cells.keys().isdisjoint(_OF_ITS_FATE):
        return None
    if paid := cells.get("repaid_date") or cells.get("repaid_at"):
        return Message(
            "the marker has a payment of {cell:quoted}, {but}; if it was paid, add the columns "
            "Amount paid and Tender",
            cell=plain(paid),
            but=_STAYS_OWED,
        )
    for cell in filter(None, map(row.cells.get, statuses)):
        if paper.type_named(cell, "markers") in ("repay_marker", "transfer_marker"):
            return Message("the marker is {cell:quoted}, {but}", cell=plain(cell), but=_STAYS_OWED)
    return None
