"""Files that format 1 imported never count twice, though it misread them.

`imported_cases/` is the bundle that its release exported after it took these files of
`tests/cases/`, each with its own name as the source.
"""

from pathlib import Path

import pytest

BUNDLE = Path(__file__).with_name("imported_cases")
CASES = BUNDLE.parents[1] / "cases"


@pytest.mark.parametrize(
    ("name", "new", "warned"),
    [
        ("late-bet-1.csv", 0, set()),
        ("newest-first-1.csv", 0, {"no-time"}),
        ("lost-field.json", 0, {"held-without"}),
        # Format 1 kept its rounds, and dropped its three bets.
        ("bets-dropped.csv", 3, set()),
    ],
)
def test_only_what_format_1_lacks_is_recorded(pitledger, name, new, warned):
    def rounds():
        return len(pitledger("replay", "--format=json").json()["rows"])

    pitledger("restore", BUNDLE, "--public-key", BUNDLE / "public.key")
    pitledger("key", "recover", "--reason", "the fixture keeps no signing key")
    before = rounds()
    done = pitledger("import", CASES / name, "--source", name, "--format=json").json()
    assert (done["accepted"], {one["code"] for one in done["warnings"]}) == (new, warned)
    assert rounds() == before > 0


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("denominations.csv", "id-reused"),
        ("sheet-id.xlsx", "id-reused"),
        ("cancelled.csv", "cancelled-since"),
    ],
)
def test_a_row_that_format_1_misread_stops_its_file(pitledger, name, fault):
    pitledger("restore", BUNDLE, "--public-key", BUNDLE / "public.key")
    pitledger("key", "recover", "--reason", "the fixture keeps no signing key")
    done = pitledger("import", CASES / name, "--source", name, "--format=json", status=1).json()
    assert (done["accepted"], {one.get("question") or one["code"] for one in done["refused"]}) == (
        0,
        {fault},
    )
