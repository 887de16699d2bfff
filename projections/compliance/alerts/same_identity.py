"""Finds ids that have one tax or document number and are not linked, so their cash is split."""

from collections import defaultdict
from collections.abc import Iterator

from ledger.aggregates.office import matching_ids
from ledger.events import streams
from ledger.events.compliance import IdentitiesMatched
from projections.books.period import Period
from projections.books.snapshot import Snapshot
from projections.compliance.alerts.alert import Alert
from projections.compliance.cash_book import PatronDay, cash_of, in_order, positions_of
from projections.compliance.thresholds import Thresholds
from projections.compliance.windows import reportable

_MOST_DAYS = 5


def same_identity(snapshot: Snapshot, period: Period, person: str | None = None) -> Iterator[Alert]:
    """An alert is listed in any period in which the match was found, or one of its ids has cash."""
    for match in matching_ids(snapshot.reader.in_streams([streams.MATCHES])).values():
        people = sorted({*map(snapshot.links.person, match.patrons)})
        if len(people) > 1 and person in (None, *people):
            cash = cash_of(snapshot, people, period)
            if cash or period.holds(match.day):
                yield _alert(snapshot, match, people, cash)


def _alert(
    snapshot: Snapshot, match: IdentitiesMatched, people: list[str], cash: list[PatronDay]
) -> Alert:
    thresholds, by_day = Thresholds(snapshot), defaultdict(list)
    for patron_day in cash:
        by_day[patron_day.day].append(patron_day)
    split = [
        window
        for day, apart in sorted(by_day.items())
        if len(apart) > 1 and (limits := thresholds.on(day))
        for window in reportable(
            PatronDay(
                day, people[0], in_order(t for patron_day in apart for t in patron_day.transactions)
            ),
            limits,
            snapshot.calendar,
        )
        if len({snapshot.links.person(moved.patron or "") for moved in window.transactions}) > 1
    ]
    sums = [
        " and ".join(f"{snapshot.money(window.total(side))} {side}" for side in window.over(0))
        + f" on {window.day}"
        for window in split[-_MOST_DAYS:]
    ]
    if len(split) > _MOST_DAYS:
        sums.append(f"more on {len(split) - _MOST_DAYS} earlier day(s)")
    together = f". Together they have {', '.join(sums)}, which calls for a CTR" if split else ""
    moves = [moved for window in split for moved in window.transactions]
    # A person whose own id was once linked has had that link voided, which is new evidence.
    unlinked = snapshot.reader.in_streams([*map(streams.link, people)])
    return Alert(
        split[-1].day if split else max(by_day, default=match.day or ""),
        "same-identity",
        people,
        sorted([match.position, *(event.position for event in unlinked), *positions_of(moves)]),
        {moved.table for moved in moves},
        f"{' and '.join(people)} have {match.numbers_in_words} in common, and their cash is "
        f"counted apart{together}. Link them if they are one person, or else mend the number",
        list(match.patrons),
        split[0].day if split else None,
    )
