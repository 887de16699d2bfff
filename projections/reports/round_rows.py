"""A round as a row of `replay`: card by card and bet by bet."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, TypedDict

from ledger import Ledger
from ledger.aggregates.rounds import Bet, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.cards import total
from ledger.baccarat.drawing import dealing_order, due, ruling
from ledger.events import play
from projections.reports.misdraws import Misdraw, ReplayedRound
from projections.reports.rows import Cells, Count, Day, Detail, Time
from projections.wording import reported_in_words, sentence


class CardShown(TypedDict):
    hand: str
    card: str
    total: int
    rule: str


class BetShown(TypedDict):
    id: str
    patron: str | None
    seat: str | None
    on: str
    amount: Decimal
    tender: str
    result: str | None
    commission: Decimal | None
    net: Decimal | None
    paid: Decimal | None


class MisdrawShown(TypedDict):
    """Cards as they were reported, which are not play."""

    player: list[str]
    banker: list[str]
    stated_winner: str | None
    code: str
    rule: str
    positions: list[int]


class RoundRow(Cells, frozen=True):
    table: str
    shoe: str | None
    round: Annotated[int | str | None, "count"]
    day: Day | None
    at: Time | None
    dealer: str | None
    supervisor: Detail[str | None]
    player: list[str]
    banker: list[str]
    player_total: Count | None
    banker_total: Count | None
    winner: str | None
    cards: Detail[list[CardShown]]
    stands: Detail[list[str]]
    bets: list[BetShown]
    notes: list[str]
    position: Count
    stream: Detail[str]
    road: Detail[str]
    """Every result of the shoe, shown or not: P, B or T."""
    on_road: Detail[Count | None]
    """This round's place in `road`, from 1."""
    misdraw: str | None
    """`misdraws` in words."""
    misdraws: Detail[list[MisdrawShown]]
    run: str | None
    """Where the run that `cards` asks for lies in this round."""


def round_name(round: Round) -> int | str | None:
    if round.context.opening:
        return round.number
    label = round.label
    return int(label) if label and re.fullmatch("0|[1-9][0-9]{0,14}", label) else label


@lru_cache(maxsize=1)
def _road(shoe: ShoeState) -> tuple[str, dict[int, int]]:
    """A shoe's results, and the place of each decided round among them."""
    decided = [round for round in shoe.rounds.values() if round.is_decided]
    road = "".join(str(round.end)[0].upper() for round in decided)
    return road, {round.number: place for place, round in enumerate(decided, 1)}


def round_row(ledger: Ledger, replayed: ReplayedRound) -> RoundRow:
    shoe, round = replayed.shoe, replayed.round
    misdraws = [_misdraw(misdraw, round) for misdraw in replayed.misdraws]
    in_words = (
        reported_in_words(one["player"], one["banker"], one["stated_winner"], one["rule"])
        for one in misdraws
    )
    road, places = _road(shoe)
    hands: dict[str, list[str]] = {"player": [], "banker": []}
    cards: list[CardShown] = []
    for card in dealing_order(round.player, round.banker):
        hand = due(hands["player"], hands["banker"]) or "banker"
        rule = ruling(hands["player"], hands["banker"], hand)
        hands[hand].append(card)
        cards.append({"hand": hand, "card": card, "total": total(hands[hand]), "rule": rule})
    stands = []
    if due(round.player, round.banker) is None:
        stands = [
            ruling(round.player, round.banker[:2], hand)
            for hand in ("player", "banker")
            if len(hands[hand]) == 2
        ]
    return RoundRow(
        table=round.first.table,
        shoe=shoe.label,
        round=round_name(round),
        day=round.context.day,
        at=round.first.at,
        dealer=round.context.dealer,
        supervisor=round.context.supervisor,
        player=round.player,
        banker=round.banker,
        player_total=total(round.player) if round.player else None,
        banker_total=total(round.banker) if round.banker else None,
        winner=None if round.end == "abandoned" else round.end,
        cards=cards,
        stands=list(dict.fromkeys(stands)),
        bets=[_bet(ledger, bet) for bet in round.bets],
        notes=[
            sentence(event, ledger.currency, ledger.calendar)
            for event, *_ in shoe.interruptions
            if getattr(event, "round", None) == round.number
            and not isinstance(event, play.PayoutStated)
        ],
        position=round.first.position,
        stream=shoe.id,
        road=road,
        on_road=places.get(round.number) if shoe.rounds.get(round.number) is round else None,
        misdraw=". ".join(in_words) or None,
        misdraws=misdraws,
        run=replayed.run,
    )


def _misdraw(misdraw: Misdraw, round: Round) -> MisdrawShown:
    first = misdraw.events[0]
    return MisdrawShown(
        player=[card for _, hand, card in misdraw.cards if hand == "player"],
        banker=[card for _, hand, card in misdraw.cards if hand == "banker"],
        stated_winner=None if first.unfinished == round.number else first.winner,
        code=first.code,
        rule="; ".join(misdraw.rules),
        positions=[event.position for event in misdraw.events],
    )


def _bet(ledger: Ledger, bet: Bet) -> BetShown:
    placed, decimal = bet.placed, ledger.currency.decimal
    return BetShown(
        id=placed.record,
        patron=placed.patron,
        seat=placed.seat,
        on=placed.on,
        amount=decimal(placed.amount),
        tender=placed.tender,
        result=bet.result,
        commission=decimal(bet.commission) if bet.result else None,
        net=decimal(bet.net) if bet.result else None,
        paid=decimal(bet.paid) if bet.result else None,
    )
