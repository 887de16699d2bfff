"""A stored ledger with rows in every table must go on meaning the same, on either database.

The files in `all_tables/` are made up, and never change. Their secrets protect nothing. Its
session began in the year 2200, so that it has not ended.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import psycopg
import pytest

import projections
from ledger import Actor, Ledger, Refusal, Session, Users
from ledger.admin.tokens import Tokens
from projections.cage_feed.projection import Feed
from projections.views.storage import View
from tests.support.analysis import select
from tests.support.browsing import Visitor
from tests.support.fincen import answer_to
from tests.support.people import PASSWORD

HERE = Path(__file__).parent
FOLDER = HERE / "all_tables"
CLIENTS = json.loads((FOLDER / "clients.json").read_text())
COLUMNS = {
    "sqlite": "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
    "WHERE t.type = 'table'",
    "postgres": "SELECT table_name::text, column_name::text FROM information_schema.columns "
    "NATURAL JOIN information_schema.tables "
    "WHERE table_schema = 'public' AND table_type = 'BASE TABLE'",
}


def unpacked(folder, path):
    path.write_bytes(lzma.decompress((folder / "ledger.db.xz").read_bytes()))
    return closing(sqlite3.connect(path))


def filled_columns(file):
    columns = file.execute(COLUMNS["sqlite"]).fetchall()
    return {own for own in columns if file.execute(f"SELECT 1 FROM {own[0]}").fetchall()}


@pytest.fixture
def kept(db, tmp_path, pitledger):
    pitledger("--db", loaded(FOLDER, db, tmp_path), "upgrade")
    return db


def loaded(folder, db, tmp_path):
    if "://" not in db:
        with unpacked(folder, Path(db)):
            return db
    with unpacked(folder, tmp_path / "ledger.db") as file, psycopg.connect(db) as server:
        server.execute((folder / "postgres.sql").read_text())
        for table in {table for table, _ in filled_columns(file)}:
            for row in file.execute(f"SELECT * FROM {table}"):
                # SQLite's booleans are numbers, which PostgreSQL takes for booleans only as text.
                cells = [str(cell) if isinstance(cell, int) else cell for cell in row]
                server.execute(f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(row))})", cells)
    return db


def test_the_fixtures_have_rows_in_every_table(stored, tmp_path):
    held = set()
    for packed in HERE.glob("*/ledger.db.xz"):
        with unpacked(packed.parent, tmp_path / f"{packed.parent.name}.db") as file:
            held |= filled_columns(file)
    present = set(stored.database.query(COLUMNS[stored.database.dialect]))
    assert not held - present, "users' stores hold these columns, so put them back"
    assert not present - held, (
        "no fixture holds these; add a folder like tests/compatibility/all_tables/, with a ledger "
        "that has rows in them as ledger.db.xz, its postgres.sql, and a test that uses the rows"
    )


def test_its_verdict_is_built_on_and_its_log_and_views_verify(kept, pitledger):
    verify = "--db", kept, "verify", "--public-key", FOLDER / "keys.txt", "--format", "json"
    since = pitledger(*verify, "--since", FOLDER / "verified.checkpoint").json()
    assert since["since"] > 256 and not any("no record" in text for text in since["warnings"])
    assert pitledger(*verify).json()["position"] == since["since"]


def test_its_stored_feed_is_what_the_events_give(kept):
    with Ledger.open(kept) as ledger:
        assert View(ledger.database, Feed.name).position()
        stored = projections.feed(ledger)
        projections.rebuild(ledger)
        assert stored and projections.feed(ledger) == stored


def test_its_passwords_and_their_four_failures_count(kept):
    with Ledger.open(kept) as ledger:
        assert Session.sign_in(ledger, "boss", PASSWORD).roles == {"admin"}
        for password, code in (("the fifth", "wrong-password"), (PASSWORD, "locked-out")):
            with pytest.raises(Refusal) as refused:
                Session.sign_in(ledger, "typist", password)
            assert refused.value.code == code


def test_its_cases_and_identities_open(kept, pitledger, key, monkeypatch):
    def run(*arguments):
        return pitledger("--db", kept, "--key", key, *arguments)

    monkeypatch.setenv("PITLEDGER_IDENTITY_KEY", str(HERE / "cases_and_filings" / "identity.key"))
    run("key", "recover", "--reason", "the fixture keeps no signing key")
    [case] = run("case", "list", "--format", "json").json()["rows"]
    assert (case["status"], case["due"]) == ("reported", "2026-02-09")
    assert "Madeup" in run("patron", "show", "A", "--full", "--reason", "test").stdout


def test_its_token_and_session_work_and_its_form_does_not_act_again(kept, serve, pitledger):
    server = serve(kept, None, PAGE_NICENESS=0)
    assert server.get("/v1/checkpoint", CLIENTS["token"]).status_code == 200
    boss = Visitor(server)
    boss.http.headers["cookie"] = CLIENTS["cookie"]
    again = boss.http.post(CLIENTS["address"], data=CLIENTS["form"])
    assert "A token was made for cage" in boss.get(again.headers["location"]).text
    tokens = pitledger("--db", kept, "token", "list", "--format", "json").json()
    assert sorted(token["name"] for token in tokens) == ["cage", "reader"]


def test_a_lock_out_a_logged_token_and_a_code_hold(db, tmp_path, pitledger, key):
    """The lock-out in `two_people/` lasts until the year 2100, and its code was made then."""
    folder = HERE / "two_people"
    secrets = json.loads((folder / "secrets.json").read_text())
    pitledger("--db", loaded(folder, db, tmp_path), "upgrade")
    pitledger("--db", db, "--key", key, "key", "recover", "--reason", "none is kept")
    with Ledger.open(db, key) as ledger:
        with pytest.raises(Refusal, match="locked-out"):
            Session.sign_in(ledger, "clerk", PASSWORD, address="203.0.113.7")
        digests = [sha256(secrets[name].encode()).digest() for name in ("live", "revoked")]
        assert list(map(bool, Tokens(ledger).live(digests))) == [True, False]
        Users(Actor(ledger)).enrol("late", secrets["code"], PASSWORD)
        assert Session.sign_in(ledger, "late", PASSWORD).roles == {"viewer"}


def test_views_of_an_earlier_version_do_not_fail_a_check(tmp_path, pitledger):
    folder = HERE / "postings"
    db = loaded(folder, str(tmp_path / "old.db"), tmp_path)
    pitledger("--db", db, "verify", "--public-key", folder / "keys.txt")


def test_stored_postings_and_totals_verify_and_give_their_figures(db, tmp_path, pitledger):
    folder = HERE / "postings"
    pitledger("--db", loaded(folder, db, tmp_path), "upgrade")
    pitledger("--db", db, "verify", "--public-key", folder / "keys.txt")
    assert select(db, "SELECT SUM(win) AS n FROM analysis_table_days") == [{"n": 29608865}]
    assert select(db, "SELECT SUM(handle) AS n FROM analysis_play_by_hour") == [{"n": 10000}]


def test_stored_goodwill_and_free_items_are_in_the_win(db, tmp_path, pitledger):
    folder = HERE / "cage_side"
    pitledger("--db", loaded(folder, db, tmp_path), "upgrade")
    pitledger("--db", db, "verify", "--public-key", folder / "keys.txt")
    # 50,000 + 11,000 counted + 50 of free items + 200 of goodwill - 60,000.
    assert select(
        db, "SELECT goodwill, free_items, win FROM analysis_table_days WHERE goodwill > 0"
    ) == [{"goodwill": 20000, "free_items": 5000, "win": 125000}]


def test_stored_rolling_chips_are_in_the_win(db, tmp_path, pitledger):
    folder = HERE / "vip_room"
    pitledger("--db", loaded(folder, db, tmp_path), "upgrade")
    pitledger("--db", db, "verify", "--public-key", folder / "keys.txt")
    sql = "SELECT turnover, premium_win FROM analysis_table_days WHERE table_name = 'V1'"
    assert select(db, sql) == [{"turnover": 500_000_000, "premium_win": 15_000_000}]


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_kept_batch_is_saved_and_answered(db, tmp_path, pitledger, key, monkeypatch, is_moved):
    def run(*arguments):
        return pitledger("--db", db, "--key", key, *arguments)

    folder = HERE / "kept_batches"
    monkeypatch.setenv("PITLEDGER_IDENTITY_KEY", str(HERE / "cases_and_filings" / "identity.key"))
    if is_moved:
        pitledger("--db", db, "restore", folder / "bundle")
    else:
        pitledger("--db", loaded(folder, db, tmp_path), "upgrade")
    run("key", "recover", "--reason", "the fixture keeps no signing key")
    if is_moved:
        assert "3 batch(es)" in run("patron", "restore", folder / "identities.json").stdout
    batch = run("ctr", "save", 3).stdout
    assert batch == (folder / "batch.xml").read_text()
    Path("answer.xml").write_text(answer_to(batch, first_id=2))
    assert "2 BSA id(s) recorded" in run("ctr", "acknowledge", "answer.xml").stdout
    run("verify")
