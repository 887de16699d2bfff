"""Runs the checks of one table's day, other than that for late entries."""

from collections.abc import Iterator

from projections.books.checks import (
    copies,
    deposits,
    intake,
    markers,
    papers,
    programs,
    register,
    requests,
    slips,
    table,
)
from projections.books.checks.effects import without_effects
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
    others = _of_the_pit(snapshot, days, figures)
    if faulty := copies.faulty_matches(snapshot, days):
        return without_effects(snapshot, faulty, list(copies.findings(snapshot, faulty)), others)
    return others


def _of_the_pit(
    snapshot: Snapshot, days: list[TableDay], figures: dict[str, Takings]
) -> Iterator[tuple[TableDay, Finding]]:
    for day in days:
        yield from ((day, finding) for finding in day.findings_in_play)
        if day.table in figures:
            yield from (
                (day, finding) for finding in table.findings(snapshot, day, figures[day.table])
            )
        yield from ((day, finding) for finding in register.findings(snapshot, day))
        yield from ((day, finding) for finding in intake.findings(snapshot, day))
    for check in (papers, requests, deposits, slips, markers, programs):
        yield from check.findings(snapshot, days)
