"""`report`, `replay` and `trail`. Their options are made from those that the reports declare."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import projections
from cli.commands.common import (
    actor_if_user,
    as_usage,
    identity_key,
    identity_key_option,
    listed,
    open_ledger,
    roles,
    say,
)
from cli.commands.output import destination, not_kept_waiting, output_option
from cli.options import F, ledger_options
from cli.render import FORMATS, JOURNAL_FORMATS, render
from ledger.errors import BadRecord
from projections.reports import REPORTS, every_parameter, open_report
from projections.reports.query import Parameter, PatronOptions, parameters
from projections.reports.surveillance.replay import REPLAY
from projections.reports.surveillance.trail import TRAIL

_BATCH = "fincen-xml"
_BATCH_CHOICES = "allow_unknown", "allow_warnings", "send_on"
_JOURNAL_ENDINGS = {
    **dict.fromkeys(("beancount", "bean"), "beancount"),
    **dict.fromkeys(("journal", "hledger"), "hledger"),
}
# Endings that promise a format, which a plain table under that name would not have.
_NOT_WRITTEN = """pdf doc docx rtf odt xls xlsm xlsb ods numbers tsv xml jsonl ndjson yaml yml
    parquet ppt pptx png jpg jpeg svg zip gz""".split()  # noqa: SIM905


def _joined(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


def _how_given(parameter: Parameter) -> dict[str, Any]:
    if parameter.kind == "flag":
        return {"is_flag": True}
    if parameter.option.is_repeatable:
        return {"metavar": parameter.value_name, "multiple": True, "callback": _joined}
    return {"metavar": parameter.value_name}


def _options(taken: Mapping[str, Parameter], *more_formats: str) -> Callable[[F], F]:
    options = [
        click.option(
            f"--{name.replace('_', '-')}", name, help=parameter.option.help, **_how_given(parameter)
        )
        for name, parameter in taken.items()
    ]
    forms = click.Choice([*FORMATS, *more_formats])
    options += [
        click.option(
            "--format",
            "form",
            type=forms,
            help="The output format [by --output's ending, or table].",
        ),
        output_option,
    ]

    def decorate(command: F) -> F:
        command = ledger_options(command)
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def format_for(form: str | None, output: Path | None) -> str:
    ending = output.suffix[1:].lower() if output else ""
    if form is None and ending in _NOT_WRITTEN:
        raise click.UsageError(
            f"--output: .{ending} files are not written; end the name in .xlsx, .csv, .json, "
            ".txt or .html, which a browser can print as PDF"
        )
    form = form or (ending if ending in FORMATS else "html" if ending == "htm" else "table")
    if form == "xlsx" and output is None and sys.stdout.isatty():
        raise click.UsageError("a workbook cannot be shown on a terminal; add --output FILE.xlsx")
    return form


def _report(name: str, form: str | None, output: Path | None, options: dict[str, Any]) -> None:
    form = format_for(form, output)
    with ExitStack() as stack:
        with as_usage():
            user = actor_if_user()
            options |= {"reader": user.user if user else None, "identity_key": identity_key()}
            answer = stack.enter_context(open_report(open_ledger(), name, roles=roles(), **options))
        with destination(output) as out, not_kept_waiting(out, output, stack) as buffer:
            render(answer, form, buffer)
    _say_notes(answer, form, output)


def _answer(ask: Callable[[], projections.Report], form: str | None, output: Path | None) -> None:
    form = format_for(form, output)
    with as_usage():
        answer = ask()
    with destination(output) as out:
        render(answer, form, out)
    _say_notes(answer, form, output)


def _say_notes(answer: projections.Report, form: str, output: Path | None) -> None:
    # A CSV file has no place for notes, and nobody may open a file that seems to have been made.
    if answer.is_empty and (output or form == "csv"):
        say(" ".join(["No rows.", *answer.notes]), err=True)
    elif answer.caution and (output or form == "csv"):
        say(answer.caution, err=True)


def _journal(
    form: str | None, output: Path | None, accounts: str | None, options: dict[str, Any]
) -> None:
    from cli.commands.month_end import write_journal

    ending = output.suffix[1:].lower() if output else ""
    if ending == "zip" and form in (None, "table"):
        raise click.UsageError("--output: a ZIP file needs a --format, such as xero")
    form = format_for(form or _JOURNAL_ENDINGS.get(ending), output)
    with ExitStack() as stack:
        with as_usage():
            answer = stack.enter_context(
                open_report(open_ledger(), "journal", roles=roles(), **options)
            )
        write_journal(answer, form, output, accounts, stack)


@click.command(
    epilog="NAME is one of:\n\n" + listed({name: REPORTS[name].about for name in REPORTS})
)
@click.argument("name", metavar="NAME", type=click.Choice(list(REPORTS)))
@_options(every_parameter(), _BATCH, *JOURNAL_FORMATS)
@click.option("--accounts", metavar="FILE", help="journal: a mapping, in place of the kept chart.")
@click.option("--allow-unknown", is_flag=True, help=f"{_BATCH}: mark missing details as unknown.")
@click.option(
    "--allow-warnings", is_flag=True, help=f"{_BATCH}: file values that FinCEN would warn of."
)
@click.option(
    "--skip-sent",
    is_flag=True,
    expose_value=False,
    help=f"{_BATCH}: leave out CTRs that are in a batch [always].",
)
@click.option("--send-on", metavar="DAY", help=f"{_BATCH}: the day of sending [today].")
@identity_key_option
def report(
    name: str,
    form: str | None,
    output: Path | None,
    accounts: str | None,
    **options: Any,
) -> None:
    """Run a report, over all days unless told otherwise."""
    choices = {name: options.pop(name) for name in _BATCH_CHOICES}
    if form is None and name == "ctr" and output and output.suffix.lower() == ".xml":
        form = _BATCH
    if (form == _BATCH and name != "ctr") or (any(choices.values()) and form != _BATCH):
        raise click.UsageError(f"a filing is written by `report ctr --format {_BATCH}`")
    if name == "journal":
        _journal(form, output, accounts, options)
        return
    if accounts or form in JOURNAL_FORMATS:
        raise click.UsageError(f"{'--accounts' if accounts else form} is for `report journal` only")
    if form != _BATCH:
        _report(name, form, output, options)
        return
    from cli.actions.ctr_readiness import BatchChoices
    from cli.commands.ctr import print_batch

    with destination(output) as out:
        print_batch(_of_a_batch(options), out, BatchChoices(**choices))


def _of_a_batch(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, of which a batch takes fewer than `report ctr`."""
    given = {name: value for name, value in options.items() if value not in (None, False)}
    if others := given.keys() - parameters(PatronOptions).keys():
        with as_usage():
            raise BadRecord(
                "bad-option",
                "a batch does not take <field {option}>",
                "leave it out",
                field=min(others),
                option=min(others),
            )
    return given


@click.command()
@_options(parameters(REPLAY.options))
def replay(form: str | None, output: Path | None, **options: Any) -> None:
    """Show rounds: who dealt, each bet, each card with its rule, and each payout.

    Find them by place, by time or by a run of cards. A misdraw is shown, marked as not play.
    """
    _answer(
        lambda: projections.replay(open_ledger(), roles=roles(), **options),
        form,
        output,
    )


@click.command()
@_options(parameters(TRAIL.options))
def trail(form: str | None, output: Path | None, **options: Any) -> None:
    """List the events themselves. --from and --to take days or times."""
    _answer(
        lambda: projections.trail(open_ledger(), roles=roles(), **options),
        form,
        output,
    )
