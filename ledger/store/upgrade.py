"""Gives a store the tables that releases after format 1 have added.

An upgrade only ever creates tables. It changes no event and no existing table, so a store works as
before until it has run, and an earlier release can still use the store afterwards.
"""

from contextlib import suppress

from ledger.errors import NotUpgraded, ReadOnly
from ledger.store.database import Database, Mode

_COLUMNS = {
    "credentials": "public_key text PRIMARY KEY, locked_key text NOT NULL, "
    "failures integer NOT NULL, locked_until text NOT NULL",
    "sessions": "hash text PRIMARY KEY, user_id text NOT NULL, position bigint NOT NULL, "
    "started_at text NOT NULL, ends_at text NOT NULL",
    "sent_forms": "hash text PRIMARY KEY, sent_at text NOT NULL, outcome text NOT NULL",
    "verifications": "finished_at text NOT NULL, sender text NOT NULL, verdict text NOT NULL",
    "cases": "position bigint PRIMARY KEY, sealed bytea NOT NULL",
}
# Each added table's name, and for `sqlite` and `postgres` the script that creates it.
ADDED_TABLES: dict[str, dict[str, str]] = {
    table: dict.fromkeys(("sqlite", "postgres"), f"CREATE TABLE {table} ({columns});")
    for table, columns in _COLUMNS.items()
}

# It lasts until the transaction ends, and fails for a role that may not act as the owner.
_ACT_AS_OWNER = """
SELECT set_config('role', pg_get_userbyid(relowner), true)
FROM pg_class WHERE oid = 'head'::regclass
"""


def add_missing_tables(db: Database, mode: Mode = "write") -> list[str]:
    """Create the tables that the store lacks, all or none. Returns their names."""
    if not _missing(db):
        return []
    try:
        with db.transaction(mode):
            if db.dialect == "postgres":
                db.query(_ACT_AS_OWNER)
                # Upgrades take turns. Waiting for a row lock would not refresh the list of tables.
                db.query("LOCK TABLE head IN EXCLUSIVE MODE")
            for table in (missing := _missing(db)):
                db.run_script(ADDED_TABLES[table][db.dialect])
    except ReadOnly as error:
        raise ReadOnly(f"{error}; `pitledger upgrade` needs the ledger's owner") from None
    return missing


def upgrade_if_sqlite(db: Database) -> None:
    """SQLite has no roles, so whoever opens the file and may write it upgrades it."""
    if db.dialect == "sqlite":
        with suppress(ReadOnly):
            add_missing_tables(db, "try-write")


def require_table(db: Database, table: str) -> None:
    """Call this before using an added table, so that an old store gets advice and not a failure."""
    if not db.has_table(table):
        raise NotUpgraded(
            f"{db.name}: this needs the table `{table}`, which the store does not have yet; "
            "have the ledger's owner run `pitledger upgrade`"
        )


def _missing(db: Database) -> list[str]:
    return [table for table in ADDED_TABLES if not db.has_table(table)]
