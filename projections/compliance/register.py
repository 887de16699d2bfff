"""The register of CTRs: those that are due or sent, and whether those that were filed still hold.

What a filing said is worked out again from the cash that the ledger held at the filing's `basis`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected, RecordVoided
from ledger.events.cage import is_issue
from ledger.events.compliance import CtrFiled, PatronLinked, ThresholdsSet
from ledger.events.fields import patron_of
from ledger.events.holds import HoldDismissed, HoldEnded
from ledger.events.taking_back import EventsTakenBack, ImportVoided
from ledger.values.days import add_days
from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import (
    SIDES,
    CashBook,
    CashBooks,
    ForeignSum,
    PatronDay,
    Version,
    side_of,
)
from projections.compliance.filings import Batches, Filings
from projections.compliance.identities import IdentityStatus, identities, identities_in
from projections.compliance.thresholds import US, deadline
from projections.compliance.windows import reportable, windows
from projections.compliance.withdrawals import Withdrawal, withdrawals

Status = Literal["due", "overdue", "sent", "filed", "amend", "withdrawn"]
# FinCEN's guide asks for corrections within 30 days (p. 83). The wait for an answer is our own.
_DAYS_TO_CORRECT, _DAYS_TO_ANSWER = 30, 5


class SentIn(Struct, frozen=True):
    """The batch that holds a CTR, and has had no answer."""

    position: int
    record: str
    sent: str


class Ctr(Struct, omit_defaults=True):
    """One person's currency transaction report for one gaming day, or for a part of it."""

    cash: PatronDay
    lines: dict[str, int]
    """What a filing would say now: each kind of cash, for FinCEN rounded up to a whole dollar."""
    status: Status
    due: str
    is_over: bool = True
    """False for a filing whose cash is not over the threshold."""
    filing: CtrFiled | None = None
    replaces: list[str] = []
    """The BSA ids of the filings before `filing`, back to the first."""
    first_sent: str | None = None
    """The day that its deadline is about."""
    why: str | None = None
    batch: SentIn | None = None
    ended_by: int | None = None
    """The position of the event that withdrew it."""
    identity: IdentityStatus | None = None

    @property
    def foreign(self) -> list[ForeignSum]:
        """The foreign cash that is part of its `lines`."""
        return _foreign_in(self.cash, self.lines)

    @property
    def order(self) -> tuple[str, str, str, int]:
        filed_at = self.filing.position if self.filing else 0
        return self.cash.day, self.cash.patron or "", self.cash.part.zfill(20), filed_at


def bring_up_to_date(snapshot: Snapshot, ctrs: list[Ctr]) -> None:
    """Add what `Register` leaves out, so that its rows can be stored: lateness, and identities."""
    # A deadline is a date on the calendar, not a gaming day.
    today = snapshot.calendar.local(snapshot.clock)[:10] if ctrs else ""
    statuses = identities(snapshot, filter(None, (ctr.cash.patron for ctr in ctrs)))
    for ctr in ctrs:
        ctr.identity = statuses.get(ctr.cash.patron or "")
        if ctr.status == "due" and today > ctr.due:
            ctr.status = "overdue"
        if batch := ctr.batch:
            wait = add_days(batch.sent, _DAYS_TO_ANSWER)
            if today > (wait if ctr.filing else max(batch.sent, min(wait, ctr.due))):
                late = f"no answer since {batch.sent}; check that FinCEN received the batch"
                ctr.why = "; ".join(filter(None, (ctr.why, late)))


class Register:
    """Works out one day's CTRs."""

    def __init__(self, books: CashBooks, day: str, batches: Batches) -> None:
        self._books, self._day, self._snapshot = books, day, books.snapshot
        self._book, self._thresholds = books.on(day), books.thresholds
        self._filings = Filings(books.snapshot, day, batches)
        self._calendar = books.snapshot.calendar
        filed_for = (books.snapshot.links.person(filed.patron) for filed in self._filings.standing)
        self._identities = identities(books.snapshot, filed_for)
        self._transactions = {moved.position: moved for moved in self._book.transactions}
        self._versions_at: dict[int, list[Version]] = defaultdict(list)
        self._versions_of: dict[str | None, list[Version]] = defaultdict(list)
        for version in books.versions(day):
            self._versions_at[version.moved.position].append(version)
            self._versions_of[version.moved.patron].append(version)

    def ctrs(self) -> list[Ctr]:
        """The day's CTRs but the withdrawn. One with no patron is of large cash with no name."""
        ctrs = [self._judged(filed, now, is_second=again) for filed, now, again in self._filed()]
        covered = {_key(ctr.cash) for ctr in ctrs}
        if limits := self._book.limits:
            for cash in self._book.with_at_least(limits.most_unreported + 1):
                for window in reportable(cash, limits, self._calendar):
                    if covered.isdisjoint((_key(window), _key(cash))):
                        due = deadline(self._day, limits)
                        ctrs.append(Ctr(window, self._lines(window, limits), "due", due))
        return self._in_order(ctrs)

    def withdrawn(self, current: list[Ctr], most: int | None) -> list[Ctr] | None:
        """The withdrawn CTRs, each as it was when it last ceased to be due.

        Returns None if the withdrawals hold more than `most` transactions in all.
        """
        last, size = {}, 0
        for withdrawal in withdrawals(self._books, self._day):
            last[_key(withdrawal.cash)] = withdrawal
            size += len(withdrawal.cash.transactions)
            if most is not None and size > most:
                return None
        return self._in_order(self._not_listed(last.values(), [ctr.cash for ctr in current]))

    def _in_order(self, ctrs: list[Ctr]) -> list[Ctr]:
        return sorted(map(self._if_sent, ctrs), key=lambda ctr: ctr.order)

    def _if_sent(self, ctr: Ctr) -> Ctr:
        patron = ctr.cash.patron
        if not (patron and (batch := self._filings.unanswered(patron, ctr.filing))):
            return ctr
        if ctr.status == "withdrawn":
            return replace(ctr, why=f"{ctr.why}; it had been sent, so amend it once it is answered")
        notes = [ctr.why]
        if ctr.status == "filed":
            notes.append("its amendment was sent, and then the cause was undone")
        return replace(
            ctr,
            status="sent",
            batch=SentIn(batch.position, batch.record, batch.sent),
            first_sent=ctr.first_sent or batch.sent,
            why="; ".join(filter(None, notes)) or None,
        )

    def _not_listed(self, ended: Iterable[Withdrawal], current: list[PatronDay]) -> list[Ctr]:
        listed = set(map(_key, current))
        listed |= {(filed.for_day, filed.patron, filed.part) for filed in self._filings.all}
        reported = {moved.position for patron_day in current for moved in patron_day.transactions}
        ctrs = []
        for cash, cause in ended:
            # Cash that has only been given a name, or divided in another way, is still reported.
            has_moved = not cash.patron or isinstance(cause, ThresholdsSet)
            still = has_moved and all(moved.position in reported for moved in cash.transactions)
            if not still and listed.isdisjoint((_key(cash), (cash.day, cash.patron, ""))):
                due = deadline(cash.day, self._thresholds.on(cash.day, cause.position - 1) or US)
                if isinstance(cause, EventsTakenBack):
                    [cause] = self._snapshot.reader.at([cause.cause])
                ctrs.append(
                    Ctr(cash, {}, "withdrawn", due, why=_ending(cause), ended_by=cause.position)
                )
        return ctrs

    def _filed(self) -> Iterator[tuple[CtrFiled, PatronDay, bool]]:
        """Each standing filing, its cash as it is now, and whether another has taken that."""
        person, taken = self._snapshot.links.person, set()
        # Where a link has joined two filed people, one filing takes the cash and the other none.
        for filed in sorted(
            self._filings.standing, key=lambda f: (person(f.patron) != f.patron, f.position)
        ):
            day, limits = filed.for_day, self._thresholds.on(filed.for_day) or US
            key = day, person(filed.patron), filed.part
            now = PatronDay(day, filed.patron) if key in taken else self._book.of(key[1])
            yield filed, self._part(now, filed.part, limits), key in taken
            taken.add(key)

    def _judged(self, filed: CtrFiled, now: PatronDay, *, is_second: bool) -> Ctr:
        day, batch = filed.for_day, self._filings.passed_over(filed)
        basis = (batch or filed).basis
        limits, limits_then = self._book.limits or US, self._thresholds.on(day, basis) or US
        links_then = self._books.families.links_at(filed.patron, basis)
        person = links_then.person(filed.patron)
        ids = links_then.aliases(person)
        moves = (v.moved for id in sorted(ids) for v in self._versions_of[id] if v.stood_at(basis))
        was = CashBook(day, moves, links_then, limits_then).of(person)
        was = self._part(was, filed.part, limits_then)
        if is_second and person != filed.patron and filed.amends:
            was = PatronDay(day, filed.patron)
        said = lines = self._lines(now, limits) or self._rounded(day, now.by_kind(SIDES))
        if (was, limits_then) != (now, limits):
            said = self._lines(was, limits_then) or self._rounded(day, was.by_kind(SIDES))
        why = []
        if is_second and said:
            why = [
                f"a link put this cash on the filing of {self._snapshot.links.person(filed.patron)}"
            ]
        elif (lines, _foreign_in(now, lines)) != (said, _foreign_in(was, said)):
            is_alike = (limits.window, limits.counts) == (limits_then.window, limits_then.counts)
            causes = self._causes(was, now, basis) if is_alike else ""
            why = [causes or "the thresholds changed"]
            if not self._lines(now, limits):
                why.append("it is no longer over the threshold")
        if not is_second and (after := self._identities[now.patron or ""]).edition is not None:
            before = identities_in(self._snapshot.reader.until(basis), links_then, [person])
            why += self._new_details(filed, before[person], after)
        if batch and why:
            why.append(
                f"this goes by its batch of position {batch.basis}, so void record {batch.record} "
                "if that never left"
            )
        if filed.to_correct:
            by = add_days(self._calendar.local(filed.recorded_at)[:10], _DAYS_TO_CORRECT)
            why.append(f"FinCEN wants its errors corrected, by {by}")
        why += [f"ordered (event {o.position}): {o.reason}" for o in self._filings.orders(filed)]
        # A filing needs at least one line, even to say that nothing is left of it.
        lines = lines or dict.fromkeys(said, 0)
        status: Status = "amend" if why and lines else "filed"
        if not (lines or filed.amends):
            why = [f"the ledger has no such cash; void record {filed.record} if it is mistyped"]
        parts = [window.part for window in reportable(now, limits, self._calendar)]
        if any(parts) and not filed.part:
            why.append(
                "it was filed for the whole day, and the rules now call for reports of its parts "
                f"({', '.join(parts)}); if it does not meet them, void record {filed.record}"
            )
        if filed.repeats:
            why.append(
                f"it was filed twice, first as {filed.repeats}; ask FinCEN what to do or, if that "
                "id was mistyped, void both filings and record this one again"
            )
        chain = self._filings.chain(filed)
        return Ctr(
            now,
            lines,
            status,
            deadline(day, limits),
            is_over=bool(parts and self._book.limits),
            filing=filed,
            replaces=[earlier.bsa_id for earlier in chain[1:]],
            first_sent=self._filings.sent_on(chain[-1]),
            why="; ".join(why) or None,
        )

    def _causes(self, was: PatronDay, now: PatronDay, basis: int) -> str:
        """Say why each transaction was added, removed or changed since the filing."""
        as_filed = {moved.position: moved for moved in was.transactions}
        as_now = {moved.position: moved for moved in now.transactions}
        limits_then = self._thresholds.on(self._day, basis)
        positions = sorted({*as_filed, *as_now})
        then = (v.moved for at in positions for v in self._versions_at[at] if v.stood_at(basis))
        old = {moved.position: moved for moved in then if moved.counts_under(limits_then)}
        new = self._transactions
        causes: dict[str, list[str]] = {}
        for position in positions:
            if as_filed.get(position) != as_now.get(position):
                if position not in old:
                    cause = "late entry"
                elif position not in new:
                    cause = "void"
                else:
                    cause = "link" if old[position] == new[position] else "correction"
                causes.setdefault(cause, []).append(str(position))
        return "; ".join(f"{cause} (event {', '.join(at)})" for cause, at in causes.items())

    def _new_details(
        self, filed: CtrFiled, before: IdentityStatus, after: IdentityStatus
    ) -> list[str]:
        if before.edition is None:
            # A filing that was made elsewhere may have had the details that the ledger lacked.
            batch = self._filings.batch_of(filed) or self._filings.passed_over(filed)
            return ["the patron's details have been added"] if batch else []
        if (before.state, after.state) == ("incomplete", "on file"):
            return ["the patron's details have been completed"]
        if {*before.missing} - {*after.missing}:
            return ["the patron's details have been added to"]
        if after.edition != before.edition:
            return ["the patron's name, date of birth or tax number has changed"]
        return []

    def _part(self, cash: PatronDay, part: str, limits: ThresholdsSet) -> PatronDay:
        if not part:
            return cash
        matching = (
            window for window in windows(cash, limits, self._calendar) if window.part == part
        )
        return next(matching, PatronDay(cash.day, cash.patron, [], part))

    def _lines(self, cash: PatronDay, limits: ThresholdsSet) -> dict[str, int]:
        over = [
            moved
            for window in windows(cash, limits, self._calendar)
            for side in window.over(limits.most_unreported)
            for moved in window.on(side)
        ]
        return self._rounded(cash.day, PatronDay(cash.day, cash.patron, over).by_kind(SIDES))

    def _rounded(self, day: str, sums: dict[str, int]) -> dict[str, int]:
        unit = 10**self._snapshot.currency.places if self._thresholds.is_under_fincen(day) else 1
        kinds = sorted(sums, key=lambda kind: (side_of(kind), kind))
        return {kind: -(-sums[kind] // unit) for kind in kinds}


def _foreign_in(cash: PatronDay, lines: dict[str, int]) -> list[ForeignSum]:
    return cash.foreign({side_of(kind) for kind in lines})


def _key(cash: PatronDay) -> tuple[str, str | None, str]:
    return cash.day, cash.patron, cash.part


def _ending(cause: Event) -> str:
    """Why a CTR ceased to be due."""
    event = f"(event {cause.position})"
    if isinstance(cause, PatronLinked):
        return f"link {event}: this cash is now reported under {cause.same_as}"
    if isinstance(cause, ThresholdsSet):
        return f"thresholds dated back to {cause.from_day} {event}"
    if isinstance(cause, RecordVoided):
        void = "void of a link" if cause.stream.startswith(streams.LINKS) else "void"
        return f"{void} {event}: {cause.reason}"
    if isinstance(cause, ImportVoided):
        return f"import {cause.import_id} taken back {event}: {cause.reason}"
    if isinstance(cause, RecordCorrected):
        return f"correction {event}: {cause.reason}"
    if isinstance(cause, HoldDismissed):
        return f"dismissed held record {event}: {cause.reason}"
    if isinstance(cause, HoldEnded):
        return f"held record entered with other values {event}"
    if is_issue(cause):
        return f"the marker that it repays was issued to {patron_of(cause)} {event}"
    return f"cancelled bet {event}"
