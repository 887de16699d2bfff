"""`report matching`: each fill, credit and marker beside the cage's copy of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount
from ledger.events import Event
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.checks.copies import numbered
from projections.books.matching import PIT_PAPERS, Match, matches
from projections.books.period import Period
from projections.books.postings import COPY
from projections.books.table_day import on_day
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.marks import Names
from projections.reports.query import Option, ReportOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Day,
    Detail,
    GamingDay,
    Money,
    Position,
    Status,
    Table,
    added,
    columns_of,
)
from projections.reports.sheet import Report, ReportRow, ReportSheet

_KINDS = "fill", "credit", "marker"
_OF_PAPERS = f"kind IN ({', '.join(map(repr, (*PIT_PAPERS, COPY)))})"


class MatchingOptions(ReportOptions, kw_only=True):
    unmatched: Annotated[
        bool, Option("Only those that are not matched.", label="Only those not matched")
    ] = False


class Amounts(Cells, frozen=True):
    pit_amount: Annotated[Money | None, Names("record", by="position")]
    cage_amount: Annotated[Money | None, Names("record", by="cage_position")]


class MatchRow(Cells, frozen=True):
    day: GamingDay
    table: Table
    kind: Choice
    series: str
    number: str
    amounts: Amounts
    status: Status
    differs_in: list[str]
    cage_table: Detail[str | None]
    cage_day: Detail[Day | None]
    cage_number: Detail[str | None]
    position: Detail[Position | None]
    cage_position: Detail[Position | None]


def matching(as_of: AsOf, query: MatchingOptions) -> ReportSheet:
    period = query.period()

    def rows_on(day: str) -> list[MatchRow]:
        every = matches(as_of, on_day(as_of, day, query.table))
        of_day = [match for match in every if match.status != "elsewhere"]
        papers = as_of.events_at({match.pit.subject for match in of_day if match.pit})
        rows = (_row(m, papers) for m in of_day if m.status != "matched" or not query.unmatched)
        return sorted(rows, key=lambda r: (_KINDS.index(r.kind), r.series, len(r.number), r.number))

    rows = Listing.of(sorted(filter(None, as_of.postings.days(period))), rows_on)
    subtotals = rows.subtotals(lambda batch: added(Amounts, (row.amounts for row in batch)))
    notes = list(_notes(as_of, period, query.table))
    return ReportSheet(columns_of(MatchRow), rows, lambda: added(Amounts, subtotals()), notes)


def _row(match: Match, papers: dict[int, Event]) -> MatchRow:
    pit, copy = None if match.is_of_copy else match.pit, match.copy
    kind, series, number = numbered(papers[pit.subject] if pit else cast(Amount, copy).event)
    return MatchRow(
        *(match.day.day, match.day.table, kind, series, number),
        Amounts(pit.amount if pit else None, copy.value if copy else None),
        status=match.status,
        differs_in=list(match.differences),
        cage_table=copy.table if copy else None,
        cage_day=copy.event.own_day if copy else None,
        cage_number=numbered(copy.event)[2] if copy else None,
        position=pit.subject if pit else None,
        cage_position=copy.event.position if copy else None,
    )


def _notes(as_of: AsOf, period: Period, table: str | None) -> Iterator[Text]:
    if (first := as_of.cage_seen_from) is None:
        yield Message(
            "The cage's side was not seen: it has sent no <act cage_copy>, so nothing here shows "
            "that a slip or a marker is real."
        )
        return
    where = f"day BETWEEN ? AND ? AND day < ? AND {_OF_PAPERS} AND ? IN ('', table_name)"
    is_earlier = (period.last or "9") < first
    sums = as_of.postings.query("SUM(amount)", where, *period.ends, first, table or "")
    unseen: int = sum(amount or 0 for (amount,) in sums)
    if is_earlier or unseen:
        yield f"The cage's side was not seen before {first}, the day of its first copy."
    yield (
        "A paper with only one copy waits until its table's day is counted. A marker's copy may be "
        "of the balance that was passed to the cage."
    )


def only_unmatched(report: Report) -> Report:
    """The papers that someone has to look into, with no totals."""
    rows = [row for row in report.rows if row["status"] not in ("matched", "not seen")]
    return replace(report, rows=rows, totals={})


def in_one_sentence(rows: Iterable[ReportRow]) -> str:
    """How the match of one day stands."""
    counts = Counter(row["status"] for row in rows)
    if not (total := counts.total()):
        return "The day has no fill, credit or marker."
    if counts["not seen"] == total:
        return "The cage's side was not seen, so no slip or marker has been matched."
    others = [f"{status}: {count:,}" for status, count in counts.items() if status != "matched"]
    agreed = (
        f"Slips and markers that agree with the cage's copy: {counts['matched']:,} of {total:,}"
    )
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in (agreed, *sorted(others)))


REPORT = ReportKind(
    name="matching",
    title="Match with the cage",
    about="Each fill, credit and marker beside the cage's copy",
    permission=Permission.READ_BOOKS,
    options=MatchingOptions,
    rows=[MatchRow],
    build=matching,
    rank=135,
)
