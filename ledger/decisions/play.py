"""Commands of play: each finds its shoe, which decides."""

from ledger import streams
from ledger.aggregates.history import History
from ledger.aggregates.opening import Opening, account
from ledger.aggregates.shoe import Shoe
from ledger.days import add_days
from ledger.decisions.tables import latest_opening, open_opening
from ledger.errors import Refusal
from ledger.events import Event, cash, play
from ledger.floor import Floor


def _baccarat_table(floor: Floor, command: Event) -> Opening:
    opening = open_opening(floor, command)
    if opening.rules is None:
        raise Refusal(
            "bad-record",
            f"table {command.table} is not open for baccarat, so it takes cash records only; "
            "check `table`, or the opener's `game`",
        )
    return opening


def live_shoe(floor: Floor, command: Event) -> Shoe:
    opening = open_opening(floor, command)
    shoe = floor.get(Shoe, opening.shoe) if opening.shoe and opening.rules else None
    if shoe is None or (command.at or "") < (shoe.first.at or ""):
        _baccarat_table(floor, command)
        raise Refusal(
            "no-shoe",
            f"table {command.table} has no shoe in play at that time; send a `shuffle` first",
        )
    return shoe


def _take_marks(floor: Floor, shoe: Shoe) -> None:
    marks, shoe.marks = shoe.marks, []
    for bet, change in marks:
        latest_opening(floor, bet.table).owe(account(bet.patron, bet.seat), change)


def _bet_named(floor: Floor, command: play.BetCancelled | play.PayoutStated) -> play.BetPlaced:
    bet = floor.referenced(command.of)
    if not isinstance(bet, play.BetPlaced) or bet.table != command.table:
        raise Refusal(
            "unknown-reference",
            f"record {command.of} is not a bet at table {command.table}; give the bet's own id",
        )
    return bet


def shuffle(floor: Floor, shuffled: play.ShoeShuffled) -> None:
    opening = _baccarat_table(floor, shuffled)
    old = floor.get(Shoe, opening.shoe) if opening.shoe else None
    if old:
        old.require_finished("a shuffle")
    shoe = floor.get(Shoe, streams.shoe(shuffled.table, opening.day or "", shuffled.shoe))
    shoe.shuffle(shuffled)
    shoe.record(opening.attendance(with_rules=True))
    if old:
        old.end(play.ShoeEnded())
    opening.record(cash.ShoeChanged(shoe.id))


def end_shoe(floor: Floor, ended: play.ShoeEnded) -> None:
    live_shoe(floor, ended).end(ended)
    open_opening(floor, ended).record(cash.ShoeChanged())


def burn(floor: Floor, burned: play.CardsBurned) -> None:
    live_shoe(floor, burned).burn(burned)


def place_bet(floor: Floor, bet: play.BetPlaced) -> None:
    live_shoe(floor, bet).place_bet(bet)


def cancel_bet(floor: Floor, cancel: play.BetCancelled) -> None:
    _baccarat_table(floor, cancel)
    bet = _bet_named(floor, cancel)
    floor.get(Shoe, bet.stream).cancel_bet(cancel, bet)


def deal_card(floor: Floor, card: play.CardDealt) -> None:
    shoe = live_shoe(floor, card)
    shoe.deal_card(card)
    if shoe.marks:
        _take_marks(floor, shoe)


def deal(floor: Floor, cards: play.Deal) -> None:
    shoe = live_shoe(floor, cards)
    shoe.deal(cards)
    _take_marks(floor, shoe)


def show_cut_card(floor: Floor, shown: play.CutCardShown) -> None:
    live_shoe(floor, shown).record(shown)


def rule_irregular(floor: Floor, ruled: play.IrregularityRuled) -> None:
    live_shoe(floor, ruled).rule_irregular(ruled)


def report_gap(floor: Floor, gap: cash.GapReported) -> None:
    opening = _baccarat_table(floor, gap)
    opening.record(gap)
    if opening.shoe:
        floor.get(Shoe, opening.shoe).interrupt()


def _just_ended(floor: Floor, void: play.RoundVoided) -> Shoe | None:
    """The shoe before, if its last round is meant: the new one has had no round yet."""
    opening = _baccarat_table(floor, void)
    if opening.shoe and (void.round == 1 or floor.get(Shoe, opening.shoe).round):
        return None
    shoe = floor.get(Shoe, opening.shoe_before) if opening.shoe_before else None
    return shoe if shoe and shoe.round and shoe.round.number == void.round else None


def void_round(floor: Floor, void: play.RoundVoided) -> None:
    shoe = _just_ended(floor, void) or live_shoe(floor, void)
    shoe.void_round(void)
    _take_marks(floor, shoe)


def correct_round(floor: Floor, fix: play.RoundCorrected) -> None:
    # People name a shoe that ran across the drop by either of its days.
    for day in (fix.shoe_day, add_days(fix.shoe_day, -1)):
        shoe = floor.get(Shoe, streams.shoe(fix.table, day, fix.shoe))
        round = shoe.rounds.get(fix.round)
        if round and fix.shoe_day in (day, round.post.day):
            shoe.correct_round(fix)
            return
    raise Refusal(
        "unknown-reference",
        f"table {fix.table} has no round {fix.round} in a shoe {fix.shoe} shuffled on "
        f"{fix.shoe_day}; `replay` shows the shoes and rounds that there are",
    )


def state_payout(floor: Floor, payout: play.PayoutStated) -> None:
    bet = _bet_named(floor, payout)
    shoe = floor.get(Shoe, bet.stream)
    shoe.state_payout(payout, bet)
    _take_marks(floor, shoe)


def import_hand(floor: Floor, row: play.HandImported) -> None:
    prefix = streams.prefix("history", row.table, row.source, row.shoe)
    history = floor.get(History, floor.latest(prefix))
    if history.continues_with(row):
        history.take(row)
        return
    if row.rules is None:
        raise Refusal("bad-record", "the first row of a history must state its rules")
    floor.start_under(History, prefix, prefix + streams.ordinal(floor.position + 1)).take(row)
    floor.aggregates.pop(history.id)
