"""Writes a report in any format. A renderer is imported only when it is used."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from io import BytesIO
from typing import IO, NamedTuple

from projections import Report

# Each format's writer under cli.render, and its media type.
FORMATS = {
    "table": ("terminal:write", "text/plain; charset=utf-8"),
    "json": ("data:write_json", "application/json"),
    "csv": ("data:write_csv", "text/csv; charset=utf-8"),
    "xlsx": ("workbook:write", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "html": ("page:write", "text/html; charset=utf-8"),
}
JOURNAL_FORMATS = {
    "beancount": ("plain_text_books:write_beancount", FORMATS["table"][1]),
    "hledger": ("plain_text_books:write_hledger", FORMATS["table"][1]),
    "quickbooks": ("general_ledger:write_quickbooks", FORMATS["csv"][1]),
    "xero": ("general_ledger:write_xero", FORMATS["csv"][1]),
    "netsuite": ("general_ledger:write_netsuite", FORMATS["csv"][1]),
}


class Document(NamedTuple):
    """A page of statements and several reports. `head` gives its title, provenance and notes."""

    head: Report
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Report]
    files: Mapping[str, str] = {}
    """What each of the files beside it holds."""


def formats_of(report: str) -> dict[str, tuple[str, str]]:
    return FORMATS | JOURNAL_FORMATS if report == "journal" else FORMATS


def render(report: Report, form: str, out: IO[bytes]) -> None:
    module, _, writer = formats_of(report.report)[form][0].partition(":")
    getattr(import_module(f"cli.render.{module}"), writer)(report, out)


def as_bytes(report: Report, form: str) -> bytes:
    out = BytesIO()
    render(report, form, out)
    return out.getvalue()


def as_page(document: Document) -> bytes:
    page: bytes = import_module("cli.render.page").document_page(document)
    return page
