"""The handler that defines a chip set, and the look-up of the sets that other records name."""

from typing import TypeVar

from msgspec.structs import replace

from ledger.aggregates.chip_sets import ChipSets
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.events import streams
from ledger.events.amendments import RecordCorrected
from ledger.events.cash import ChipsRequested, SlipWritten
from ledger.events.chip_sets import CASH_CHIPS, ChipSetDefined
from ledger.events.play import BetPlaced
from ledger.events.tables import TableClosed, TableOpened
from ledger.records.commands import Command

InOneSet = TypeVar("InOneSet", bound=BetPlaced | SlipWritten | ChipsRequested | RecordCorrected)
WithSets = TypeVar("WithSets", bound=TableOpened | TableClosed | RecordCorrected)


def define_chip_set(work: UnitOfWork, command: Command[ChipSetDefined]) -> None:
    work.get(ChipSets, streams.CHIP_SETS).define(command.proposal)


def with_set_kind(work: UnitOfWork, command: Command[InOneSet]) -> Command[InOneSet]:
    """The command, with the kind of its `chip_set`. It refuses a set that is not defined."""
    name = command.proposal.chip_set
    if name is None and command.proposal.set_kind is None:
        return command
    sets = work.get(ChipSets, streams.CHIP_SETS)
    kind = sets.kind_of(name) if name and name != CASH_CHIPS else None
    return replace(command, proposal=replace(command.proposal, set_kind=kind))


def with_kinds_of_sets(work: UnitOfWork, command: Command[WithSets]) -> Command[WithSets]:
    """Like `with_set_kind`, for the `sets` of a tray."""
    if not (counts := command.proposal.sets):
        return command
    counts = work.get(ChipSets, streams.CHIP_SETS).with_kinds(counts)
    return replace(command, proposal=replace(command.proposal, sets=counts))
