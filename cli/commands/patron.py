"""`patron`: sets, finds, shows, erases and backs up patrons' identities."""

from pathlib import Path
from typing import Any

import click

from cli.commands.act_commands import act_command, add_acts, run_act, values_in
from cli.commands.common import (
    actor,
    as_usage,
    fail,
    format_option,
    identity_key,
    identity_key_option,
    open_ledger,
    say,
    say_json,
    sender,
)
from cli.commands.outcome import tell
from cli.commands.output import write_backup
from cli.options import F, ledger_options
from cli.render.text import heading
from ledger import Ledger
from ledger.acting.desk import Desk
from ledger.acts.identities import ReadIdentity, SetIdentity
from ledger.identities import PatronIdentity, Vault

_MOST_FAULTS = 20


def vault_options(command: F) -> F:
    return identity_key_option(ledger_options(command))


def open_vault(ledger: Ledger | None = None) -> Vault:
    return Vault(ledger or open_ledger(), identity_key(), sender())


@click.group()
def patron() -> None:
    """Keep patrons' identities: encrypted, outside the log, and erasable."""


@patron.add_command
@act_command(SetIdentity)
def set_(**given: Any) -> None:
    if values_in(SetIdentity, given).keys() == {"type", "patron"}:
        open_vault()
        say("Press Enter to leave a detail as it is.", err=True)
        for field in SetIdentity.fields():
            if field.name in PatronIdentity.__struct_fields__:
                typed = click.prompt(field.label, "", show_default=False, err=True)
                given[field.name] = typed or None
    if outcome := run_act(SetIdentity, given):
        tell(outcome, given["form"])


@patron.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    help="Say which column holds a field.",
)
@click.option("--dates", type=click.Choice(["mdy", "dmy"]), help="How to read 01/02/1970.")
@click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1252 [detected].")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
@vault_options
def load(file: str, columns: tuple[str, ...], **how: Any) -> None:
    """Load details from a file, one patron a row. A file with a fault stores nothing.

    Its headers are `patron` and the options of `patron set`. An empty cell changes nothing.
    """
    from cli.actions.load_patrons import Roster
    from cli.readers import Options
    from cli.readers.options import encoding_named
    from cli.readers.records.patrons import FIELDS

    named = {field: header for field, _, header in (text.partition("=") for text in columns)}
    if not all(field in FIELDS and named[field] for field in named):
        raise click.UsageError(f"--column is FIELD=HEADER, with a FIELD of {', '.join(FIELDS)}")
    with as_usage():
        how["encoding"] = how["encoding"] and encoding_named(how["encoding"])
    vault = open_vault()
    roster = Roster(vault, file, Options(columns=named, **how))
    for line, fault in roster.faults[:_MOST_FAULTS]:
        say(f"{file}{f':{line}' if line else ''}: {fault}", err=True)
    for warning in roster.warnings:
        say(f"{file}: {warning}", err=True)
    if roster.faults:
        fail(f"{len(roster.faults)} fault(s), so nothing was stored", 1)
    changed = _store(roster.changes)
    lacking = sum(bool(shown["missing"]) for shown in vault.masked([*roster.changes]).values())
    say(f"{changed:,} stored, {len(roster.changes) - changed:,} unchanged, {lacking:,} incomplete.")


def _store(changes: dict[str, dict[str, str]]) -> int:
    changed, warnings = Desk(actor(), identity_key()).store_identities(changes)
    for warning in warnings[:_MOST_FAULTS]:
        say(f"Warning: {warning}.", err=True)
    if more := len(warnings[_MOST_FAULTS:]):
        say(f"And {more:,} more; `pitledger patron list` names each patron.", err=True)
    return changed


@patron.command("list")
@format_option
@vault_options
def list_(form: str) -> None:
    """List the patrons on file, masked, with what a filing would still need."""
    vault = open_vault()
    _list(vault, vault.patrons(), form, "No identities are on file.")


@patron.command()
@click.argument("words", nargs=-1)
@format_option
@vault_options
def find(words: tuple[str, ...], form: str) -> None:
    """Find patrons by name, or by the end of a tax, document or telephone number.

    With no WORDS it asks, which keeps them out of the shell's history. `pitledger report history
    --patron ID` then shows all that a person did.
    """
    vault = open_vault()
    text = " ".join(words) or click.prompt("Name or number", err=True)
    _list(vault, vault.find(text), form, "Nobody on file has that name or number.")


def _list(vault: Vault, patrons: list[str], form: str, if_none: str) -> None:
    masked, errors = vault.masked(patrons), vault.errors(patrons)
    if form == "json":
        say_json(
            [{"patron": who} | masked[who] | {"errors": [*map(str, errors[who])]} for who in masked]
        )
        return
    width, statuses = max(map(len, patrons), default=0), vault.statuses(masked)
    for who, shown in masked.items():
        state = f"lacks {', '.join(shown['missing'].split())}" if shown["missing"] else "complete"
        if errors[who]:
            state += f"; check {', '.join(error.code for error in errors[who])}"
        if statuses[who].state == "conflicting":
            state += f"; differs among the linked {', '.join(statuses[who].rows)}, so choose one"
        elif statuses[who].state == "unconfirmed":
            state += "; changed during a link that is void, so check it and `choose` it"
        elif statuses[who].under != who:
            state += f"; the identity of {statuses[who].under}"
        name = shown["company"] or f"{shown['first_name']} {shown['last_name']}"
        say(f"{who:{width}}  {name:9}  {shown['tax_number']:7}  {state}")
    for who in (who for who in patrons if who not in masked):
        say(f"{who:{width}}  set aside for a linked id's identity, which is erased")
    if any(errors.values()):
        say("The codes are FinCEN's. `pitledger patron show PATRON` explains each.")
    if not patrons:
        say(if_none)


@patron.command()
@click.argument("who", metavar="PATRON")
@click.option("--full", is_flag=True, help="Show it unmasked. The log records who did, and why.")
@click.option("--reason", help="Why it is read in full. It stays in the log for ever.")
@format_option
@vault_options
def show(who: str, full: bool, reason: str | None, form: str) -> None:
    """Show one patron's details, masked."""
    if full and not reason:
        raise click.UsageError("--full needs a --reason, which the log records")
    vault = open_vault()
    if not (shown := vault.masked([who]).get(who)):
        raise vault.absent(who)
    if full and (read := run_act(ReadIdentity, {"patron": who, "reason": reason})):
        shown |= {**read.details["identity"], "earlier": "; ".join(read.details["earlier"])}
    if form == "json":
        say_json({"patron": who} | shown)
        return
    for name, value in ({"patron": who} | shown).items():
        if value:
            say(f"{heading(name):15} {value}")
    if (status := vault.statuses([who])[who]).state == "conflicting":
        linked = f"the linked ids {', '.join(status.rows)} have different identities"
        say(f"Warning: {linked}; run `pitledger patron choose ID`.", err=True)
    elif status.state == "unconfirmed":
        shared = "it was changed during a link that is void, and may hold the other id's details"
        say(f"Warning: {shared}; mend it, and run `pitledger patron choose ID`.", err=True)
    for error in vault.errors([who])[who]:
        say(f"Warning: {error}.", err=True)


@patron.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@vault_options
def backup(file: Path) -> None:
    """Write every identity and batch, still encrypted, to a new FILE. `export` leaves them out."""
    vault = open_vault()
    write_backup(file, vault.backup())
    say(f"Wrote {file}. Only {vault.key} opens it: keep the two apart.")


@patron.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@vault_options
def restore(file: Path) -> None:
    """Bring identities and batches back from a backup, except what was erased or changed since."""
    taken, left, batches = open_vault().restore(file.read_bytes())
    say(f"{taken:,} restored" + (f", and {batches:,} batch(es) of CTRs." if batches else "."))
    if left:
        say(f"Left out, since the log does not hold them as they are: {', '.join(left)}")


add_acts(patron)
