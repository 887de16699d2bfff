"""Finds the programmes whose findings may differ between two positions."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from ledger.aggregates.settings import changes_of
from ledger.events import streams
from ledger.events.programs import RebateCapSet
from ledger.values.days import add_days
from projections.books.period import Period
from projections.books.programs import restated_terms, terms_of_programs
from projections.books.snapshot import Snapshot
from projections.books.table_day import Place


def places_of_programs(
    later: Snapshot, after: int, days_changed: Callable[[], Iterable[str]], *, has_new_links: bool
) -> Iterator[Place]:
    """A settlement is checked against all the play and the trays of its programme's days.

    Whose bets are whose depends on the links, and on which other programmes were open. Chips
    that no bet accounts for may be any of theirs.
    """
    series = streams.PROGRAMS
    if later.postings.serial_after(series, series) is None:
        return
    restated = restated_terms(later, after)
    names = {stream for stream, _ in restated}
    from_day = "" if has_new_links else min((add_days(day, -1) for _, day in restated), default="9")
    has_new_cap = any(at > after for _, at in changes_of(RebateCapSet, later.settings))
    days = sorted(filter(None, set(days_changed())))
    if not (days or has_new_cap or has_new_links):
        return
    terms, touched = terms_of_programs(later), list[Period]()
    for term in terms:
        if has_new_cap or term.stream in names or term.opening.is_void:
            yield term.opening.day, term.opening.table
        last = add_days(term.settlement.day, 1) if term.settlement else None
        for changed in days[bisect_left(days, add_days(term.opening.day, -1)) :][:1]:
            if changed <= (last or changed):
                touched.append(Period(add_days(changed, -1), last))
    for term in terms:
        if term.settlement and (term.last_day >= from_day or any(map(term.meets, touched))):
            yield term.settlement.day, term.settlement.table
