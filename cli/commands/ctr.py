"""`ctr`, which records the filer, thresholds and filings, and the printing of a CTR batch."""

import shlex
from collections.abc import Callable
from functools import cache
from typing import IO, Any

import click
from msgspec import structs

from cli.actions.ctr_batch import NotReady, batch_query, write_batch
from cli.actions.record_filing import NoCtrDue, record_filing
from cli.commands.common import actor, as_usage, fail, format_option, open_ledger, roles, say
from cli.commands.outcome import tell
from cli.commands.patron import open_vault
from cli.options import F, ledger_options
from ledger.records.base import Record
from ledger.records.compliance import SetFiler, SetThresholds
from projections.reports.visibility import require_reader


def print_batch(options: dict[str, Any], out: IO[bytes], *, unknown: bool) -> None:
    ledger = open_ledger()
    with as_usage():
        query = batch_query(options, ledger.calendar)
    require_reader(roles(), ("compliance",), "a filing")
    try:
        with as_usage(only="bad-option"):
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


def _fields_of(kind: type[Record], /, **about: str) -> Callable[[F], F]:
    """An option for each of a record's own fields, with `about` as its help."""

    def decorate(command: F) -> F:
        for field in reversed(structs.fields(kind)):
            if field.name not in Record.__struct_fields__:
                default = "" if field.required or field.default is None else f" [{field.default}]"
                command = click.option(
                    f"--{field.name.replace('_', '-')}",
                    type=int if type(field.default) is int else str,
                    required=field.required,
                    help=f"{about[field.name]}{default}.",
                )(command)
        return format_option(ledger_options(command))

    return decorate


@click.group()
def ctr() -> None:
    """Currency transaction reports (CTRs): record the filer, the thresholds and each filing.

    `pitledger report ctr` shows which are due, and with --format fincen-xml writes them as a batch.
    """


@ctr.command()
@_fields_of(
    SetFiler,
    name="The casino's legal name",
    ein="Its employer identification number: nine digits",
    tcc="Its transmitter control code, from FinCEN: eight characters",
    street="Its address: number and street",
    city="Its address: city",
    state="Its address: a code such as NV",
    zip="Its address: ZIP code",
    phone="The contact office's telephone number",
    office="The office to contact. The log keeps this for ever, so name no person",
    kind="A state or tribal casino, or a card_club",
)
def filer(form: str, **fields: Any) -> None:
    """Give the casino's own details, which every filing carries."""
    tell(actor().submit({"type": "set_filer", **fields}), form)


@ctr.command()
@_fields_of(
    SetThresholds,
    day="The first gaming day on which they hold, such as 2026-03-08",
    ctr="A CTR is due when a patron's cash in, or out, in a day is above this",
    mtl="Such cash goes in the multiple transaction log above this",
    suspicious="The least sum for an alert of minimal gaming or chip walking [half of --ctr]",
    large_bet="The least stake for an alert of offsetting bets [a twentieth of --ctr]",
    due_days="Days from the gaming day to the CTR's deadline",
    retention_years="Years for which a patron's identity is kept",
)
def thresholds(form: str, **fields: Any) -> None:
    """Set the amounts at which cash is logged and reported, from a gaming day on.

    Give them in the currency's main unit: 10000 is $10,000. A ledger in dollars starts with the US
    values.
    """
    tell(actor().submit({"type": "set_thresholds", **fields}), form)


@ctr.command()
@click.argument("day")
@click.argument("patron")
@click.argument("bsa_id")
@click.option(
    "--position",
    type=int,
    required=True,
    help="The ledger position at which the batch was written. Writing the batch prints it.",
)
@click.option("--amends", metavar="BSA_ID", help="The filing that this one replaces.")
@format_option
@ledger_options
def filed(form: str, **fields: Any) -> None:
    """Record that the CTR of a patron's gaming day was filed.

    BSA_ID is the 14-digit number that FinCEN gave the report when it accepted it.
    """
    try:
        with as_usage(only="bad-option"):
            tell(record_filing(actor(), **fields), form)
    except NoCtrDue as refusal:
        fail(refusal.message, 1)
