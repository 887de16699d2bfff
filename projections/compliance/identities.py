"""Whether each patron has an identity on file, by the log. Reports never open the vault."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ledger.events import streams
from ledger.events.compliance import IdentitySet
from projections.books.as_of import AsOf

State = Literal["on file", "incomplete", "erased", "missing"]
_BEST_FIRST: tuple[State, ...] = ("on file", "incomplete", "erased", "missing")


class IdentityStatus(NamedTuple):
    """The best state among a person's linked ids, and the id that has it."""

    state: State
    under: str
    edition: int | None = None
    """None unless it is held."""
    missing: tuple[str, ...] = ()


def identities(as_of: AsOf, people: Iterable[str]) -> dict[str, IdentityStatus]:
    person_of = {id: as_of.links.person(id) for id in people}
    ids = {person: sorted(as_of.links.aliases(person)) for person in set(person_of.values())}
    names = {streams.identity(patron) for own in ids.values() for patron in own}
    last = {event.stream: event for event in as_of.reader.in_streams(names)}

    def held(patron: str) -> IdentityStatus:
        event = last.get(streams.identity(patron))
        if isinstance(event, IdentitySet):
            state: State = "on file" if event.complete else "incomplete"
            return IdentityStatus(state, patron, event.edition, event.missing)
        return IdentityStatus("erased" if event else "missing", patron)

    def best(found: Iterable[IdentityStatus]) -> IdentityStatus:
        return min(found, key=lambda status: _BEST_FIRST.index(status.state))

    of_person = {person: best(map(held, own)) for person, own in ids.items()}
    return {id: best((held(id), of_person[person])) for id, person in person_of.items()}
