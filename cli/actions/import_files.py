"""Imports files: reads each one, has the ledger check it, and records it if it passes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial

from cli.actions.import_outcome import ImportOutcome
from cli.actions.known_rows import KnownRows
from cli.readers import Options, Setting, Unreadable, read
from cli.readers.formats.source import require_file
from cli.readers.remarks import Caution
from ledger import Ledger, Refusal, Session
from ledger.errors import BadRecord
from ledger.events.base import OWN_SOURCE
from ledger.importing.importer import Importer, Refused
from ledger.records.commands import MAX_NAME
from ledger.runtime.processes import Pool
from projections.books.doubts import doubts, lookalike_patrons, meaningless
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
    signer: Session | None = None,
    source: str = "",
    dry_run: bool = False,
    quarantine: bool = False,
    progress: Callable[[], AbstractContextManager[Progress]] = no_progress,
    on_file: Callable[[ImportOutcome], object] = lambda outcome: None,
) -> list[ImportOutcome]:
    """Import files in order. `progress` is entered for each, and `on_file` is called after it.

    `signer` is the user who is the `sender`. They propose each row that takes a second person.

    If any file is missing, none is read, since later files may depend on it: the outcomes then
    name the missing ones.
    """
    require_source(source)
    if missing := [outcome for file in files if (outcome := _if_missing(file))]:
        for outcome in missing:
            on_file(outcome)
        return missing
    outcomes, setting = [], Setting.of(ledger, options)
    vet = partial(meaningless, ledger)
    with (
        Pool(1) as pool,
        Importer(ledger, source, dry_run, quarantine, sender, pool, vet) as importer,
        closing(KnownRows(importer)) as known,
    ):
        follower = Follower(ledger, pool)
        for file in files:
            with progress() as show:
                outcomes.append(_import(importer, known, file, setting, follower, show))
            if signer and outcomes[-1].written and not outcomes[-1].failed:
                _propose(signer, outcomes[-1])
            on_file(outcomes[-1])
    return outcomes


def _propose(signer: Session, outcome: ImportOutcome) -> None:
    for line, command in list(outcome.result.to_propose):
        try:
            done = signer.perform(command)
        except Refusal as refusal:
            outcome.result.refused.append(Refused.of(outcome.name, line, refusal))
            outcome.result.to_propose.remove((line, command))
            outcome.not_proposed, outcome.failed = outcome.not_proposed + 1, True
        else:
            outcome.proposals += filter(None, [done.proposal])


def require_source(source: str) -> None:
    if len(source) > MAX_NAME or source == OWN_SOURCE:
        raise BadRecord(
            "bad-option",
            "give at most {most} characters, and not {reserved:quoted}",
            field="source",
            most=MAX_NAME,
            reserved=OWN_SOURCE,
        )


def _if_missing(file: str) -> ImportOutcome | None:
    try:
        require_file(file)
    except Unreadable as fault:
        return ImportOutcome(file, is_missing=True).stopped(fault)
    return None


def _import(
    importer: Importer,
    known: KnownRows,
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
    items = known.sift(items, setting.options)
    try:
        result = importer.run(name, outcome.lines(items), written, outcome.reading)
    except Unreadable as fault:
        return outcome.stopped(fault)
    follower.finish()
    passed = not result.is_rejected and (importer.quarantine or not result.refused)
    outcome.finish(result, written=passed and not dry_run, failed=not (passed and result.complete))
    if passed and result.complete:
        for line, event in result.doubtful:
            for code, text in doubts(ledger, event):
                outcome.warn(Caution(line, code, text, apart=code != "future-time"))
        for patron, text in lookalike_patrons(ledger, result.patrons, result.days):
            line = result.patrons[patron]
            outcome.warn(Caution(line, "lookalike", text, apart=True, field="patron"))
    return outcome
