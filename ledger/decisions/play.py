"""Commands of play: each finds its shoe, which decides."""

from ledger.aggregates.imported_shoe import ImportedShoe
from ledger.aggregates.opening import Opening, account
from ledger.aggregates.shoe import Shoe
from ledger.days import add_days
from ledger.decisions.tables import latest_opening, open_opening
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, play, streams, tables


def _baccarat_table(work: UnitOfWork, command: Event) -> Opening:
    opening = open_opening(work, command)
    if opening.rules is None:
        raise Refusal(
            "bad-record",
            f"table {command.table} is not open for baccarat, so it takes cash records only; "
            "check `table`, or the opener's `game`",
        )
    return opening


def live_shoe(work: UnitOfWork, command: Event) -> Shoe:
    opening = open_opening(work, command)
    shoe = work.get(Shoe, opening.shoe) if opening.shoe and opening.rules else None
    if shoe is None or (command.at or "") < (shoe.first.at or ""):
        _baccarat_table(work, command)
        raise Refusal(
            "no-shoe",
            f"table {command.table} has no shoe in play at that time; send a `shuffle` first",
        )
    return shoe


def _take_marks(work: UnitOfWork, shoe: Shoe) -> None:
    marks, shoe.marks = shoe.marks, []
    for bet, change in marks:
        latest_opening(work, bet.table).owe(account(bet.patron, bet.seat), change)


def _bet_named(work: UnitOfWork, command: play.BetCancelled | play.PayoutStated) -> play.BetPlaced:
    bet = work.referenced(command.of)
    if not isinstance(bet, play.BetPlaced) or bet.table != command.table:
        raise Refusal(
            "unknown-reference",
            f"record {command.of} is not a bet at table {command.table}; give the bet's own id",
        )
    return bet


def shuffle(work: UnitOfWork, shuffled: play.ShoeShuffled) -> None:
    opening = _baccarat_table(work, shuffled)
    old = work.get(Shoe, opening.shoe) if opening.shoe else None
    if old:
        old.require_finished("a shuffle")
    shoe = work.get(Shoe, streams.shoe(shuffled.table, opening.day or "", shuffled.shoe))
    shoe.shuffle(shuffled)
    shoe.record(opening.attendance(with_rules=True))
    if old:
        old.end(play.ShoeEnded())
    opening.record(tables.ShoeChanged(shoe.id))


def end_shoe(work: UnitOfWork, ended: play.ShoeEnded) -> None:
    live_shoe(work, ended).end(ended)
    open_opening(work, ended).record(tables.ShoeChanged())


def burn(work: UnitOfWork, burned: play.CardsBurned) -> None:
    live_shoe(work, burned).burn(burned)


def place_bet(work: UnitOfWork, bet: play.BetPlaced) -> None:
    live_shoe(work, bet).place_bet(bet)


def cancel_bet(work: UnitOfWork, cancel: play.BetCancelled) -> None:
    _baccarat_table(work, cancel)
    bet = _bet_named(work, cancel)
    work.get(Shoe, bet.stream).cancel_bet(cancel, bet)


def deal_card(work: UnitOfWork, card: play.CardDealt) -> None:
    shoe = live_shoe(work, card)
    shoe.deal_card(card)
    if shoe.marks:
        _take_marks(work, shoe)


def deal(work: UnitOfWork, cards: play.Deal) -> None:
    shoe = live_shoe(work, cards)
    shoe.deal(cards)
    _take_marks(work, shoe)


def show_cut_card(work: UnitOfWork, shown: play.CutCardShown) -> None:
    live_shoe(work, shown).record(shown)


def rule_irregular(work: UnitOfWork, ruled: play.IrregularityRuled) -> None:
    live_shoe(work, ruled).rule_irregular(ruled)


def report_gap(work: UnitOfWork, gap: tables.GapReported) -> None:
    opening = _baccarat_table(work, gap)
    opening.record(gap)
    if opening.shoe:
        work.get(Shoe, opening.shoe).interrupt()


def _just_ended(work: UnitOfWork, void: play.RoundVoided) -> Shoe | None:
    """The shoe before, if its last round is meant: the new one has had no round yet."""
    opening = _baccarat_table(work, void)
    if opening.shoe and (void.round == 1 or work.get(Shoe, opening.shoe).round):
        return None
    shoe = work.get(Shoe, opening.shoe_before) if opening.shoe_before else None
    return shoe if shoe and shoe.round and shoe.round.number == void.round else None


def void_round(work: UnitOfWork, void: play.RoundVoided) -> None:
    shoe = _just_ended(work, void) or live_shoe(work, void)
    shoe.void_round(void)
    _take_marks(work, shoe)


def correct_round(work: UnitOfWork, fix: play.RoundCorrected) -> None:
    # People name a shoe that ran across the drop by either of its days.
    for day in (fix.shoe_day, add_days(fix.shoe_day, -1)):
        shoe = work.get(Shoe, streams.shoe(fix.table, day, fix.shoe))
        round = shoe.rounds.get(fix.round)
        if round and fix.shoe_day in (day, round.context.day):
            shoe.correct_round(fix)
            return
    raise Refusal(
        "unknown-reference",
        f"table {fix.table} has no round {fix.round} in a shoe {fix.shoe} shuffled on "
        f"{fix.shoe_day}; `replay` shows the shoes and rounds that there are",
    )


def state_payout(work: UnitOfWork, payout: play.PayoutStated) -> None:
    bet = _bet_named(work, payout)
    shoe = work.get(Shoe, bet.stream)
    shoe.state_payout(payout, bet)
    _take_marks(work, shoe)


def import_hand(work: UnitOfWork, row: play.HandImported) -> None:
    prefix = streams.prefix("history", row.table, row.source, row.shoe)
    history = work.get(ImportedShoe, work.latest(prefix))
    if history.continues_with(row):
        history.take(row)
        return
    if row.rules is None:
        raise Refusal("bad-record", "the first row of a history must state its rules")
    work.start_under(ImportedShoe, prefix, prefix + streams.ordinal(work.position + 1)).take(row)
    work.aggregates.pop(history.id)
