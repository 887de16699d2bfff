"""The files under deploy/, and the runbook's steps."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import yaml

import projections
from cli.commands.serve import serve as serve_command
from cli.simulator.identities import FILER
from ledger import Actor, Ledger, Users
from ledger.policy import SCOPES
from ledger.store.upgrade import ADDED_TABLES
from tests.support.analysis import VIEWS, select
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, ROLES, Staff, make_token
from tests.support.postgres import Cluster, binaries
from tests.support.records import BANKER_WINS, DAY, Script
from tests.support.server import PITLEDGER, ROOT, UNPRIVILEGED, eventually
from tests.support.tls import self_signed
from tests.support.upgrades import NOTES

DEPLOY = ROOT / "deploy"
PASSWORDS = {
    f"{role}_PASSWORD": "it's secret" for role in ("OWNER", "WRITER", "AUDITOR", "ANALYST")
}


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def psql(url, name):
    options = "-X", "-v", "ON_ERROR_STOP=1", "-f", DEPLOY / "postgres" / name
    run(binaries() / "psql", "-d", url, *options, **PASSWORDS)


def with_roles(cluster):
    """The URLs of a new database, for the owner, the writer and the auditor."""
    url = cluster.new_database()
    psql(url, "roles.sql")
    psql(url, "passwords.sql")
    return [
        url.replace("//postgres@", f"//pitledger_{role}@")
        for role in ("owner", "writer", "auditor")
    ]


def an_opening():
    script = Script(None).open()
    script("fill", slip=1, amount="500")
    script.deal(1, BANKER_WINS)
    return script


@pytest.fixture
def roles(postgres, pitledger, key):
    urls = with_roles(postgres)
    pitledger("init", "--db", urls[0], "--key", key, "--timezone", "America/Los_Angeles")
    psql(urls[0], "grants.sql")
    return urls


def test_the_product_runs_under_its_roles(roles, serve, pitledger, key):
    _, writer, auditor = roles
    made = pitledger("token", "create", "pit", "--scope", *SCOPES, "--db", writer, "--key", key)
    token = made.stdout.strip()
    server, script = serve(writer, key), an_opening()
    assert server.post(script.sent, token).json()["accepted"] == 4
    assert len(server.get("/v2/feeds/cage", token).json()) == 2
    assert server.get("/v1/reports/drop", token).json()["totals"]["fills"] == "500.00"
    pitledger("rebuild", "--db", writer)
    more = "\n".join(json.dumps(script.make("fill", slip=n, amount=1)) for n in range(2, 602))
    pitledger("import", "-", "--db", writer, "--key", key, input=more)
    server.post([script.make("credit", slip=n, amount=1) for n in range(600)], token)
    # The views are now behind, and the auditor cannot store them.
    drop = pitledger("report", "drop", "--format", "json", "--db", auditor).json()["totals"]
    assert (drop["fills"], drop["credits"]) == ("1100.00", "600.00")
    assert len(pitledger("feed", "--db", auditor).stdout.splitlines()) == 1202
    for command in (
        "verify",
        "replay",
        "trail --limit 5",
        "report ctr",
        "report access",
        "prove 2",
        "export out",
    ):
        pitledger(*command.split(), "--db", auditor)
    record = json.dumps(script.make("buy_in", amount=1))
    pitledger("import", "-", "--db", auditor, "--key", key, input=record, status=3)
    pitledger("token", "create", "own", "--scope", "audit", "--db", auditor, status=3)


def test_the_workbench_runs_as_the_writer_and_says_what_that_may_not_do(
    passwords, roles, serve, key
):
    owner, writer, _ = roles
    with Ledger.open(owner, key) as ledger:
        Users(Actor(ledger)).add("all", ROLES, PASSWORD)
        Users(Actor(ledger)).add("admin", ["admin"], PASSWORD)
    user = Visitor(serve(writer, key, PAGE_NICENESS=0), "all")
    review = user.send(user.get("/acts/buy_in"), table="B1", amount="5")
    assert "Signed and recorded" in user.sign(review).text
    assert "Passed" in user.send(user.get("/evidence")).text
    assert "cannot open patrons' identities" in user.get("/identity?patron=P").text
    with psycopg.connect(owner) as connection:
        for grant in re.findall("GRANT .*;", (ROOT / "docs/workbench.md").read_text()):
            connection.execute(grant)
    assert "cannot open patrons' identities" not in user.get("/identity?patron=P").text
    token = {"name": "pit", "scopes": "write", "password": PASSWORD}
    assert "pit_" in user.send(user.get("/tokens/create"), **token).text


@pytest.mark.parametrize("who", ["pitledger_owner", "postgres"])
def test_only_the_owner_upgrades_and_owns_what_is_added(roles, pitledger, key, monkeypatch, who):
    owner, writer, auditor = roles
    monkeypatch.setitem(ADDED_TABLES, "notes", NOTES)
    for url in (writer, auditor):
        assert "needs the ledger's owner" in pitledger("upgrade", "--db", url, status=3).stderr
    assert "`pitledger upgrade`" in pitledger("report", "drop", "--db", auditor, status=3).stderr
    pitledger("verify", "--db", auditor)
    assert (
        "grants.sql" in pitledger("upgrade", "--db", owner.replace("pitledger_owner", who)).stdout
    )
    with psycopg.connect(owner) as connection:
        found = connection.execute("SELECT tableowner FROM pg_tables WHERE tablename = 'notes'")
        assert found.fetchall() == [("pitledger_owner",)]
    assert "is up to date" in pitledger("upgrade", "--db", writer).stdout


def test_compliance_does_its_work_under_its_own_role(
    passwords, roles, pitledger, key, details, serve
):
    owner, writer, auditor = roles
    officer = owner.replace("pitledger_owner", "pitledger_compliance")
    with Ledger.open(owner, key) as ledger:
        Staff(ledger)
        ledger.submit(FILER)
        Script(ledger)("cage", kind="deposit", patron="P1", amount=20_000)

    def run(*line, db=officer, status=0):
        return pitledger(*line, "--db", db, "--key", key, "--user", "compliance", status=status)

    run("patron", "set", "P1", *(f"--{name.replace('_', '-')}={details[name]}" for name in details))
    batch = run("report", "ctr", "--format", "fincen-xml")
    assert details["last_name"] in batch.stdout
    assert run("ctr", "save", 1).stdout == batch.stdout
    run("ctr", "sent", 1)
    run("ctr", "filed", DAY, "P1", "1" * 14)
    run("patron", "erase", "P1", "--reason", "asked", "--override-retention")
    run("case", "open", "P1", "--text", "A word")
    for db in (writer, auditor):
        run("patron", "list", db=db, status=3)
        run("case", "list", db=db, status=3)
        run("ctr", "save", 1, db=db, status=3)
    server = serve(writer, key)
    assert server.http.get(server.url + "/v1/reports/ctr", auth=("compliance", PASSWORD)).is_success
    with psycopg.connect(officer, autocommit=True) as connection:
        forbidden = "DELETE FROM tokens", "DELETE FROM events", "DROP TABLE identities"
        for statement in (*forbidden, "DELETE FROM cases", "UPDATE cases SET sealed = ''"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)


def test_the_writer_can_only_append_and_the_auditor_only_read(roles):
    _, writer, auditor = roles
    neither = [
        "UPDATE events SET line = ''",
        "UPDATE head SET format = 2",
        "UPDATE tokens SET revoked_at = NULL",
        "INSERT INTO tokens VALUES ('', '', '', '')",
        "SELECT * FROM identities",
        "DROP TRIGGER only_grows ON head",
        "ALTER TABLE events DISABLE TRIGGER append_only",
        "SET session_replication_role = replica",
        "CREATE TABLE mine ()",
        "CREATE TEMPORARY TABLE events ()",
        *(
            f"{verb} {table}"
            for verb in ("DELETE FROM", "TRUNCATE", "DROP TABLE")
            for table in ("events", "record_ids", "nodes", "head", "tokens")
        ),
    ]
    neither += ["UPDATE credentials SET locked_key = ''", "UPDATE postings SET amount = 0"]
    writers = [
        "SELECT * FROM credentials",
        "INSERT INTO events VALUES (9, '', '', '')",
        "UPDATE head SET size = 9",
        "DELETE FROM views",
        "DELETE FROM postings",
        "DELETE FROM table_days",
        "DELETE FROM guesses",
    ]
    for url, statements in ((writer, neither), (auditor, neither + writers)):
        with psycopg.connect(url, autocommit=True) as connection:
            for statement in statements:
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    connection.execute(statement)


def test_an_analyst_reads_the_views_and_nothing_else(roles, pitledger, key):
    owner, writer, auditor = roles
    analyst = owner.replace("pitledger_owner", "pitledger_analyst")
    pitledger("import", "-", "--db", writer, "--key", key, input=an_opening().jsonl())
    pitledger("upgrade", "--db", owner)
    assert select(analyst, "SELECT fills FROM analysis_table_days") == [{"fills": 50000}]
    pitledger("verify", "--db", auditor)
    relations = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"
    names = {row["relname"] for row in select(owner, f"{relations} AND relkind IN ('r', 'v')")}
    assert names > {*VIEWS, "events", "postings", "play_postings"}
    for name in VIEWS:
        select(analyst, f"SELECT * FROM {name}")
    forbidden = [f"SELECT 1 FROM {name}" for name in names - {*VIEWS}]
    forbidden += ["CREATE TABLE mine ()", "CREATE TEMPORARY TABLE mine ()"]
    forbidden += ["DROP VIEW analysis_journal", "SET ROLE pitledger_auditor"]
    with psycopg.connect(analyst, autocommit=True) as connection:
        for statement in forbidden:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)
    rights = "SELECT DISTINCT privilege_type FROM information_schema.table_privileges"
    assert select(analyst, rights + " WHERE table_schema = 'public'") == [
        {"privilege_type": "SELECT"}
    ]
    assert not select(analyst, "SELECT 1 FROM pg_stats WHERE schemaname = 'public'")


def test_the_timers_checkpoint_proves_a_restored_dump_whole_or_short(
    roles, postgres, pitledger, key, tmp_path
):
    def copy_checkpoint():
        path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
        script = DEPLOY / "systemd/copy-checkpoint"
        return run(script, tmp_path, PATH=path, PITLEDGER_DB=roles[2]).strip()

    script, dump = an_opening(), tmp_path / "dump"
    with Ledger.open(roles[1], key) as ledger:
        ledger.submit(script.sent)
        events, covered = projections.feed(ledger), copy_checkpoint()
        assert Path(covered).read_text() == ledger.checkpoint()
        run(binaries() / "pg_dump", "-Fc", "-f", dump, roles[0])
        ledger.submit(script.make("buy_in", amount=1))
    owner, writer, auditor = with_roles(postgres)
    run(binaries() / "pg_restore", "-d", owner, "--no-acl", "--exit-on-error", dump)
    psql(owner, "grants.sql")
    pitledger("verify", "--db", auditor, "--checkpoint", covered)
    pitledger("verify", "--db", auditor, "--checkpoint", copy_checkpoint(), status=1)
    with Ledger.open(writer, key) as restored:
        assert projections.feed(restored) == events
        assert restored.submit(script.sent)[:2] == (1, 4)


def test_a_live_sqlite_ledger_is_backed_up_whole(tmp_path):
    with Ledger.create(tmp_path / "live.db", timezone="UTC") as ledger:
        position = ledger.submit(an_opening().sent).position
        with closing(sqlite3.connect(tmp_path / "live.db")) as live:
            live.execute("VACUUM INTO ?", [str(tmp_path / "backup.db")])
    verdict = projections.verify(tmp_path / "backup.db")
    assert (verdict.ok, verdict.position) == (True, position)


def test_restoring_a_sqlite_backup_takes_nothing_from_a_wal_that_was_left_behind(house, tmp_path):
    backup, restored = tmp_path / "backup.db", tmp_path / "restored.db"
    with closing(sqlite3.connect(house.database.address)) as live:
        live.execute("VACUUM INTO ?", [str(backup)])
    position = house.position
    house.submit(an_opening().sent)
    shutil.copy(f"{house.database.address}-wal", f"{restored}-wal")
    with closing(sqlite3.connect(backup)) as source:
        source.execute("VACUUM INTO ?", [str(restored)])
    verdict = projections.verify(restored)
    assert (verdict.ok, verdict.position) == (True, position)


def test_a_server_reads_a_standby_and_another_follows_its_promotion(postgres, serve, key):
    script = an_opening()
    with Cluster() as primary:
        with Ledger.create(primary.url(), key, timezone="America/Los_Angeles") as ledger:
            token = make_token(ledger, "pit", SCOPES)
        with Cluster(primary=primary) as standby:
            hosts = f"127.0.0.1:{primary.port},127.0.0.1:{standby.port}"
            both = f"postgresql://postgres@{hosts}/postgres?target_session_attrs=read-write"
            writer, reader = serve(both, key), serve(standby.url(), None)
            writer.post(script.sent, token)
            events = eventually(lambda: reader.get("/v2/feeds/cage", token).json())
            assert reader.get("/v1/reports/drop", token).json()["totals"]["fills"] == "500.00"
            primary.stop()
            standby.run("pg_ctl", "-D", standby.data, "-w", "promote")
            fill = script.make("fill", slip=2, amount=1)
            assert writer.post(fill, token).json()["accepted"] == 1
            [news] = writer.get("/v2/feeds/cage", token, lastEventId=events[-1]["id"]).json()
            assert news["data"]["record"] == fill["id"]


def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    (tmp_path / "bin").mkdir()
    for program in (
        Path(sys.executable).with_name("pitledger"),
        *(DEPLOY / "systemd").glob("copy-*"),
    ):
        (tmp_path / "bin" / program.name).symlink_to(program)
    units = [tmp_path / unit.name for unit in (DEPLOY / "systemd").glob("pitledger*")]
    for unit in units:
        text = (DEPLOY / "systemd" / unit.name).read_text()
        unit.write_text(text.replace("/opt/pitledger", str(tmp_path)))
    assert len(units) == 7
    assert "pitledger" not in run("systemd-analyze", "verify", *units)


@pytest.mark.parametrize("unit", ["pitledger", "pitledger-checkpoint", "pitledger-verify"])
def test_libpq_keeps_tls_in_the_home_that_a_unit_gives_it(postgres, pitledger, key, tmp_path, unit):
    """`ProtectHome=yes` is imitated by a /home that cannot be entered; `tmpfs` is empty."""

    def checkpoint(settings, mode):
        home = re.search("Environment=HOME=/(.*)|$", settings)[1] or "home/pitledger"
        (tmp_path / "home").chmod(0 if "ProtectHome=yes" in settings else 0o755)
        url = f"{cluster.url()}?sslmode={mode}&sslrootcert={cert}"
        command = [*UNPRIVILEGED, *PITLEDGER, "checkpoint", "--db", url]
        done = subprocess.run(command, env={"HOME": str(tmp_path / home)}, capture_output=True)
        (tmp_path / "home").chmod(0o755)
        return done.returncode

    (tmp_path / "home").mkdir()
    with Cluster() as cluster:
        cert, private = self_signed(cluster.folder)
        if cluster.user:
            shutil.chown(private, cluster.user)
        with (cluster.data / "postgresql.conf").open("a") as conf:
            conf.write(f"ssl=on\nssl_cert_file='{cert}'\nssl_key_file='{private}'\n")
        (cluster.data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust\n")
        cluster.stop()
        cluster.start()
        cert = shutil.copy(cert, tmp_path)
        pitledger("init", "--timezone=UTC", "--db", cluster.url(), "--key", key)
        settings = (DEPLOY / f"systemd/{unit}.service").read_text()
        for mode in ("verify-full", "prefer"):
            assert (checkpoint("ProtectHome=yes", mode), checkpoint(settings, mode)) == (3, 0)


def test_the_container_files_name_what_exists_and_agree_with_each_other():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copied = {name for line in re.findall(r"COPY (\w.*) ", dockerfile) for name in line.split()}
    assert copied == set(re.findall("!(.*)", (ROOT / ".dockerignore").read_text()))
    assert all((ROOT / name).exists() for name in copied)
    name, *arguments = json.loads(re.search("CMD (.*)", dockerfile)[1])
    port = serve_command.make_context(name, [*arguments]).params["port"]
    assert (name, f"EXPOSE {port}" in dockerfile) == ("serve", True)
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    db, server, _ = compose["services"].values()
    assert (DEPLOY / server["build"]["context"] / server["build"]["dockerfile"]).is_file()
    assert server["ports"] == [f"127.0.0.1:{port}:{port}"]
    [network] = compose["networks"]["default"]["ipam"]["config"]
    assert server["command"] == [name, *arguments, "--trusted-proxy", network["gateway"]]
    assert "pitledger_writer@db" in server["environment"]["PITLEDGER_DB"]
    assert all((DEPLOY / volume.split(":")[0]).is_file() for volume in db["volumes"][1:])
    assert PASSWORDS.keys() <= db["environment"].keys()


def test_the_manuals_first_steps_work(pitledger, serve, tmp_path):
    steps = re.search(r"```sh\n(.*?)```", (ROOT / "docs/service.md").read_text(), re.DOTALL)[1]
    init, create = re.findall(r"pitledger ((?:init|token)[^)\n]*)", steps)
    pitledger(*shlex.split(init))
    token, server = (
        pitledger(*shlex.split(create)).stdout.strip(),
        serve(tmp_path / "pitledger.db", None),
    )
    answer = server.post(re.search("--json '(.*)'", steps, re.DOTALL)[1].encode(), token)
    assert answer.json() == {"accepted": 2, "duplicates": 0, "position": 4, "held": []}
