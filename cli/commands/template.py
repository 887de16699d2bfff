"""`template`, which writes a blank workbook of paperwork, or a blank mapping of accounts."""

from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

import click

from cli.actions.account_mapping import blank_mapping
from cli.actions.blank_paperwork import blank_paperwork
from cli.commands.common import say
from cli.commands.output import destination
from cli.options import ledger_options
from cli.readers.options import Daily, Paper
from cli.readers.values.denominations import denomination


def _denominations(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[Decimal]:
    chips = {worth for text in given if (worth := denomination(f"{text} qty"))}
    if len(chips) < len(given):
        raise click.BadParameter("write each like 25 or 0.50, and name each once")
    return sorted(chips)


def _refuse_as_filled_in(file: Path) -> bool:
    fault = f"{str(file)!r} exists, and may be filled in"
    raise click.UsageError(f"{fault}; move it, or name another file with --output")


@click.command()
@click.argument("kind", type=click.Choice([*get_args(Paper), "all", "accounts"]), metavar="KIND")
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="The file to write [KIND.xlsx]."
)
@click.option(
    "--denomination",
    multiple=True,
    callback=_denominations,
    metavar="VALUE",
    help="A column for this chip or note, in place of the usual ones. May be repeated.",
)
@click.option(
    "--chip-set", multiple=True, metavar="NAME", help="A chip set to choose from. May be repeated."
)
@ledger_options
def template(
    kind: Any, output: Path | None, denomination: list[Decimal], chip_set: tuple[str, ...]
) -> None:
    """Write a blank workbook, to fill in and import. No ledger is needed.

    KIND is inventory (openers and closers), slips (fills and credits), count, markers, cage, or
    all for a sheet of each of those; goodwill; copies (the cage's); or balances (an aged list, for
    going live). `accounts` is a CSV file in which to map the journal's accounts.
    """
    output = output or Path("accounts.csv" if kind == "accounts" else f"{kind}.xlsx")
    if kind == "accounts" and output.suffix.lower() not in ("", ".csv"):
        raise click.UsageError("--output: the mapping is written as CSV; end its name in .csv")
    if kind == "accounts":
        content = blank_mapping(has_chip_sets=True)
        then = "give it to `report journal` as --accounts"
    else:
        kinds = get_args(Daily) if kind == "all" else [kind]
        content, then = blank_paperwork(kinds, denomination, chip_set), "import it"
    with destination(output, may_replace=_refuse_as_filled_in) as out:
        out.write(content)
    if str(output) != "-":
        say(f"Wrote {output}. Fill it in, and then {then}.")
