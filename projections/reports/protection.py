"""`report protection`. Leads are worked out on request, and never stored."""

from typing import get_args

from ledger.errors import BadRecord
from projections.books.as_of import AsOf
from projections.protection.floor import BET_DAYS, CARD_DAYS
from projections.protection.lead import LIMIT, Code, Lead
from projections.protection.search import search
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Chance, Day, Detail, columns_of
from projections.reports.sheet import ReportSheet


class LeadRow(Cells, frozen=True):
    code: str
    day: Day | None
    tables: list[str]
    patrons: list[str]
    dealers: list[str]
    chance: Chance
    message: str
    positions: Detail[list[int]]
    id: Detail[str]


def protection(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    rows = [
        LeadRow(
            lead.code,
            lead.day,
            sorted(lead.tables),
            sorted(lead.patrons),
            sorted(lead.dealers),
            lead.chance,
            lead.message,
            lead.listed,
            lead.id,
        )
        for lead in leads_for(as_of, query)
    ]
    searched = search(as_of, query.period())
    tables = {name: n for name, n in searched.shoes.items() if query.table in (None, name)}
    notes = [
        *["These are leads for a person to look into, not verdicts."] * bool(rows),
        f"Shoes tested: {sum(tables.values()):,}. Cards are compared over {CARD_DAYS} days, and "
        f"bets added up over {BET_DAYS}. A lead needs a chance of 1 in {1 / LIMIT:,.0f} or less, "
        "so having none does not show that play was honest.",
    ]
    if unbet := ", ".join(sorted(tables.keys() - searched.tables_with_bets)):
        notes.append(f"No bets are recorded at {unbet}, so only cards were tested there.")
    return ReportSheet("Game protection", columns_of(LeadRow), rows, notes=notes)


def leads_for(as_of: AsOf, query: ReportQuery) -> list[Lead]:
    """A filter only selects: the whole floor is tested, so it changes no lead's chance."""
    if query.code not in (None, *get_args(Code)):
        raise BadRecord("bad-option", f"`code` must be one of {', '.join(get_args(Code))}")
    person = query.patron and as_of.links.person(query.patron)
    return [
        lead
        for lead in search(as_of, query.period()).leads
        if query.code in (None, lead.code)
        and query.table in (None, *lead.tables)
        and person in (None, *lead.patrons)
    ]
