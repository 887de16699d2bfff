"""Checks a table's day as a whole: its counts, its win, and its openers and closers."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

from ledger.aggregates.opening import Opening
from ledger.events.cash import BoxCounted
from ledger.events.money_kinds import MONEY_KINDS
from ledger.events.office import ExceptionCode
from ledger.events.tables import GapReported
from ledger.values.days import LONGEST_DAY, time_after
from ledger.values.lookalikes import appearance
from projections.books import entries
from projections.books.chip_sets import counts_by_set, set_takings, with_boxes
from projections.books.postings import (
    BETS,
    GAP,
    NOT_OPENED,
    ODD_HANDOVER,
    REQUEST,
    SUPERSEDED,
    VOUCHERS,
    Posting,
)
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.books.takings import Takings, omits_bets, shift_of, shifts, takings, uncounted
from projections.descriptions.finding import Finding, people

_IN_DROP_BOX = [name for name, kind in MONEY_KINDS.items() if kind.in_drop_box]
_BEHIND_WIN = {n for n, kind in MONEY_KINDS.items() if kind.place == "table"} - {REQUEST, *BETS}


def findings(snapshot: Snapshot, day: TableDay, figures: Takings) -> Iterator[Finding]:
    if day.counts:
        yield from _cash_variances(day, figures, _logs_every_buy_in(snapshot, day))
    yield from _win_variances(snapshot, day, figures) if figures.is_counted else _omissions(day)
    yield from _uncounted_sets(day)
    yield from _counted_twice(snapshot, day)
    yield from _unreconciled(day, figures)
    for gap in day.of_kind(GAP):
        for event in snapshot.reader.at([gap.subject]):
            if isinstance(event, GapReported):
                message = f"Play went unrecorded: {event.reason}"
                yield _omission(day, "gap", gap, message, "every round", "a gap")
    for handover in day.of_kind(ODD_HANDOVER):
        yield from _handover(snapshot, day, handover)


def _positions(postings: list[Posting]) -> list[int]:
    return [at for posting in postings if not posting.is_void for at in posting.positions]


def _difference(
    code: ExceptionCode,
    day: TableDay,
    at: int,
    behind: list[int],
    message: str,
    should: int,
    was: int,
) -> Finding:
    place = code, day.day, day.table, at
    return Finding(*place, message, should, was, day.staff(), sorted(behind), was - should)


def _logs_every_buy_in(snapshot: Snapshot, day: TableDay) -> bool:
    """A table that is kept on paper logs only large buy-ins, so its box holds more than those."""
    entry = snapshot.register.entry(day.table, day.day)
    sends_bets = day.has_bets and any(o.opener.detail.every_bet for o in day.openings)
    return sends_bets or bool(entry and entry.every_buy_in)


def _cash_variances(day: TableDay, whole: Takings, logs_every_buy_in: bool) -> Iterator[Finding]:
    split = shifts(day)
    if whole.is_counted and not all(part.counts for part in split.values()):
        split = {None: day}
    for shift, part in split.items():
        figures = whole if part is day else takings(part)
        vouchers = sum(posting.amount for posting in part.of_kind(VOUCHERS))
        counted, recorded = (figures.cash_counted or 0) - vouchers, figures.cash_recorded
        differs = counted < recorded or (counted > recorded and logs_every_buy_in)
        if differs and figures.is_counted:
            box = f"The box of shift {shift}" if shift and len(split) > 1 else "The drop box"
            message = f"{box} held {'less' if counted < recorded else 'more'} than was recorded"
            behind, at = (
                _positions(part.of_kinds(_IN_DROP_BOX) + part.counts),
                part.counts[-1].subject,
            )
            yield _difference("cash-variance", part, at, behind, message, recorded, counted)


def _win_variances(snapshot: Snapshot, day: TableDay, figures: Takings) -> Iterator[Finding]:
    """One for the cash chips, and one for each other set, since one could hide another."""
    if figures.win is None or figures.play_win is None or not (closer := day.openings[-1].closer):
        return
    sets = with_boxes(snapshot, day)
    rolling = [of_set for of_set in sets if of_set.kind == "rolling"]
    in_cash = (
        figures.play_win - sum(of_set.lost for of_set in rolling),
        figures.win - sum(of_set.gain for of_set in rolling),
    )
    for of_set in (None, *sets):
        due, was = (of_set.lost, of_set.gain) if of_set else in_cash
        if due != was:
            chips = f" in {of_set.name if of_set else 'cash'} chips" if sets else ""
            message = f"The table won {'less' if was < due else 'more'}{chips} than its cards give"
            behind = _positions(day.of_kinds(_BEHIND_WIN))
            behind += [at for part in day.plays_at_table for at in part.restatements]
            finding = _difference("win-variance", day, closer.subject, behind, message, due, was)
            if of_set and of_set.kind == "promotional":
                finding.amount = None
            yield finding


def _uncounted_sets(day: TableDay) -> Iterator[Finding]:
    """A closer that does not name a set which its tray must have had. The win takes that as 0."""
    if day.has_sets and day.openings and (closer := day.openings[-1].closer):
        named = {name for name, *_ in closer.detail.sets}
        for of_set in set_takings(day):
            if of_set.name not in named and of_set.gain < 0 and of_set.kind == "rolling":
                message = f"The closer has no count of the {of_set.name} chips"
                finding = _omission(day, "uncounted-set", closer, message, "a count", "none")
                finding.positions, finding.field = closer.positions, "sets"
                yield finding


def _unreconciled(day: TableDay, figures: Takings) -> Iterator[Finding]:
    """A day that has bets, and whose win cannot be held against its cards."""
    closer = day.openings[-1].closer if day.openings and not day.is_open else None
    if not (closer and figures.play_win is None and day.has_bets):
        return
    why = "not every round's result is known"
    if omits_bets(day):
        why = "an opener says that not every bet is recorded"
    message = f"The table has bets, but its win cannot be checked against its cards, since {why}"
    behind = _positions([*day.of_kinds(_BEHIND_WIN), *day.of_kind(GAP)])
    place, sides = (day.day, day.table, closer.subject), ("a win by the cards", "none")
    yield Finding("unreconciled", *place, message, *sides, day.staff(), sorted(behind))


def _counted_twice(snapshot: Snapshot, day: TableDay) -> Iterator[Finding]:
    """A finding for each count of a box that an earlier count already covers."""
    counts = day.counts
    if len(counts) < 2:
        return
    boxes = Counter(appearance(shift_of(opening) or "") for opening in day.openings)
    if entry := snapshot.register.entry(day.table, day.day):
        # Each shift that has no count under its name can have one that names none.
        named = {appearance(count.detail.shift or "") for count in counts}
        shut = {appearance(paper.detail.shift or "") for paper in day.of_kind(NOT_OPENED)}
        if unnamed := {*map(appearance, entry.shifts)} - named - shut:
            boxes[""] = max(boxes[""], len(unnamed))
    for number, count in enumerate(counts):
        if _same_box(count, counts[:number], boxes) and (
            first := _same_box(count, _unless_numbered(snapshot, count, counts[:number]), boxes)
        ):
            shift = count.detail.shift
            box = f"The box of shift {shift}" if shift else "The drop box"
            message = f"{box} has a second count, and both are in the win"
            finding = _omission(day, "counted-twice", count, message, "one count", "two")
            finding.positions = sorted(first.positions + count.positions)
            finding.amount = count.amount
            yield finding


def _unless_numbered(snapshot: Snapshot, count: Posting, earlier: list[Posting]) -> list[Posting]:
    """The earlier counts, less those that a count sheet gives another box's number."""
    events = snapshot.events_at({count.subject, *(other.subject for other in earlier)})
    box = {at: cast(BoxCounted, event).box for at, event in events.items()}
    own = box[count.subject]
    return [other for other in earlier if not own or box[other.subject] in (None, own)]


def _same_box(count: Posting, earlier: list[Posting], boxes: Counter[str]) -> Posting | None:
    """`boxes` has the number of openings under each shift's name. Each can have its own box."""
    shift = appearance(count.detail.shift or "")
    same = [other for other in earlier if appearance(other.detail.shift or "") == shift]
    equal = [other for other in same if other.amount == count.amount != 0]
    if equal or len(same) >= max(boxes[shift], 1):
        return (equal or same)[0]
    for other in earlier:
        names = {shift, appearance(other.detail.shift or "")}
        # A count with no shift is of the whole day, unless it is that of an unnamed opening.
        if "" in names and len(names) == 2 and not all(boxes[name] for name in names):
            return other
    return None


def _omission(
    day: TableDay, code: ExceptionCode, of: Posting, message: str, *sides: str
) -> Finding:
    return Finding(code, day.day, day.table, of.subject, message, sides[0], sides[1], day.staff())


def _omissions(day: TableDay) -> Iterator[Finding]:
    """Boxes with no count, and tables that were never closed."""
    for shift, opening in {shift_of(opening): opening for opening in uncounted(day)}.items():
        if opening.closer:
            message = f"The box{f' of shift {shift}' if shift else ''} has no count"
            finding = _omission(day, "uncounted", opening.closer, message, "a count", "none")
            finding.paper = {"shift": shift} if shift else {}
            yield finding
    superseded = {posting.opening for posting in day.of_kind(SUPERSEDED)}
    for opener in (opening.opener for opening in day.openings if not opening.closer):
        if opener.subject in superseded:
            message = "The table was opened again, and this opening has no closer"
            yield _omission(day, "unclosed", opener, message, "a closer", "none")
        else:
            message = "The table has been open for over 25 hours"
            finding = _omission(day, "unclosed", opener, message, "a closer", "none")
            finding.raised_after = time_after(opener.at, LONGEST_DAY)
            yield finding


def _handover(snapshot: Snapshot, day: TableDay, handover: Posting) -> Iterator[Finding]:
    """What is wrong between an opener and the closer before it."""
    trays = snapshot.events_at({*handover.positions[:2]})
    opening, before = (
        Opening(stream).replay(snapshot.reader.in_streams([stream]))
        for stream in (trays[position].stream for position in handover.positions[:2])
    )
    opener, closer = opening.amounts[handover.subject], before.amounts[handover.positions[1]]
    place, behind = (day.day, day.table, handover.subject), closer.positions + opener.positions
    if opening.opened_at < before.closed_at and before.superseded:
        message = (
            f"Opener {opener.event.record} is dated before closer {closer.event.record}, "
            "which it follows; money between the two counts in the later opening"
        )
        yield Finding("wrong-clock", *place, message, "times in order", "a jump", [], behind)
    first_staffed = opening.staffing[min(1, len(opening.staffing) - 1)].at
    staff = people(*before.staff_at(closer.event.at), *opening.staff_at(first_staffed))
    trays_now = entries.of_amount(closer), entries.of_amount(opener)
    closed, opened = map(counts_by_set, trays_now)
    kinds = {name: kind for tray in trays_now for name, kind, _ in tray.detail.sets}
    for name in (None, *sorted(kinds)):
        was, now = closed.get(name, 0), opened.get(name, 0)
        if was != now:
            chips = f" in {name or 'cash'} chips" if kinds else ""
            side = "less" if now < was else "more"
            message = f"The tray opened with {side}{chips} than it last closed with"
            gain = None if name and kinds[name] == "promotional" else now - was
            yield Finding("opener-mismatch", *place, message, was, now, staff, behind, gain)
