"""Raises an exception for each slip or marker whose two copies do not agree."""

from collections.abc import Iterator
from typing import cast

from ledger.aggregates.amounts import Amount
from ledger.events import Event
from ledger.events.cage import CopyReceived
from ledger.events.cash import MarkerIssued, SlipWritten
from ledger.events.chip_sets import CASH_CHIPS
from ledger.events.office import ExceptionCode
from projections.books.matching import Match, matches
from projections.books.postings import SPOILED, Posting
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding, people

_CODES: dict[str, ExceptionCode] = {
    "differs": "copy-mismatch",
    "second copy": "copy-mismatch",
    "no cage copy": "no-cage-copy",
    "one hand": "no-cage-copy",
    "no pit copy": "no-pit-copy",
}


def faulty_matches(snapshot: Snapshot, days: list[TableDay]) -> list[Match]:
    if snapshot.cage_seen_from is None:
        return []
    return [match for match in matches(snapshot, days) if match.status in (*_CODES, "elsewhere")]


def findings(snapshot: Snapshot, faulty: list[Match]) -> Iterator[tuple[TableDay, Finding]]:
    faulty = [match for match in faulty if match.status in _CODES]
    papers = snapshot.amounts([match.pit for match in faulty if match.pit])
    for match in faulty:
        if match.is_of_copy:
            yield match.day, _of_copy(match, cast(Amount, match.copy))
        else:
            pit = cast(Posting, match.pit)
            yield match.day, _of_paper(snapshot, match, pit, papers[pit.subject])


def numbered(paper: Event) -> tuple[str, str, str]:
    """The kind, the series and the number of a slip, a marker, or the cage's copy of one."""
    if isinstance(paper, SlipWritten):
        return paper.kind, paper.series, str(paper.slip)
    if isinstance(paper, MarkerIssued):
        return "marker", "", paper.marker
    copy = cast(CopyReceived, paper)
    return copy.kind, copy.series, copy.number


def _name(paper: Event) -> str:
    kind, series, number = numbered(paper)
    name = f"marker {number}" if kind == "marker" else f"{kind} slip {number}"
    return f"{name} of series {series}" if series else name


def _of_paper(snapshot: Snapshot, match: Match, pit: Posting, paper: Amount) -> Finding:
    """Where the cage has a copy, that is what is expected."""
    name, copy = _name(paper.event), match.copy
    sides: tuple[int | str, int | str] = pit.amount, 0
    if copy is None:
        message = f"The cage has no copy of {name}"
    elif match.status == "one hand":
        message = f"Both copies of {name} came from one person or system"
    elif "number" in match.differences:
        sides = _name(copy.event), name
        message = f"The cage has {sides[0]} where the pit has {name}"
    else:
        both: dict[str, tuple[int | str, int | str]] = {
            "amount": (copy.value, pit.amount),
            "table": (copy.table, pit.table),
            "day": (copy.event.own_day or "", pit.day),
            "chip set": (
                cast(CopyReceived, copy.event).chip_set or "",
                pit.detail.chip_set or CASH_CHIPS,
            ),
        }
        shown = both | {"amount": (snapshot.money(copy.value), snapshot.money(pit.amount))}
        said = (f"the {w} {shown[w][0]} for the pit's {shown[w][1]}" for w in match.differences)
        message = f"The cage's copy of {name} has {', and '.join(said)}"
        sides = both[match.differences[0]]
    on_duty = match.day.staff_at(pit.opening, pit.at)
    cashier = copy.event.by if copy else None
    staff = people(*on_duty, paper.event.by, *paper.signed.values(), cashier)
    place = _CODES[match.status], pit.day, pit.table, pit.subject
    finding = Finding(*place, message, *sides, staff, pit.positions)
    if copy:
        finding.positions += [*copy.positions[1:], copy.event.position]
        finding.field = "number" if "number" in match.differences else None
    else:
        kind, series, number = numbered(paper.event)
        finding.paper = {"kind": kind, "number": number} | ({"series": series} if series else {})
    return finding


def _of_copy(match: Match, copy: Amount) -> Finding:
    event, pit = copy.event, match.pit
    message, expected, actual = f"The pit has no copy of {_name(event)}", copy.value, 0
    if match.status == "second copy":
        message, expected, actual = f"The cage has a second copy of {_name(event)}", 0, copy.value
    elif pit:
        fate = "spoiled" if pit.kind == SPOILED else "void"
        message = f"The cage has a copy of {_name(event)}, which the pit has as {fate}"
    place = _CODES[match.status], match.day.day, match.day.table, event.position
    behind = [*(pit.positions if pit else ()), *copy.positions]
    finding = Finding(*place, message, expected, actual, people(event.by), behind)
    if not pit:
        kind, series, number = numbered(event)
        finding.paper = {"marker": number} if kind == "marker" else {"kind": kind, "slip": number}
        finding.paper |= {"series": series} if series else {}
    return finding
