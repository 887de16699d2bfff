"""Short runs, in processes of their own, as `make faults` starts them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.postgres import binaries

KILLS = (
    "kill-writer kill-importer kill-runner kill-reader kill-after-commit kill-server "
    "kill-page kill-page-after-commit kill-server-in-form"
)
KINDS = {
    "sqlite": f"{KILLS} full-disk locked-file",
    "postgres": f"{KILLS} full-disk dropped-connection dropped-in-commit cancelled-in-commit "
    "form-cut-in-commit freeze restart standby-restart failover",
}


@pytest.fixture(params=KINDS)
def database(request):
    if request.param == "postgres" and binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    return request.param


def simulate(database, *options):
    command = [sys.executable, "-m", "tests.faults", "--database", database, *options]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = {label: int(n) for label, n in re.findall(r"^  (.+?) +(\d+)$", done.stdout, re.M)}
    assert counts["records acknowledged"] and counts["readings checked"]
    return counts, done.stdout


def test_every_kind_of_fault_loses_nothing(database):
    kinds = KINDS[database].split()
    counts, _ = simulate(database, "--faults", str(len(kinds)), "--jobs", "2")
    assert counts["forms acknowledged"]
    assert [counts[kind] for kind in kinds] == [1] * len(kinds)


def test_a_limit_on_file_sizes_stands_in_where_nothing_may_be_mounted(database):
    counts, output = simulate(database, "--faults", "1", "--only", "full-disk", "--no-mount")
    assert counts["full-disk"] == 1
    assert "RLIMIT_FSIZE" in output
