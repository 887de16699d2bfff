"""The rows behind the analysts' views, as they stand at one position."""

from collections import defaultdict

from msgspec import Struct, field
from msgspec.structs import astuple

from ledger.events import streams
from ledger.values.days import Calendar
from projections.books.movements import AT_A_TABLE
from projections.books.period import Period
from projections.books.postings import OPENER
from projections.books.snapshot import Snapshot
from projections.journal.accounts import component, of_table
from projections.journal.lines import line_of
from projections.journal.trays import TABLE_LINES, Flows
from projections.play.summary import PlayTotals, ShoePlay
from projections.views.tables import Table


class ShoeHour(Struct, gc=False):
    """One shoe's play within one opening and one hour. From `player` on, it is a `PlayTotals`."""

    shoe: str
    n: int
    day: str
    table: str = field(name="table_name")
    hour: str
    """On the property's clock, such as `2026-03-08 21:00:00`. It is "" for play with no time."""
    is_hand_history: bool
    has_bets: bool
    is_win_unknown: bool
    """This and `has_bets` are of all the shoe's play in the opening."""
    player: int
    banker: int
    tie: int
    void: int
    bets: int
    handle: int
    theoretical: int
    paid: int
    assessed: int
    marked: int


class JournalLine(Struct, gc=False):
    """The memo and the accounts of one kind of line at one table, for SQL to look up."""

    table: str = field(name="table_name")
    line: str
    """A field of `Flows`, or a movement's kind, nature, movement and holder, with `/`."""
    is_at_table: bool
    """Whether it is in the table's entry, and not the cage's."""
    component: str
    """The table's name in the ids of entries."""
    memo: str
    debit: str
    credit: str


class Reach(Struct, gc=False):
    """The one row that says how far the views have got, and in what units they are."""

    position: int
    recorded_at: str
    today: str
    currency: str
    decimal_places: int
    timezone: str


SHOE_HOURS = Table("shoe_hours", ShoeHour)
JOURNAL_LINES = Table("journal_lines", JournalLine)
REACH = Table("reach", Reach)


def changed_shoes(snapshot: Snapshot, after: int) -> list[str]:
    """The shoes with an event after a position, or whose opening has been moved since."""
    if not after:
        return snapshot.shoes(Period())
    shoes = snapshot.reader.streams_between(after, snapshot.position, streams.SHOES)
    for moves in snapshot.moved.moves.values():
        if moves[-1].position > after:
            for day in {move.from_day for move in moves}:
                shoes.update(snapshot.shoes(Period.of_day(day), moves[-1].table))
    return sorted(shoes)


def shoe_hours(snapshot: Snapshot, shoes: list[str]) -> list[ShoeHour]:
    """In order of shoe."""
    rows = []
    for shoe, summary in sorted(snapshot.summaries(shoes), key=lambda pair: pair[0]):
        hours = (
            (part, hour, totals)
            for part in summary.parts
            for hour, totals in _by_hour(part, snapshot.calendar).items()
        )
        for n, (part, hour, totals) in enumerate(hours):
            place = part.day or "", streams.table_of(shoe), hour
            facts = not part.opening, part.has_bets, part.is_win_unknown
            rows.append(ShoeHour(shoe, n, *place, *facts, *astuple(totals)))
    return rows


def _by_hour(part: ShoePlay, calendar: Calendar) -> dict[str, PlayTotals]:
    hours: dict[str, PlayTotals] = defaultdict(PlayTotals)
    for quarter, totals in sorted(part.quarters.items()):
        hour = ""
        if quarter:
            local = calendar.local(f"{quarter}Z")
            hour = f"{local[:10]} {local[11:13]}:00:00"
        hours[hour] += totals
    return hours


def journal_lines(snapshot: Snapshot, after: int) -> list[JournalLine]:
    """The journal lines that the postings after a position may need, by table and line."""
    postings, lines = snapshot.postings, []
    for (table,) in postings.since(after, "DISTINCT table_name", f"kind = '{OPENER}'"):
        for name, line in zip(Flows.__struct_fields__, TABLE_LINES, strict=True):
            lines.append(_journal_line(table, name, line, is_at_table=True))
    columns = "DISTINCT marker_table, kind, nature, movement, holder"
    for table, kind, *rest in postings.since(after, columns, "movement <> ''"):
        if moved := line_of(kind, *rest):
            name = "/".join([kind, *rest])
            lines.append(_journal_line(table, name, moved, is_at_table=kind in AT_A_TABLE))
    return sorted(lines, key=lambda line: (line.table, line.line))


def _journal_line(
    table: str, name: str, line: tuple[str, str, str], *, is_at_table: bool
) -> JournalLine:
    memo, debit, credit = line
    accounts = of_table(debit, table), of_table(credit, table)
    return JournalLine(table, name, is_at_table, component(table), memo, *accounts)


def reach(snapshot: Snapshot) -> Reach:
    currency, zone = snapshot.currency, snapshot.calendar.zone.key
    return Reach(
        snapshot.position, snapshot.now, snapshot.today, currency.code, currency.places, zone
    )
