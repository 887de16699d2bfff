from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import Ledger
from tests.support.house import House
from tests.support.records import rows
from tests.support.rules import dollars
from tests.support.strategies import RULE_SETS

SEEDS, FLOORS = st.integers(0, 10**9), st.lists(RULE_SETS, min_size=1, max_size=3)


@settings(max_examples=60)
@given(SEEDS, FLOORS)
def test_an_honest_floor_has_no_variance_and_no_exception(seed, rule_sets):
    house = House(seed, rule_sets)
    with Ledger.scratch("America/Los_Angeles") as ledger:
        ledger.submit(house.records)
        assert rows(ledger, "drop", "variance") == [("0.00",)] * 2 * len(rule_sets)
        assert rows(ledger, "exceptions") == []
        owed = rows(ledger, "commission", "outstanding", table=house.send.table, day="2026-02-02")
        assert owed == [(dollars(house.owed.total()),)]


@settings(max_examples=60)
@given(SEEDS, FLOORS, st.sampled_from(["theft", "mispay", "miscount"]), st.integers(1, 10**6))
def test_one_planted_fault_is_found_at_its_exact_amount(seed, rule_sets, kind, cents):
    found = {
        "theft": [("win-variance", -cents)],
        "mispay": [("mispay", -cents)],
        "miscount": [("win-variance", cents), ("cash-variance", cents)],
    }[kind]
    with Ledger.scratch("America/Los_Angeles") as ledger:
        ledger.submit(House(seed, rule_sets, (kind, cents)).records)
        assert rows(ledger, "exceptions", "code amount day table") == [
            (code, dollars(amount), "2026-02-02", f"T{len(rule_sets)}") for code, amount in found
        ]
