"""Writes reports for a terminal. No figure is ever cut short or wrapped."""

import shutil
from collections.abc import Iterator
from textwrap import wrap
from typing import IO

import click

from cli.render import replay_text
from cli.render.answers import answers
from cli.render.text import heading, inert, provenance, readable
from projections import Report
from projections.reports.rows import Column
from projections.reports.sheet import ReportRow

_FIGURES = ("money", "ratio", "count")
_PROSE_WIDTH = 30
_MOST_POSITIONS = 12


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
            f"{_some(positions)}.",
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
        for line in (cell["message"], f"{''.join(people)}Events: {_some(row['positions'])}."):
            yield from (f"  {part}" for part in wrap(line, max(width - 2, 20)))
        yield ""


def _some(positions: list[int]) -> str:
    more = f" and {len(positions) - _MOST_POSITIONS} more" * (len(positions) > _MOST_POSITIONS)
    return readable(positions[:_MOST_POSITIONS]) + more


def _tables(report: Report, width: int) -> Iterator[str]:
    """The rows as a table. On a narrow screen, as several that repeat the first columns."""
    rows = list(report.rows)
    shown = [c for c in report.columns if not c.minor]
    if not rows:
        return
    totals = [{shown[0].key: "Total"} | report.totals] if report.totals else []
    cells = {c: [readable(row.get(c.key), c.kind) for row in rows + totals] for c in shown}
    shown = [c for c in shown if c.kind != "text" or any(cells[c])]
    need = {c: 2 + _width(c, cells[c]) for c in shown}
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
        own = {c: cells[c][: len(rows) + has_totals] for c in panel}
        yield _table(own, rows, has_totals, room)


def _is_prose(column: Column, cells: list[str]) -> bool:
    return column.kind == "text" and any(len(cell) > _PROSE_WIDTH for cell in cells)


def _width(column: Column, cells: list[str]) -> int:
    from rich.cells import cell_len

    words = [*heading(column.key).split(), *cells]
    return _PROSE_WIDTH if _is_prose(column, cells) else max(map(cell_len, words))


def _table(
    cells: dict[Column, list[str]], rows: list[ReportRow], has_totals: bool, width: int
) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.HORIZONTALS, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for column, own in cells.items():
        table.add_column(
            heading(column.key),
            justify="right" if column.kind in _FIGURES else "left",
            width=None if _is_prose(column, own) else _width(column, own),
            overflow="fold",
        )
    for number, line in enumerate(zip(*cells.values(), strict=True), 1):
        loss = [
            c.kind in _FIGURES and cell.startswith("-") for c, cell in zip(cells, line, strict=True)
        ]
        table.add_row(
            *(Text(cell, "red" if red else "") for cell, red in zip(line, loss, strict=True)),
            style="bold" if number > len(rows) else None,
            end_section=has_totals and number == len(rows),
        )
    console = Console(width=width, force_terminal=True, color_system="standard")
    with console.capture() as captured:
        console.print(table)
    return captured.get()


_BODIES = {
    "trail": _trail,
    "exceptions": _exceptions,
    "protection": _protection,
    "replay": replay_text.tell,
}
