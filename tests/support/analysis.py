"""Reads the analysts' views with plain SQL, as an outside tool does."""

import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import psycopg

VIEWS = [
    f"analysis_{name}"
    for name in ("status", "table_days", "commission", "markers", "journal", "play_by_hour")
]


def select(db, sql):
    """Each row as a dict. Dates and times are text, and numbers are checked to be whole."""
    with closing(psycopg.connect(db) if "://" in str(db) else sqlite3.connect(db)) as connection:
        cursor = connection.execute(sql)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, map(_plain, row), strict=True)) for row in cursor.fetchall()]


def view(ledger, name):
    return select(ledger.database.address, f"SELECT * FROM analysis_{name}")


def _plain(value):
    assert not isinstance(value, float)
    if isinstance(value, Decimal):
        assert value == int(value)
        return int(value)
    return str(value) if isinstance(value, date | datetime) else value
