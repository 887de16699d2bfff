import gzip
import json
import subprocess
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest

import projections
from ledger import Ledger, Refusal, Unavailable
from tests.support.house import House
from tests.support.outside_verifier import tree_hash
from tests.support.records import Script, rows
from tests.support.server import ROOT


def outside_verifier(folder):
    script = ROOT / "tests/support/outside_verifier.py"
    return subprocess.run([sys.executable, "-I", script, folder], capture_output=True, text=True)


def test_a_verifier_written_from_the_docs_accepts_an_export(played, on_stored, tmp_path):
    on_stored("key", "rotate")
    on_stored("export", "out")
    settlements = len(rows(played, "trail", type="bet.settled"))
    assert outside_verifier(tmp_path / "out").stdout == f"{played.position} {settlements}\n"
    events = tmp_path / "out" / "events.jsonl"
    events.write_bytes(events.read_bytes().replace(b'"P1"', b'"P9"', 1))
    assert outside_verifier(tmp_path / "out").returncode == 1


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_restore_gives_the_same_bytes_and_ids_with_no_key(
    played, on_stored, pitledger, new_db, key, tmp_path, kind
):
    on_stored("export", "out")
    target = new_db(kind)
    pitledger("--db", target, "restore", "out")
    pitledger("--db", target, "export", "again")
    for file in (tmp_path / "out").iterdir():
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()
    assert "already holds" in pitledger("--db", target, "restore", "out", status=1).stderr
    with Ledger.open(target, key) as restored:
        assert rows(restored, "drop") == rows(played, "drop")
        first = House(3, [{"commission_step": "0.25"}]).records[0]
        assert restored.submit(first).duplicates == 1
        Script(restored)("buy_in", id="new", amount=1)
        assert projections.verify(restored, checkpoints=[played.checkpoint()]).ok


@pytest.mark.parametrize(
    ("file", "spoil"),
    [
        ("events.jsonl", lambda text: text.replace(b'"P1"', b'"P9"', 1)),
        ("events.jsonl", lambda text: text[: text.rindex(b"\n", 0, -1) + 1]),
        ("events.jsonl", lambda text: text + text.splitlines(True)[-1]),
        ("events.jsonl", lambda text: b"\xff\0\n" + text),
        ("events.jsonl", lambda text: b""),
        ("checkpoint", lambda text: text.replace(b"\n", b"\n1", 1)),
        ("checkpoint", lambda text: b"\0"),
        ("public.key", lambda text: b"x" + text),
        ("public.key", None),
    ],
)
def test_a_spoiled_bundle_fails_and_restores_nothing(ledger, pitledger, tmp_path, file, spoil):
    ledger.submit(House(3, [{}]).records)
    ledger.export(tmp_path / "out")
    pitledger("verify", "--bundle", "out")
    path = tmp_path / "out" / file
    path.write_bytes(spoil(path.read_bytes())) if spoil else path.unlink()
    assert pitledger("verify", "--bundle", "out", "--format", "json", status=1).json()["problems"]
    pitledger("restore", "out", status=1)
    assert not (tmp_path / "pitledger.db").exists()


def test_a_compressed_bundle_is_the_plain_one_in_gzip(played, on_stored, pitledger, tmp_path):
    on_stored("export", "plain")
    on_stored("export", "small", "--compress")
    events = (tmp_path / "plain/events.jsonl").read_bytes()
    packed = tmp_path / "small/events.jsonl.gz"
    assert subprocess.check_output(["gzip", "-dc", packed]) == events
    assert packed.stat().st_size < len(events) / 5
    assert "already holds" in on_stored("export", "small", status=1).stderr
    assert projections.verify_bundle("small") == projections.verify_bundle("plain")
    pitledger("restore", "small")
    assert pitledger("checkpoint").stdout == played.checkpoint()
    (tmp_path / "small/events.jsonl").write_bytes(events)
    assert "holds both" in pitledger("verify", "--bundle", "small", status=1).stderr


@pytest.mark.parametrize(
    "spoil",
    [
        lambda packed: packed[:-3],
        lambda packed: packed[: len(packed) // 2],
        lambda packed: packed[:900] + bytes(50) + packed[950:],
        lambda packed: packed + gzip.compress(b"{}\n"),
        gzip.decompress,
        lambda packed: b"",
    ],
)
def test_a_spoiled_compressed_bundle_fails(ledger, tmp_path, spoil):
    ledger.submit(House(3, [{}]).records)
    ledger.export(tmp_path, compress=True)
    path = tmp_path / "events.jsonl.gz"
    path.write_bytes(spoil(path.read_bytes()))
    verdict = projections.verify_bundle(tmp_path)
    assert (verdict.ok, verdict.verified) == (False, None)


def test_export_leaves_an_earlier_bundle_alone(ledger, tmp_path):
    ledger.export(tmp_path)
    with pytest.raises(Refusal, match="already holds a bundle"):
        ledger.export(tmp_path)


def test_evidence_is_consistent_while_a_writer_goes_on(played, db, key, tmp_path):
    def write():
        with Ledger.open(db, key) as writer:
            send = Script(writer)
            while not (tmp_path / "stop").exists():
                send("buy_in", amount=1, source="live")
                projections.catch_up(writer)

    earlier = played.checkpoint_at(300)
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            for number in range(3):
                size = played.export(tmp_path / str(number))
                assert projections.verify_bundle(tmp_path / str(number)).position == size
                assert projections.verify(played, checkpoints=[played.checkpoint()]).problems == []
                assert projections.verify(played, since=earlier).problems == []
        finally:
            (tmp_path / "stop").touch()
        writing.result()


def test_a_receipt_is_checked_with_no_ledger(played, on_stored, pitledger, tmp_path):
    on_stored("export", "out")
    lines = (tmp_path / "out" / "events.jsonl").read_bytes().splitlines()
    check = ("check-receipt", "receipt", "--public-key", "out/public.key", "--format", "json")
    for position in (1, 256, 257, 400, len(lines)):
        receipt = on_stored("prove", position).stdout
        header, extra, index = receipt.split("\n")[:3]
        assert (header, index) == ("c2sp.org/tlog-proof@v1", f"index {position - 1}")
        assert b64decode(extra.removeprefix("extra ")) == lines[position - 1]
        (tmp_path / "receipt").write_text(receipt, newline="\r\n")
        answer = pitledger(*check).json()
        assert answer["event"] == json.loads(lines[position - 1])
        assert b64decode(answer["root"]) == tree_hash(lines)
    for spoiled in (
        receipt.replace(index, "index 3"),
        receipt.replace(extra, "extra AAAA"),
        receipt[:-9],
    ):
        (tmp_path / "receipt").write_text(spoiled)
        assert pitledger(*check, status=1).json()["ok"] is False
    assert "give a position from 1" in on_stored("prove", len(lines) + 1, status=1).stderr


def test_after_a_rotation_old_checkpoints_hold_and_the_old_key_cannot_sign(
    played, on_stored, db, key, tmp_path
):
    (tmp_path / "old").write_text(played.checkpoint())
    (tmp_path / "first").write_text(played.created.key)
    (tmp_path / "old.key").write_bytes(key.read_bytes())
    new = on_stored("key", "rotate").stdout
    assert key.stat().st_mode & 0o777 == 0o600 and key.read_text().count("BEGIN") == 1
    assert on_stored("key", "show").stdout == f"{played.created.key}\n{new}"
    # A writer that was already running picks the new key up from its file.
    Script(played)("buy_in", id="new", amount=1)
    on_stored("verify", "--checkpoint", "old", "--public-key", "first")
    with (
        Ledger.open(db, tmp_path / "old.key") as stale,
        pytest.raises(Unavailable, match="current"),
    ):
        Script(stale)("buy_in", id="newer", amount=1)


def test_a_recovered_key_is_pointed_out_ever_after(played, on_stored, key, tmp_path):
    (tmp_path / "keys").write_text(played.created.key)
    assert "key rotate" in on_stored("key", "recover", "--reason", "none", status=1).stderr
    key.unlink()
    new = on_stored("key", "recover", "--reason", "the disk died").stdout
    on_stored("key", "rotate")
    Script(played)("buy_in", id="new", amount=1)
    assert "the disk died" in on_stored("verify").stdout
    assert "does not vouch" in on_stored("verify", "--public-key", "keys", status=1).stdout
    (tmp_path / "keys").write_text(f"{played.created.key}\n{new}")
    [warning] = on_stored("verify", "--public-key", "keys", "--format", "json").json()["warnings"]
    assert "lost and replaced" in warning
