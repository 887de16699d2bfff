from concurrent.futures import ThreadPoolExecutor

import projections
from cli.simulator import simulate
from ledger import Ledger


def test_a_rebuild_that_meets_a_runners_first_commit_leaves_no_view_empty(postgres, key):
    """The tracking row is new, so the rebuild cannot see it, and has no row lock to wait for."""
    db = postgres.new_database()
    with (
        Ledger.create(db, key, timezone="UTC") as running,
        Ledger.open(db) as rebuilding,
        ThreadPoolExecutor() as pool,
    ):
        running.submit(simulate(tables=1, days=1, seed=1, shoes=1))
        runners, rebuilders = running.database, rebuilding.database
        [(pid,)], query, reached = rebuilders.query("SELECT pg_backend_pid()"), rebuilders.query, []

        def after_the_runner(sql, *parameters):
            if sql == "DELETE FROM views":
                reached.append(sql)
                with runners.lock:
                    pass
            return query(sql, *parameters)

        rebuilders.query = after_the_runner
        with runners.transaction():
            projections.catch_up(running)
            rebuilt = pool.submit(projections.rebuild, rebuilding)
            blocked = f"SELECT 1 FROM unnest(pg_blocking_pids({pid}))"
            while not (reached or rebuilt.done() or postgres.sql(blocked)):
                pass
        assert rebuilt.result() == running.position
        assert projections.verify(running).problems == []
