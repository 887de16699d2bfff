"""Which files a command may replace: reports, and checkpoints that the ledger extends."""

import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path
from sqlite3 import connect

import openpyxl
import pytest

from ledger import Ledger
from tests.support.records import BANKER_WINS, Script
from tests.support.server import PITLEDGER

BATCH = "report ctr --format fincen-xml -o"
PACK = "pack --month 2026-03 -o"
CHECKPOINTS = "checkpoint -o", "checkpoint --format json -o", "verify --save-checkpoint"
WRITERS = [
    *CHECKPOINTS,
    *(BATCH, PACK, "report drop -o", "report journal --format xero -o", "trail -o", "verify -o"),
    *("key show -o", "prove 2 -o", "feed -o", "case list -o", "case summary 1 -o"),
    *("case verify -o", "patron backup", "case backup", "template count -o"),
    "check hands.csv --save-mapping",
]


@pytest.fixture
def run(pitledger, enter, vault, details):
    """Runs a command line on a ledger with a round, a CTR that is due, and a case."""
    enter.open().deal(1, BANKER_WINS)
    enter("fill", slip=1, amount=5)
    enter("cage", kind="deposit", patron="P", amount=20_000)
    vault.set({"P": details})
    pitledger("case", "open", "P", "--text", "A word")
    pitledger("case", "report", "1", "--text", "A narrative")
    Path("hands.csv").write_text("player,banker\n9H KD,2C 3S\n")
    return lambda line, *more, **how: pitledger(*line.split(), *more, **how)


def files_to_keep(run):
    """The content of each kind of file that may be the only one of its kind."""
    for number, line in enumerate((BATCH, "patron backup", "case backup", "prove 1 -o")):
        run(line, f"kept{number}")
    run("template slips -o kept-paperwork")
    run("evidence --table B1 --round 1 -o kept.html")
    run("--db kept.db init --timezone UTC")
    run("--db kept.db key show -o kept-public-key")
    run("--db kept.db checkpoint -o kept-checkpoint")
    run("--db kept.db pack --month 2026-03 -o kept.zip")
    run("report drop -o kept.xlsx")
    openpyxl.load_workbook("kept.xlsx").save("kept.xlsx")
    Path("kept-note").write_text("OK: call the bank\n")
    Path("kept.json").write_text('{"report": "mine"}')
    files = [*Path().glob("kept*"), Path("hands.csv"), Path("pitledger.db.identity.key")]
    return {file.name: file.read_bytes() for file in files}


def test_no_command_replaces_what_is_not_a_report_or_records_anything_first(run, house):
    kept, position = files_to_keep(run), house.position
    Path("link").symlink_to("file")
    for name, content in kept.items():
        Path("file").write_bytes(content)
        for number, line in enumerate(WRITERS):
            status = 2 if line.startswith("template") else 1
            said = run(line, ("file", "link")[number % 2], status=status).output
            assert " exists" in said or "another ledger" in said, (line, name)
            assert Path("file").read_bytes() == content, (line, name)
    assert house.position == position
    # The only checks that ran were those against the other ledger's checkpoint.
    assert house.database.query("SELECT count(*) FROM verifications") == [(1,)]
    assert not [*Path().glob(".*")]


def test_a_report_replaces_any_report(run):
    run("prove 1 -o receipt")
    run("key show -o keys")
    run("evidence --table B1 --round 1 -o round.html")
    forms = "table", "json", "csv", "xlsx", "html"
    journals = "beancount", "hledger", "quickbooks", "xero", "netsuite"
    checks = (
        "verify",
        "check-receipt receipt --public-key keys",
        "check-evidence round.html --public-key keys",
    )
    lines = [
        *(f"{what} --format {form}" for what in ("report drop", "replay") for form in forms),
        *(f"report journal --format {form}" for form in journals),
        *(f"{check} --format {form}" for check in checks for form in ("table", "json")),
        *("feed", "case verify", "case summary 1", "report alerts --patron none", "trail"),
    ]
    Path("file").touch()
    for line in lines:
        before = Path("file").read_bytes()
        run(line, "-o", "file")
        assert Path("file").read_bytes() != before
    for form in ("xero", "csv", "hledger", "xero"):
        run("report journal -o journal.zip --format", form)


@pytest.mark.parametrize("line", ["key show -o", "prove 1 -o", "check hands.csv --save-mapping"])
def test_a_file_may_be_written_again_with_the_same_bytes(run, line):
    run(line, "file")
    run(line, "file")


def test_a_list_of_public_keys_may_grow(pitledger, house):
    pitledger("key", "show", "-o", "keys")
    pitledger("key", "rotate")
    pitledger("key", "show", "-o", "keys")
    first, _ = Path("keys").read_text().split()
    assert first == house.created.key


def test_a_read_only_report_is_kept(run):
    run("report drop -o drop.csv")
    Path("drop.csv").chmod(0o400)
    assert "read-only" in run("report drop -o drop.csv", status=1).stderr


@pytest.mark.parametrize("second", [*CHECKPOINTS, PACK])
@pytest.mark.parametrize("later_events", [0, 1, 2], ids=["rolled back", "forked", "forked on"])
def test_a_checkpoint_is_replaced_only_by_one_that_extends_it(
    pitledger, enter, second, later_events
):
    with closing(connect("pitledger.db")) as live:
        live.execute("VACUUM INTO 'old.db'")
    shutil.copy("pitledger.db.key", "old.db.key")
    pitledger(*second.split(), "proof")
    before = Path("proof").read_bytes()
    enter("buy_in", amount=900)
    pitledger(*second.split(), "proof")
    proof = Path("proof").read_bytes()
    assert proof != before
    with Ledger.open("old.db") as old:
        send = Script(old)
        for _ in range(later_events):
            send("buy_in", amount=9)
    said = pitledger("--db", "old.db", *second.split(), "proof", status=1).output
    assert ("forked" if later_events else "rolled back") in said
    assert Path("proof").read_bytes() == proof


def test_a_page_of_evidence_is_replaced_only_by_a_ledger_that_extends_it(run, enter):
    with closing(connect("pitledger.db")) as live:
        live.execute("VACUUM INTO 'old.db'")
    for _ in range(2):
        enter("buy_in", amount=5)
        run("evidence --table B1 --round 1 -o round.html")
    said = run("--db old.db evidence --table B1 --round 1 -o round.html", status=1).stderr
    assert "rolled back" in said


def test_a_checkpoint_is_replaced_across_a_change_of_key_and_from_powershell(pitledger, house):
    Path("proof").write_text(house.checkpoint(), "utf-16", newline="\r\n")
    for line in CHECKPOINTS:
        pitledger("key", "rotate")
        pitledger(*line.split(), "proof")
    assert Path("proof").read_text() == house.checkpoint()


def test_an_older_bundle_does_not_replace_a_later_checkpoint(pitledger, enter):
    pitledger("export", "bundle")
    enter("buy_in", amount=5)
    pitledger("checkpoint", "-o", "proof")
    said = pitledger("verify", "--bundle", "bundle", "--save-checkpoint", "proof", status=1)
    assert "rolled back" in said.stdout


@pytest.mark.parametrize("line", CHECKPOINTS)
def test_a_bundle_keeps_its_own_checkpoint(pitledger, enter, line):
    pitledger("export", "bundle")
    enter("buy_in", amount=5)
    pitledger(*line.split(), "bundle/checkpoint", status=1)
    pitledger("verify", "--bundle", "bundle")


def test_a_link_stays_and_its_report_is_replaced(pitledger, house):
    Path("latest.csv").symlink_to("monday.csv")
    for name in ("drop", "markers"):
        pitledger("report", name, "-o", "latest.csv")
    assert Path("latest.csv").is_symlink() and "marker" in Path("monday.csv").read_text()


def test_other_names_for_a_ledgers_files_are_refused(pitledger, house):
    os.link("pitledger.db", "hard")
    Path("soft").symlink_to("pitledger.db.identity.key")
    with Ledger.create("other.db", timezone="UTC"):
        for name in ("hard", "soft", "other.db-journal", "other.db-shm"):
            assert "own files" in pitledger("report", "drop", "-o", name, status=2).stderr


def test_standard_output_by_name_is_added_to_even_if_it_is_a_file(pitledger, house):
    Path("log").write_text("earlier\n")
    Path("stdout").symlink_to("/proc/self/fd/1")
    with Path("log").open("ab") as log:
        subprocess.run([*PITLEDGER, "checkpoint", "-o", "stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + house.checkpoint()


def test_a_command_that_fails_leaves_the_earlier_report(pitledger, house):
    pitledger("verify", "-o", "verdict")
    before = Path("verdict").read_bytes()
    Path("junk").write_text("junk")
    pitledger("check-receipt", "junk", "--public-key", "junk", "-o", "verdict", status=1)
    pitledger("prove", "99", "-o", "verdict", status=1)
    assert Path("verdict").read_bytes() == before


def test_the_demo_replaces_no_count_sheet_but_its_own(pitledger):
    Path("count-sheet.csv").write_text("mine")
    pitledger("demo", "--serve", "--port", "0", "--out", ".", status=1)
    assert Path("count-sheet.csv").read_text() == "mine"
