"""`replay`: rounds card by card and bet by bet, from each shoe's own events."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, TypedDict

from ledger import Ledger
from ledger.aggregates.opening import account
from ledger.aggregates.rounds import Bet, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.cards import total
from ledger.baccarat.drawing import dealing_order, due, ruling
from ledger.days import add_days, elapsed
from ledger.errors import BadRecord
from ledger.events import play, streams
from projections.books.as_of import AsOf, Period, ledger_as_of
from projections.reports.query import PlayQuery, ReplayQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Time,
    columns_of,
)
from projections.reports.sheet import Report, ReportSheet, publish
from projections.reports.visibility import READERS, Roles, require_reader
from projections.wording import sentence

# How far back `at` looks for the last round, when none was in play at that very time.
_RECENT = timedelta(minutes=30)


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


def replay(ledger: Ledger, *, roles: Roles = None, **options: object) -> Report:
    """Rounds, shoe by shoe. The options are the command's."""
    require_reader(roles, READERS, "replay")
    query = ReplayQuery.of(options, ledger.calendar)
    window, period = _window(ledger, query) if query.at else (None, query.period())
    with ledger_as_of(ledger, query.as_of) as as_of:
        names = []
        for name, summary in as_of.summaries(shoes_named(as_of, period, query)):
            dealers = {dealer for part in summary.parts for dealer in part.dealers}
            accounts = {name for part in summary.parts for name in part.accounts}
            if query.dealer in (None, *dealers) and (
                not query.patron or _accounts_of(as_of, query.patron) & accounts
            ):
                names.append(name)
        rounds = _rounds(as_of, names, period, query)
        rows = (
            round_row(ledger, *found) for found in (_during(rounds, *window) if window else rounds)
        )
        return publish(
            "replay", ReportSheet("Replay", columns_of(RoundRow), rows), as_of, query, period
        )


def shoes_named(as_of: AsOf, period: Period, query: PlayQuery) -> list[str]:
    names = as_of.shoes(period, query.table)
    return [name for name in names if query.shoe in (None, streams.parts(name)[3])]


def _accounts_of(as_of: AsOf, patron: str) -> set[str]:
    return {account(alias, None) for alias in as_of.links.aliases(patron)}


def _window(ledger: Ledger, query: ReplayQuery) -> tuple[tuple[str, str], Period]:
    """The instants that `at` covers (a whole minute if it has no seconds), and the days to read."""
    text, calendar = query.at or "", ledger.calendar
    if re.match(r"\d\d?:", text):
        day = query.period().first
        if not day:
            raise BadRecord("bad-option", f"`at` {text} needs a date or a `day`: 2026-03-08T02:14")
        text = text if text[2] == ":" else "0" + text
        text = f"{add_days(day, text < ledger.created.day_starts)}T{text}"
    start, day = calendar.resolve(text)
    end = start if text[16:17] == ":" else start[:17] + "59.999999Z"
    return (start, end), Period(add_days(day, -1), add_days(day, 1))


def _rounds(
    as_of: AsOf, names: list[str], period: Period, query: ReplayQuery
) -> Iterator[tuple[ShoeState, Round]]:
    patrons = as_of.links.aliases(query.patron) if query.patron else None
    for name in names:
        shoe = as_of.shoe(name)
        for round in shoe.rounds.values():
            if (
                period.holds(round.context.day)
                and (query.round is None or str(query.round) == str(_number(round)))
                and query.dealer in (None, round.context.dealer)
                and (patrons is None or any(bet.placed.patron in patrons for bet in round.bets))
            ):
                yield shoe, round


def _during(
    rounds: Iterator[tuple[ShoeState, Round]], start: str, end: str
) -> Iterator[tuple[ShoeState, Round]]:
    """At each table, the rounds in play between two instants, or else the one just before."""
    tables: dict[str, list[tuple[ShoeState, Round]]] = {}
    for shoe, round in rounds:
        began, ended = round.first.at, round.last.at
        if began and ended and began <= end and elapsed(ended, start) <= _RECENT:
            tables.setdefault(round.first.table, []).append((shoe, round))
    for recent in tables.values():
        recent.sort(key=lambda found: found[1].first.at or "")
        yield from [found for found in recent if (found[1].last.at or "") >= start] or recent[-1:]


def _number(round: Round) -> int | str | None:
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


def round_row(ledger: Ledger, shoe: ShoeState, round: Round) -> RoundRow:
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
        round=_number(round),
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
        on_road=places.get(round.number),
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
