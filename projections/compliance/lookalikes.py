"""Finds ids that look alike, and whose cash is counted apart though it may be one person's."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ledger.aggregates.office import not_void
from ledger.events import streams
from ledger.events.compliance import PatronsDistinguished
from ledger.values.lookalikes import lookalikes, told_apart
from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import CashBook, PatronDay, in_order
from projections.compliance.windows import reportable


class Lookalikes(NamedTuple):
    ids: list[str]
    people: list[str]
    """The ids under which they are reported. The first two have not been said to differ."""
    cash: PatronDay
    """All of theirs together."""
    hidden: list[PatronDay]
    """The CTRs that it would call for, and that would hold more than one id's cash."""
    pairs: int
    """How many pairs of the people have not been said to differ."""

    def in_words(self, snapshot: Snapshot) -> str:
        sums = (f"{snapshot.money(self.cash.total(side))} {side}" for side in self.cash.over(0))
        pairs = f", two at a time: {self.pairs} pairs are left" if self.pairs > 1 else ""
        return (
            f"The ids {told_apart(self.ids)} look alike, and are counted apart. Together on "
            f"{self.cash.day} they have {' and '.join(sums)}"
            f"{', which calls for a CTR' if self.hidden else ''}. "
            f"If they are one person, link them; if not, say that they differ{pairs}"
        )


def lookalikes_in(snapshot: Snapshot, book: CashBook) -> Iterator[Lookalikes]:
    """Those that are neither linked nor said to differ, and have enough together to be logged."""
    if not (limits := book.limits):
        return
    links = snapshot.links
    shared = [(links.person(moved.other), moved) for moved in book.transactions if moved.other]
    everyone = {*book.sums, *(person for person, _ in shared)}
    groups = lookalikes(id for person in everyone if person for id in links.aliases(person))
    groups = [group for group in groups if len(set(map(links.person, group))) > 1]
    distinct = _distinct_people(snapshot) if groups else set()
    for group in sorted(groups):
        pairs = set(combinations(sorted(set(map(links.person, group))), 2)) - distinct
        in_pairs = sorted(
            (sorted(pair, key=_oddness) for pair in pairs), key=lambda pair: [*map(_oddness, pair)]
        )
        people = list(dict.fromkeys(person for pair in in_pairs for person in pair))
        moves = {t.position: t for person in people for t in book.of(person).transactions}
        moves |= {moved.position: moved for person, moved in shared if person in people}
        patrons = {*people, *(links.person(moved.patron or "") for moved in moves.values())}
        cash = PatronDay(book.day, group[0], in_order(moves.values()))
        if cash.over(limits.most_unlogged):
            hidden = [
                window
                for window in reportable(cash, limits, snapshot.calendar)
                if not any(
                    _is_all_of(book.of(id), window, limits.most_unreported) for id in patrons
                )
            ]
            ids = [id for id in group if links.person(id) in people]
            yield Lookalikes(ids, people, cash, hidden, len(pairs))


def _oddness(id: str) -> tuple[bool, bool, int, str]:
    """The plainest spelling sorts first."""
    return not (id.isascii() and id.isalnum()), id != id.upper(), len(id), id


def _is_all_of(own: PatronDay, window: PatronDay, threshold: int) -> bool:
    """Whether one person's own CTR already holds all that the window would report."""
    positions = {moved.position for moved in own.transactions}
    reported = (moved for side in window.over(threshold) for moved in window.on(side))
    return all(moved.position in positions for moved in reported)


def _distinct_people(snapshot: Snapshot) -> set[tuple[str, str]]:
    return {
        pair
        for said in not_void(PatronsDistinguished, snapshot.reader.under(streams.DISTINCT))
        for pair in combinations(sorted(set(map(snapshot.links.person, said.patrons))), 2)
    }
