"""`ctr`, which records the filer, thresholds and filings, and the printing of a CTR batch."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import click

from cli.actions.acknowledge import acknowledge
from cli.actions.ctr_batch import CtrBatch, NotReady, batch_query, batch_written_at, write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.commands.act_commands import act_command, add_acts, run_act
from cli.commands.common import (
    actor,
    as_usage,
    fail,
    format_option,
    identity_key,
    open_ledger,
    roles,
    say,
    say_json,
)
from cli.commands.output import destination, output_option
from cli.commands.patron import open_vault, vault_options
from cli.readers.fincen import NamedFile
from cli.render.text import json_bytes
from ledger.acting.desk import Desk
from ledger.acts.batches import SaveBatch
from ledger.messages import PLAIN, Message
from ledger.policy import Permission
from projections.books.as_of import position_at

_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)


def print_batch(options: dict[str, Any], out: IO[bytes], choices: BatchChoices) -> None:
    """With `as_of`, it is the batch that was written at that position."""
    ledger = open_ledger()
    with as_usage():
        query = batch_query(options, ledger.calendar)
    Permission.COMPLY.require(roles(), "a filing")
    try:
        with as_usage(only="bad-option"):
            if query.as_of:
                number = batch_written_at(ledger.reader, position_at(ledger, query.as_of))
                _save({"batch": number, "send_on": choices.send_on}, out)
                return
            made = write_batch(open_vault(ledger), query, choices)
    except NotReady as refusal:
        for fault in refusal.faults:
            say(fault, err=True)
        fail("no batch was written", 1)
    for line in _said_of(made):
        say(line, err=True)
    out.write(made.xml)


def _said_of(made: CtrBatch) -> Iterator[str]:
    yield from map(str, made.notes)
    if made.number is None:
        yield f"It holds {len(made.ctrs)} CTR(s). When FinCEN answers, run:"
        yield "  pitledger ctr acknowledge ANSWER.xml --batch BATCH.xml"
    else:
        yield f"Batch {made.number} holds {len(made.ctrs)} CTR(s), as of position {made.position}."
        yield f"  pitledger ctr sent {made.number}             once you have sent it"
        yield "  pitledger ctr acknowledge ANSWER.xml   when FinCEN answers"
        yield f"  pitledger ctr save {made.number} -o FILE     if the file is lost"
    if made.left_out:
        yield f"Not in this batch, and still to be filed: {len(made.left_out)} CTR(s)."
        yield from (f"  {left.text}" for left in made.left_out)


def _save(given: dict[str, Any], out: IO[bytes]) -> None:
    if outcome := run_act(SaveBatch, given):
        is_json = given.get("form") == "json"
        out.write(json_bytes(outcome.published()) if is_json else outcome.details["xml"].encode())
        for line in (*outcome.said, *(Message("warning: {why}", why=w) for w in outcome.warnings)):
            say(line.as_sentence(PLAIN), err=True)


@click.group()
def ctr() -> None:
    """Currency transaction reports (CTRs): record the filer, the thresholds and each filing.

    `pitledger report ctr` shows which are due, and with --format fincen-xml writes them as a batch.
    """


@ctr.add_command
@act_command(SaveBatch)
@output_option
def save(output: Path | None, **given: Any) -> None:
    with destination(output) as out:
        _save(given, out)


@ctr.command("acknowledge")
@click.argument("answer", type=_FILE)
@click.option("--batch", type=_FILE, help="The file that was sent, if the ledger does not keep it.")
@format_option
@vault_options
def acknowledge_(answer: Path, batch: Path | None, form: str) -> None:
    """Record every BSA id and error in ANSWER, which is FinCEN's acknowledgement file."""
    files = (NamedFile(str(path), path.read_bytes()) for path in (answer, batch) if path)
    done = acknowledge(Desk(actor(), identity_key()), *files)
    if form == "json":
        say_json({"ctrs": [one._asdict() for one in done.ctrs], "notes": [*map(str, done.notes)]})
        return
    for one in done.ctrs:
        state = "accepted with warnings" if one.errors else "accepted"
        if one.to_correct:
            state = "to be corrected"
        say(f"{one.day}  {one.bsa_id}  {one.patron}: {state}")
        for error in one.errors:
            say(f"  {error}")
    for line in ([done.verdict()] if done.ctrs else []) + done.notes:
        say(str(line))


add_acts(ctr)
