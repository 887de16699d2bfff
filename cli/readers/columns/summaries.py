"""Knows a summary, such as a master game report, which restates papers and is none of them."""

import re

from cli.readers.columns import looks, paper
from cli.readers.formats.cells import FileSheet, plain
from cli.readers.options import Setting
from cli.readers.spellings import section
from ledger.messages import Message

_TO_DATE = r"\b(month|year|week)\W+to\W+date\b|\b[myw]td\b"
PAPERS_TO_BRING = Message(
    "import the papers that it sums up: the table inventory, the register of fills and credits, "
    "the count sheet, and any marker log or cage log. The reports then give its figures"
)


def is_summary(sheet: FileSheet, setting: Setting) -> bool:
    """Whether it sets the sums of several kinds of paper, or a win, side by side."""
    fields = paper.named(sheet.headers.values(), setting)
    has_own_marks = not fields.isdisjoint({"at", "slip", "serial", "marker", "type", "box"})
    if "patron" in fields:
        is_called_so = re.search(r"(?i)\b(summary|recap)\b", " ".join(paper.titles_of(sheet)))
        return bool(is_called_so) and not has_own_marks
    if {"slip", "at"} <= fields:
        return False
    if not has_own_marks and re.search(_TO_DATE, " ".join(paper.titles_of(sheet)), re.IGNORECASE):
        return "day" not in fields and "date" not in fields
    ignored = {*map(sheet.named, setting.options.ignore)}
    samples = {column: cells for column, cells in sheet.samples.items() if column not in ignored}
    across = {_sum_of(sheet.headers[c]) for c in samples if looks.are_numbers(samples[c])} - {None}
    # An inventory may show its table's drop or win, and a count the slips in its box.
    if len(across) > 2 or across in ({"tray", "slips"}, {"slips", "win"}, {"drop", "win"}):
        return True
    # With no number, time or cash beside them, fills and credits are a day's totals.
    kept = paper.named((sheet.headers[column] for column in samples), setting)
    has_cash = any(field.partition(".")[0] in ("cash", "chips") for field in fields)
    if {"table", "fill", "credit"} <= kept and not (has_own_marks or has_cash):
        return True
    for cells in samples.values():
        down = {_sum_of(plain(cell)) for cell in cells} - {None}
        if len(down) > 2 and "win" in down:
            return True
    return False


def _sum_of(header: str) -> str | None:
    parts = looks.header_words(header[:80])
    if parts & {"time", "date", "no", "number", "id"}:
        return None
    return next((name for name, own in section("summaries").items() if parts & {*own}), None)
