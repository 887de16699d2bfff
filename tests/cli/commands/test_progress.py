"""A long fold shows its progress on standard error, and never on standard output."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from cli.commands import progress
from projections.upkeep import events_unfolded
from projections.views.storage import delete_all_views
from tests.support.server import ROOT

EVERY_FOLD_IS_LONG = "import projections.views.progress as p; p.LONG_FOLD = 1; import cli.__main__"


@pytest.mark.parametrize("command", ["upgrade", "rebuild"])
def test_a_command_that_is_for_folding_logs_each_long_fold(played, on_stored, monkeypatch, command):
    delete_all_views(played.database)
    assert on_stored(command).stderr == ""
    delete_all_views(played.database)
    monkeypatch.setattr(progress, "LONG_FOLD", 100)
    done = on_stored(command, "--format", "json")
    assert done.json() and events_unfolded(played) == 0
    lines = [line for line in done.stderr.splitlines() if "totals.4" in line]
    assert len(lines) > 2
    assert lines[-1] == f"Updating the view totals.4: 100% of {played.position:,} events"


def test_a_report_shows_a_long_fold_only_at_a_terminal(played, db):
    command = [sys.executable, "-c", EVERY_FOLD_IS_LONG, "--db", db, "report", "drop"]
    command += ["--format", "json"]
    delete_all_views(played.database)
    piped = subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    assert piped.stderr == b""
    delete_all_views(played.database)
    screen, terminal = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        os.close(terminal)
        # Reading fails once the command has closed its end.
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reading:
            while more := reading.read(4096):
                shown += more
        assert json.loads(process.stdout.read()) == json.loads(piped.stdout)
    assert b"Updating the view postings.4" in shown
