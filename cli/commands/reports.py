"""`report`, `replay` and `trail`. Their options are generated from their query types."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click
from msgspec import inspect

import projections
from cli.commands.common import as_usage, listed, open_ledger, place
from cli.commands.patron import identity_key_option
from cli.options import F, ledger_options
from cli.render import FORMATS, render
from ledger.evidence.bundle import whole_file
from projections.reports import REPORTS
from projections.reports.query import Query, ReplayQuery, ReportQuery, TrailQuery, parameters

_BATCH = "fincen-xml"


def _options(query: type[Query], *more_formats: str) -> Callable[[F], F]:
    options = [
        click.option(
            f"--{name.replace('_', '-')}",
            name,
            help=about["description"],
            **{"is_flag": True}
            if isinstance(kind, inspect.BoolType)
            else {"metavar": about["title"]},
        )
        for name, kind, about in parameters(query)
    ]
    forms = click.Choice([*FORMATS, *more_formats])
    options += [
        click.option(
            "--format",
            "form",
            type=forms,
            help="The output format [by --output's ending, or table].",
        ),
        click.option("--output", "-o", type=click.Path(path_type=Path), help="Write to a file."),
    ]

    def decorate(command: F) -> F:
        command = ledger_options(command)
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@contextmanager
def destination(output: Path | None, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Open standard output, or a file that is replaced only once all of it is written."""
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:
            yield device
    else:
        if not output.parent.is_dir():
            raise click.UsageError(f"--output: there is no folder {str(output.parent)!r}")
        if _is_the_ledgers(output):
            raise click.UsageError("--output would replace one of the ledger's own files")
        with whole_file(output) as draft:
            draft.touch(0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file


def _is_the_ledgers(path: Path) -> bool:
    db, key = place()
    endings = ("", "-wal", "-shm", ".key", ".identity.key")
    own = [db + ending for ending in endings] + ([key] if key else [])
    return path.resolve() in {Path(name).resolve() for name in own}


def _answer(ask: Callable[[], projections.Report], form: str | None, output: Path | None) -> None:
    ending = output.suffix[1:].lower() if output else ""
    form = form or (ending if ending in FORMATS else "table")
    if form == "xlsx" and output is None and sys.stdout.isatty():
        raise click.UsageError("a workbook cannot be shown on a terminal; add --output FILE.xlsx")
    with as_usage():
        answer = ask()
    with destination(output) as out:
        render(answer, form, out)


@click.command(
    epilog="NAME is one of:\n\n" + listed({name: REPORTS[name].about for name in REPORTS})
)
@click.argument("name", metavar="NAME", type=click.Choice(list(REPORTS)))
@_options(ReportQuery, _BATCH)
@click.option("--allow-unknown", is_flag=True, help=f"{_BATCH}: mark missing details as unknown.")
@identity_key_option
def report(
    name: str, form: str | None, output: Path | None, allow_unknown: bool, **options: Any
) -> None:
    """Run a report, over all days unless told otherwise."""
    if form is None and name == "ctr" and output and output.suffix.lower() == ".xml":
        form = _BATCH
    if (form == _BATCH and name != "ctr") or (allow_unknown and form != _BATCH):
        raise click.UsageError(f"a filing is written by `report ctr --format {_BATCH}`")
    if form != _BATCH:
        _answer(lambda: projections.report(open_ledger(), name, **options), form, output)
        return
    from cli.commands.ctr import print_batch

    with destination(output, private=True) as out:
        print_batch(options, out, unknown=allow_unknown)


@click.command()
@_options(ReplayQuery)
def replay(form: str | None, output: Path | None, **options: Any) -> None:
    """Show rounds: who dealt, each bet, each card with its rule, and each payout."""
    _answer(lambda: projections.replay(open_ledger(), **options), form, output)


@click.command()
@_options(TrailQuery)
def trail(form: str | None, output: Path | None, **options: Any) -> None:
    """List the events themselves. --from and --to take days or times."""
    _answer(lambda: projections.trail(open_ledger(), **options), form, output)
