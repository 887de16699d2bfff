"""Checks a period's markers: their limits, their way to the cage, their numbers and signers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import cast

from ledger.aggregates.base import count_people
from ledger.days import instant
from ledger.events import cash
from ledger.events.office import ExceptionCode
from projections.books.as_of import AsOf, Period
from projections.books.credit_limits import CreditLimits
from projections.books.index import serial
from projections.books.movements import Markers, Movement, in_order
from projections.books.openings import staff_at
from projections.books.table_days import Books
from projections.finding import Finding, people

_order = attrgetter("order")
_HOURS_IN_THE_PIT = 24
_NEW_BOOK = 1000
"""A series that skips this many numbers is taken to have begun another book."""
_PAPERS = {
    "issued": "Marker",
    "paid": "A payment of marker",
    "transferred": "The transfer of marker",
}


def marker_findings(books: Books) -> Iterator[Finding]:
    markers = Markers.of(books)
    lives = [list(markers.life_of(marker)) for marker in in_order(markers.moved())]
    own = [movement for life in lives for movement in life if books.period.holds(movement.day)]
    issues = [movement for movement in own if movement.what == "issued"]
    live = [issue for issue in issues if issue.value and books.wants(issue.day, issue.table)]
    yield from _over_limit(books, markers, [issue for issue in live if issue.nature == "credit"])
    yield from (found for issue in live for found in _late(books, markers, issue))
    yield from _gaps(books, issues)
    yield from (found for life in lives for found in _before_issue(books, life))
    yield from (found for m in own if m.value and m.is_at_table for found in _unsigned(books, m))


def _number(movement: Movement) -> str:
    return cast(cash.MarkerIssued, movement.event).marker


def _signed(movement: Movement) -> list[str]:
    amount = movement.marker.amounts.get(movement.event.position)
    return list(
        (amount.signed if amount else getattr(movement.event, "signed", None) or {}).values()
    )


def _about(
    books: Books, movement: Movement, code: ExceptionCode, message: str, *sides: int | str
) -> Finding:
    event = movement.event
    on_duty = staff_at(books.opening_of(event, movement.table), event.at)
    staff = people(*on_duty, event.by, *_signed(movement))
    place = code, movement.day, movement.table, event.position
    return Finding(*place, message, sides[0], sides[1], staff, list(movement.positions))


def _over_limit(books: Books, markers: Markers, issues: list[Movement]) -> Iterator[Finding]:
    as_of, by_person = books.as_of, defaultdict(list)
    for issue in issues:
        by_person[as_of.links.person(issue.marker.patron or "")].append(issue)
    limits = CreditLimits(as_of, set(by_person))
    for person in by_person.keys() & limits.settings.keys():
        lives = (m for marker in markers.of_person(person) for m in markers.life_of(marker))
        moves = sorted((m for m in lives if m.nature == "credit"), key=_order)
        balances = list(accumulate(movement.change() for movement in moves))
        for issue in by_person[person]:
            setting = limits.at(person, issue.event.at or "")
            owed = balances[bisect_right(moves, issue.order, key=_order) - 1]
            if setting and owed > setting.limit:
                message = f"Marker {_number(issue)} took {person} over the credit limit"
                found = _about(books, issue, "over-credit-limit", message, setting.limit, owed)
                found.positions = sorted([*found.positions, setting.position])
                yield found


def _late(books: Books, markers: Markers, issue: Movement) -> Iterator[Finding]:
    as_of, transfer = books.as_of, issue.marker.transfer
    due = instant(datetime.fromisoformat(issue.event.at or "") + timedelta(hours=_HOURS_IN_THE_PIT))
    in_time = (m for m in markers.life_of(issue.marker) if (m.event.at or "") <= due)
    if due < as_of.now and (held := sum(movement.change("pit") for movement in in_time)) > 0:
        message = (
            f"Marker {_number(issue)}, with {as_of.money(held)} unpaid, did not reach the cage "
            f"in {_HOURS_IN_THE_PIT} hours"
        )
        came = _on_the_clock(as_of, transfer.at or "") if transfer else "no transfer"
        yield _about(books, issue, "late-marker", message, f"by {_on_the_clock(as_of, due)}", came)


def _on_the_clock(as_of: AsOf, at: str) -> str:
    return as_of.ledger.calendar.local(at)[:16].replace("T", " ")


def _before_issue(books: Books, life: list[Movement]) -> Iterator[Finding]:
    """Either date may be the wrong one, so a period that holds either day shows it."""
    for issue in (one for one in life if one.what == "issued" and one.value):
        for early in (one for one in life if one.what in ("paid", "transferred") and one.value):
            if (early.event.own_day or "") < (issue.event.own_day or ""):
                message = f"{_PAPERS[early.what]} {_number(early)} is dated before its issue"
                sides = f"from {issue.event.own_day}", early.event.own_day or ""
                found = _about(_around(books, early), early, "unmatched-marker", message, *sides)
                found.day = issue.day if books.whole.holds(issue.day) else early.day
                found.positions = sorted([*found.positions, *issue.positions])
                yield found


def _around(books: Books, movement: Movement) -> Books:
    """Books that know who was on duty at a movement, which may be in another slice."""
    day = movement.event.own_day
    if books.whole.holds(day) and not books.period.holds(day):
        return Books(books.as_of, Period(day, day))
    return books


def _gaps(books: Books, issues: list[Movement]) -> Iterator[Finding]:
    """Unused numbers count for the day of the marker that follows them.

    Names with letters are a series only once two of them run on, since they may be any ids.
    """
    by_series: dict[str, dict[int, Movement]] = defaultdict(dict)
    for issue in issues:
        if own := serial(_number(issue)):
            by_series[own[0]].setdefault(own[1], issue)
    for series, numbered in by_series.items():
        bounds = min(numbered) - _NEW_BOOK, max(numbered) + _NEW_BOOK
        used = sorted(books.as_of.marker_numbers(series, *bounds))
        running = [number for before, number in pairwise(used) if number == before + 1]
        for before, number in pairwise(used):
            if number in numbered and 1 < number - before <= _NEW_BOOK:
                is_series = not series or any(abs(n - number) < _NEW_BOOK for n in running)
                if is_series:
                    yield _gap(books, numbered[number], series, before + 1, number - 1)


def _gap(books: Books, issue: Movement, series: str, *missing: int) -> Finding:
    digits = _number(issue).removeprefix(series)
    width = len(digits) * digits.startswith("0")
    first, last = (f"{series}{str(number).zfill(width)}" for number in missing)
    which = f"Marker {first} is" if first == last else f"Markers {first} to {last} are"
    sides = f"marker {first}", f"marker {_number(issue)}"
    found = _about(books, issue, "marker-gap", f"{which} not accounted for", *sides)
    found.table, found.positions = None, []
    return found


def _unsigned(books: Books, movement: Movement) -> Iterator[Finding]:
    """Only a paper that names signers is checked, since a sender need not record them."""
    signed = _signed(movement)
    signers = count_people(signed)
    if signed and signers < 2:
        message = f"{_PAPERS[movement.what]} {_number(movement)} lacks a second signer"
        yield _about(
            books, movement, "missing-signature", message, "2 signers", f"{signers} signers"
        )
