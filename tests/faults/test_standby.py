import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import projections
from cli.simulator import simulate
from ledger import Ledger, Unavailable
from ledger.errors import Damaged
from projections.reports import REPORTS
from tests.support.postgres import SYNCHRONOUS, Cluster, binaries, pgbouncer
from tests.support.records import Script
from tests.support.server import ROOT, eventually

pytestmark = pytest.mark.skipif(binaries() is None, reason="PostgreSQL is not installed")

RECORDS = list(simulate(tables=1, days=1, seed=1, shoes=1, faults=True))


@pytest.fixture(scope="module")
def pair():
    with (
        Cluster(*SYNCHRONOUS, "synchronous_commit=remote_apply") as primary,
        Cluster(primary=primary) as standby,
    ):
        yield primary, standby


@pytest.fixture
def db(pair):
    return pair[0].new_database()


@pytest.fixture
def replica(pair, db):
    return pair[1].url(db.rpartition("/")[2])


@pytest.mark.parametrize("folded", [0, 300, len(RECORDS)], ids=["no", "stale", "current"])
def test_a_standby_answers_as_the_primary_does_whatever_views_it_has(
    stored, db, replica, pitledger, folded
):
    if folded:
        stored.submit(RECORDS[:folded])
        projections.catch_up(stored)
    stored.submit(RECORDS)
    questions = [*(("report", name) for name in REPORTS), ("replay",), ("trail",), ("verify",)]

    def answers(place):
        return [pitledger("--db", place, *asked, "--format", "json").json() for asked in questions]

    # The standby goes first, since asking the primary brings the views up to date.
    from_standby = answers(replica)
    assert from_standby == answers(db)
    assert {answer["position"] for answer in from_standby} == {stored.position}
    assert from_standby[-1]["ok"]


def test_a_standby_exports_the_primarys_bundle(stored, db, replica, pitledger, tmp_path):
    stored.submit(RECORDS)
    pitledger("--db", replica, "export", "standby")
    pitledger("--db", db, "export", "primary")
    for name in ("events.jsonl", "checkpoint", "public.key"):
        standbys, primarys = (tmp_path / folder / name for folder in ("standby", "primary"))
        assert standbys.read_bytes() == primarys.read_bytes()
    verdict = pitledger("verify", "--bundle", "standby", "--format", "json").json()
    assert verdict["position"] == stored.position


def test_a_standby_takes_no_record(stored, replica, key):
    with Ledger.open(replica, key) as ledger, pytest.raises(Unavailable, match="needs the primary"):
        ledger.submit(RECORDS[0])


@pytest.mark.parametrize("function", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_commit_that_the_standby_lacks_is_not_acknowledged_even_as_a_duplicate(
    pair, stored, replica, function
):
    primary, standby = pair
    interrupt = f"SELECT {function}(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    standby.stop()
    with ThreadPoolExecutor() as pool:
        try:
            for _ in ("first try", "retry"):
                answer = pool.submit(stored.submit, RECORDS[0])
                while not answer.done():
                    primary.sql(f"{interrupt} AND application_name = 'pitledger'")
                    time.sleep(0.02)
                assert isinstance(answer.exception(), Unavailable)
                assert stored.position == 2, "the primary alone holds it, and shows it"
        finally:
            standby.start()
    assert stored.submit(RECORDS[0]) == (0, 1, 2)
    with Ledger.open(replica) as copy:
        assert copy.position == 2


def test_moving_to_a_standby_that_lags_is_not_taken_for_damage(pair, stored, db):
    primary, standby = pair
    name = db.rpartition("/")[2]
    hosts = f"127.0.0.1:{primary.port},127.0.0.1:{standby.port}"
    standby.sql("SELECT pg_wal_replay_pause()")
    try:
        with Ledger.open(
            f"postgresql://postgres@{hosts}/{name}?options=-csynchronous_commit%3Don",
            stored.keys.path,
        ) as ledger:
            while standby.sql("SELECT pg_get_wal_replay_pause_state()") != [("paused",)]:
                time.sleep(0.02)
            pages = ledger.reader.pages(0, ledger.submit(RECORDS).position)
            primary.stop()
            with pytest.raises(Unavailable) as raised:
                next(pages)
            assert not isinstance(raised.value, Damaged)
            assert ledger.position == 1
    finally:
        primary.stop()
        primary.start()
        standby.sql("SELECT pg_wal_replay_resume()")


def waiting_for_standby(primary):
    return primary.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'")


@pytest.mark.parametrize("level", ["off", "local", "remote_write"])
@pytest.mark.parametrize("is_pooled", [False, True], ids=["direct", "pooled"])
def test_no_setting_lets_a_commit_pass_the_standby_by(pair, stored, db, key, level, is_pooled):
    primary, _ = pair
    primary.sql(f"ALTER DATABASE {db.rpartition('/')[2]} SET synchronous_commit = {level}")
    with pgbouncer(primary, 1) as port:
        url = db.replace(f":{primary.port}/", f":{port}/") if is_pooled else db
        with Ledger.open(url, key) as ledger:
            projections.catch_up(ledger)
            with ledger.writer.appending():
                assert ledger.database.query("SHOW synchronous_commit") == [("on",)]


def test_with_the_standby_down_records_wait_and_reports_do_not(pair, stored, db, key, pitledger):
    primary, standby = pair
    stored.submit(RECORDS[:-1])
    standby.stop()
    local = f"{db}?options=-csynchronous_commit%3Dlocal"
    with Ledger.open(local, key) as ledger, ThreadPoolExecutor() as pool:
        try:
            post = pool.submit(ledger.submit, RECORDS[-1])
            eventually(lambda: post.done() or waiting_for_standby(primary))
            for command in ("report drop", "feed", "verify", "rebuild"):
                pitledger("--db", db, *command.split())
            assert stored.database.query("SELECT max(position) FROM tracking")[0][0] > 1
            assert not post.done()
        finally:
            standby.start()
        assert post.result().accepted == 1


def test_the_runbooks_standby_is_waited_for_and_cancels_no_long_read(key):
    # PostgreSQL's own limit is 30 seconds.
    with Cluster("max_standby_streaming_delay=0") as primary:
        ledger = Ledger.create(primary.url(), key, timezone="America/Los_Angeles")
        ledger.submit(RECORDS[:300])
        projections.catch_up(ledger)
        with ledger, Cluster(primary=primary) as standby:
            script = ROOT / "deploy/postgres/standby.sql"
            for server in (primary, standby):
                command = [binaries() / "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", script]
                subprocess.run([*command, server.url()], check=True, capture_output=True)
            states = "SELECT sync_state FROM pg_stat_replication"
            eventually(lambda: primary.sql(states) == [("sync",)])
            eventually(lambda: standby.sql("SHOW max_standby_streaming_delay") == [("-1",)])
            with Ledger.open(standby.url()) as copy, copy.database.transaction("read"):
                before = copy.database.query("SELECT * FROM views ORDER BY key")
                ledger.submit(RECORDS)
                projections.rebuild(ledger)
                primary.sql("VACUUM")
                primary.sql("VACUUM FULL views")
                paused = "SELECT 1 FROM pg_stat_activity WHERE backend_type = 'startup' AND "
                paused += "(wait_event = 'relation' OR wait_event LIKE 'RecoveryConflict%')"
                eventually(lambda: standby.sql(paused), 20)
                assert ledger.submit(Script(None).make("buy_in", amount=5)).accepted == 1
                assert copy.database.query("SELECT * FROM views ORDER BY key") == before
