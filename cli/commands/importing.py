"""`import` and `check`: the same reading and the same rules, with a ledger or without."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click

import projections
from cli.actions.import_files import ImportOutcome
from cli.commands.common import as_usage, format_option, open_ledger, place, say, say_json, sender
from cli.options import F, ledger_options
from cli.readers import Options, Reading, Unreadable, options, read, require_file
from cli.render.text import inert
from ledger import Ledger
from ledger.baccarat.wagers import Variant
from ledger.events.base import OWN_SOURCE
from ledger.importing.importer import Imported, Importer, Refused
from ledger.processes import Pool
from ledger.records.base import MAX_NAME
from projections.upkeep import Follower

_RULES = ("variant", "tie_pays", "commission", "commission_step")
Progress = Callable[[str, int, int], object]


def _choice(flag: str, choices: Any, text: str) -> Callable[[F], F]:
    return click.option(flag, type=click.Choice(get_args(choices)), help=text)


def _reading_options(command: F) -> F:
    file = click.Path(dir_okay=False, path_type=Path)
    for option in reversed(
        [
            click.argument("files", nargs=-1, required=True, metavar="FILE..."),
            click.option("--source", default="", help="The sending system, if records name none."),
            click.option("--table", help="The table of rows that name none [the file's name]."),
            click.option("--column", multiple=True, metavar="FIELD=HEADER", help="Name a column."),
            click.option("--ignore", multiple=True, metavar="HEADER", help="Leave a column out."),
            click.option("--mapping", type=file, help="Read these options from a TOML file."),
            click.option("--save-mapping", type=file, help="Save these options for next time."),
            _choice("--kind", options.Kind, "A table log or a hand history [by content]."),
            click.option("--encoding", help="Such as cp1252, gb18030 or big5 [by content]."),
            click.option("--separator", help="Such as ';' or 'tab' [by content]."),
            click.option("--sheet", help="Which sheet of a workbook."),
            _choice("--dates", options.DateOrder, "The order in 03/04/2026."),
            _choice("--decimal", options.DecimalMark, "The decimal mark in amounts."),
            _choice("--zero", options.Zero, "What a third card of 0 means."),
            _choice("--date-hands", options.DateOrder, "Recover hands that became dates."),
            click.option("--file-timezone", metavar="ZONE", help="Of times that give no offset."),
            _choice("--repeated-hour", options.RepeatedHour, "Which pass, as clocks go back."),
            click.option("--decks", type=click.IntRange(1, 12), help="In each shoe of a history."),
            _choice("--variant", Variant, "The game that a history's bets were paid under."),
            click.option("--tie-pays", type=click.IntRange(7, 9), help="A history's odds [8]."),
            click.option("--commission", metavar="RATE", help="A history's commission [0.05]."),
            click.option("--commission-step", metavar="AMOUNT", help="What it rounds up to."),
            format_option,
        ]
    ):
        command = option(command)
    return command


@click.command("import")
@click.option("--dry-run", is_flag=True, help="Check against the ledger, and write nothing.")
@click.option("--quarantine", is_flag=True, help="Record the rest of a file with refused rows.")
@_reading_options
@ledger_options
def import_(dry_run: bool, quarantine: bool, **given: Any) -> None:
    """Record table logs and hand histories: CSV, TSV, XLSX, JSON or JSON Lines.

    A file with a refused row writes nothing. Rows that the ledger already holds are passed over,
    so it is safe to import a file again. FILE may be - for standard input.
    """
    _run(open_ledger(), dry_run, quarantine, **given)


@click.command()
@click.option("--timezone", default="UTC", show_default=True, metavar="ZONE", help="To assume.")
@click.option("--day-starts", default="06:00", show_default=True, help="Local start of the day.")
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
    if len(source) > MAX_NAME or source == OWN_SOURCE:
        raise click.BadParameter(
            f"give at most {MAX_NAME} characters, and not {OWN_SOURCE!r}", param_hint="--source"
        )
    settings, start = _options(ledger, **given), ledger.position
    starts = ledger.created.day_starts
    readings = [Reading(file, settings, ledger.calendar, starts, ledger.currency) for file in files]
    # A mistyped name stops the whole command, since later files may depend on that one.
    outcomes = [missing for reading in readings if (missing := _if_missing(reading))]
    for outcome in outcomes:
        _tell(outcome, "json")
    with Pool(1) as pool, Importer(ledger, source, dry_run, quarantine, sender(), pool) as importer:
        follower = Follower(place()[0], pool)
        for reading in () if outcomes else readings:
            outcomes.append(_import(importer, reading, dry_run, follower))
            _tell(outcomes[-1], form)
    position = ledger.position
    if form == "json":
        say_json(_as_json(outcomes, position))
    elif not dry_run:
        say(f"The ledger holds {position:,} events, {position - start:,} of them new.")
    if position > start and not dry_run:
        with _progress() as show:
            show("Updating the reports", 0, 0)
            projections.catch_up(ledger)
    if any(outcome.failed for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _options(
    ledger: Ledger,
    mapping: Path | None,
    save_mapping: Path | None,
    column: tuple[str, ...],
    **given: Any,
) -> Options:
    if bad := [pair for pair in column if "=" not in pair]:
        raise click.BadParameter(inert(f"write {bad[0]!r} as FIELD=HEADER"), param_hint="--column")
    pairs = (pair.partition("=") for pair in column)
    given["columns"] = {field.strip().lower(): header.strip() for field, _, header in pairs}
    given["rules"] = {key: value for key in _RULES if (value := given.pop(key)) is not None}
    with as_usage():
        settings = options.gathered(given, mapping, ledger.currency)
    if save_mapping:
        options.save(settings, save_mapping)
    return settings


def _if_missing(reading: Reading) -> ImportOutcome | None:
    try:
        require_file(reading.file)
    except Unreadable as fault:
        return _stopped(reading, fault)
    return None


def _stopped(reading: Reading, fault: Unreadable) -> ImportOutcome:
    refused = Refused(reading.name, fault.line, fault.code, fault.message)
    return ImportOutcome(reading, Imported(0, 0, [refused], 0), failed=True)


def _import(
    importer: Importer, reading: Reading, dry_run: bool, follower: Follower
) -> ImportOutcome:
    with _progress() as show:
        reading.progress = lambda done, total: show(f"Checking {reading.name}", done, total)
        doing = f"{'Checking' if dry_run else 'Recording'} {reading.name}"

        def written(done: int, total: int) -> None:
            show(doing, done, total)
            follower.follow(0 if dry_run else total)

        try:
            result = importer.run(reading.name, read(reading), written)
        except Unreadable as fault:
            return _stopped(reading, fault)
    passed = importer.quarantine or not result.refused
    outcome = ImportOutcome(
        reading, result, passed and not dry_run, not (passed and result.complete)
    )
    outcome.diagnose()
    return outcome


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=inert(doing), completed=done, total=total or None
        )


def _tell(outcome: ImportOutcome, form: str) -> None:
    for message in outcome.refusals():
        say(message, err=True, fg="red")
    for message in outcome.warnings():
        say(message, err=True, fg="yellow")
    if form != "json":
        say(outcome.verdict(), bold=True, fg="red" if outcome.failed else "green")
        for label, text in outcome.details():
            say(f"  {label:<12}{text}")


def _as_json(outcomes: list[ImportOutcome], position: int) -> dict[str, object]:
    return {
        "accepted": sum(outcome.result.accepted for outcome in outcomes),
        "duplicates": sum(outcome.result.duplicates for outcome in outcomes),
        "refused": [no._asdict() for outcome in outcomes for no in outcome.result.refused],
        "position": position,
        "skipped": sum(outcome.reading.skipped.total() for outcome in outcomes),
        "warnings": [
            {"file": outcome.reading.name, **vars(caution)}
            for outcome in outcomes
            for caution in outcome.reading.cautions.values()
        ],
        "files": [
            {
                "file": outcome.reading.name,
                "accepted": outcome.result.accepted,
                "duplicates": outcome.result.duplicates,
                "refused": len(outcome.result.refused),
                "skipped": outcome.reading.skipped.total(),
                "written": outcome.written,
                "read": outcome.reading.how,
            }
            for outcome in outcomes
        ],
    }
