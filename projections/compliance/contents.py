"""What a day's CTR says now, and what it said at an earlier position.

What a filing or a batch said is not stored. It is worked out again from the cash that the ledger
held at its `basis`.
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from ledger.aggregates.office import Links
from ledger.events.compliance import PartyRole, ThresholdsSet
from projections.compliance.cash_book import (
    SIDES,
    CashBook,
    CashBooks,
    PatronDay,
    Transaction,
    Version,
    side_of,
    with_parties,
)
from projections.compliance.ctr import Party
from projections.compliance.thresholds import US
from projections.compliance.windows import windows

Lines = dict[str, int]


class Earlier(NamedTuple):
    """One person's cash as it stood at a `basis`, under the links and thresholds of that time."""

    basis: int
    cash: PatronDay
    links: Links
    limits: ThresholdsSet


class Contents:
    def __init__(self, books: CashBooks, day: str) -> None:
        self._books, self._day, self._snapshot = books, day, books.snapshot
        book = books.on(day)
        self.limits = book.limits or US
        self._transactions = {moved.position: moved for moved in book.transactions}
        self._versions_at: dict[int, list[Version]] = defaultdict(list)
        self._versions_of: dict[str | None, list[Version]] = defaultdict(list)
        for version in books.versions(day):
            self._versions_at[version.moved.position].append(version)
            self._versions_of[version.moved.patron].append(version)

    def earlier(self, patron: str, part: str, basis: int) -> Earlier:
        books, named = self._books, self._books.parties.at(basis)
        limits, links = (
            books.thresholds.on(self._day, basis) or US,
            books.families.links_at(patron, basis),
        )
        ids = links.aliases(patron)
        versions = [version for id in sorted(ids) for version in self._versions_of[id]]
        theirs = [
            at for at, party in named.items() if party.patron in ids and at in self._versions_at
        ]
        if theirs:
            versions += [
                v for at in theirs for v in self._versions_at[at] if v.moved.patron not in ids
            ]
        if any(version.moved.position in named for version in versions):
            links = self._books.families.all_links_at(basis)
        moves = with_parties((v.moved for v in versions if v.stood_at(basis)), named)
        cash = CashBook(self._day, moves, links, limits).of(links.person(patron))
        return Earlier(basis, self.part(cash, part, limits), links, limits)

    def said(self, cash: PatronDay, limits: ThresholdsSet) -> Lines:
        """The lines of a report that is made whether or not its cash is over the threshold."""
        return self.lines(cash, limits) or self._rounded(cash.by_kind(SIDES))

    def changes(self, then: Earlier, now: PatronDay) -> list[str]:
        """Why a report of the cash would now say something else, if it would."""
        was, limits = then.cash, self.limits
        if (was, then.limits) == (now, limits) and not any(t.other for t in now.transactions):
            return []
        said, lines = self.said(was, then.limits), self.said(now, limits)
        if (lines, now.foreign_in(lines)) != (said, was.foreign_in(said)):
            is_alike = (limits.window, limits.counts) == (then.limits.window, then.limits.counts)
            why = [(self._causes(then, now) if is_alike else "") or "the thresholds changed"]
            if not self.lines(now, limits):
                why.append("it is no longer over the threshold")
            return why
        person = self._snapshot.links.person
        as_filed = [
            replace(p, patron=person(p.patron)) for p in self.parties(was, said, then.links)
        ]
        if sorted(as_filed, key=_order) != self.parties(now, lines):
            return ["who conducted its cash, or for whom, has changed"]
        return []

    def parties(self, cash: PatronDay, lines: Lines, links: Links | None = None) -> list[Party]:
        """Each person's part in some lines. It is empty if nobody acted for another."""
        if not any(moved.other for moved in cash.transactions):
            return []
        parts: dict[tuple[str, PartyRole | None], list[Transaction]] = defaultdict(list)
        for moved in (moved for moved in cash.transactions if moved.kind in lines):
            for part in _roles(moved, links or self._snapshot.links):
                parts[part].append(moved)
        if not any(role for _, role in parts):
            return []
        parties = []
        for person, role in parts:
            sides = [
                side_of(t.kind) for (who, _), moves in parts.items() if who == person for t in moves
            ]
            sums = PatronDay(cash.day, person, parts[person, role]).by_kind(SIDES)
            parties.append(Party(person, role, self._rounded(sums), len(sides) > len(set(sides))))
        return sorted(parties, key=_order)

    def _causes(self, then: Earlier, now: PatronDay) -> str:
        """Say why each transaction was added, removed or changed since then."""
        as_filed = {moved.position: moved for moved in then.cash.transactions}
        as_now = {moved.position: moved for moved in now.transactions}
        limits_then = self._books.thresholds.on(self._day, then.basis)
        positions = sorted({*as_filed, *as_now})
        stood = (
            v.moved for at in positions for v in self._versions_at[at] if v.stood_at(then.basis)
        )
        moves = with_parties(stood, self._books.parties.at(then.basis))
        old = {moved.position: moved for moved in moves if moved.counts_under(limits_then)}
        new = self._transactions
        causes: dict[str, list[str]] = {}
        for position in positions:
            if as_filed.get(position) != as_now.get(position):
                if position not in old:
                    cause = "late entry"
                elif position not in new:
                    cause = "void"
                elif old[position].other != new[position].other:
                    cause = "another party"
                else:
                    cause = "link" if old[position] == new[position] else "correction"
                causes.setdefault(cause, []).append(str(position))
        return "; ".join(f"{cause} (event {', '.join(at)})" for cause, at in causes.items())

    def part(self, cash: PatronDay, part: str, limits: ThresholdsSet) -> PatronDay:
        if not part:
            return cash
        parts = windows(cash, limits, self._snapshot.calendar)
        matching = (window for window in parts if window.part == part)
        return next(matching, PatronDay(cash.day, cash.patron, [], part))

    def lines(self, cash: PatronDay, limits: ThresholdsSet) -> Lines:
        """Each kind of the cash that is over the threshold."""
        over = [
            moved
            for window in windows(cash, limits, self._snapshot.calendar)
            for side in window.over(limits.most_unreported)
            for moved in window.on(side)
        ]
        return self._rounded(PatronDay(cash.day, cash.patron, over).by_kind(SIDES))

    def _rounded(self, sums: Lines) -> Lines:
        is_us = self._books.thresholds.is_under_fincen(self._day)
        unit = 10**self._snapshot.currency.places if is_us else 1
        kinds = sorted(sums, key=lambda kind: (side_of(kind), kind))
        return {kind: -(-sums[kind] // unit) for kind in kinds}


def _roles(moved: Transaction, links: Links) -> list[tuple[str, PartyRole | None]]:
    patron = links.person(moved.patron or "")
    other = links.person(moved.other) if moved.other else patron
    if other == patron:
        return [(patron, None)]
    agent, principal = (other, patron) if moved.other_role == "agent" else (patron, other)
    return [(agent, "agent"), (principal, "principal")]


def _order(party: Party) -> tuple[str, str]:
    return party.role or "", party.patron
