"""Finds the papers that are dated too early, and so are missing from their real day."""

from collections.abc import Iterator

from ledger.events import Event
from ledger.events.money_kinds import MONEY_KINDS
from ledger.values.days import add_days
from projections.books.checks.slips import split_serial
from projections.books.early_dates import (
    EARLY_DATES,
    LONG_AGO,
    is_typed_long_after,
    is_well_before,
    slip_beside,
)
from projections.books.matching import copies_in, stream_of_copies
from projections.books.period import Period
from projections.books.postings import COUNT, OPENER, Posting, standing
from projections.books.snapshot import Snapshot
from projections.descriptions.finding import Finding, people
from projections.descriptions.sentences import record_type


def back_dated(snapshot: Snapshot, period: Period) -> Iterator[Finding]:
    """Each stands under the day of its entry.

    A period without that day shows it under the day that its neighbours give it, or under its own.
    """
    marks = snapshot.postings.with_serials(EARLY_DATES, EARLY_DATES + "0")
    subjects = {mark.part for mark in marks}
    events = snapshot.events_at(subjects)
    for paper in standing(snapshot.postings.of_subjects(subjects)):
        is_at_table = paper.kind in MONEY_KINDS and MONEY_KINDS[paper.kind].place == "table"
        if paper.part or paper.is_void or not is_at_table:
            continue
        event = events[paper.subject]
        entered = snapshot.calendar.resolve(event.recorded_at)[1]
        if neighbours := _later_neighbours(snapshot, paper):
            days = [neighbour.day for neighbour in neighbours]
            why = f"the slip before it is of {days[0]}"
        elif _was_typed_after_later_days(snapshot, paper, event, entered):
            days, why = [], f"it was typed on {entered}"
        else:
            continue
        if day := next(filter(period.holds, (entered, *days, paper.day)), None):
            kind = record_type(event).replace("_", " ")
            yield Finding(
                "back-dated",
                *(day, paper.table, paper.subject),
                f"Record {event.record} ({kind}) counts on {paper.day}, but {why}",
                *(f"about {days[0] if days else entered}", paper.day),
                people(event.by),
                paper.positions,
                field="to_day" if paper.kind == COUNT else "to_time",
            )


def _later_neighbours(snapshot: Snapshot, slip: Posting) -> list[Posting]:
    """The slips on either side of one, if they show that it is too early.

    Where each table has a book of its own, a book's first slip rightly follows a later one.
    """
    if slip.kind not in ("fill", "credit"):
        return []
    before, after = (_beside(snapshot, slip, step) for step in (-1, 1))
    if not (before and is_well_before(slip, before)):
        return []
    # The match with the cage shows a slip's day better than its number does.
    if slip.day >= (snapshot.cage_seen_from or "9") or copies_in(
        snapshot, [stream_of_copies(slip)]
    ):
        return []
    own = _beside(snapshot, slip, -1, slip.table)
    is_far_out = own or add_days(slip.own_day, LONG_AGO.days) < before.own_day
    if after and not is_well_before(after, before):
        is_amid_a_book = after.table != slip.table and _number(before) + 1 == _number(slip)
        return [before, after] if is_far_out or is_amid_a_book else []
    earlier = _beside(snapshot, before, -1)
    if earlier and not is_well_before(slip, earlier):
        # It is the slip before that is dated too late.
        return []
    is_shown = (own and is_well_before(slip, own)) if after else is_far_out
    return [before] if is_shown else []


def _number(slip: Posting) -> int:
    return split_serial(slip.serial)[1]


def _beside(snapshot: Snapshot, slip: Posting, step: int, table: str = "") -> Posting | None:
    found = slip_beside(snapshot.postings, slip.serial, step, snapshot.taken_back, table)
    return standing(snapshot.postings.of_subjects([found[1]]))[0] if found else None


def _was_typed_after_later_days(
    snapshot: Snapshot, paper: Posting, event: Event, entered: str
) -> bool:
    """Old papers that are typed in the order of their days are history, and no mistake."""
    if not is_typed_long_after(event, paper.at):
        return False
    later = add_days(paper.own_day, LONG_AGO.days), entered
    where = f"day > ? AND day <= ? AND kind = '{OPENER}'"
    return bool(snapshot.postings.until(paper.subject).query("1", where, *later, then="LIMIT 1"))
