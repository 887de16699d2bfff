"""A shoe's summary: what reports need of its thousand events."""

from functools import lru_cache

from msgspec import Struct

from ledger.aggregates.opening import account
from ledger.aggregates.rounds import Post, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.odds import edge_of_table
from ledger.baccarat.wagers import PayTable, half_up
from ledger.events import play
from projections.findings import Finding
from projections.shoe_findings import findings_in

_DECKS_IF_UNKNOWN = 8


class Action(Struct, array_like=True, gc=False):
    """Decided bets. `paid` is the patrons' net; `marked` is the commission that they still owe."""

    bets: int = 0
    handle: int = 0
    theoretical: int = 0
    paid: int = 0
    assessed: int = 0
    marked: int = 0


class Part(Struct, omit_defaults=True):
    """A shoe's play within one opening. A history has no opening, and a part for each day."""

    table: str
    day: str | None
    opening: int
    ends: dict[str, int]
    """How many rounds ended each way."""
    accounts: dict[str, Action]
    dealers: dict[str, Action]
    has_bets: bool = False
    last_round: int = 0
    """The position at which the last round began."""
    restatements: list[int] = []
    largest_bet: int = 0
    """Alerts open only the shoes in which stakes were large."""


class Summary(Struct):
    last: int
    parts: list[Part]
    findings: list[Finding]


def summarise(shoe: ShoeState, last: int) -> Summary:
    parts: dict[tuple[str | None, int], Part] = {}

    def part_of(post: Post) -> Part:
        key = post.day, post.opening
        return parts.get(key) or parts.setdefault(key, Part(shoe.first.table, *key, {}, {}, {}))

    for round in shoe.rounds.values():
        _add_round(part_of(round.post), round, shoe.decks or _DECKS_IF_UNKNOWN)
    for event, *_ in shoe.asides:
        if event.events and isinstance(
            event, play.PayoutStated | play.RoundCorrected | play.RoundVoided
        ):
            part_of(shoe.rounds[event.round].post).restatements.append(event.position)
    return Summary(last, list(parts.values()), list(findings_in(shoe)))


@lru_cache(maxsize=1024)
def _edge(table: PayTable, commission: str, decks: int) -> tuple[int, int]:
    return edge_of_table(table, commission, decks).as_integer_ratio()


def _add_round(part: Part, round: Round, decks: int) -> None:
    part.last_round = round.first.position
    if round.end:
        part.ends[round.end] = part.ends.get(round.end, 0) + 1
    rules, decided = round.post.rules, round.is_decided
    marked = rules.commission_due == "marked"
    dealer = part.dealers.setdefault(round.post.dealer or "", Action())
    for bet in round.bets:
        part.has_bets |= bet.result != "cancelled"
        placed, theoretical, counts = bet.placed, 0, decided and bet.result != "cancelled"
        if counts:
            if placed.amount > part.largest_bet:
                part.largest_bet = placed.amount
            rate = rules.commission if placed.on == "banker" else "0"
            kept, whole = _edge(rules.pays[placed.on], rate, decks)
            theoretical = half_up(placed.amount * kept, whole)
        name = account(placed.patron, placed.seat)
        for action in (part.accounts.get(name) or part.accounts.setdefault(name, Action()), dealer):
            action.paid += bet.paid
            if bet.taken:
                action.assessed += bet.taken
                action.marked += bet.taken * marked
            if counts:
                action.bets += 1
                action.handle += placed.amount
                action.theoretical += theoretical
