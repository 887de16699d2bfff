"""Gives a store the tables that releases after format 1 have added.

This only ever creates tables, adds columns and defines SQL views. It changes no event.
"""

from contextlib import suppress
from importlib.resources import files

from ledger.errors import ReadOnly, Unavailable
from ledger.store import analysis
from ledger.store.database import Database

_COLUMNS = {
    "credentials": "public_key text PRIMARY KEY, locked_key text NOT NULL, "
    "failures integer NOT NULL, locked_until text NOT NULL",
    "sessions": "hash text PRIMARY KEY, user_id text NOT NULL, position bigint NOT NULL, "
    "started_at text NOT NULL, ends_at text NOT NULL",
    "sent_forms": "hash text PRIMARY KEY, sent_at text NOT NULL, outcome text NOT NULL",
    "verifications": "finished_at text NOT NULL, sender text NOT NULL, verdict text NOT NULL",
    "cases": "position bigint PRIMARY KEY, sealed bytea NOT NULL",
    "batches": "position bigint, part integer, sealed bytea NOT NULL, PRIMARY KEY (position, part)",
    "guesses": "address text, account text, failures integer NOT NULL, ends_at text NOT NULL, "
    "PRIMARY KEY (address, account)",
}
# `credentials` used to count failures at every address together, and to start again at a lock-out.
_FIRST_ROWS = {
    "guesses": """

INSERT INTO guesses
SELECT '', public_key, CASE WHEN locked_until = '' THEN failures ELSE 1000 END,
       CASE WHEN locked_until = '' THEN '9999' ELSE locked_until END
FROM credentials WHERE failures > 0 OR locked_until <> '';"""
}
# Each added table's name, and for `sqlite` and `postgres` the script that creates it.
ADDED_TABLES: dict[str, dict[str, str]] = {
    table: dict.fromkeys(
        ("sqlite", "postgres"), f"CREATE TABLE {table} ({columns});{_FIRST_ROWS.get(table, '')}"
    )
    for table, columns in _COLUMNS.items()
}
_DIALECTS = {
    "sqlite": {
        "text": "text",
        "amount": "",
        "without_rowid": " WITHOUT ROWID",
        "by_patron": "(patron, day, kind)",
        "patrons_in_order": "",
    },
    "postgres": {
        "text": 'text COLLATE "C"',
        "amount": "numeric",
        "without_rowid": "",
        # Its other indexes refuse an id as long as format 1 let in.
        "by_patron": "USING hash (patron)",
        "patrons_in_order": "\n\nCREATE INDEX postings_in_order_of_patron "
        "ON postings (substr(patron, 1, 256)) WHERE patron <> '';",
    },
}
# Each of these scripts makes several tables, and is listed under its first.
for _table, _file in (("postings", "books.sql"), ("shoe_hours", "analysis_tables.sql")):
    _script = files(__package__).joinpath(_file).read_text("utf-8")
    ADDED_TABLES[_table] = {name: _script.format_map(words) for name, words in _DIALECTS.items()}
# A view is the sign that a table has the columns which were added to it.
ADDED_AMOUNTS = {
    "table_days_2": "goodwill free_items",
    "table_days_3": "rolling_opener rolling_fills rolling_credits rolling_closer turnover "
    "premium_win premium_drop",
}
for _view, _columns in ADDED_AMOUNTS.items():
    ADDED_TABLES[_view] = {
        name: "".join(
            f"ALTER TABLE table_days ADD COLUMN {column} {words['amount']} NOT NULL DEFAULT 0;\n\n"
            for column in _columns.split()
        )
        + f"CREATE VIEW {_view} AS SELECT 1 AS present"
        for name, words in _DIALECTS.items()
    }
ADDED_TABLES[analysis.VERSION_VIEW] = {name: analysis.script(name) for name in _DIALECTS}

# It lasts until the transaction ends, and fails for a role that may not act as the owner.
_ACT_AS_OWNER = """
SELECT set_config('role', pg_get_userbyid(relowner), true)
FROM pg_class WHERE oid = 'head'::regclass
"""


def add_missing_tables(db: Database) -> list[str]:
    """Create the tables that the store lacks, all or none. Returns their names."""
    if not _missing(db):
        return []
    try:
        with db.transaction():
            if db.dialect == "postgres":
                db.query(_ACT_AS_OWNER)
                # Upgrades take turns. Waiting for a row lock would not refresh the list of tables.
                db.query("LOCK TABLE head IN EXCLUSIVE MODE")
            for table in (missing := _missing(db)):
                db.run_script(ADDED_TABLES[table][db.dialect])
    except ReadOnly as error:
        raise ReadOnly(f"{error}; `pitledger upgrade` needs the ledger's owner") from None
    return missing


def define_views_again(db: Database) -> None:
    """Put back any SQL view that was replaced or dropped, if this user may."""
    with suppress(ReadOnly), db.transaction():
        if db.dialect == "postgres":
            db.query(_ACT_AS_OWNER)
        db.run_script(analysis.script(db.dialect))


def require_upgraded(db: Database) -> None:
    """Refuse a store that lacks a table."""
    if missing := _missing(db):
        remedy = "have the ledger's owner run `pitledger upgrade`"
        if db.dialect == "sqlite":
            remedy = "run `pitledger upgrade` on it or, if it may not be changed, on a copy"
        raise Unavailable(
            f"{db.name}: this store is of an earlier release, and lacks the table `{missing[0]}`; "
            f"{remedy}"
        )


def _missing(db: Database) -> list[str]:
    return [table for table in ADDED_TABLES if not db.has_table(table)]
