"""Other users of the machine can read nothing of a ledger."""

import os
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest

from ledger import Ledger


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(pattern):
    return {str(file): stat.S_IMODE(file.stat().st_mode) for file in Path().glob(pattern)}


def test_only_what_is_to_be_handed_out_is_readable_by_others(pitledger, enter, vault, details):
    enter("cage", kind="deposit", patron="P", amount=20_000)
    vault.set({"P": details})
    for line in (
        *("export bundle", "export packed --compress", "restore bundle --db restored.db"),
        *("report ctr -o ctr.csv", "report ctr -o ctr.xlsx", "report ctr -o ctr.xml"),
        *("trail -o trail.txt", "feed -o feed", "prove 2 -o receipt", "patron backup identities"),
        *("user backup users", "pack --month 2026-03 -o pack.zip", "checkpoint -o checkpoint"),
        *("verify --save-checkpoint verified -o verdict", "key show -o public.key"),
    ):
        pitledger(*line.split())
    found = modes("**/*")
    assert {"pitledger.db-wal", "pitledger.db-shm", "bundle/events.jsonl"} <= found.keys()
    assert {name for name in found if found[name] & 0o077} == {
        "checkpoint",
        "verified",
        "public.key",
    }
    assert {one.external_attr >> 16 for one in ZipFile("pack.zip").infolist()} == {0o600}


@pytest.mark.parametrize(
    ("folder", "before", "after"),
    [
        (0o755, 0o644, 0o600),
        (0o755, 0o640, 0o640),
        (0o755, 0o660, 0o660),
        (0o755, 0o664, 0o660),
        (0o750, 0o644, 0o640),
        (0o2775, 0o644, 0o640),
    ],
    ids=oct,
)
def test_an_earlier_ledger_is_closed_to_others_but_not_to_a_chosen_group(
    pitledger, house, folder, before, after
):
    Path().chmod(folder)
    files = [f"pitledger.db{ending}" for ending in ("", "-wal", "-shm")]
    for name in files:
        Path(name).chmod(before)
    Ledger.open("pitledger.db").close()
    assert [modes(name)[name] for name in files] == [after] * 3
