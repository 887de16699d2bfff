"""The register of CTRs: those that are due or in a batch, and whether the filed ones still hold."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected, RecordVoided
from ledger.events.cage import is_issue
from ledger.events.compliance import CtrFiled, PatronLinked, ThresholdsSet
from ledger.events.fields import patron_of
from ledger.events.holds import HoldDismissed, HoldEnded
from ledger.events.taking_back import EventsTakenBack, ImportVoided
from ledger.values.days import Calendar, add_days
from projections.compliance.cash_book import CashBooks, PatronDay
from projections.compliance.contents import Contents
from projections.compliance.ctr import Ctr, InBatch, Status, recorded_as
from projections.compliance.filings import Batched, Batches, Filings
from projections.compliance.identities import identities, new_details
from projections.compliance.windows import reportable
from projections.compliance.withdrawals import Withdrawal, withdrawals

# FinCEN's guide asks for corrections within 30 days (p. 83).
_DAYS_TO_CORRECT = 30


class Register:
    """Works out one day's CTRs."""

    def __init__(self, books: CashBooks, day: str, batches: Batches) -> None:
        self._books, self._day, self._snapshot = books, day, books.snapshot
        self._book, self._contents = books.on(day), Contents(books, day)
        self._filings = Filings(books.snapshot, day, batches)
        self._calendar, self._person = books.snapshot.calendar, books.snapshot.links.person
        filed_for = (self._person(filed.patron) for filed in self._filings.standing)
        self._identities = identities(books.snapshot, filed_for)

    def ctrs(self) -> list[Ctr]:
        """The day's CTRs but the withdrawn. One with no patron is of large cash with no name."""
        ctrs = [self._judged(filed, now, is_second=again) for filed, now, again in self._filed()]
        covered = {_key(ctr.cash) for ctr in ctrs}
        if limits := self._book.limits:
            for cash in self._book.with_at_least(limits.most_unreported + 1):
                for window in reportable(cash, limits, self._calendar):
                    if covered.isdisjoint((_key(window), _key(cash))):
                        lines = self._contents.lines(window, limits)
                        parties = self._contents.parties(window, lines)
                        ctrs.append(Ctr(window, lines, "due", shared_by=parties))
        return _in_order(self._with_batches(ctrs))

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
        return _in_order(self._not_listed(last.values(), [ctr.cash for ctr in current]))

    def _with_batches(self, ctrs: list[Ctr]) -> list[Ctr]:
        """Each CTR of an unanswered batch has a row, even if it is no longer due."""
        unanswered = self._filings.unanswered()
        last = {self._subject(batched): batched for batched in unanswered}
        rows, shown = [], set()
        for ctr in ctrs:
            batched = last.get(
                (ctr.filing.bsa_id, "") if ctr.filing else (None, ctr.cash.patron or "")
            )
            rows.append(self._in_batch(ctr, batched) if batched else ctr)
            shown.add(batched and batched.ctr)
        listed = {ctr.cash.patron for ctr in ctrs}
        for batched in (batched for batched in unanswered if batched.ctr not in shown):
            person = self._person(batched.ctr.patron)
            is_taken = person in listed
            cash = PatronDay(self._day, batched.ctr.patron) if is_taken else self._book.of(person)
            rows.append(self._in_batch(Ctr(cash, {}, "withdrawn", is_over=False), batched))
            listed.add(person)
        return rows

    def _subject(self, batched: Batched) -> tuple[str | None, str]:
        """An amendment is known by the filing that it amends, and a first report by its person."""
        ctr = batched.ctr
        return (ctr.amends, "") if ctr.amends else (None, self._person(ctr.patron))

    def _in_batch(self, ctr: Ctr, batched: Batched) -> Ctr:
        batch, patron, written = batched.batch, batched.ctr.patron, batched.batch.written
        then = self._contents.earlier(patron, "", written.basis)
        if then.links.person(patron) != patron:
            # It amends a filing to nothing, because a link put the cash on another.
            then = then._replace(cash=PatronDay(self._day, patron))
        changes = self._contents.changes(then, ctr.cash)
        if ctr.filing:
            orders = self._filings.orders(ctr.filing)
            changes += [f"ordered: {o.reason}" for o in orders if o.position > written.basis]
        about = written.position, written.record, written.number, written.basis
        return replace(
            ctr,
            status="sent" if batch.is_sent else "written",
            batch=InBatch(*about, batch.filing_date, patron, tuple(changes)),
            first_sent=ctr.first_sent or (batch.filing_date if batch.is_sent else None),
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
                if isinstance(cause, EventsTakenBack):
                    [cause] = self._snapshot.reader.at([cause.cause])
                ctrs.append(Ctr(cash, {}, "withdrawn", why=_ending(cause), ended_by=cause.position))
        return ctrs

    def _filed(self) -> Iterator[tuple[CtrFiled, PatronDay, bool]]:
        """Each standing filing, its cash as it is now, and whether another has taken that."""
        person, taken = self._person, set()
        # Where a link has joined two filed people, one filing takes the cash and the other none.
        for filed in sorted(
            self._filings.standing, key=lambda f: (person(f.patron) != f.patron, f.position)
        ):
            key = person(filed.patron), filed.part
            now = PatronDay(self._day, filed.patron) if key in taken else self._book.of(key[0])
            yield filed, self._contents.part(now, filed.part, self._contents.limits), key in taken
            taken.add(key)

    def _judged(self, filed: CtrFiled, now: PatronDay, *, is_second: bool) -> Ctr:
        contents, batch = self._contents, self._filings.passed_over(filed)
        then = contents.earlier(filed.patron, filed.part, (batch.written if batch else filed).basis)
        if is_second and then.links.person(filed.patron) != filed.patron and filed.amends:
            then = then._replace(cash=PatronDay(self._day, filed.patron))
        lines, said = contents.said(now, contents.limits), contents.said(then.cash, then.limits)
        parties, why = contents.parties(now, lines), []
        if is_second and said:
            why.append(f"a link put this cash on the filing of {self._person(filed.patron)}")
        elif not is_second:
            person = self._person(filed.patron)
            others = [
                recorded_as(self._snapshot, now, party.patron)
                for party in parties
                if party.patron != person
            ]
            people = {filed.patron: self._identities[person]} | identities(self._snapshot, others)
            links = self._books.families.all_links_at(then.basis) if others else then.links
            were_sent = bool(batch or self._filings.batch_of(filed))
            why += contents.changes(then, now)
            why += new_details(self._snapshot, links, then.basis, people, were_sent=were_sent)
        if batch and why:
            why.append(
                f"this goes by its batch of position {batch.written.basis}, so void record "
                f"{batch.written.record} if that never left"
            )
        if filed.to_correct:
            by = correction_deadline(self._calendar, filed)
            why.append(f"FinCEN wants its errors corrected, by {by}")
        why += [f"ordered (event {o.position}): {o.reason}" for o in self._filings.orders(filed)]
        # A filing needs at least one line, even to say that nothing is left of it.
        lines = lines or dict.fromkeys(said, 0)
        status: Status = "amend" if why and lines else "filed"
        if not (lines or filed.amends):
            why = [f"the ledger has no such cash; void record {filed.record} if it is mistyped"]
        parts = [window.part for window in reportable(now, contents.limits, self._calendar)]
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
            is_over=bool(parts and self._book.limits),
            filing=filed,
            replaces=[earlier.bsa_id for earlier in chain[1:]],
            first_sent=self._filings.sent_on(chain[-1]),
            why="; ".join(why) or None,
            shared_by=parties,
        )


def correction_deadline(calendar: Calendar, filed: CtrFiled) -> str:
    return add_days(calendar.local(filed.recorded_at)[:10], _DAYS_TO_CORRECT)


def _in_order(ctrs: list[Ctr]) -> list[Ctr]:
    return sorted(ctrs, key=lambda ctr: ctr.order)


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
