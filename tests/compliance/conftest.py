import pytest

from cli.simulator.identities import FILER
from ledger import Ledger
from ledger.identities import Vault
from tests.support.records import Script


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
