from contextlib import contextmanager

import pytest

from ledger import Ledger
from ledger.signing import personal
from tests.support.office import fill_office
from tests.support.server import Server


@pytest.fixture(scope="session")
def open_office(tmp_path_factory):
    """Serves a new office. The server has its `ledger`, and the positions `at` of some records."""

    @contextmanager
    def serving(db=None, text=str, **limits):
        folder = tmp_path_factory.mktemp("office")
        db, key = db or str(folder / "ledger.db"), folder / "signing.key"
        with (
            pytest.MonkeyPatch.context() as patch,
            Ledger.create(db, key, timezone="America/Los_Angeles", name=text("House")) as ledger,
        ):
            patch.setattr(personal, "COST", (64, 1, 1))
            at = fill_office(ledger, text)
            # Other tests keep every core busy.
            with Server(db, key, PAGE_NICENESS=0, **limits) as server:
                server.ledger, server.at, server.db, server.key = ledger, at, db, key
                yield server
                assert [line for line in server.log() if "traceback" in line] == []

    return serving


@pytest.fixture(scope="module")
def office(open_office):
    """One that a module's tests share."""
    with open_office() as server:
        yield server
