from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import projections
from ledger import Ledger, Refusal, Unavailable
from ledger.store import connect
from tests.support.records import PLAYER_WINS, Script, rows
from tests.support.tampering import drop_triggers


def test_every_card_bet_result_and_settlement_is_an_event_of_its_own(stored):
    send = Script(stored).open()
    send("bet", round=1, on="player", amount=10)
    send.deal(1, PLAYER_WINS)
    events = list(stored.events())
    assert [event.position for event in events] == list(range(1, 13))
    assert [event.type for event in events[5:]] == [
        *("bet.placed.1", *["card.dealt.1"] * 4, "round.decided.1", "bet.settled.1")
    ]
    assert [event.card for event in events[6:10]] == ["9H", "2C", "KD", "3S"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET stream = 'x'",
        "DELETE FROM events",
        "DELETE FROM record_ids",
        "UPDATE record_ids SET position = 0",
        "UPDATE head SET size = 0",
        "DELETE FROM head",
        {"sqlite": "REPLACE INTO events SELECT * FROM events", "postgres": "TRUNCATE events"},
    ],
)
def test_triggers_keep_the_log_append_only(stored, statement):
    db = stored.database
    with pytest.raises(Unavailable, match="append-only"):
        db.query(statement if isinstance(statement, str) else statement[db.dialect])
    assert projections.verify(stored).ok


def test_writers_that_race_store_each_record_once_and_each_slip_number_once(stored, db, key):
    def write(number):
        with Ledger.open(db, key) as ledger:
            send, accepted = Script(None), 0
            for slip in range(30):
                accepted += ledger.submit(send.make("buy_in", amount=1)).accepted
                try:
                    ledger.submit(send.make("fill", slip=slip, amount=1, source=f"w{number}"))
                except Refusal as refusal:
                    assert refusal.code == "slip-reused"
            return accepted

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(4))) == 30
    assert rows(stored, "drop", "cash_recorded fills") == [("30.00", "30.00")]
    assert projections.verify(stored).ok


def test_a_writer_sees_what_another_did_to_a_table_that_it_remembers(stored, db, key):
    send = Script(stored).open()
    with Ledger.open(db, key) as other:
        other.submit(send.make("close_table", amount=0))
        with pytest.raises(Refusal, match="table-not-open"):
            send("bet", round=1, on="tie", amount=1)
        other.submit(send.make("open_table", amount=0))
        send("bet", round=1, on="tie", amount=1)
        other.submit(send.make("card", round=1, hand="player", card="K"))
        with pytest.raises(Refusal, match="betting-closed"):
            send("bet", round=1, on="tie", amount=1)


def test_a_writer_does_not_sign_on_top_of_a_head_that_was_edited(stored, db, key):
    Script(stored).open()
    with closing(connect(db)) as owner:
        drop_triggers(owner)
        owner.query("UPDATE head SET edge = ?", bytes(64))
    with (
        Ledger.open(db, key) as ledger,
        pytest.raises(Unavailable, match="checkpoint does not hold"),
    ):
        Script(ledger)("buy_in", id="new", amount=1)


def test_the_librarys_environment_variables_change_nothing(db, key, monkeypatch):
    monkeypatch.setenv("PERSISTENCE_MODULE", "no.such.module")
    monkeypatch.setenv("IS_SNAPSHOTTING_ENABLED", "y")
    with Ledger.create(db, key, timezone="UTC") as ledger:
        Script(ledger)("buy_in", amount=1)
    with Ledger.open(db) as ledger:
        assert ledger.position == 2


def test_any_text_is_stored_as_text(stored):
    names = ["'; DROP TABLE events; --", "a/b%2F", "%s ? \0", "桌\U0001f0a1", "a", "a/"]
    for name in names:
        send = Script(stored, name)
        send("open_table", amount=1, source=name)
        send("shuffle", shoe=name, decks=8, source=name)
        send.deal(1, PLAYER_WINS, source=name)
    for name in names:
        assert rows(stored, "replay", "table shoe", table=name, day="2026-01-05") == [(name, name)]
        assert rows(stored, "drop", "table", table=name, day="2026-01-05") == [(name,)]
    assert projections.verify(stored).ok


def test_init_exits_1_on_an_existing_ledger_and_keeps_its_key_private(pitledger, db, key):
    pitledger("init", "--timezone", "UTC", "--db", db, "--key", key)
    assert key.stat().st_mode & 0o777 == 0o600
    again = pitledger("--db", db, "--key", key, "init", "--timezone", "UTC", status=1)
    assert "already holds a ledger" in again.stderr


@pytest.mark.parametrize("option", ["--timezone=Mars/Base", "--day-starts=6", "--currency=dollars"])
def test_init_makes_nothing_from_a_bad_option(pitledger, tmp_path, option):
    pitledger("init", "--timezone", "UTC", option, status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_ledger_is_named_and_not_created(pitledger, db, tmp_path):
    assert "run `pitledger init`" in pitledger("--db", db, "report", "drop", status=3).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_is_named(pitledger, tmp_path):
    (tmp_path / "notes.txt").write_text("not a ledger\n" * 100)
    assert "notes.txt" in pitledger("--db", "notes.txt", "verify", status=3).stderr


def test_a_wrong_or_missing_key_stores_nothing(stored, db, key, pitledger, tmp_path):
    pitledger("--db", "other.db", "init", "--timezone", "UTC")
    (send := Script(None))("buy_in", amount=1)
    for file, words in (("other.db.key", "not the ledger's current"), ("none", "cannot read")):
        failed = pitledger("--db", db, "--key", file, "import", "-", input=send.jsonl(), status=3)
        assert words in failed.stderr
    assert stored.position == 1
    pitledger("--db", db, "report", "drop")


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "hun%ter2", "hun/ter2"])
def test_an_unreachable_database_is_reported_without_its_password(pitledger, postgres, password):
    url = f"postgresql://nobody:{password}@127.0.0.1:{postgres.port}/none"
    assert "ter2" not in pitledger("--db", url, "report", "drop", status=3).output


def test_a_store_from_a_newer_release_is_left_alone(stored, on_stored):
    drop_triggers(stored.database)
    stored.database.query("UPDATE head SET format = 2")
    for command in (["report", "drop"], ["verify"], ["rebuild"]):
        assert "newer release" in on_stored(*command, status=3).stderr


def test_a_reader_with_no_right_to_write_folds_the_tail_aside(stored, db):
    send = Script(stored).open()
    projections.catch_up(stored)
    send("bet", round=1, on="player", amount=10)
    send.deal(1, PLAYER_WINS)
    with Ledger.open(db) as reader:
        own = reader.database
        own.query(
            "PRAGMA query_only = 1"
            if own.dialect == "sqlite"
            else "SET default_transaction_read_only = on"
        )
        assert rows(reader, "play", "rounds handle") == [(1, "10.00")]
        assert {position for (position,) in own.query("SELECT position FROM tracking")} == {5}
        assert projections.verify(reader).ok
