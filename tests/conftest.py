import json
import os
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from cli.main import main
from ledger import Ledger
from tests.support.postgres import Cluster, binaries
from tests.support.records import Script

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"in CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PITLEDGER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PITLEDGER_DEBUG", "1")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared test data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def postgres():
    if binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def new_db(request, tmp_path):
    """Makes the name of an empty database of either kind."""
    numbers = count(1)

    def make(kind):
        if kind == "postgres":
            return request.getfixturevalue("postgres").new_database()
        return str(tmp_path / f"ledger{next(numbers)}.db")

    return make


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, new_db):
    """An empty database. A test that uses it runs once on each kind."""
    return new_db(request.param)


@pytest.fixture
def key(tmp_path):
    return tmp_path / "signing.key"


@pytest.fixture
def stored(db, key):
    """A new Los Angeles ledger in `db`."""
    with Ledger.create(db, key, timezone="America/Los_Angeles", name="Test House") as ledger:
        yield ledger


@pytest.fixture
def ledger():
    """A new Los Angeles ledger, for tests in which the kind of database plays no part."""
    with Ledger.scratch("America/Los_Angeles") as ledger:
        yield ledger


@pytest.fixture
def send(ledger):
    return Script(ledger)


@pytest.fixture
def pitledger(tmp_path, monkeypatch):
    """Runs the command in `tmp_path`, and checks its exit status. `.json()` parses its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.json = lambda: json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def on_stored(pitledger, stored, db, key):
    """Runs the command on the `stored` ledger."""
    return lambda *arguments, **how: pitledger("--db", db, "--key", key, *arguments, **how)
