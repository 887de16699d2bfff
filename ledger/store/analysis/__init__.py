"""The SQL views that analysts read. Each is the SELECT in the file of its name.

docs/analysis.md says what their columns mean, and `projections/analysis/` fills their tables.
PostgreSQL replaces a view in place, so that its grants and the views built on it stay. So a later
release may add a column only at the end.
"""

from importlib.resources import files

VERSION_VIEW = "sql_views_4"
"""Raise its number when a definition changes. A store that lacks it needs `pitledger upgrade`."""
# Each may read those before it.
_NAMES = (
    "play_postings",
    "analysis_status",
    "analysis_table_days",
    "analysis_commission",
    "analysis_markers",
    "analysis_journal",
    "analysis_play_by_hour",
)
_TYPES = {
    "sqlite": {"date": "text", "local_time": "text", "instant": "text"},
    "postgres": {"date": "date", "local_time": "timestamp", "instant": "timestamptz"},
}


def definitions(dialect: str) -> dict[str, str]:
    """Each view's name and its SELECT."""
    folder = files(__package__)
    selects = {name: folder.joinpath(f"{name}.sql").read_text("utf-8").strip() for name in _NAMES}
    return {name: select.format_map(_TYPES[dialect]) for name, select in selects.items()}


def script(dialect: str) -> str:
    """It creates the views, or replaces them."""
    statements = []
    for name, select in (definitions(dialect) | {VERSION_VIEW: "SELECT 1 AS present"}).items():
        if dialect == "sqlite":
            statements += [f"DROP VIEW IF EXISTS {name}", f"CREATE VIEW {name} AS\n{select}"]
        else:
            # Without the barrier, the error of a reader's own condition could quote a hidden row.
            head = f"CREATE OR REPLACE VIEW {name} WITH (security_barrier) AS"
            statements.append(f"{head}\n{select}")
    return ";\n\n".join(statements)
