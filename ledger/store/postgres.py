"""PostgreSQL: a primary for writing, or a standby for reading."""

from collections.abc import Sequence
from itertools import chain
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from ledger.errors import Damaged, ReadOnly, Unavailable
from ledger.store.database import Database, Mode, Rows, insert_sql

# Notice a dead peer in seconds. A URL's own settings win.
_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
    "application_name": "pitledger",
}
# Every query has its index. A plan cached while a table was small must not scan it later.
_SESSION = """
SELECT pg_is_in_recovery(),
       set_config('lock_timeout', '60s', false),
       set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false),
       set_config('client_min_messages', 'warning', false),
       CASE WHEN current_setting('synchronous_commit') = 'off'
            THEN set_config('synchronous_commit', 'on', false) END
"""
_COPY_FROM = 20
_TYPES = {int: "int8", str: "text", bytes: "bytea"}
_CANNOT_WRITE = errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege, errors.DiskFull


class Postgres(Database):
    dialect = "postgres"
    for_update = " FOR UPDATE"

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:
            given = None
        # With a stray @ or / in it, part of the password would be taken for the host or database.
        if given is None or "@" in unquote(f"{given.get('host')}{given.get('dbname')}"):
            raise Unavailable(
                "--db is not a valid URL; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with any @ / : or % in the password percent-encoded"
            )
        self._settings: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8"}
        place = ":".join(str(given[key]) for key in ("host", "port") if key in given)
        self.name = f"postgresql://{place}/{given.get('dbname', '')}"
        self.address = url
        self._connect()

    def _connect(self) -> None:
        try:
            self._connection = psycopg.connect(autocommit=True, **self._settings)
            self._cursor = self._connection.cursor(binary=True)
            self._on_standby = self._cursor.execute(_SESSION).fetchall()[0][0]
        except psycopg.Error as error:
            raise self._failure(error) from None

    def query(self, sql: str, *parameters: object) -> Rows:
        with self.lock:
            try:
                return self._query(sql, parameters)
            except psycopg.Error as error:
                if self.in_transaction or not self._connection.closed:
                    raise self._failure(error) from None
                lost = self._failure(error)
            # The server went away since this connection was last used, and may be back.
            self._connect()
            if self._on_standby:
                # It may lack what the caller has read already, which would pass for damage.
                raise lost
            try:
                return self._query(sql, parameters)
            except psycopg.Error as error:
                raise self._failure(error) from None

    def _query(self, sql: str, parameters: Sequence[object]) -> Rows:
        if sql == "COMMIT":
            return self._commit()
        cursor = self._cursor.execute(sql.replace("?", "%s"), parameters or None)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def _commit(self) -> Rows:
        """If its wait for a standby is cancelled, a commit succeeds with only a warning."""
        warnings: list[str | None] = []

        def note(notice: errors.Diagnostic) -> None:
            if notice.severity_nonlocalized == "WARNING":
                warnings.append(notice.message_primary)

        self._connection.add_notice_handler(note)
        try:
            self._cursor.execute("COMMIT")
        finally:
            self._connection.remove_notice_handler(note)
        if warnings:
            raise Unavailable(
                f"{self.name}: {warnings[0]}; the commit may not have reached the standby, "
                "so check that it is up, and try again"
            )
        return []

    def among(self, sql: str, values: Sequence[object], *parameters: object) -> Rows:
        if len(values) == 1:
            return self.query(f"{sql} = ?", *parameters, values[0])
        return self.query(f"{sql} = ANY(%b)", *parameters, list(values)) if values else []

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if not rows:
            return
        if len(rows) < _COPY_FROM:
            self.query(insert_sql(table, len(rows[0]), len(rows)), *chain.from_iterable(rows))
            return
        try:
            with self._cursor.copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([_TYPES[type(value)] for value in rows[0]])
                for row in rows:
                    copy.write_row(row)
        except psycopg.Error as error:
            raise self._failure(error) from None

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT to_regclass(?) IS NOT NULL", name)[0][0])

    def _disconnect(self) -> None:
        self._connection.close()

    def _begin(self, mode: Mode) -> None:
        level = "REPEATABLE READ READ ONLY" if mode == "read" else "READ COMMITTED"
        self.query(f"BEGIN ISOLATION LEVEL {level}")

    def run_script(self, sql: str) -> None:
        try:
            self._connection.execute(sql)
        except psycopg.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: psycopg.Error) -> Unavailable:
        said = f"{self.name}: {str(error).strip().partition(chr(10))[0]}"
        if isinstance(error, _CANNOT_WRITE):
            return ReadOnly(f"{said}; writing needs the primary, a role that may, and free disk")
        if isinstance(error, psycopg.IntegrityError | errors.UndefinedTable):
            return Damaged(said)
        return Unavailable(f"{said}; check that the server is up and --db is right, and try again")
