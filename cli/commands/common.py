"""Shared by all commands: opening the ledger, printing safely, and reporting errors."""

import getpass
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click
import msgspec

from cli.render.text import inert, json_bytes
from ledger import Ledger, Refusal, Unavailable
from ledger.errors import Cause
from ledger.store import DEFAULT_DB

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json"]),
    default="table",
    help="The output format.",
)


def place() -> tuple[str, str | None]:
    """The database's path or URL, and the key's file if one was named."""
    given = click.get_current_context().meta
    db = given.get("db") or os.environ.get("PITLEDGER_DB") or DEFAULT_DB
    return db, given.get("key") or os.environ.get("PITLEDGER_KEY") or None


def open_ledger() -> Ledger:
    """The ledger that the options name. It is closed when the command ends."""
    return click.get_current_context().with_resource(Ledger.open(*place()))


def sender() -> str:
    """The sender to record for this command: `cli:` and the user's login name."""
    with suppress(KeyError, OSError):
        return f"cli:{getpass.getuser()}"
    return "cli"


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Print one line, with control characters escaped so that they cannot affect the terminal."""
    click.secho(inert(text), err=err, **style)


def say_json(value: object) -> None:
    click.echo(msgspec.json.format(json_bytes(value), indent=2))


def fail(message: str, status: int) -> NoReturn:
    say(f"pitledger: {message}", err=True)
    raise click.exceptions.Exit(status)


@contextmanager
def as_usage(only: Cause | None = None) -> Iterator[None]:
    """Treat a `bad-record` refusal as wrong usage: any such refusal, or those of one cause."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "bad-record" or only not in (None, refusal.cause):
            raise
        raise click.UsageError(inert(refusal.message), click.get_current_context()) from None


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn any error into one line and an exit status. PITLEDGER_DEBUG shows tracebacks."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
        raise
    except Refusal as refusal:
        fail(str(refusal), 1)
    except Unavailable as error:
        fail(str(error), 3)
    except OSError as error:
        fail(f"{error.filename or 'output'}: {error.strerror}; check the path and the disk", 1)
    except UnicodeError:
        fail("an argument is not valid text in this terminal's encoding; type it again", 2)
    except Exception as error:
        if os.environ.get("PITLEDGER_DEBUG"):
            raise
        fail(f"unexpected {error!r}; run `pitledger verify`, or set PITLEDGER_DEBUG=1", 3)


def listed(choices: Mapping[str, str]) -> str:
    """Names and their meanings, for a command's help. `\\b` keeps click from joining the lines."""
    return "\b\n" + "\n".join(f"{name:13}{meaning}" for name, meaning in choices.items())
