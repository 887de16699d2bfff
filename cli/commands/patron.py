"""`patron`: sets, finds, shows, erases and backs up patrons' identities."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from cli.actions.erase_identity import erase_identity
from cli.actions.identity_warnings import warnings_on
from cli.commands.common import (
    actor,
    as_usage,
    fail,
    format_option,
    identity_key,
    open_ledger,
    say,
    say_json,
    sender,
)
from cli.commands.outcome import tell
from cli.commands.output import write_backup
from cli.options import F, ledger_options
from cli.render.text import heading
from ledger import Ledger, Outcome
from ledger.identities import PatronIdentity, Vault

_MOST_FAULTS = 20
_FIELD_HELP = {
    "last_name": "Family name.",
    "first_name": "Given name.",
    "middle_name": "Middle name, if any.",
    "birth_date": "Written like 1970-12-31.",
    "street": "Home address: number and street.",
    "city": "Home address: city.",
    "state": "Home address: a code such as NV.",
    "zip": "Home address: ZIP or postal code.",
    "country": "Home address: a two-letter code such as US.",
    "tax_number": "Social Security or other taxpayer number.",
    "tax_kind": "Which that is: ssn, itin or foreign.",
    "id_kind": "The document seen: license, passport, alien_registration, or a description.",
    "id_number": "The document's number.",
    "id_country": "The country that issued it, such as US.",
    "id_state": "The state that issued a license, such as NV.",
    "occupation": "Occupation or type of business.",
    "id_expiry": "The day on which the document expires, written like 2031-12-31.",
    "phone": "Telephone number; outside North America, with its country code.",
}


def identity_key_option(command: F) -> F:
    def remember(context: click.Context, _: click.Parameter, value: str | None) -> None:
        if value:
            context.meta["identity_key"] = value

    about = "Key to patrons' identities [PITLEDGER_IDENTITY_KEY, DB.identity.key]."
    return click.option(
        "--identity-key", metavar="FILE", help=about, expose_value=False, callback=remember
    )(command)


def vault_options(command: F) -> F:
    return identity_key_option(ledger_options(command))


def _field_options(command: F) -> F:
    for name in reversed(PatronIdentity.__struct_fields__):
        command = click.option(f"--{name.replace('_', '-')}", name, help=_FIELD_HELP[name])(command)
    return command


def open_vault(ledger: Ledger | None = None) -> Vault:
    return Vault(ledger or open_ledger(), identity_key(), sender())


@click.group()
def patron() -> None:
    """Keep patrons' identities: encrypted, outside the log, and erasable."""


@patron.command("set")
@click.argument("who", metavar="PATRON")
@_field_options
@vault_options
def set_(who: str, **given: str | None) -> None:
    """Set some of one patron's details. An empty value clears one.

    With no details given it asks for each, which keeps them out of the shell's history.
    """
    vault = open_vault()
    fields = {name: value for name, value in given.items() if value is not None}
    if not fields:
        say("Press Enter to leave a detail as it is.", err=True)
        for name in PatronIdentity.__struct_fields__:
            if value := click.prompt(heading(name), "", show_default=False, err=True):
                fields[name] = value
    if not fields:
        fail("no details were given, so nothing was stored", 1)
    changed = _store(vault, {who: fields})
    missing = vault.masked([who])[who]["missing"].split()
    state = f"a filing still needs {', '.join(missing)}" if missing else "it is complete"
    say(f"The identity of {who} is {'stored' if changed else 'unchanged'}; {state}.")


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
    changed = _store(vault, roster.changes)
    lacking = sum(bool(shown["missing"]) for shown in vault.masked([*roster.changes]).values())
    say(f"{changed:,} stored, {len(roster.changes) - changed:,} unchanged, {lacking:,} incomplete.")


def _store(vault: Vault, changes: dict[str, dict[str, str]]) -> int:
    had_key = vault.key.exists()
    before, changed = vault.ledger.position, vault.set(changes)
    for warning in (found := warnings_on(vault, [*changes], before))[:_MOST_FAULTS]:
        say(f"Warning: {warning}.", err=True)
    if found[_MOST_FAULTS:]:
        say(
            f"And {len(found) - _MOST_FAULTS:,} more; `pitledger patron list` names each patron.",
            err=True,
        )
    if not had_key and vault.key.exists():
        say(f"Identity key: {vault.key} (back it up, apart from the database)", err=True)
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
    width = max(map(len, masked), default=0)
    for who, shown in masked.items():
        state = f"lacks {', '.join(shown['missing'].split())}" if shown["missing"] else "complete"
        state += f"; check {', '.join(e.code for e in errors[who])}" * bool(errors[who])
        name = f"{shown['first_name']} {shown['last_name']}"
        say(f"{who:{width}}  {name:9}  {shown['tax_number']:7}  {state}")
    if any(errors.values()):
        say("The codes are FinCEN's. `pitledger patron show PATRON` explains each.")
    if not masked:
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
    if full:
        shown |= asdict(vault.read([who], reason)[who])
        shown["earlier"] = "; ".join(vault.replaced(who))
    if form == "json":
        say_json({"patron": who} | shown)
        return
    for name, value in ({"patron": who} | shown).items():
        if value:
            say(f"{heading(name):12} {value}")
    for error in vault.errors([who])[who]:
        say(f"Warning: {error}.", err=True)


@patron.command()
@click.argument("who", metavar="PATRON")
@click.option(
    "--reason",
    required=True,
    help="Why it is erased. This stays in the log for ever, so name nobody.",
)
@click.option(
    "--override-retention", is_flag=True, help="Erase it even inside the retention period."
)
@vault_options
def erase(who: str, reason: str, override_retention: bool) -> None:
    """Erase one patron's details for good. Their cash and play stay, under their id."""
    erasure = erase_identity(
        actor(), open_vault(), who, reason, override_retention=override_retention
    )
    if isinstance(erasure, Outcome):
        tell(erasure, "table")
        say("Then run this command again, to erase it.")
        return
    say(f"The identity of {who} is erased. {erasure.copies}")
    for other in erasure.other_ids:
        say(f"{other} is the same person, and still has an identity on file.")


@patron.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@vault_options
def backup(file: Path) -> None:
    """Write every identity, still encrypted, to a new FILE. `export` leaves them out."""
    vault = open_vault()
    write_backup(file, vault.backup())
    say(f"Wrote {file}. Only {vault.key} opens it: keep the two apart.")


@patron.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@vault_options
def restore(file: Path) -> None:
    """Bring identities back from a backup, except those erased or changed since."""
    taken, left = open_vault().restore(file.read_bytes())
    say(f"{taken:,} restored.")
    if left:
        say(f"Left out, since the log does not hold them as they are: {', '.join(left)}")
