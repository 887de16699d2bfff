"""`ctr`, which records the filer, thresholds and filings, and the printing of a CTR batch."""

import shlex
from collections.abc import Callable
from functools import cache
from typing import IO, Any

import click
from msgspec import structs

from cli.actions.ctr_batch import NotReady, batch_query, write_batch
from cli.actions.record_filing import NoCtrDue, record_filing
from cli.actions.submit_record import Recorded, submit_record
from cli.commands.common import as_usage, fail, open_ledger, say, sender
from cli.commands.patron import open_vault
from cli.options import F, ledger_options
from ledger.records.base import Record
from ledger.records.compliance import SetFiler, SetThresholds


def print_batch(options: dict[str, Any], out: IO[bytes], *, unknown: bool) -> None:
    with as_usage():
        query = batch_query(options)
    ledger = open_ledger()
    try:
        made = write_batch(ledger, cache(lambda: open_vault(ledger)), query, unknown=unknown)
    except NotReady as refusal:
        for fault in refusal.faults:
            say(fault, err=True)
        fail("no batch was written", 1)
    out.write(made.xml)
    for note in made.notes:
        say(note, err=True)
    say(f"The batch holds {len(made.ctrs)} CTR(s). Once each has its BSA id, record it:", err=True)
    for one in made.ctrs:
        amends = f" --amends {one.filing.bsa_id}" if one.filing else ""
        who = f"{one.cash.day} {shlex.quote(one.cash.patron or '')}"
        say(f"  pitledger ctr filed {who} BSA_ID --position {made.position}{amends}", err=True)


def _fields_of(kind: type[Record]) -> Callable[[F], F]:
    """An option for each of a record's own fields."""

    def decorate(command: F) -> F:
        for field in reversed(structs.fields(kind)):
            if field.name not in Record.__struct_fields__:
                default = "" if field.required or field.default is None else f"[{field.default}]"
                command = click.option(
                    f"--{field.name.replace('_', '-')}",
                    type=int if type(field.default) is int else str,
                    required=field.required,
                    help=default,
                )(command)
        return ledger_options(command)

    return decorate


def _tell(recorded: Recorded) -> None:
    say(f"Recorded as {recorded.id}, at position {recorded.position}.")


@click.group()
def ctr() -> None:
    """Record the filer, the thresholds and each filing. `report ctr` shows what is due."""


@ctr.command()
@_fields_of(SetFiler)
def filer(**fields: Any) -> None:
    """Give the casino's own details. TCC is its transmitter control code.

    KIND is state, tribal or card_club. The log keeps OFFICE for ever, so name no person.
    """
    _tell(submit_record(open_ledger(), "set_filer", fields, sender=sender()))


@ctr.command()
@_fields_of(SetThresholds)
def thresholds(**fields: Any) -> None:
    """Set the thresholds from a gaming day on. A ledger in dollars starts with the US values."""
    _tell(submit_record(open_ledger(), "set_thresholds", fields, sender=sender()))


@ctr.command()
@click.argument("day")
@click.argument("patron")
@click.argument("bsa_id")
@click.option(
    "--position",
    type=int,
    required=True,
    help="The ledger position at which the batch was written.",
)
@click.option("--amends", metavar="BSA_ID", help="The filing that this one replaces.")
@ledger_options
def filed(**fields: Any) -> None:
    """Record that the CTR of a patron's gaming day was filed."""
    try:
        with as_usage(only="bad-option"):
            _tell(record_filing(open_ledger(), **fields, sender=sender()))
    except NoCtrDue as refusal:
        fail(refusal.message, 1)
