"""How rows are laid out, on a terminal and on a page."""

import sqlite3
from decimal import Decimal

import click
import pytest

from cli.render import as_bytes
from cli.render.terminal_tables import tables
from ledger import Unavailable
from projections import Report
from projections.reports.rows import Column

COLUMNS = [Column("table"), Column("reason"), Column("net_win", "money")]


def report_of(rows, **totals):
    period = {"from": None, "to": None}
    return Report(
        "drop", "Title", "Casino", "USD", period, {}, 1, "", [], COLUMNS, rows, totals, []
    )


def row(table="B1", reason="short", win="1"):
    return {"table": table, "reason": reason, "net_win": Decimal(win)}


def lines(report, width):
    return [click.unstyle(line) for line in tables(report, width)]


def test_prose_and_headings_wrap_and_a_wide_character_takes_two_places():
    rows = [row("百家乐", "the dealer paid a losing bet on the tie twice", "-1000"), row()]
    assert lines(report_of(rows, net_win=Decimal(-999)), 48) == [
        "                                             Net",
        "Table   Reason                               win",
        "────────────────────────────────────────────────",
        "百家乐  the dealer paid a losing bet on   -1,000",
        "        the tie twice                           ",
        "B1      short                                  1",
        "────────────────────────────────────────────────",
        "Total                                       -999",
        "",
    ]


def test_rows_are_read_once_and_the_last_can_widen_the_first():
    rows = iter([row()] * 3000 + [row(win="1234567")])
    *drawn, _ = lines(report_of(rows), 80)
    assert len(drawn) == 2 + 3001
    assert {len(line) for line in drawn} == {len("Table  Reason  1,234,567")}


def test_a_loss_is_red_unless_colour_is_turned_off(monkeypatch):
    report = report_of([row(win="-10")])
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert click.style("-10", fg="red") in "".join(tables(report, 80))
    monkeypatch.setenv("NO_COLOR", "1")
    assert "B1     short   -10" in list(tables(report, 80))


def test_a_full_disk_is_named_with_its_remedy(monkeypatch):
    small = sqlite3.connect("")
    small.execute("PRAGMA max_page_count = 3")
    monkeypatch.setattr(sqlite3, "connect", lambda _: small)
    with pytest.raises(Unavailable, match=r"TMPDIR.*disk is full.*make room"):
        lines(report_of([row()] * 10_000), 80)


def test_one_cell_with_markup_is_escaped_among_many_without():
    page = as_bytes(report_of([*[row()] * 450, row(reason="<b>&\"'"), row()]), "html").decode()
    assert '<td class="text">&lt;b&gt;&amp;&#34;&#39;</td>' in page
    assert page.count('<td class="text">short</td>') == 451
