"""`--output`, which writes exact bytes to a file, where a shell's `>` may change their encoding."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import IO, Any, cast

import click

from cli.commands.common import fail, identity_key, place
from cli.options import F
from ledger.evidence.bundle import whole_file
from ledger.identities.vault import identity_key_beside
from ledger.signing.keys import write_private

output_option = click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="Write to a file."
)


def with_output(command: F) -> F:
    """Add `--output` to a command, and send there all that it would print."""

    @wraps(command)
    def run(output: Path | None, **options: Any) -> None:
        if output is None:
            command(**options)
            return
        if options.get("follow"):
            raise click.UsageError("--output is written at the end, which --follow never reaches")
        status = 0
        with destination(output) as out:
            text = io.TextIOWrapper(out, "utf-8", "backslashreplace", "", write_through=True)
            try:
                with redirect_stdout(text):
                    command(**options)
            except click.exceptions.Exit as ending:
                status = ending.exit_code
            finally:
                text.detach()
        if status:
            fail(f"the check did not pass; see {output}", status)

    return output_option(cast(F, run))


@contextmanager
def destination(
    output: Path | None, *, private: bool = False, option: str = "--output"
) -> Iterator[IO[bytes]]:
    """Open standard output, or a file that is replaced only once all of it is written."""
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:
            yield device
    else:
        if not output.parent.is_dir():
            raise click.UsageError(f"{option}: there is no folder {str(output.parent)!r}")
        if _is_the_ledgers(output):
            raise click.UsageError(f"{option} would replace one of the ledger's own files")
        with whole_file(output) as draft:
            try:
                draft.touch(0o600 if private else 0o666)
                with draft.open("wb") as file:
                    yield file
            except OSError as error:
                if error.filename in (None, str(draft)):
                    error.filename = output
                raise


def write_backup(file: Path, content: bytes) -> None:
    if file.exists():
        fail(f"{file} exists already; name a new file", 1)
    write_private(file, content)


def _is_the_ledgers(path: Path) -> bool:
    db, key = place()
    keys = [Path(name) for name in (f"{db}.key", key) if name]
    own = [*keys, *map(identity_key_beside, keys), identity_key()]
    own += [Path(db + ending) for ending in ("", "-wal", "-shm")]
    return path.resolve() in {file.resolve() for file in own if file}
