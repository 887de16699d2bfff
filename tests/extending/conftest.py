import json
import shutil
import subprocess

import pytest

from tests.support.server import PITLEDGER, ROOT


class Release:
    """A copy of the source, to be edited as docs/design.md says and then run."""

    def __init__(self, folder, db):
        self.folder, self.db = folder, db
        for package in ("ledger", "projections", "cli"):
            shutil.copytree(ROOT / package, folder / package)

    def append(self, file, code):
        (self.folder / file).write_text(f"{(self.folder / file).read_text()}\n\n{code}")

    def insert_after(self, file, place, code):
        text = (self.folder / file).read_text()
        assert text.count(place) == 1, f"{file} no longer has one {place!r}"
        (self.folder / file).write_text(text.replace(place, place + code))

    def run(self, *arguments, input=None, status=0):
        command = [*PITLEDGER, "--db", self.db, *arguments]
        done = subprocess.run(command, cwd=self.folder, input=input, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **how):
        return json.loads(self.run(*arguments, "--format", "json", **how).stdout)

    def rows(self, keys, *arguments):
        return [tuple(row[key] for key in keys.split()) for row in self.json(*arguments)["rows"]]


@pytest.fixture
def later(tmp_path, house):
    """A later release, on the ledger that `house` and `pitledger` write with today's code."""
    return Release(tmp_path / "source", str(tmp_path / "pitledger.db"))
