"""Checks that apply to new records only.

`verify` runs the rules again over all of history, so a check added to the rules would condemn what
an earlier release accepted. A new check goes here instead. Guards run after the look-up of
duplicates, so an old record can always be sent again. A guard only reads, and raises `Refusal`.
"""

from collections.abc import Callable
from typing import Any

from ledger.commands import ORIGINAL_WAGERS, Command, Proposal
from ledger.decisions.play import latest_imported_shoe, live_shoe
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord
from ledger.events import play


def _table_offers_wager(work: UnitOfWork, command: Command[play.BetPlaced]) -> None:
    on = command.proposal.on
    if on not in ORIGINAL_WAGERS and on not in live_shoe(work, command).context.rules.pays:
        raise BadRecord(
            "wager-not-offered",
            f"table {command.table} was opened before the ledger knew the wager {on}, so its rules "
            "have no pay table for it; close the table and open it again, then send the bet",
        )


def _round_offers_wager(work: UnitOfWork, command: Command[play.HandImported]) -> None:
    on = command.proposal.on
    if on is None or on in ORIGINAL_WAGERS:
        return
    shoe = latest_imported_shoe(work, command)
    round = shoe.round_joined_by(command) if shoe.continues_with(command) else None
    if round and on not in round.context.rules.pays:
        raise BadRecord(
            "wager-not-offered",
            f"round {round.label} was imported before the ledger knew the wager {on}, so its rules "
            "have no pay table for it; leave this row out",
        )


GUARDS: dict[type[Proposal], list[Callable[[UnitOfWork, Any], None]]] = {
    play.BetPlaced: [_table_offers_wager],
    play.HandImported: [_round_offers_wager],
}
