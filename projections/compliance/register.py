"""The register of CTRs: those that are due or sent, and whether those that were filed still hold.

What a filing said is not stored. It is worked out again from the cash that the ledger held at the
filing's `basis`.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from ledger.days import add_days
from ledger.events import Event
from ledger.events.amendments import RecordCorrected, RecordVoided
from ledger.events.compliance import BatchWritten, CtrFiled, PatronLinked, ThresholdsSet
from ledger.events.holds import HoldDismissed, HoldEnded
from ledger.events.streams import LINKS
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.slices import sliced
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, side_of, transactions_in
from projections.compliance.filings import Filings
from projections.compliance.identities import IdentityStatus, identities
from projections.compliance.thresholds import US, deadline
from projections.compliance.windows import reportable, windows
from projections.compliance.withdrawals import withdrawals

Status = Literal["due", "overdue", "sent", "filed", "amend", "withdrawn"]
# FinCEN's guide asks for corrections within 30 days (p. 83). The wait for an answer is our own.
_DAYS_TO_CORRECT, _DAYS_TO_ANSWER = 30, 5


class Ctr(NamedTuple):
    """One person's currency transaction report for one gaming day, or for a part of it."""

    cash: PatronDay
    lines: dict[str, int]
    """What a filing would say now: each kind of cash, for FinCEN rounded up to a whole dollar."""
    status: Status
    due: str
    identity: IdentityStatus | None = None
    filing: CtrFiled | None = None
    why: str | None = None
    batch: BatchWritten | None = None
    """The one that holds it, and has had no answer."""
    ended_by: Event | None = None


class Register:
    def __init__(self, as_of: AsOf, period: Period, whole: Period | None = None) -> None:
        """`period` may be a slice of the `whole`."""
        self._whole = whole or period
        self.as_of, self.period, self.book = as_of, period, CashBook(as_of, period)
        self.thresholds, self.filings = self.book.thresholds, Filings(as_of, period)
        self._calendar = as_of.ledger.calendar
        # A deadline is a date on the calendar, not a gaming day.
        self._today = self._calendar.local(as_of.now)[:10] if as_of.now else ""
        self._then = cache(partial(_as_filed, as_of))

    def ctrs(
        self, *, withdrawn: bool = False, wanted: Callable[[PatronDay], bool] = lambda _: True
    ) -> list[Ctr]:
        """Every CTR. One with no patron holds a day's unnamed transactions over the threshold.

        Judging a filing takes the cash book of its time, so only the `wanted` ones are judged.
        """
        filed, found = list(self._filed()), []
        current = [now for _, now, _ in filed]
        covered = set(map(_key, current))
        for own in self.book:
            limits = self.thresholds.on(own.day)
            for one in reportable(own, limits, self._calendar) if limits else ():
                if limits and covered.isdisjoint((_key(one), _key(own))):
                    due = deadline(own.day, limits)
                    status: Status = "overdue" if self._today > due else "due"
                    found.append(Ctr(one, self._lines(one, limits), status, due))
        current += [ctr.cash for ctr in found]
        found += self._withdrawn(current) if withdrawn else ()
        found = [
            *(self._judged(one, now, is_second=again) for one, now, again in filed if wanted(now)),
            *(ctr for ctr in found if wanted(ctr.cash)),
        ]
        held = identities(self.as_of, filter(None, (ctr.cash.patron for ctr in found)))
        found = [self._if_sent(c)._replace(identity=held.get(c.cash.patron or "")) for c in found]
        return sorted(found, key=_order)

    def first_sent(self, ctr: Ctr) -> str | None:
        """The day on which it was first sent, which its deadline is about."""
        if ctr.filing:
            return self.filings.sent_on(self.filings.chain(ctr.filing)[-1])
        return ctr.batch.sent if ctr.batch else None

    def _if_sent(self, ctr: Ctr) -> Ctr:
        day, patron = ctr.cash.day, ctr.cash.patron
        if not (patron and (batch := self.filings.unanswered(day, patron, ctr.filing))):
            return ctr
        if ctr.status == "withdrawn":
            return ctr._replace(why=f"{ctr.why}; it had been sent, so amend it once it is answered")
        notes = [ctr.why]
        notes += ["its amendment was sent, and then the cause was undone"] * (ctr.status == "filed")
        wait = add_days(batch.sent, _DAYS_TO_ANSWER)
        if self._today > (wait if ctr.filing else max(batch.sent, min(wait, ctr.due))):
            notes.append(f"no answer since {batch.sent}; check that FinCEN received the batch")
        return ctr._replace(status="sent", batch=batch, why="; ".join(filter(None, notes)) or None)

    def _withdrawn(self, current: list[PatronDay]) -> list[Ctr]:
        listed = set(map(_key, current))
        listed |= {(filed.for_day, filed.patron, filed.part) for filed in self.filings.all}
        reported = {moved.event.position for own in current for moved in own.transactions}
        found = []
        for cash, cause in withdrawals(self.as_of, self.book, self.period):
            # Cash that has only been given a name, or divided in another way, is still reported.
            has_moved = not cash.patron or isinstance(cause, ThresholdsSet)
            missing = {moved.event.position for moved in cash.transactions} - reported
            still = has_moved and missing <= self._reported_in_other_slices(missing)
            if not still and listed.isdisjoint((_key(cash), (cash.day, cash.patron, ""))):
                due = deadline(cash.day, self.thresholds.on(cash.day, cause.position - 1) or US)
                found.append(Ctr(cash, {}, "withdrawn", due, why=_ending(cause), ended_by=cause))
        return found

    def _reported_in_other_slices(self, positions: set[int]) -> set[int]:
        """What is reported on the days to which corrections have moved these transactions."""
        moves = transactions_in(self.book.events) if self._whole != self.period else ()
        days = {moved.event.own_day for moved in moves if moved.event.position in positions}
        return {
            moved.event.position
            for day in days
            if self._whole.holds(day) and not self.period.holds(day)
            for ctr in Register(self.as_of, Period(day, day)).ctrs()
            for moved in ctr.cash.transactions
        }

    def _filed(self) -> Iterator[tuple[CtrFiled, PatronDay, bool]]:
        """Each standing filing, its cash as it is now, and whether another has taken that."""
        person, taken = self.as_of.links.person, set()
        # Where a link has joined two filed people, one filing takes the cash and the other none.
        for filed in sorted(
            self.filings.standing, key=lambda f: (person(f.patron) != f.patron, f.position)
        ):
            day, limits = filed.for_day, self.thresholds.on(filed.for_day) or US
            key = day, person(filed.patron), filed.part
            now = PatronDay(day, filed.patron) if key in taken else self.book.of(*key[:2])
            yield filed, self._part(now, filed.part, limits), key in taken
            taken.add(key)

    def _judged(self, filed: CtrFiled, now: PatronDay, *, is_second: bool) -> Ctr:
        day, batch = filed.for_day, self.filings.passed_over(filed)
        earlier, book, limits_then = self._then(day, (batch or filed).basis)
        limits = self.thresholds.on(day) or US
        person = earlier.links.person(filed.patron)
        was = self._part(book.of(day, person), filed.part, limits_then)
        if is_second and person != filed.patron and filed.amends:
            was = PatronDay(day, filed.patron)
        said = self._lines(was, limits_then) or self._rounded(day, was.by_kind(SIDES))
        lines = self._lines(now, limits) or self._rounded(day, now.by_kind(SIDES))
        why = []
        if is_second and said:
            why = [f"a link put this cash on the filing of {self.as_of.links.person(filed.patron)}"]
        elif lines != said:
            is_alike = (limits.window, limits.counts) == (limits_then.window, limits_then.counts)
            why = [(is_alike and _causes(was, now, self.book, book)) or "the thresholds changed"]
            why += ["it is no longer over the threshold"] * (not self._lines(now, limits))
        if not is_second and now.patron:
            why += self._new_details(filed, identities(earlier, [person])[person], now.patron)
        if batch and why:
            why.append(
                f"this goes by its batch of position {batch.basis}, so void record {batch.record} "
                "if that never left"
            )
        if filed.to_correct:
            by = add_days(self._calendar.local(filed.recorded_at)[:10], _DAYS_TO_CORRECT)
            why.append(f"FinCEN wants its errors corrected, by {by}")
        why += [f"ordered (event {o.position}): {o.reason}" for o in self.filings.orders(filed)]
        # A filing needs at least one line, even to say that nothing is left of it.
        lines = lines or dict.fromkeys(said, 0)
        status: Status = "amend" if why and lines else "filed"
        if not (lines or filed.amends):
            why = [f"the ledger has no such cash; void record {filed.record} if it is mistyped"]
        parts = [one.part for one in reportable(now, limits, self._calendar)]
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
        return Ctr(now, lines, status, deadline(day, limits), None, filed, "; ".join(why) or None)

    def _new_details(self, filed: CtrFiled, before: IdentityStatus, patron: str) -> list[str]:
        after = identities(self.as_of, [patron])[patron]
        if after.edition is None:
            return []
        if before.edition is None:
            # A filing that was made elsewhere may have had the details that the ledger lacked.
            batch = self.filings.batch_of(filed) or self.filings.passed_over(filed)
            return ["the patron's details have been added"] * bool(batch)
        if (before.state, after.state) == ("incomplete", "on file"):
            return ["the patron's details have been completed"]
        if {*before.missing} - {*after.missing}:
            return ["the patron's details have been added to"]
        changed = "the patron's name, date of birth or tax number has changed"
        return [changed] * (after.edition != before.edition)

    def _part(self, own: PatronDay, part: str, limits: ThresholdsSet) -> PatronDay:
        if not part:
            return own
        found = (one for one in windows(own, limits, self._calendar) if one.part == part)
        return next(found, PatronDay(own.day, own.patron, [], part))

    def _lines(self, own: PatronDay, limits: ThresholdsSet) -> dict[str, int]:
        over = [
            moved
            for one in windows(own, limits, self._calendar)
            for side in one.over(limits.most_unreported)
            for moved in one.on(side)
        ]
        return self._rounded(own.day, PatronDay(own.day, own.patron, over).by_kind(SIDES))

    def _rounded(self, day: str, sums: dict[str, int]) -> dict[str, int]:
        unit = 10**self.as_of.ledger.currency.places if self.thresholds.is_under_fincen(day) else 1
        kinds = sorted(sums, key=lambda kind: (side_of(kind), kind))
        return {kind: -(-sums[kind] // unit) for kind in kinds}


def registers(as_of: AsOf, period: Period) -> Iterator[Register]:
    """One for each slice of a period."""
    return (Register(as_of, days, period) for days in sliced(as_of, period))


def _as_filed(as_of: AsOf, day: str, basis: int) -> tuple[AsOf, CashBook, ThresholdsSet]:
    earlier = as_of.earlier(basis)
    book = CashBook(earlier, Period(day, day))
    return earlier, book, book.thresholds.on(day) or US


def _key(own: PatronDay) -> tuple[str, str | None, str]:
    return own.day, own.patron, own.part


def _order(ctr: Ctr) -> tuple[str, str, str]:
    return ctr.cash.day, ctr.cash.patron or "", ctr.cash.part.zfill(20)


def _ending(cause: Event) -> str:
    """Why a CTR ceased to be due."""
    event = f"(event {cause.position})"
    if isinstance(cause, PatronLinked):
        return f"link {event}: this cash is now reported under {cause.same_as}"
    if isinstance(cause, ThresholdsSet):
        return f"thresholds dated back to {cause.from_day} {event}"
    if isinstance(cause, RecordVoided):
        return f"void{' of a link' * cause.stream.startswith(LINKS)} {event}: {cause.reason}"
    if isinstance(cause, RecordCorrected):
        return f"correction {event}: {cause.reason}"
    if isinstance(cause, HoldDismissed):
        return f"dismissed held record {event}: {cause.reason}"
    if isinstance(cause, HoldEnded):
        return f"held record entered with other values {event}"
    return f"cancelled bet {event}"


def _causes(was: PatronDay, now: PatronDay, book: CashBook, earlier: CashBook) -> str:
    """Say why each transaction was added, removed or changed since the filing."""
    mine = [{moved.event.position: moved for moved in own.transactions} for own in (was, now)]
    old, new = (whole.by_position.get(now.day, {}) for whole in (earlier, book))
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
