"""`pack`, `certificate` and `statement`, and writing the journal for an accounting program."""

from contextlib import ExitStack
from pathlib import Path

import click

from cli.actions import certificate as certificates
from cli.actions import statement as statements
from cli.actions.account_mapping import mapped, read_mapping
from cli.actions.journal_files import chart_for, journal_files, misfits
from cli.actions.month_pack import month_pack
from cli.commands.common import as_usage, open_ledger, roles, say
from cli.commands.output import destination, not_kept_waiting, output_option
from cli.commands.replaceable import checkpoint_of_pack, report_or_extended
from cli.options import ledger_options
from cli.render import as_page, render
from cli.render.archive import zipped
from cli.render.general_ledger import MOST_LINES, parts
from ledger.values.days import days_of_month, read_day
from projections import Report
from projections.books.as_of import ledger_as_of, position_at
from projections.journal.accounts import component
from projections.journal.mapping import AccountMapping

_as_of_option = click.option(
    "--as-of", metavar="WHEN", help="A position, a time or a gaming day, as for `report` [now]."
)


def write_journal(
    journal: Report, form: str, output: Path | None, accounts: str | None, held: ExitStack
) -> None:
    """`held` keeps the journal open."""
    if accounts:
        with ledger_as_of(open_ledger()) as as_of:
            mapping: AccountMapping | None = read_mapping(accounts, as_of.tables())
    else:
        mapping = chart_for(open_ledger(), journal, form)
    journal = mapped(mapping, journal, form)
    is_zipped = output is not None and output.suffix.lower() == ".zip"
    notes = list(misfits(journal, form, is_mapped=bool(mapping)))
    files = sum(1 for _ in parts(journal, form)) if form in MOST_LINES and not is_zipped else 1
    with destination(output) as out, not_kept_waiting(out, output, held) as buffer:
        if is_zipped:
            buffer.write(zipped(journal_files(journal, form, "journal")))
        else:
            render(journal, form, buffer)
    if files > 1:
        notes.append(
            f"{form} takes {MOST_LINES[form]:,} lines in a file, and this has more. Give --output "
            f"FILE.zip for {files} files that fit, or --by account for one entry."
        )
    if output or form in ("csv", *MOST_LINES):
        if journal.is_empty:
            notes.append("No rows.")
        notes += journal.other_notes()
    for note in notes:
        say(note, err=True)


@click.command()
@click.option("--month", required=True, metavar="MONTH", help="Such as 2026-03.")
@click.option(
    "--output", "-o", required=True, type=click.Path(path_type=Path), help="The ZIP file to write."
)
@click.option("--accounts", metavar="FILE", help="A mapping, in place of the kept chart.")
@_as_of_option
@ledger_options
def pack(month: str, output: Path, accounts: str | None, as_of: str | None) -> None:
    """Write a month's workbook, printable pages, journal, certificates and checkpoint.

    All are of one position. With that position as --as-of, the same file is made again.
    """
    if output.suffix.lower() not in ("", ".zip"):
        raise click.UsageError("--output: a pack is a ZIP file; end its name in .zip")
    ledger = open_ledger()
    with as_usage():
        days_of_month(month)
        position = position_at(ledger, as_of)
    may_replace = report_or_extended(checkpoint_of_pack, ledger.log, ledger.log.head())
    with (
        destination(output, may_replace=may_replace) as out,
        ledger_as_of(ledger, position) as then,
    ):
        then.roles = roles()
        made = month_pack(then, month, read_mapping(accounts, then.tables()) if accounts else None)
        out.write(made.content)
    say(
        f"Wrote {output}, at position {position}. Unpack it, and open index.html.",
        err=str(output) == "-",
    )
    for warning in made.warnings:
        say(warning, err=True)


@click.command()
@click.argument("day")
@output_option
@_as_of_option
@ledger_options
def certificate(day: str, output: Path | None, as_of: str | None) -> None:
    """Write a page to print: who signed a day, for which figures, and what has changed since."""
    _require_page(output)
    ledger = open_ledger()
    with as_usage():
        day, position = read_day(ledger.calendar.day_named(day)), position_at(ledger, as_of)
    with ledger_as_of(ledger, position) as then:
        then.roles = roles()
        page = as_page(certificates.certificate(then, day))
    _write_page(page, output or Path(f"certificate-{day}.html"))


@click.command()
@click.argument("program")
@output_option
@_as_of_option
@ledger_options
def statement(program: str, output: Path | None, as_of: str | None) -> None:
    """Write a page to print, for the patron and the agent: a programme's turnover and rebate."""
    _require_page(output)
    ledger = open_ledger()
    with as_usage():
        position = position_at(ledger, as_of)
    with ledger_as_of(ledger, position) as then:
        then.roles = roles()
        page = as_page(statements.statement(then, program))
    _write_page(page, output or Path(f"statement-{component(program)}.html"))


def _require_page(output: Path | None) -> None:
    if output and output.suffix.lower() not in ("", ".html", ".htm"):
        raise click.UsageError("--output: end the name in .html, which a browser can print as PDF")


def _write_page(page: bytes, output: Path) -> None:
    with destination(output) as out:
        out.write(page)
    if str(output) != "-":
        say(f"Wrote {output}. Open it in a browser to print it.")
