"""The sealed log on SQLite and PostgreSQL."""

from pathlib import Path

from ledger.errors import Unavailable
from ledger.store.database import Database
from ledger.store.sqlite import SQLite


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
