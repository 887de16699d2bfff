"""Finds a table's opening at a given time.

An opening's stream is named by its opener's time, so the log's index of streams finds it. The few
whose time was corrected are listed in `MovedOpenings`, and are taken from there instead.
"""

from ledger.aggregates.opening import MovedOpenings, Opening, cure
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.tables import TableClosed
from ledger.messages import ByInterface, Message
from ledger.records.commands import Command, Proposal

AtTable = Command[Proposal] | Event
"""Anything with a `table` and a time."""
# HTTP has no such parameter, so it names the command line's option.
_LATE_PLAY = Message(
    ByInterface(
        command="late play joins its opening if it is posted, or imported with --quarantine",
        page="late play joins its opening if it is posted, or imported with <option quarantine>",
    )
)


def moved_openings(work: UnitOfWork, table: str) -> MovedOpenings:
    return work.get(MovedOpenings, streams.moved(table))


def opening_before(work: UnitOfWork, table: str, bound: str) -> Opening:
    """The last opening whose `place` is before `bound`. If there is none, one with no opener."""
    prefix, moved = streams.prefix("table", table), moved_openings(work, table).places
    stream = work.before(prefix, bound)
    while stream in moved:
        stream = work.before(prefix, stream)
    places = [(stream, stream), *((place, name) for name, place in moved.items() if place < bound)]
    return work.get(Opening, max(places)[1])


def latest_opening(work: UnitOfWork, table: str) -> Opening:
    opening = work.openings.get(table)
    if opening is None:
        end = streams.end_of(streams.prefix("table", table))
        opening = work.openings[table] = opening_before(work, table, end)
    return opening


def opening_at(work: UnitOfWork, table: str, at: str) -> Opening:
    """The last opening that began at or before `at`. It may have closed since."""
    latest = latest_opening(work, table)
    if latest.opened_at <= at:
        return latest
    return opening_before(work, table, streams.end_of(streams.prefix("table", table, at)))


def shoe_holder(work: UnitOfWork, table: str, at: str) -> Opening:
    """The opening that has the live shoe for play at a time: the latest, but for a late opening."""
    opening = opening_at(work, table, at)
    return opening if opening.is_live else latest_opening(work, table)


def require_live(work: UnitOfWork, where: AtTable) -> Opening:
    """The opening that play belongs to. The events go into that opening's day."""
    opening = require_open(work, where)
    if opening.superseded:
        raise Refusal(
            "table-not-open",
            "table {table} has been opened again since that time",
            "{late_play}",
            field="table",
            table=where.table,
            late_play=_LATE_PLAY,
        )
    return opening


def require_open(work: UnitOfWork, where: AtTable) -> Opening:
    """The opening that is open at a record's time. The events go into that opening's day."""
    at, opening = where.at or "", latest_opening(work, where.table)
    if at < opening.opened_at:
        opening = opening_at(work, where.table, at)
    while not opening.is_open and opening.opener and opening.opened_at == at:
        # A late opening ends at the very time at which the next began.
        opening = opening_before(work, where.table, opening.place)
    if not opening.is_open:
        if opening.closer and opening.spans(at):
            raise Refusal(
                "table-not-open",
                "table {table} was open at that time, but record {record} has closed it since",
                "{late_play}; {cure}",
                field="table",
                table=where.table,
                record=opening.closer.record,
                late_play=_LATE_PLAY,
                cure=cure(work, opening.closer),
            )
        raise Refusal(
            "table-not-open",
            "table {table} is not open at that time",
            "{remedy}",
            field="table",
            table=where.table,
            remedy=_remedy_if_not_open(work, where, opening),
        )
    work.day = opening.day
    return opening


def _remedy_if_not_open(work: UnitOfWork, where: AtTable, closed: Opening) -> Message:
    """It names a later opener or an earlier closer, if a wrong time on one may be the cause."""
    usual = Message("send its <act open_table> first, or check <field table> and <field at>")
    if isinstance(where, Command) and isinstance(where.proposal, TableClosed):
        entered_last = _entered_last(work, where.table)
        if entered_last.opener and entered_last.is_open and not entered_last.superseded:
            return Message(
                "the opener that was entered last has no closer; {cure}",
                cure=cure(work, entered_last.opener),
            )
    opener = latest_opening(work, where.table).opener
    suspect = opener if opener and (opener.at or "") > (where.at or "") else closed.closer
    if suspect is None:
        return usual
    return Message("{usual}; {cure}", usual=usual, cure=cure(work, suspect))


def _entered_last(work: UnitOfWork, table: str) -> Opening:
    """An opening's stream is named by its time, and then by its opener's position."""
    prefix = streams.prefix("table", table)
    stored = work.reader.stream_names(prefix, streams.end_of(prefix))
    names = [name for name in stored if streams.began_at(name) not in work.taken_back]
    return work.get(Opening, max(names, key=lambda name: name[-15:], default=prefix))


def take_day_of_opening(work: UnitOfWork, command: Command[Proposal]) -> Opening:
    """Put the command's events in the day of the opening that spans its time, if one does."""
    opening = opening_at(work, command.table, command.at or "")
    if opening.spans(command.at or ""):
        work.day = opening.day
    return opening
