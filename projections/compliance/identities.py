"""What the log says of patrons' identities. The store itself is never read for a report."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ledger.decisions.compliance import FILINGS, identity_stream
from ledger.events.compliance import CtrFiled, IdentitySet
from projections.books.as_of import AsOf, Period
from projections.compliance.cash_book import CashBook
from projections.compliance.thresholds import US, Thresholds

State = Literal["on file", "incomplete", "erased", "missing"]
_BEST_FIRST: tuple[State, ...] = ("on file", "incomplete", "erased", "missing")


class Held(NamedTuple):
    """`under` is the id that holds a person's best identity, since linked ids may each have one."""

    state: State
    under: str


def identities(snapshot: AsOf, people: Iterable[str]) -> dict[str, Held]:
    ids = {person: [person, *sorted(snapshot.aliases(person))] for person in set(people)}
    names = {identity_stream(patron) for own in ids.values() for patron in own}
    last = {event.stream: event for event in snapshot.pit.in_streams(names)}

    def held(patron: str) -> Held:
        event = last.get(identity_stream(patron))
        if isinstance(event, IdentitySet):
            return Held("on file" if event.complete else "incomplete", patron)
        return Held("erased" if event else "missing", patron)

    return {
        person: min(map(held, own), key=lambda found: _BEST_FIRST.index(found.state))
        for person, own in ids.items()
    }


def kept_until(snapshot: AsOf, patron: str) -> str:
    """Retention runs from the person's last cash, last filing or last change of identity."""
    person, history = snapshot.person(patron), snapshot.pit.in_streams([identity_stream(patron)])
    if not history:
        return ""
    days = [history[-1].own_day or ""]
    days += [day for day, who in CashBook(snapshot, Period(days[0])).days if who == person]
    days += [
        event.own_day or ""
        for event in snapshot.pit.under(f"{FILINGS}/")
        if isinstance(event, CtrFiled) and snapshot.person(event.patron) == person
    ]
    last = max(days)
    years = (Thresholds(snapshot).on(last) or US).retention_years
    return f"{int(last[:4]) + years}{last[4:].replace('-02-29', '-03-01')}"
