"""Handlers that open, staff and close a table, and the search for the opening at a given time."""

from ledger.aggregates.opening import Opening
from ledger.aggregates.shoe import Shoe
from ledger.commands import Command, Proposal
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, streams, tables

AtTable = Command[Proposal] | Event
"""Anything with a `table` and a time."""


def latest_opening(work: UnitOfWork, table: str) -> Opening:
    opening = work.openings.get(table)
    if opening is None:
        stream = work.latest(streams.prefix("table", table))
        opening = work.openings[table] = work.get(Opening, stream)
    return opening


def opening_at(work: UnitOfWork, table: str, at: str) -> Opening:
    """The last opening that began at or before `at`. It may have closed since."""
    latest = latest_opening(work, table)
    if latest.opened_at <= at:
        return latest
    prefix = streams.prefix("table", table)
    return work.get(Opening, work.before(prefix, streams.end_of(f"{prefix}{at}/")))


def require_open(work: UnitOfWork, where: AtTable) -> Opening:
    """The opening that play or a closer belongs to. The events go into that opening's day."""
    at, opening = where.at or "", latest_opening(work, where.table)
    if at < opening.opened_at:
        opening = opening_at(work, where.table, at)
    if not opening.is_open:
        # A late opening ends at the very time at which the next began.
        prefix = streams.prefix("table", where.table)
        opening = work.get(Opening, work.before(prefix, prefix + at))
    if not opening.is_open:
        raise Refusal(
            "table-not-open",
            f"table {where.table} is not open at that time; send its `open_table` first, "
            "or check `table` and `at`",
        )
    work.day = opening.day
    return opening


def take_day_of_opening(work: UnitOfWork, command: Command[Proposal]) -> Opening:
    """Put the command's events in the day of the opening that spans its time, if one does."""
    opening = opening_at(work, command.table, command.at or "")
    if opening.spans(command.at or ""):
        work.day = opening.day
    return opening


def open_table(work: UnitOfWork, command: Command[tables.TableOpened]) -> None:
    table, at = command.table, command.at or ""
    before = opening_at(work, table, at)
    late = before is not latest_opening(work, table)
    stream = streams.opening(table, at, work.position + 1)
    opening = work.start_under(Opening, streams.prefix("table", table), stream)
    del work.openings[table]
    work.day = command.proposal.for_day or work.day
    opening.open(command, before, late=late)
    work.aggregates.pop(before.id)
    if opening.shoe and opening.rules:
        work.get(Shoe, opening.shoe).record(opening.attendance(with_rules=True))


def change_staff(work: UnitOfWork, command: Command[tables.StaffChanged]) -> None:
    opening = take_day_of_opening(work, command)
    opening.record(command.proposal)
    if opening.shoe and opening.rules and opening.is_open:
        work.get(Shoe, opening.shoe).record(opening.attendance(with_rules=False))


def close_table(work: UnitOfWork, command: Command[tables.TableClosed]) -> None:
    prefix = streams.prefix("table", command.table)
    opening = require_open(work, command)
    before = work.before(prefix, opening.id)
    # Only an opening that was entered after this one can still be open before it.
    is_late = streams.parts(before)[-1] > streams.parts(opening.id)[-1]
    if is_late and (earlier := work.get(Opening, before)).opener and earlier.is_open:
        if opening.opened_at != command.at:
            raise Refusal(
                "table-already-open",
                f"the late opening {earlier.opener.record} at table {command.table} has no closer, "
                "and this one would overlap the next opening; send that closer first, with an "
                "`at` no later than the next opener's",
            )
        opening = earlier
    work.day = opening.day
    opening.record(command.proposal)
    if opening.shoe and (shoe := work.get(Shoe, opening.shoe)).unfinished():
        opening.record(tables.GapReported(f"the table closed during round {shoe.unfinished()}"))
        shoe.interrupt()
