"""`import`, and `check`, which is a dry run of an import into an empty ledger."""

import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import click

import projections
from cli.actions.import_files import import_files, no_progress, require_source
from cli.actions.import_outcome import ImportOutcome
from cli.commands.common import (
    actor_if_user,
    as_usage,
    format_option,
    open_ledger,
    say,
    say_json,
    sender,
)
from cli.commands.output import repeatable_destination
from cli.commands.progress import import_bar
from cli.commands.questions import (
    ask_at_terminal,
    options_at_fault,
    question_as_json,
    tell_questions,
)
from cli.options import F, ledger_options
from cli.readers import Options, options
from cli.readers.columns.paper import SEVERAL
from cli.readers.remarks import Answer
from cli.render.text import inert
from ledger import Ledger, Refusal
from ledger.baccarat.wagers import Variant

_RULES = ("variant", "tie_pays", "commission", "commission_step")


def _choice(flag: str, choices: Any, text: str) -> Callable[[F], F]:
    return click.option(flag, type=click.Choice(get_args(choices)), help=text)


def _reading_options(command: F) -> F:
    file = click.Path(dir_okay=False, path_type=Path)
    for option in reversed(
        [
            click.argument("files", nargs=-1, required=True, metavar="FILE..."),
            click.option(
                "--source", default="", help="The sending system, for records that do not name one."
            ),
            click.option(
                "--table", help="The table for rows that do not name one [the file's name]."
            ),
            click.option("--day", help="The day of an aged list's balances [as its title says]."),
            click.option(
                "--signed",
                multiple=True,
                metavar="ROLE=ID",
                help="Who signed an aged list. Give two, unless --user proposes it.",
            ),
            click.option(
                "--column",
                multiple=True,
                metavar="FIELD=HEADER",
                help="Say which column holds a field.",
            ),
            click.option("--ignore", multiple=True, metavar="HEADER", help="Leave a column out."),
            click.option(
                "--means",
                multiple=True,
                metavar="WORD=MEANING",
                help="Say what a type, a status, a tender or a game in the file means.",
            ),
            click.option(
                "--keep-row",
                multiple=True,
                metavar="ROW",
                help="Record a row that is in question: 12, Slips!12, or all.",
            ),
            click.option("--skip-row", multiple=True, metavar="ROW", help="Leave such a row out."),
            click.option("--skip-sheet", multiple=True, metavar="NAME", help="Leave a sheet out."),
            click.option(
                "--change-answers",
                is_flag=True,
                help="Read these headers otherwise than they were read before.",
            ),
            click.option("--mapping", type=file, help="Read these options from a TOML file."),
            click.option("--save-mapping", type=file, help="Save these options for next time."),
            _choice(
                "--kind",
                options.Kind,
                "A table log, a hand history, or which paperwork [detected].",
            ),
            click.option(
                "--encoding", help="The text encoding, such as cp1252, gb18030 or big5 [detected]."
            ),
            click.option(
                "--separator", help="The column separator, such as ';' or 'tab' [detected]."
            ),
            click.option("--sheet", help="The sheet of a workbook to read."),
            _choice(
                "--dates",
                options.DateOrder,
                "The order of day and month in a date such as 03/04/2026.",
            ),
            _choice(
                "--date-cells",
                options.DateCells,
                "Whether a spreadsheet swapped the day and month of its real dates.",
            ),
            _choice("--decimal", options.DecimalMark, "The decimal mark in amounts."),
            _choice("--zero", options.Zero, "What a third card of 0 means."),
            _choice(
                "--card-order",
                options.CardOrder,
                "The order of a round's cards in one cell [slots: P1,B1,P2,B2,P3,B3].",
            ),
            _choice(
                "--denominations",
                options.Denominations,
                "What a column such as $25 holds: what its chips are worth, or how many.",
            ),
            _choice(
                "--date-hands",
                options.DateOrder,
                "Recover hands that a spreadsheet turned into dates, such as 3-4.",
            ),
            click.option(
                "--file-timezone",
                metavar="ZONE",
                help="The time zone of times that have no offset.",
            ),
            _choice(
                "--repeated-hour",
                options.RepeatedHour,
                "How to read a time in the hour that repeats when clocks go back.",
            ),
            click.option(
                "--decks",
                type=click.IntRange(1, 12),
                help="The number of decks in each shoe of a hand history.",
            ),
            _choice("--variant", Variant, "The game that a history's bets were paid under."),
            click.option(
                "--tie-pays",
                type=click.IntRange(7, 9),
                help="The odds that a hand history's Tie bets paid [8].",
            ),
            click.option(
                "--commission",
                metavar="RATE",
                help="The commission on a hand history's Banker bets [0.05].",
            ),
            click.option(
                "--commission-step",
                metavar="AMOUNT",
                help="Round commission up to a multiple of this.",
            ),
            format_option,
        ]
    ):
        command = option(command)
    return command


@click.command("import")
@click.option("--dry-run", is_flag=True, help="Check against the ledger, and write nothing.")
@click.option("--quarantine", is_flag=True, help="Hold refused rows, and record the rest.")
@_reading_options
@ledger_options
def import_(dry_run: bool, quarantine: bool, **given: Any) -> None:
    """Record paperwork, table logs and hand histories: XLSX, XLS, ODS, CSV or JSON.

    A file with a refused row or an open question writes nothing. Answers are remembered for the
    next file with the same headers. Rows that the ledger already holds are passed over, so it is
    safe to import a file again. FILE may be - for standard input.
    """
    _run(open_ledger(), dry_run, quarantine, **given)


@click.command()
@click.option(
    "--timezone", default="UTC", show_default=True, metavar="ZONE", help="The time zone to assume."
)
@click.option(
    "--day-starts", default="06:00", show_default=True, help="When the gaming day starts."
)
@click.option("--currency", default="USD", show_default=True, help="ISO 4217 code.")
@_reading_options
@ledger_options
def check(timezone: str, day_starts: str, currency: str, **given: Any) -> None:
    """Say how files are read, and what an empty ledger would refuse in them.

    No ledger is needed or touched. FILE may be - for standard input.
    """
    with as_usage():
        ledger = Ledger.scratch(timezone, day_starts, currency)
    with ledger:
        _run(ledger, True, False, **given)


def _run(
    ledger: Ledger,
    dry_run: bool,
    quarantine: bool,
    files: tuple[str, ...],
    source: str,
    form: str,
    **given: Any,
) -> None:
    try:
        require_source(source)
    except Refusal as refusal:
        raise click.BadParameter(refusal.message, param_hint="--source") from None
    settings, start = _options(ledger, files, **given), ledger.position
    progress = import_bar if sys.stderr.isatty() else no_progress

    def tell(outcome: ImportOutcome) -> None:
        _tell_faults(outcome)
        if form != "json" and not outcome.is_missing:
            _tell_result(outcome)

    def answering(outcome: ImportOutcome) -> list[Answer]:
        is_at_terminal = sys.stdin.isatty() and sys.stderr.isatty() and "-" not in files
        return ask_at_terminal(outcome) if is_at_terminal and not dry_run else []

    outcomes = import_files(
        ledger,
        files,
        settings,
        sender=sender(),
        signer=actor_if_user(),
        source=source,
        dry_run=dry_run,
        quarantine=quarantine,
        progress=progress,
        on_file=tell,
        answering=answering,
    )
    position = ledger.position
    if form == "json":
        say_json(_as_json(outcomes, position))
    elif not dry_run:
        say(f"The ledger holds {position:,} events, {position - start:,} of them new.")
    if position > start and not dry_run:
        with progress() as show:
            show("Updating the reports", 0, 0)
            projections.catch_up(ledger)
    if any(outcome.failed for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _require_pairs(values: tuple[str, ...], option: str, form: str) -> None:
    if bad := [pair for pair in values if "=" not in pair]:
        raise click.BadParameter(inert(f"write {bad[0]!r} as {form}"), param_hint=option)


def _options(
    ledger: Ledger,
    files: tuple[str, ...],
    mapping: Path | None,
    save_mapping: Path | None,
    column: tuple[str, ...],
    **given: Any,
) -> Options:
    _require_pairs(column, "--column", "FIELD=HEADER")
    _require_pairs(given["means"], "--means", "WORD=MEANING")
    _require_pairs(given["signed"], "--signed", "ROLE=ID")
    given["signed"] = dict(pair.split("=", 1) for pair in given["signed"])
    given["columns"] = reduce(options.with_column, column, dict[str, str]())
    for name, header in given["columns"].items():
        # Each sheet of a workbook may have its own, as in `patron=Cage!Rated As`.
        if "#" in name and name.partition("#")[0] not in SEVERAL and "!" not in header:
            raise click.BadParameter(
                "a field is given twice; name each once", param_hint="--column"
            )
    given["rules"] = {key: value for key in _RULES if (value := given.pop(key)) is not None}
    with as_usage():
        settings = options.gathered(given, mapping, ledger.currency)
    if save_mapping:
        if save_mapping.resolve() in {Path(file).resolve() for file in files}:
            raise click.UsageError("--save-mapping would replace a file to be read; name another")
        with repeatable_destination(save_mapping, private=False, option="--save-mapping") as out:
            out.write(options.as_mapping_file(settings))
    return settings


def _tell_faults(outcome: ImportOutcome) -> None:
    tell_questions(outcome)
    for message in outcome.refusals():
        say(message.worded(), err=True, fg="red")
    for message in outcome.warnings():
        say(message.worded(), err=True, fg="yellow")


def _tell_result(outcome: ImportOutcome) -> None:
    say(outcome.verdict(), bold=True, fg="red" if outcome.failed else "green")
    for label, text in outcome.details():
        say(f"  {label:<13} {text}")


def _as_json(outcomes: list[ImportOutcome], position: int) -> dict[str, object]:
    return {
        "accepted": sum(outcome.result.accepted for outcome in outcomes),
        "duplicates": sum(outcome.result.duplicates for outcome in outcomes),
        "refused": [
            question_as_json(outcome, question)
            for outcome in outcomes
            for question in outcome.open_questions
        ]
        + [
            {
                "file": refused.file,
                "line": refused.line,
                "code": refused.code,
                "cause": refused.cause,
                "field": refused.field,
                "message": refused.message,
                "questions": options_at_fault(refused.field, refused.values),
            }
            for outcome in outcomes
            for refused in outcome.result.refused
        ],
        "proposals": [proposal for outcome in outcomes for proposal in outcome.proposals],
        "position": position,
        "skipped": sum(outcome.skipped.total() for outcome in outcomes),
        "warnings": [
            {
                "file": outcome.name,
                "line": warning.line,
                "code": warning.code,
                "cause": warning.code,
                "field": warning.field,
                "message": warning.message,
                "count": warning.count,
                "questions": options_at_fault(warning.field, warning.text.values),
            }
            for outcome in outcomes
            for warning in outcome.cautions.values()
        ],
        "files": [
            {
                "file": outcome.name,
                "accepted": outcome.result.accepted,
                "duplicates": outcome.result.duplicates,
                "refused": len(outcome.result.refused) + len(outcome.open_questions),
                "questions": len(outcome.open_questions),
                "import": outcome.result.number or None,
                "skipped": outcome.skipped.total(),
                "written": outcome.written,
                "read": outcome.how,
                "remembered": [answers.worded() for answers in outcome.remembered],
            }
            for outcome in outcomes
        ],
    }
