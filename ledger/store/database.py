"""The interface that SQLite and PostgreSQL share. SQL is written once, with `?` parameters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.resources import files
from threading import RLock
from typing import Any, Literal

from ledger.errors import Unavailable

Rows = list[tuple[Any, ...]]
Mode = Literal["read", "write", "write-local", "try-write"]
"""How a transaction runs.

`read` sees one snapshot throughout. `write` returns once any synchronous standby has the commit.
`write-local` waits for no standby, and is for rows that a failover may lose, such as views.
`try-write` is like `write-local`, but raises `ReadOnly` rather than wait long for SQLite's lock.
"""


@lru_cache(maxsize=128)
def values_sql(columns: int, rows: int) -> str:
    return "VALUES " + ",".join([f"({','.join('?' * columns)})"] * rows)


class Database(ABC):
    """One connection. Threads may share it; their calls run one at a time."""

    name: str
    """Where it is, for messages. It never holds a password."""
    address: str | None
    """The path or URL by which another process can connect. None for a temporary file."""
    dialect: str
    for_update: str
    """What makes a SELECT lock its rows, where the transaction has not locked them already."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.in_transaction = False
        self.is_closed = False
        self.before_commit: Callable[[], None] | None = None
        """The last step of each `write` transaction. If it raises, that is rolled back."""

    @abstractmethod
    def query(self, sql: str, *parameters: object) -> Rows: ...

    @abstractmethod
    def among(self, sql: str, values: Sequence[object], *parameters: object) -> Rows:
        """Run a query that ends in a column, for rows where that column is one of `values`."""

    @abstractmethod
    def insert_columns(self, table: str, columns: Sequence[Sequence[object]]) -> None:
        """Like `insert`, for rows that are given column by column."""

    @abstractmethod
    def insert_values(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Like `insert`, for rows that may hold nulls, any text, and integers of any size."""

    @abstractmethod
    def query_values(self, sql: str, *parameters: object) -> Rows:
        """Like `query`, on a table that `insert_values` filled. Each SUM is an exact integer."""

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def run_script(self, sql: str) -> None:
        """Run several statements, inside a transaction. A blank line follows each semicolon."""

    @abstractmethod
    def _disconnect(self) -> None: ...

    @abstractmethod
    def _begin(self, mode: Mode) -> None: ...

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Add whole rows, inside a transaction."""
        if rows:
            self.insert_columns(table, list(zip(*rows, strict=True)))

    def query_whole_table(self, sql: str) -> Rows:
        """Run a statement that may take many minutes on a large ledger."""
        return self.query(sql)

    def holds(self, column: str) -> str:
        """The condition that a column of bytes holds those of a parameter."""
        return (
            f"instr({column}, ?) > 0"
            if self.dialect == "sqlite"
            else f"position(? IN {column}) > 0"
        )

    def require_open(self) -> None:
        if self.is_closed:
            raise Unavailable(f"{self.name}: this ledger has been closed; open it again")

    def has_ledger(self) -> bool:
        return self.has_table("head")

    def close(self) -> None:
        with self.lock:
            self.is_closed = True
            self._disconnect()

    def inner_faults(self) -> list[str]:
        """The ways in which the database's own indexes disagree with its rows, if it can check."""
        return []

    def apply_safe_settings(self) -> None:  # noqa: B027
        """Give a ledger that was copied, or made by an earlier release, a new one's settings."""

    def wipe_deleted_rows(self) -> bool:
        """Try to take deleted rows out of the database's files. Returns whether they are gone."""
        return False

    def _after_write(self) -> None:  # noqa: B027
        """Upkeep after a commit. It must not raise."""

    def create_tables(self) -> None:
        self.run_script(files(__package__).joinpath(f"{self.dialect}.sql").read_text("utf-8"))

    @contextmanager
    def transaction(self, mode: Mode = "write") -> Iterator[None]:
        """Inside another transaction, the block is part of that one, whatever its mode."""
        with self.lock:
            if self.in_transaction:
                yield
                return
            self._begin(mode)
            self.in_transaction = True
            try:
                yield
                if self.before_commit and mode == "write":
                    self.before_commit()
                self.query("COMMIT")
            except BaseException:
                with suppress(Unavailable):
                    self.query("ROLLBACK")
                raise
            finally:
                self.in_transaction = False
            if mode != "read":
                self._after_write()
