"""The handler of voids and corrections, of an amount, a link or a filing."""

from ledger.aggregates.amounts import Amount, Amounts, record_amendment
from ledger.aggregates.base import Aggregate
from ledger.aggregates.office import Alias, standing_filings
from ledger.aggregates.opening import account_of
from ledger.commands import Command
from ledger.decisions.tables import latest_opening
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import cash, compliance
from ledger.events.amendments import Amendment, RecordVoided


def amend(work: UnitOfWork, command: Command[Amendment]) -> None:
    match target := work.referenced(command.proposal.of):
        case cash.Sum():
            _amend_amount(work, command, target)
        case compliance.PatronLinked():
            work.get(Alias, target.stream).amend(command, target)
        case compliance.CtrFiled() if isinstance(command.proposal, RecordVoided):
            _void_filing(work, command, target)
        case _:
            raise BadRecord(
                "not-amendable",
                f"record {command.proposal.of} cannot be voided or corrected: only one with an "
                "`amount` can, and a bet is mended by `cancel_bet`, `void_round` or `payout`",
            )


def _amend_amount(work: UnitOfWork, command: Command[Amendment], target: cash.Sum) -> None:
    stream = work.get(Amounts, target.stream)
    before = _clearing(stream.amounts[target.position])
    stream.amend(command, target)
    if isinstance(target, cash.CommissionCleared):
        after = _clearing(stream.amounts[target.position])
        for (table, account, value), sign in ((before, 1), (after, -1)):
            if value:
                latest_opening(work, table).owe(account, sign * value)


def _clearing(amount: Amount) -> tuple[str, str, int]:
    """The table and account whose marked commission an amount clears, and by how much."""
    return amount.table, account_of(amount), amount.value


def _void_filing(
    work: UnitOfWork, command: Command[Amendment], target: compliance.CtrFiled
) -> None:
    standing = standing_filings(work.history(target.stream))
    if target.position not in (filed.position for filed in standing):
        raise Refusal(
            "already-voided",
            f"filing {command.proposal.of} is void or amended; void the latest one first",
        )
    record_amendment(work.get(Aggregate, target.stream), command, target)
