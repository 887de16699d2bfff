"""Writes reports for a terminal. No figure is ever cut short or wrapped."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from textwrap import wrap
from typing import IO

import click

from cli.render import replay_text
from cli.render.answers import answers
from cli.render.spool import Spool
from cli.render.text import heading, inert, provenance, readable
from ledger.batches import batches
from projections import Report
from projections.reports.rows import Column
from projections.reports.sheet import ReportRow
from projections.wording import some

_FIGURES = ("money", "ratio", "count")
_PROSE_WIDTH = 30
_ROWS_A_BATCH = 200
_Cells = dict[str, str]
"""A row's text, by column."""


def write(report: Report, out: IO[bytes]) -> None:
    on_screen = out.isatty()
    width = shutil.get_terminal_size().columns if on_screen else 240
    about = provenance(report)
    asked = [about["property"], about["period"], *([about["filters"]] if report.filters else [])]
    body = _BODIES.get(report.report, _tables)(report, width)

    def put(line: str) -> None:
        out.write(((line if on_screen else click.unstyle(line)) + "\n").encode())

    put(click.style(report.title, bold=True) + " · " + " · ".join(asked) + "\n")
    empty = True
    for line in body:
        put(line)
        empty = False
    if empty:
        put("Nothing to show.\n")
    footer = f"{report.currency} · position {report.position} · root {report.root}"
    for note in report.notes:
        put(inert(note))
    put(click.style(footer, dim=True))


def _trail(report: Report, width: int) -> Iterator[str]:
    for row in report.rows:
        cell = {key: readable(row[key], kind) for key, kind, _ in report.columns if key != "data"}
        who = ", ".join(filter(None, (cell["source"], cell["record"], cell["by"], cell["signers"])))
        yield (
            f"{cell['position']:>8}  {cell['at']:19}  {cell['table']:4}  "
            f"{click.style(cell['type'].ljust(21), fg='cyan')}  {cell['summary']}  "
            + click.style(f"[{who}]", dim=True)
        )


def _exceptions(report: Report, width: int) -> Iterator[str]:
    for row in report.rows:
        cell = {key: readable(value) for key, value in row.items()}
        colour = "green" if row["explained"] else "red" if row["amount"] else "yellow"
        place = "  ".join(filter(None, (cell["day"], cell["table"], cell["amount"])))
        yield click.style(cell["code"].ljust(20), fg=colour, bold=True) + click.style(
            place, bold=True
        )
        positions = row["positions"]
        look = f"--table {cell['table']} --day {cell['day']}"
        if len(positions) <= 2 or not (row["table"] and row["day"]):
            look = f"--after {row['position'] - 1} --limit 1"
        answer = f"{cell['explanation']}; signers {cell['signers']}"
        lines = [
            f"{cell['message']}. Expected {cell['expected']}, found {cell['actual']}.",
            f"{'Explained' if row['explained'] else 'Earlier answer'}: {answer}"
            * bool(row["explanation"]),
            f"Staff: {cell['staff'] or 'not recorded'}. Position {row['position']}, from events "
            f"{some(positions)}.",
        ]
        yield from (f"  {part}" for line in lines for part in wrap(line, max(width - 2, 20)))
        commands = [f"trail {look}", *map(inert, [] if row["explained"] else answers(row))]
        yield "".join(click.style(f"  pitledger {line}", dim=True) + "\n" for line in commands)


def _protection(report: Report, width: int) -> Iterator[str]:
    for row in report.rows:
        cell = {key: readable(row[key], kind) for key, kind, _ in report.columns}
        place = "  ".join(filter(None, (cell["day"], cell["tables"], cell["chance"])))
        yield click.style(cell["code"].ljust(20), fg="red", bold=True) + click.style(
            place, bold=True
        )
        people = (f"{heading(key)}: {cell[key]}. " for key in ("patrons", "dealers") if cell[key])
        for line in (cell["message"], f"{''.join(people)}Events: {some(row['positions'])}."):
            yield from (f"  {part}" for part in wrap(line, max(width - 2, 20)))
        yield ""


def _tables(report: Report, width: int) -> Iterator[str]:
    """The rows as a table. On a narrow screen, as several that repeat the first columns."""
    shown = [c for c in report.columns if not c.minor]

    def cells_of(row: ReportRow) -> _Cells:
        return {c.key: readable(row.get(c.key), c.kind) for c in shown}

    rows = Spool(map(cells_of, report.rows))
    if not rows:
        return
    totals = [cells_of({shown[0].key: "Total", **report.totals})] if report.totals else []
    extremes = _extremes(chain(rows, totals))
    shown = [c for c in shown if c.kind != "text" or any(extremes[c.key])]
    need = {c: 2 + _width(c, extremes[c.key]) for c in shown}
    keys = [c for c in shown[:2] if c.kind != "money"]
    panels: list[list[Column]] = [list(keys)]
    for column in shown:
        if column not in keys:
            if sum(need[c] for c in (*panels[-1], column)) > width and panels[-1] != keys:
                panels.append(list(keys))
            panels[-1].append(column)
    for panel in panels:
        room = max(width, sum(need[c] for c in panel))
        has_totals = any(c.key in report.totals for c in panel)
        own = extremes if has_totals or not totals else _extremes(rows)
        draw = partial(_table, {c: own[c.key] for c in panel}, room)
        yield from _in_batches(draw, rows, totals if has_totals else [], own)
        yield ""


def _extremes(rows: Iterable[_Cells]) -> dict[str, list[str]]:
    """For each column, its cell with the most characters, and the one that takes the most room."""
    from rich.cells import cell_len

    found: dict[str, list[str]] = {}
    for batch in batches(rows, _ROWS_A_BATCH):
        for key in batch[0]:
            cells = [*found.get(key, ()), *(row[key] for row in batch)]
            found[key] = [max(cells, key=len), max(cells, key=cell_len)]
    return found


def _in_batches(
    draw: Callable[[list[_Cells], list[_Cells]], list[str]],
    rows: Iterable[_Cells],
    totals: list[_Cells],
    extremes: dict[str, list[str]],
) -> Iterator[str]:
    """The lines of one table, drawn a few rows at a time.

    Each batch is drawn under a row of the widest cells, so that all get the same widths.
    """
    widest = {key: cells[-1] for key, cells in extremes.items()}
    once, twice = (draw([widest] * times, []) for times in (1, 2))
    yield from once[: 2 * len(once) - len(twice)]
    for batch, following in pairwise(chain(batches(rows, _ROWS_A_BATCH), [[]])):
        yield from draw([widest, *batch], [] if following else totals)[len(once) :]


def _is_prose(column: Column, cells: list[str]) -> bool:
    return column.kind == "text" and any(len(cell) > _PROSE_WIDTH for cell in cells)


def _width(column: Column, cells: list[str]) -> int:
    from rich.cells import cell_len

    words = [*heading(column.key).split(), *cells]
    return _PROSE_WIDTH if _is_prose(column, cells) else max(map(cell_len, words))


def _table(
    extremes: dict[Column, list[str]], width: int, rows: list[_Cells], totals: list[_Cells]
) -> list[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.HORIZONTALS, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for column, own in extremes.items():
        table.add_column(
            heading(column.key),
            justify="right" if column.kind in _FIGURES else "left",
            width=None if _is_prose(column, own) else _width(column, own),
            overflow="fold",
        )
    for number, row in enumerate(rows + totals, 1):
        cells = ((row[c.key], c.kind in _FIGURES and row[c.key].startswith("-")) for c in extremes)
        table.add_row(
            *(Text(cell, "red" if is_loss else "") for cell, is_loss in cells),
            style="bold" if number > len(rows) else None,
            end_section=bool(totals) and number == len(rows),
        )
    console = Console(width=width, force_terminal=True, color_system="standard")
    with console.capture() as captured:
        console.print(table)
    return captured.get().split("\n")[:-1]


_BODIES = {
    "trail": _trail,
    "exceptions": _exceptions,
    "protection": _protection,
    "replay": replay_text.tell,
}
