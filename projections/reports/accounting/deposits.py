"""`report deposits`: the roll-forward of each patron's front money."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.movements import OF_DEPOSITS, movements_at, on_deposit
from projections.books.period import Period
from projections.books.postings import UNBOOKED, standing
from projections.books.unfinished import unfinished
from projections.descriptions.sentences import some
from projections.reports.declaration import ReportKind
from projections.reports.marks import SAME, MadeOf, Names
from projections.reports.query import PatronOptions
from projections.reports.rows import (
    Cells,
    Detail,
    Money,
    OfChipSets,
    Patron,
    added,
    columns_of,
    promoted,
)
from projections.reports.sheet import ReportSheet
from projections.views.tables import one_of

_COLUMNS = {"issued": "drawn", "paid": "repaid", "rebated": "rebates"}
_COLUMNS |= {"rolled": "rolling_bought", "unrolled": "rolling_returned"}
_Rolling = OfChipSets[Detail[Annotated[Money, MadeOf("rolling", patron=SAME)]]]
_OF_MARKERS = MadeOf("markers", patron=SAME, moved=True)


class DepositFigures(Cells, frozen=True):
    opening: Money = 0
    brought_forward: Detail[Money] = 0
    deposited: Money = 0
    withdrawn: Money = 0
    drawn: Annotated[Money, _OF_MARKERS] = 0
    """At the tables."""
    repaid: Annotated[Money, _OF_MARKERS] = 0
    """Of what was drawn."""
    returned: Detail[Money] = 0
    """Checks that the bank sent back."""
    rolling_bought: _Rolling = 0
    rolling_returned: _Rolling = 0
    rebates: OfChipSets[Detail[Annotated[Money, MadeOf("programs", patron=SAME)]]] = 0
    closing: Money = 0
    unposted: Detail[Money] = 0
    """The part of `closing` that the journal leaves out."""

    figure_links = (Names("patron", by="patron"),)


class DepositRow(Cells, frozen=True):
    patron: Patron | None
    figures: DepositFigures
    has_deposits: Detail[bool]
    """If not, the ledger has only what the patron drew, and `closing` is no balance."""


class _Sum(NamedTuple):
    patron: str
    is_earlier: int
    nature: str
    movement: str
    holder: str
    amount: int


def deposits(as_of: AsOf, query: PatronOptions) -> ReportSheet:
    period, person = query.period(), as_of.links.person
    by_person: dict[str, Counter[str]] = defaultdict(Counter)
    depositors = set()
    for moved in _sums(as_of, period, query.patron):
        sums, change = by_person[person(moved.patron)], on_deposit(moved)
        sums["closing"] += change
        sums["unposted"] += change if moved.holder == UNBOOKED else 0
        if moved.is_earlier:
            sums["opening"] += change
        else:
            sums[_COLUMNS.get(moved.movement, moved.movement)] += moved.amount
        if moved.movement in ("deposited", "brought_forward"):
            depositors.add(person(moved.patron))
    for waiting in movements_at(as_of, unfinished(as_of, Period(None, period.last))):
        if waiting.nature == "front_money" and person(waiting.patron) in by_person:
            by_person[person(waiting.patron)]["unposted"] += on_deposit(waiting)
    if query.table is not None:
        draws = as_of.postings.in_period(period, query.table, OF_DEPOSITS)
        at_table = {person(draw.patron) for draw in standing(draws) if draw.amount}
        by_person = {patron: by_person[patron] for patron in at_table}
    rows = [
        DepositRow(patron or None, DepositFigures(**by_person[patron]), patron in depositors)
        for patron in sorted(by_person, key=lambda patron: (not patron, patron))
        if any(by_person[patron].values())
    ]
    totals = added(DepositFigures, (row.figures for row in rows))
    notes = [*_notes(rows)]
    if as_of.has_chip_sets:
        notes.insert(1, "Rolling chips bought come off it, and those returned and rebates go in.")
    if query.table is not None:
        notes.append("These patrons drew or repaid at the table. Their figures are of all tables.")
    return ReportSheet(promoted(columns_of(DepositRow), totals), rows, totals, notes)


def _sums(as_of: AsOf, period: Period, patron: str | None) -> Iterator[_Sum]:
    """Each id's movements before the period, and within it, added up in the database."""
    select = "patron, CASE WHEN day < ? THEN 1 ELSE 0 END, nature, movement, holder, SUM(amount)"
    where = f"{OF_DEPOSITS} AND movement <> 'transferred' AND day <= ?"
    sums: Counter[tuple[str, int, str, str, str]] = Counter()
    for whose, ids in one_of("patron", as_of.links.aliases(patron)) if patron else [("true", [])]:
        for *key, amount in as_of.postings.query(
            select,
            f"{where} AND {whose} AND patron <> ''" if patron else where,
            *(period.ends[1], *ids),
            then="GROUP BY 1, 2, 3, 4, 5",
            in_select=[period.first or ""],
        ):
            sums[tuple(key)] += amount
    return (_Sum(*key, amount) for key, amount in sums.items() if amount)


def _notes(rows: list[DepositRow]) -> Iterator[Text]:
    yield "Opening + brought forward + deposited - withdrawn - drawn + repaid - returned = closing."
    if unknown := [row.patron for row in rows if row.patron and not row.has_deposits]:
        yield Message(
            "The ledger has no deposit of {patrons}, so it cannot tell what they have left. Give "
            "them an <act opening_balance>, or import the cage's log.",
            patrons=some(unknown),
        )
    if any(row.figures.unposted for row in rows):
        yield (
            "The journal holds the closing less what is unposted: draws on days that are not "
            "counted, and deposits and withdrawals that an earlier release recorded."
        )


REPORT = ReportKind(
    name="deposits",
    title="Front money",
    about="Each patron's front money: deposits, withdrawals and draws",
    permission=Permission.READ_BOOKS,
    options=PatronOptions,
    rows=[DepositRow],
    build=deposits,
    rank=65,
    is_final_once_counted=True,
)
