"""The register of CTRs: those that are due, and whether those that were filed still hold.

What a filing said is not stored. It is worked out again from the cash that the ledger held at the
filing's `basis`.
"""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from ledger.aggregates.office import standing_filings
from ledger.days import add_days
from ledger.events.compliance import CtrFiled, ThresholdsSet
from ledger.events.streams import FILINGS
from projections.books.as_of import AsOf, Period
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, side_of
from projections.compliance.identities import IdentityStatus, identities
from projections.compliance.thresholds import US, Thresholds

Status = Literal["due", "overdue", "filed", "amend"]


class Ctr(NamedTuple):
    """One person's currency transaction report for one gaming day."""

    cash: PatronDay
    lines: dict[str, int]
    """What a filing would say now: each kind of cash, rounded up to a whole unit."""
    status: Status
    due: str
    identity: IdentityStatus | None
    filing: CtrFiled | None = None
    why: str | None = None


class Register:
    def __init__(self, as_of: AsOf, period: Period) -> None:
        self.as_of, self.book = as_of, CashBook(as_of, period)
        self.thresholds = Thresholds(as_of)
        self._unit: int = 10**as_of.ledger.currency.places
        self._then = cache(self._as_filed)
        first, end = f"{FILINGS}{period.first or ''}", f"{FILINGS}{period.last or '9'}0"
        self._filings = standing_filings(as_of.reader.in_stream_range(first, end))

    def ctrs(self) -> list[Ctr]:
        """Every CTR. One with no patron holds a day's unnamed transactions over the threshold."""
        found = [*self._filed()]
        covered = {(ctr.cash.day, ctr.cash.patron) for ctr in found}
        as_of = self.as_of
        for own in self.book:
            limits = self.thresholds.on(own.day)
            if limits and (own.day, own.patron) not in covered:
                own = own if own.patron else own.singly_over(limits.ctr)
                if lines := self._lines(own, limits):
                    due = add_days(own.day, limits.due_days)
                    # A deadline is a date on the calendar, not a gaming day.
                    late = as_of.ledger.calendar.local(as_of.now)[:10] > due
                    found.append(Ctr(own, lines, "overdue" if late else "due", due, None))
        held = identities(as_of, filter(None, (ctr.cash.patron for ctr in found)))
        found = [ctr._replace(identity=held.get(ctr.cash.patron or "")) for ctr in found]
        return sorted(found, key=lambda ctr: (ctr.cash.day, ctr.cash.patron or ""))

    def _filed(self) -> Iterator[Ctr]:
        person, taken = self.as_of.links.person, set()
        # Where a link has joined two filed people, one filing takes the cash and the other none.
        for filed in sorted(
            self._filings, key=lambda f: (person(f.patron) != f.patron, f.position)
        ):
            key = filed.for_day, person(filed.patron)
            now = PatronDay(filed.for_day, filed.patron) if key in taken else self.book.of(*key)
            yield self._judged(filed, now, is_second=key in taken)
            taken.add(key)

    def _judged(self, filed: CtrFiled, now: PatronDay, *, is_second: bool) -> Ctr:
        day = filed.for_day
        earlier, book, limits_then = self._then(day, filed.basis)
        limits = self.thresholds.on(day) or US
        person = earlier.links.person(filed.patron)
        was = book.of(day, person)
        if is_second and person != filed.patron and filed.amends:
            was = PatronDay(day, filed.patron)
        said = self._lines(was, limits_then) or self._rounded(was.by_kind(SIDES))
        lines = self._lines(now, limits) or self._rounded(now.by_kind(SIDES))
        why = None
        if is_second and said:
            why = f"a link put this cash on the filing of {self.as_of.links.person(filed.patron)}"
        elif lines != said:
            why = _causes(was, now, self.book, book) or "the thresholds changed"
            why += "" if now.over(limits.ctr) else "; it is no longer over the threshold"
        elif not is_second and now.patron:
            before = identities(earlier, [person])[person]
            after = identities(self.as_of, [now.patron])[now.patron]
            if after.state == "on file" and before.state == "incomplete":
                why = "the patron's details have been completed"
        # A filing needs at least one line, even to say that nothing is left of it.
        lines = lines or dict.fromkeys(said, 0)
        due = add_days(day, limits.due_days)
        status: Status = "amend" if why else "filed"
        if not (lines or filed.amends):
            why = f"the ledger has no such cash; void record {filed.record} if it is mistyped"
        return Ctr(now, lines, status, due, None, filed, why)

    def _as_filed(self, day: str, basis: int) -> tuple[AsOf, CashBook, ThresholdsSet]:
        earlier = self.as_of.earlier(basis)
        return earlier, CashBook(earlier, Period(day, day)), Thresholds(earlier).on(day) or US

    def _lines(self, own: PatronDay, limits: ThresholdsSet) -> dict[str, int]:
        return self._rounded(own.by_kind(own.over(limits.ctr)))

    def _rounded(self, sums: dict[str, int]) -> dict[str, int]:
        kinds = sorted(sums, key=lambda kind: (side_of(kind), kind))
        return {kind: -(-sums[kind] // self._unit) for kind in kinds}


def _causes(was: PatronDay, now: PatronDay, book: CashBook, earlier: CashBook) -> str:
    """Say why each transaction was added, removed or changed since the filing."""
    mine = [{moved.event.position: moved for moved in own.transactions} for own in (was, now)]
    old, new = (
        {
            moved.event.position: moved
            for own in whole.days.values()
            if own.day == now.day
            for moved in own.transactions
        }
        for whole in (earlier, book)
    )
    causes: dict[str, list[str]] = {}
    for position in sorted({*mine[0], *mine[1]}):
        if mine[0].get(position) != mine[1].get(position):
            if position not in old:
                cause = "late entry"
            elif position not in new:
                cause = "void"
            else:
                cause = "link" if old[position] == new[position] else "correction"
            causes.setdefault(cause, []).append(str(position))
    return "; ".join(f"{cause} (event {', '.join(at)})" for cause, at in causes.items())
