"""Finds the CTRs that were due and ceased to be, and the record that ended each.

Nothing is stored for this. Where a day's cash was amended, its patrons linked or its thresholds
changed afterwards, what was due just before that record is compared with what was due after it.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from typing import NamedTuple

from ledger.aggregates.office import Links
from ledger.events import Event, streams
from ledger.events.amendments import Amendment
from ledger.events.compliance import PatronLinked
from ledger.events.play import BetCancelled
from projections.books.as_of import AsOf, Period
from projections.compliance.cash_book import (
    CashBook,
    PatronDay,
    Transaction,
    in_order,
    transactions_in,
)
from projections.compliance.thresholds import US
from projections.compliance.windows import reportable

Key = tuple[str | None, str]
"""A person, and the part of their day."""


class Withdrawal(NamedTuple):
    cash: PatronDay
    """As it last stood while it was due."""
    cause: Event


class _Version(NamedTuple):
    """A transaction as it stood from one position on, until an event changed it."""

    moved: Transaction
    since: int
    ended_by: Event | None = None

    def stands_at(self, position: int) -> bool:
        return self.since <= position < (self.ended_by.position if self.ended_by else inf)


def withdrawals(as_of: AsOf, book: CashBook, period: Period) -> Iterator[Withdrawal]:
    """The last withdrawal of each CTR, even of one that has since become due again."""
    links = as_of.reader.under(streams.LINKS)
    family, links_of = _families(links), defaultdict(list)
    for event in links:
        links_of[family[streams.parts(event.stream)[1]]].append(event)
    versions = defaultdict(list)
    for version in _versions(book.events):
        day, patron = version.moved.event.own_day or "", version.moved.patron
        if period.holds(day):
            versions[day, family.get(patron or "", patron)].append(version)
    least = min(limits.most_unreported for limits in (US, *book.thresholds.settings))
    for (day, kin), own in versions.items():
        if sum(version.moved.amount for version in own) > least:
            yield from _of_one_day(as_of, book, day, own, links_of.get(kin or "", []))


def _of_one_day(
    as_of: AsOf, book: CashBook, day: str, versions: list[_Version], links: list[Event]
) -> Iterator[Withdrawal]:
    @lru_cache(maxsize=1)
    def due_at(position: int) -> dict[Key, PatronDay]:
        if not (limits := book.thresholds.on(day, position)):
            return {}
        person = Links(link for link in links if link.position <= position).person
        people: dict[str | None, PatronDay] = {}
        for moved in in_order(one.moved for one in versions if one.stands_at(position)):
            who = moved.patron and person(moved.patron)
            people.setdefault(who, PatronDay(day, who)).transactions.append(moved)
        due = (
            one for own in people.values() for one in reportable(own, limits, as_of.ledger.calendar)
        )
        return {(one.patron, one.part): one for one in due}

    settings = [setting for setting in book.thresholds.settings if setting.from_day <= day]
    causes = [*(one.ended_by for one in versions if one.ended_by), *links, *settings]
    first = min(one.since for one in versions)
    found: dict[Key, Withdrawal] = {}
    for position, cause in sorted({e.position: e for e in causes if e.position > first}.items()):
        before, after = due_at(position - 1), due_at(position)
        found |= {key: Withdrawal(before[key], cause) for key in before if key not in after}
    yield from found.values()


def _versions(events: list[Event]) -> Iterator[_Version]:
    changed = {e.stream for e in events if isinstance(e, Amendment | BetCancelled)}
    for moved in transactions_in([event for event in events if event.stream not in changed]):
        yield _Version(moved, moved.event.position)
    by_stream = defaultdict(list)
    for event in events:
        if event.stream in changed:
            by_stream[event.stream].append(event)
    for own in by_stream.values():
        standing: dict[int, _Version] = {}
        for count, event in enumerate(own, 1):
            now = {moved.event.position: moved for moved in transactions_in(own[:count])}
            for at in [at for at in standing if standing[at].moved != now.get(at)]:
                yield standing.pop(at)._replace(ended_by=event)
            standing |= {at: _Version(now[at], event.position) for at in now if at not in standing}
        yield from standing.values()


def _families(links: list[Event]) -> dict[str, str]:
    """One id for all those that were ever linked, even by a link that is now void."""
    family: dict[str, set[str]] = {}
    for link in links:
        if isinstance(link, PatronLinked):
            ends = (family.setdefault(id, {id}) for id in (link.patron, link.same_as))
            small, large = sorted(ends, key=len)
            large |= small
            family |= dict.fromkeys(small, large)
    names = {id(ids): min(ids) for ids in {id(ids): ids for ids in family.values()}.values()}
    return {patron: names[id(ids)] for patron, ids in family.items()}
