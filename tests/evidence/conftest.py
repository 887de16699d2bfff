import pytest

import projections
from tests.support.house import House


@pytest.fixture
def played(stored):
    """A stored ledger of some hundreds of events, with its views up to date."""
    stored.submit(
        House(3, [{"commission_step": "0.25"}, {"commission_due": "marked"}], days=6).records
    )
    projections.catch_up(stored)
    assert stored.position > 512
    return stored
