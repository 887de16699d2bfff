"""A throwaway PostgreSQL from the installed binaries, listening on loopback only."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg


def binaries():
    on_path = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in on_path + installed if (folder / "postgres").exists()), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


# Settings under which a commit waits for the standby, whichever of a pair that is by then.
SYNCHRONOUS = (
    "cluster_name=peer",
    "synchronous_standby_names=peer",
    "wal_keep_size=48MB",
    "wal_retrieve_retry_interval=20ms",
)


class Cluster:
    """`settings` are lines for postgresql.conf. With `primary`, it is a standby of that cluster."""

    def __init__(self, *settings, primary=None, port=None, within=None):
        self.folder = Path(tempfile.mkdtemp(prefix="pitledger-pg-", dir=within))
        self.data, self.port, self._numbers = self.folder / "data", port or free_port(), count(1)
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        if primary:
            self.run(
                "pg_basebackup", "-D", self.data, "-d", primary.url(), "-R", "-c", "fast", "-N"
            )
        else:
            self.run("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N")
        own = [f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''"]
        with (self.data / "postgresql.conf").open("a") as conf:
            conf.write("\n".join([*own, *settings, ""]))
        self.start()

    def run(self, program, *arguments, check=True):
        command = [binaries() / program, *arguments]
        done = subprocess.run(command, user=self.user, cwd=self.folder, capture_output=True)
        if check and done.returncode:
            raise RuntimeError(f"{program}: {done.stderr.decode()}")

    def start(self):
        self.run("pg_ctl", "-D", self.data, "-l", self.folder / "log", "-w", "start")

    def stop(self, mode="immediate"):
        self.run("pg_ctl", "-D", self.data, "-m", mode, "-w", "stop", check=False)

    def promote(self):
        self.run("pg_ctl", "-D", self.data, "-w", "promote")

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def sql(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"ledger{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)
