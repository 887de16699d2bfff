"""The signed, append-only log, on SQLite or PostgreSQL."""

from pathlib import Path

from ledger.errors import Unavailable
from ledger.store.database import Database
from ledger.store.log import Log
from ledger.store.sqlite import SQLite

DEFAULT_DB = "pitledger.db"


def is_url(db: str) -> bool:
    return db.startswith(("postgresql://", "postgres://"))


def connect(db: str, *, create: bool = False) -> Database:
    if is_url(db):
        # psycopg takes a third of a second to import.
        from ledger.store.postgres import Postgres

        return Postgres(db)
    if "://" in db or "password=" in db:
        raise Unavailable("--db must be a SQLite path or a postgresql:// URL")
    return SQLite(Path(db), create=create)


def open_log(db: str) -> Log:
    database = connect(db)
    if not database.has_ledger():
        database.close()
        raise Unavailable(f"{database.name}: there is no ledger here; run `pitledger init`")
    return Log(database)
