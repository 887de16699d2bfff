"""Handlers of the audit's settings and of the month's end."""

from ledger.aggregates.base import Aggregate, require_signers
from ledger.aggregates.settings import Closings
from ledger.decisions.cash import enter
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import accounting, floor, streams
from ledger.records.commands import Command
from ledger.values.days import days_of_month


def set_table(work: UnitOfWork, command: Command[floor.TableSet]) -> None:
    work.get(Aggregate, streams.REGISTER).record(command.proposal)


def say_not_opened(work: UnitOfWork, command: Command[floor.TableNotOpened]) -> None:
    work.day = command.proposal.for_day
    enter(work, command)


def set_tolerance(work: UnitOfWork, command: Command[floor.ToleranceSet]) -> None:
    require_signers(command.proposal.signed)
    work.get(Aggregate, streams.TOLERANCES).record(command.proposal)


def set_free_items(work: UnitOfWork, command: Command[floor.FreeItemsSet]) -> None:
    require_signers(command.proposal.signed)
    work.get(Aggregate, streams.FREE_ITEMS).record(command.proposal)


def close_month(work: UnitOfWork, command: Command[accounting.MonthClosed]) -> None:
    month = command.proposal.month
    require_signers(command.proposal.signed)
    if work.recorded_at <= work.calendar.end_of(days_of_month(month)[1]):
        raise BadRecord(
            "not-ready-to-sign",
            "{month} is not over",
            "check the month",
            field="month",
            month=month,
        )
    if closing := Closings(work.history(streams.CLOSINGS)).of(month):
        raise BadRecord(
            "already-exists",
            "{month} is closed already, by record {record}",
            "to open it again, <act void> that record",
            field="month",
            month=month,
            record=closing.record,
        )
    work.get(Aggregate, streams.CLOSINGS).record(command.proposal)


def require_last_closing(work: UnitOfWork, closing: accounting.MonthClosed) -> None:
    """Months open again in the reverse order of their closing."""
    later = [
        other
        for other in Closings(work.history(streams.CLOSINGS)).standing
        if other.position > closing.position
    ]
    if later:
        raise BadRecord(
            "not-amendable",
            "{month} has been closed since, and keeps every earlier month closed",
            "first <act void> record {record}",
            field="of",
            month=later[-1].month,
            record=later[-1].record,
        )


def set_chart(work: UnitOfWork, command: Command[accounting.ChartSet]) -> None:
    work.get(Aggregate, streams.CHART).record(command.proposal)


def note_export(
    work: UnitOfWork, command: Command[accounting.JournalExported | accounting.JournalPosted]
) -> None:
    if not 1 <= command.proposal.basis <= work.position:
        raise Refusal(
            "unknown-reference",
            "there is no position {position}",
            "give the one that the export states",
            field="position",
            position=command.proposal.basis,
        )
    work.get(Aggregate, streams.EXPORTS).record(command.proposal)
