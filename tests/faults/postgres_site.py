"""A PostgreSQL primary with a synchronous standby."""

import os
from contextlib import ExitStack

import psycopg

from tests.faults.disk import Disk
from tests.faults.ports import reserved_port
from tests.faults.postgres_faults import FAULTS, WORKERS
from tests.support.postgres import SYNCHRONOUS, Cluster

_SMALL = "shared_buffers=8MB", "min_wal_size=2MB", "max_wal_size=16MB"


class _SmallCluster(Cluster):
    def run(self, program, *arguments, **how):
        """A new standby copies a whole segment of the WAL."""
        super().run(program, *arguments, *["--wal-segsize=1"] * (program == "initdb"), **how)


class PostgresSite(ExitStack):
    name = "postgres"
    faults = FAULTS

    def __init__(self, may_mount):
        super().__init__()
        # A busy machine is no reason for pg_ctl to give up.
        os.environ["PGCTLTIMEOUT"] = "600"
        with ExitStack() as stack:
            first, second = (stack.enter_context(reserved_port()) for _ in range(2))
            self.disk, self._spare = (stack.enter_context(Disk(256, may_mount)) for _ in range(2))
            self._clusters = []
            stack.callback(self._remove_clusters)
            self.primary = self._cluster(*SYNCHRONOUS, *_SMALL, port=first, within=self.disk.folder)
            self._drop_templates()
            self.standby = self._cluster(
                primary=self.primary, port=second, within=self._spare.folder
            )
            self.push(stack.pop_all())
        hosts = ",".join(f"127.0.0.1:{cluster.port}" for cluster in self._clusters)
        either = f"postgresql://postgres@{hosts}/postgres?sslmode=disable&gssencmode=disable&target_session_attrs="
        self.db, self.replica = either + "primary", either + "standby"

    def _cluster(self, *settings, **how):
        self._clusters.append(_SmallCluster(*settings, **how))
        return self._clusters[-1]

    def _drop_templates(self):
        """They are two thirds of what a new standby would copy. There is none yet to wait for."""
        url = f"{self.primary.url()}?options=-csynchronous_commit%3Dlocal"
        with psycopg.connect(url, autocommit=True) as admin:
            for name in ("template0", "template1"):
                admin.execute(f"ALTER DATABASE {name} IS_TEMPLATE false")
                admin.execute(f"DROP DATABASE {name}")

    def _remove_clusters(self):
        for cluster in self._clusters:
            cluster.__exit__()

    def empty(self):
        # No reader may find the last episode's ledger on the standby.
        self.primary.sql(
            "SET synchronous_commit = remote_apply;DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        )

    def settle(self):
        """A killed worker's backend may still be committing, which would move the log mid-audit."""
        self.primary.sql(f"SELECT pg_terminate_backend(pid, 60000) {WORKERS}")

    def fail_over(self, meanwhile):
        """The primary is lost with its disk. Commits wait until a new standby has its place."""
        lost = self.primary
        self._clusters.remove(lost)
        lost.__exit__()
        meanwhile()
        self.standby.promote()
        self.primary, self.disk, self._spare = self.standby, self._spare, self.disk
        self.standby = self._cluster(
            primary=self.primary, port=lost.port, within=self._spare.folder
        )
