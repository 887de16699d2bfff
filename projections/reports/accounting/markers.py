"""`report markers`: each marker's roll-forward, in the pit and at the cage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec.structs import astuple, replace

from ledger.events import streams
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.movements import (
    at_cage,
    beginning,
    by_marker,
    change,
    has_moved,
    lives,
    marker_name,
)
from projections.books.period import Period
from projections.books.postings import TRANSFER, Posting
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, growing
from projections.reports.marks import Names
from projections.reports.query import Option, PatronOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Detail,
    GamingDay,
    Marker,
    Money,
    Patron,
    Position,
    Table,
    added,
    columns_of,
    promoted,
)
from projections.reports.sheet import ReportSheet

_SELDOM = {
    "brought_forward": "nature = 'credit' AND movement = 'brought_forward'",
    "advanced": "movement = 'issued' AND holder = 'cage'",
    "returned": "nature <> 'deposit' AND movement = 'returned'",
}


class MarkerOptions(PatronOptions, kw_only=True):
    moved: Annotated[
        bool, Option("Only those that moved in the period.", label="Only those that moved")
    ] = False


class MarkerFigures(Cells, frozen=True):
    opening: Money = 0
    issued: Money = 0
    repaid: Money = 0
    transferred: Money = 0
    closing: Money = 0
    paid_at_cage: Money = 0
    at_cage: Money = 0


class CageFigures(Cells, frozen=True):
    """`at_cage` is the sum of these and `transferred`, less `paid_at_cage` and the last two."""

    cage_opening: Money = 0
    brought_forward: Detail[Money] = 0
    advanced: Detail[Money] = 0
    """Credit that the cage gave."""
    returned: Detail[Money] = 0
    written_off: Money = 0
    """Less what was recovered."""
    from_deposit: Money = 0
    """Front money is no debt: the cage takes it from the patron's deposit as it arrives."""


class MarkerRow(Cells, frozen=True):
    marker: Marker
    patron: Patron | None
    kind: Detail[Choice | None]
    table: Table | None
    day: Detail[GamingDay | None]
    figures: MarkerFigures
    holder: Choice | None
    positions: Detail[list[Position]]
    cage: CageFigures

    figure_links = (Names("marker", by="marker"),)


class MarkerTotals(Cells, frozen=True):
    figures: MarkerFigures
    cage: CageFigures


def markers(as_of: AsOf, query: MarkerOptions) -> ReportSheet:
    period = query.period()
    if query.patron:
        names = list(
            by_marker(as_of.postings.of_patrons(as_of.links.aliases(query.patron), "marker <> ''"))
        )
    else:
        names = as_of.totals.markers(
            *period.ends, ending="last_moved" if query.moved else "last_day"
        )

    def rows_of(batch: Sequence[str]) -> Iterator[MarkerRow]:
        by_name = lives(as_of, batch)
        for life in (
            by_name[name] for name in batch if name.startswith(streams.MARKERS) and by_name[name]
        ):
            row = marker_row(as_of, life, period)
            figures = row.figures
            moves = figures.issued, figures.repaid, figures.transferred, figures.paid_at_cage
            moves_at_cage = astuple(replace(row.cage, cage_opening=0))
            is_listed = any((*moves, *moves_at_cage)) or (any(astuple(figures)) and not query.moved)
            tables = {None, *(posting.table for posting in life if posting.kind != TRANSFER)}
            if is_listed and query.table in tables and (row.patron or not query.patron):
                yield row

    rows = Listing.of(growing(names, 250, 2000), rows_of)
    subtotals = rows.subtotals(_totals)
    notes = [
        "Closing is what the pit holds. After a transfer, credit is owed at the cage, and front "
        "money is taken from the patron's deposit."
    ]
    if query.moved:
        notes.append("Markers that did not move are left out, even if they are owed.")
    used = [key for key, where in _SELDOM.items() if has_moved(as_of, period, where)]
    return ReportSheet(
        promoted(columns_of(MarkerRow), used), rows, lambda: _totals(subtotals()), notes
    )


def _totals(rows: Sequence[MarkerRow | MarkerTotals]) -> MarkerTotals:
    return MarkerTotals(
        added(MarkerFigures, (row.figures for row in rows)),
        added(CageFigures, (row.cage for row in rows)),
    )


def marker_row(as_of: AsOf, life: list[Posting], period: Period) -> MarkerRow:
    """The row of one marker, given all its movements."""
    sums: Counter[str] = Counter()
    cage: Counter[str] = Counter()
    so_far = [posting for posting in life if posting.day <= period.ends[1]]
    for movement in so_far:
        in_pit, to_cage = change(movement, "pit"), at_cage(movement)
        from_deposit = to_cage if movement.nature == "front_money" else 0
        sums["closing"] += in_pit
        sums["at_cage"] += to_cage - from_deposit
        if not period.holds(movement.day):
            sums["opening"] += in_pit
            cage["cage_opening"] += to_cage - from_deposit
            continue
        cage["from_deposit"] += from_deposit
        match movement.movement:
            case "issued":
                sums["issued"] += in_pit
                cage["advanced"] += to_cage
            case "paid" | "cleared":
                sums["repaid"] -= in_pit
                sums["paid_at_cage"] -= to_cage
            case "returned":
                sums["repaid"] -= in_pit
                cage["returned"] += to_cage
            case "written_off" | "recovered":
                cage["written_off"] -= to_cage
            case "brought_forward":
                cage["brought_forward"] += to_cage
            case _:
                sums["transferred"] += to_cage
    figures = MarkerFigures(**sums)
    issue = beginning(life)
    holder = "pit" if figures.closing else "cage" if figures.at_cage else None
    return MarkerRow(
        marker=marker_name(life[0]),
        patron=as_of.links.person(issue.patron) if issue else None,
        kind=issue.nature if issue else None,
        table=(issue.marker_table or None) if issue else None,
        day=(issue.detail.issued or issue.day) if issue else None,
        figures=figures,
        holder=holder if issue else "not issued",
        positions=sorted({m.subject for m in so_far if m.amount or m.movement != "written_off"}),
        cage=CageFigures(**cage),
    )


REPORT = ReportKind(
    name="markers",
    title="Markers",
    about="Markers issued, repaid, transferred and still owed",
    permission=Permission.READ_BOOKS,
    options=MarkerOptions,
    rows=[MarkerRow],
    build=markers,
    rank=120,
)
