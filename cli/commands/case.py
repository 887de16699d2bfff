"""`case`: takes alerts up, decides them, and shows who did."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cli.actions import case_reports
from cli.actions.casework import Casework
from cli.commands.common import actor, as_usage, fail, say
from cli.commands.output import destination, output_option, write_backup
from cli.commands.patron import open_vault, vault_options
from cli.commands.reports import format_for
from cli.options import F
from cli.render import FORMATS, as_page, render
from cli.render.text import json_bytes
from ledger.identities.case_store import Casebook, CaseStore
from ledger.identities.cases import Case, Step
from projections import Report
from projections.books.as_of import AsOf, ledger_as_of
from projections.compliance.day_view import ComplianceDays
from projections.reports.query import ReportQuery

_number = click.argument("number", metavar="CASE", type=click.IntRange(1))


def _text(about: str) -> Callable[[F], F]:
    help = f"{about}. If it is left out it is asked for, which keeps it out of the shell's history."
    return click.option("--text", help=help)


def _period(command: F) -> F:
    command = click.option("--to", "until", metavar="DAY", help="The last gaming day.")(command)
    return click.option("--from", "since", metavar="DAY", help="The first gaming day.")(command)


def _shown(command: F) -> F:
    about = "The output format [by --output's ending, or table]."
    command = vault_options(output_option(command))
    return click.option("--format", "form", type=click.Choice(list(FORMATS)), help=about)(command)


def _work() -> Casework:
    return Casework(actor(), open_vault())


def _given(text: str | None, question: str) -> str:
    return click.prompt(question, err=True) if text is None else text


def _tell(case: Case) -> None:
    due = f", by {case.awaited.due}" if case.awaited else ""
    say(f"Case {case.number} ({', '.join(case.patrons)}) is {case.state}{due}.")


def _show(
    build: Callable[[AsOf, Casebook, ReportQuery], Report],
    form: str | None,
    output: Path | None,
    **options: Any,
) -> None:
    vault, form = open_vault(), format_for(form, output)
    with as_usage(), ledger_as_of(vault.ledger, views=[ComplianceDays]) as as_of:
        query = ReportQuery.of(options, vault.ledger.calendar)
        report = build(as_of, CaseStore(vault).read(as_of.position), query)
    with destination(output) as out:
        render(report, form, out)
    if report.caution and (output or form == "csv"):
        say(report.caution, err=True)


@click.group()
def case() -> None:
    """Decide alerts. Cases are encrypted, outside the log, under the key to the identities."""


@case.command()
@_period
@click.option("--patron", metavar="ID", help="One patron.")
@_shown
def queue(**options: Any) -> None:
    """List the alerts that wait for a decision."""
    _show(case_reports.queue, **options)


@case.command("list")
@click.option("--patron", metavar="ID", help="One patron.")
@_shown
def list_(**options: Any) -> None:
    """List the cases, with their deadlines."""
    _show(lambda at, book, query: case_reports.case_list(at, book, query.patron), **options)


@case.command()
@click.argument("number", metavar="[CASE]", type=click.IntRange(1), required=False)
@_period
@_shown
def log(number: int | None, **options: Any) -> None:
    """Show who did what, and when: in one case, or in all."""
    _show(lambda at, book, query: case_reports.review_log(at, book, query, number), **options)


@case.command()
@click.argument("alert")
@click.option("--into", type=click.IntRange(1), metavar="CASE", help="Add it to this case.")
@vault_options
def take(alert: str, into: int | None) -> None:
    """Take an alert up, by its id. Take it again to add new evidence, or to take it over."""
    _tell(_work().take(alert, into))


@case.command("open")
@click.argument("patron")
@_period
@_text("Why")
@vault_options
def open_(patron: str, text: str | None, **period: str | None) -> None:
    """Open a case that no alert raised. The patron's cash in the period is its evidence."""
    with as_usage():
        days = ReportQuery.of(period, open_vault().ledger.calendar).period()
    _tell(opened := _work().open(patron, days, _given(text, "Reason")))
    say(f"{case_reports.told(opened.entries[0].entry)}.")


def _written(step: Step, question: str, about: str) -> None:
    @case.command(step, help=about)
    @_number
    @_text(f"The {question.lower()}")
    @vault_options
    def write(number: int, text: str | None) -> None:
        _tell(_work().write(number, step, _given(text, question)))


_written("note", "Note", "Add a note to a case.")
_written("close", "Reason", "Close a case with no report. Its alerts leave the queue.")
_written("reopen", "Reason", "Open a closed or reported case again. A filing stays on it.")
_written("unfile", "Reason", "Take back a filing that was recorded by mistake.")


@case.command()
@_number
@_text("The narrative")
@click.option(
    "--detected", metavar="DAY", default="", help="The first detection [the case's opening]."
)
@click.option("--due", metavar="DAY", default="", help="The deadline [in the US, 30 days later].")
@vault_options
def report(number: int, text: str | None, detected: str, due: str) -> None:
    """Decide on a suspicious activity report. Run it again to change what you give."""
    work = _work()
    is_decided = CaseStore(open_vault()).read().case(number).awaited and (detected or due)
    _tell(
        work.report(
            number, (text or "") if is_decided else _given(text, "Narrative"), detected, due
        )
    )
    say(f"`pitledger case summary {number} --output FILE.html` writes what you need to file it.")


@case.command("summary")
@_number
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), required=True, help="An .html file."
)
@vault_options
def summary_(number: int, output: Path) -> None:
    """Write a page to file from: subject, dates, sums, transactions and narrative."""
    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise click.UsageError("--output: end the name in .html, which a browser can print as PDF")
    with destination(output) as out:
        out.write(as_page(_work().summary(number)))
    say(f"Wrote {output}. {case_reports.CONFIDENTIAL}", err=str(output) == "-")


@case.command()
@_number
@click.argument("bsa_id")
@click.option("--sent", metavar="DAY", default="", help="When it was filed [today].")
@vault_options
def filed(number: int, bsa_id: str, sent: str) -> None:
    """Record a report's BSA id, or another regulator's reference. A later one replaces it."""
    _tell(_work().filed(number, bsa_id, sent))


@case.command()
@output_option
@vault_options
def verify(output: Path | None) -> None:
    """Check every entry against its hash in the log.

    --output writes each entry's position and exact text, for an examiner to hash.
    """
    book = CaseStore(open_vault()).read()
    if book.faults:
        fail("; ".join(book.faults), 1)
    if output:
        with destination(output) as out:
            for one in (one for case in book.cases.values() for one in case.entries):
                proof = {"position": one.seal.position, "sha256": one.seal.sha256, "text": one.json}
                out.write(json_bytes(proof) + b"\n")
    say(
        f"All {book.sealed:,} entries, in {len(book.cases):,} case(s), are as the log sealed them.",
        err=bool(output),
    )


@case.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@vault_options
def backup(file: Path) -> None:
    """Write every entry, still encrypted, to a new FILE. `export` leaves them out."""
    vault = open_vault()
    write_backup(file, CaseStore(vault).backup())
    say(f"Wrote {file}. Only {vault.key} opens it: keep the two apart.")


@case.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@vault_options
def restore(file: Path) -> None:
    """Bring back from a backup the entries that are missing or were changed."""
    store = CaseStore(open_vault())
    say(f"{store.restore(file.read_bytes()):,} restored.")
    if faults := store.read().faults:
        fail("; ".join(faults), 1)
