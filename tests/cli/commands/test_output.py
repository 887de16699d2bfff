"""Files that commands write, and files that auditors hand back."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.records import DAY, Script


@pytest.mark.parametrize(
    "command", ["checkpoint", "prove 1", "key show", "verify", "feed", "simulate --tables 1"]
)
def test_output_holds_the_bytes_that_would_be_printed(pitledger, enter, command):
    enter.open()
    assert pitledger(*command.split(), "--output", "kept").stdout == ""
    assert Path("kept").read_bytes() == pitledger(*command.split()).stdout_bytes != b""


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "utf-16-be"])
def test_evidence_saved_by_powershell_is_read(pitledger, house, encoding):
    for name, command in {"cp": "checkpoint", "pub": "key show", "receipt": "prove 1"}.items():
        Path(name).write_text(pitledger(*command.split()).stdout, encoding, newline="\r\n")
    assert "OK" in pitledger("verify", "--checkpoint", "cp", "--public-key", "pub").stdout
    assert "OK" in pitledger("check-receipt", "receipt", "--public-key", "pub").stdout


@pytest.mark.parametrize("option", ["--checkpoint", "--public-key"])
def test_an_unreadable_file_is_not_a_failed_ledger(pitledger, house, option):
    # PowerShell 5 reads a program's UTF-8 in the console's code page.
    garbled = pitledger("checkpoint").stdout_bytes.decode("cp437").encode("utf-16")
    for content in (garbled, b"", b"%PDF\xff\x00"):
        Path("kept").write_bytes(content)
        said = pitledger("verify", option, "kept", status=2).output
        assert "kept cannot be read" in said and "--output" in said and "FAILED" not in said


def test_a_bundle_saved_with_other_line_ends_is_not_a_failed_ledger(pitledger, house):
    pitledger("export", "bundle")
    events = Path("bundle/events.jsonl")
    events.write_bytes(events.read_bytes().replace(b"\n", b"\r\n"))
    said = pitledger("verify", "--bundle", "bundle", status=1).output
    assert "line ends" in said and "FAILED" not in said


def test_a_failed_verdict_is_still_written(pitledger, house):
    pitledger("--db", "other.db", "init", "--timezone=UTC")
    pitledger("--db", "other.db", "checkpoint", "-o", "cp")
    assert "see out" in pitledger("verify", "--checkpoint=cp", "-o", "out", status=1).stderr
    assert "FAILED" in Path("out").read_text()


def test_a_file_is_what_its_ending_says(pitledger, house):
    assert ".html" in pitledger("report", "drop", "-o", "x.PDF", status=2).stderr
    assert not Path("x.PDF").exists()
    pitledger("report", "drop", "-o", "x.htm")
    assert Path("x.htm").read_text().startswith("<!doctype html>")


def run(*arguments, input=b"", most_bytes=resource.RLIM_INFINITY):
    return subprocess.run(
        [sys.executable, "-m", "cli", *arguments],
        input=input,
        capture_output=True,
        env=os.environ | {"PITLEDGER_DEBUG": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        check=False,
    )


def test_a_full_disk_gives_one_line(pitledger, house):
    log = pitledger("simulate", "--tables", "1").stdout_bytes
    piped = run("import", "-", input=log, most_bytes=40_000)
    assert (piped.returncode, piped.stderr.count(b"\n")) == (3, 1)
    assert b"TMPDIR" in piped.stderr and b"bad-record" not in piped.stderr
    pitledger("import", "-", input=log)
    for where, most in (("/dev/full", resource.RLIM_INFINITY), ("x.xlsx", 40_000)):
        done = run("trail", "--format=xlsx", "-o", where, most_bytes=most)
        assert (done.returncode, done.stderr.count(b"\n")) == (1, 1), done.stderr
        assert b"disk" in done.stderr
    assert not Path("x.xlsx").exists()


@pytest.mark.parametrize("own", ["a.db", "a.db-wal", "sign.key", "sign.identity.key", "named.key"])
@pytest.mark.parametrize("command", ["checkpoint -o", "import day.jsonl --save-mapping"])
def test_no_option_replaces_the_store_or_a_key(pitledger, monkeypatch, command, own):
    monkeypatch.setenv("PITLEDGER_IDENTITY_KEY", "named.key")
    place = "--db", "a.db", "--key", "sign.key"
    pitledger(*place, "init", "--timezone=UTC")
    Path("day.jsonl").touch()
    assert "ledger's own files" in pitledger(*place, *command.split(), own, status=2).stderr
    assert "OK" in pitledger(*place, "verify").stdout


def test_a_mapping_is_not_saved_over_the_file_that_it_reads(pitledger):
    Path("hands.csv").write_text(hands := "player,banker\n9H KD,2C 3S\n")
    pitledger("check", "hands.csv", "--save-mapping", "./hands.csv", status=2)
    assert Path("hands.csv").read_text() == hands


@pytest.mark.parametrize("name", ["worksheet", "journal"])
def test_a_reader_who_pauses_does_not_hold_the_ledger_open(pitledger, name):
    pitledger("init", "--timezone", "UTC")
    send = Script(None)
    for table in range(400):
        send.table = f"T{table}"
        send("open_table", amount=100)
        send("close_table", amount=90)
        send("count", day=DAY, amount=20)
    pitledger("import", "-", input=send.jsonl())
    command = [sys.executable, "-m", "cli", "report", name, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as paused:
        begun = paused.stdout.read(1)
        pitledger("import", "-", input=json.dumps(send.make("buy_in", amount=1)))
        with closing(sqlite3.connect("pitledger.db", timeout=1)) as db:
            is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        assert paused.poll() is None and not is_blocked
        assert len(json.loads(begun + paused.stdout.read())["rows"]) > 1000
