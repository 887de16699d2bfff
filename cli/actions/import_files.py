"""Imports files: reads each one, has the ledger check it, and records it if it passes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext

from cli.actions.import_outcome import ImportOutcome
from cli.actions.known_records import KnownRecords
from cli.actions.known_rounds import KnownRounds
from cli.readers import Options, Setting, Unreadable, read
from cli.readers.formats.source import require_file
from cli.readers.records.hand_history import table_of
from cli.readers.remarks import Caution
from ledger import Ledger
from ledger.commands import MAX_NAME
from ledger.errors import BadRecord
from ledger.events.base import OWN_SOURCE
from ledger.importing.importer import Importer
from ledger.processes import Pool
from projections.books.doubts import doubts, lookalike_patrons
from projections.upkeep import Follower

Progress = Callable[[str, int, int], object]
"""Is told what is being done, how much of it is done, and how much there is."""


def no_progress() -> AbstractContextManager[Progress]:
    return nullcontext(lambda doing, done, total: None)


def import_files(
    ledger: Ledger,
    files: Sequence[str],
    options: Options,
    *,
    sender: str,
    source: str = "",
    dry_run: bool = False,
    quarantine: bool = False,
    progress: Callable[[], AbstractContextManager[Progress]] = no_progress,
    on_file: Callable[[ImportOutcome], object] = lambda outcome: None,
) -> list[ImportOutcome]:
    """Import files in order. `progress` is entered for each, and `on_file` is called after it.

    If any file is missing, none is read, since later files may depend on it: the outcomes then
    name the missing ones.
    """
    require_source(source)
    if missing := [outcome for file in files if (outcome := _if_missing(file))]:
        for outcome in missing:
            on_file(outcome)
        return missing
    outcomes, setting = [], Setting.of(ledger, options)
    with (
        Pool(1) as pool,
        Importer(ledger, source, dry_run, quarantine, sender, pool) as importer,
        closing(KnownRounds(ledger, importer)) as rounds,
    ):
        follower = Follower(ledger, pool)
        for file in files:
            with progress() as show:
                outcomes.append(_import(importer, rounds, file, setting, follower, show))
            on_file(outcomes[-1])
    return outcomes


def require_source(source: str) -> None:
    if len(source) > MAX_NAME or source == OWN_SOURCE:
        raise BadRecord("bad-option", f"give at most {MAX_NAME} characters, and not {OWN_SOURCE!r}")


def _if_missing(file: str) -> ImportOutcome | None:
    try:
        require_file(file)
    except Unreadable as fault:
        return ImportOutcome(file, is_missing=True).stopped(fault)
    return None


def _import(
    importer: Importer,
    rounds: KnownRounds,
    file: str,
    setting: Setting,
    follower: Follower,
    show: Progress,
) -> ImportOutcome:
    outcome, ledger, dry_run = ImportOutcome(file), importer.ledger, importer.is_dry_run
    name = outcome.name

    def written(done: int, total: int) -> None:
        show(f"{'Checking' if dry_run else 'Recording'} {name}", done, total)
        if not dry_run:
            follower.follow(done, total)

    items = read(file, setting, lambda done, total: show(f"Checking {name}", done, total))
    items = rounds.sift(KnownRecords(ledger, importer.source).sift(items), table_of(name))
    try:
        result = importer.run(name, outcome.lines(items), written)
    except Unreadable as fault:
        return outcome.stopped(fault)
    follower.finish()
    passed = importer.quarantine or not result.refused
    outcome.finish(result, written=passed and not dry_run, failed=not (passed and result.complete))
    if passed and result.complete:
        lines = {event.position: line for line, event in result.doubtful}
        events = [event for _, event in result.doubtful]
        for event, code, message in doubts(ledger, events, result.days, written=not dry_run):
            outcome.warn(Caution(lines[event.position], code, message, code != "future-time"))
        for patron, message in lookalike_patrons(ledger, result.patrons, result.days):
            outcome.warn(Caution(result.patrons[patron], "lookalike", message, True))
    return outcome
