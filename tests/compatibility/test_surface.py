"""The public names, flags and routes of format 1. More may come; none may go or change."""

import inspect
from pathlib import Path

import click
from msgspec.structs import fields

import ledger
import projections
from cli.main import main
from cli.server.app import ROUTES
from ledger.records import RECORD_TYPES

LEDGER_MEMBERS = "create open scratch submit position events checkpoint prove export close"


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        order = place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else "keyword"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name}({order}: {parameter.name}{default})"


def python():
    for package in (ledger, projections):
        for name in package.__all__:
            member = getattr(package, name)
            yield f"python {package.__name__}.{name}"
            if inspect.isfunction(member):
                yield from parameters(name, member)
            for field in getattr(member, "__struct_fields__", getattr(member, "_fields", ())):
                yield f"python {name}.{field}"
    for name in LEDGER_MEMBERS.split():
        yield f"python Ledger.{name}"
        if callable(member := getattr(ledger.Ledger, name)):
            yield from parameters(f"Ledger.{name}", member)


def needed(name, is_required):
    """What was required may become optional, but not the other way round."""
    return [f"{name} (required)", *[name] * (not is_required)]


def commands(path, command):
    yield path
    for parameter in command.params:
        for flag in parameter.opts:
            yield from needed(f"{path} {flag}", parameter.required)
            yield from (f"{path} {flag} {c}" for c in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(f"{path} {name}", command.get_command(context, name))


def surface():
    routes = (
        f"http {route.method} {route.path} {'+'.join(route.scopes[:first])}".strip()
        for route in ROUTES
        # Any one of a route's scopes will do, so more may be added after them.
        for first in range(bool(route.scopes), len(route.scopes) + 1)
    )
    records = (
        line
        for name, kind in RECORD_TYPES.items()
        for field in fields(kind)
        for line in needed(f"record {name} {field.name}", field.required)
    )
    return {*python(), *commands("pitledger", main), *routes, *records}


def test_nothing_that_was_released_has_gone():
    released = Path(__file__).with_name("format1").joinpath("surface.txt").read_text().splitlines()
    assert len(released) > 500
    assert set(released) - surface() == set()
