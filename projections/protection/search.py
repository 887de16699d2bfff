"""Finds the leads of a period. Each day is judged by itself, so a period only adds days up."""

from collections import Counter
from typing import NamedTuple

from projections.books.as_of import AsOf, Period
from projections.protection.bets import BetWatch
from projections.protection.floor import Floor
from projections.protection.lead import Lead
from projections.protection.shoes import CardWatch, OpenShoe
from projections.protection.sittings import Seated


class Searched(NamedTuple):
    leads: list[Lead]
    """By day, and then the rarest first."""
    shoes: Counter[str]
    """How many were tested at each table."""
    tables_with_bets: set[str]


def search(as_of: AsOf, period: Period) -> Searched:
    if (Searched, period) not in as_of.worked_out:
        as_of.worked_out[Searched, period] = _search(as_of, period)
    searched: Searched = as_of.worked_out[Searched, period]
    return searched


def _search(as_of: AsOf, period: Period) -> Searched:
    floor, kept = Floor(as_of), dict[str, Seated]()
    leads, tables, with_bets = list[Lead](), dict[str, str](), set[str]()
    for day in (day for day in floor.days(period) if floor.shoes(day)):
        watches = CardWatch(floor, day), BetWatch(floor, day, kept)
        for shoe in floor.shoes(day):
            opened = OpenShoe.of(as_of.shoe(shoe.stream))
            for watch in watches:
                watch.add(shoe.stream, opened)
            tables[shoe.stream] = shoe.table
            with_bets.update(part.table for part in shoe.summary.parts if part.has_bets)
        found = (lead for watch in watches for lead in watch.leads() if lead.day == day)
        leads += sorted(found, key=lambda lead: (lead.chance, lead.code, min(lead.positions)))
    return Searched(leads, Counter(tables.values()), with_bets)
