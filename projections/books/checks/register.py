"""Checks a table's day against the register: that all its papers came, and that it is known."""

from collections.abc import Iterator

from ledger.events.floor import TableSet
from ledger.values.lookalikes import appearance
from projections.books.postings import COUNT, NOT_OPENED, OPENER
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.books.takings import shift_of
from projections.descriptions.finding import Finding


def findings(snapshot: Snapshot, day: TableDay) -> Iterator[Finding]:
    if not (day.table and snapshot.register.covers(day.day)):
        return
    entry = snapshot.register.entry(day.table, day.day)
    if entry is None or not entry.in_use:
        if day.is_of_table:
            yield _unknown(snapshot, day, entry)
        return
    yield from _unknown_shifts(day, entry)
    shifts = not_reported(day, entry)
    message = _too_few_counts(day, entry) if shifts is None else _no_papers(day, shifts)
    if message and day.day <= snapshot.clock_day:
        history = (posting for posting in day.history if posting.subject not in snapshot.taken_back)
        papers = (p.position for p in history if p.kind in (OPENER, COUNT, NOT_OPENED))
        yield Finding(
            "not-reported",
            *(day.day, day.table, entry.position, message, "its papers", "none"),
            positions=sorted({entry.position, *papers}),
            raised_after="" if day.is_signed else snapshot.calendar.end_of(day.day),
            paper={"shift": shifts[0]} if shifts and len(shifts) < len(entry.shifts) else {},
        )


def not_reported(day: TableDay, entry: TableSet) -> list[str] | None:
    """The shifts that nothing accounts for; [] for a table that has none; None if all is there.

    Whether an opening has its closer and its count is for `unclosed` and `uncounted`.
    """
    shut = {_name(posting.detail.shift) for posting in day.of_kind(NOT_OPENED)}
    if not entry.shifts:
        return None if day.openings or shut else []
    # An opener shows that the table did not stay shut all day.
    if None in shut and not day.openings:
        return None
    opened = [_name(shift_of(opening)) for opening in day.openings]
    reported, unnamed = shut | {*opened}, opened.count(None)
    if unnamed:
        # A tray can stay open all day while its box is changed for each shift.
        counted = [_name(count.detail.shift) for count in day.counts]
        reported |= {*counted}
        unnamed = counted.count(None) if any(counted) else max(unnamed, counted.count(None))
    missing = [shift for shift in entry.shifts if _name(shift) not in reported]
    return missing if len(missing) > unnamed else None


def _no_papers(day: TableDay, shifts: list[str]) -> str:
    if None in map(shift_of, day.openings):
        return f"Some papers name no shift, and they are too few for {', '.join(shifts)}"
    what = f"Shift {shifts[0]} has" if len(shifts) == 1 else f"Shifts {', '.join(shifts)} have"
    said = "nobody has said that the table stayed shut"
    return f"{what if shifts else 'The day has'} no papers, and {said}"


def _too_few_counts(day: TableDay, entry: TableSet) -> str | None:
    """A count that names no shift passes for all of them, but each owes its own."""
    counted = [count.detail.shift for count in day.counts]
    if None not in counted or day.is_open:
        return None
    opened = _boxes([shift_of(opening) for opening in day.openings])
    if (counts := _boxes(counted)) >= (owed := min(opened, len(entry.shifts))):
        return None
    return f"{owed} shifts opened, and the counts are of only {counts}"


def _boxes(shifts: list[str | None]) -> int:
    return len({*filter(None, shifts)}) + shifts.count(None)


def _unknown_shifts(day: TableDay, entry: TableSet) -> Iterator[Finding]:
    """One finding for each name that an opener or a count gives, and the table's entry lacks."""
    known = {None, *map(_name, entry.shifts)}
    for paper in day.of_kinds([OPENER, COUNT]) if entry.shifts else ():
        if (shift := _name(paper.detail.shift)) not in known and not paper.is_void:
            known.add(shift)
            message = f"The register has no shift {paper.detail.shift} at this table"
            place, sides = (day.day, day.table, paper.subject), ", ".join(entry.shifts)
            yield Finding("unknown-table", *place, message, sides, paper.detail.shift, day.staff())


def _name(shift: str | None) -> str | None:
    return appearance(shift) if shift else None


def _unknown(snapshot: Snapshot, day: TableDay, entry: TableSet | None) -> Finding:
    in_use = snapshot.register.in_use(day.day)
    alike = [name for name in sorted(in_use) if appearance(name) == appearance(day.table)]
    message = "The register has this table as out of use"
    if entry is None:
        message = "The register does not have this table"
        if alike:
            message += f", but has {alike[0]}"
    firsts = [posting.subject for posting in day.postings if posting.money]
    first = min(firsts or [snapshot.reader.positions_in([min(day.shoes)])[0]])
    sides = "a table in use", day.table
    return Finding("unknown-table", day.day, day.table, first, message, *sides, day.staff())
