"""One self-contained HTML page, with no script and nothing to fetch."""

from itertools import groupby
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from cli.render import charts, replay_text, roads
from cli.render.text import heading, plain, provenance, readable
from projections import Report

_pages = Environment(
    loader=PackageLoader("cli.render", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.filters |= {"heading": heading, "plain": plain, "readable": readable}
_pages.globals |= {"charts": charts, "roads": roads, "replay_text": replay_text}


def write(report: Report, out: IO[bytes]) -> None:
    shoes = (list(rounds) for _, rounds in groupby(report.rows, key=lambda row: row["stream"]))
    page = _pages.get_template("replay.html" if report.report == "replay" else "report.html")
    for text in page.generate(report=report, about=provenance(report), shoes=shoes):
        out.write(text.encode())
