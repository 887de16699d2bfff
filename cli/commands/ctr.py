"""`ctr`, which writes the compliance office's records, and `report ctr --format fincen-xml`."""

import shlex
from collections.abc import Callable
from functools import cache
from secrets import token_hex
from typing import IO, Any

import click
from msgspec import structs

import projections
from cli.actions.ctr_batch import NotReady, batch
from cli.commands.common import as_usage, fail, open_ledger, say, sender
from cli.commands.patron import open_vault
from cli.options import F, ledger_options
from ledger.days import now
from ledger.records.base import Record
from ledger.records.compliance import SetFiler, SetThresholds
from projections.reports.query import ReportQuery


def write_batch(options: dict[str, Any], out: IO[bytes], *, unknown: bool) -> None:
    with as_usage():
        query = ReportQuery.of(options)
        query.period()
    if others := query.filters().keys() - {"day", "from", "to", "table", "patron"}:
        raise click.UsageError(f"a batch does not take `{min(others)}`; leave it out")
    if query.as_signed:
        raise click.UsageError("a batch does not take `as_signed`; leave it out")
    ledger = open_ledger()
    try:
        made = batch(ledger, cache(lambda: open_vault(ledger)), query, unknown=unknown)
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


def _submit(type: str, fields: dict[str, Any]) -> None:
    record = {"id": f"{type}-{token_hex(6)}", "type": type, "at": now()}
    given = {name: value for name, value in fields.items() if value is not None}
    receipt = open_ledger().submit(record | given, sender=sender())
    say(f"Recorded as {record['id']}, at position {receipt.position}.")


@click.group()
def ctr() -> None:
    """Record the filer, the thresholds and each filing. `report ctr` shows what is due."""


@ctr.command()
@_fields_of(SetFiler)
def filer(**fields: Any) -> None:
    """Give the casino's own details. TCC is its transmitter control code.

    KIND is state, tribal or card_club. The log keeps OFFICE for ever, so name no person.
    """
    _submit("set_filer", fields)


@ctr.command()
@_fields_of(SetThresholds)
def thresholds(**fields: Any) -> None:
    """Set the thresholds from a gaming day on. A ledger in dollars starts with the US values."""
    _submit("set_thresholds", fields)


@ctr.command()
@click.argument("day")
@click.argument("patron")
@click.argument("bsa_id")
@click.option("--position", type=int, required=True, help="That the filing was drawn from.")
@click.option("--amends", metavar="BSA_ID", help="The filing that this one replaces.")
@ledger_options
def filed(**fields: Any) -> None:
    """Record that the CTR of a patron's gaming day was filed."""
    asked = {"day": fields["day"], "patron": fields["patron"], "as_of": fields["position"]}
    with as_usage():
        is_known = bool(projections.report(open_ledger(), "filings", **asked).rows)
    if not is_known:
        fail(
            "at that position no CTR was due for that day and patron; check them against `report "
            "filings`, or import a `file_ctr` record if one was filed all the same",
            1,
        )
    _submit("file_ctr", fields)
