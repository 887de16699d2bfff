"""What can befall a PostgreSQL primary and its standby."""

import os
import signal
from contextlib import contextmanager
from functools import partial

import psycopg

from tests.faults.crew import SERVER
from tests.faults.kills import KILLS, commit_of_a_form

WORKERS = "FROM pg_stat_activity WHERE application_name = 'pitledger'"
_IN_COMMIT = f"{WORKERS} AND wait_event = 'SyncRep'"
_CUT_OFF = "terminating connection|closed the connection|connection is lost|Connection reset"
_DROP, _CANCEL = "pg_terminate_backend", "pg_cancel_backend"


def _fill_disk(crew, random):
    primary = crew.site.primary
    since, backends = len(crew.notes), primary.sql(f"SELECT pid {WORKERS}")
    with crew.site.disk.full([pid for (pid,) in backends], primary.user):
        crew.feel(f"No space left|File too large|{_CUT_OFF}", since)
    try:
        primary.sql("SELECT 1")
    except psycopg.OperationalError:
        # PostgreSQL gives up when it cannot write its WAL.
        primary.stop()
        primary.start()


def _repeat(crew, what, sql, happened):
    """Run a statement on the primary again and again, until `happened` is true of its rows."""
    with psycopg.connect(crew.site.primary.url(), autocommit=True) as admin:
        crew.wait(what, lambda: happened(admin.execute(sql).fetchall()))


def _drop_connection(crew, random):
    """A backend that was found in a transaction may have left it before the signal."""
    since, hits = len(crew.notes), []

    def felt(rows):
        hits.extend(rows)
        return hits and crew.said("unavailable", since)

    drop = f"SELECT {_DROP}(pid) {WORKERS} AND xact_start IS NOT NULL"
    _repeat(crew, "a connection to be dropped in a transaction", drop, felt)


@contextmanager
def _standby_held_up(crew):
    """Meanwhile a commit stays between being made and being answered."""
    [(sender,)] = crew.site.primary.sql("SELECT pid FROM pg_stat_replication")
    os.kill(sender, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(sender, signal.SIGCONT)


def _interrupt_commit(function, crew, random):
    since = len(crew.notes)

    def felt(_):
        return any("writer" in name for name, _ in crew.said("unavailable", since))

    with _standby_held_up(crew):
        interrupt = f"SELECT {function}(pid) {_IN_COMMIT}"
        _repeat(crew, "a writer's commit to be interrupted", interrupt, felt)


def _interrupt_form(crew, random):
    """A commit that changed no row waits for no standby, so another form may be needed."""
    fuse, function, hits = crew.fuses[SERVER], random.choice((_DROP, _CANCEL)), []

    def is_over(rows):
        hits.extend(hit for (hit,) in rows if hit)
        return hits or not rows

    while not hits:
        crew.light(SERVER, commits_begun=commit_of_a_form(random))
        crew.wait("a form to reach its commit", lambda: fuse.backend, "person")
        interrupt = f"SELECT CASE wait_event WHEN 'SyncRep' THEN {function}(pid) END {WORKERS}"
        since, interrupt = len(crew.notes), f"{interrupt} AND pid = {fuse.backend}"
        with _standby_held_up(crew):
            fuse.backend = 0
            _repeat(crew, "a form's commit to be interrupted", interrupt, is_over)
            # A backend that is slow to wake ignores the signal if the standby has answered by then.
            if hits:
                crew.feel("^503 for POST /(?!v1)", since)


def _freeze(crew, random):
    since = len(crew.notes)
    with crew.site.primary.frozen():
        crew.feel("the server has not answered", since)
        crew.feel("the store has not answered", since)


def _restart(crew, random):
    since = len(crew.notes)
    crew.site.primary.stop(random.choice(("immediate", "fast")))
    crew.feel("", since)
    crew.site.primary.start()


def _restart_standby(crew, random):
    crew.site.standby.stop()
    _repeat(crew, "a commit to wait for the standby", f"SELECT 1 {_IN_COMMIT}", bool)
    crew.site.standby.start()


def _fail_over(crew, random):
    crew.site.fail_over(partial(crew.feel, "", len(crew.notes)))


FAULTS = KILLS | {
    "full-disk": _fill_disk,
    "dropped-connection": _drop_connection,
    "dropped-in-commit": partial(_interrupt_commit, _DROP),
    "cancelled-in-commit": partial(_interrupt_commit, _CANCEL),
    "form-cut-in-commit": _interrupt_form,
    "freeze": _freeze,
    "restart": _restart,
    "standby-restart": _restart_standby,
    "failover": _fail_over,
}
