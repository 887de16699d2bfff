"""The state of each table on a gaming day."""

from collections import defaultdict
from datetime import timedelta

from ledger.aggregates.act import sender_of
from ledger.aggregates.opening import Opening
from ledger.days import elapsed
from ledger.events import streams
from ledger.events.office import RequestsRefused
from projections.books.table_days import Books, TableDay
from projections.books.takings import takings
from projections.play.summary import ShoePlay
from projections.reports.rows import Cells, Count, Day, Money, added

SILENCE = timedelta(minutes=15)


class FloorFigures(Cells, frozen=True):
    drop: Money | None = None
    win: Money | None = None
    """While a table is open, this is its win by the cards."""
    statistical_drop: Money | None = None


class FloorRow(Cells, frozen=True):
    table: str
    status: str
    """As in `report drop`; or `history` if it has only a hand history, `left open` or `idle`."""
    figures: FloorFigures = FloorFigures()
    game: str | None = None
    dealer: str | None = None
    rounds: Count = 0
    last_play: Count | None = None
    """The position of its last bet or card."""
    open_since: Day | None = None


def floor(books: Books, day: str) -> tuple[list[FloorRow], FloorFigures]:
    """Every table that the ledger knows, and their totals. `books` are of that one day."""
    days, plays = {own.table: own for own in books.days}, defaultdict(list)
    for part in books.play.parts:
        plays[part.table].append(part)
    rows = [
        _in_use(table, days.get(table), plays[table])
        if table in days or table in plays
        else _idle(books, table, day)
        for table in books.as_of.tables()
    ]
    return rows, added(FloorFigures, (row.figures for row in rows))


def silent_tables(books: Books, now: str) -> dict[str, str]:
    """The open tables that have sent play, and nothing for a while, with when they last did.

    A table that is kept on paper sends no play, so it is never silent. What people enter for a
    table does not break its silence.
    """
    as_of = books.as_of
    live = {table for table, openings in books.openings.items() if openings[-1].is_live}
    shoes = (name for name in as_of.shoes(books.period) if name.startswith("shoe/"))
    summaries = as_of.summaries([name for name in shoes if streams.table_of(name) in live])
    lasts = [at for _, one in summaries for at in (one.last, *(p.last_play for p in one.parts))]
    play = as_of.reader.at(lasts)
    heard = dict.fromkeys((event.table for event in play), "")
    sent = (event for event in books.events if not isinstance(event, RequestsRefused))
    for event in (*play, *sent):
        if event.table in heard and event.at and not event.sender.startswith(sender_of("")):
            heard[event.table] = max(heard[event.table], min(event.at, event.recorded_at))
    return {table: at for table, at in heard.items() if at and elapsed(at, now) > SILENCE}


def _in_use(table: str, day: TableDay | None, plays: list[ShoePlay]) -> FloorRow:
    rounds = sum(sum(part.ends.values()) for part in plays)
    last = max((part.last_play for part in plays), default=None)
    if day is None:
        return FloorRow(table, "history", rounds=rounds, last_play=last)
    own, opening = takings(day), day.openings[-1] if day.openings else None
    figures = FloorFigures(
        own.drop, own.play_win if own.win is None else own.win, own.statistical_drop
    )
    game = opening.opener.game if opening and opening.opener else None
    dealer = opening.dealer if opening and opening.is_open else None
    return FloorRow(table, own.status, figures, game, dealer, rounds, last)


def _idle(books: Books, table: str, day: str) -> FloorRow:
    reader, prefix = books.as_of.reader, streams.prefix("table", table)
    last = reader.last_stream(prefix, prefix + books.as_of.ledger.calendar.end_of(day))
    opening = Opening(last or "").replay(reader.in_streams([last] if last else []))
    if opening.is_open and (opening.day or day) < day:
        return FloorRow(table, "left open", open_since=opening.day)
    return FloorRow(table, "idle")
