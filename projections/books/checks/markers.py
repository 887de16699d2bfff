"""Checks markers: their limits, their way to the cage, their numbers and their signers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import accumulate, pairwise

from ledger.events import cash, streams
from ledger.events.office import ExceptionCode
from ledger.values.days import time_after
from projections.books.checks.slips import split_serial, unaccounted_before
from projections.books.credit_limits import CreditLimits
from projections.books.entries import EARLY_PAYMENTS
from projections.books.movements import AT_A_TABLE, change, lives, marker_name
from projections.books.period import Period
from projections.books.postings import Posting, series_of, standing
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay, table_days
from projections.descriptions.finding import Finding, people

_HOURS_IN_THE_PIT = 24
NEW_BOOK = 1000
"""A series that skips this many numbers is taken to have begun another book."""
_PAPERS = {
    "issued": "Marker",
    "paid": "A payment of marker",
    "transferred": "The transfer of marker",
}


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    by_table = {day.table: day for day in days}
    movements = [posting for day in days for posting in day.of_kinds(AT_A_TABLE) if posting.marker]
    movements += [issue for day in days for issue in day.credit_issued if issue.holder == "cage"]
    issues = [movement for movement in movements if movement.movement == "issued"]
    live = [issue for issue in issues if issue.amount]
    for movement, finding in (
        *_over_limit(snapshot, [issue for issue in live if issue.nature == "credit"]),
        *_late(snapshot, live),
        *_gaps(snapshot, [issue for issue in issues if issue.serial]),
        *_unsigned(movements),
    ):
        day = by_table[movement.table]
        finding.staff = _staff(snapshot, day, movement)
        yield day, finding


def _about(movement: Posting, code: ExceptionCode, message: str, *sides: int | str) -> Finding:
    place = code, movement.day, movement.marker_table or None, movement.subject
    return Finding(*place, message, sides[0], sides[1], [], movement.positions)


def _staff(snapshot: Snapshot, day: TableDay, movement: Posting) -> list[str]:
    """The staff who were on duty when a marker moved, and whoever entered or signed the paper."""
    amount = snapshot.amounts([movement]).get(movement.subject)
    event = amount.event if amount else snapshot.reader.at([movement.subject])[0]
    signed = event.signed or {} if isinstance(event, cash.MarkerTransferred) else {}
    signers = (amount.signed if amount else signed).values()
    return people(*day.staff_at(movement.opening, movement.at), event.by, *signers)


def _over_limit(snapshot: Snapshot, issues: list[Posting]) -> Iterator[tuple[Posting, Finding]]:
    limits = CreditLimits(snapshot, {issue.patron for issue in issues})
    settings = [(issue, limits.at(issue.patron, issue.at)) for issue in issues]
    balances = _balances(
        snapshot, {snapshot.links.person(i.patron) for i, limit in settings if limit}
    )
    for issue, setting in settings:
        if setting:
            person = snapshot.links.person(issue.patron)
            times, owed = balances[person]
            if (balance := owed[bisect_right(times, issue.order) - 1]) > setting.limit:
                message = f"Marker {marker_name(issue)} took {person} over the credit limit"
                finding = _about(issue, "over-credit-limit", message, setting.limit, balance)
                finding.positions = sorted([*finding.positions, setting.position])
                yield issue, finding


_Balances = dict[str, tuple[list[tuple[str, int]], list[int]]]
"""For each person: the `order` of each movement of credit, and what was owed after it."""


def _balances(snapshot: Snapshot, persons: set[str]) -> _Balances:
    known: _Balances = snapshot.worked_out.setdefault(_balances, {})
    ids = {id for person in persons - known.keys() for id in snapshot.links.aliases(person)}
    by_person = defaultdict(list)
    for movement in standing(snapshot.postings.of_patrons(ids, "nature = 'credit'")):
        if movement.movement:
            by_person[snapshot.links.person(movement.patron)].append(movement)
    for person, movements in by_person.items():
        movements.sort(key=_order_owed)
        known[person] = (
            list(map(_order_owed, movements)),
            list(accumulate(map(change, movements))),
        )
    return known


def _order_owed(movement: Posting) -> tuple[str, int]:
    """An opening balance was owed before anything that the ledger holds, whatever its date."""
    return ("", 0) if movement.movement == "brought_forward" else movement.order


def _late(snapshot: Snapshot, issues: list[Posting]) -> Iterator[tuple[Posting, Finding]]:
    life = lives(snapshot, {issue.marker for issue in issues})
    for issue in issues:
        due, movements = (
            time_after(issue.at, timedelta(hours=_HOURS_IN_THE_PIT)),
            life[issue.marker],
        )
        if (
            in_pit := sum(change(movement, "pit") for movement in movements if movement.at <= due)
        ) > 0:
            message = (
                f"Marker {marker_name(issue)}, with {snapshot.money(in_pit)} unpaid, did not reach "
                f"the cage in {_HOURS_IN_THE_PIT} hours"
            )
            transfers = (
                _on_the_clock(snapshot, m.at) for m in movements if m.movement == "transferred"
            )
            sides = f"by {_on_the_clock(snapshot, due)}", next(transfers, "no transfer")
            finding = _about(issue, "late-marker", message, *sides)
            finding.raised_after = due
            yield issue, finding


def _on_the_clock(snapshot: Snapshot, at: str) -> str:
    return snapshot.calendar.local(at)[:16].replace("T", " ")


def _gaps(snapshot: Snapshot, issues: list[Posting]) -> Iterator[tuple[Posting, Finding]]:
    for first, last, issue in unaccounted_before(snapshot, issues):
        if last - first < NEW_BOOK - 1 and _is_in_a_series(snapshot, issue):
            name = marker_name(issue)
            letters = name.rstrip("0123456789")
            digits = name.removeprefix(letters)
            width = len(digits) if digits.startswith("0") else 0
            least, most = (f"{letters}{str(number).zfill(width)}" for number in (first, last))
            which = f"Marker {least} is" if first == last else f"Markers {least} to {most} are"
            sides = f"marker {least}", f"marker {name}"
            finding = _about(issue, "marker-gap", f"{which} not accounted for", *sides)
            finding.table, finding.positions = None, []
            yield issue, finding


def _is_in_a_series(snapshot: Snapshot, issue: Posting) -> bool:
    """Names with letters are a series only once two of them run on, since they may be any ids.

    Of two markers with one number, such as 42 and 042, the first stands for both.
    """
    series, number = split_serial(issue.serial)
    alike = standing(snapshot.postings.with_serials(issue.serial, issue.serial + "0"))
    if alike[0].subject != issue.subject:
        return False
    if series == series_of("marker", ""):
        return True
    used = numbers_near(snapshot, series, number, number)
    return any(b == a + 1 and abs(b - number) < NEW_BOOK for a, b in pairwise(used))


def numbers_near(snapshot: Snapshot, series: str, least: int, most: int) -> list[int]:
    """The numbers that markers have used, void ones too, within a book's length of a range."""
    bounds = max(least - NEW_BOOK, 0), min(most + NEW_BOOK, 10**15 - 1)
    where = "serial <> '' AND serial BETWEEN ? AND ?"
    ends = (series + streams.ordinal(number) for number in bounds)
    rows, gone = snapshot.postings.query("serial, subject", where, *ends), snapshot.taken_back
    return sorted({int(serial[len(series) :]) for serial, subject in rows if subject not in gone})


def _unsigned(movements: list[Posting]) -> Iterator[tuple[Posting, Finding]]:
    """Only a paper that names signers is checked, since a sender need not record them."""
    for movement in movements:
        signers = movement.detail.signers
        if movement.amount and signers is not None and signers < 2:
            message = f"{_PAPERS[movement.movement]} {marker_name(movement)} lacks a second signer"
            sides = "2 signers", f"{signers} signers"
            yield movement, _about(movement, "missing-signature", message, *sides)


def paid_before_issue(snapshot: Snapshot, period: Period) -> Iterator[Finding]:
    """A finding for each payment or transfer that is dated before its marker's issue.

    Either date may be the wrong one, so a period that holds either day shows the finding.
    """
    marked = standing(snapshot.postings.with_serials(EARLY_PAYMENTS, EARLY_PAYMENTS + "0"))
    life = lives(snapshot, {mark.marker for mark in marked})
    for mark in marked:
        movements = {movement.key: movement for movement in life[mark.marker]}
        early, issue = movements[mark.subject, 0], movements[mark.part, 0]
        if day := next(filter(period.holds, (issue.day, early.day)), None):
            start = "issue" if issue.movement == "issued" else "opening balance, and may be in it"
            message = f"{_PAPERS[early.movement]} {marker_name(early)} is dated before its {start}"
            finding = _about(
                early, "unmatched-marker", message, f"from {issue.own_day}", early.own_day
            )
            [paid_on] = table_days(snapshot, early.day, [early.table])
            finding.day, finding.staff = day, _staff(snapshot, paid_on, early)
            finding.positions = sorted([*finding.positions, *issue.positions])
            yield finding
