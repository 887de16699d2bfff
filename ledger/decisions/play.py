"""Handlers of play. Each finds the shoe that a command is for, and the shoe applies the rules."""

from contextlib import suppress

from ledger.aggregates.imported_shoe import ImportedShoe
from ledger.aggregates.opening import Opening, account
from ledger.aggregates.shoe import Shoe
from ledger.commands import Command, Deal
from ledger.days import add_days, is_future
from ledger.decisions.openings import AtTable, latest_opening, moved_openings, require_open
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import play, streams, tables
from ledger.events.base import Ref


def live_shoe(work: UnitOfWork, where: AtTable) -> Shoe:
    """The shoe that is in play at a table and time."""
    opening = require_open(work, where)
    shoe = work.get(Shoe, opening.shoe) if opening.shoe and opening.rules else None
    if shoe is None or ((where.at or "") < (shoe.first.at or "") and _precedes(work, where, shoe)):
        _baccarat_table(work, where)
        raise Refusal(
            "no-shoe",
            f"table {where.table} has no shoe in play at that time; send a `shuffle` first",
        )
    return shoe


def _precedes(work: UnitOfWork, where: AtTable, shoe: Shoe) -> bool:
    """Whether play with an earlier time really came before the shuffle, which may be misdated."""
    first = shoe.first
    return is_future(where.at, work.recorded_at) or not is_future(first.at, first.recorded_at)


def shuffle(work: UnitOfWork, command: Command[play.ShoeShuffled]) -> None:
    opening = _baccarat_table(work, command)
    old = work.get(Shoe, opening.shoe) if opening.shoe else None
    if old:
        old.require_finished("a shuffle")
    shoe = work.get(Shoe, streams.shoe(command.table, opening.day or "", command.proposal.shoe))
    shoe.shuffle(command)
    shoe.record(opening.attendance(with_rules=True))
    if old:
        old.record(play.ShoeEnded())
    opening.record(tables.ShoeChanged(shoe.id))


def end_shoe(work: UnitOfWork, command: Command[play.ShoeEnded]) -> None:
    live_shoe(work, command).end(command)
    require_open(work, command).record(tables.ShoeChanged())


def burn(work: UnitOfWork, command: Command[play.CardsBurned]) -> None:
    live_shoe(work, command).burn(command)


def place_bet(work: UnitOfWork, command: Command[play.BetPlaced]) -> None:
    live_shoe(work, command).place_bet(command)


def cancel_bet(work: UnitOfWork, command: Command[play.BetCancelled]) -> None:
    _baccarat_table(work, command)
    bet = _bet_named(work, command)
    work.get(Shoe, bet.stream).cancel_bet(command, bet)


def deal_card(work: UnitOfWork, command: Command[play.CardDealt]) -> None:
    shoe = live_shoe(work, command)
    shoe.deal_card(command)
    if shoe.marks:
        # The opener's day may have been corrected since the round began.
        work.day = shoe.rounds[command.proposal.round].context.day
        _record_marked_commission(work, shoe)


def deal(work: UnitOfWork, command: Command[Deal]) -> None:
    shoe = live_shoe(work, command)
    shoe.deal(command)
    _record_marked_commission(work, shoe)


def show_cut_card(work: UnitOfWork, command: Command[play.CutCardShown]) -> None:
    live_shoe(work, command).record(command.proposal)


def rule_irregular(work: UnitOfWork, command: Command[play.IrregularityRuled]) -> None:
    live_shoe(work, command).rule_irregular(command)


def report_gap(work: UnitOfWork, command: Command[tables.GapReported]) -> None:
    opening = _baccarat_table(work, command)
    opening.record(command.proposal)
    if opening.shoe:
        work.get(Shoe, opening.shoe).interrupt()


def void_round(work: UnitOfWork, command: Command[play.RoundVoided]) -> None:
    shoe = _just_ended(work, command) or live_shoe(work, command)
    shoe.void_round(command)
    _record_marked_commission(work, shoe)


def correct_round(work: UnitOfWork, command: Command[play.RoundCorrected]) -> None:
    fix = command.proposal
    # People name a shoe that ran across the end of a gaming day by either of its days.
    days = [fix.shoe_day, add_days(fix.shoe_day, -1)]
    former = moved_openings(work, command.table).former_days(days.__contains__)
    for day in (*days, *sorted(former)):
        shoe = work.get(Shoe, streams.shoe(command.table, day, fix.shoe))
        round = shoe.rounds.get(fix.round)
        if round and (fix.shoe_day in (day, round.context.day) or day in former):
            shoe.correct_round(command)
            return
    raise Refusal(
        "unknown-reference",
        f"table {command.table} has no round {fix.round} in a shoe {fix.shoe} shuffled on "
        f"{fix.shoe_day}; `replay` shows the shoes and rounds that there are",
    )


def state_payout(work: UnitOfWork, command: Command[play.PayoutStated]) -> None:
    bet = _bet_named(work, command)
    shoe = work.get(Shoe, bet.stream)
    shoe.state_payout(command, bet)
    _record_marked_commission(work, shoe)


def import_hand(work: UnitOfWork, command: Command[play.HandImported]) -> None:
    latest = imported_shoe_for(work, command)
    if latest.continues_with(command):
        latest.add_row(command)
        return
    if command.proposal.rules is None:
        raise BadRecord("missing-field", "the first row of a history must state its rules")
    prefix = _history_prefix(command)
    stream = prefix + streams.ordinal(work.position + 1)
    work.start_under(ImportedShoe, prefix, stream).add_row(command)
    work.aggregates.pop(latest.id)


def imported_shoe_for(work: UnitOfWork, command: Command[play.HandImported]) -> ImportedShoe:
    """The shoe of the round that a row joins, else the last with its table, source and shoe name.

    The row that it names may have been quarantined, and then it starts the round itself.
    """
    if command.proposal.joins:
        with suppress(Refusal):
            named = work.referenced(Ref(command.proposal.joins, command.source))
            if isinstance(named, play.HandImported) and named.table == command.table:
                shoe = work.get(ImportedShoe, named.stream)
                if shoe.round_joined_by(command):
                    return shoe
    return work.get(ImportedShoe, work.latest(_history_prefix(command)))


def _history_prefix(command: Command[play.HandImported]) -> str:
    return streams.prefix("history", command.table, command.source, command.proposal.shoe)


def _baccarat_table(work: UnitOfWork, where: AtTable) -> Opening:
    opening = require_open(work, where)
    if opening.rules is None:
        raise BadRecord(
            "not-baccarat",
            f"table {where.table} is not open for baccarat, so it takes cash records only; "
            "check `table`, or the opener's `game`",
        )
    return opening


def _record_marked_commission(work: UnitOfWork, shoe: Shoe) -> None:
    """Pass the commission that the shoe has just marked to the table, which keeps what is owed."""
    marks, shoe.marks = shoe.marks, []
    for bet, change in marks:
        latest_opening(work, bet.table).owe(account(bet.patron, bet.seat), change)


def _bet_named(
    work: UnitOfWork, command: Command[play.BetCancelled | play.PayoutStated]
) -> play.BetPlaced:
    named = command.proposal.of
    bet = work.referenced(named)
    if not isinstance(bet, play.BetPlaced) or bet.table != command.table:
        raise Refusal(
            "unknown-reference",
            f"record {named} is not a bet at table {command.table}; give the bet's own id",
        )
    return bet


def _just_ended(work: UnitOfWork, command: Command[play.RoundVoided]) -> Shoe | None:
    """The previous shoe, if the void is for its last round and the new shoe has had no round."""
    opening, number = _baccarat_table(work, command), command.proposal.round
    if opening.shoe and (number == 1 or work.get(Shoe, opening.shoe).round):
        return None
    shoe = work.get(Shoe, opening.shoe_before) if opening.shoe_before else None
    return shoe if shoe and shoe.round and shoe.round.number == number else None
