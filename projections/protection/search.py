"""Finds the leads of a period. Each day is judged by itself, so a period only adds days up."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ledger.events import streams
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.protection.bets import BetWatch
from projections.protection.both_hands import BothHandsWatch
from projections.protection.floor import Floor
from projections.protection.lead import Lead
from projections.protection.shoe_cards import ShoeCards
from projections.protection.shoes import CardWatch
from projections.protection.sittings import Seated


class Searched(NamedTuple):
    leads: list[Lead]
    """By day, and then the rarest first."""
    tables: dict[str, Counter[str]]
    """What each table had: see `_tally`."""
    patrons: set[str]


def search(as_of: AsOf, period: Period) -> Searched:
    if (Searched, period) not in as_of.worked_out:
        as_of.worked_out[Searched, period] = _search(as_of, period)
    searched: Searched = as_of.worked_out[Searched, period]
    return searched


def _search(as_of: AsOf, period: Period) -> Searched:
    floor, kept = Floor(as_of), dict[str, Seated]()
    searched = Searched([], defaultdict(Counter), set())
    for day in (day for day in floor.days(period) if floor.shoes(day)):
        watches = CardWatch(floor, day), BetWatch(floor, day, kept), BothHandsWatch(as_of, day)
        for shoe in floor.shoes(day):
            cards = ShoeCards.of(as_of.shoe(shoe.stream))
            for watch in watches:
                watch.add(shoe.stream, cards)
            searched.tables[shoe.table].update(_tally(seated := kept[shoe.stream].on([day])))
            searched.patrons.update(who.patron for who in seated.sittings if who.patron)
        for stream in floor.copies.intersection(as_of.histories(day)):
            searched.tables[streams.table_of(stream)]["copies"] += 1
        leads = (lead for watch in watches for lead in watch.leads() if lead.day == day)
        searched.leads.extend(
            sorted(leads, key=lambda x: (x.chance or 0, x.code, min(x.positions)))
        )
    return searched


def _tally(seated: Seated) -> dict[str, int]:
    """Its `rounds` and `errors`, its `bets`, and those of them with `no dealer` or `no shoe`."""
    shoe, hands = (
        seated.shoe,
        [hand for sitting in seated.sittings.values() for hand in sitting.hands],
    )
    return {
        "rounds": len(shoe.deals),
        "errors": sum(hand.deal.is_void or bool(hand.overpaid) for hand in hands),
        "bets": len(hands),
        "no dealer": sum(not hand.deal.dealer.id for hand in hands),
        "no shoe": 0 if shoe.has_count else len(hands),
    }
