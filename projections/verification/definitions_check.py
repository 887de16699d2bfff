"""Checks that nobody has replaced one of the SQL views that analysts read."""

from ledger.evidence.problems import VerifyProblem
from ledger.store.analysis import VERSION_VIEW, definitions
from ledger.store.database import Database


def check_definitions(db: Database, *, in_full: bool) -> list[VerifyProblem]:
    """SQLite keeps a view's text. PostgreSQL rewrites it, so a full check compares the rows."""
    if not db.has_table(VERSION_VIEW):
        return []
    problems = []
    for name, select in definitions(db.dialect).items():
        if db.dialect == "sqlite":
            stored = db.query("SELECT sql FROM sqlite_master WHERE name = ?", name)
            is_sound = stored == [(f"CREATE VIEW {name} AS\n{select}",)]
        else:
            is_sound = db.has_table(name) and (not in_full or _has_rows_of(db, name, select))
        if not is_sound:
            fault = f"the SQL view {name} is not as this release defines it"
            problems.append(VerifyProblem("view", None, f"{fault}; run `pitledger upgrade`"))
    return problems


def _has_rows_of(db: Database, name: str, select: str) -> bool:
    digest = "SELECT count(*), SUM(hashtextextended(CAST(listed AS text), 0)) FROM"
    with db.transaction("read"):
        # These queries read whole tables, unlike those for which the connection is set up.
        db.query("SET LOCAL enable_seqscan = on")
        stored = db.query_whole_table(f"{digest} {name} listed")
        return stored == db.query_whole_table(f"{digest} ({select}) listed")
