"""Pairs a file's rows with the ledger's records, by rules that name the values which must agree.

Both sides are in a temporary database, since a file may not fit in memory. A value that either side
lacks is no difference. So each side is split by the values that it has, its `shape`, and a rule
becomes one join for each two shapes.
"""

import sqlite3
from collections.abc import Iterable
from enum import Enum
from itertools import product
from typing import NamedTuple

Values = dict[str, str | int | None]

COMPARED = (
    "table_name day time second amount patron own_id "
    "side kind tender number series mark marker shift shift_name shift_code window clock "
    "chip_sets shoe label wager net"
)
"""The values that must not differ, unless a rule says that they may."""
# These count only where a rule names them. `gist`, the cards or the paper's type, always does.
_OTHERS = (
    "gist id base_id source fingerprint sheet place has_bet variant "
    "is_daily total date night_clock day_either_way date_either_way"
)
_FIELDS = f"{COMPARED} {_OTHERS}".split()
_COLUMNS = ", ".join(f'"{name}"' for name in _FIELDS)
_CACHE = f"""
CREATE TABLE loaded (position INTEGER PRIMARY KEY, stream, turn, is_void, shape, {_COLUMNS});
CREATE INDEX loaded_streams ON loaded (stream)
"""
_OF_A_FILE = f"""
DROP TABLE IF EXISTS rows; DROP TABLE IF EXISTS records; DROP TABLE IF EXISTS pairs;
CREATE TABLE rows (position INTEGER PRIMARY KEY, is_open, is_void, shape, {_COLUMNS},
                   UNIQUE (id, source, fingerprint, is_void));
CREATE TABLE records (position INTEGER PRIMARY KEY, is_open, is_void, shape, {_COLUMNS},
                      sequence, run DEFAULT '', is_missed DEFAULT 0);
CREATE TABLE pairs (row INTEGER PRIMARY KEY, record, verdict, is_shared, is_weak);
CREATE INDEX open_rows ON rows (is_open, shape);
CREATE INDEX open_records ON records (is_open, shape);
CREATE INDEX paired_records ON pairs (record);
CREATE TRIGGER paired AFTER INSERT ON pairs BEGIN
    UPDATE rows SET is_open = 0 WHERE position = new.row;
    UPDATE records SET is_open = 0 WHERE position = new.record AND NOT new.is_shared;
END;
CREATE TRIGGER parted AFTER DELETE ON pairs BEGIN
    UPDATE rows SET is_open = 1 WHERE position = old.row;
    UPDATE records SET is_open = 1 WHERE position = old.record;
END
"""

STANDING = "is_open = 1 AND NOT is_void"
"""The records that count in the books, and that no row has accounted for yet."""
MISSED = f"{STANDING} AND is_missed"
"""Those of them that the file lacks, though it has others from the same sheet."""
WHOLE_DAY = (
    "row IN (SELECT position FROM rows WHERE coalesce(day, '') NOT IN "
    "(SELECT coalesce(day, '') FROM rows WHERE is_open = 1))"
)
"""The pairs of the days on which every row of the file is like some record."""


class Verdict(Enum):
    IDENTICAL = "The row is the record, cell for cell"
    SAME = "The row is surely the record"
    ALIKE = "The row may be the record"
    ALIKE_IN_ROUND = "The row is of the record's round, and may be the same bet"
    IN_ROUND = "The row is of the record's round, and is not the same bet"
    ID_TAKEN = "The row is new, and its id belongs to the record of another row"


class Rule(NamedTuple):
    verdict: Verdict
    equal: str
    """The values that both sides must have, and that must be equal."""
    may_differ: str = ""
    among: str = STANDING
    """The records to look at, as a condition in SQL."""
    is_shared: bool = False
    """Whether several rows may pair with one record."""
    is_weak: bool = False
    """Whether such a likeness is common between different papers. See `drop_weak_pairs`."""


class Pair(NamedTuple):
    verdict: Verdict
    position: int
    """Of the record's first event."""
    id: str
    source: str
    table: str | None
    patron: str | None
    has_time: bool
    has_bet: bool
    is_void: bool
    is_in_doubt: bool
    """So is a row that brings a patron or a variant, which a duplicate would lose."""


BY_ID = (
    Rule(Verdict.IDENTICAL, "source id fingerprint", COMPARED, among="is_open = 1"),
    # Rows that have the same marks are numbered `X` and `X#2` in the order of the file.
    Rule(Verdict.IDENTICAL, "source base_id fingerprint", COMPARED, among="is_open = 1"),
)
_IS_IN_DOUBT = """
    verdict IN ('ALIKE', 'ALIKE_IN_ROUND')
    OR (verdict = 'SAME' AND a.patron NOT NULL AND b.patron IS NULL)
    OR (verdict IN ('IDENTICAL', 'SAME') AND a.variant NOT IN ('standard', b.variant))
"""
_CLAIMED = (
    "is_open = 0 AND EXISTS (SELECT 1 FROM pairs JOIN rows ON rows.position = row "
    "WHERE record = records.position AND NOT is_shared AND rows.id <> records.id)"
)
ID_TAKEN = Rule(Verdict.ID_TAKEN, "source id", COMPARED, _CLAIMED, is_shared=True)


class Pairing:
    """Call `start` for each file, then `add_row` for each of its rows, then `choose_records`."""

    def __init__(self) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(_CACHE)
        self.turns = 0
        """How many rounds or papers the file is compared with."""
        self._turns_in: dict[str, int] = {}
        self._shapes: dict[tuple[str | int | None, frozenset[str]], int] = {}
        self._shapes_in: dict[str, list[int]] = {}
        self.start()

    def has_stream(self, stream: str) -> bool:
        return stream in self._turns_in

    def load(self, stream: str, records: list[tuple[int, int, bool, Values]]) -> None:
        """Keep a stream's records for later files too. Each is a position, a turn, whether it is
        void, and its values. Turns count from 0, and the bets of one round share theirs."""
        self.db.execute("DELETE FROM loaded WHERE stream = ?", (stream,))
        self.db.executemany(
            f"INSERT INTO loaded VALUES (?, ?, ?, ?, ?{', ?' * len(_FIELDS)})",
            [(at, stream, turn, void, *self._cells(values)) for at, turn, void, values in records],
        )
        self._turns_in[stream] = len({turn for _, turn, _, _ in records})

    def forget(self, stream: str) -> None:
        self._turns_in.pop(stream, None)

    def start(self) -> None:
        self.db.executescript(_OF_A_FILE)

    def add_row(self, place: int, is_void: bool, values: Values) -> None:
        sql = f"INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?{', ?' * len(_FIELDS)})"
        is_added = self.db.execute(
            sql, (place, not is_void, is_void, *self._cells(values))
        ).rowcount
        if not (is_added or is_void):
            # It repeats an earlier row, id and all, and so is a duplicate whatever that one is.
            self.db.execute("INSERT INTO pairs VALUES (?, 0, 'IDENTICAL', 1, 0)", (place,))

    def _cells(self, values: Values) -> list[str | int | None]:
        present = frozenset(name for name, value in values.items() if value is not None)
        shape = self._shapes.setdefault((values["type"], present), len(self._shapes))
        return [shape, *map(values.get, _FIELDS)]

    def choose_records(self, streams: Iterable[str]) -> None:
        """Compare the rows with these streams. Their turns are numbered in one `sequence`."""
        self.db.executescript(
            "DROP TABLE IF EXISTS gists; CREATE TABLE gists (gist PRIMARY KEY) WITHOUT ROWID;"
            "INSERT OR IGNORE INTO gists SELECT gist FROM rows"
        )
        self.turns = 0
        for stream in streams:
            self.db.execute(
                f"INSERT INTO records SELECT position, 1, is_void, shape, {_COLUMNS}, turn + ?, "
                "'', 0 FROM loaded INDEXED BY loaded_streams WHERE stream = ? AND gist IN gists",
                (self.turns, stream),
            )
            self.turns += self._turns_in[stream]
        for side in ("rows", "records"):
            shapes = self.db.execute(f"SELECT DISTINCT shape FROM {side} ORDER BY shape")
            self._shapes_in[side] = [shape for (shape,) in shapes]

    def joins(self, rule: Rule) -> list[tuple[int, int, list[str]]]:
        """A shape of rows, a shape of records, and the columns in which the two must be equal.

        Those with the most to compare come first.
        """
        shapes, equal, joins = list(self._shapes), set(rule.equal.split()), []
        compared = set(COMPARED.split()) - set(rule.may_differ.split())
        for of_rows, of_records in product(self._shapes_in["rows"], self._shapes_in["records"]):
            (row_type, in_row), (record_type, in_record) = shapes[of_rows], shapes[of_records]
            in_both = in_row & in_record
            if row_type == record_type and equal <= in_both:
                names = sorted(equal | (compared & in_both))
                joins.append((of_rows, of_records, [f'"{name}"' for name in names]))
        return sorted(joins, key=lambda join: -len(join[2]))

    def has_open_rows(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM rows WHERE is_open = 1").fetchone())

    def apply(self, *rules: Rule) -> None:
        """Pair the rows that have no record yet. Among equals, the first row gets the first."""
        for rule in rules:
            if not self.has_open_rows():
                return
            for of_rows, of_records, names in self.joins(rule):
                columns = ", ".join(["gist", *names])
                records = f"FROM records WHERE {rule.among} AND shape = {of_records}"
                if not self.db.execute(f"SELECT 1 {records}").fetchone():
                    continue
                rank = f"row_number() OVER (PARTITION BY {columns} ORDER BY position)"
                # Sorting both sides together takes n log n. SQLite may take n * n for a join.
                self.db.execute(
                    "INSERT INTO pairs SELECT row, record, ?, ?, ? FROM (SELECT row, min(record) "
                    f"OVER (PARTITION BY {columns}, rank) AS record FROM ("
                    f"SELECT position AS row, NULL AS record, {columns}, "
                    f"{1 if rule.is_shared else rank} AS rank "
                    f"FROM rows WHERE is_open = 1 AND shape = {of_rows} "
                    f"UNION ALL SELECT NULL, position, {columns}, {rank} {records}"
                    ")) WHERE row NOT NULL AND record NOT NULL",
                    (rule.verdict.name, rule.is_shared, rule.is_weak),
                )

    def mark_missed(self) -> None:
        """Find the records of `MISSED`. A marker's payments belong with the marker."""
        self.db.execute(
            "UPDATE records SET is_missed = 1 WHERE is_open = 1 AND sheet NOT NULL AND "
            "(sheet IN (SELECT sheet FROM records WHERE is_open = 0) "
            "OR marker IN (SELECT number FROM records WHERE is_open = 0))"
        )

    def drop_weak_pairs(self, unless: str) -> None:
        """Undo the pairs of weak rules, but for those that meet a condition in SQL."""
        self.db.execute(f"DELETE FROM pairs WHERE is_weak AND NOT ({unless})")
        self.db.execute("UPDATE pairs SET is_weak = 0 WHERE is_weak")

    def release(self, place: int) -> None:
        """The user says that this row is not its record, so another row may be."""
        record = "SELECT record FROM pairs WHERE row = ?"
        self.db.execute(f"UPDATE records SET is_open = 1 WHERE position = ({record})", (place,))

    def turn_to_void_rows(self) -> None:
        """Void rows come last, so that they take no record from a row that stands."""
        self.db.execute("UPDATE rows SET is_open = is_void WHERE is_open = 1 OR is_void")

    def pair_of(self, place: int) -> Pair | None:
        cells = self.db.execute(
            "SELECT verdict, record, b.id, b.source, b.table_name, b.patron, b.time NOT NULL, "
            f"b.has_bet NOT NULL, b.is_void, {_IS_IN_DOUBT} FROM pairs "
            "LEFT JOIN rows a ON a.position = row LEFT JOIN records b ON b.position = record "
            "WHERE row = ?",
            (place,),
        ).fetchone()
        return Pair(Verdict[cells[0]], *cells[1:]) if cells else None

    def is_paired(self, position: int) -> bool:
        return bool(self.db.execute("SELECT 1 FROM pairs WHERE record = ?", (position,)).fetchone())

    def has_row(self, id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM rows WHERE id = ?", (id,)).fetchone())
