"""Writes a report in any format. A renderer is imported only when it is used."""

from importlib import import_module
from typing import IO

from projections import Report

# Each format's writer under cli.render, and its media type.
FORMATS = {
    "table": ("terminal:write", "text/plain; charset=utf-8"),
    "json": ("data:write_json", "application/json"),
    "csv": ("data:write_csv", "text/csv; charset=utf-8"),
    "xlsx": ("workbook:write", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "html": ("page:write", "text/html; charset=utf-8"),
}


def render(report: Report, form: str, out: IO[bytes]) -> None:
    module, _, writer = FORMATS[form][0].partition(":")
    getattr(import_module(f"cli.render.{module}"), writer)(report, out)
