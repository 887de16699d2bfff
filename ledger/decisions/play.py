"""Handlers of play. Each finds the shoe that a command is for, and the shoe applies the rules."""

from contextlib import suppress

from ledger.aggregates.imported_shoe import ImportedShoe
from ledger.aggregates.opening import Opening, account
from ledger.aggregates.shoe import Shoe
from ledger.decisions.chip_sets import with_set_kind
from ledger.decisions.openings import (
    AtTable,
    latest_opening,
    moved_openings,
    opening_at,
    require_live,
)
from ledger.decisions.placed_play import placed_shoe, require_baccarat, shuffle_placed
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import play, streams, tables
from ledger.events.base import Ref
from ledger.events.holds import RecordHeld
from ledger.messages import ByInterface, Message
from ledger.records.commands import Command, Deal
from ledger.values.days import add_days, is_future


def live_shoe(work: UnitOfWork, where: AtTable) -> Shoe:
    """The shoe that is in play at a table and time, or the one in which a record was placed."""
    if where.placed:
        return placed_shoe(work, where)
    opening = require_live(work, where)
    shoe = work.get(Shoe, opening.shoe) if opening.shoe and opening.rules else None
    if shoe is None or ((where.at or "") < (shoe.first.at or "") and _precedes(work, where, shoe)):
        _baccarat_table(work, where)
        raise Refusal(
            "no-shoe",
            "table {table} has no shoe in play at that time",
            "send a <act shuffle> first",
            table=where.table,
        )
    return shoe


def _precedes(work: UnitOfWork, where: AtTable, shoe: Shoe) -> bool:
    """Whether play with an earlier time really came before the shuffle, which may be misdated."""
    first = shoe.first
    return is_future(where.at, work.recorded_at) or not is_future(first.at, first.recorded_at)


def shuffle(work: UnitOfWork, command: Command[play.ShoeShuffled]) -> None:
    if command.placed:
        shuffle_placed(work, command, command.placed)
        return
    opening = _baccarat_table(work, command)
    old = work.get(Shoe, opening.shoe) if opening.shoe else None
    if old:
        old.require_finished(Message("a shuffle"))
    shoe = work.get(Shoe, streams.shoe(command.table, opening.day or "", command.proposal.shoe))
    shoe.shuffle(command)
    shoe.record(opening.attendance(with_rules=True))
    if old:
        old.record(play.ShoeEnded())
    opening.record(tables.ShoeChanged(shoe.id))


def end_shoe(work: UnitOfWork, command: Command[play.ShoeEnded]) -> None:
    shoe = live_shoe(work, command)
    shoe.end(command)
    opening = latest_opening(work, command.table) if command.placed else require_live(work, command)
    if opening.shoe == shoe.id:
        opening.record(tables.ShoeChanged())


def burn(work: UnitOfWork, command: Command[play.CardsBurned]) -> None:
    live_shoe(work, command).burn(command)


def place_bet(work: UnitOfWork, command: Command[play.BetPlaced]) -> None:
    shoe = live_shoe(work, command)
    shoe.place_bet(with_set_kind(work, command))
    if shoe.marks:
        record_marked_commission(work, shoe)


def cancel_bet(work: UnitOfWork, command: Command[play.BetCancelled]) -> None:
    if command.placed:
        placed_shoe(work, command)
    else:
        _baccarat_table(work, command)
    bet = _bet_named(work, command)
    shoe = work.get(Shoe, bet.stream)
    if command.placed:
        work.day = shoe.rounds[bet.round].context.day
    shoe.cancel_bet(command, bet)
    record_marked_commission(work, shoe)


def deal_card(work: UnitOfWork, command: Command[play.CardDealt]) -> None:
    shoe = live_shoe(work, command)
    shoe.deal_card(command)
    if shoe.marks:
        # The opener's day may have been corrected since the round began.
        work.day = shoe.rounds[command.proposal.round].context.day
        record_marked_commission(work, shoe)


def deal(work: UnitOfWork, command: Command[Deal]) -> None:
    shoe = live_shoe(work, command)
    shoe.deal(command)
    record_marked_commission(work, shoe)


def show_cut_card(work: UnitOfWork, command: Command[play.CutCardShown]) -> None:
    live_shoe(work, command).record(command.proposal)


def rule_irregular(work: UnitOfWork, command: Command[play.IrregularityRuled]) -> None:
    live_shoe(work, command).rule_irregular(command)


def report_gap(work: UnitOfWork, command: Command[tables.GapReported]) -> None:
    opening = opening_at(work, command.table, command.at or "")
    if opening.spans(command.at or "") and not opening.is_live and not _is_live(work, command):
        work.day = require_baccarat(opening, command.table).day
        opening.record(command.proposal)
        return
    opening = _baccarat_table(work, command)
    opening.record(command.proposal)
    if opening.shoe:
        work.get(Shoe, opening.shoe).interrupt()


def _is_live(work: UnitOfWork, where: AtTable) -> bool:
    with suppress(Refusal):
        return bool(require_live(work, where))
    return False


def void_round(work: UnitOfWork, command: Command[play.RoundVoided]) -> None:
    if isinstance(void := command.proposal, play.EarlierRoundVoided):
        shoe = _shoe_named(work, command.table, void)
    else:
        shoe = (not command.placed and _just_ended(work, command)) or live_shoe(work, command)
    shoe.void_round(command)
    record_marked_commission(work, shoe)


def correct_round(work: UnitOfWork, command: Command[play.RoundCorrected]) -> None:
    shoe = _shoe_named(work, command.table, command.proposal)
    shoe.correct_round(command)
    record_marked_commission(work, shoe)


def _shoe_named(
    work: UnitOfWork, table: str, fix: play.RoundCorrected | play.EarlierRoundVoided
) -> Shoe:
    # People name a shoe that ran across the end of a gaming day by either of its days.
    days = [fix.shoe_day, add_days(fix.shoe_day, -1)]
    former = moved_openings(work, table).former_days(days.__contains__)
    for day in (*days, *sorted(former)):
        shoe = work.get(Shoe, streams.shoe(table, day, fix.shoe))
        round = shoe.rounds.get(fix.round)
        if round and (fix.shoe_day in (day, round.context.day) or day in former):
            return shoe
    raise Refusal(
        "unknown-reference",
        "table {table} has no round {round} in a shoe {shoe} shuffled on {day}",
        ByInterface(
            command="`replay` shows the shoes and rounds that there are",
            page="<command replay> shows the shoes and rounds that there are",
        ),
        field="round",
        table=table,
        round=fix.round,
        shoe=fix.shoe,
        day=fix.shoe_day,
    )


def state_payout(work: UnitOfWork, command: Command[play.PayoutStated]) -> None:
    bet = _bet_named(work, command)
    shoe = work.get(Shoe, bet.stream)
    shoe.state_payout(command, bet)
    record_marked_commission(work, shoe)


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
    return require_baccarat(require_live(work, where), where.table)


def record_marked_commission(work: UnitOfWork, shoe: Shoe, even_if_paid: bool = False) -> None:
    """Pass the commission that the shoe has just marked to the table, which keeps what is owed."""
    marks, shoe.marks = shoe.marks, []
    for bet, change in marks:
        name = account(bet.patron, bet.seat)
        latest_opening(work, bet.table).owe(name, change, even_if_paid=even_if_paid)


def _bet_named(
    work: UnitOfWork, command: Command[play.BetCancelled | play.PayoutStated]
) -> play.BetPlaced:
    named = command.proposal.of
    bet = work.referenced(named, "bet")
    if isinstance(bet, RecordHeld):
        raise Refusal(
            "unknown-reference",
            "record {record} is held",
            "<act release> it first",
            field="bet",
            record=named,
        )
    if not isinstance(bet, play.BetPlaced) or bet.table != command.table:
        raise Refusal(
            "unknown-reference",
            "record {record} is not a bet at table {table}",
            "give the bet's own id",
            field="bet",
            record=named,
            table=command.table,
        )
    return bet


def _just_ended(work: UnitOfWork, command: Command[play.RoundVoided]) -> Shoe | None:
    """The previous shoe, if the void is for its last round and the new shoe has had no round."""
    opening, number = _baccarat_table(work, command), command.proposal.round
    if opening.shoe and (number == 1 or work.get(Shoe, opening.shoe).round):
        return None
    shoe = work.get(Shoe, opening.shoe_before) if opening.shoe_before else None
    return shoe if shoe and shoe.round and shoe.round.number == number else None
