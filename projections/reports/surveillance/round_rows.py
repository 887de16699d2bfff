"""A round as a row of `replay`: card by card and bet by bet."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, NotRequired, TypedDict, TypeVar

from msgspec.structs import replace

from ledger import Ledger
from ledger.aggregates.rounds import Bet, Hold, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.cards import total
from ledger.baccarat.drawing import dealing_order, due, ruling
from ledger.events import Event, play
from ledger.events.fields import round_of
from ledger.events.holds import RecordHeld
from projections.books.as_of import AsOf
from projections.descriptions.sentences import reported_in_words, sentence
from projections.reports.marks import Shown, Trait
from projections.reports.rows import (
    ITS_ROUND,
    Cells,
    Choice,
    Count,
    Dealer,
    Detail,
    GamingDay,
    Status,
    Table,
    Time,
)
from projections.reports.surveillance.misdraws import Misdraw, ReplayedRound

T = TypeVar("T")
_ForPrograms = Annotated[T, Trait.DETAIL, Trait.FOR_PROGRAMS]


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
    chip_set: NotRequired[str]


class MisdrawShown(TypedDict):
    """Cards as they were reported, which are not play."""

    player: list[str]
    banker: list[str]
    stated_winner: str | None
    code: str
    rule: str
    positions: list[int]


class HeldShown(TypedDict):
    """A record of the round that waits for an auditor."""

    id: str
    source: str
    position: int
    code: str
    rule: str
    what: str


class RoundRow(Cells, frozen=True):
    table: Table
    shoe: Annotated[str | None, ITS_ROUND]
    round: Annotated[int | str | None, "count"]
    day: GamingDay | None
    at: Time | None
    dealer: Dealer | None
    supervisor: Detail[str | None]
    player: list[str]
    banker: list[str]
    player_total: Count | None
    banker_total: Count | None
    winner: Choice | None
    status: Status
    """`decided`, `void`, `misdeal`, `abandoned` or `unfinished`."""
    cards: _ForPrograms[list[CardShown]]
    stands: _ForPrograms[list[str]]
    bets: Annotated[list[BetShown], Shown.BETS]
    notes: list[str]
    position: Count
    stream: _ForPrograms[str]
    road: _ForPrograms[str]
    """Every result of the shoe, shown or not: P, B or T."""
    on_road: _ForPrograms[Count | None]
    """This round's place in `road`, from 1."""
    misdraw: str | None
    """`misdraws` in words."""
    misdraws: _ForPrograms[list[MisdrawShown]]
    run: str | None
    """Where the run that `cards` asks for lies in this round."""
    held: _ForPrograms[list[HeldShown]]
    inferred: Detail[bool]
    """Whether the ledger began its shoe, for want of a shuffle."""

    figure_links = (ITS_ROUND,)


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


def round_row(as_of: AsOf, replayed: ReplayedRound) -> RoundRow:
    ledger, shoe, round = as_of.ledger, replayed.shoe, replayed.round
    status, is_own = _status(replayed), shoe.rounds.get(round.number) is round
    if round.is_misdeal or (round.misdealt and not round.is_decided):
        # Its cards are in its misdraw.
        round = replace(round, player=[], banker=[])
    misdraws = [_misdraw(misdraw, round) for misdraw in replayed.misdraws]
    in_words = (
        reported_in_words(
            misdraw["player"], misdraw["banker"], misdraw["stated_winner"], misdraw["rule"]
        )
        for misdraw in misdraws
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
        winner=None if round.end in ("abandoned", "misdeal") else round.end,
        status=status,
        cards=cards,
        stands=list(dict.fromkeys(stands)),
        bets=[_bet(ledger, bet) for bet in round.bets] + _held_bets(ledger, round),
        notes=_notes(as_of, shoe, round),
        position=round.first.position,
        stream=shoe.id,
        road=road,
        on_road=places.get(round.number) if is_own else None,
        misdraw=". ".join(in_words) or None,
        misdraws=misdraws,
        run=replayed.run,
        held=[_held(as_of, hold) for hold in round.open_holds() if _is_apart(hold, status)],
        inferred=shoe.is_inferred,
    )


def _status(replayed: ReplayedRound) -> str:
    round = replayed.round
    if round.is_decided:
        return "decided"
    if round.is_misdeal or (replayed.misdraws and round.end is None):
        return "misdeal"
    return round.end or "unfinished"


def _is_apart(hold: Hold, status: str) -> bool:
    """A misdeal's cards are answered with the round, and not one by one."""
    return not (hold.has_cards and status == "misdeal")


def _told(as_of: AsOf, event: Event) -> str:
    """These sentences lie inside a cell's list, where publishing does not look for them."""
    return sentence(event, as_of.currency, as_of.calendar).worded(as_of.wording)


def _notes(as_of: AsOf, shoe: ShoeState, round: Round) -> list[str]:
    shown_elsewhere = play.PayoutStated, play.RoundLeft, play.RoundMisdealt, RecordHeld
    notes = [
        _told(as_of, event)
        for event, *_ in shoe.interruptions
        if round_of(event) == round.number and not isinstance(event, shown_elsewhere)
    ]
    if shoe.lacks_shuffle:
        notes.append("The shoe is inferred: no shuffle came for it")
    elif shoe.is_inferred and shoe.shuffle_event:
        name = shoe.shuffle_event.shoe
        notes.append(f"The shoe's shuffle came after its first play, and calls it {name}")
    if round.context.opening == play.NO_OPENING:
        notes.append("The round was dealt in no opening, under the table's last known rules")
    return notes


def _held(as_of: AsOf, hold: Hold) -> HeldShown:
    event = hold.event
    what = _told(as_of, event)
    return HeldShown(
        id=event.of.id,
        source=event.of.source,
        position=event.position,
        code=event.code,
        rule=event.rule,
        what=what,
    )


def _held_bets(ledger: Ledger, round: Round) -> list[BetShown]:
    shown = []
    for hold in round.open_holds():
        if isinstance(hold.proposal, play.BetPlaced):
            placed = replace(hold.proposal, record=hold.event.of.id, patron=hold.event.patron)
            shown.append(_bet(ledger, Bet(placed)))
            shown[-1]["result"] = "held"
    return shown


def _misdraw(misdraw: Misdraw, round: Round) -> MisdrawShown:
    winners = [event.winner for event in misdraw.events[:1] if event.unfinished != round.number]
    return MisdrawShown(
        player=[card for _, hand, card in misdraw.cards if hand == "player"],
        banker=[card for _, hand, card in misdraw.cards if hand == "banker"],
        stated_winner=winners[0] if winners else None,
        code=misdraw.code,
        rule="; ".join(misdraw.rules),
        positions=[event.position for event in misdraw.events],
    )


def _bet(ledger: Ledger, bet: Bet) -> BetShown:
    placed, decimal = bet.placed, ledger.currency.decimal
    shown = BetShown(
        id=placed.record,
        patron=placed.patron,
        seat=placed.seat,
        on=placed.on,
        amount=decimal(placed.amount),
        tender=placed.tender,
        result=bet.result,
        commission=decimal(bet.commission) if bet.result else None,
        net=decimal(bet.net) if bet.result else None,
        paid=decimal(bet.paid) if bet.result or bet.is_paid_unsettled else None,
    )
    if placed.chip_set:
        shown["chip_set"] = placed.chip_set
    return shown
