"""Finds the numbers that are missing from a series of fill or credit slips."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from msgspec.structs import replace

from ledger.events import cash, streams
from ledger.values.days import add_days
from projections.books.matching import copies_in, stream_of_copies
from projections.books.period import Period
from projections.books.postings import SLIPS, Posting, standing
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding, people

Numbered = cash.SlipWritten | cash.SlipSpoiled
DAYS_REACHED = 31
"""How many days before the slip that follows it a gap is shown."""


class Unused(NamedTuple):
    """Numbers that no paper has. They count for the day of the paper that follows them."""

    first: int
    last: int
    before: Posting


def split_serial(serial: str) -> tuple[str, int]:
    """The series of a slip or a marker, and its number."""
    series, _, number = serial.rpartition("/")
    return f"{series}/", int(number) if number.isdigit() else 0


def unused_before(snapshot: Snapshot, papers: list[Posting]) -> Iterator[Unused]:
    """The unused numbers that come just before each of these slips or markers."""
    serials = {paper.serial for paper in papers}
    for paper in papers:
        series, number = split_serial(paper.serial)
        if series + streams.ordinal(number - 1) not in serials:
            previous = snapshot.serial_beside(paper.serial, -1)
            if previous and (first := split_serial(previous)[1] + 1) < number:
                yield Unused(first, number - 1, paper)
            elif not previous and number == 2 and _is_a_registered_slip(snapshot, paper):
                # A ledger can begin anywhere in a book, but hardly at its second slip.
                yield Unused(1, 1, paper)


def unaccounted_before(snapshot: Snapshot, papers: list[Posting]) -> Iterator[Unused]:
    """Like `unused_before`, less the numbers at either end that raise `no-pit-copy` instead."""
    for first, last, paper in unused_before(snapshot, papers):
        if snapshot.cage_seen_from:
            start = streams.COPIES + split_serial(paper.serial)[0]
            ends = start + streams.ordinal(first), start + streams.ordinal(last + 1)
            copied = copies_in(snapshot, snapshot.reader.stream_names(*ends))
            while first <= last and start + streams.ordinal(first) in copied:
                first += 1
            while first <= last and start + streams.ordinal(last) in copied:
                last -= 1
        if first <= last:
            yield Unused(first, last, paper)


def _is_a_registered_slip(snapshot: Snapshot, paper: Posting) -> bool:
    return paper.kind in SLIPS and snapshot.register.covers(paper.day)


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    by_table = {day.table: day for day in days}
    slips = [slip for day in days for slip in day.of_kinds(SLIPS)]
    gaps = list(unaccounted_before(snapshot, slips))
    for gap, finding in zip(gaps, _of_gaps(snapshot, gaps), strict=True):
        yield by_table[gap.before.table], finding


def gaps_reaching_back(snapshot: Snapshot, day: str) -> Iterator[Finding]:
    """The gaps of later days that began on this day or before, so that the slip may be this day's.

    Only a day that the register covers answers for them.
    """
    if not snapshot.register.covers(day):
        return
    later_days = snapshot.postings.days(Period(add_days(day, 1), add_days(day, DAYS_REACHED)))
    for later in sorted(later_days):
        for began, finding in _gaps_on(snapshot, later):
            if began <= day:
                yield replace(
                    finding, day=day, message=f"{finding.message}, and may be of this day"
                )


def _gaps_on(snapshot: Snapshot, day: str) -> list[tuple[str, Finding]]:
    """Each with the day of the slip before it, or "" if there is none."""
    known = snapshot.worked_out.setdefault(_gaps_on, {})
    if day not in known:
        where = f"kind IN ({', '.join(map(repr, SLIPS))})"
        slips = standing(snapshot.postings.in_period(Period.of_day(day), None, where))
        gaps = [
            gap for gap in unaccounted_before(snapshot, slips) if _is_sure(snapshot, gap.before)
        ]
        began = [_day_before(snapshot, gap) for gap in gaps]
        known[day] = list(zip(began, _of_gaps(snapshot, gaps), strict=True))
    return cast(list[tuple[str, Finding]], known[day])


def _is_sure(snapshot: Snapshot, slip: Posting) -> bool:
    """A slip that the cage does not have may be invented, and then its number shows nothing."""
    is_owed = slip.amount and slip.day >= (snapshot.cage_seen_from or "9")
    return not is_owed or bool(copies_in(snapshot, [stream_of_copies(slip)]))


def _day_before(snapshot: Snapshot, gap: Unused) -> str:
    if (serial := snapshot.serial_beside(gap.before.serial, -1)) is None:
        return ""
    slips = standing(snapshot.postings.with_serials(serial, serial + "0"))
    return slips[0].day if slips else ""


def _of_gaps(snapshot: Snapshot, gaps: list[Unused]) -> Iterator[Finding]:
    events = snapshot.events_at({gap.before.subject for gap in gaps})
    for first, last, posting in gaps:
        slip = cast(Numbered, events[posting.subject])
        series = f" of series {slip.series}" if slip.series else ""
        numbers = (
            f"slip {first}{series} is" if first == last else f"slips {first} to {last}{series} are"
        )
        message = f"{slip.kind.capitalize()} {numbers} not accounted for"
        sides = f"slip {first}", f"slip {slip.slip}"
        signers = people(*(slip.signed or {}).values())
        finding = Finding("slip-gap", posting.day, None, slip.position, message, *sides, signers)
        finding.paper = {"kind": slip.kind, "slip": str(first)}
        if slip.series:
            finding.paper["series"] = slip.series
        yield finding
