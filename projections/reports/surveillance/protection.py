"""`report protection`. Leads are worked out on request, and never stored."""

from collections.abc import Iterator
from typing import Annotated

from ledger.messages import ByInterface, Message, Text, shown
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.protection.floor import BET_DAYS, LONG_DAYS
from projections.protection.lead import LIMIT, Code, Lead
from projections.protection.search import search
from projections.reports.declaration import ReportKind
from projections.reports.marks import Names
from projections.reports.query import ONE_CODE, PatronOptions
from projections.reports.rows import (
    Cells,
    Chance,
    Choice,
    Dealer,
    Detail,
    GamingDay,
    Patron,
    RoundPosition,
    Sentence,
    Table,
    columns_of,
)
from projections.reports.sheet import ReportSheet

_EXCEPTIONS = Message(ByInterface("<command report exceptions>", "<report exceptions>"))
_ITS_LEAD = Names("lead", by="id")
_NOTES = {
    "no shoe": "Hands at {tables} are not divided into shoes, so counting was not tested in them. "
    "A hand history needs a column for the shoe.",
    "no dealer": "Rounds at {tables} name no dealer, so their overpayments and voids were tested "
    "by table, and luck with a dealer not at all. Dealers come from a table log's <act staff> "
    "records.",
    "copies": "Shoes at {tables} were also sent by another system, and were tested once.",
    "errors": "There were overpayments or voids at {tables}. A few never make a lead; "
    "{exceptions} lists each.",
}


class LeadOptions(PatronOptions, kw_only=True):
    code: Annotated[Code | None, ONE_CODE] = None


class LeadRow(Cells, frozen=True):
    code: Annotated[Choice, _ITS_LEAD]
    day: GamingDay | None
    tables: list[Table]
    patrons: list[Patron]
    dealers: list[Dealer]
    chance: Annotated[Chance | None, _ITS_LEAD]
    message: Sentence
    positions: Detail[list[RoundPosition]]
    id: Detail[str]


def protection(as_of: AsOf, query: LeadOptions) -> ReportSheet:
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
    notes: list[Text] = []
    if rows:
        notes.append("These are leads for a person to look into, not verdicts.")
    notes += _coverage(as_of, query)
    return ReportSheet(columns_of(LeadRow), rows, notes=notes)


def _coverage(as_of: AsOf, query: LeadOptions) -> Iterator[Text]:
    """What was tested, and what could not be."""
    _, tables, patrons = search(as_of, query.period())
    tables = {name: tables[name] for name in sorted(tables) if query.table in (None, name)}
    rounds = sum(counts["rounds"] for counts in tables.values())
    yield (
        f"Rounds tested: {rounds:,}. Cards and wins are "
        f"followed over {LONG_DAYS} days, and the rest over {BET_DAYS}. A lead needs a chance of "
        f"1 in {1 / LIMIT:,.0f} or less, so having none does not show that play was honest."
    )
    if query.patron and as_of.links.person(query.patron) not in patrons:
        yield f"No bet of this period names patron {shown(query.patron)}."
    if unbet := [name for name, counts in tables.items() if not counts["bets"]]:
        yield f"No bets are recorded at {', '.join(unbet)}, so only cards were tested there."
    for kind, note in _NOTES.items():
        if having := [name for name, counts in tables.items() if counts[kind]]:
            yield Message(note, tables=having, exceptions=_EXCEPTIONS)


def leads_for(as_of: AsOf, query: LeadOptions) -> list[Lead]:
    """A filter only selects: the whole floor is tested, so it changes no lead's chance."""
    person = query.patron and as_of.links.person(query.patron)
    return [
        lead
        for lead in search(as_of, query.period()).leads
        if query.code in (None, lead.code)
        and query.table in (None, *lead.tables)
        and person in (None, *lead.patrons)
    ]


REPORT = ReportKind(
    name="protection",
    title="Game protection",
    about="Cards, bets and payouts that chance seldom gives",
    permission=Permission.INVESTIGATE,
    options=LeadOptions,
    rows=[LeadRow],
    build=protection,
    rank=160,
)
