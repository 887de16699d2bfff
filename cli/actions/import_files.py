"""Imports files: reads each one, has the ledger check it, and records it if it passes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial

from cli.actions.import_file import FileImporter, Progress
from cli.actions.import_outcome import ImportOutcome
from cli.actions.known_rows import KnownRows
from cli.readers import Options, Unreadable
from cli.readers.formats.source import kept_open, require_file
from cli.readers.remarks import Answer
from ledger import Ledger, Refusal, Session
from ledger.errors import BadRecord
from ledger.events.base import OWN_SOURCE
from ledger.importing.importer import Importer, Refused
from ledger.records.commands import MAX_NAME
from ledger.runtime.processes import Pool
from projections.books.doubts import meaningless
from projections.upkeep import Follower

Answering = Callable[[ImportOutcome], list[Answer]]
"""Is given a file's open questions, and gives answers to go on with, or none to stop."""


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
    answering: Answering = lambda outcome: [],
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
    outcomes = []
    vet = partial(meaningless, ledger)
    with (
        Pool(1) as pool,
        Importer(ledger, source, dry_run, quarantine, sender, pool, vet) as importer,
        closing(KnownRows(importer)) as known,
    ):
        each = FileImporter(importer, known, Follower(ledger, pool))
        for file in files:
            outcomes.append(_import(each, file, options, progress, answering))
            if signer and outcomes[-1].written and not outcomes[-1].failed:
                _propose(signer, outcomes[-1])
            on_file(outcomes[-1])
    return outcomes


def _import(
    importer: FileImporter,
    file: str,
    options: Options,
    progress: Callable[[], AbstractContextManager[Progress]],
    answering: Answering,
) -> ImportOutcome:
    try:
        with kept_open(file) as stream:
            while True:
                with progress() as show:
                    outcome = importer.run(file, stream, options, show)
                if not (outcome.open_questions and (answers := answering(outcome))):
                    return outcome
                options = options.answered(answers)
    except Unreadable as fault:
        return ImportOutcome(file).stopped(fault)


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
