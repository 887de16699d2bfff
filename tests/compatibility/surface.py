"""The public names, flags and routes, one to a line.

`python -m tests.compatibility.surface` writes those that no fixture holds to a new file.
"""

import inspect
from pathlib import Path

import click
from msgspec.structs import fields

import ledger
import projections
from cli.main import main
from cli.server.app import ROUTES
from cli.server.workbench.act_fields import ACTS
from cli.server.workbench.screens import SCREENS
from ledger.records import RECORD_TYPES
from projections.reports import REPORTS

_HERE = Path(__file__).parent
_LATER = _HERE / "later_surface"
# The members that docs/python.md names.
_MEMBERS = {
    "Ledger": "create open scratch submit position events checkpoint checkpoint_at prove export "
    "close",
    "Actor": "__init__",
    "Session": "sign_in roles submit approve reject",
    "Users": "__init__ add set_roles set_password disable enable recover set_controls",
}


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
    for owner, names in _MEMBERS.items():
        for name in names.split():
            yield f"python {owner}.{name}"
            if callable(member := getattr(getattr(ledger, owner), name)):
                yield from parameters(f"{owner}.{name}", member)


def needed(name, is_required):
    """What was required may become optional, but not the other way round."""
    return [f"{name} (required)", *[name] * (not is_required)]


def commands(path, command):
    yield path
    for parameter in command.params:
        if parameter.envvar:
            yield f"environment {parameter.envvar}"
        for flag in (*parameter.opts, *parameter.secondary_opts):
            yield from needed(f"{path} {flag}", parameter.required)
            yield from (f"{path} {flag} {c}" for c in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(f"{path} {name}", command.get_command(context, name))


def routes():
    for route in ROUTES:
        address = f"http {route.method} {route.path}"
        # Any one of a route's scopes will do, so more may be added after them.
        for first in range(bool(route.scopes), len(route.scopes) + 1):
            yield f"{address} {'+'.join(route.scopes[:first])}".strip()
        for one in route.operation.parameters:
            yield from needed(f"{address} {one['in']} {one['name']}", one.get("required"))
    yield from (f"http GET /v1/reports/{name}" for name in REPORTS)


def screens():
    for path, screen in SCREENS.items():
        yield from (f"workbench {method} {path}" for method in screen.methods)
        yield from (f"workbench {path}?{name}" for name in screen.takes)
    yield from (f"workbench /acts/{type}" for type in ACTS)


def surface():
    records = (
        line
        for name, kind in RECORD_TYPES.items()
        for field in fields(kind)
        for line in needed(f"record {name} {field.name}", field.required)
    )
    return {*python(), *commands("pitledger", main), *routes(), *screens(), *records}


def held():
    files = [_HERE / "format1" / "surface.txt", *_LATER.glob("*.txt")]
    return {line for file in files for line in file.read_text("utf-8").splitlines()}


if __name__ == "__main__":
    if new := sorted(surface() - held()):
        number = max((int(file.stem) for file in _LATER.glob("*.txt")), default=0) + 1
        (_LATER / f"{number}.txt").write_text("\n".join([*new, ""]), "utf-8")
    print(f"{len(new)} lines added")
