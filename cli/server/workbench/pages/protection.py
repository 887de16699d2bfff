"""Leads of game protection, each with its evidence drawn."""

from itertools import groupby
from typing import NamedTuple, get_args

from cli.render.charts import Band, band
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import PERIOD, Visit, at_one_position
from ledger.values.days import add_days
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.protection.lead import Code, Lead, Stretch
from projections.protection.shoe_cards import ShoeCards
from projections.reports.surveillance.protection import LeadOptions, leads_for

_LEADS_A_PAGE, _CARDS_AROUND = 10, 10


class RoundOfCards(NamedTuple):
    name: str | None
    """None for cards that were burned or set aside."""
    position: int
    cards: list[tuple[str, int | None]]
    """Each card, and its number in the stretch if it is part of it."""


class Drawing(NamedTuple):
    lead: Lead
    shoes: list[tuple[str, list[RoundOfCards]]]
    band: Band | None


@at_one_position
def leads(visit: Visit) -> PageResponse:
    """Unless a period is asked for, it is yesterday and today, since every shoe is read."""
    is_asked = any(map(visit.asked, PERIOD))
    period = visit.period if is_asked else Period(add_days(visit.today, -1), visit.today)
    options: dict[str, object] = {"since": period.first, "until": period.last}
    options |= {name: visit.asked(name) or None for name in ("table", "code")}
    report = visit.report("protection", **options)
    with visit.as_of() as as_of:
        wanted = leads_for(as_of, LeadOptions.of(options, visit.calendar))
        wanted = [lead for lead in wanted if visit.asked("id") in ("", lead.id)]
        wanted.sort(key=lambda lead: lead.day or "", reverse=True)
        paged = visit.paged(wanted, _LEADS_A_PAGE)
        drawings = [_drawing(as_of, lead) for lead in paged.items]
    return visit.page(
        "protection",
        report=report,
        period=period,
        codes=visit.offered(get_args(Code)),
        paged=paged,
        drawings=drawings,
    )


def _drawing(as_of: AsOf, lead: Lead) -> Drawing:
    shoes = [_around(as_of, stretch) for stretch in lead.stretches]
    return Drawing(lead, shoes, lead.series and band(lead.series, as_of.ledger.currency))


def _around(as_of: AsOf, stretch: Stretch) -> tuple[str, list[RoundOfCards]]:
    shoe = ShoeCards.of(as_of.shoe(stretch.stream))
    numbers = {place: number for number, place in enumerate(stretch.places, 1)}
    near = range(min(numbers) - _CARDS_AROUND, max(numbers) + _CARDS_AROUND + 1)
    rounds = []
    for (number, position), dealt in groupby(enumerate(shoe.drawn), lambda pair: pair[1][1:]):
        cards = {place: drawn.card for place, drawn in dealt}
        if any(place in near for place in cards):
            name = None if number is None else shoe.state.rounds[number].label or str(number)
            shown = [(card, numbers.get(place)) for place, card in cards.items()]
            rounds.append(RoundOfCards(name, position, shown))
    return shoe.name, rounds
