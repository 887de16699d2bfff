"""The handler of voids and corrections. It finds the record named, and amends it by its kind."""

from typing import cast

from ledger.aggregates.amounts import Amount, Amounts, record_amendment
from ledger.aggregates.base import Aggregate
from ledger.aggregates.filings import DayFilings
from ledger.aggregates.marker import Marker
from ledger.aggregates.office import Alias
from ledger.aggregates.opening import account, account_of
from ledger.aggregates.program import Program
from ledger.aggregates.shoe import Shoe
from ledger.decisions.chip_sets import with_kinds_of_sets, with_set_kind
from ledger.decisions.holds import correct_hold
from ledger.decisions.openings import latest_opening
from ledger.decisions.payments import require_nothing_rests_on
from ledger.decisions.retiming import retime
from ledger.decisions.settings import require_last_closing
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import (
    Event,
    accounting,
    cage,
    cash,
    chip_sets,
    compliance,
    credit,
    floor,
    holds,
    office,
    play,
    programs,
    tables,
)
from ledger.events.amendments import Amendment, RecordCorrected
from ledger.messages import ByInterface, Template
from ledger.records.commands import Command


def amend(work: UnitOfWork, command: Command[Amendment]) -> None:
    fix = command.proposal if isinstance(command.proposal, RecordCorrected) else None
    correction = cast(Command[RecordCorrected], command)
    if fix:
        command = correction = with_kinds_of_sets(work, with_set_kind(work, correction))
    match target := work.referenced(command.proposal.of):
        case tables.TableOpened() | tables.TableClosed() if fix and (fix.to_time or fix.to_day):
            retime(work, correction, target)
        case holds.RecordHeld() if fix:
            correct_hold(work, correction)
        case cash.Sum() if not isinstance(target, holds.RecordHeld):
            _amend_amount(work, command, target)
        case play.BetPlaced() if fix:
            _correct_bet(work, correction, target)
        case programs.ProgramOpened() if not fix:
            work.get(Program, target.stream).amend(command, target)
        case compliance.PatronLinked():
            work.get(Alias, target.stream).amend(command, target)
        case cash.MarkerTransferred() if not fix:
            work.get(Marker, target.stream).void_transfer(command, target)
        case office.ExceptionExplained() if not fix:
            _void_explanation(work, command, target)
        case compliance.CtrFiled() if not fix:
            work.get(DayFilings, target.stream).void(command, target)
        case accounting.MonthClosed() if not fix:
            require_last_closing(work, target)
            _void_once(work, command, target)
        case (
            credit.CreditLimitSet()
            | floor.TableSet()
            | floor.TableNotOpened()
            | floor.ToleranceSet()
            | floor.FreeItemsSet()
            | chip_sets.ChipSetDefined()
            | programs.RebateCapSet()
            | accounting.JournalPosted()
            | compliance.AmendmentOrdered()
            | compliance.BatchWritten()
            | compliance.BatchSent()
            | compliance.PatronsDistinguished()
            | compliance.PartyNamed()
            | tables.GapReported()
        ) if not fix:
            _void_once(work, command, target)
        case _:
            raise BadRecord(
                "not-amendable",
                "record {record} cannot be {amended}",
                _REMEDIES.get(type(target), _OTHERWISE),
                field="of",
                record=command.proposal.of,
                amended="corrected" if fix else "voided",
            )


_OTHERWISE = "the manual's page on mending says what to send in its place"
_REMEDIES: dict[type, Template] = {
    play.BetPlaced: ByInterface(
        command="a bet is mended by <act cancel_bet>, <act correct>, <act void_round> "
        "or <act payout>",
        page="to mend a bet, cancel it, correct it, void its round or state its payout",
    ),
    holds.RecordHeld: "it is held, so <act release> or <act dismiss> it",
    cash.RequestReplied: "send another reply, which replaces it",
    tables.RulesChanged: "send another <act change_rules>, which replaces it",
    accounting.ChartSet: "send another <act set_chart>, which replaces it",
    **dict.fromkeys(
        (
            cash.MarkerTransferred,
            office.ExceptionExplained,
            compliance.CtrFiled,
            compliance.AmendmentOrdered,
            compliance.BatchSent,
            compliance.PatronsDistinguished,
            compliance.PartyNamed,
            credit.CreditLimitSet,
            floor.TableSet,
            floor.TableNotOpened,
            floor.ToleranceSet,
            floor.FreeItemsSet,
            chip_sets.ChipSetDefined,
            programs.ProgramOpened,
            programs.RebateCapSet,
            accounting.MonthClosed,
            accounting.JournalPosted,
            tables.GapReported,
        ),
        "<act void> it, and send it again",
    ),
}


def _amend_amount(work: UnitOfWork, command: Command[Amendment], target: cash.Sum) -> None:
    stream = work.get(Amounts, target.stream)
    if isinstance(target, cash.CageCash | cage.PaymentApplied):
        require_nothing_rests_on(work, target, command.proposal.of)
    before = _clearing(stream.amounts[target.position])
    stream.amend(command, target)
    if isinstance(target, cash.CommissionCleared):
        after = _clearing(stream.amounts[target.position])
        for (day, table, name, value), sign in ((before, 1), (after, -1)):
            if value:
                work.day = day
                latest_opening(work, table).owe(name, sign * value)


def _clearing(amount: Amount) -> tuple[str | None, str, str, int]:
    """The day, table and account whose marked commission an amount clears, and by how much."""
    return amount.event.day, amount.table, account_of(amount), amount.value


def _correct_bet(
    work: UnitOfWork, command: Command[RecordCorrected], target: play.BetPlaced
) -> None:
    """Commission that the bet marked goes with it to its new patron, as far as it is still owed."""
    shoe = work.get(Shoe, target.stream)
    round = shoe.rounds[target.round]
    bet = round.bet(target.position)
    was = account(bet.placed.patron, target.seat)
    shoe.correct_bet(command, target)
    now, opening = account(bet.placed.patron, target.seat), latest_opening(work, target.table)
    owed = min(bet.taken, opening.owed.get(was, 0))
    if owed and now != was and round.context.marks_commission:
        work.day = round.context.day
        opening.owe(was, -owed)
        opening.owe(now, owed)


def _void_explanation(
    work: UnitOfWork, command: Command[Amendment], target: office.ExceptionExplained
) -> None:
    """It takes back each of the record's explanations that no later one has replaced."""
    own = range(target.position, target.position + len(target.findings))
    standing = [f.stream for f in target.findings if work.history(f.stream)[-1].position in own]
    if not standing:
        raise Refusal(
            "already-voided",
            "explanation {record} is void, or has been replaced",
            field="of",
            record=command.proposal.of,
        )
    for stream in standing:
        record_amendment(work.get(Aggregate, stream), command, target)


def _void_once(work: UnitOfWork, command: Command[Amendment], target: Event) -> None:
    history = work.history(target.stream)
    if any(isinstance(event, Amendment) and event.target == target.position for event in history):
        raise Refusal(
            "already-voided",
            "record {record} is void already",
            field="of",
            record=command.proposal.of,
        )
    record_amendment(work.get(Aggregate, target.stream), command, target)
