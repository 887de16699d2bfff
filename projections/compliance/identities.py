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
    ids = {person: [person, *sorted(as_of.links.aliases(person))] for person in set(people)}
    names = {streams.identity(patron) for own in ids.values() for patron in own}
    last = {event.stream: event for event in as_of.reader.in_streams(names)}

    def held(patron: str) -> IdentityStatus:
        event = last.get(streams.identity(patron))
        if isinstance(event, IdentitySet):
            state: State = "on file" if event.complete else "incomplete"
            return IdentityStatus(state, patron, event.edition, event.missing)
        return IdentityStatus("erased" if event else "missing", patron)

    return {
        person: min(map(held, own), key=lambda found: _BEST_FIRST.index(found.state))
        for person, own in ids.items()
    }
