"""Finds the CTRs that were due and ceased to be, and the record that ended each.

Nothing is stored for this. Where a day's cash was amended, its patrons linked or its thresholds
changed afterwards, what was due just before that record is compared with what was due after it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ledger.aggregates.office import Links
from ledger.events import Event, streams
from ledger.events.amendments import Amendment, subject
from ledger.events.compliance import PatronLinked
from ledger.events.play import BetCancelled
from projections.books.as_of import AsOf
from projections.books.period import Period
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


class _People:
    """The cash of one day and one family of ids, by person, as the log goes on."""

    def __init__(self, links: list[Event], position: int) -> None:
        self._all_links = links
        self.cash: dict[str | None, dict[int, Transaction]] = defaultdict(dict)
        self.regroup(position)

    def person(self, moved: Transaction) -> str | None:
        return moved.patron and self._links.person(moved.patron)

    def add(self, moved: Transaction) -> None:
        self.cash[self.person(moved)][moved.event.position] = moved

    def remove(self, moved: Transaction) -> None:
        del self.cash[self.person(moved)][moved.event.position]

    def join(self, link: PatronLinked) -> None:
        self._links.add(link)
        person = self._links.person(link.patron)
        fewer, more = sorted((self.cash.pop(link.patron, {}), self.cash[person]), key=len)
        more |= fewer
        self.cash[person] = more

    def regroup(self, position: int) -> None:
        """Go by the links that stood at a position."""
        self._links = Links(link for link in self._all_links if link.position <= position)
        standing = [moved for own in self.cash.values() for moved in own.values()]
        self.cash.clear()
        for moved in standing:
            self.add(moved)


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
    first = min(one.since for one in versions)
    people = _People(links, first)

    def due_at(position: int, among: Iterable[str | None]) -> dict[Key, PatronDay]:
        if not (limits := book.thresholds.on(day, position)):
            return {}
        days = (PatronDay(day, who, in_order(people.cash.get(who, {}).values())) for who in among)
        due = (one for own in days for one in reportable(own, limits, as_of.ledger.calendar))
        return {(one.patron, one.part): one for one in due}

    begun, ended = defaultdict(list), defaultdict(list)
    for one in versions:
        begun[one.since].append(one.moved)
        if one.ended_by:
            ended[one.ended_by.position].append(one.moved)
    settings = [setting for setting in book.thresholds.settings if setting.from_day <= day]
    events = [*(one.ended_by for one in versions if one.ended_by), *links, *settings]
    causes = {event.position: event for event in events if event.position > first}
    found: dict[Key, Withdrawal] = {}
    for position in sorted({*begun, *causes}):
        cause = causes.get(position)
        # More cash ends no CTR, so only those who can lose some are looked at.
        losers = set(map(people.person, ended[position]))
        if isinstance(cause, PatronLinked):
            losers = {cause.patron}
        elif cause and not losers:
            losers = set(people.cash)
        before = due_at(position - 1, losers) if losers else {}
        for moved in ended[position]:
            people.remove(moved)
        if isinstance(cause, PatronLinked):
            people.join(cause)
        elif cause and cause.stream.startswith(streams.LINKS):
            people.regroup(position)
        for moved in begun[position]:
            people.add(moved)
        if cause and before:
            after = due_at(position, losers)
            found |= {key: Withdrawal(before[key], cause) for key in before if key not in after}
    yield from found.values()


def _versions(events: list[Event]) -> Iterator[_Version]:
    changed = {_subject(e) for e in events if isinstance(e, Amendment | BetCancelled)}
    for moved in transactions_in([event for event in events if _subject(event) not in changed]):
        yield _Version(moved, moved.event.position)
    by_subject = defaultdict(list)
    for event in events:
        if (subject := _subject(event)) in changed:
            by_subject[subject].append(event)
    for own in by_subject.values():
        standing: dict[int, _Version] = {}
        for count, event in enumerate(own, 1):
            now = {moved.event.position: moved for moved in transactions_in(own[:count])}
            for at in [at for at in standing if standing[at].moved != now.get(at)]:
                yield standing.pop(at)._replace(ended_by=event)
            standing |= {at: _Version(now[at], event.position) for at in now if at not in standing}
        yield from standing.values()


def _subject(event: Event) -> str | int:
    """The position of the amount or bet that an event is about. A marker is taken as a whole."""
    return event.stream if event.stream.startswith(streams.MARKERS) else subject(event)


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
