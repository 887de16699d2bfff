"""The rows of a view that has SQL tables of its own, as structs."""

from collections.abc import Collection, Iterable, Iterator
from itertools import starmap
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from ledger.runtime.batches import batches
from ledger.store.database import Database
from ledger.store.sqlite import SQLite
from ledger.store.upgrade import ADDED_AMOUNTS, ADDED_TABLES

R = TypeVar("R", bound=Struct)
T = TypeVar("T")
_VALUES_A_QUERY = 500
_FIRST_VALUES, _LATER_VALUES = 400, 4000


class Table(Generic[R]):
    """A table in `ledger/store/books.sql`. Its columns are the fields of `row`, in their order."""

    def __init__(self, name: str, row: type[R]) -> None:
        self.name, self.row = name, row
        self.columns = ", ".join(row.__struct_encode_fields__)

    def insert(self, db: Database, rows: Iterable[R]) -> None:
        db.insert_values(self.name, list(map(astuple, rows)))

    def select(self, db: Database, where: str, *parameters: object) -> list[R]:
        """The rows in the order of their first columns, which are their key."""
        rows = db.query_values(f"SELECT {self.columns} FROM {self.name} WHERE {where}", *parameters)
        return list(starmap(self.row, sorted(rows)))


def one_of(column: str, values: Collection[T]) -> Iterator[tuple[str, list[T]]]:
    """Conditions that a column has one of these values, each with its parameters."""
    for batch in batches(values, _VALUES_A_QUERY):
        yield f"{column} IN ({','.join('?' * len(batch))})", batch


def distinct(
    db: Database, table: str, key: str, ends: tuple[str, str], where: str, *parameters: object
) -> Iterator[str]:
    """The values that an index's first key has between two ends, in rows that meet a condition.

    They come in order, and are read as they are needed. The query steps from each value to the
    next, and so stops at each value's first such row.
    """
    (start, end), comparison, most = ends, ">=", _FIRST_VALUES
    least = f"SELECT {key} FROM {table} WHERE {key} <= ? AND {where} AND {key}"
    while True:
        sql = f"""
            WITH RECURSIVE steps (found, number) AS (
                SELECT ({least} {comparison} ? ORDER BY 1 LIMIT 1), 1
                UNION ALL
                SELECT ({least} > found ORDER BY 1 LIMIT 1), number + 1
                FROM steps WHERE found IS NOT NULL AND number < {most}
            ) SELECT found FROM steps WHERE found IS NOT NULL ORDER BY number"""
        rows = db.query_values(sql, end, *parameters, start, end, *parameters)
        yield from (value for (value,) in rows)
        if len(rows) < most:
            return
        start, comparison, most = rows[-1][0], ">", _LATER_VALUES


def scratch_tables() -> Database:
    """Empty tables in a temporary file, for rows that cannot or must not be stored."""
    db = SQLite(None)
    for script in ("postings", *ADDED_AMOUNTS):
        db.run_script(ADDED_TABLES[script]["sqlite"])
    return db
