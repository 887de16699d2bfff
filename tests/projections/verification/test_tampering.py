"""The database's owner drops the triggers and edits. `verify` must say so, and where."""

import sys

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger import Ledger
from ledger.runtime import processes
from ledger.signing.notes import Signer
from projections import catch_up, verify, verify_bundle
from projections.books.index import Index
from projections.books.postings import POSTINGS
from projections.books.totals import DAY_TOTALS, FINDINGS, MARKER_TERMS
from projections.verification import segments
from tests.support.records import Script
from tests.support.tampering import drop_triggers, lines_of, reseal


@pytest.fixture
def owner(played):
    drop_triggers(played.database)
    return played.database


@pytest.fixture
def problems(on_stored):
    def verify(*options):
        verdict = on_stored("verify", "--format", "json", *options, status=1).json()
        assert verdict["ok"] is False
        return verdict["problems"]

    return verify


def first(events, type, **fields):
    return next(e for e in events if e["type"] == type and fields.items() <= e.items())


def flipped(value, place):
    if isinstance(value, int):
        return value + 100_000
    raw = bytearray(value if isinstance(value, bytes) else value.encode())
    raw[int(place * (len(raw) - 2))] ^= 1
    return bytes(raw) if isinstance(value, bytes) else raw.decode()


def test_a_change_in_any_column_is_caught(owner, on_stored, problems):
    # For each table: a row, and the columns that reads trust.
    targets = {
        "events": ("position = 300", "stream hash line"),
        "record_ids": ("position = 2", "id"),
        "nodes": ("level = 8 AND number = 1", "hash"),
        "head": ("format = 1", "size edge checkpoint"),
        "views": ("key = (SELECT min(key) FROM views WHERE key > 'books.8/shoe')", "position data"),
        "tracking": ("name = 'books.8'", "position"),
    }
    for table, (row, columns) in targets.items():
        for column in columns.split():
            [(value,)] = owner.query(f"SELECT {column} FROM {table} WHERE {row}")
            for place in (0, 0.3, 0.9):
                owner.query(f"UPDATE {table} SET {column} = ? WHERE {row}", flipped(value, place))
                found = problems()
                assert table != "events" or found[0]["position"] == 300, (column, found)
            owner.query(f"UPDATE {table} SET {column} = ? WHERE {row}", value)
    on_stored("verify")


@pytest.mark.parametrize(
    "table", [POSTINGS, DAY_TOTALS, FINDINGS, MARKER_TERMS], ids=lambda t: t.name
)
def test_a_change_in_any_column_of_the_books_is_caught(played, owner, table):
    Script(played, "T1", "2026-02-01T20:00:05")("fill", id="unsigned", slip=90, amount=5)
    catch_up(played)
    columns = table.columns.split(", ")
    [row] = owner.query(f"SELECT {table.columns} FROM {table.name} ORDER BY 1, 2, 3 LIMIT 1")
    for column, value in zip(columns, row, strict=True):
        if column.startswith(("is_", "has_")):
            other = not value
        else:
            other = f"{value}x" if isinstance(value, str) else (value or 0) + 7001
        for before, after, is_right in ((value, other, False), (other, value, True)):
            key = dict(zip(columns[:3], row, strict=False))
            key |= {column: before} if column in key else {}
            where = " AND ".join(f"{name} = ?" for name in key)
            owner.query(f"UPDATE {table.name} SET {column} = ? WHERE {where}", after, *key.values())
            assert is_right or [p.kind for p in verify(played).problems] == ["view"], column
    assert verify(played).ok


@pytest.mark.parametrize(
    ("statement", "position"),
    [
        ("DELETE FROM events WHERE position = 300", 300),
        ("DELETE FROM events WHERE position = 1", 1),
        ("DELETE FROM events WHERE position > 400", 401),
        ("UPDATE events SET position = 9000 WHERE position = 300", 300),
        ("INSERT INTO events SELECT 9000, stream, hash, line FROM events WHERE position = 7", 9000),
        ("INSERT INTO events SELECT -1, stream, hash, line FROM events WHERE position = 7", -1),
        ("UPDATE events SET position = -position WHERE position IN (30, 31);"
         "UPDATE events SET position = 61 + position WHERE position < 0", 30),
        ("UPDATE events SET position = -position WHERE position >= 30;"
         "UPDATE events SET position = 1 - position WHERE position < 0;"
         "INSERT INTO events SELECT 30, stream, hash, line FROM events WHERE position = 7", 30),
        ("UPDATE record_ids SET position = 3 WHERE position = 2", 2),
        ("DELETE FROM record_ids WHERE position = 2", 2),
        ("INSERT INTO record_ids SELECT hash, 2 FROM events WHERE position = 2", None),
        ("UPDATE nodes SET number = 9 WHERE level = 8 AND number = 1", 257),
        ("UPDATE nodes SET level = 20 WHERE level = 9", 1),
        ("DELETE FROM views WHERE key LIKE 'books.8/table/' || ?", None),
        ("INSERT INTO views SELECT key || '0', position, data FROM views WHERE position = 0", None),
        ("DELETE FROM postings WHERE position = 2", 2),
        ("UPDATE postings SET position = -2 WHERE position = 2", -2),
        ("UPDATE postings SET position = 9000 WHERE position = 2", 9000),
        ("DELETE FROM table_days WHERE table_name = 'T2'", None),
        ("UPDATE table_days SET day = '2030' || day WHERE table_name = 'T2'", None),
        ("INSERT INTO findings "
         "VALUES ('2030', '', 0, '', 2, true, true, '', false, false, '')", None),
        ("DELETE FROM marker_terms", None),
        ("DELETE FROM table_days; DELETE FROM findings;"
         "DELETE FROM tracking WHERE name IN ('postings.4', 'analysis.4', 'compliance.4')", None),
        ("DELETE FROM views; DELETE FROM tracking WHERE name <> 'postings.4'", None),
        ("INSERT INTO marker_terms VALUES ('marker/none', 1, 1, '', '', '9', false)", None),
        ("DELETE FROM head", None),
    ],
)  # fmt: skip
def test_a_deleted_inserted_or_reordered_row_is_placed(
    played, owner, problems, statement, position
):
    for step in statement.split(";"):
        owner.query(step, *["%"] * step.count("?"))
    assert problems()[0]["position"] == position


def test_a_changed_card_is_named_with_its_table_and_round(played, owner, problems, on_stored):
    card = first(lines_of(played), "card.dealt.1", round=2, table="T2")
    [(line,)] = owner.query("SELECT line FROM events WHERE position = ?", card["position"])
    changed = line.replace(b'"card":"', b'"card":"A", "by":"')
    owner.query("UPDATE events SET line = ? WHERE position = ?", changed, card["position"])
    assert [problems()[0][key] for key in ("position", "table", "round")] == [
        card["position"],
        "T2",
        2,
    ]
    assert f"position {card['position']}, table T2, round 2" in on_stored("verify", status=1).stdout
    assert "signed root" in on_stored("export", "out", status=3).stderr


def test_rebuild_mends_an_edited_view(owner, on_stored, problems):
    owner.query("UPDATE views SET data = ? WHERE key > 'books.8/shoe'", b"{")
    assert problems()[0]["kind"] == "view"
    assert "rebuild" in on_stored("report", "play", status=3).stderr
    on_stored("rebuild")
    on_stored("verify")


def test_sealing_the_same_events_again_changes_nothing(played, on_stored):
    checkpoint = played.checkpoint()
    reseal(played, lines_of(played))
    assert on_stored("checkpoint").stdout == checkpoint
    on_stored("verify")


@pytest.mark.parametrize(
    ("type", "which", "change", "words"),
    [
        ("bet.settled.1", {"result": "won"}, {"net": 1}, "net 1, where the rules give"),
        ("bet.settled.1", {"result": "lost"}, {"result": "push"}, "result push"),
        ("round.decided.1", {"winner": "banker"}, {"winner": "player"}, "rules give banker"),
        ("marker.transferred.1", {}, {"balance": 1}, "balance 1, where the rules give 40000"),
        ("commission.owed.1", {}, {"change": 1}, "change 1"),
        ("bet.placed.1", {}, {"amount": -5}, "cannot be read"),
        ("bet.placed.1", {}, {"type": "this:s"}, "cannot be read"),
    ],
)
def test_a_well_sealed_history_with_a_wrong_figure_is_caught(
    played, problems, type, which, change, words
):
    events = lines_of(played)
    (wrong := first(events, type, **which)).update(change)
    reseal(played, events)
    found = problems()[0]
    assert (found["position"], words in found["message"]) == (wrong["position"], True), found
    assert "this" not in sys.modules


def test_a_well_sealed_history_with_an_unlawful_draw_is_caught(stored, problems):
    Script(stored).open().deal(1, (["2H", "3H", "4H"], ["3S", "AS", "2S"]))
    events = lines_of(stored)
    # Against a jack, Banker's 4 should have stood.
    first(events, "card.dealt.1", card="4H")["card"] = "JH"
    first(events, "round.decided.1").update(winner="banker", player_total=5)
    reseal(stored, events)
    [found] = problems()
    assert "card-not-due" in found["message"] and (found["table"], found["round"]) == ("B1", 1)


def test_a_history_signed_again_with_another_key_is_caught(
    played, problems, pitledger, db, tmp_path
):
    (tmp_path / "public.key").write_text(played.created.key)
    (tmp_path / "kept").write_text(played.checkpoint())
    events, key = lines_of(played), Ed25519PrivateKey.generate()
    reseal(played, events, key)
    assert "not signed by key" in problems()[0]["message"]
    events[0]["key"] = str(Signer(played.created.origin, key).verifier)
    reseal(played, events, key)
    assert "another key than the key in" in problems()[0]["message"]
    for outside in (["--public-key", "public.key"], ["--checkpoint", "kept"]):
        pitledger("--db", db, "verify", *outside, status=1)
    assert "the ledger's own first event" in pitledger("--db", db, "verify").stdout


def test_only_an_outside_checkpoint_shows_a_rollback_or_a_fork(
    played, on_stored, problems, db, key, tmp_path
):
    events = lines_of(played)
    (tmp_path / "old").write_text(played.checkpoint())
    Script(played)("buy_in", id="x", amount=900)
    (tmp_path / "kept").write_text(played.checkpoint())
    passed = on_stored("verify", "--checkpoint", "kept", "--checkpoint", "old", "--format", "json")
    assert passed.json()["checkpoints"] == [len(events) + 1, len(events)]
    reseal(played, events)
    assert "none, so a rollback would not show" in on_stored("verify").stdout
    assert "rolled back" in problems("--checkpoint", "kept")[0]["message"]
    with Ledger.open(db, key) as forger:
        Script(forger)("buy_in", id="x", amount=9)
    on_stored("verify", "--checkpoint", "old")
    assert "forked" in problems("--checkpoint", "kept")[0]["message"]


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "statements",
    [
        """DROP INDEX events_by_stream;
        CREATE INDEX events_by_stream ON events (stream) WHERE position <> 20;
        PRAGMA writable_schema = ON;
        UPDATE sqlite_master SET sql = 'CREATE INDEX events_by_stream ON events (stream)'
        WHERE name = 'events_by_stream'""",
        "UPDATE tracking SET position = 'x'",
        "UPDATE events SET stream = CAST(x'ff' AS TEXT), line = 7 WHERE position = 20",
    ],
)
def test_what_only_sqlite_lets_an_owner_do_is_caught(owner, problems, statements):
    for statement in statements.split(";"):
        owner.query(statement)
    assert problems()


def test_processes_that_share_the_work_find_what_one_would(
    played, owner, db, monkeypatch, tmp_path
):
    monkeypatch.setattr(processes, "WORTH_SHARING", 0)
    monkeypatch.setattr(segments, "_LONGEST", 90)
    assert verify(db, cores=2) == verify(db) and verify(db).ok
    played.export(tmp_path / "out")
    assert verify_bundle(tmp_path / "out", cores=2).verified == played.checkpoint()
    events = lines_of(played)
    (wrong := first(events[400:], "bet.settled.1"))["net"] += 1
    reseal(played, events)
    assert [problem.position for problem in verify(db, cores=2).problems] == [wrong["position"]]


@pytest.mark.parametrize("step", ["apply", "finish"])
def test_events_that_cannot_be_folded_are_no_all_clear(played, monkeypatch, step):
    monkeypatch.setattr(Index, step, lambda *_: {}["a fault in the fold"])
    [problem] = verify(played).problems
    assert "cannot be folded" in problem.message
