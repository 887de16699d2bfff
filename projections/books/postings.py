"""Postings: the rows of the books, and how they are read.

A posting never changes. When the ledger learns that an amount has another value, day, table or
patron, it appends a reversal of the standing posting, and then a new one.
"""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import merge
from itertools import chain, count, groupby
from operator import attrgetter

from msgspec import Struct, field, json

from ledger.events import streams
from ledger.events.cash import ForeignCash
from ledger.events.chip_sets import SetKind
from ledger.events.money_kinds import MONEY_KINDS, MoneyKind
from ledger.events.play import BetPlaced
from ledger.store.database import Database, Rows
from projections.books.period import Period
from projections.views.storage import decode_row
from projections.views.tables import Table, distinct, one_of

# The kinds of posting, beyond the names in `MONEY_KINDS`. These are of no drop or win:
TRANSFER, SPOILED = "transfer", "spoiled slip"
RECOVERED = {"write-off": "write-off recovered", "settlement": "settlement recovered"}
KEPT_COMMISSION = "commission paid before a correction"
# What a box held. The first two are part of its count, and the others are beside it:
FOREIGN, VOUCHERS = "foreign cash", "vouchers"
FREE_APART, FREE_IN_DROP = "free items", "free items in the drop"
BOX_PARTS = FOREIGN, VOUCHERS, FREE_APART, FREE_IN_DROP
# These move a sum from one balance to another:
CHECK_PAID, CHECK_WRITTEN_OFF = "returned check paid", "returned check written off"
APPLIED = "payment no longer unmatched"
# A programme begins with one of the first, which have no amount, and ends with the last:
PROGRAM_OPENINGS = {"turnover": "programme on turnover", "loss": "programme on loss"}
REBATE_ACCRUED, REBATE_SETTLED = "rebate accrued", "rebate settled"
# These have no amount, and say what else happened at a table:
GAP, STAFF, SUPERSEDED = "gap", "staff", "superseded"
QUARANTINED, REFUSED, NOT_OPENED = "quarantined", "refused", "not opened"
# These tell the checks where to look:
ODD_HANDOVER, PAID_EARLY, NOTICE = "odd handover", "paid before issue", "notice"
OPENER, CLOSER, COUNT, REQUEST = "opener", "closer", "count", "request"
COPY, GOODWILL = "cage copy", "goodwill"
BETS = frozenset(name for name, kind in MONEY_KINDS.items() if kind.event is BetPlaced)
SLIPS = "fill", "credit", SPOILED
BEGINNINGS = "issued", "brought_forward"
"""The movements with which a marker begins."""
UNBOOKED = "unbooked"
"""The `holder` of a deposit or a withdrawal that the journal leaves out: see `CageCash.booked`."""

UNNAMED = "patron = '' AND kind NOT IN ('opener', 'closer', 'count', 'fill', 'credit')"
"""What selects the postings that could name a patron and do not. They have an index."""

Key = tuple[int, int]
"""A posting's `subject` and `part`."""
_IN_ORDER = attrgetter("position", "n")
_FEW_DAYS = 32
_KEY_LENGTH = 256
_LAST_ID = "\U0010ffff" * _KEY_LENGTH


class Detail(Struct, frozen=True, omit_defaults=True):
    """What only a few kinds of posting have, and no query selects by."""

    shift: str | None = None
    game: str | None = None
    has_rules: bool = False
    every_bet: bool = True
    dealer: str | None = None
    supervisor: str | None = None
    seat: str | None = None
    signers: int | None = None
    """How many people signed a paper, if it names any or must."""
    sealed_day: str | None = None
    """For what stays with its round: the day in its event."""
    is_placed: bool = False
    """Whether that event did not simply follow on in its table's live shoe."""
    issued: str | None = None
    """For an opening balance: the day from which it ages."""
    foreign_cash: ForeignCash | None = None
    is_unbooked_debt: bool = False
    """For an advance that names a marker: whether an earlier release recorded it as no debt."""
    sets: tuple[tuple[str, SetKind, int], ...] = ()
    """For an opener or a closer: the name, kind and amount of each set beside its cash chips."""
    chip_set: str | None = None
    set_kind: SetKind | None = None
    is_loss_unknown: bool = False
    """For a settlement: whether it paid nothing, for want of a loss to pay on."""


class Posting(Struct, gc=False):
    """One amount in the books. Text that it lacks is ""."""

    position: int
    """Of the event by which the ledger learned of it."""
    n: int
    """Its place among the postings of that event."""
    sign: int
    """-1 for a reversal, which is otherwise the row that it reverses, with the amount negated."""
    subject: int
    """The position of the event that first stated it."""
    part: int
    """It tells apart the postings of one subject, and is 0 for the subject's own amount."""
    kind: str
    day: str
    """The gaming day on which it counts."""
    table: str = field(name="table_name")
    opening: int
    """The position of its opening's opener, or 0."""
    own_day: str
    """The gaming day of its time. Cash reports go by this."""
    at: str
    amount: int = 0
    patron: str = ""
    """For a marker's payment, the marker's patron."""
    amendments: str = ""
    """The positions of its corrections and void, with spaces between."""
    is_void: bool = False
    serial: str = ""
    """Where it sorts in its series: a table's openings, a book of slips or markers, or copies.
    The opening and the settlement of a programme have its stream."""
    marker: str = ""
    """The stream of its marker. A payment that names no marker has one of its own."""
    movement: str = ""
    """It has one if the journal takes it by itself, and not through its table's totals."""
    holder: str = ""
    nature: str = ""
    marker_table: str = ""
    """Where a marker moved. For the cage's own movements, the table that issued it."""
    detail_json: str = field(default="{}", name="detail")

    @property
    def key(self) -> Key:
        return self.subject, self.part

    @property
    def detail(self) -> Detail:
        return detail_in(self.detail_json)

    @property
    def money(self) -> MoneyKind | None:
        return MONEY_KINDS.get(self.kind)

    @property
    def positions(self) -> list[int]:
        """Its subject's, and those of its amendments."""
        return [self.subject, *map(int, self.amendments.split())]

    @property
    def order(self) -> tuple[str, int]:
        """Where it sorts in order of time."""
        return self.at, self.part if self.part > 0 else self.subject


POSTINGS = Table("postings", Posting)


@lru_cache(maxsize=4096)
def detail_in(text: str) -> Detail:
    return decode_row(text.encode(), Detail)


@lru_cache(maxsize=4096)
def detail_json(detail: Detail) -> str:
    return json.encode(detail).decode()


@lru_cache(maxsize=8192)
def series_of(kind: str, name: str) -> str:
    """The start of the serials of one table's openings, or of one series of markers."""
    return f"{streams.short(streams.name(kind, name))}/"


def standing(postings: Iterable[Posting]) -> list[Posting]:
    """The postings that are not reversed, in the order of their subjects."""
    by_key: dict[Key, Posting] = {}
    for posting in sorted(postings, key=_IN_ORDER):
        if posting.sign > 0:
            by_key[posting.subject, posting.part] = posting
        else:
            by_key.pop((posting.subject, posting.part), None)
    return [by_key[key] for key in sorted(by_key)]


class PostingReader:
    """The postings up to a position. The newest may be in a database of their own."""

    def __init__(self, parts: Sequence[tuple[Database, int]]) -> None:
        """Each part is a database, and the position up to which it is read."""
        self.parts = [part for part in parts if part[1] > 0]
        self.position = max((position for _, position in parts), default=0)

    def until(self, position: int) -> "PostingReader":
        return PostingReader([(db, min(last, position)) for db, last in self.parts])

    def query(
        self,
        select: str,
        where: str,
        *parameters: object,
        then: str = "",
        in_select: Sequence[object] = (),
    ) -> Rows:
        """The rows of each part in turn. So with GROUP BY in `then`, a group may come twice.

        `parameters` are those of `where`, and `in_select` those of `select`.
        """
        # `+ 0` keeps the planner from reading every posting in order of position.
        sql = f"SELECT {select} FROM postings WHERE position + 0 <= ? AND {where} {then}"
        return [
            row
            for db, last in self.parts
            for row in db.query_values(sql, *in_select, last, *parameters)
        ]

    def since(self, after: int, select: str, where: str = "true") -> Rows:
        """Like `query`, among the postings after a position."""
        sql = f"SELECT {select} FROM postings WHERE position > ? AND position <= ? AND {where}"
        return [row for db, last in self.parts for row in db.query_values(sql, after, last)]

    def select(self, where: str, *parameters: object) -> list[Posting]:
        """The postings that meet a condition, reversals too, in order."""
        where = f"position + 0 <= ? AND {where}"
        return [p for db, last in self.parts for p in POSTINGS.select(db, where, last, *parameters)]

    def among(
        self, column: str, values: Collection[object], where: str, *parameters: object
    ) -> list[Posting]:
        batches = (
            self.select(f"{where} AND {condition}", *parameters, *batch)
            for condition, batch in one_of(column, values)
        )
        return sorted((posting for postings in batches for posting in postings), key=_IN_ORDER)

    def in_period(self, period: Period, table: str | None, where: str = "true") -> list[Posting]:
        if table is None:
            return self.select(f"day BETWEEN ? AND ? AND {where}", *period.ends)
        # Given a range of days, SQLite would read the table's postings of all time.
        days = dict.fromkeys(period.ends)
        on_days = "day = ?" if len(days) == 1 else "day BETWEEN ? AND ?"
        return self.select(f"{on_days} AND table_name = ? AND {where}", *days, table)

    def timed_in(self, period: Period, where: str = "true") -> list[Posting]:
        """The postings whose own time is in a period, whichever day they count on."""
        same = self.select(f"day BETWEEN ? AND ? AND own_day = day AND {where}", *period.ends)
        others = self.select(
            f"own_day BETWEEN ? AND ? AND own_day <> day AND {where}", *period.ends
        )
        return sorted(same + others, key=_IN_ORDER) if others else same

    def of_subjects(self, subjects: Collection[int]) -> list[Posting]:
        first = self.among("position", subjects, "subject = position")
        return sorted(first + self.among("subject", subjects, "subject <> position"), key=_IN_ORDER)

    def of_markers(self, markers: Collection[str]) -> list[Posting]:
        return self.among("marker", markers, "marker <> ''")

    def first_positions(self, markers: Collection[str], gone: Container[int]) -> dict[str, int]:
        """Where each of these markers begins in the log, without the subjects that are `gone`."""
        rows = (
            self.query("position, marker, subject", f"marker <> '' AND {where}", *batch)
            for where, batch in one_of("marker", markers)
        )
        latest_first = sorted(chain.from_iterable(rows), reverse=True)
        return {marker: at for at, marker, subject in latest_first if subject not in gone}

    def of_patrons(
        self, patrons: Collection[str], where: str = "true", *parameters: object
    ) -> list[Posting]:
        return self.among("patron", patrons, f"patron <> '' AND {where}", *parameters)

    def patrons(self, period: Period, where: str) -> Iterator[str]:
        """The ids in those of a period's postings that meet a condition, in order."""
        return self._in_order("patron", ("", _LAST_ID), period, where)

    def serials(self, period: Period, series: str) -> Iterator[str]:
        """The serials of a series that ever counted in a period, in order."""
        return self._in_order("serial", (series, streams.end_of(series)), period, "true")

    def is_short(self, period: Period) -> bool:
        """Whether a period has so few days of postings that they are best read all at once."""
        return len(self.days(period)) <= _FEW_DAYS

    def _in_order(
        self, column: str, ends: tuple[str, str], period: Period, where: str
    ) -> Iterator[str]:
        """The values of an indexed column. Over many days, they are read as they are needed."""
        if self.is_short(period):
            # `|| ''` keeps the planner to the index of days.
            where = f"day BETWEEN ? AND ? AND {column} || '' BETWEEN ? AND ? AND {where}"
            rows = self.query(f"DISTINCT {column}", where, *period.ends, *ends)
            return iter(sorted({value for (value,) in rows if value}))
        # If PostgreSQL expects few rows to pass, it sorts all that are left at each step.
        passes = f"position <= ? AND day BETWEEN ? AND ? AND {where}"
        where = f"{column} <> '' AND CASE WHEN {passes} THEN 1 ELSE 0 END <> 0"
        of_parts = (_values(db, column, ends, where, last, *period.ends) for db, last in self.parts)
        return (value for value, _ in groupby(merge(*of_parts)))

    def with_serials(self, first: str, end: str) -> list[Posting]:
        """From one serial up to, but not including, another."""
        return self.select("serial <> '' AND serial >= ? AND serial < ?", first, end)

    def nearest(
        self, serial: str, step: int, gone: Container[int], where: str = "true", *parameters: object
    ) -> tuple[str, int] | None:
        """The serial and the subject of the posting before (-1) or after (1) one of a series.

        The subjects that are `gone` were taken back, and are passed over.
        """
        series = serial.rpartition("/")[0] + "/"
        bounds = (series, serial) if step < 0 else (serial, streams.end_of(series))
        where = f"serial <> '' AND serial > ? AND serial < ? AND {where}"
        found: list[tuple[str, int]] = []
        for part in self.parts:
            for limit in (16**power for power in count()):
                then = f"ORDER BY serial {'DESC' if step < 0 else 'ASC'} LIMIT {limit}"
                rows = PostingReader([part]).query(
                    "serial, subject", where, *bounds, *parameters, then=then
                )
                others = [(serial, subject) for serial, subject in rows if subject not in gone]
                if others or len(rows) < limit:
                    found += others[:1]
                    break
        return (max if step < 0 else min)(found, default=None)

    def serial_before(self, series: str, serial: str) -> str | None:
        """The last that any posting ever had."""
        where, order = "serial <> '' AND serial >= ? AND serial < ?", "ORDER BY serial DESC LIMIT 1"
        rows = self.query("serial", where, series, serial, then=order)
        return max((row[0] for row in rows), default=None)

    def serial_after(self, series: str, serial: str) -> str | None:
        where, order = "serial <> '' AND serial > ? AND serial < ?", "ORDER BY serial LIMIT 1"
        rows = self.query("serial", where, serial, streams.end_of(series), then=order)
        return min((row[0] for row in rows), default=None)

    def days(self, period: Period) -> set[str]:
        """The days of a period on which anything was ever posted."""
        of_parts = (distinct(db, POSTINGS.name, "day", period.ends, "true") for db, _ in self.parts)
        return set(chain.from_iterable(of_parts))


def _values(
    db: Database, column: str, ends: tuple[str, str], where: str, *parameters: object
) -> Iterator[str]:
    """`distinct`, for any indexed column of the postings."""
    if column != "patron" or db.dialect == "sqlite":
        yield from distinct(db, POSTINGS.name, column, ends, where, *parameters)
        return
    # PostgreSQL cannot keep an id as long as format 1 let in in order, so it keeps the start.
    key = f"substr(patron, 1, {_KEY_LENGTH})"
    for start in distinct(db, POSTINGS.name, key, ends, where, *parameters):
        if len(start) < _KEY_LENGTH:
            yield start
        else:
            sql = f"SELECT DISTINCT patron FROM {POSTINGS.name} WHERE {where} AND {key} = ?"
            yield from sorted(id for (id,) in db.query_values(sql, *parameters, start))
