"""Handlers of rebate programmes, and of the cap on their rates."""

from ledger.aggregates.base import Aggregate, require_signers
from ledger.aggregates.program import Program
from ledger.aggregates.settings import RebateCaps
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord
from ledger.events import streams
from ledger.events.programs import ProgramOpened, ProgramSettled, RebateCapSet, RollingMoved
from ledger.records.commands import Command
from ledger.values.money import percent


def open_program(work: UnitOfWork, command: Command[ProgramOpened]) -> None:
    terms = command.proposal
    if cap := RebateCaps(work.history(streams.REBATE_CAPS)).exceeded_by(terms, command.day or ""):
        raise BadRecord(
            "bad-value",
            "a rebate of {rate} is above the cap of {cap}, which holds from {day}",
            "lower the rate, or have two auditors change the cap with <act set_rebate_cap>",
            field="rate",
            rate=percent(terms.rate),
            cap=percent(cap.rate),
            day=cap.from_day,
        )
    _program(work, terms.program).open(terms)


def move_rolling(work: UnitOfWork, command: Command[RollingMoved]) -> None:
    _program(work, command.proposal.program).move(command.proposal)


def settle_program(work: UnitOfWork, command: Command[ProgramSettled]) -> None:
    _program(work, command.proposal.program).settle(command)


def set_rebate_cap(work: UnitOfWork, command: Command[RebateCapSet]) -> None:
    require_signers(command.proposal.signed)
    work.get(Aggregate, streams.REBATE_CAPS).record(command.proposal)


def _program(work: UnitOfWork, name: str) -> Program:
    return work.get(Program, streams.program(name))
