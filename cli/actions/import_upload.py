"""Imports a file that is given as a name and bytes, as a browser gives it."""

from contextlib import chdir, suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import json

import projections
from cli.actions.import_files import import_files
from cli.actions.import_outcome import ImportOutcome
from cli.actions.layout_memory import LayoutMemory
from cli.readers import Options, Setting, Unreadable, read
from cli.readers.records.lines import is_void
from ledger import Ledger, Refusal
from ledger.importing.line import Line

_SAMPLED_LINES = 8
_exact = json.Decoder(dict[str, Any], float_hook=Decimal).decode
Sample = list[tuple[int, dict[str, Any]]]
"""The first rows as they were understood, each with its line. Times are the property's."""


def import_upload(
    ledger: Ledger, name: str, content: bytes, options: Options, **how: Any
) -> tuple[ImportOutcome, Sample]:
    """`how` is as for `import_files`. It changes the process's directory for a while.

    The file keeps its name, since rows that name no table, and rows' ids, can depend on it.
    """
    name = PureWindowsPath(name).name
    if not name.strip(".-") or not name.isprintable() or len(name.encode()) > 200:
        name = "upload"
    with TemporaryDirectory() as folder, chdir(folder):
        Path(name).write_bytes(content)
        [outcome] = import_files(ledger, [name], options, **how)
        sample: Sample = []
        if not (outcome.written or outcome.open_questions):
            setting = Setting.of(ledger, options, how.get("source", ""), how["sender"])
            sample = _sample(name, setting._replace(recall=LayoutMemory(ledger, "").recall))
    if outcome.written:
        projections.catch_up(ledger)
    return outcome, sample


def _sample(file: str, setting: Setting) -> Sample:
    rows = []
    with suppress(Unreadable):
        lines = (item for item in read(file, setting) if isinstance(item, Line))
        for line in islice(lines, _SAMPLED_LINES):
            if not (line.refusal or is_void(line)):
                with suppress(ValueError, RecursionError):
                    rows.append((line.number, _exact(line.json)))
    for _, row in rows:
        with suppress(Refusal):
            at = setting.calendar.resolve(str(row.get("at")))[0]
            row["at"] = setting.calendar.local(at)[:19].replace("T", " ")
    return rows
