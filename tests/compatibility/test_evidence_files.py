"""An evidence file of format 1 keeps its verdict. The frozen ones are made up, and never change.

If one fails, something that writes the page has changed its words: undo that, and add a format.
"""

from pathlib import Path

import pytest

FROZEN = Path(__file__).with_name("evidence_files1")
# The ledger's first key, then the one that it endorsed and that signed these files.
KEYS = FROZEN / "keys.txt"


@pytest.mark.parametrize(
    ("name", "result", "verdict"),
    [
        ("corrected", "Banker wins, 5 to 4, as corrected", "OK"),
        ("with-other-rounds", "Banker wins, 8 to 5", "OK"),
        ("void", "The round is void", "OK"),
        ("misdraw", "The round was abandoned", "OK FOR WHAT IT SHOWS"),
        ("history", "Banker wins, 8 to 5", "OK FOR WHAT IT SHOWS"),
    ],
)
def test_a_frozen_evidence_file_keeps_its_verdict(pitledger, name, result, verdict):
    asked = "check-evidence", FROZEN / f"{name}.html", "--public-key", KEYS
    said = pitledger(*asked).stdout
    assert said.startswith(f"{verdict}: ") and result in said


def test_a_frozen_misdeal_keeps_its_verdict(pitledger):
    folder = FROZEN.with_name("live_tables")
    said = pitledger("check-evidence", folder / "misdeal.html", "--public-key", folder / "keys.txt")
    assert said.stdout.startswith("OK") and "The round is a misdeal" in said.stdout


def test_a_frozen_receipt_still_names_its_currency(pitledger):
    said = pitledger("check-receipt", FROZEN / "receipt.txt", "--public-key", KEYS).stdout
    assert "1500.00" in said and "USD" in said
