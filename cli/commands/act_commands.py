"""Makes an act's command from its declaration."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import click
from msgspec import json

from cli.commands.common import (
    actor,
    as_usage_for,
    format_option,
    identity_key,
    identity_key_option,
    listed,
    password,
)
from cli.commands.outcome import confirm, show_and_confirm, tell, tell_preview
from cli.options import F, ledger_options
from ledger import Outcome, Refusal
from ledger.acting import pipeline
from ledger.acting.desk import Desk
from ledger.acting.pipeline import Prepared
from ledger.acting.reading import names_in
from ledger.acts import ACTS
from ledger.acts.declaration import Declared, Procedure, Values
from ledger.messages import Message
from ledger.policy import Permission
from ledger.records.asking import Field, Kind

_METAVARS: dict[Kind, str] = {
    "money": "AMOUNT",
    "signed money": "AMOUNT",
    "day": "DAY",
    "date": "DATE",
    "time": "TIME",
    "cards": "CARDS",
    "chips": "VALUE=COUNT",
    "sets": "NAME=AMOUNT",
    "chip set": "NAME",
    "rate": "RATE",
    "signers": "ROLE=ID",
    "reference": "ID",
    "group": "JSON",
}
# How the command line takes each kind of value, after the field's own help.
_HOW: dict[Kind, str] = {
    "day": "Give 2026-03-08, today or yesterday.",
    "date": "Write it like 2026-12-31.",
    "time": "Write it like 2026-03-08T21:30.",
    "chips": "The count of one denomination, such as 100=250. May be repeated.",
    "signers": "Such as supervisor=E4. May be repeated.",
    "sets": "Such as rolling=250000. May be repeated.",
    "checks": "One or more of those below.",
    "names": "Separate them with commas, or repeat the option.",
    "lines": "May be repeated; give '' for none.",
}
_PROMPTED = "If it is left out it is asked for, which keeps it out of the shell's history."
_exact = json.Decoder(float_hook=Decimal).decode


def command_of(kind: type[Declared]) -> click.Command:
    def run(**given: Any) -> None:
        form = given["form"]
        if outcome := run_act(kind, given):
            tell(outcome, form)

    return act_command(kind)(run)


def add_acts(group: click.Group) -> None:
    """Give a group the commands of its acts, but for those that it has written out itself."""
    for kind in ACTS.values():
        group_name, _, name = kind.command_line().name.partition(" ")
        if group_name == group.name and name not in group.commands:
            group.add_command(command_of(kind))


def act_command(kind: type[Declared]) -> Callable[[Callable[..., None]], click.Command]:
    """Decorates a function that takes the act's arguments and options, to pass to `run_act`."""

    def decorate(run: Callable[..., None]) -> click.Command:
        line, fields = kind.command_line(), {field.name: field for field in kind.fields()}
        run = format_option(ledger_options(run))
        if kind.act.permission in (Permission.COMPLY, Permission.MEND_COMPLIANCE):
            run = identity_key_option(run)
        if not issubclass(kind, Procedure):
            about = "Show what would change; record nothing."
            run = click.option("--dry-run", is_flag=True, help=about)(run)
        if kind.check is not Declared.check and not issubclass(kind, Procedure):
            about = "Sign it without asking, whatever there is to confirm."
            run = click.option("--yes", "-y", is_flag=True, help=about)(run)
        epilog = None
        for field in reversed(fields.values()):
            if field.kind == "reference":
                about = "The system that sent that record, if several use its id."
                run = click.option("--source", help=about)(run)
            if field.kind == "checks":
                epilog = listed(field.choices or {})
            if field.kind == "checks" and field.required:
                # So that several can follow one option.
                run = click.argument("more", nargs=-1, metavar="")(run)
            if field.name not in line.arguments and field.kind != "password":
                run = _option(field)(run)
        for name in reversed(line.arguments):
            run = _argument(fields[name])(run)
        about = "\n\n".join(filter(None, (kind.act.about, line.more)))
        return click.command(line.name.split()[-1], help=about, epilog=epilog)(run)

    return decorate


def run_act(kind: type[Declared], given: dict[str, Any]) -> Outcome | None:
    """Take an act through its steps. A dry run shows its preview, and has no outcome."""
    desk = Desk(actor(), identity_key())
    values = values_in(kind, given)
    with as_usage_for(kind.command_line().wrong_usage):
        _prompt_for_text(desk, kind, values)
        prepared = _prepared(desk, kind, values)
        if _prompt_for_password(desk, kind, values):
            prepared = _prepared(desk, kind, values)
        if given.get("dry_run"):
            tell_preview(pipeline.preview(desk, prepared), given["form"])
            return None
        if kind.command_line().shows_effect:
            show_and_confirm(pipeline.preview(desk, prepared), given["yes"])
        confirm(lambda: pipeline.check(desk, prepared), given.get("yes", False))
        return pipeline.perform(desk, prepared)


def _prepared(desk: Desk, kind: type[Declared], values: Values) -> Prepared:
    """Where several options are wrong, each fault says which it is in."""
    try:
        return pipeline.prepare(desk, values, is_typed=True)
    except Refusal as refusal:
        if not refusal.others:
            raise
        first, *others = (_placed(kind, fault) for fault in (refusal, *refusal.others))
        first.others = others
        raise first from None


def _placed(kind: type[Declared], fault: Refusal) -> Refusal:
    for field in kind.fields():
        if field.name == fault.field and field.name not in kind.command_line().arguments:
            return fault.within(Message("in <option {name}>", name=field.option or field.name))
    return fault


def values_in(kind: type[Declared], given: dict[str, Any]) -> Values:
    """The act's `type`, and those of its fields that were given."""
    values: Values = {"type": kind.act_name()}
    for field in kind.fields():
        value = given.get(field.name)
        if value is None or value == () or (value == "" and field.kind == "day"):
            continue
        if field.kind == "reference" and given["source"] is not None:
            value = {"id": value, "source": given["source"]}
        elif field.kind == "reference":
            value = pipeline.AnySource(value, prefers_own=not field.is_target)
        elif field.kind == "checks":
            value = re.findall(r"[^,\s]+", " ".join((*value, *given.get("more", ()))))
        elif field.kind == "names":
            value = names_in(",".join(value))
        elif field.kind == "lines":
            value = [line for line in value if line]
        values[field.name] = value
    return values


def _prompt_for_text(desk: Desk, kind: type[Declared], values: Values) -> None:
    if any(field.is_prompted and field.name not in values for field in kind.fields()):
        pipeline.act_named(desk, values["type"])
        for field in kind.asked(desk, values):
            if field.is_prompted and field.required and field.name not in values:
                values[field.name] = click.prompt(field.label, err=True)


def _prompt_for_password(desk: Desk, kind: type[Declared], values: Values) -> bool:
    """Returns whether it asked for one."""
    if any(field.kind == "password" for field in kind.fields()):
        for field in kind.asked(desk, values):
            if field.kind == "password":
                values[field.name] = new_password(values["user"])
                return True
    return False


def new_password(user: str) -> str:
    return password("PITLEDGER_NEW_PASSWORD", f"New password of {user}", twice=True)


def _argument(field: Field) -> Callable[[F], F]:
    how: dict[str, Any] = {"metavar": (field.option or field.name).upper()}
    if field.kind == "choice":
        how["type"] = click.Choice(list(field.choices or ()))
    elif field.kind == "whole":
        how["type"] = click.IntRange(1, 10**15 - 1)
    return click.argument(field.name, **how)


def _option(field: Field) -> Callable[[F], F]:
    flag = field.option or field.name
    # Without `at` it happens now, and a user's signature stands for `signed`.
    is_required = field.required and not field.is_prompted and field.name not in ("at", "signed")
    how: dict[str, Any] = {"required": is_required, "metavar": _METAVARS.get(field.kind)}
    match field.kind:
        case "chips" | "signers" | "sets":
            how |= {"multiple": True, "callback": _pairs}
        case "checks" | "lines" | "names":
            how |= {"multiple": True, "metavar": flag.upper()}
        case "choice":
            how["type"] = click.Choice(list(field.choices or ()))
        case "whole":
            how["type"] = int
        case "group":
            how["type"] = _exact
        case "flag":
            how |= {"type": bool} if field.default else {"is_flag": True}
    return click.option(f"--{flag.replace('_', '-')}", field.name, help=_help(field), **how)


def _help(field: Field) -> str:
    has_own_label = field.label.casefold() != field.name.replace("_", " ").casefold()
    parts = [f"{field.label}." if has_own_label or not field.help else "", field.help]
    parts.append(_HOW.get(field.kind, ""))
    if field.name == "at":
        parts.append("It is now, if it is left out.")
    if field.kind == "group":
        parts.append(f"Its keys are {', '.join(member.name for member in field.members)}.")
    if field.is_prompted:
        parts.append(_PROMPTED)
    return " ".join(filter(None, parts))


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    pairs = {key.strip(): value.strip() for key, _, value in (p.partition("=") for p in given)}
    is_chips = option.name == "chips"
    if len(pairs) < len(given) or not all(v.isdecimal() if is_chips else v for v in pairs.values()):
        raise click.BadParameter(f"write {option.metavar}, and name each once")
    return {key: int(value) if is_chips else value for key, value in pairs.items()} or None
