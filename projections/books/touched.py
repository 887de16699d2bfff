"""Finds the table days and the markers whose totals may differ between two positions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from ledger.aggregates.settings import changes_of
from ledger.events import streams
from ledger.events.compliance import PatronLinked
from ledger.events.floor import TableSet, ToleranceSet
from ledger.events.office import NAMED_BY_DAY
from ledger.events.taking_back import EventsTakenBack
from ledger.store.database import Database
from ledger.values.days import add_days
from ledger.values.lookalikes import appearance
from projections.books.checks.deposits import TAKING
from projections.books.checks.markers import numbers_near
from projections.books.checks.slips import DAYS_REACHED, split_serial, unused_before
from projections.books.entries import COPIES_BY_DAY
from projections.books.index import days_of_shoe
from projections.books.matching import PIT_PAPERS, copies_in, pit_papers, stream_of_copies
from projections.books.movements import OF_DEPOSITS
from projections.books.period import Period
from projections.books.postings import COPY, SLIPS, SPOILED, TRANSFER, Posting, series_of, standing
from projections.books.snapshot import Snapshot
from projections.books.table_day import Place, days_in, registered_days
from projections.books.totals import FINDINGS
from projections.books.touched_programs import places_of_programs
from projections.views.tables import one_of

_EXPLAINED, _SIGN_OFFS = "explained/", "day/"
_WATCHED = *streams.SHOES, _EXPLAINED, _SIGN_OFFS, streams.LIMITS, streams.LINKS
_ISSUED = "movement = 'issued'"
# An opening balance comes before all of its patron's other movements.
_FROM_WHEN = "CASE WHEN movement = 'brought_forward' THEN '' ELSE %s END"


class Touched(NamedTuple):
    whole_days: set[str]
    places: set[Place]
    markers: set[str]

    def tables_by_day(self) -> dict[str, set[str] | None]:
        """In order of day. None stands for all of a day's tables."""
        tables: dict[str, set[str]] = defaultdict(set)
        for day, table in self.places:
            tables[day].add(table)
        days = sorted({*tables, *self.whole_days})
        return {day: None if day in self.whole_days else tables[day] for day in days}


def touched(later: Snapshot, after: int, stored: Database) -> Touched:
    """What the events after a position, up to a later one, can have changed.

    `stored` has the totals as of either of the two.
    """
    new = later.postings.since(after, "DISTINCT marker", "marker <> ''")
    markers = {marker for (marker,) in new}
    if not after:
        return Touched(set(days_in(later, Period())), set(), markers)
    changed = changed_streams(later, after, _WATCHED)
    places = {
        *later.postings.since(after, "DISTINCT day, table_name"),
        *_of_play(later, [shoe for kind in streams.SHOES for shoe in changed[kind]], stored),
        *_of_moves(later, after),
        *_of_explanations(changed[_EXPLAINED], stored),
        *_places(later, "marker", markers, f"marker <> '' AND {_ISSUED}"),
        *_of_credit(later, after, changed[streams.LIMITS], changed[streams.LINKS]),
        *_of_numbers(later, after),
        *_of_gaps_reaching_back(later, after),
        *_of_slips_taken_back(later, after),
        *_of_deposits(later, after, changed[streams.LINKS]),
    }

    def days_changed() -> Iterator[str]:
        yield from (day for (day,) in later.postings.since(after, "DISTINCT day"))
        yield from (day for day, _ in _of_moves(later, after))
        yield from (day for shoe in changed["shoe/"] for day in days_of_play(later, shoe))

    has_new_links = bool(changed[streams.LINKS])
    places.update(places_of_programs(later, after, days_changed, has_new_links=has_new_links))
    days = {streams.parts(name)[1] for name in changed[_SIGN_OFFS]}
    if later.postings.serial_after(COPIES_BY_DAY, COPIES_BY_DAY):
        places.update(_of_copies(later, after))
        for period in _periods_matched(Snapshot(later.known, after), later):
            days.update(days_in(later, period))
    if later.taken_back.causes and _loses_a_setting(later, after):
        earlier = Snapshot(later.known, after)
        days.update(days_in(earlier, Period()), days_in(later, Period()))
    elif later.settings:
        earlier = Snapshot(later.known, after)
        days.update(registered_days(later, Period(add_days(earlier.today, 1), None)))
        for period in _periods_reset(earlier, later):
            days.update(days_in(later, period), registered_days(earlier, period))
        places.update(_of_the_register(later, after))
    return Touched(days, places, markers)


def _loses_a_setting(later: Snapshot, after: int) -> bool:
    settings = later.reader.as_stored().under(streams.SETTINGS)
    return any(type(event) is EventsTakenBack and event.position > after for event in settings)


def _periods_reset(earlier: Snapshot, later: Snapshot) -> Iterator[Period]:
    """Those in which a new setting, or the void of one, can concern every table."""
    firsts = earlier.register.first_day, later.register.first_day
    if firsts[0] != firsts[1]:
        yield Period(
            min(filter(None, firsts)), None if None in firsts else max(filter(None, firsts))
        )
    for tolerance, position in changes_of(ToleranceSet, later.settings):
        if position > earlier.position:
            yield Period(tolerance.from_day, None)
    for closing in earlier.closings.standing:
        if closing not in later.closings.standing:
            before = [
                one.month for one in later.closings.standing if one.position < closing.position
            ]
            yield Period(f"{before[-1]}-32" if before else None, f"{closing.month}-31")


def _of_the_register(later: Snapshot, after: int) -> Iterator[Place]:
    """A table's entry also decides what is said of a table whose name looks like it."""
    days_since = cache(lambda first: days_in(later, Period(first, None)))
    tables = cache(later.tables)
    for entry, position in changes_of(TableSet, later.settings):
        if position > after:
            alike = [table for table in tables() if appearance(table) == appearance(entry.table)]
            yield from product(days_since(entry.from_day), {entry.table, *alike})


def _of_gaps_reaching_back(later: Snapshot, after: int) -> Iterator[Place]:
    """A slip that does not simply follow the last of its series can open, move or end a gap."""
    if later.register.first_day is None:
        return
    where = f"kind IN ({', '.join(map(repr, SLIPS))})"
    new = {serial for (serial,) in later.postings.since(after, "serial", where)}
    for serial in new:
        series, number = split_serial(serial)
        before, following = (series + streams.ordinal(number + step) for step in (-1, 1))
        others = []
        if before not in new and (found := later.serial_beside(serial, -1)) != before:
            others.append(found)
        if following not in new:
            others.append(later.serial_beside(serial, 1))
        if beside := set(filter(None, others)):
            ends = {serial, *beside, before}
            days = [day for day, _ in _places(later, "serial", ends, "serial <> ''")]
            yield from ((day, "") for day in registered_days(later, Period.around(days)))
        if number <= 2:
            seconds = _places(later, "serial", {series + streams.ordinal(2)}, "serial <> ''")
            for second, _ in seconds:
                reached = Period(add_days(second, -DAYS_REACHED), second)
                yield from ((day, "") for day in registered_days(later, reached))


def _of_slips_taken_back(later: Snapshot, after: int) -> Iterator[Place]:
    """A gap opens before the next slip, and one that a lost slip followed ends."""
    if later.register.first_day is None or not later.taken_back.causes:
        return
    where = f"kind IN ({', '.join(map(repr, SLIPS))})"
    rows = later.postings.since(after, "serial, subject, day", where)
    lost = {
        split_serial(serial): day for serial, subject, day in rows if subject in later.taken_back
    }
    ends = (series + streams.ordinal(n) for series, n in lost if (series, n + 1) not in lost)
    following = set(filter(None, (later.serial_beside(serial, 1) for serial in ends)))
    for day in {
        *lost.values(),
        *(d for d, _ in _places(later, "serial", following, "serial <> ''")),
    }:
        reached = Period(add_days(day, -DAYS_REACHED), day)
        yield from ((earlier, "") for earlier in registered_days(later, reached))


def changed_streams(later: Snapshot, after: int, kinds: tuple[str, ...]) -> dict[str, list[str]]:
    """The streams of these kinds that have an event after a position, by kind."""
    changed: dict[str, list[str]] = defaultdict(list)
    for stream in later.reader.streams_between(after, later.position, kinds):
        changed[stream.partition("/")[0] + "/"].append(stream)
    return changed


def _places(later: Snapshot, column: str, values: set[str], where: str) -> Iterator[Place]:
    for condition, batch in one_of(column, values):
        yield from later.postings.query("day, table_name", f"{where} AND {condition}", *batch)


def days_of_play(snapshot: Snapshot, shoe: str) -> set[str]:
    """The days that a shoe was recorded under, and those to which a correction moved them."""
    days, table = days_of_shoe(snapshot.view, shoe), streams.table_of(shoe)
    for moves in snapshot.ever_moved.moves.values():
        if moves[0].table == table and any(move.from_day in days for move in moves):
            days.update(move.to_day for move in moves)
    return days


def _of_play(later: Snapshot, shoes: list[str], stored: Database) -> set[Place]:
    """An open table's stored row has no play, and readers never use it."""
    if not shoes:
        return set()
    places = {(day, streams.table_of(shoe)) for shoe in shoes for day in days_of_play(later, shoe)}
    sql = "SELECT day, table_name FROM table_days WHERE is_live AND is_day AND status = 'open'"
    return places.difference(stored.query_values(sql))


def _of_moves(later: Snapshot, after: int) -> Iterator[Place]:
    """An opening takes its play with it."""
    for moves in later.moved.moves.values():
        for move in (move for move in moves if move.position > after):
            yield from ((move.from_day, move.table), (move.to_day, move.table))


def _of_explanations(names: list[str], stored: Database) -> Iterator[Place]:
    explained = {tuple(streams.parts(name)[1:]) for name in names}
    for condition, positions in one_of("position", {int(name[1]) for name in explained}):
        sql = f"SELECT code, position, day, table_name FROM {FINDINGS.name} WHERE {condition}"
        for code, position, day, table in stored.query_values(sql, *positions):
            if code != NAMED_BY_DAY or (code, str(position), day) in explained:
                yield day, table


def _of_credit(later: Snapshot, after: int, limits: list[str], links: list[str]) -> Iterator[Place]:
    """A marker is checked against its person's limit, and against what that person owed by then."""
    person = later.links.person
    since: dict[str, str] = {}
    for patron, at in later.postings.since(
        after, f"patron, {_FROM_WHEN % 'at'}", "nature = 'credit' AND movement <> ''"
    ):
        since[person(patron)] = min(str(at), since.get(person(patron), "9"))
    ids = (id for debtor in since for id in later.links.aliases(debtor))
    limited = {event.stream for event in later.reader.in_streams(map(streams.limit, ids))}
    since = {who: since[who] for who in (person(streams.parts(name)[1]) for name in limited)}
    since |= dict.fromkeys(map(person, _named_in(later, limits, links)), "")
    patrons = {id for debtor in since for id in later.links.aliases(debtor)}
    for issue in later.postings.of_patrons(patrons, _ISSUED):
        if issue.at >= since[person(issue.patron)]:
            yield issue.day, issue.table


def _of_deposits(later: Snapshot, after: int, links: list[str]) -> Iterator[Place]:
    """A draw is checked against what its person had on deposit by then."""
    person = later.links.person
    since = dict.fromkeys(map(person, _named_in(later, [], links)), "")
    for patron, day in later.postings.since(
        after, f"patron, {_FROM_WHEN % 'own_day'}", OF_DEPOSITS
    ):
        since[person(patron)] = min(str(day), since.get(person(patron), "9"))
    ids = {id for depositor in since for id in later.links.aliases(depositor)}
    for moved in later.postings.of_patrons(ids, OF_DEPOSITS):
        if moved.kind in TAKING and moved.own_day >= since[person(moved.patron)]:
            yield moved.day, moved.table


def _periods_matched(earlier: Snapshot, later: Snapshot) -> Iterator[Period]:
    """The days for which the cage's side has come to be seen, or the floor to be counted."""
    seen = earlier.cage_seen_from, later.cage_seen_from
    if seen[0] != seen[1]:
        first = add_days(min(filter(None, seen)), -DAYS_REACHED)
        yield Period(first, None if None in seen else max(filter(None, seen)))
    counted = sorted((earlier.last_counted_day, later.last_counted_day))
    if later.cage_seen_from and counted[0] != counted[1]:
        yield Period(
            max(add_days(counted[0], 1) if counted[0] else "", later.cage_seen_from), counted[1]
        )


def _of_copies(later: Snapshot, after: int) -> Iterator[Place]:
    """Each copy of a paper is judged by the other, and the cage's can account for a gap."""
    kinds = ", ".join(map(repr, (*PIT_PAPERS, SPOILED, TRANSFER)))
    names = {
        streams.COPIES
        + ((streams.marker_serial(streams.parts(marker)[1]) or marker) if marker else serial)
        for serial, marker in later.postings.since(after, "serial, marker", f"kind IN ({kinds})")
    }
    subjects = {at for (at,) in later.postings.since(after, "subject", f"kind = '{COPY}'")}
    of_cage = {copy.stream for copy in later.events_at(subjects).values()}
    for copies in copies_in(later, names | of_cage).values():
        yield from ((copy.event.own_day or "", copy.table) for copy in copies)
    papers = pit_papers(later, names | of_cage)
    unused = (name.removeprefix(streams.COPIES) for name in of_cage if not papers[name])
    numbered = (serial for serial in unused if split_serial(serial)[1] or serial.endswith("0"))
    next_serials = set(filter(None, (later.serial_beside(serial, 1) for serial in numbered)))
    following = standing(later.postings.among("serial", next_serials, "serial <> ''"))
    concerned: list[Posting] = [paper for same_number in papers.values() for paper in same_number]
    yield from ((paper.day, paper.table) for paper in (*concerned, *following))
    if later.register.first_day:
        copied = [p for p in concerned if p.kind in SLIPS and stream_of_copies(p) in of_cage]
        gaps = [*following, *(gap.before for gap in unused_before(later, copied))]
        for day in {paper.day for paper in gaps}:
            reached = Period(add_days(day, -DAYS_REACHED), day)
            yield from ((earlier, "") for earlier in registered_days(later, reached))


def _named_in(later: Snapshot, limits: list[str], links: list[str]) -> Iterable[str]:
    for event in later.reader.as_stored().in_streams([*limits, *links]):
        yield streams.parts(event.stream)[1]
        if isinstance(event, PatronLinked):
            yield event.same_as


def _of_numbers(later: Snapshot, after: int) -> Iterator[Place]:
    """Unused numbers are a finding of the slip or the marker that follows them."""
    where = f"serial <> '' AND kind NOT IN ('opener', 'closer', '{COPY}') AND part = 0"
    new: dict[str, set[int]] = defaultdict(set)
    for serial, subject in later.postings.since(after, "serial, subject", where):
        is_new = subject > after or subject in later.taken_back
        if is_new and not serial.startswith(streams.PROGRAMS):
            series, number = split_serial(serial)
            new[series].add(number)
    following = set()
    for series, numbers in new.items():
        for number in (number for number in numbers if number + 1 not in numbers):
            following.add(later.serial_beside(series + streams.ordinal(number), 1))
        if series.startswith(streams.MARKERS) and series != series_of("marker", ""):
            # Two numbers that run on make a series of the others near them.
            used = numbers_near(later, series, min(numbers) - 1, max(numbers) + 1)
            after_gaps = (b for a, b in pairwise([-2, *used]) if b > a + 1)
            following.update(series + streams.ordinal(number) for number in after_gaps)
    return _places(later, "serial", set(filter(None, following)), "serial <> ''")
