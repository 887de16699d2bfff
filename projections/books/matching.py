"""Sets the pit's slips and markers beside the cage's copies of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple, cast

from ledger.aggregates.amounts import Amount, amounts_in
from ledger.aggregates.authors import are_of_one_hand
from ledger.events import streams
from ledger.events.cage import CopyReceived
from ledger.events.chip_sets import CASH_CHIPS
from ledger.values.days import elapsed
from projections.books.movements import lives
from projections.books.postings import COPY, SPOILED, TRANSFER, Posting, standing
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.books.takings import takings

PIT_PAPERS = "fill", "credit", "marker issued", "front money drawn"
"""The kinds of posting of which the cage has a copy."""
Status = Literal[
    "matched", "differs", "no cage copy", "no pit copy", "second copy", "one hand", "waiting",
    "not seen", "elsewhere",
]  # fmt: skip
"""A copy is `elsewhere` under its own table and day, if its paper has others."""
_SAME_NIGHT = timedelta(hours=6)
"""Two copies this close are of one day, even across the start of a gaming day."""
_SAME_MOMENT = timedelta(hours=1)


class Match(NamedTuple):
    """One paper. It stands under the pit's day and table or, with no pit's copy, the cage's."""

    day: TableDay
    status: Status
    pit: Posting | None
    """For a copy that has no partner, this is any paper with its number, such as a void one."""
    copy: Amount | None
    differences: tuple[str, ...] = ()

    @property
    def is_of_copy(self) -> bool:
        """Whether the cage's copy stands by itself."""
        return self.copy is not None and self.status not in ("matched", "differs", "one hand")

    @property
    def is_misplaced(self) -> bool:
        """Whether the two copies give different tables or days."""
        return _is_misplaced(self.differences)


def stream_of_copies(pit: Posting) -> str:
    return streams.COPIES + (pit.serial or pit.marker)


def copies_in(snapshot: Snapshot, names: Collection[str]) -> dict[str, list[Amount]]:
    """The copies that are not void, by stream and in the order of the log."""
    copies: dict[str, list[Amount]] = defaultdict(list)
    for copy in amounts_in(snapshot.reader.in_streams(names)):
        if not copy.is_void:
            copies[copy.event.stream].append(copy)
    return copies


def pit_papers(snapshot: Snapshot, names: Collection[str]) -> dict[str, list[Posting]]:
    """For streams of copies: the pit's papers with their numbers, void and spoiled ones too."""
    keys = [name.removeprefix(streams.COPIES) for name in names]
    postings = snapshot.postings.among("serial", keys, "serial <> '' AND part = 0")
    postings += snapshot.postings.of_markers([k for k in keys if k.startswith(streams.MARKERS)])
    papers: dict[str, list[Posting]] = defaultdict(list)
    for paper in standing(postings):
        if paper.kind in (*PIT_PAPERS, SPOILED):
            papers[stream_of_copies(paper)].append(paper)
    return papers


def matches(snapshot: Snapshot, days: list[TableDay]) -> Iterator[Match]:
    """Those of some tables on one day."""
    papers = {day.table: [p for p in day.of_kinds(PIT_PAPERS) if p.amount] for day in days}
    if snapshot.cage_seen_from is None:
        yield from (Match(d, "not seen", paper, None) for d in days for paper in papers[d.table])
        return
    own_copies = {day.table: [p.subject for p in day.of_kind(COPY) if p.amount] for day in days}
    events = snapshot.events_at({at for subjects in own_copies.values() for at in subjects})
    names = {event.stream for event in events.values()}
    names.update(stream_of_copies(paper) for own in papers.values() for paper in own)
    pairs = _Pairs(snapshot, names)
    for day in days:
        of_day = [pairs.of_paper(day, paper) for paper in papers[day.table]]
        of_day += filter(None, (pairs.of_copy(day, at) for at in own_copies[day.table]))
        yield from _once_counted(snapshot, day, of_day)


class _Pairs:
    """The papers and the copies that have some numbers, on whatever day."""

    def __init__(self, snapshot: Snapshot, names: set[str]) -> None:
        copies, self._papers = copies_in(snapshot, names), pit_papers(snapshot, names)
        papers = [paper for same_number in self._papers.values() for paper in same_number]
        self._events = snapshot.events_at({paper.subject for paper in papers})
        self._lives = lives(snapshot, {paper.marker for paper in papers if paper.marker})
        self._copy_of: dict[int, Amount] = {}
        self._spare: dict[int, Amount] = {}
        self._paper_of: dict[int, Posting] = {}
        for name, spare in copies.items():
            for paper in (paper for paper in self._papers[name] if paper.amount and spare):
                best = min(spare, key=partial(self._distance, paper))
                self._copy_of[paper.subject] = spare.pop(spare.index(best))
                self._paper_of[best.event.position] = paper
                if other := self._of_other_stage(paper, best, spare):
                    spare.remove(other)
            self._spare |= {copy.event.position: copy for copy in spare}

    def _of_other_stage(self, paper: Posting, copy: Amount, spare: list[Amount]) -> Amount | None:
        """The cage may have a copy of a marker's issue, and one of the balance that came to it."""
        stages = (stage for stage in self._stages(paper) if stage.amount != copy.value)
        return next((o for stage in stages for o in spare if not _differences(stage, o)), None)

    def _stages(self, paper: Posting) -> list[Posting]:
        return [paper, *(m for m in self._lives.get(paper.marker, ()) if m.kind == TRANSFER)]

    def _distance(self, paper: Posting, copy: Amount) -> tuple[bool, int]:
        return self._is_of_one_hand(paper, copy), len(self._differences(paper, copy))

    def _is_of_one_hand(self, paper: Posting, copy: Amount) -> bool:
        return are_of_one_hand(self._events[paper.subject], copy.event)

    def _differences(self, paper: Posting, copy: Amount) -> tuple[str, ...]:
        """A marker's copy may be of its issue, or of the balance that came to the cage."""
        return min((_differences(stage, copy) for stage in self._stages(paper)), key=len)

    def of_paper(self, day: TableDay, paper: Posting) -> Match:
        if (copy := self._copy_of.get(paper.subject)) is None:
            return Match(day, "no cage copy", paper, None)
        if differences := self._differences(paper, copy):
            return Match(day, "differs", paper, copy, differences)
        return Match(
            day, "one hand" if self._is_of_one_hand(paper, copy) else "matched", paper, copy
        )

    def of_copy(self, day: TableDay, position: int) -> Match | None:
        """None if the copy stands beside its paper."""
        if partner := self._paper_of.get(position):
            moved = self._copy_of[partner.subject]
            is_moved = _is_misplaced(self._differences(partner, moved))
            return Match(day, "elsewhere", partner, moved) if is_moved else None
        if (copy := self._spare.get(position)) is None:
            return None
        paper = max(self._papers[copy.event.stream], key=lambda p: p.amount, default=None)
        return Match(day, "second copy" if paper and paper.amount else "no pit copy", paper, copy)


def _differences(paper: Posting, copy: Amount) -> tuple[str, ...]:
    is_same_day = copy.event.own_day in (paper.day, paper.own_day)
    chip_set = cast(CopyReceived, copy.event).chip_set
    differs = {
        "amount": copy.value != paper.amount,
        "table": copy.table != paper.table,
        "day": not is_same_day and abs(elapsed(paper.at, copy.event.at or "")) > _SAME_NIGHT,
        "chip set": chip_set not in (None, paper.detail.chip_set or CASH_CHIPS),
    }
    return tuple(name for name in differs if differs[name])


def _is_misplaced(differences: tuple[str, ...]) -> bool:
    return "table" in differences or "day" in differences


def _once_counted(snapshot: Snapshot, day: TableDay, of_day: list[Match]) -> Iterator[Match]:
    """A paper with no partner waits until its table's day is counted."""
    alone = [match for match in of_day if match.status in ("no cage copy", "no pit copy")]
    yield from (match for match in of_day if match.status not in ("no cage copy", "no pit copy"))
    if not alone:
        return
    is_seen = day.day >= (snapshot.cage_seen_from or "9")
    if not (is_seen and _is_counted(snapshot, day)):
        for match in alone:
            yield match._replace(status="waiting" if is_seen or match.copy else "not seen")
        return
    copies = [match for match in alone if match.copy]
    for match in (match for match in alone if not match.copy):
        twins = (other for other in copies if _is_renumbered(snapshot, match, other))
        if twin := next(twins, None):
            copies.remove(twin)
            yield match._replace(status="differs", copy=twin.copy, differences=("number",))
        else:
            yield match
    yield from copies


def _is_counted(snapshot: Snapshot, day: TableDay) -> bool:
    """A table that has no papers of its own goes by the rest of the floor."""
    if day.is_signed:
        return True
    return takings(day).is_counted if day.is_of_table else day.day <= snapshot.last_counted_day


def _is_renumbered(snapshot: Snapshot, of_pit: Match, of_cage: Match) -> bool:
    """Whether two papers of one table's day agree in all but their number, or their kind."""
    paper, copy = of_pit.pit, of_cage.copy
    if not (paper and copy and paper.amount == copy.value):
        return False
    ours, theirs = stream_of_copies(paper).split("/"), copy.event.stream.split("/")
    kind = slice(1, 2 if paper.marker else 3)
    times = paper.at, copy.event.at or ""
    is_timeless = snapshot.calendar.start_of(paper.day) in times
    is_near = is_timeless or abs(elapsed(*times)) <= _SAME_MOMENT
    return is_near and (ours[kind] == theirs[kind] or ours[-1] == theirs[-1])
