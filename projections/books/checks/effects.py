"""Leaves out the findings that only follow from a paper whose two copies do not agree.

One wrong slip then raises one exception, and not also a gap, a variance and a request's mismatch.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import cast

from ledger.aggregates.amounts import Amount
from ledger.events.cage import CopyReceived
from ledger.events.cash import ChipsRequested
from projections.books.matching import Match
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding

Raised = tuple[TableDay, Finding]


def without_effects(
    snapshot: Snapshot, faulty: list[Match], of_copies: list[Raised], others: Iterable[Raised]
) -> Iterator[Raised]:
    """`of_copies` are the findings of the `faulty` matches. They say what they account for."""
    by_position = {finding.position: finding for _, finding in of_copies}
    by_table: dict[str, list[Match]] = defaultdict(list)
    for match in faulty:
        by_table[match.day.table].append(match)
    for day, finding in others:
        causes = _causes(snapshot, finding, by_table[day.table])
        shown = [by_position[at] for at in map(_position, causes) if at in by_position]
        for cause in shown:
            cause.message += f". {finding.message}"
            if finding.code == "win-variance" and len(shown) == 1:
                cause.amount = finding.amount
        if not shown:
            # Its cause stands under another table or day, so only its own table's list has it.
            finding.is_repeat = finding.is_repeat or bool(causes)
            yield day, finding
    yield from of_copies


def _position(match: Match) -> int:
    """That of the match's finding. A copy whose paper is elsewhere has none."""
    if match.status == "elsewhere":
        return 0
    return match.copy.event.position if match.copy and match.is_of_copy else _subject(match)


def _subject(match: Match) -> int:
    return match.pit.subject if match.pit else 0


def _causes(snapshot: Snapshot, finding: Finding, faulty: list[Match]) -> list[Match]:
    match finding.code:
        case "slip-gap" | "marker-gap":
            doubted = (m for m in faulty if m.copy is None or "number" in m.differences)
            return [match for match in doubted if _subject(match) == finding.position]
        case "no-opening":
            misplaced = (m for m in faulty if m.copy is None or m.is_misplaced)
            return [match for match in misplaced if _subject(match) == finding.position]
        case "win-variance" if sum(map(_effect_on_win, faulty)) == finding.amount:
            return [match for match in faulty if _effect_on_win(match)]
        case "request-mismatch":
            # The slip is what is wrong only if the cage sent what was asked for.
            sent = (m for m in faulty if m.copy and m.copy.value == finding.expected)
            return [match for match in sent if _subject(match) in finding.positions]
        case "open-request":
            return [match for match in faulty if _answers(snapshot, match, finding)][:1]
    return []


def _answers(snapshot: Snapshot, match: Match, request: Finding) -> bool:
    """Whether the cage has a slip, which the pit lacks, for a request that has none."""
    if not (match.status == "no pit copy" and match.copy and match.copy.value == request.expected):
        return False
    asked = snapshot.events_at({request.position})[request.position]
    return isinstance(asked, ChipsRequested) and asked.kind == _kind(match.copy)


def _effect_on_win(match: Match) -> int:
    """How much more the table won by the pit's paper than by the cage's copy."""
    pit, copy = match.pit, match.copy
    by_pit = by_cage = 0
    if pit and pit.detail.set_kind == "promotional":
        return 0
    if pit and not match.is_of_copy:
        by_pit = -pit.amount if pit.kind == "fill" else pit.amount
    if copy and match.status != "second copy" and not match.is_misplaced:
        by_cage = -copy.value if _kind(copy) == "fill" else copy.value
    return by_pit - by_cage


def _kind(copy: Amount) -> str:
    return cast(CopyReceived, copy.event).kind
