"""Checks the books of a period, and gives a finding for everything that is wrong."""

from collections.abc import Iterator
from itertools import pairwise

from ledger.aggregates.amounts import Amount
from ledger.aggregates.base import count_people
from ledger.aggregates.marker import markers_in
from ledger.days import LONGEST_DAY, elapsed
from ledger.events import cash, streams
from ledger.events.cash import SLIP_ROLES
from ledger.events.holds import RecordHeld
from ledger.events.office import ExceptionCode
from projections.books import intake_checks
from projections.books.future_times import future_times
from projections.books.late_entries import late_entries
from projections.books.marker_checks import marker_findings
from projections.books.openings import Booked, staff_at
from projections.books.requests import replies, slips_by_request
from projections.books.slip_gaps import slip_gaps
from projections.books.table_days import Books, TableDay, tray
from projections.books.takings import shift_of, shifts, takings, uncounted
from projections.finding import Finding, people
from projections.wording import named, record_type


def findings(books: Books) -> Iterator[Finding]:
    yield from books.play.findings
    for day in books.days:
        yield from _variances(day)
        yield from _omissions(day, books.as_of.now)
    ahead = future_times(books.as_of, books.period, books.whole)
    yield from (f for f in ahead if books.wants(f.day, f.table))
    kept_out = intake_checks.held, intake_checks.quarantined, intake_checks.refused
    for check in (_openers, _amounts, _slip_numbers, marker_findings, *kept_out, _late):
        yield from (found for found in check(books) if books.wants(found.day, found.table))


def _positions_behind_win(day: TableDay) -> list[int]:
    """The positions of the amounts that a table's win is worked out from."""
    amounts = [
        amount for amount, *_ in day.booked if not isinstance(amount.event, cash.ChipsRequested)
    ]
    amounts += [amount for opening in day.openings for amount in opening.amounts.values()]
    return sorted(position for amount in amounts for position in amount.positions)


def _difference(
    code: ExceptionCode, day: TableDay, positions: list[int], message: str, should: int, was: int
) -> Finding:
    place = code, day.day, day.table, positions[-1]
    return Finding(*place, message, should, was, day.staff(), positions, was - should)


def _variances(day: TableDay) -> Iterator[Finding]:
    whole = takings(day)
    if not whole.is_counted:
        return
    split = shifts(day)
    if not all(part.counts() for part in split.values()):
        split = {None: day}
    for shift, part in split.items():
        figures = takings(part)
        counted, recorded = figures.cash_counted or 0, figures.cash_recorded
        if counted != recorded:
            box = f"The box of shift {shift}" if shift and len(split) > 1 else "The drop box"
            message = f"{box} held {'less' if counted < recorded else 'more'} than was recorded"
            counts = [count for count, _ in part.counts()]
            behind = [at for *_, positions in part.cash_in_box() for at in positions]
            behind += [at for count in counts for at in count.positions]
            found = _difference("cash-variance", part, sorted(behind), message, recorded, counted)
            found.position = counts[-1].event.position
            yield found
    if whole.variance and (closer := day.openings[-1].closer):
        message = f"The table won {'less' if whole.variance < 0 else 'more'} than its cards give"
        behind = sorted(
            [*_positions_behind_win(day), *(at for part in day.plays for at in part.restatements)]
        )
        found = _difference(
            "win-variance", day, behind, message, whole.play_win or 0, whole.win or 0
        )
        found.position = closer.position
        yield found


def _omissions(day: TableDay, now: str) -> Iterator[Finding]:
    """Gaps in play, boxes with no count, and tables that were never closed."""

    def found(code: ExceptionCode, position: int, message: str, *sides: str) -> Finding:
        return Finding(code, day.day, day.table, position, message, sides[0], sides[1], day.staff())

    for gap in day.gaps:
        message = f"Play went unrecorded: {gap.reason}"
        yield found("gap", gap.position, message, "every round", "a gap")
    for shift, opening in {shift_of(opening): opening for opening in uncounted(day)}.items():
        if opening.closer:
            message = f"The box{f' of shift {shift}' if shift else ''} has no count"
            yield found("uncounted", opening.closer.position, message, "a count", "none")
    for opening in day.openings:
        if not (opening.is_open and opening.opener):
            continue
        if opening.superseded:
            message = "The table was opened again, and this opening has no closer"
            yield found("unclosed", opening.opener.position, message, "a closer", "none")
        elif elapsed(opening.opened_at, now) > LONGEST_DAY:
            message = "The table has been open for over 25 hours"
            yield found("unclosed", opening.opener.position, message, "a closer", "none")


def _openers(books: Books) -> Iterator[Finding]:
    for table, openings in books.openings.items():
        for before, opening in pairwise(openings):
            closer, opener = tray(before, before.closer), tray(opening, opening.opener)
            if closer and opener and opening.opened_at < before.closed_at and before.superseded:
                message = (
                    f"Opener {opener.event.record} is dated before closer {closer.event.record}, "
                    "which it follows; money between the two counts in the later opening"
                )
                place = opening.day, table, opener.event.position
                behind = closer.positions + opener.positions
                yield Finding(
                    "wrong-clock", *place, message, "times in order", "a jump", [], behind
                )
            if closer and opener and closer.value != opener.value:
                side = "less" if opener.value < closer.value else "more"
                yield Finding(
                    "opener-mismatch",
                    opening.day,
                    table,
                    opener.event.position,
                    f"The tray opened with {side} than it last closed with",
                    closer.value,
                    opener.value,
                    people(
                        *staff_at(before, closer.event.at),
                        *staff_at(opening, opening.staffing[min(1, len(opening.staffing) - 1)].at),
                    ),
                    closer.positions + opener.positions,
                    opener.value - closer.value,
                )


def _amounts(books: Books) -> Iterator[Finding]:
    standing = (booked for booked in books.booked if not booked.amount.is_void)
    live = [booked for booked in standing if not isinstance(booked.amount.event, RecordHeld)]
    answers, replied = slips_by_request(books), replies(books)
    names = {
        b.amount.event.stream for b in live if b.amount.event.stream.startswith(streams.MARKERS)
    }
    markers = markers_in(books.as_of.reader.in_streams(names))
    opened = {(o.day, t, shift_of(o)) for t, own in books.openings.items() for o in own}
    opened |= {(day, table, "") for day, table, _ in opened}
    for booked in live:
        amount, event = booked.amount, booked.amount.event
        what = f"{record_type(event).replace('_', ' ').capitalize()} {event.record}"
        if isinstance(event, cash.SlipWritten):
            signers = count_people(amount.signed.get(role, "") for role in SLIP_ROLES)
            if signers < len(SLIP_ROLES):
                absent = [role for role in SLIP_ROLES if not amount.signed.get(role, "").strip()]
                lack = f"lacks the {', '.join(absent)}" if absent else "has one person in two roles"
                message = f"{event.kind.capitalize()} slip {event.slip} {lack}"
                sides = "4 signers", f"{signers} signers"
                yield _about(booked, "missing-signature", message, *sides)
        if isinstance(event, cash.ChipsRequested):
            yield from _request(
                booked, what, answers.get(event.position), replied.get(event.position)
            )
        elif not (
            booked.opening
            or amount.kind.place != "table"
            or (
                isinstance(event, cash.BoxCounted)
                and any((booked.day, amount.table, s) in opened for s in (event.shift or "", None))
            )
        ):
            yield _about(booked, "no-opening", f"{what} falls in no opening", 0, amount.value)
        if (marker := markers.get(event.stream)) and marker.issue is None:
            message = f"{what} pays marker {getattr(event, 'marker', '')}, which is not issued"
            yield _about(booked, "unmatched-marker", message, 0, amount.value)


def _request(
    booked: Booked, what: str, slips: list[Amount] | None, reply: cash.RequestReplied | None
) -> Iterator[Finding]:
    """`slips` is None if no slip, not even a void one, names the request."""
    is_declined = reply is not None and reply.reply == "declined"
    if slips is None and not is_declined:
        message = f"{what} has no slip" + ", though the cage acknowledged it" * bool(reply)
        yield _about(booked, "open-request", message, booked.amount.value, 0)
    if not slips:
        return
    asked, sent = booked.amount, sum(slip.value for slip in slips)
    named = " and ".join(f"slip {getattr(slip.event, 'slip', '')}" for slip in slips)
    if is_declined:
        fault = "was declined, and answered all the same"
    elif elsewhere := sorted({slip.table for slip in slips} - {asked.table}):
        fault = f"was answered at table {', '.join(elsewhere)}"
    elif sent != asked.value:
        fault = f"was answered with {'less' if sent < asked.value else 'more'} than it asked for"
    else:
        return
    due = 0 if is_declined else asked.value
    found = _about(booked, "request-mismatch", f"{what} {fault} ({named})", due, sent)
    found.positions += [reply.position] if reply and is_declined else []
    found.positions += [position for slip in slips for position in slip.positions]
    yield found


def _about(
    booked: Booked, code: ExceptionCode, message: str, expected: int | str, actual: int | str
) -> Finding:
    amount = booked.amount
    place = code, booked.day, amount.table or None, amount.event.position
    return Finding(*place, message, expected, actual, booked.staff(), amount.positions)


def _slip_numbers(books: Books) -> Iterator[Finding]:
    for first, slip, day in slip_gaps(books):
        last, series = slip.slip - 1, f" of series {slip.series}" if slip.series else ""
        numbers = (
            f"slip {first}{series} is" if first == last else f"slips {first} to {last}{series} are"
        )
        message = f"{slip.kind.capitalize()} {numbers} not accounted for"
        sides = f"slip {first}", f"slip {slip.slip}"
        signers = people(*(slip.signed or {}).values())
        yield Finding("slip-gap", day, None, slip.position, message, *sides, signers)


def _late(books: Books) -> Iterator[Finding]:
    for signing, table, event in late_entries(books, -1):
        yield Finding(
            "late-entry",
            signing.for_day,
            table or None,
            event.position,
            f"Record {named(event).id} ({record_type(event) or event.type}) came after the day was "
            "signed off",
            "no change",
            "a new record",
            people(event.by, *(getattr(event, "signed", None) or {}).values()),
            [signing.position, event.position],
        )
