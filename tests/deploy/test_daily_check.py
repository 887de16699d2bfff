"""`copy-verdict`, which the systemd timers run."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ledger import Ledger
from tests.support.records import Script
from tests.support.server import ROOT
from tests.support.tampering import lines_of, reseal


@pytest.fixture
def outside(house, tmp_path):
    """Runs a script on a folder. Gives its status, and each new file's text by its last words."""
    folder = tmp_path / "kept out"
    folder.mkdir()

    def run(script, *options):
        before = {file: file.read_bytes() for file in folder.iterdir()}
        path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
        done = subprocess.run(
            [ROOT / "deploy/systemd" / script, folder, *options],
            env={"PATH": path, "PITLEDGER_DB": house.database.address},
            capture_output=True,
        )
        assert before == {file: file.read_bytes() for file in before}
        new = set(folder.iterdir()) - set(before)
        return done.returncode, {file.name.partition("Z-")[2]: file.read_text() for file in new}

    run.folder = folder
    return run


def test_each_day_starts_from_the_last_pass_and_meets_every_later_checkpoint(house, outside):
    status, files = outside("copy-verdict")
    assert status == 2 and "key show" in files["rules.NOT-RUN.txt"]
    (outside.folder / "public.key").write_text(house.created.key)
    outside("copy-checkpoint")
    status, files = outside("copy-verdict")
    first = json.loads(files["rules.passed.json"])
    assert (status, first["since"], first["trusted"]) == (0, 0, "the public key given")
    assert files["rules.verified"] == house.checkpoint()

    Script(house)("buy_in", amount=1)
    assert json.loads(outside("copy-verdict")[1]["rules.passed.json"])["since"] == first["position"]
    status, files = outside("copy-verdict", "--seal-only")
    assert (status, list(files)) == (0, ["seal.passed.json"])

    # The key's holder replaces an event between two checkpoints.
    events = lines_of(house)
    Script(house)("buy_in", id="large", amount=900)
    outside("copy-checkpoint")
    reseal(house, events)
    with Ledger.open(house.database.address) as forger:
        send = Script(forger)
        forger.submit([send.make("buy_in", id=id, amount=9) for id in ("large", "next")])
    assert outside("copy-checkpoint") == (1, {})
    status, files = outside("copy-verdict")
    assert (status, list(files)) == (1, ["rules.FAILED.json"])
    assert "forked" in files["rules.FAILED.json"]
