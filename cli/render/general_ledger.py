"""The journal as CSV, in the layouts that QuickBooks Online, Xero and NetSuite import."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import IO

from msgspec.structs import replace

from cli.render.data import write_lines
from projections import Report
from projections.reports.sheet import ReportRow

MOST_LINES = {"quickbooks": 999, "xero": 299, "netsuite": 9_999}
"""What each takes in one file, below its header."""
_LONGEST_JOURNAL_NUMBER = 21
_NO_TAX = "Tax Exempt"
_US_DATE, _XERO_DATE = "%m/%d/%Y", "%d %b %Y"


def entries(report: Report) -> Iterator[list[ReportRow]]:
    return (list(rows) for _, rows in groupby(report.rows, itemgetter("entry")))


def title(row: ReportRow) -> str:
    """Of a row's entry."""
    return (
        f"Table {row['table']}" if row["table"] else "Cage" if row["positions"] else "Table games"
    )


def parts(report: Report, form: str) -> Iterator[Report]:
    """The journal in as many files as a program needs. No entry is split."""
    part: list[ReportRow] = []
    for rows in entries(report):
        if part and len(part) + len(rows) > MOST_LINES[form]:
            yield replace(report, rows=part)
            part = []
        part += rows
    yield replace(report, rows=part)


def write_quickbooks(report: Report, out: IO[bytes]) -> None:
    header = "Journal No.", "Journal Date", "Account Name", "Description", "Debits", "Credits"
    lines = (
        (
            _short(row["entry"]),
            _date(row["day"], _US_DATE),
            row["account"],
            f"{title(row)}: {row['memo']}",
            *_sides(row),
        )
        for row in report.rows
    )
    _write(header, lines, out)


def write_xero(report: Report, out: IO[bytes]) -> None:
    """Xero joins the lines that have one narration and one date."""
    header = "Narration", "Date", "Description", "AccountCode", "TaxRate", "Amount"
    lines = (
        (
            f"{title(row)} ({row['entry']})",
            _date(row["day"], _XERO_DATE),
            row["memo"],
            row["account"],
            row.get("tax_rate") or _NO_TAX,
            row["debit"] - row["credit"],
        )
        for row in report.rows
    )
    _write(header, lines, out)


def write_netsuite(report: Report, out: IO[bytes]) -> None:
    header = "External ID", "Date", "Account", "Debit", "Credit", "Memo", "Line Memo"
    lines = (
        (
            row["entry"],
            _date(row["day"], _US_DATE),
            row["account"],
            *_sides(row),
            title(row),
            row["memo"],
        )
        for row in report.rows
    )
    _write(header, lines, out)


def _write(header: Sequence[str], lines: Iterable[Iterable[object]], out: IO[bytes]) -> None:
    """An importer may take Excel's mark for part of a header, so plain ASCII goes without it."""
    write_lines(header, lines, marked := BytesIO())
    text = marked.getvalue().removeprefix(BOM_UTF8)
    out.write(text if text.isascii() else marked.getvalue())


def _sides(row: ReportRow) -> tuple[object, object]:
    return row["debit"] or None, row["credit"] or None


@lru_cache
def _date(day: str, pattern: str) -> str:
    return date.fromisoformat(day).strftime(pattern)


def _short(entry: str) -> str:
    if len(entry) <= _LONGEST_JOURNAL_NUMBER:
        return entry
    return f"{entry[:10]}-{sha256(entry.encode()).hexdigest()}"[:_LONGEST_JOURNAL_NUMBER]
