"""The notes of the cash reports, on what they could not see or did not add up."""

from collections.abc import Iterator
from itertools import groupby

from ledger.aggregates.act import act_in
from ledger.events import streams
from ledger.events.access import ActApproved, ActProposed, ActRejected
from ledger.events.cash import Sum
from ledger.events.compliance import ThresholdsSet
from ledger.events.money_kinds import kind_of
from ledger.identities.matches import are_uncompared
from ledger.records.compliance import CURRENCY_OF
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.cash_book import CashBook, CashDigest, PatronDay
from projections.lookalikes import lookalikes, told_apart
from projections.wording import some

_WINDOWS = {
    "gaming_day": "in a gaming day",
    "24_hours": "in a gaming day's first 24 hours, or in the hour that a change of clocks adds",
    "transaction": "in one transaction",
}


class Doubts:
    """All the reasons for which a CTR may be due and not listed, gathered slice by slice."""

    def __init__(self, as_of: AsOf, period: Period) -> None:
        self._as_of, self._period, self.digest = as_of, period, CashDigest(as_of)
        self._lookalikes: list[str] = []
        self._one_sided: list[str] = []

    def add(self, book: CashBook, days: Period) -> None:
        self.digest.add(book, days)
        self._lookalikes += _lookalikes(self._as_of, book)
        self._one_sided += _one_sided_exchanges(book)

    def __iter__(self) -> Iterator[str]:
        as_of, digest = self._as_of, self.digest
        yield from self._lookalikes
        yield from (f"{alert.message}." for alert in same_identity(as_of, digest, self._period))
        yield from uncompared(as_of)
        yield from _only_proposed(as_of, self._period)
        if self._one_sided:
            yield (
                "An exchange of currency counts both in and out, and only one side is recorded for "
                f"{some(self._one_sided)}. Enter the other side at the cage."
            )
        yield from _other_currency(as_of, digest)
        yield from coverage(digest, self._period)


def doubts(as_of: AsOf, book: CashBook, period: Period) -> Doubts:
    """Of a period that is in one book."""
    found = Doubts(as_of, period)
    found.add(book, period)
    return found


def coverage(book: CashDigest, period: Period, claim: str = "no CTR is due") -> Iterator[str]:
    """Notes on the days that have no thresholds or no cage data, where a report proves little."""
    days = sorted(filter(period.holds, book.active_days))
    if unset := [day for day in days if not book.thresholds.on(day)]:
        yield (
            f"Not examined, since no thresholds are in force: {some(unset)}. "
            "Import a `set_thresholds` record."
        )
    blind = [day for day in days if day not in book.cage_days]
    if blind or not days:
        when = f" for {some(blind)}" if blind != days else ""
        yield f"No cage data was seen{when}. The tables alone cannot show that {claim}."
    else:
        yield "Cage data was seen for every day."


def uncompared(as_of: AsOf) -> Iterator[str]:
    if are_uncompared(as_of.reader):
        yield (
            "The identities that an earlier release stored have not been searched for two ids "
            "with one number. Run `pitledger upgrade`, or enter any patron's details."
        )


def _only_proposed(as_of: AsOf, period: Period) -> Iterator[str]:
    """Notes on cash that a clerk entered, and that no second person has approved."""
    events = as_of.reader.under(streams.PROPOSALS)
    decided = {e.proposal: e for e in events if isinstance(e, ActApproved | ActRejected)}
    proposals = [event for event in events if isinstance(event, ActProposed)]
    followed = {proposal.follows for proposal in proposals}
    left: dict[str, list[str]] = {"waits for approval": [], "was rejected": []}
    for proposal in proposals:
        decision = decided.get(proposal.position)
        if isinstance(decision, ActApproved) or proposal.position in followed:
            continue
        act = act_in(proposal.content)
        if isinstance(act, Sum) and kind_of(act).reported_as and period.holds(act.day):
            whose = f" of {patron}" if (patron := getattr(act, "patron", None)) else ""
            said = f"{as_of.money(act.amount)}{whose} on {act.day} (proposal {proposal.position})"
            left["was rejected" if decision else "waits for approval"].append(said)
    for fate, sums in left.items():
        if sums:
            yield f"Not counted, since its record {fate}: cash of {some(sums, between='; ')}."


def what_is_listed(as_of: AsOf, book: CashDigest, *, of_log: bool) -> Iterator[str]:
    def rule(limits: ThresholdsSet) -> str:
        money = as_of.money(limits.mtl if of_log else limits.ctr)
        size = f"more than {money}" if limits.comparator == "over" else f"{money} or more"
        out = "cash out" if limits.counts == "cash" else "payouts in cash, by check or by wire"
        return f"cash in, or {out}, of {size} {_WINDOWS['gaming_day' if of_log else limits.window]}"

    if rules := {rule(on) for day in book.active_days if (on := book.thresholds.on(day))}:
        yield (
            f"Listed: {'; or '.join(sorted(rules))}, over the whole property. "
            "--detail shows the transactions."
        )


def _lookalikes(as_of: AsOf, book: CashBook) -> Iterator[str]:
    """Notes on ids that may be one person's, where their cash together would be logged."""
    for day, own in groupby(book, lambda own: own.day):
        people = {id: p for p in own for t in p.transactions for id in (t.patron, p.patron) if id}
        for group in lookalikes(people):
            apart = {people[id].patron: people[id] for id in group}.values()
            both = PatronDay(day, None, [t for person in apart for t in person.transactions])
            limits = book.thresholds.on(day)
            if len(apart) > 1 and limits and both.over(limits.most_unlogged):
                sums = " and ".join(f"{as_of.money(both.total(s))} {s}" for s in both.over(0))
                is_due = both.over(limits.most_unreported) and limits.window != "transaction"
                yield (
                    f"The ids {told_apart(group)} look alike, and are counted apart. Together on "
                    f"{day} they have {sums}{', which calls for a CTR' * bool(is_due)}. "
                    "If they are one person, `link` them."
                )


def _one_sided_exchanges(book: CashBook) -> list[str]:
    both = {"exchange_in", "exchange_out"}
    return [
        f"{own.patron} on {own.day}"
        for own in book
        if own.patron and len(both & {moved.kind for moved in own.transactions}) == 1
    ]


def _other_currency(as_of: AsOf, book: CashDigest) -> Iterator[str]:
    own = as_of.ledger.currency.code
    regimes = {on.regime for day in book.active_days if (on := book.thresholds.on(day))}
    for regime in sorted(filter(None, regimes)):
        if CURRENCY_OF[regime] != own:
            yield f"The regime {regime} reports in {CURRENCY_OF[regime]}, but these sums are {own}."
