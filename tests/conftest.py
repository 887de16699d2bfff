import fcntl
import gc
import json
import os
import shutil
import sqlite3
from contextlib import ExitStack, chdir, closing
from itertools import count
from pathlib import Path

import psycopg
import pytest
from click.testing import CliRunner
from hypothesis import settings

import projections
from cli.main import main
from cli.simulator.identities import FILER
from ledger import Ledger
from ledger.identities import Vault
from ledger.signing import personal
from tests.support.house import House
from tests.support.people import PASSWORD
from tests.support.postgres import Cluster, binaries
from tests.support.records import Script
from tests.support.server import Server

FROZEN = Path(__file__).with_name("compatibility") / "format1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def memory_folder():
    """Thousands of databases are made and removed, which is slow on a disk."""
    memory = Path("/dev/shm")
    return memory if memory.is_dir() and shutil.disk_usage(memory).free > 8 * 2**30 else None


def pytest_configure():
    # Some tests install the command, and run it.
    if (memory := memory_folder()) and not os.statvfs(memory).f_flag & os.ST_NOEXEC:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(memory))


def pytest_collection_finish():
    """What is imported stays, so the garbage collector need not go through it again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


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


@pytest.fixture
def passwords(monkeypatch):
    """Makes new passwords cheap to check, and gives commands the one that `Staff` has."""
    monkeypatch.setattr(personal, "COST", (64, 1, 1))
    monkeypatch.setenv("PITLEDGER_PASSWORD", PASSWORD)
    monkeypatch.setenv("PITLEDGER_NEW_PASSWORD", PASSWORD)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared test data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `pitledger demo` makes. A test copies it before use."""
    # The processes of one run share it.
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with chdir(folder), Path("demo.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not Path("demo/replay.html").exists():
            assert CliRunner().invoke(main, ["demo"], catch_exceptions=False).exit_code == 0
    return folder / "demo"


@pytest.fixture(scope="session")
def postgres():
    if binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    with Cluster(within=memory_folder()) as cluster:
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
        assert status in (None, result.exit_code), result.output
        result.json = lambda: json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def on_stored(pitledger, stored, db, key):
    """Runs the command on the `stored` ledger."""
    return lambda *arguments, **how: pitledger("--db", db, "--key", key, *arguments, **how)


@pytest.fixture
def played(stored):
    """A stored ledger of some hundreds of events, with its views up to date."""
    stored.submit(
        House(3, [{"commission_step": "0.25"}, {"commission_due": "marked"}], days=6).records
    )
    projections.catch_up(stored)
    assert stored.position > 512
    return stored


@pytest.fixture
def details():
    return {
        "last_name": "Quuxworthy",
        "first_name": "Zebulon",
        "birth_date": "1961-02-28",
        "street": "7 Figment Lane",
        "city": "Nowhere",
        "state": "NV",
        "zip": "00000",
        "country": "US",
        "tax_number": "000-54-7391",
        "id_kind": "Driver's License",
        "id_number": "FAKE8675",
        "id_country": "US",
        "id_state": "NV",
    }


@pytest.fixture
def house(tmp_path):
    """The ledger that the `pitledger` fixture finds by default, with a filer."""
    with Ledger.create(tmp_path / "pitledger.db", timezone="America/Los_Angeles") as ledger:
        ledger.submit(FILER)
        yield ledger


@pytest.fixture
def enter(house):
    return Script(house)


@pytest.fixture
def vault(house):
    return Vault(house)


@pytest.fixture
def serve():
    """Starts servers, and kills them when the test ends."""
    with ExitStack() as stack:
        yield lambda *arguments, **limits: stack.enter_context(Server(*arguments, **limits))


@pytest.fixture
def frozen(db, tmp_path):
    """The ledger that format 1's release left, in either kind of database."""
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    tables = ["events", "record_ids", "nodes", "head", "views", "tracking", "tokens", "identities"]
    if "://" not in db:
        return tmp_path / "ledger.db"
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as file, psycopg.connect(db) as server:
        server.execute((FROZEN / "postgres.sql").read_text())
        for table in tables:
            for row in file.execute(f"SELECT * FROM {table}"):
                server.execute(f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(row))})", row)
    return db
