"""An evidence file of format 1 must pass for ever. The frozen ones are made up, and never change.

If one fails, something that writes the page has changed its words: undo that, and add a format.
"""

from pathlib import Path

import pytest

FROZEN = Path(__file__).with_name("evidence_files1")
# The ledger's first key, then the one that it endorsed and that signed these files.
KEYS = FROZEN / "keys.txt"


@pytest.mark.parametrize(
    ("name", "result", "is_complete"),
    [
        ("corrected", "Banker wins, 5 to 4, as corrected", True),
        ("with-other-rounds", "Banker wins, 8 to 5", True),
        ("void", "The round is void", True),
        ("misdraw", "The round was abandoned", False),
        ("history", "Banker wins, 8 to 5", False),
    ],
)
def test_a_frozen_evidence_file_passes(pitledger, name, result, is_complete):
    asked = "check-evidence", FROZEN / f"{name}.html", "--public-key", KEYS, "--format", "json"
    answer = pitledger(*asked).json()
    assert (answer["ok"], answer["result"], answer["complete"]) == (True, result, is_complete)


def test_a_frozen_receipt_still_names_its_currency(pitledger):
    said = pitledger("check-receipt", FROZEN / "receipt.txt", "--public-key", KEYS).stdout
    assert "1500.00" in said and "USD" in said
