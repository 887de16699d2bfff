"""Runs the checks of one table's day, other than that for late entries."""

from collections.abc import Iterable, Iterator
from itertools import chain

from projections.books.checks import (
    copies,
    deposits,
    intake,
    markers,
    papers,
    register,
    requests,
    slips,
    table,
)
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.books.takings import Takings
from projections.descriptions.finding import Finding


def findings(
    snapshot: Snapshot, days: list[TableDay], figures: dict[str, Takings]
) -> Iterator[tuple[TableDay, Finding]]:
    """The findings of some tables on one day. `figures` has each table's takings.

    A finding may rest on the postings of other days. `touched` must know of each way that it can.
    """
    for day in days:
        yield from ((day, finding) for finding in day.findings_in_play)
        if day.table in figures:
            yield from (
                (day, finding) for finding in table.findings(snapshot, day, figures[day.table])
            )
        yield from ((day, finding) for finding in register.findings(snapshot, day))
        yield from ((day, finding) for finding in intake.findings(snapshot, day))
    for check in (papers.findings, requests.findings, deposits.findings):
        yield from check(snapshot, days)
    yield from _with_gaps_merged(
        list(copies.findings(snapshot, days)),
        chain(slips.findings(snapshot, days), markers.findings(snapshot, days)),
    )


def _with_gaps_merged(
    of_copies: list[tuple[TableDay, Finding]], of_numbers: Iterable[tuple[TableDay, Finding]]
) -> Iterator[tuple[TableDay, Finding]]:
    """An invented or mistyped number leaves unused ones before it. That is one fault."""
    doubted = {
        finding.position: finding
        for _, finding in of_copies
        if finding.paper.get("number") or finding.field == "number"
    }
    for day, finding in of_numbers:
        if finding.code in ("slip-gap", "marker-gap") and finding.position in doubted:
            doubted[finding.position].message += f". {finding.message}"
        else:
            yield day, finding
    yield from of_copies
