"""Handlers that open, staff and close a table, and change its limits."""

from msgspec.structs import replace

from ledger.aggregates.opening import Opening, cure
from ledger.aggregates.shoe import Shoe
from ledger.decisions.chip_sets import with_kinds_of_sets
from ledger.decisions.openings import (
    latest_opening,
    moved_openings,
    opening_at,
    opening_before,
    require_open,
    take_day_of_opening,
)
from ledger.decisions.retiming import carry_shoe
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import streams, tables
from ledger.records.commands import Command


def open_table(work: UnitOfWork, command: Command[tables.TableOpened]) -> None:
    command = with_kinds_of_sets(work, command)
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


def supersede(work: UnitOfWork, command: Command[tables.OpeningSuperseded]) -> None:
    at = command.at or ""
    opening = opening_at(work, command.table, at)
    if not opening.spans(at):
        raise Refusal(
            "table-not-open", "table {table} has no opening to supersede", table=command.table
        )
    work.day = opening.day
    opening.record(command.proposal)


def change_staff(work: UnitOfWork, command: Command[tables.StaffChanged]) -> None:
    opening = take_day_of_opening(work, command)
    opening.record(command.proposal)
    if opening.shoe and opening.rules and opening.is_live:
        work.get(Shoe, opening.shoe).record(opening.attendance(with_rules=False))


def change_rules(work: UnitOfWork, command: Command[tables.RulesChanged]) -> None:
    opening = require_open(work, command)
    opening.change_rules(command.proposal)
    if opening.shoe and opening.rules and opening.is_live:
        attended = opening.attendance(with_rules=True)
        work.get(Shoe, opening.shoe).record(replace(attended, new_limits=True))


def close_table(work: UnitOfWork, command: Command[tables.TableClosed]) -> None:
    command = with_kinds_of_sets(work, command)
    opening, moved = require_open(work, command), moved_openings(work, command.table).places
    before = work.before(streams.prefix("table", command.table), opening.id)
    # Loading an opening is slow, and only a late or moved one can still be open before this one.
    is_late = streams.parts(before)[-1] > streams.parts(opening.id)[-1]
    # So can one that was superseded, whose closer may have the very time of the next opener.
    may_be_open = is_late or moved or opening.opened_at == command.at
    earlier = opening_before(work, command.table, opening.place) if may_be_open else None
    if earlier and earlier.opener and earlier.is_open:
        if opening.opened_at == command.at and (is_late or moved or earlier.superseded):
            opening = earlier
        elif (is_late or moved) and earlier.id not in moved and not earlier.superseded:
            raise Refusal(
                "table-already-open",
                "the late opening {record} at table {table} has no closer, "
                "and this one would overlap the next opening",
                "send that closer first, with an <field at> no later than the next opener's; "
                "{cure}",
                field="at",
                record=earlier.opener.record,
                table=command.table,
                cure=cure(work, earlier.opener),
            )
    work.day = opening.day
    opening.record(command.proposal)
    if opening.superseded:
        # Its shoe has passed to the next opening.
        return
    if opening.shoe and (shoe := work.get(Shoe, opening.shoe)).unfinished():
        opening.record(tables.GapReported(f"the table closed during round {shoe.unfinished()}"))
        shoe.interrupt()
    if opening.id in moved:
        carry_shoe(work, command.table, opening)
